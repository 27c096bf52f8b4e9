//! Whether the words around a number put it above zero or below.

use std::ops::Range;

use super::Mention;
use super::direction::{self, Direction};
use super::tokens::Token;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sign {
    #[default]
    Unstated,
    /// A measure that is a loss when it is negative, such as a profit.
    Gain,
    Loss,
    /// Accounts write a cost with a minus or without, and mean the same.
    Either,
}

const GAINS: &str = "profit profits income earnings surplus margin ebit ebitda eps flow flows \
    kar karı karlılık marj marjı favök akışı";
const LOSSES: &str = "loss losses deficit açığı";
/// And other words that may stand for a minus, or say that the sign has changed.
const EITHER_WAY: &str = "cost costs expense expenses tax taxes charge charges paid payment payments less \
    used use outflow outflows negative minus allowance depreciation amortization amortisation impairment \
    provision dividends purchase purchases capex lost lose burn burned burnt consumed spent red shortfall \
    below under missed swung turned eksi negatif zarardan";
const COST_STEMS: [&str; 7] = [
    "gider",
    "maliyet",
    "vergi",
    "ödeme",
    "amortisman",
    "kullanıl",
    "çıkış",
];

const MAX_UNIT_CHARS: usize = 12;

fn is_gain(token: &Token) -> bool {
    token.is(GAINS) || token.word.starts_with("kâr")
}

fn is_loss(token: &Token) -> bool {
    token.is(LOSSES) || token.word.starts_with("zarar")
}

/// `near` are those of a clause's `words` that stand close to the number.
pub fn of<'a>(words: &[Token], near: impl Iterator<Item = &'a Token<'a>> + Clone) -> Sign {
    let is_cost = |(at, it): (usize, &Token)| {
        // A profit before tax is still a profit.
        let qualifies = (at > 0 && words[at - 1].is("before after pre post"))
            || words
                .get(at + 1)
                .is_some_and(|next| next.is("öncesi sonrası"));
        !qualifies && (it.is(EITHER_WAY) || COST_STEMS.iter().any(|stem| it.word.starts_with(stem)))
    };
    let has_fall = words
        .iter()
        .any(|it| direction::of([it]) == Some(Direction::Down));
    match (words.iter().any(is_gain), words.iter().any(is_loss)) {
        _ if has_fall || words.iter().enumerate().any(is_cost) => Sign::Either,
        (false, true) if near.clone().any(is_loss) => Sign::Loss,
        (_, true) => Sign::Either,
        _ if near.clone().any(is_gain) => Sign::Gain,
        _ => Sign::Unstated,
    }
}

/// In prose, `($420 thousand)` is a loss or an aside.
pub fn is_bracketed(text: &str, number: &Range<usize>) -> bool {
    let before = text[..number.start].trim_end_matches(['$', '€', '£', '₺']);
    let is_closed = text[number.end..]
        .chars()
        .take(MAX_UNIT_CHARS)
        .any(|c| c == ')');
    before.ends_with('(') && is_closed
}

/// In `Profit (loss)` and `Kâr/zarar`, the second word only says what a minus means.
pub fn of_label(text: &str, mut words: Vec<Token>) -> Sign {
    if words.iter().any(is_gain) {
        words.retain(|it| !is_loss(it) || !text[..it.span.start].trim_end().ends_with(['(', '/']));
    }
    of(&words, words.iter())
}

pub enum Mismatch {
    /// One is a profit, and the other a loss.
    Opposed,
    /// One has a minus that nothing explains.
    Unexplained,
}

pub fn compare(a: &Mention, b: &Mention) -> Option<Mismatch> {
    let is_low = |it: &Mention| it.is_negative || it.sign == Sign::Loss;
    let (low, high) = match (is_low(a), is_low(b)) {
        (true, false) => (a, b),
        (false, true) => (b, a),
        _ => return None,
    };
    // A loss can grow by a positive share.
    let is_change_of_loss = !low.is_negative && (low.is_percent() || low.direction.is_some());
    match high.sign {
        _ if is_change_of_loss || high.direction.is_some() || low.sign == Sign::Either => None,
        Sign::Gain => Some(Mismatch::Opposed),
        Sign::Unstated if low.is_negative => Some(Mismatch::Unexplained),
        _ => None,
    }
}
