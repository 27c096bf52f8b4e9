//! A sentence's numbers, each with what the sentence says of it.

use std::rc::Rc;

use super::clauses::{self, Clause};
use super::direction::{self, Direction};
use super::period::{self, Period};
use super::sign::{self, Sign};
use super::terms::{self, Subject, Terms, hashed};
use super::tokens::{Token, tokens, within};
use super::{Mention, Neighbours};
use crate::number::numbers;
use crate::{prose, words};

/// How many words away a rise or a fall may be named.
const REACH: usize = 4;
/// How far away a word such as "loss" may bear on a number.
const SIGN_BYTES: usize = 150;

pub struct Statement {
    pub mentions: Vec<Mention>,
    /// Of the whole sentence.
    pub subject: Rc<Subject>,
    pub period: Period,
    /// Also those that a change is measured from.
    pub years: Vec<u16>,
    /// The terms that it writes in lower case, and so are no names.
    pub common: Terms,
    pub has_relative_time: bool,
}

/// `earlier` is the sentence before it in its paragraph.
pub fn read(text: &str, point: Option<char>, earlier: Option<&Subject>) -> Statement {
    let text = &prose::without_addresses(text);
    let tokens = tokens(text);
    let mut subject = Subject::of(&tokens);
    let whole = Rc::new(subject.clone());
    let mut mentions =
        Vec::from_iter(numbers(text, point).map(|it| Mention::of(it, whole.clone())));
    let spans = Vec::from_iter(
        mentions
            .iter()
            .filter(|it| it.is_amount())
            .map(|it| it.span.clone()),
    );
    let is_amount = |token: &Token| {
        spans
            .get(spans.partition_point(|it| it.end <= token.span.start))
            .is_some_and(|it| it.contains(&token.span.start))
    };
    let places = Vec::from_iter(mentions.iter().map(|it| it.span.clone()));
    for (index, mention) in mentions.iter_mut().enumerate() {
        mention.neighbours = neighbours(&tokens, &places, index);
    }

    let mut amounts = Vec::from_iter(mentions.iter_mut().filter(|it| it.is_amount()));
    let (mut last_subject, mut last_period) = (earlier.cloned().map(Rc::new), Period::default());
    for Clause { span, amounts: own } in clauses::split(text, &tokens, &spans) {
        let (words, own) = (within(&tokens, span), &mut amounts[own]);
        let mut subject = Subject::of(words);
        last_subject.iter().for_each(|it| subject.follow(it));
        // "Vann ran 101 yards and scored on 14 carries for Michigan" is still of Vann.
        let opening = within(words, 0..own.first().map_or(0, |it| it.span.start));
        if let Some(last) = last_subject.as_ref().filter(|_| {
            opening.len() > 2 && opening[0].word == "and" && Subject::of(opening).names.is_empty()
        }) {
            subject.names = subject.names.with(&last.names);
        }
        let (subject, mut period) = (Rc::new(subject), Period::of(words, is_amount));
        let has_own_year = !period.years.is_empty();
        period.is_relative |= !has_own_year
            && words
                .iter()
                .take(2)
                .any(|it| it.is("from compared versus vs against"));
        period.follow(&last_period, false);
        for mention in own.iter_mut() {
            (mention.subject, mention.period) = (subject.clone(), period.clone());
            place_in_time(text, words, mention, has_own_year);
        }
        pair_with_years(own, &period);
        share_units(text, words, own);
        (last_subject, last_period) = (Some(subject), period);
    }
    earlier.iter().for_each(|it| subject.follow(it));
    Statement {
        subject: Rc::new(subject),
        period: Period::of(&tokens, is_amount),
        years: tokens.iter().filter_map(period::year).collect(),
        common: tokens
            .iter()
            .filter(|it| !it.is_capitalised())
            .filter_map(terms::term)
            .collect(),
        has_relative_time: period::relative_times(&tokens).next().is_some(),
        mentions,
    }
}

/// Its direction, and how far its clause's period is its own.
fn place_in_time(text: &str, words: &[Token], mention: &mut Mention, has_own_year: bool) {
    let (earlier, later) = (
        within(words, 0..mention.span.start),
        within(words, mention.span.end..text.len()),
    );
    let before = earlier
        .iter()
        .rfind(|it| !it.is("about around nearly approximately yüzde"))
        .map_or("", |it| it.word.as_str());
    let suffix = words::leading(
        text[mention.span.end..]
            .strip_prefix(['\'', '’'])
            .unwrap_or_default(),
    );
    let is_ablative = |word: &str| {
        ["den", "dan", "ten", "tan"]
            .iter()
            .any(|it| word.ends_with(it))
    };
    let is_start = before == "from"
        || is_ablative(suffix)
        || later
            .first()
            .is_some_and(|it| is_ablative(&it.word) || is_ablative(it.suffix));
    let is_level = is_start || before == "to" || words::among(suffix, "e a ye ya");
    let is_dated_after = later.iter().take(5).any(|it| {
        period::year(it).is_some() || (it.is_capitalised() && words::month(&it.word).is_some())
    });
    let is_dated_before = earlier
        .iter()
        .rev()
        .take(3)
        .any(|it| period::year(it).is_some() && it.suffix.starts_with(['d', 't']));
    if is_start && !is_dated_before && !(is_dated_after && before == "from") {
        mention.period = Period {
            is_relative: true,
            ..Period::default()
        };
    }
    // A year that a comma sets apart dates the figure only if it opens the sentence.
    let year = earlier
        .iter()
        .rposition(|it| period::year(it).is_some())
        .filter(|at| *at > 5);
    let is_apart =
        year.is_some_and(|at| text[earlier[at].span.end..mention.span.start].contains(','));
    mention.period.is_guess |= has_own_year && is_apart && !is_dated_after;

    let is_change = mention.is_percent() || before == "by";
    let near = earlier
        .iter()
        .rev()
        .take(REACH)
        .chain(later.iter().take(REACH));
    let named = (is_change && !is_level)
        .then(|| direction::of(near).or(direction::compared(later)))
        .flatten();
    let is_signed = text[..mention.span.start]
        .trim_end_matches('%')
        .ends_with('+');
    let signed = if mention.is_negative {
        Some(Direction::Down)
    } else {
        is_signed.then_some(Direction::Up)
    };
    mention.direction = signed.filter(|_| is_change).or(named);
    let close = earlier
        .iter()
        .rev()
        .take(REACH + 2)
        .chain(later.iter().take(REACH));
    let around = mention.span.start.saturating_sub(SIGN_BYTES)..mention.span.end + SIGN_BYTES;
    mention.sign = match sign::is_bracketed(text, &mention.span) {
        true => Sign::Either,
        false => sign::of(within(words, around), close),
    };
}

/// "In 2024 and 2025 it was 5 and 6."
fn pair_with_years(amounts: &mut [&mut Mention], period: &Period) {
    let count = period.years.len();
    for is_percent in [true, false] {
        let alike = Vec::from_iter(
            amounts
                .iter_mut()
                .filter(|it| it.is_percent() == is_percent),
        );
        if count > 1 && alike.len() == count {
            for (mention, year) in alike.into_iter().zip(&period.years) {
                mention.period = Period {
                    years: vec![*year],
                    ..Period::default()
                };
            }
        }
    }
}

/// "5 to 10 percent", and "%5-10".
fn share_units(text: &str, words: &[Token], amounts: &mut [&mut Mention]) {
    for at in (1..amounts.len()).chain((1..amounts.len()).rev()) {
        let gap = amounts[at - 1].span.end..amounts[at].span.start;
        let is_joined = !matches!(text[gap.clone()].trim(), "" | "yüzde" | "percent")
            && !amounts[at].is_negative
            && clauses::is_list(&text[gap.clone()], within(words, gap));
        if is_joined {
            let unit = amounts[at - 1].unit.or(amounts[at].unit);
            for mention in &mut amounts[at - 1..=at] {
                mention.unit = mention.unit.or(unit);
            }
        }
    }
}

/// The spelling of a number's own sign or of a number nearby does not count.
fn neighbours(tokens: &[Token], numbers: &[std::ops::Range<usize>], index: usize) -> Neighbours {
    let span = &numbers[index];
    let word = |token: &Token| {
        (!token.is("yüzde percent") && words::scale(&token.word).is_none())
            .then(|| hashed(&token.word))
    };
    let edge = || std::iter::once(hashed("")).chain(std::iter::repeat(0));
    let before = within(tokens, 0..span.start)
        .iter()
        .rev()
        .filter_map(word)
        .chain(edge())
        .take(3);
    let after = within(tokens, span.end..usize::MAX)
        .iter()
        .filter_map(word)
        .chain(edge())
        .take(3);
    let mut neighbours = [0; 6];
    neighbours
        .iter_mut()
        .zip(before.chain(after))
        .for_each(|(slot, word)| *slot = word);
    neighbours
}
