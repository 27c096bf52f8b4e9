//! Which figures one may follow from: those of its row or paragraph, and a few from further off.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use super::operand::Goal;
use super::{Operand, Sums};
use crate::figure::Status;
use crate::number::digits::ONE;

const MAX_NEAR: usize = 8;
/// For a figure with so few digits that more operands would give it by chance.
const FEW: usize = 3;
/// How many figures away an operand is looked for.
const REACH: usize = 128;

fn pairs(operands: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    let nearest_first = (1..operands.len())
        .flat_map(move |last| (0..last).map(move |first| (operands[first], operands[last])));
    nearest_first.flat_map(|(a, b)| [(a, b), (b, a)])
}

impl Sums<'_, '_> {
    /// The sound figures nearest to one, nearest first.
    pub(super) fn around(
        &self,
        at: usize,
        count: usize,
        keep: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let others = (1..=REACH)
            .flat_map(|step| [at.checked_sub(step), Some(at + step)])
            .flatten();
        others
            .filter(|it| self.sound(*it).is_some() && keep(*it))
            .take(count)
            .collect()
    }

    /// The sound figures of its kind before it, in its own paragraph or list or in one further `back`.
    pub(super) fn listed_before(&self, at: usize, back: usize) -> Vec<usize> {
        let own = &self.claims[at];
        let is_part = |it: usize| {
            let other = &self.claims[it];
            it < at
                && other.position.block + back == own.position.block
                && other.position.cell.is_none()
                && other.figure.is_percent() == own.figure.is_percent()
        };
        self.around(at, 2 * MAX_NEAR, is_part)
            .into_iter()
            .rev()
            .collect()
    }

    /// The sound figures of the whole document that are most about the same.
    pub(super) fn related(&self, at: usize) -> Vec<usize> {
        let mut weights = BTreeMap::<usize, usize>::new();
        for others in self.claims[at]
            .sentence
            .terms
            .iter()
            .filter_map(|it| self.by_term.get(&it))
        {
            let start = others
                .partition_point(|it| *it < at)
                .saturating_sub(2 * MAX_NEAR);
            others[start..]
                .iter()
                .take(4 * MAX_NEAR)
                .for_each(|it| *weights.entry(*it).or_default() += 1000 / others.len() + 1);
        }
        let mut others = Vec::from_iter(weights);
        others.sort_by_key(|it| Reverse(it.1));
        let mut values = HashSet::from([self.claims[at].figure.readings[0].value]);
        others
            .into_iter()
            .map(|it| it.0)
            .filter(|it| values.insert(self.claims[*it].figure.readings[0].value))
            .take(MAX_NEAR)
            .collect()
    }

    /// `columns` are those of its own table, and `above` those of the table before its paragraph.
    pub(super) fn derivation(
        &self,
        at: usize,
        columns: &[Vec<usize>],
        above: &[Vec<usize>],
    ) -> Option<String> {
        let (claim, goal) = (&self.claims[at], Goal(&self.claims[at]));
        let is_beside = |it: usize| {
            self.claims[it].position.block == claim.position.block && self.row(it) == self.row(at)
        };
        let mut near = self.around(at, MAX_NEAR, is_beside);
        near.sort_by_key(|it| !Rc::ptr_eq(&self.claims[*it].sentence, &claim.sentence));
        let few = if goal.is_precise() || claim.figure.is_percent() {
            near.len()
        } else {
            FEW.min(near.len())
        };
        let found = self
            .by_pairs(at, &near[..few])
            .or_else(|| self.by_rows(at, columns));
        // One that a source has needs more than a far-fetched sum.
        if found.is_some() || self.figures[at].status == Status::Found {
            return found;
        }
        let is_in_table = claim.position.cell.is_some() && claim.mark.is_some();
        let found = self
            .by_sum(at, &near, above)
            .or_else(|| self.as_repeated(at))
            .or_else(|| self.by_source(at, &near));
        let found = found.or_else(|| self.by_table(at, above)).or_else(|| {
            near.iter()
                .take(FEW)
                .find_map(|it| goal.as_rest(&Operand::whole(), self.sound(*it)?))
        });
        if found.is_some() || is_in_table || !goal.is_precise() {
            return found;
        }
        let mut wholes = near
            .iter()
            .filter_map(|it| self.sound(*it).filter(|it| !it.is_percent()))
            .take(1)
            .flat_map(|part| self.opening.iter().map(move |it| (part, *it)));
        let further = Vec::from_iter(
            near.iter()
                .copied()
                .chain(self.related(at))
                .chain(self.around(at, FEW, |it| !is_beside(it))),
        );
        wholes
            .find_map(|(part, whole)| goal.as_share(part, self.sound(whole)?))
            .or_else(|| self.by_pairs(at, &further))
    }

    fn by_pairs(&self, at: usize, operands: &[usize]) -> Option<String> {
        let goal = Goal(&self.claims[at]);
        pairs(operands).find_map(|(first, second)| {
            let (a, b) = (self.sound(first)?, self.sound(second)?);
            let of_own = || goal.as_change(a, b).or_else(|| goal.as_share(a, b));
            of_own()
                .filter(|_| !self.is_another_s(at, first, second))
                .or_else(|| goal.as_multiple(a, b))
        })
    }

    /// The claim names one whose own figure is neither of these.
    fn is_another_s(&self, at: usize, first: usize, second: usize) -> bool {
        let (own, theirs) = (
            &self.claims[at].figure.subject,
            &self.claims[first].figure.subject,
        );
        let has_own_figure = |name| {
            let others = self.by_term.get(&name).map_or(&[][..], Vec::as_slice);
            let mut near = others[others.partition_point(|it| *it + 4 * MAX_NEAR < first)..]
                .iter()
                .take(MAX_NEAR);
            near.any(|it| {
                *it != second
                    && self.claims[*it].position.block == self.claims[first].position.block
                    && self.claims[*it].figure.subject.names.has(name)
            })
        };
        self.claims[at].figure.is_percent()
            && !theirs.names.is_empty()
            && own.names.shared(&theirs.terms.with(&theirs.names)) == 0
            && own.names.iter().any(has_own_figure)
    }

    /// A change from the next row, as in a table of years.
    fn by_rows(&self, at: usize, columns: &[Vec<usize>]) -> Option<String> {
        columns
            .iter()
            .filter(|it| it.binary_search(&at).is_err())
            .find_map(|column| {
                let index = column
                    .binary_search_by_key(&self.row(at), |it| self.row(*it))
                    .ok()?;
                let others = [index.checked_sub(1), Some(index + 1)]
                    .into_iter()
                    .filter_map(|it| column.get(it?));
                let mut dated = others.filter(|it| {
                    self.claims[**it]
                        .figure
                        .period
                        .differs(&self.claims[column[index]].figure.period)
                });
                dated.find_map(|it| {
                    Goal(&self.claims[at]).as_change(self.sound(column[index])?, self.sound(*it)?)
                })
            })
    }

    /// The sum or the mean of a run of figures, or that sum's share of another.
    fn by_sum(&self, at: usize, near: &[usize], above: &[Vec<usize>]) -> Option<String> {
        let (claim, goal) = (&self.claims[at], Goal(&self.claims[at]));
        let is_called_so = claim.sentence.names_sum || claim.sentence.names_mean;
        if !is_called_so && (claim.figure.is_percent() || !goal.is_precise()) {
            return None;
        }
        let mut own = near.to_vec();
        own.sort_unstable();
        let mut lists = vec![own];
        if is_called_so && claim.position.cell.is_none() {
            lists.push(self.listed_before(at, 1));
            lists.extend(above.iter().map(|column| {
                column
                    .iter()
                    .copied()
                    .filter(|it| !self.claims[*it].position.is_total)
                    .take(2 * MAX_NEAR)
                    .collect()
            }));
        }
        let wholes = Vec::from_iter(
            near.iter()
                .chain(&self.opening)
                .filter_map(|it| self.sound(*it))
                .filter(|_| goal.is_precise()),
        );
        let of_runs = lists
            .iter()
            .flat_map(|list| {
                [true, false].map(|is_percent| {
                    Vec::from_iter(
                        list.iter()
                            .filter_map(|it| self.sound(*it))
                            .filter(|it| it.is_percent() == is_percent && goal.may_hold(it)),
                    )
                })
            })
            .find_map(|parts| {
                let mut runs = (2..=parts.len())
                    .rev()
                    .flat_map(|count| parts.windows(count));
                let mut leading =
                    (2..=parts.len()).map(|count| Operand::sum(&parts[..count]).in_brackets());
                runs.find_map(|it| goal.as_sum(it)).or_else(|| {
                    leading.find_map(|sum| wholes.iter().find_map(|it| goal.as_share(&sum, it)))
                })
            });
        let apart = || {
            pairs(&self.around(at, MAX_NEAR, |it| {
                self.sound(it).is_some_and(|it| {
                    goal.may_hold(it)
                        && it.values[0] <= claim.figure.readings[0].value as f64 / ONE as f64
                })
            }))
            .find_map(|(a, b)| goal.as_sum(&self.all_sound(&[b, a])?))
        };
        of_runs.or_else(|| {
            (claim.sentence.names_sum && !claim.figure.is_percent())
                .then(apart)
                .flatten()
        })
    }

    /// It has been worked out elsewhere in the document.
    fn as_repeated(&self, at: usize) -> Option<String> {
        let claim = &self.claims[at];
        let is_same = |it: &&usize| {
            let (other, own) = (&self.claims[**it].figure, &claim.figure);
            let is_other_name = !other.subject.names.is_empty()
                && !own.subject.names.is_empty()
                && other.subject.names.shared(&claim.sentence.terms) == 0;
            let is_alike = other.is_percent() == own.is_percent()
                && other
                    .direction
                    .zip(own.direction)
                    .is_none_or(|(a, b)| a == b);
            let is_about_it = other.readings[0].value == own.readings[0].value
                || claim
                    .sentence
                    .terms
                    .shared(&self.claims[**it].sentence.terms)
                    > 0;
            is_alike
                && is_about_it
                && !other.period.is_other_year(&own.period)
                && (!is_other_name || self.claims[**it].position.is_total)
        };
        let other = self
            .by_value
            .range(Goal(claim).range())
            .flat_map(|it| it.1)
            .take(REACH)
            .find(is_same)?;
        self.figures[*other].quote.clone()
    }

    /// "Up 1.7% to $39,014", where only the source has the figure that it rose from, or has both.
    fn by_source(&self, at: usize, near: &[usize]) -> Option<String> {
        let (claim, goal) = (&self.claims[at], Goal(&self.claims[at]));
        let of_subject = &self.bases[at].of_subject;
        let with_own = near.iter().take(2).find_map(|it| {
            let (own, mut others) = (
                self.sound(*it)?,
                self.bases[*it]
                    .beside
                    .iter()
                    .chain(of_subject.iter().take(1).flatten()),
            );
            others.find_map(|other| {
                goal.as_change(own, other)
                    .or_else(|| goal.as_share(own, other))
            })
        });
        let between = |all: &Vec<Operand>| {
            let change = pairs(&Vec::from_iter(0..all.len()))
                .find_map(|(a, b)| goal.as_change(&all[a], &all[b]));
            change.or_else(|| {
                goal.as_sum(&Vec::from_iter(all))
                    .filter(|_| all.len() > 1 && claim.figure.direction.is_none())
            })
        };
        with_own.or_else(|| {
            of_subject
                .iter()
                .filter(|_| goal.is_precise())
                .find_map(between)
        })
    }

    /// A change between two cells of a short table, which the paragraph under it speaks of.
    fn by_table(&self, at: usize, above: &[Vec<usize>]) -> Option<String> {
        let (claim, goal) = (&self.claims[at], Goal(&self.claims[at]));
        let is_meant = |it: &usize| {
            let (cell, unit) = (&self.claims[*it], claim.figure.unit);
            claim.sentence.terms.shared(&cell.sentence.terms) > 0
                || unit.is_some_and(|own| own.is_point() && cell.figure.is_percent())
        };
        let cells = Vec::from_iter(
            above
                .iter()
                .flatten()
                .copied()
                .take(REACH)
                .filter(is_meant)
                .take(2 * MAX_NEAR),
        );
        let is_in_line = |(a, b): &(usize, usize)| {
            self.claims[*a]
                .position
                .cell
                .zip(self.claims[*b].position.cell)
                .is_some_and(|(a, b)| a.0 == b.0 || a.1 == b.1)
        };
        let may_be = claim.position.cell.is_none()
            && (goal.is_precise() || claim.figure.unit.is_some() && cells.len() <= 2 * FEW);
        pairs(&cells)
            .filter(|it| may_be && is_in_line(it) && !self.is_another_s(at, it.0, it.1))
            .find_map(|(a, b)| goal.as_change(self.sound(a)?, self.sound(b)?))
    }
}
