//! Finds the sentence of a source in which a name, a date or a model's quote stands.

use std::collections::{BTreeMap, HashSet};

use moratus_core::text::one_line;

use crate::prose::source_line;
use crate::{sentences, words};

const MIN_QUOTE_WORDS: usize = 3;
const MAX_QUOTE_CHARS: usize = 500;
/// Of the sentences that have a common word, only so many are weighed.
const MAX_CANDIDATES: usize = 200;

pub struct Quote {
    pub source: u32,
    pub text: String,
}

pub struct Passages(Vec<Passage>);

struct Passage {
    source: u32,
    text: String,
    /// Its folded words, each between spaces.
    words: String,
}

fn spaced(text: &str) -> String {
    let folded = words::folded(text).replace('ı', "i");
    format!(" {} ", Vec::from_iter(words::split(&folded)).join(" "))
}

impl Quote {
    pub fn has(&self, value: &str) -> bool {
        spaced(&self.text).contains(&spaced(value))
    }
}

impl Passages {
    /// `texts` has each source's Markdown, by its number.
    pub fn new(texts: &BTreeMap<u32, String>) -> Passages {
        let mut passages = Vec::new();
        for (&source, text) in texts {
            for line in text.lines().map(source_line) {
                let line = line.trim_start_matches(['#', '>', ' ']);
                let is_turkish = words::decimal_mark(line) == Some(',');
                passages.extend(sentences::split(line, is_turkish).into_iter().map(|range| {
                    Passage {
                        source,
                        words: spaced(&line[range.clone()]),
                        text: line[range].to_owned(),
                    }
                }));
            }
        }
        Passages(passages)
    }

    /// Of the sentences that have these words in a row, the one that says most of `subject`.
    pub fn with(&self, value: &str, subject: &str) -> Option<Quote> {
        let wanted = spaced(&source_line(value));
        let date = date_in(value);
        let has_it = |it: &&Passage| {
            it.words.contains(&wanted) || date.is_some_and(|date| it.has_date(date))
        };
        let subject = spaced(subject);
        // The start of a word, since endings differ.
        let stem = |word: &str| format!(" {}", String::from_iter(word.chars().take(5)));
        let stems = HashSet::<_>::from_iter(
            subject
                .split(' ')
                .filter(|it| it.len() > 2)
                .take(100)
                .map(stem),
        );
        let found = self
            .0
            .iter()
            .filter(|_| wanted.trim() != "")
            .filter(has_it)
            .take(MAX_CANDIDATES);
        let best = found.min_by_key(|it| {
            std::cmp::Reverse(stems.iter().filter(|stem| it.words.contains(*stem)).count())
        })?;
        Some(Quote {
            source: best.source,
            text: one_line(&best.text, MAX_QUOTE_CHARS),
        })
    }

    /// The sources' own words for a quote, if one source has each of its sentences.
    pub fn confirm(&self, quote: &str) -> Option<Quote> {
        words::split(quote).nth(MIN_QUOTE_WORDS - 1)?;
        let ranges = sentences::split(quote, words::decimal_mark(quote) == Some(','));
        let found = ranges
            .into_iter()
            .take(5)
            .map(|range| self.with(&quote[range], ""));
        let mut found: Vec<Quote> = found.collect::<Option<_>>()?;
        found.dedup_by(|one, other| one.text == other.text);
        let source = found.first()?.source;
        let text = Vec::from_iter(found.iter().map(|it| it.text.as_str())).join(" ");
        found
            .iter()
            .all(|it| it.source == source)
            .then_some(Quote { source, text })
    }
}

/// The year, month and day of `2026-03-31`.
fn date_in(value: &str) -> Option<[u128; 3]> {
    let parts: Option<Vec<u128>> = value.split('-').map(|it| it.parse().ok()).collect();
    parts.filter(|_| value.len() == 10)?.try_into().ok()
}

impl Passage {
    fn has_date(&self, [year, month, day]: [u128; 3]) -> bool {
        if !self.words.contains(&year.to_string()) {
            return false;
        }
        let number = |word: &str| {
            let digits = word.trim_end_matches(char::is_alphabetic).parse().ok();
            digits.or_else(|| words::month(&words::folded(word)))
        };
        let parts = Vec::from_iter(
            words::split(&self.text)
                .filter(|it| *it != "of")
                .map(|it| (number(it), it)),
        );
        parts.windows(3).any(|three| {
            let numbers = [0, 1, 2].map(|at| three[at].0.unwrap_or(0));
            let starts_with_name = three[0].1.starts_with(char::is_alphabetic);
            numbers == [day, month, year]
                || (numbers == [month, day, year] && (starts_with_name || day > 12))
        })
    }
}
