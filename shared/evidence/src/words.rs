//! The English and Turkish words that stand around a figure.

use std::collections::HashMap;
use std::sync::LazyLock;

use moratus_months::{ENGLISH, TURKISH};

const SCALES: [(&str, u128); 4] = [
    (
        "thousand thousands bin bini bine binde binden binin binle binlik bindi bindir",
        1_000,
    ),
    ("million millions mn mln mio", 1_000_000),
    ("billion billions bn bln mlr", 1_000_000_000),
    ("trillion trillions tn trn", 1_000_000_000_000),
];
/// These take any suffix, since no other word opens with them.
const STEMS: [(&str, u128); 3] = [
    ("milyon", 1_000_000),
    ("milyar", 1_000_000_000),
    ("trilyon", 1_000_000_000_000),
];
const ABOUT: &str = "about around approximately approx roughly some nearly almost circa estimated \
    yaklaşık neredeyse takriben tahminen ortalama";
const ABOUT_AFTER: &str = "civarı civarında civarındadır dolayında dolaylarında kadar yakın";
const OVER_AFTER: &str = "fazla fazlası aşkın üzeri üzerinde üstünde aştı aşan aşarak geçti";
/// How many bytes before a figure are searched for a hedge.
const NEAR: usize = 32;

/// Every word of a source is looked up in these.
static SCALE_WORDS: LazyLock<HashMap<&str, u128>> = LazyLock::new(|| index(SCALES));
static MONTH_WORDS: LazyLock<HashMap<&str, u128>> = LazyLock::new(|| {
    let short = ENGLISH.map(|name| &name[..3]);
    let names = [ENGLISH, short, TURKISH].into_iter();
    index(
        names
            .flat_map(|names| names.into_iter().zip(1..))
            .chain([("sept", 9)]),
    )
});

fn index(lists: impl IntoIterator<Item = (&'static str, u128)>) -> HashMap<&'static str, u128> {
    let entries = lists
        .into_iter()
        .flat_map(|(list, value)| list.split(' ').map(move |word| (word, value)));
    entries.collect()
}

/// How the author says that a figure is not exact.
#[derive(Clone, Copy, PartialEq)]
pub enum Hedge {
    About,
    Over,
    Under,
}

pub fn split(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Lower case, without the dot that `İ` would leave behind.
pub fn folded(word: &str) -> String {
    word.replace('İ', "i").to_lowercase()
}

pub fn among(word: &str, list: &str) -> bool {
    list.contains(word) && list.split(' ').any(|known| known == word)
}

/// The letters that the text opens with.
pub fn leading(text: &str) -> &str {
    &text[..text
        .find(|c: char| !c.is_alphabetic())
        .unwrap_or(text.len())]
}

pub fn scale(word: &str) -> Option<u128> {
    let stem = || STEMS.iter().find(|(stem, _)| word.starts_with(stem));
    SCALE_WORDS
        .get(word)
        .copied()
        .or_else(|| stem().map(|&(_, scale)| scale))
}

/// The letter in `$5m`, which in `5m` may as well be a unit.
pub fn letter_scale(word: &str) -> Option<u128> {
    match word {
        "k" => scale("thousand"),
        "m" => scale("million"),
        "b" => scale("billion"),
        "t" => scale("trillion"),
        _ => None,
    }
}

/// The scale in a table's label, such as "Revenue (million TL)", "€m" or "$'000".
pub fn stated_scale(label: &str) -> Option<u128> {
    let after_sign = || {
        label
            .split(['$', '€', '£', '₺'])
            .skip(1)
            .find_map(|it| letter_scale(&folded(leading(it))))
    };
    let is_thousands = ["'000", "’000", "$000", "£000", "€000", "(000"]
        .iter()
        .any(|it| label.contains(it));
    let named = split(label).find_map(|word| scale(&folded(word)));
    named.or(is_thousands.then_some(1000)).or_else(after_sign)
}

/// The scale that a line gives to what follows, as "(in thousands)" does and "5 million" does not.
pub fn announced_scale(line: &str) -> Option<u128> {
    let in_brackets = line
        .split('(')
        .skip(1)
        .filter_map(|it| it.split(')').next());
    let after_in = line.split(" in ").skip(1).map(leading);
    let whole = Some(line).filter(|it| it.len() < 60);
    in_brackets
        .chain(after_in)
        .chain(whole)
        .filter(|it| !it.contains(|c: char| matches!(c, '1'..='9')))
        .find_map(stated_scale)
}

/// From 1 to 12.
pub fn month(word: &str) -> Option<u128> {
    MONTH_WORDS.get(word).copied()
}

pub fn is_turkish_month(word: &str) -> bool {
    TURKISH.contains(&folded(word).as_str())
}

/// The decimal mark of a text that is plainly Turkish or English.
pub fn decimal_mark(text: &str) -> Option<char> {
    let start = &text[..text.floor_char_boundary(20_000)];
    let count = |list| split(start).filter(|word| among(word, list)).count();
    let turkish = count("ve bir bu ile için olarak oldu yüzde adet milyon milyar") * 2
        + start.matches(['ı', 'ğ', 'ş']).count();
    let english = count("the of and was were is with to for by") * 2;
    match (turkish, english) {
        _ if turkish > 2 * english => Some(','),
        _ if english > 2 * turkish => Some('.'),
        _ => None,
    }
}

pub fn hedge(before: &str, after: &str) -> Option<Hedge> {
    let before = folded(&before[before.ceil_char_boundary(before.len().saturating_sub(NEAR))..]);
    let after = folded(&after[..after.floor_char_boundary(NEAR)]);
    let mut earlier = split(&before)
        .rev()
        .filter(|word| !among(word, "yüzde us usd tl"));
    let (last, second) = (earlier.next().unwrap_or("."), earlier.next().unwrap_or("."));
    let sign = before.trim_end_matches([' ', '%', '$', '€', '£', '₺']);
    // Turkish hedges after the figure, past its suffix or unit: "%10'un üzerinde".
    let follows = |list| split(&after).take(3).any(|word| among(word, list));
    match (second, last) {
        (_, "over" | "above") | ("more", "than") | ("at", "least") | ("en", "az") => {
            Some(Hedge::Over)
        }
        (_, "under" | "below") | ("less" | "fewer", "than") => Some(Hedge::Under),
        ("close", "to") => Some(Hedge::About),
        _ if among(last, ABOUT) || sign.ends_with(['~', '≈']) => Some(Hedge::About),
        _ if sign.ends_with('>') || after.starts_with('+') || follows(OVER_AFTER) => {
            Some(Hedge::Over)
        }
        _ if sign.ends_with('<') || follows("az altında") => Some(Hedge::Under),
        _ => follows(ABOUT_AFTER).then_some(Hedge::About),
    }
}
