//! A table's totals and shares, and totals that are wrong.

use std::collections::{BTreeMap, HashMap};

use super::operand::Goal;
use super::{Operand, Sums};
use crate::figure::Status;

const MAX_COLUMNS: usize = 32;
/// Of one column, or one block.
const MAX_TOTALS: usize = 64;
const MAX_WHOLES: usize = 24;

impl Sums<'_, '_> {
    pub(super) fn columns(&self, block: &[usize]) -> Vec<Vec<usize>> {
        let mut columns = BTreeMap::<_, Vec<_>>::new();
        for &at in block {
            if let Some((1.., column)) = self.claims[at].position.cell {
                columns.entry(column).or_default().push(at);
            }
        }
        columns.into_values().take(MAX_COLUMNS).collect()
    }

    fn is_total(&self, at: usize) -> bool {
        self.claims[at].position.is_total
    }

    pub(super) fn row(&self, at: usize) -> Option<usize> {
        self.claims[at].position.cell.map(|it| it.0)
    }

    pub(super) fn settle_columns(&mut self, columns: &[Vec<usize>]) {
        for column in columns {
            let totals = (0..column.len()).filter(|it| {
                (self.is_total(column[*it]) || it + 1 == column.len()) && self.is_open(column[*it])
            });
            for index in Vec::from_iter(totals.take(MAX_TOTALS)) {
                let goal = Goal(&self.claims[column[index]]);
                if let Some(how) = self
                    .ways_to_total(column, index)
                    .iter()
                    .find_map(|it| goal.as_sum(&self.all_sound(it)?))
                {
                    self.accept(column[index], how);
                }
            }
        }
        for column in columns {
            let rest = column
                .iter()
                .copied()
                .find(|it| self.claims[*it].sentence.names_rest && self.is_open(*it));
            if let Some((at, how)) = rest.and_then(|it| Some((it, self.as_rest(it, column)?))) {
                self.accept(at, how);
            }
        }
        for shares in columns
            .iter()
            .filter(|it| self.claims[it[0]].figure.is_percent())
        {
            for parts in columns {
                if shares.iter().any(|it| self.is_open(*it)) {
                    self.settle_shares(shares, parts);
                }
            }
        }
    }

    /// A row such as "Others": the whole, less the rows that are named.
    fn as_rest(&self, at: usize, column: &[usize]) -> Option<String> {
        let (totals, named): (Vec<usize>, Vec<usize>) = column
            .iter()
            .filter(|it| **it != at)
            .partition(|it| self.is_total(**it));
        let (named, goal) = (
            Operand::sum(&self.all_sound(&named)?).in_brackets(),
            Goal(&self.claims[at]),
        );
        let wholes = totals
            .into_iter()
            .chain(self.opening.clone())
            .chain(self.around(column[0], MAX_WHOLES, |it| it < column[0]));
        wholes
            .filter_map(|it| self.sound(it))
            .chain([&Operand::whole()])
            .find_map(|it| goal.as_rest(it, &named))
    }

    /// The rows that a total may be of: those since the last total, all the plain ones, or the totals.
    fn ways_to_total(&self, column: &[usize], index: usize) -> Vec<Vec<usize>> {
        let above = if index == 0 {
            &column[1..]
        } else {
            &column[..index]
        };
        let last = above.iter().rposition(|it| self.is_total(*it));
        let (totals, plain) = above.iter().partition(|it| self.is_total(**it));
        let ways = [
            above[last.map_or(0, |it| it + 1)..].to_vec(),
            plain,
            totals,
            above[last.unwrap_or(0)..].to_vec(),
        ];
        ways.into_iter()
            .filter(|it: &Vec<usize>| it.len() > 1)
            .collect()
    }

    /// A column of shares has one whole, which must explain at least half of them.
    fn settle_shares(&mut self, shares: &[usize], parts: &[usize]) {
        let by_row = HashMap::<_, _>::from_iter(parts.iter().filter_map(|it| {
            Some((
                self.row(*it),
                self.sound(*it).filter(|it| !it.is_percent())?,
            ))
        }));
        let pairs = Vec::from_iter(
            shares
                .iter()
                .filter_map(|it| Some((*it, *by_row.get(&self.row(*it))?))),
        );
        let Some(&(first, _)) = pairs.first() else {
            return;
        };
        let (totals, plain): (Vec<usize>, Vec<usize>) =
            parts.iter().partition(|it| self.is_total(**it));
        let outside = self.around(first, MAX_WHOLES, |it| {
            self.claims[it].position.block != self.claims[first].position.block
        });
        let named = totals
            .into_iter()
            .take(MAX_WHOLES)
            .chain([parts[parts.len() - 1], parts[0]])
            .chain(outside)
            .chain(self.opening.clone())
            .chain(self.related(first));
        let sum = self
            .all_sound(&plain)
            .map(|it| Operand::sum(&it).in_brackets());
        let explained = |whole| {
            Vec::from_iter(pairs.iter().filter_map(|(share, part)| {
                Some((*share, Goal(&self.claims[*share]).as_share(part, whole)?))
            }))
        };
        let best = named
            .filter_map(|it| self.sound(it))
            .chain(&sum)
            .map(explained)
            .min_by_key(|it| std::cmp::Reverse(it.len()));
        for (share, how) in best
            .filter(|it| 2 * it.len() >= pairs.len().max(3))
            .unwrap_or_default()
        {
            if self.is_open(share) {
                self.accept(share, how);
            }
        }
    }

    /// A total that no source gives, and that is not the sum of what stands above it.
    pub(super) fn flag_totals(&mut self, block: &[usize], columns: &[Vec<usize>]) {
        let totals = block.iter().copied().filter(|at| {
            self.is_total(*at)
                && self.figures[*at].quote.is_none()
                && self.sound(*at).is_none()
                && self.is_open(*at)
        });
        for at in Vec::from_iter(totals.take(MAX_TOTALS)) {
            let claim = &self.claims[at];
            let in_column = columns
                .iter()
                .find_map(|it| Some(self.ways_to_total(it, it.binary_search(&at).ok()?)));
            let ways = in_column.unwrap_or_else(|| {
                [0, 1]
                    .map(|back| self.listed_before(at, back))
                    .into_iter()
                    .filter(|it| it.len() > 1)
                    .collect()
            });
            let ways = Vec::from_iter(ways.iter().map(|way| {
                Vec::from_iter(way.iter().filter_map(|it| self.bases[*it].operand.as_ref()))
            }));
            let (Some(parts), Some(stated)) = (ways.first(), &self.bases[at].operand) else {
                continue;
            };
            let (sum, stated) = (Operand::sum(parts), stated.values[0]);
            // Further off, it is the total of more than is listed, or of prices or rates.
            let is_near = parts.iter().all(|it| it.values[0] < stated)
                && (0.5..=1.5).contains(&(stated / sum.values[0]));
            if is_near && ways.iter().all(|it| Goal(claim).as_sum(it).is_none()) {
                let total = ((sum.values[0] * 1e6).round() / 1e6).to_string();
                let total = if claim.sentence.point == Some(',') {
                    total.replace('.', ",")
                } else {
                    total
                };
                (self.figures[at].status, self.figures[at].instead) =
                    (Status::Unsupported, Some(format!("{} = {total}", sum.text)));
            }
        }
    }
}
