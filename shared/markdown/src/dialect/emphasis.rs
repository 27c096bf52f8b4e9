//! Which stars, tildes and underscores are marks, and which are part of what is said.

use std::collections::HashMap;
use std::ops::Range;

use super::masks::{FILLER, is_escaped, masked, runs_of};

pub fn rewrite(line: &str) -> String {
    stars(&underscores(&tildes(line)))
}

/// A run of one character, with the text on its two sides.
struct Run<'a> {
    span: Range<usize>,
    before: &'a str,
    after: &'a str,
}

#[derive(Clone, Copy)]
enum Reading {
    Unchanged,
    Literal,
    /// CommonMark sees no mark between a letter and punctuation, so a filler goes on its inner side.
    Opens,
    Closes,
}

fn runs(mark: char, line: &str) -> Vec<Run<'_>> {
    let run = |mut span: Range<usize>| {
        span.start += usize::from(is_escaped(&line[..span.start]));
        let (before, after) = (&line[..span.start], &line[span.end..]);
        (!span.is_empty()).then_some(Run {
            span,
            before,
            after,
        })
    };
    runs_of(mark, line).into_iter().filter_map(run).collect()
}

fn rewritten<'a>(line: &str, runs: impl Iterator<Item = (&'a Run<'a>, Reading)>) -> String {
    let (mut result, mut end) = (String::new(), 0);
    for (run, reading) in runs {
        result.push_str(&line[end..run.span.start]);
        end = run.span.end;
        let marks = line[run.span.clone()].chars();
        match reading {
            Reading::Unchanged => result.extend(marks),
            Reading::Literal => result.extend(marks.map(masked)),
            Reading::Opens => result.extend(marks.chain([FILLER])),
            Reading::Closes => result.extend([FILLER].into_iter().chain(marks)),
        }
    }
    result + &line[end..]
}

fn literal_where(mark: char, line: &str, is_literal: impl Fn(&Run) -> bool) -> String {
    let runs = runs(mark, line);
    let literal = runs.iter().filter(|run| is_literal(run));
    rewritten(line, literal.map(|run| (run, Reading::Literal)))
}

/// `~5` and `3~5`.
fn tildes(line: &str) -> String {
    literal_where('~', line, |run| {
        run.span.len() == 1 || run.is_between_digits()
    })
}

/// `x_{1}` and `(a+b)_2`. Within a word CommonMark leaves them alone.
fn underscores(line: &str) -> String {
    literal_where('_', line, |run| {
        let is_index = run.before.ends_with([')', '}']) && run.after.starts_with(is_digit);
        is_index || (run.after.starts_with('{') && run.follows_text())
    })
}

fn stars(line: &str) -> String {
    let runs = runs('*', line);
    // Whether the next run of the same length that is no operator can only close.
    let (mut closes_later, mut later) = (vec![false; runs.len()], HashMap::new());
    for (index, run) in runs.iter().enumerate().rev() {
        closes_later[index] = later.get(&run.span.len()) == Some(&true);
        if !run.is_operator() {
            later.insert(run.span.len(), run.only_closes());
        }
    }
    let (mut readings, mut open) = (vec![Reading::Unchanged; runs.len()], HashMap::new());
    for (index, run) in runs.iter().enumerate() {
        let length = run.span.len();
        let opener: Option<usize> = open.get(&length).copied();
        let is_product = length == 1 && run.is_between_digits();
        if run.is_operator() && (opener.is_none() || closes_later[index] || is_product) {
            readings[index] = Reading::Literal;
        } else if let Some(opener) = opener.filter(|_| run.may_close()) {
            open.remove(&length);
            if runs[opener].before.ends_with(char::is_alphanumeric) {
                readings[opener] = Reading::Opens;
            }
            if run.after.starts_with(char::is_alphanumeric) || !run.follows_text() {
                readings[index] = Reading::Closes;
            }
        } else if run.may_open() {
            open.insert(length, index);
        } else if run.before.ends_with('%') && open.is_empty() {
            // `5%*,` points to a remark, but to CommonMark it opens.
            readings[index] = Reading::Literal;
        }
    }
    rewritten(line, runs.iter().zip(readings))
}

impl Run<'_> {
    fn follows_text(&self) -> bool {
        self.before.ends_with(|c: char| !c.is_whitespace())
    }

    fn is_between_digits(&self) -> bool {
        self.before.ends_with(is_digit) && self.after.starts_with(is_digit)
    }

    fn may_open(&self) -> bool {
        let is_start = |c: char| !c.is_whitespace() && !",.;:!?)|/".contains(c);
        // A lone star after a word points to a remark.
        let is_remark = self.span.len() == 1 && self.before.ends_with(is_operand_end);
        self.span.len() <= 3 && self.after.starts_with(is_start) && !is_remark
    }

    /// Also in `**Label: **`.
    fn may_close(&self) -> bool {
        let is_label = self.span.len() == 2 && self.before.ends_with(": ");
        is_label || (self.follows_text() && !self.before.ends_with(['(', '[']))
    }

    fn only_closes(&self) -> bool {
        self.follows_text() && !self.after.starts_with(char::is_alphanumeric)
    }

    /// As in `4*25`, `(1+r)*n` and `x**2`.
    fn is_operator(&self) -> bool {
        let (before, after) = (self.before, self.after);
        let unsigned = after.strip_prefix(['-', '−', '+', '.']).unwrap_or(after);
        let has_number = unsigned.starts_with(is_digit);
        let has_right =
            has_number || after.starts_with(|c| is_spaced(c) || "([$€£₺¥√%".contains(c));
        if self.span.len() == 1 {
            return (has_right && before.ends_with(is_operand_end))
                || (has_number && before.ends_with(char::is_alphabetic))
                || (before.ends_with(is_digit) && after.starts_with(char::is_alphabetic));
        }
        let name = before.strip_suffix(|c: char| c.is_ascii_alphabetic());
        let is_variable = name.is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
        (has_right && (is_variable || before.ends_with(|c| is_digit(c) || c == ')')))
            || (has_number && name.is_some())
    }
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

/// A digit, or a letter of a script that parts its words with spaces. In the others, emphasis
/// stands between letters.
fn is_spaced(c: char) -> bool {
    c.is_alphanumeric() && c < '\u{0E00}'
}

fn is_operand_end(c: char) -> bool {
    is_spaced(c) || ")]%€£₺$°".contains(c)
}
