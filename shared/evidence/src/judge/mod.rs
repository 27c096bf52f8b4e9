//! Whether a source gives a figure for what the claim says of it.
//!
//! A place is held against a figure only on evidence: it states another period, unit or direction,
//! or another place fits the claim better. Anything less leaves the figure unsure.

mod cells;
mod percent;
mod prose;

use crate::figure::Conflict;
use crate::meaning::Mention;
use crate::meaning::sign::{self, Mismatch};
use crate::meaning::terms::Terms;
use crate::source::{At, Likeness, Place, Source};

/// A figure, in its sentence or row.
#[derive(Clone, Copy)]
pub struct Claimed<'a> {
    pub figure: &'a Mention,
    /// Of the whole sentence.
    pub terms: &'a Terms,
    pub point: Option<char>,
}

impl Claimed<'_> {
    fn is_foreign_to(self, source: &Source) -> bool {
        self.point
            .zip(source.point)
            .is_some_and(|(own, other)| own != other)
    }
}

#[derive(Clone, Copy)]
pub enum Fit<'a> {
    Confirmed,
    /// The place has something to do with the claim.
    Unsure,
    /// With the place that fits better.
    Contradicted(Conflict, Option<&'a Place>),
    /// It may be chance that the number is there.
    Unrelated,
}

#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub place: &'a Place,
    pub fit: Fit<'a>,
    likeness: Likeness,
}

impl Verdict<'_> {
    /// The highest counts. A chance match does not outweigh the place that the figure was taken from.
    pub fn rank(&self) -> u8 {
        let is_rounded = self.likeness == Likeness::Rounded;
        match self.fit {
            Fit::Confirmed => 7 - u8::from(is_rounded),
            Fit::Unsure if is_rounded => 3,
            Fit::Unsure => 5,
            Fit::Contradicted(..) if is_rounded || self.likeness == Likeness::Digits => 0,
            Fit::Contradicted(..) => 4,
            Fit::Unrelated => 2 - u8::from(is_rounded),
        }
    }
}

/// `None` if the source does not have the figure. One that `is_cited` is searched by its words too.
pub fn judge<'a>(source: &'a Source, claim: Claimed, is_cited: bool) -> Option<Verdict<'a>> {
    let (mut places, is_whole) = source.places_of(claim.figure);
    let rivals = std::cell::LazyCell::new(|| prose::Rivals::find(source, claim));
    if is_cited {
        places.extend(rivals.rounded_twin().map(|it| (it, Likeness::Rounded)));
    }
    let mut best: Option<Verdict> = None;
    for (place, likeness) in places {
        let fit = match (
            stated_conflict(source, claim.figure, place, likeness),
            place.at,
        ) {
            (Some(conflict), _) => Fit::Contradicted(conflict, None),
            (None, At::Sentence(_)) if source.is_calculation => Fit::Confirmed,
            (None, At::Sentence(index)) => rivals.fit(place, &source.sentences[index], likeness),
            (None, At::Cell { .. }) if !claim.figure.is_amount() => {
                rivals.twin_of(place).unwrap_or(Fit::Unsure)
            }
            (None, At::Cell { grid, row, column }) => match cells::fit(
                source,
                claim.figure,
                place,
                &source.grids[grid],
                row,
                column,
            ) {
                Fit::Unrelated => rivals.twin_of(place).unwrap_or(Fit::Unrelated),
                Fit::Confirmed
                    if likeness == Likeness::Digits && claim.figure.unscaled.is_some() =>
                {
                    Fit::Unsure
                }
                // In another language, "total" may be the only word that the two share.
                Fit::Contradicted(Conflict::Subject, _)
                    if claim.is_foreign_to(source)
                        && claim
                            .figure
                            .subject
                            .names
                            .iter()
                            .all(|it| source.grids[grid].count_rows_with(it) == 0) =>
                {
                    Fit::Unsure
                }
                fit => fit,
            },
        };
        let fit = match fit {
            Fit::Confirmed | Fit::Unsure if !source.is_calculation => {
                by_sign_and_scale(source, claim.figure, place, likeness).unwrap_or(fit)
            }
            _ => fit,
        };
        let fit = if !is_whole && matches!(fit, Fit::Contradicted(..)) {
            Fit::Unsure
        } else {
            fit
        };
        let verdict = Verdict {
            place,
            fit,
            likeness,
        };
        if best.is_none_or(|it| verdict.rank() > it.rank()) {
            best = Some(verdict);
        }
        if verdict.rank() == 7 && (!source.is_calculation || source.is_result(place)) {
            return Some(verdict);
        }
    }
    best
}

/// The place that says most nearly what the claim does, whatever its value.
pub fn closest<'a>(source: &'a Source, claim: Claimed) -> Option<&'a Place> {
    prose::Rivals::find(source, claim)
        .closest()
        .or_else(|| cells::closest(source, claim.figure))
}

/// A few amounts that the source has for the claim's subject: those of its row, or those under its name.
pub fn of_subject<'a>(source: &'a Source, claim: Claimed) -> Vec<&'a Place> {
    cells::named_row(source, claim.figure)
        .unwrap_or_else(|| prose::Rivals::find(source, claim).namesakes())
}

/// For a place that has the figure's digits and fits its words. `None` if these fit too.
fn by_sign_and_scale<'a>(
    source: &Source,
    figure: &Mention,
    place: &Place,
    likeness: Likeness,
) -> Option<Fit<'a>> {
    let mismatch = sign::compare(figure, &place.mention);
    if let Some(Mismatch::Opposed) = mismatch {
        return Some(Fit::Contradicted(Conflict::Direction, None));
    }
    let At::Cell { grid, row, column } = place.at else {
        return mismatch.map(|_| Fit::Unsure);
    };
    let (row, header) = (
        &source.grids[grid].rows[row],
        &source.grids[grid].columns[column],
    );
    let is_scaled = !row.label.may_be_unscaled && !header.may_be_unscaled;
    let (stated, theirs) = (figure.in_stated_scale(), place.mention.in_stated_scale());
    let own = if stated.is_empty() {
        &figure.readings
    } else {
        stated
    };
    let is_near = |value: u128| {
        own.iter()
            .any(|it| (value / 2..=value.saturating_mul(2)).contains(&it.value))
    };
    if !is_scaled || likeness == Likeness::Converted || theirs.is_empty() {
        return mismatch.map(|_| Fit::Unsure);
    }
    if !stated.is_empty() && !theirs.iter().any(|it| is_near(it.value)) {
        // A count may have been copied as it stood, where the amounts were converted.
        return Some(match row.label.names_money || header.names_money {
            true => Fit::Contradicted(Conflict::Unit, None),
            false => Fit::Unsure,
        });
    }
    // "$9,650" has left out the table's "in thousands", unless it quotes a cell that is written so.
    let is_quoted = row.texts[column].contains(['$', '€', '£', '₺']);
    let lacks_scale = stated.is_empty()
        && !is_quoted
        && figure.unit.is_some_and(|it| it.is_money())
        && !is_near(theirs[0].value);
    (mismatch.is_some() || lacks_scale).then_some(Fit::Unsure)
}

fn stated_conflict(
    source: &Source,
    figure: &Mention,
    place: &Place,
    likeness: Likeness,
) -> Option<Conflict> {
    let (theirs, is_cell) = (&place.mention, matches!(place.at, At::Cell { .. }));
    let is_other_unit = match (figure.unit, theirs.unit) {
        _ if likeness == Likeness::Converted => false,
        (Some(own), Some(other)) => own.contradicts(other),
        // Prose does not leave out a percent sign.
        (_, None) => figure.is_percent() && !is_cell && !source.is_calculation,
        (None, _) => false,
    };
    let is_other_scale =
        likeness == Likeness::Digits && is_cell && figure.unscaled.is_some() && theirs.is_scaled();
    let is_reversed = figure
        .direction
        .zip(theirs.direction)
        .is_some_and(|(own, other)| own != other);
    (is_other_unit || is_other_scale || percent::is_off_by_a_hundred(source, place, figure))
        .then_some(Conflict::Unit)
        .or(is_reversed.then_some(Conflict::Direction))
}
