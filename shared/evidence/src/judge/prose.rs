//! Whether a place in a sentence is about what a claim is.

use super::{Claimed, Conflict, Fit};
use crate::meaning::Mention;
use crate::meaning::terms::{Subject, Terms};
use crate::number::rounding;
use crate::source::{At, Likeness, Place, Sentence, Source};

/// The share of a claim's terms that a sentence has, if it says the same.
const SAME_SENTENCE: f64 = 0.75;

/// The places of a source that are worded most like a claim.
pub struct Rivals<'a, 'c> {
    source: &'a Source,
    claim: Claimed<'c>,
    places: Vec<&'a Place>,
    /// The place where a sentence that says the same has its number.
    twin: Option<&'a Place>,
}

impl<'a, 'c> Rivals<'a, 'c> {
    pub fn find(source: &'a Source, claim: Claimed<'c>) -> Self {
        let mut rivals = Rivals {
            source,
            claim,
            places: source.places_near(claim.terms),
            twin: None,
        };
        let twins =
            rivals.places.iter().copied().filter(|it| {
                rivals.coverage(it) >= SAME_SENTENCE && rivals.same_neighbours(it) >= 3
            });
        rivals.twin = twins.max_by(|a, b| rivals.wording(a).total_cmp(&rivals.wording(b)));
        rivals
    }

    fn coverage(&self, place: &Place) -> f64 {
        match place.at {
            At::Sentence(index) => {
                self.claim
                    .terms
                    .shared(&self.source.sentences[index].subject.terms) as f64
                    / self.claim.terms.len().max(1) as f64
            }
            At::Cell { .. } => 0.0,
        }
    }

    fn same_neighbours(&self, place: &Place) -> usize {
        let pairs = self
            .claim
            .figure
            .neighbours
            .iter()
            .zip(place.mention.neighbours);
        pairs
            .filter(|(own, other)| **own != 0 && **own == *other)
            .count()
    }

    fn wording(&self, place: &Place) -> f64 {
        6.0 * self.coverage(place) + self.same_neighbours(place) as f64
    }

    /// The twin, if the figure may be a rounding of it.
    pub fn rounded_twin(&self) -> Option<&'a Place> {
        let (figure, twin) = (self.claim.figure, self.twin?);
        let is_near = |own| {
            twin.mention
                .readings
                .iter()
                .any(|it| rounding::generous(own).contains(&it.value))
        };
        let is_alike =
            figure.is_amount() && twin.mention.is_amount() && figure.unit == twin.mention.unit;
        (is_alike && figure.readings.iter().copied().any(is_near)).then_some(twin)
    }

    /// The source says the same with another number.
    pub fn twin_of(&self, place: &Place) -> Option<Fit<'a>> {
        let figure = self.claim.figure;
        let twin = self.twin.filter(|it| {
            self.wording(it) >= self.wording(place) + 2.0 && self.overlap(it) >= self.overlap(place)
        })?;
        let (own, theirs) = (&figure.subject, &twin.mention);
        let is_about_it = !figure.period.differs(&theirs.period)
            && self
                .names(&own.names)
                .shared(&self.names(&theirs.subject.names))
                >= self.names(&own.names).len().min(1);
        // "It was 105 in 2024" is no rival to "2025 closed at 191".
        let is_dated_better = figure.period.shares_year(&place.mention.period)
            && !figure.period.shares_year(&theirs.period);
        // A sentence that has both years may be said of either.
        let is_beside = !figure.is_amount()
            && self.coverage(place) >= self.coverage(twin)
            && self.same_neighbours(twin) < 6;
        (is_about_it && !is_dated_better && !is_beside)
            .then_some(Fit::Contradicted(Conflict::Subject, Some(twin)))
    }

    /// A word that the source also writes in lower case is no name.
    fn names(&self, candidates: &Terms) -> Terms {
        candidates
            .iter()
            .filter(|it| !self.source.common.contains(it))
            .collect()
    }

    /// Those that could stand in the figure's place.
    fn alike(&self) -> impl Iterator<Item = &'a Place> {
        let figure = self.claim.figure;
        let is_alike = |it: &Mention| {
            it.is_amount()
                && !it.span.is_empty()
                && it.is_percent() == figure.is_percent()
                && figure.unit.zip(it.unit).is_none_or(|(a, b)| a == b)
        };
        self.places.iter().copied().filter(move |it| {
            is_alike(&it.mention)
                && (it.mention.period.is_guess || !figure.period.differs(&it.mention.period))
        })
    }

    fn overlap(&self, place: &Place) -> usize {
        self.claim
            .figure
            .subject
            .terms
            .shared(&place.mention.subject.terms)
    }

    pub fn closest(&self) -> Option<&'a Place> {
        let subject = &self.claim.figure.subject;
        let weight = |it: &&Place| {
            self.overlap(it) + 2 * self.names(&subject.names).shared(&it.mention.subject.names)
        };
        let near = || {
            self.alike()
                .filter(|it| 2 * weight(it) >= subject.terms.len().max(2))
                .max_by_key(weight)
        };
        self.twin
            .or_else(|| near().filter(|_| self.claim.figure.is_amount()))
    }

    pub fn namesakes(&self) -> Vec<&'a Place> {
        let named = self.names(&self.claim.figure.subject.names);
        let is_named = |it: &Mention| {
            it.is_amount()
                && !it.span.is_empty()
                && !it.is_percent()
                && named.shared(&it.subject.names) > 0
        };
        self.places
            .iter()
            .copied()
            .filter(|it| is_named(&it.mention))
            .take(6)
            .collect()
    }

    /// The claim names one, the place another, and the source gives the first a number of its own.
    fn other_name(&self, place: &Place, pick: fn(&Subject) -> &Terms) -> Option<&'a Place> {
        let (own, theirs) = (&*self.claim.figure.subject, &*place.mention.subject);
        let (named, there) = (self.names(pick(own)), self.names(pick(theirs)));
        let is_other = !own.has_borrowed_names
            && !there.is_empty()
            && named.shared(&theirs.terms.with(&there)) == 0
            && there.shared(&own.terms) == 0;
        // "Alden bought the stake of Michael Ferro for $13" is of Alden too, unless it gives Alden another number.
        let sentence = |it: &Place| {
            if let At::Sentence(index) = it.at {
                Some(index)
            } else {
                None
            }
        };
        let is_named_there = sentence(place)
            .is_some_and(|it| named.shared(&self.source.sentences[it].subject.terms) > 0);
        let rivals = self
            .alike()
            .filter(|it| !is_named_there || sentence(it) == sentence(place))
            .filter(|it| {
                is_other
                    && !it.mention.subject.has_borrowed_names
                    && named.shared(pick(&it.mention.subject)) > 0
            });
        // A name that is only carried over is weak evidence, so the other words must fit too.
        rivals
            .max_by_key(|it| self.overlap(it))
            .filter(|it| !theirs.has_borrowed_names || self.overlap(it) > named.len())
    }

    /// Another clause has the claim's words, and this one has other words.
    fn other_words(&self, place: &Place) -> Option<&'a Place> {
        let is_verbatim = self.coverage(place) >= 1.0 && self.same_neighbours(place) >= 3;
        let (count, own) = (self.claim.figure.subject.terms.len(), self.overlap(place));
        let fits = |it: &&Place| {
            let shared = self.overlap(it);
            let theirs = it.mention.subject.terms.len();
            let is_much_better = 2 * own <= count
                && 3 * shared >= 2 * count
                && 3 * shared >= 2 * theirs
                && !is_verbatim;
            shared > own
                && (is_much_better || (count >= 3 && shared == count && shared == theirs))
                && self.alike_in_time(it, place)
        };
        self.alike()
            .filter(fits)
            .max_by_key(|it| self.overlap(it))
            .filter(|_| place.mention.subject.terms.len() > own)
    }

    fn alike_in_time(&self, rival: &Place, place: &Place) -> bool {
        let period = &self.claim.figure.period;
        !rival.mention.period.is_relative
            && (period.shares_year(&rival.mention.period)
                || !period.shares_year(&place.mention.period))
    }

    pub fn fit(&self, place: &Place, sentence: &Sentence, likeness: Likeness) -> Fit<'a> {
        let (figure, theirs) = (self.claim.figure, &place.mention);
        if let Some(fit) = self.twin_of(place) {
            return fit;
        }
        if !figure.is_amount()
            || (self.same_neighbours(place) == 6
                && self.coverage(place) >= 1.0
                && !figure.period.differs(&theirs.period))
        {
            return Fit::Confirmed;
        }
        let (subject, overlap) = (&figure.subject, self.overlap(place));
        let is_other_time = figure.period.differs(&theirs.period);
        if is_other_time {
            let is_dated = |it: &&Place| {
                !it.mention.period.is_guess
                    && (figure.period.shares_year(&it.mention.period)
                        || figure.period.shares_part(&it.mention.period))
            };
            let rival = self
                .alike()
                .filter(is_dated)
                .filter(|it| self.overlap(it) >= overlap.max(1))
                .max_by_key(|it| self.overlap(it));
            let is_stated = figure.period.is_ruled_out_by(&theirs.period);
            if is_stated || rival.is_some() {
                return Fit::Contradicted(Conflict::Period, rival);
            }
        }
        // "21,189 in 2019, against 21,417 the year before."
        let mut beside = self.source.places[sentence.places.clone()]
            .iter()
            .filter(|it| it.mention.is_amount() && it.mention.unit == theirs.unit);
        if let Some(rival) = beside.find(|it| {
            theirs.period.is_relative
                && !it.mention.period.is_guess
                && it.mention.period.years == figure.period.years
                && it.mention.period.shares_year(&figure.period)
        }) {
            return Fit::Contradicted(Conflict::Period, Some(rival));
        }
        let is_named = self
            .names(&subject.names)
            .shared(&theirs.subject.names.with(&theirs.subject.terms))
            > 0;
        let by_name = self
            .other_name(place, |it| &it.names)
            .or_else(|| self.other_name(place, |it| &it.places));
        if let Some(rival) = by_name.or_else(|| self.other_words(place).filter(|_| !is_named)) {
            return Fit::Contradicted(Conflict::Subject, Some(rival));
        }
        let named = self.names(&subject.names);
        let is_unnamed = !is_named
            && !named.is_empty()
            && !self.names(&theirs.subject.names).is_empty()
            && named.shared(&sentence.subject.terms) == 0;
        // "Emirates' Boeing order" is not "Emirates' Airbus order".
        let lacks = |names: &Terms, terms: &Terms| names.shared(terms) < names.len();
        let is_renamed = !theirs.subject.has_borrowed_names
            && lacks(&self.names(&theirs.subject.names), self.claim.terms)
            && named.iter().any(|it| {
                self.source.mentions(it)
                    && !sentence.subject.terms.has(it)
                    && !theirs.subject.names.has(it)
            });
        let is_beside = |it: &Place| {
            self.source.places[sentence.places.clone()]
                .as_ptr_range()
                .contains(&std::ptr::from_ref(it))
        };
        let is_outdone = is_renamed
            || self.alike().any(|it| {
                self.overlap(it)
                    > overlap
                        + usize::from(
                            !is_beside(it)
                                || (is_named && named.shared(&it.mention.subject.names) == 0),
                        )
            });
        let is_worded_alike = overlap >= 2 || (overlap == 1 && subject.terms.len() <= 2);
        let is_foreign = self.claim.is_foreign_to(self.source);
        if (is_named || (is_worded_alike && !is_unnamed))
            && !is_other_time
            && !is_outdone
            && likeness != Likeness::Digits
        {
            Fit::Confirmed
        } else if is_foreign || self.claim.terms.shared(&sentence.subject.terms) > 0 {
            Fit::Unsure
        } else {
            Fit::Unrelated
        }
    }
}
