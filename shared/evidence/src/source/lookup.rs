//! Finds a source's places by their value, or by their words.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::{At, Place, Source};
use crate::meaning::Mention;
use crate::meaning::terms::{Term, Terms};
use crate::meaning::unit::Unit;
use crate::number::digits::ONE;
use crate::number::{Kind, rounding};

/// These bound the work for one figure, however long the source is.
pub const MAX_PLACES: usize = 300;
const MAX_POSTINGS: usize = 200;
const MAX_NEAREST: usize = 6;

pub struct Entry {
    value: u128,
    place: usize,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A figure may be a rounding of it.
    Amount,
    /// A year, a time or the like: 2019 is no evidence for "about 2,000".
    Exact,
    /// `1.234` as a decimal, which bears out `1.23` and not `1`.
    Doubtful,
    /// A list's numbering, which bears out only an ordinal.
    Marker,
    /// The 1.2 of `1.2 million`, or a piece of a date.
    Part,
}

/// How a place's value is the figure's.
#[derive(Clone, Copy, PartialEq)]
pub enum Likeness {
    Same,
    Rounded,
    /// In another unit of its dimension.
    Converted,
    /// Its digits are the same, and one of the two has a scale that the other does not state.
    Digits,
}

/// The few entries that share the most terms.
pub fn nearest(postings: &HashMap<Term, Vec<usize>>, terms: &Terms) -> Vec<usize> {
    let mut counts = HashMap::<usize, f64>::new();
    for list in terms.iter().filter_map(|it| postings.get(&it)) {
        for entry in list.iter().take(if list.len() > MAX_POSTINGS {
            MAX_NEAREST
        } else {
            MAX_POSTINGS
        }) {
            *counts.entry(*entry).or_default() += 1.0 + 1.0 / list.len() as f64;
        }
    }
    let mut entries = Vec::from_iter(counts);
    entries.sort_unstable_by_key(|(entry, count)| (Reverse((count * 1000.0) as u32), *entry));
    entries
        .into_iter()
        .take(MAX_NEAREST * 2)
        .map(|it| it.0)
        .collect()
}

impl Source {
    pub(super) fn index(&mut self) {
        for (place, Place { mention, .. }) in self.places.iter().enumerate() {
            let readings = mention.readings.iter().map(|it| {
                let role = match mention.kind {
                    Kind::Marker => Role::Marker,
                    _ if it.doubtful => Role::Doubtful,
                    Kind::Amount if !mention.span.is_empty() => Role::Amount,
                    _ => Role::Exact,
                };
                (it.value, role)
            });
            let parts = mention
                .pieces
                .iter()
                .chain(&mention.unscaled)
                .map(|it| (*it, Role::Part));
            self.values
                .extend(
                    readings
                        .chain(parts)
                        .map(|(value, role)| Entry { value, place, role }),
                );
        }
        self.values.sort_by_key(|it| it.value);
    }

    fn within(&self, range: RangeInclusive<u128>) -> impl Iterator<Item = &Entry> {
        let start = self.values.partition_point(|it| it.value < *range.start());
        self.values[start..]
            .iter()
            .take_while(move |it| it.value <= *range.end())
            .take(MAX_PLACES)
    }

    /// Whether a sentence with a number has the term.
    pub fn mentions(&self, term: Term) -> bool {
        self.postings.contains_key(&term)
    }

    pub fn has(&self, value: u128) -> bool {
        self.within(value..=value)
            .any(|it| matches!(it.role, Role::Amount | Role::Exact | Role::Part))
    }

    /// A date in digits, or numbers that only a space parts, such as `5 100`.
    pub fn has_pieces(&self, figure: &Mention) -> bool {
        let in_date = |piece: u128| {
            (piece <= 12 * ONE && self.months & (1 << (piece / ONE)) != 0)
                || self.has(piece.saturating_add(2000 * ONE))
        };
        !figure.pieces.is_empty()
            && figure
                .pieces
                .iter()
                .all(|it| self.has(*it) || (figure.kind == Kind::Date && in_date(*it)))
    }

    /// The places that have the figure's value, and whether those are all of them.
    pub fn places_of(&self, figure: &Mention) -> (Vec<(&Place, Likeness)>, bool) {
        let mut found = Vec::new();
        for &reading in &figure.readings {
            let is_fine = reading.place < ONE || figure.is_percent();
            for entry in self.within(reading.value..=reading.value) {
                match entry.role {
                    Role::Marker if figure.kind != Kind::Ordinal => {}
                    Role::Doubtful if !is_fine => {}
                    Role::Part if figure.is_amount() => found.push((entry, Likeness::Digits)),
                    _ => found.push((entry, Likeness::Same)),
                }
            }
            if !figure.is_amount() {
                continue;
            }
            let range = rounding::range(reading, figure.is_percent(), figure.hedge);
            let may_round =
                |it: &&Entry| it.role == Role::Amount || (it.role == Role::Doubtful && is_fine);
            found.extend(
                self.within(range.clone())
                    .filter(may_round)
                    .filter(|it| it.value != reading.value)
                    .map(|it| (it, Likeness::Rounded)),
            );
            // A table that states no scale may count in thousands, or in millions.
            for scale in [1000, 1_000_000]
                .into_iter()
                .filter(|_| figure.unscaled.is_some() && reading.value / reading.place.max(1) >= 10)
            {
                let is_unscaled = |it: &&Entry| {
                    it.role == Role::Amount
                        && matches!(self.places[it.place].at, At::Cell { .. })
                        && !self.places[it.place].mention.is_scaled()
                };
                found.extend(
                    self.within(range.start() / scale..=range.end() / scale)
                        .filter(is_unscaled)
                        .map(|it| (it, Likeness::Digits)),
                );
            }
            for (own, other) in figure
                .unit
                .iter()
                .flat_map(|own| own.convertible().map(move |other| (own, other)))
            {
                let converted = |value: &u128| value.saturating_mul(own.factor) / other.factor;
                let entries = self
                    .within(converted(range.start())..=converted(range.end()))
                    .filter(|it| it.role == Role::Amount);
                found.extend(
                    entries
                        .filter(|it| self.places[it.place].mention.unit == Some(other))
                        .map(|it| (it, Likeness::Converted)),
                );
            }
        }
        // A table often leaves its scale to a note.
        let in_cells = figure
            .unscaled
            .into_iter()
            .flat_map(|it| self.within(it..=it));
        let scaled = HashSet::<usize>::from_iter(found.iter().map(|it| it.0.place));
        found.extend(
            in_cells
                .filter(|it| {
                    it.role != Role::Part
                        && !scaled.contains(&it.place)
                        && matches!(self.places[it.place].at, At::Cell { .. })
                })
                .map(|it| (it, Likeness::Digits)),
        );
        let is_whole = found.len() < MAX_PLACES;
        // A cell's 0.25 may be 25%, and is never $25.
        let is_hundredfold = |it: &Entry| {
            self.places[it.place]
                .mention
                .readings
                .first()
                .is_some_and(|first| first.value > 0 && first.value.saturating_mul(100) == it.value)
        };
        let is_no_share =
            figure.is_scaled() || figure.unit.is_some_and(|it| it.contradicts(Unit::PERCENT));
        found.retain(|it| !(is_no_share && is_hundredfold(it.0)));
        (
            found
                .into_iter()
                .map(|(entry, likeness)| (&self.places[entry.place], likeness))
                .collect(),
            is_whole,
        )
    }

    /// The places in the sentences that are most like one with these terms.
    pub fn places_near(&self, terms: &Terms) -> Vec<&Place> {
        let sentences = nearest(&self.postings, terms).into_iter();
        sentences
            .flat_map(|it| &self.places[self.sentences[it].places.clone()])
            .take(MAX_PLACES)
            .collect()
    }
}
