//! Numbers that a source spells out, in English or Turkish.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::digits::ONE;
use crate::words;

/// Each names 0 to 9, or 10 to 19, or the tens from 0; `-` where there is no word.
const SERIES: [(&str, u128, u128); 9] = [
    ("zero one two three four five six seven eight nine", 0, 1),
    (
        "- first second third fourth fifth sixth seventh eighth ninth",
        0,
        1,
    ),
    (
        "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen",
        10,
        1,
    ),
    ("tenth eleventh twelfth", 10, 1),
    (
        "twenty thirty forty fifty sixty seventy eighty ninety hundred",
        20,
        10,
    ),
    ("- ilk twice", 0, 1),
    ("dozen", 12, 1),
    (TURKISH_UNITS, 0, 1),
    (TURKISH_TENS, 10, 10),
];
const TURKISH_UNITS: &str = "sıfır bir iki üç dört beş altı yedi sekiz dokuz";
const TURKISH_TENS: &str = "on yirmi otuz kırk elli altmış yetmiş seksen doksan yüz";
/// Ordinals, and the endings that make no other word: "altında" is not six, nor "yüzde" a hundred.
const TURKISH_SUFFIXES: &str = "nci ncı inci ıncı uncu üncü si sı ü te ten";

static VALUES: LazyLock<HashMap<String, u128>> = LazyLock::new(|| {
    let mut values = HashMap::new();
    for (names, first, step) in SERIES {
        for (name, index) in names.split(' ').zip(0..) {
            let value = first + index * step;
            values.insert(name.to_owned(), value);
            if [TURKISH_UNITS, TURKISH_TENS].contains(&names) && name != "yüz" {
                let stem = |suffix: &str| {
                    if name == "dört" && suffix.starts_with('ü') {
                        "dörd"
                    } else {
                        name
                    }
                };
                values.extend(
                    TURKISH_SUFFIXES
                        .split(' ')
                        .map(|suffix| (format!("{}{suffix}", stem(suffix)), value)),
                );
            }
        }
    }
    values
});

/// The numbers in one line of lower-case text. "On" is ten only if the text is `turkish`.
pub fn numbers(line: &str, turkish: bool) -> Vec<u128> {
    let mut found = Vec::new();
    for phrase in line.split(|c: char| c.is_ascii_punctuation() && c != '-') {
        let mut sum = Sum::default();
        let mut previous = "";
        for word in words::split(phrase) {
            let value = VALUES
                .get(word)
                .copied()
                .filter(|_| turkish || word != "on");
            match (value, word) {
                (Some(100), _) => sum.hundreds(&mut found),
                (Some(value), _) => sum.add(value * ONE, &mut found),
                (_, "half" | "yarım" | "buçuk") => sum.add(ONE / 2, &mut found),
                (_, "a") if previous == "half" => {}
                (_, "and") if words::among(previous, "hundred thousand") => {}
                _ => match words::scale(word) {
                    // The scale of "5 million" belongs to its digits.
                    Some(scale) if !previous.ends_with(char::is_numeric) => {
                        sum.scale(scale, &mut found)
                    }
                    _ => sum.finish(&mut found),
                },
            }
            previous = word;
        }
        sum.finish(&mut found);
    }
    found
}

/// Those that are percentages.
pub fn shares(line: &str) -> Vec<u128> {
    let before = line
        .match_indices(" per")
        .filter(|it| line[it.0 + 4..].trim_start().starts_with("cent"));
    let before = before.filter_map(|(at, _)| {
        numbers(
            &line[line.ceil_char_boundary(at.saturating_sub(25))..at],
            false,
        )
        .pop()
    });
    let after = line.split("yüzde ").skip(1).filter_map(|it| {
        numbers(&it[..it.floor_char_boundary(25)], true)
            .first()
            .copied()
    });
    before.chain(after).collect()
}

/// A number being read, as in "two million three hundred": `total` is its scaled part.
#[derive(Default)]
struct Sum {
    total: u128,
    open: Option<u128>,
}

impl Sum {
    fn add(&mut self, value: u128, found: &mut Vec<u128>) {
        // "Twenty five" is one number, and "five twenty" is two.
        let room = [ONE, 10 * ONE, 100 * ONE]
            .into_iter()
            .find(|&room| value < room);
        if self
            .open
            .zip(room)
            .is_some_and(|(open, room)| !open.is_multiple_of(room))
        {
            self.finish(found);
        }
        self.open = Some(self.open.unwrap_or(0) + value);
    }

    fn hundreds(&mut self, found: &mut Vec<u128>) {
        if self.open.is_some_and(|open| open >= 100 * ONE) {
            self.finish(found);
        }
        self.open = Some(self.open.unwrap_or(ONE) * 100);
    }

    fn scale(&mut self, scale: u128, found: &mut Vec<u128>) {
        found.extend(self.open);
        self.total = self
            .total
            .saturating_add(self.open.take().unwrap_or(ONE) * scale);
    }

    fn finish(&mut self, found: &mut Vec<u128>) {
        let Self { total, open } = std::mem::take(self);
        if total > 0 || open.is_some() {
            found.push(total.saturating_add(open.unwrap_or(0)));
        }
    }
}
