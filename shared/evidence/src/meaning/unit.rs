//! What a number is counted in.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::words;

#[derive(Clone, Copy, PartialEq)]
pub struct Unit {
    /// Units of one dimension convert. Each currency is a dimension of its own.
    dimension: &'static str,
    pub factor: u128,
}

const UNITS: [(&str, u128, &str); 24] = [
    ("percent", 1, "percent pct yüzde"),
    ("point", 100, "puan puanlık pp percentage"),
    ("point", 1, "bps basis baz"),
    ("dollar", 100, "usd dollar dollars dolar"),
    ("dollar", 1, "cents"),
    ("euro", 1, "eur euro euros avro"),
    ("lira", 1, "tl lira liras"),
    ("sterling", 1, "gbp sterlin sterling"),
    ("yuan", 1, "rmb cny yuan"),
    ("yen", 1, "jpy yen"),
    ("power", 1, "kw kilowatt kilowatts kilovat"),
    ("power", 1_000, "mw megawatt megawatts megavat"),
    ("power", 1_000_000, "gw gigawatt gigawatts gigavat"),
    ("energy", 1, "kwh kilovatsaat"),
    ("energy", 1_000, "mwh megavatsaat"),
    ("energy", 1_000_000, "gwh gigavatsaat"),
    ("energy", 1_000_000_000, "twh teravatsaat"),
    ("mass", 1, "gram grams"),
    ("mass", 1_000, "kg kilo kilogram kilograms"),
    ("mass", 1_000_000, "ton tons tonne tonnes"),
    ("length", 1, "mm"),
    ("length", 1_000, "metre metres meter meters"),
    (
        "length",
        1_000_000,
        "km kilometre kilometres kilometer kilometers",
    ),
    ("length", 1_609_344, "mile miles"),
];
const SIGNS: [(char, &str); 5] = [
    ('%', "percent"),
    ('$', "usd"),
    ('€', "eur"),
    ('₺', "tl"),
    ('£', "gbp"),
];
/// Turkish joins its endings to these with no apostrophe.
const STEMS: [&str; 7] = [
    "dolar", "lira", "avro", "euro", "sterlin", "megavat", "gigavat",
];

static BY_WORD: LazyLock<HashMap<&str, Unit>> = LazyLock::new(|| {
    let units = UNITS
        .iter()
        .map(|&(dimension, factor, list)| (Unit { dimension, factor }, list));
    units
        .flat_map(|(unit, list)| list.split(' ').map(move |word| (word, unit)))
        .collect()
});

pub fn named(written: &str) -> Option<Unit> {
    let word = words::folded(written);
    let stem = STEMS
        .iter()
        .find(|it| word.starts_with(**it) && !word.starts_with("europ"));
    BY_WORD.get(stem.copied().unwrap_or(&word)).copied()
}

fn signed(sign: Option<char>) -> Option<Unit> {
    named(SIGNS.iter().find(|it| Some(it.0) == sign)?.1)
}

impl Unit {
    pub const PERCENT: Unit = Unit {
        dimension: "percent",
        factor: 1,
    };

    /// `before` and `after` are the text on each side of the number.
    pub fn around(before: &str, after: &str) -> Option<Unit> {
        let (before, after) = (
            before.trim_end_matches([' ', '(', '-']),
            after.trim_start_matches([' ', '\u{A0}', '-', ')']),
        );
        let after = ["ABD ", "US ", "Türk ", "Turkish "]
            .iter()
            .find_map(|it| after.strip_prefix(it))
            .unwrap_or(after);
        let code = before
            .get(before.len().saturating_sub(3)..)
            .filter(|it| it.bytes().all(|b| b.is_ascii_uppercase()));
        // A sign before digits is the next number's.
        let closing = after
            .chars()
            .next()
            .filter(|sign| !after[sign.len_utf8()..].starts_with(char::is_numeric));
        let opening = signed(before.chars().next_back().filter(|it| *it != '%'));
        let is_saat = after
            .split(' ')
            .nth(1)
            .is_some_and(|it| it.starts_with("saat") || it.starts_with("hour"));
        let unit = opening
            .or(signed(closing))
            .or_else(|| named(words::leading(after)).filter(|_| !after.starts_with("yüzde")))
            .or_else(|| named(code?))?;
        Some(if is_saat && unit.dimension == "power" {
            Unit {
                dimension: "energy",
                ..unit
            }
        } else {
            unit
        })
    }

    /// The one that a table's label names, if it names just one.
    pub fn stated(label: &str) -> Option<Unit> {
        // The rate in `VAT (20%)` is not the unit of its amounts.
        let is_rate = |at: usize| {
            label[..at].ends_with(char::is_numeric) || label[at + 1..].starts_with(char::is_numeric)
        };
        let signs = label
            .char_indices()
            .filter(|(at, c)| *c != '%' || !is_rate(*at));
        let signs = signs.filter_map(|(_, c)| signed(Some(c)));
        let mut units = signs.chain(
            words::split(label)
                .filter(|it| !words::among(&words::folded(it), "percentage basis baz"))
                .filter_map(named),
        );
        let first = units.next()?;
        units.all(|it| it == first).then_some(first)
    }

    /// A change of a share is given in either, often loosely.
    pub fn contradicts(self, other: Unit) -> bool {
        let is_share = |it: Unit| matches!(it.dimension, "percent" | "point");
        self != other && !(is_share(self) && is_share(other))
    }

    pub fn is_money(self) -> bool {
        words::among(self.dimension, "dollar euro lira sterling yuan yen")
    }

    pub fn is_point(self) -> bool {
        self.dimension == "point"
    }

    pub fn convertible(self) -> impl Iterator<Item = Unit> {
        let units = UNITS
            .iter()
            .map(|&(dimension, factor, _)| Unit { dimension, factor });
        units.filter(move |it| it.dimension == self.dimension && *it != self)
    }
}
