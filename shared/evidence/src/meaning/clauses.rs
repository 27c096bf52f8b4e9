//! Which part of a sentence belongs to which of its amounts.

use std::ops::Range;

use super::period;
use super::tokens::{Token, within};

const CONTRASTS: &str = "while whereas but ancak fakat ama";
const JOINTS: &str = "and ve from compared versus vs against";
/// All that may stand between the numbers of a list or a range.
const IN_LISTS: &str = "and or to ve ile ila veya tl lira dolar percent yüzde";

pub struct Clause {
    pub span: Range<usize>,
    /// Indexes into the sentence's amounts.
    pub amounts: Range<usize>,
}

pub fn split(text: &str, tokens: &[Token], amounts: &[Range<usize>]) -> Vec<Clause> {
    let mut clauses = vec![Clause {
        span: 0..text.len(),
        amounts: 0..amounts.len(),
    }];
    // It pairs names and numbers by their order.
    if tokens.iter().any(|it| it.is("respectively sırasıyla")) {
        return clauses;
    }
    for (index, pair) in amounts.windows(2).enumerate() {
        let gap = pair[0].end..pair[1].start;
        if let Some(at) = boundary(text, within(tokens, gap.clone()), gap)
            && let Some(last) = clauses.last_mut()
        {
            (last.span.end, last.amounts.end) = (at, index + 1);
            clauses.push(Clause {
                span: at..text.len(),
                amounts: index + 1..amounts.len(),
            });
        }
    }
    clauses
}

pub fn is_list(between: &str, words: &[Token]) -> bool {
    words.iter().all(|it| it.is(IN_LISTS)) && !between.contains(['(', ')', ';'])
}

fn boundary(text: &str, words: &[Token], gap: Range<usize>) -> Option<usize> {
    let between = &text[gap.clone()];
    if is_list(between, words) {
        return None;
    }
    let mark = |marks: &[char]| between.find(marks).map(|at| gap.start + at);
    let word = |list| words.iter().find(|it| it.is(list)).map(|it| it.span.start);
    let converb = || {
        words
            .iter()
            .find(|it| it.word.ends_with("rken") || it.word == "iken")
            .map(|it| it.span.end)
    };
    // Not that of "December 31, 2019".
    let is_in_date = |at: &usize| {
        words.windows(2).any(|it| {
            it[0].span.end == *at && it[0].word.len() <= 2 && period::year(&it[1]).is_some()
        })
    };
    let comma = || {
        between
            .match_indices([',', '—', '|'])
            .map(|it| gap.start + it.0)
            .find(|at| !is_in_date(at))
    };
    let bracket = between
        .rfind(['(', ')'])
        .filter(|at| between[*at..].starts_with('(') || !between.contains('('));
    let bracket = bracket.map(|at| gap.start + at);
    mark(&[';'])
        .or(bracket)
        .or_else(|| word(CONTRASTS))
        .or_else(converb)
        .or_else(comma)
        .or_else(|| word(JOINTS))
}
