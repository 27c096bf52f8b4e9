//! The many ways to cite a source, each rewritten as `[^1]`.
//!
//! A mark with no caret may be something else, so it counts only if its sources exist.

use std::collections::{BTreeSet, HashSet};

use super::leading_digits;
use super::masks::{is_escaped, masked};

/// A longer range is more likely a pattern than citations.
const MAX_RANGE: u32 = 20;
/// In characters.
const MAX_LABEL: usize = 120;
/// Past this, a number in brackets is more likely a year.
const MAX_LOOSE: u32 = 999;
const BRACKETS: [(&str, &str); 4] = [
    ("<sup>[", "]</sup>"),
    ("[", "]"),
    ("【", "】"),
    ("［", "］"),
];
const WORDS: [&str; 5] = ["sources", "source", "kaynaklar", "kaynak", "cite"];

pub struct Citations<'a> {
    is_source: &'a dyn Fn(u32) -> bool,
    pub renumber: &'a dyn Fn(u32) -> u32,
    /// The 1 of each `[text][1]`.
    link_labels: HashSet<&'a str>,
    with_caret: BTreeSet<u32>,
    loose: BTreeSet<u32>,
    unknown: Vec<String>,
    pub reads_bare: bool,
    saw_bare: bool,
    /// The text cites in a plainer way, lists references of its own, or counts from `[0]`.
    rules_out_bare: bool,
}

impl<'a> Citations<'a> {
    pub fn new(text: &'a str, is_source: &'a dyn Fn(u32) -> bool) -> Self {
        let joints = text.match_indices("][").map(|(at, _)| at);
        let labels = joints
            .filter(|at| !text[..*at].ends_with(|c: char| c.is_ascii_digit()))
            .map(|at| leading_digits(&text[at + 2..]));
        Self {
            is_source,
            renumber: &|number| number,
            link_labels: labels.collect(),
            with_caret: BTreeSet::new(),
            loose: BTreeSet::new(),
            unknown: Vec::new(),
            reads_bare: false,
            saw_bare: false,
            rules_out_bare: false,
        }
    }

    pub fn is_link_label(&self, label: &str) -> bool {
        self.link_labels.contains(label)
    }

    /// Whether the text is to be read again, with `[1]` as a citation.
    pub fn turn_to_bare_numbers(&mut self) -> bool {
        self.reads_bare = self.saw_bare && !self.rules_out_bare;
        self.reads_bare
    }

    pub fn finish(self) -> (BTreeSet<u32>, Vec<String>) {
        (&self.loose - &self.with_caret, self.unknown)
    }

    pub fn rewrite(&mut self, line: &str) -> String {
        let (mut result, mut end) = (String::new(), 0);
        // Where the last bare number that could be a citation ended.
        let mut chain = None;
        for (at, _) in line.match_indices(['<', '[', '【', '［']) {
            let Some((opening, label, after)) = bracketed(&line[at..]) else {
                continue;
            };
            let before = &line[..at];
            if at < end || is_escaped(before) {
                continue;
            }
            let is_bare = opening == "[" && !label.is_empty() && leading_digits(label) == label;
            let meant = if is_bare && after.starts_with('(') {
                // Without brackets, the text of such a link would run into the figure before it.
                (label.len() <= 2 && !before.ends_with('!') && !stands_apart(before))
                    .then(|| format!("[{}{label}\\]]", masked('[')))
            } else if is_bare {
                self.rules_out_bare |= at == 0 || label == "0";
                let fits = chain == Some(at) || ends_clause(before, after);
                chain = fits.then_some(line.len() - after.len());
                self.bare(label).filter(|_| fits)
            } else {
                self.mark(opening, label, at == 0, after)
            };
            if let Some(meant) = meant {
                result.extend([&line[end..at], &meant]);
                end = line.len() - after.len();
            }
            if is_bare && chain.is_some() {
                self.note_bare(label);
            }
        }
        result + &line[end..]
    }

    fn bare(&self, label: &str) -> Option<String> {
        let number = self.loose_number(label).filter(|_| self.reads_bare)?;
        Some(self.plain(number))
    }

    fn note_bare(&mut self, label: &str) {
        let number = self.loose_number(label);
        self.saw_bare |= number.is_some();
        self.loose.extend(number.filter(|_| self.reads_bare));
    }

    fn loose_number(&self, label: &str) -> Option<u32> {
        number(label).filter(|number| *number <= MAX_LOOSE && (self.is_source)(*number))
    }

    fn mark(&mut self, opening: &str, label: &str, is_first: bool, after: &str) -> Option<String> {
        let has_caret = label.starts_with('^');
        let (cited, place) = label.split_once('†').unwrap_or((label, ""));
        let is_plain = opening == "[" && place.is_empty() && without_word(cited) == cited;
        let is_link = opening == "[" && after.starts_with('(');
        // At the start of a line it numbers the line.
        let is_heading = is_first && !after.starts_with(':');
        if !has_caret && (is_plain || is_link || is_heading) {
            return None;
        }
        let numbers = numbers(&cited.replace("][", ","))?;
        if has_caret {
            self.with_caret.extend(&numbers);
        } else if numbers.iter().any(|number| *number > MAX_LOOSE) {
            return None;
        } else if numbers.iter().all(|number| (self.is_source)(*number)) {
            self.loose.extend(&numbers);
        } else {
            self.rules_out_bare = true;
            self.unknown.push(label.to_owned());
            return None;
        }
        self.rules_out_bare = true;
        Some(numbers.into_iter().map(|it| self.plain(it)).collect())
    }

    fn plain(&self, number: u32) -> String {
        format!("[^{}]", (self.renumber)(number))
    }
}

/// The opening bracket, the label and the text after the closing one.
fn bracketed(text: &str) -> Option<(&'static str, &str, &str)> {
    let (opening, closing) = BRACKETS
        .iter()
        .find(|(opening, _)| text.starts_with(opening))?;
    let rest = &text[opening.len()..];
    let mut places = rest.char_indices().take(MAX_LABEL + 1);
    let (end, _) = places.find(|(at, _)| rest[*at..].starts_with(closing))?;
    Some((opening, &rest[..end], &rest[end + closing.len()..]))
}

/// Whether what follows this text opens a line or a cell, or is the next word of a sentence.
fn stands_apart(before: &str) -> bool {
    let text = before.trim_end_matches([' ', '*']);
    let is_next_word = text.len() < before.len() && text.ends_with(char::is_alphabetic);
    text.is_empty() || text.ends_with('|') || is_next_word
}

/// Whether a `[1]` stands where a citation does, and not as in `a[1] = 2` or `step [1] of 3`.
fn ends_clause(before: &str, after: &str) -> bool {
    let mut after = after;
    for _ in 0..MAX_RANGE {
        let next = after.trim_start_matches(' ').strip_prefix('[');
        match next.and_then(|next| next[leading_digits(next).len()..].strip_prefix(']')) {
            Some(rest) => after = rest,
            None => break,
        }
    }
    let is_end = |text: &str| text.is_empty() || text.starts_with([' ', '*']);
    let is_last = after.trim_start().is_empty()
        || after.trim_start().starts_with(['|', '。', '，', '；'])
        || after.strip_prefix(['.', ',', ';']).is_some_and(is_end);
    let stem = before.trim_end_matches(char::is_alphabetic);
    let word = &before[stem.len()..];
    if word.is_empty() {
        let follows_stop = before.trim_end().ends_with(['.', '!', '?', '。']);
        let is_value = before.trim_end().ends_with(['=', ']']) && !before.ends_with("] ");
        return !is_value && !before.is_empty() && (is_last || (follows_stop && is_end(after)));
    }
    let is_name = word.len() < 3 || stem.ends_with(['_', '.', '/', '=', '?', '&', '$']);
    is_last && !is_name
}

/// `1`, `^1, ^2`, `3;4`, `5-7` or `Source 1, Source 2`.
fn numbers(label: &str) -> Option<Vec<u32>> {
    let read = |text: &str| number(without_word(text.trim_matches([' ', '^'])));
    let mut numbers = Vec::new();
    for part in label.split([',', ';', '，', '；', '、']) {
        let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
        let (first, last) = (read(first)?, read(last)?);
        numbers.extend((last.checked_sub(first)? < MAX_RANGE).then_some(first..=last)?);
    }
    (numbers.len() <= MAX_RANGE as usize).then_some(numbers)
}

fn number(text: &str) -> Option<u32> {
    let is_plain = leading_digits(text) == text && !text.starts_with('0') && text.len() <= 9;
    text.parse().ok().filter(|_| is_plain)
}

/// `[^source1]` is a footnote's name, so the word must be set apart.
fn without_word(text: &str) -> &str {
    let rest = WORDS.iter().find_map(|word| {
        let (start, rest) = text.split_at_checked(word.len())?;
        (start.eq_ignore_ascii_case(word) && rest.starts_with([' ', ':'])).then_some(rest)
    });
    rest.map_or(text, |rest| rest.trim_start_matches([' ', ':']))
}
