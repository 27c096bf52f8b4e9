//! What a header or footer says of the report that the template once was. Beside new figures, an
//! old period or scale would misstate them.

use moratus_markdown::Warnings;
use moratus_markdown::text::excerpt;
use moratus_months::{ENGLISH, TURKISH};

use crate::prompts::{is_prompt, warn_of_prompt};

const SEPARATORS: [char; 4] = ['|', '·', '•', '—'];
/// With a year, each names the time that a report is about.
const PERIODS: &str =
    "q1 q2 q3 q4 h1 h2 fy quarter annual ended as çeyrek yıllık dönem dönemi itibarıyla itibariyle";
const SCALES: &str = "thousands millions billions";
/// These are a scale before a currency, unless they are part of an amount.
const TURKISH_SCALES: &str = "bin milyon milyar";
const CURRENCIES: &str = "tl try türk usd abd eur euro avro dolar";
/// In bytes. A longer part is no running title.
const MAX_PART: usize = 300;

/// The template's own title, and the new document's.
#[derive(Clone, Copy)]
pub struct Titles<'a> {
    pub old: &'a str,
    pub new: &'a str,
}

impl Titles<'_> {
    /// Whether a paragraph may have it as a running title. The old title can also be the company's
    /// name, which must stay in its address.
    pub fn fit(&self, paragraph: &str) -> bool {
        paragraph.trim().len() <= self.old.len() + 12 || is_about_sample(self.old)
    }
}

/// One stretch of a header or footer, as the new document may have it. `place` says which it is.
pub fn renewed(text: &str, titles: Option<Titles>, place: &str, warnings: &mut Warnings) -> String {
    let retitled = |text| titles.and_then(|it| retitled(text, it));
    if let Some(whole) =
        retitled(text).filter(|_| titles.is_some_and(|it| parts(it.old).count() > 1))
    {
        return whole;
    }
    let (mut kept, mut ends_open) = (String::new(), false);
    for part in parts(text) {
        let retitled = retitled(part);
        ends_open = retitled.is_none() && is_about_sample(part);
        if ends_open {
            let words = excerpt(words_of(part), 80);
            let message = format!(
                "The template's {place} said \"{words}\", which was about an earlier report and is left out. Give `{place}` if this document needs such words."
            );
            warnings.add("template_prompt", message);
        } else if let Some(retitled) = retitled {
            kept.push_str(&retitled);
        } else {
            warn_of_prompt(part, place, warnings);
            kept.push_str(part);
        }
    }
    let kept = if text.starts_with(' ') {
        &kept
    } else {
        kept.trim_start()
    };
    match ends_open {
        true => words_of(kept).to_owned(),
        false => kept.to_owned(),
    }
}

/// Each ends with its separator. A dash is one only between spaces, so `2023–2024` stays whole.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split_inclusive(SEPARATORS);
    parts
        .flat_map(|it| it.split_inclusive(" – "))
        .flat_map(|it| it.split_inclusive(" - "))
}

fn words_of(part: &str) -> &str {
    part.trim()
        .trim_end_matches(SEPARATORS)
        .trim_end_matches(['–', '-'])
        .trim_end()
}

pub fn is_about_sample(text: &str) -> bool {
    let lower = text.replace('İ', "i").to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|it| !it.is_empty()));
    let is_among = |word: &str, list: &str| list.split(' ').any(|it| it == word);
    let is_year = |it: &&str| it.parse().is_ok_and(|it: u16| (1990..2100).contains(&it));
    let names = |at: usize| {
        let (word, next) = (words[at], words.get(at + 1).copied().unwrap_or_default());
        let before = at.checked_sub(1).map_or("", |it| words[it]);
        let is_amount = before.ends_with(char::is_numeric);
        let is_period = is_among(word, PERIODS) && (word != "as" || is_among(next, "of at"));
        let is_month = ENGLISH.contains(&word) || TURKISH.contains(&word);
        is_month && is_year(&next)
            || is_period && words.iter().any(is_year)
            || word
                .strip_prefix("fy")
                .is_some_and(|it| it.parse::<u16>().is_ok())
            || is_among(word, SCALES)
                && (next != "of" || before == "in")
                && !is_among(before, "by for to serving")
            || is_among(word, TURKISH_SCALES) && is_among(next, CURRENCIES) && !is_amount
    };
    text.len() <= MAX_PART && (0..words.len()).any(names)
}

/// A running title that was typed, and not made a field.
fn retitled(part: &str, Titles { old, new }: Titles) -> Option<String> {
    let words = Some(words_of(part)).filter(|it| it.len() <= MAX_PART)?;
    let lower = old.to_lowercase();
    let at = |start: usize| words.get(start..start + old.len());
    let found = (0..words.len())
        .filter_map(at)
        .find(|it| it.to_lowercase() == lower)?;
    Some(part.replacen(if is_prompt(old) { words } else { found }, new, 1))
}
