//! Inline content as sentences, each with the sources that it cites.

use std::collections::BTreeSet;

use moratus_markdown::model::{Document, Inline};

use super::prose::without_addresses;
use super::words;

/// Stands for a code span, so that the words on its two sides do not join.
pub const CODE: &str = "\u{FFFC}";
const STOPS: [char; 4] = ['.', '!', '?', '…'];
const CLOSERS: [char; 7] = ['"', '\'', '”', '’', '»', ')', ']'];
const ABBREVIATIONS: &str = "mr mrs ms dr prof st no nr vs approx est fig inc ltd co corp jr sr \
    gov sen rep gen lt col jan feb mar apr jun jul aug sep sept oct nov dec doç av sn vb vd bkz örn \
    yakl md mah cad";

#[derive(Default)]
pub struct Sentence {
    pub text: String,
    pub sources: BTreeSet<u32>,
}

/// All of the content as one piece, as a table's cell is.
pub fn whole(content: &[Inline], document: &Document) -> Sentence {
    let (text, marks) = flatten(content, document);
    let sources = marks.into_iter().map(|(_, source)| source).collect();
    Sentence {
        text: without_addresses(&text),
        sources,
    }
}

pub fn split(content: &[Inline], document: &Document) -> Vec<Sentence> {
    let (text, marks) = flatten(content, document);
    let language = document.language.tag().split('-').next();
    let turkish = language.is_some_and(|language| language.eq_ignore_ascii_case("tr"));
    let spaces = text.match_indices(char::is_whitespace);
    let ends =
        spaces.filter(|&(at, space)| space == "\n" || ends(&text[..at], &text[at..], turkish));
    let mut marks = marks.into_iter().peekable();
    let mut start = 0;
    let mut sentences = Vec::new();
    for end in ends.map(|(at, _)| at).chain([text.len()]) {
        let own = std::iter::from_fn(|| marks.next_if(|&(at, _)| at <= end));
        sentences.push(Sentence {
            sources: own.map(|(_, source)| source).collect(),
            text: without_addresses(text[start..end].trim()),
        });
        start = end;
    }
    sentences
}

pub fn has_stop(text: &str) -> bool {
    text.trim_end_matches(CLOSERS).ends_with(STOPS)
}

/// The text, and the place and number of each source that it cites.
fn flatten(content: &[Inline], document: &Document) -> (String, Vec<(usize, u32)>) {
    let (mut text, mut marks) = (String::new(), Vec::new());
    for inline in content {
        match inline {
            Inline::Text(_, format) if format.code => text.push_str(CODE),
            Inline::Text(piece, _) => text.push_str(piece),
            Inline::Break => text.push('\n'),
            Inline::Notes(indexes) => {
                let sources = indexes
                    .iter()
                    .filter_map(|&i| document.notes.get(i)?.source);
                marks.extend(sources.map(|source| (text.len(), source)));
            }
        }
    }
    (text, marks)
}

fn ends(before: &str, after: &str, turkish: bool) -> bool {
    if !has_stop(before) || after.trim_start().starts_with(char::is_lowercase) {
        return false;
    }
    let Some(before) = before.strip_suffix('.') else {
        return true;
    };
    let word = before
        .rsplit(|c: char| c.is_whitespace() || c == '(')
        .next()
        .unwrap_or(before);
    // An initial, or the last letter of "U.S." or "e.g.".
    let mut last = word.rsplit('.').next().unwrap_or(word).chars();
    let is_initial = last
        .next()
        .is_some_and(|c| c.is_uppercase() || (c.is_alphabetic() && word.contains('.')))
        && last.next().is_none();
    let is_count = (1..=2).contains(&word.len()) && word.bytes().all(|b| b.is_ascii_digit());
    // "2. Dünya Savaşı", or the number of a heading.
    let is_ordinal = is_count && (turkish || before.len() == word.len());
    !(is_initial || is_ordinal || words::among(&words::folded(word), ABBREVIATIONS))
}
