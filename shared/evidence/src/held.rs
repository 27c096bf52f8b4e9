//! The numbers that one source holds.

use std::collections::BTreeSet;

use super::digits::{ONE, Reading};
use super::scan::{self, Figure, Kind};
use super::{prose, rounding, spelled, words};

#[derive(Default)]
pub struct Held {
    /// A figure may be a rounding of one of these.
    amounts: BTreeSet<u128>,
    /// Years, times and the like: 2019 is no evidence for "about 2,000".
    exact: BTreeSet<u128>,
    /// `1.234` as a decimal, which bears out `1.23` and not `1`.
    doubtful: BTreeSet<u128>,
    /// A list's numbering, which bears out only an ordinal.
    markers: BTreeSet<u128>,
    /// Named months, which bear out only a date in digits.
    months: BTreeSet<u128>,
}

impl Held {
    pub fn read(text: &str) -> Self {
        let mut held = Self::default();
        let turkish = text.matches(['ı', 'ş', 'ğ']).count() * 500 > text.len();
        let (mut above, mut overall, mut in_table) = (String::new(), None, false);
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let line = prose::source_line(line);
            let is_row = line.trim_start().starts_with('|');
            if is_row && !in_table {
                overall = words::stated_scale(&line).or_else(|| words::stated_scale(&above));
            }
            in_table = is_row;
            let label = line.split('|').nth(1).filter(|_| is_row);
            let scale = label.and_then(|label| words::stated_scale(label).or(overall));
            scan::figures(&line, scale).for_each(|figure| held.add(figure));

            let folded = words::folded(&line);
            held.months
                .extend(words::split(&folded).filter_map(words::month));
            held.exact.extend(spelled::numbers(&folded, turkish));
            above = line;
        }
        held
    }

    fn add(&mut self, figure: Figure) {
        for Reading {
            value, doubtful, ..
        } in figure.readings
        {
            let set = match figure.kind {
                Kind::Marker => &mut self.markers,
                _ if doubtful => &mut self.doubtful,
                Kind::Amount => &mut self.amounts,
                _ => &mut self.exact,
            };
            set.insert(value);
        }
        self.exact
            .extend(figure.pieces.into_iter().chain(figure.unscaled));
    }

    pub fn supports(&self, figure: &Figure) -> bool {
        let has_piece = |piece: &u128| {
            let in_date =
                || self.months.contains(piece) || self.has(piece.saturating_add(2000 * ONE));
            self.has(*piece) || (figure.kind == Kind::Date && in_date())
        };
        figure
            .readings
            .iter()
            .any(|&reading| self.bears_out(figure, reading))
            || (!figure.pieces.is_empty() && figure.pieces.iter().all(has_piece))
    }

    pub fn has(&self, value: u128) -> bool {
        self.amounts.contains(&value) || self.exact.contains(&value)
    }

    fn bears_out(&self, figure: &Figure, reading: Reading) -> bool {
        match figure.kind {
            _ if self.has(reading.value) => true,
            Kind::Ordinal => self.markers.contains(&reading.value),
            Kind::Amount => {
                let hedge = words::hedge(figure.before(), figure.after());
                let range = rounding::range(reading, figure.percent, hedge);
                let within = |set: &BTreeSet<u128>| set.range(range.clone()).next().is_some();
                within(&self.amounts)
                    || ((reading.place < ONE || figure.percent) && within(&self.doubtful))
            }
            _ => false,
        }
    }
}
