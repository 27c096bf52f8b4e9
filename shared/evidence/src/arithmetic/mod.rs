//! Figures that follow from the sound ones beside them, and totals that do not.
//!
//! Enough operands would give any number by chance, so each figure has only a few.

mod columns;
mod nearby;
mod operand;

use std::collections::{BTreeMap, HashMap};

use crate::claims::Claim;
use crate::figure::{Conflict, Figure, Status};
use crate::meaning::terms::Term;
pub use operand::{Operand, SCALES};

/// What the check of its sources has found of a claim.
#[derive(Default)]
pub struct Basis {
    /// `None` unless it is an amount.
    pub operand: Option<Operand>,
    /// A source or the user gives it.
    pub is_sound: bool,
    /// The amounts that its source has beside it.
    pub beside: Vec<Operand>,
    /// If no source has it: the amounts that they do have for its subject, a list for each scale that those may be in.
    pub of_subject: Vec<Vec<Operand>>,
}

struct Sums<'a, 'd> {
    claims: &'a [Claim<'d>],
    figures: &'a mut [Figure],
    bases: Vec<Basis>,
    /// The sound figures that have a term, and the calculated ones that have a value.
    by_term: HashMap<Term, Vec<usize>>,
    by_value: BTreeMap<u128, Vec<usize>>,
    /// The document's first amounts, of which later ones may be shares.
    opening: Vec<usize>,
}

pub fn settle(claims: &[Claim], figures: &mut [Figure], bases: Vec<Basis>) {
    let mut sums = Sums {
        claims,
        figures,
        bases,
        by_term: HashMap::new(),
        by_value: BTreeMap::new(),
        opening: Vec::new(),
    };
    let sound = Vec::from_iter((0..claims.len()).filter(|at| sums.sound(*at).is_some()));
    for &at in &sound {
        claims[at]
            .figure
            .subject
            .terms
            .iter()
            .for_each(|it| sums.by_term.entry(it).or_default().push(at));
    }
    sums.opening = sound
        .iter()
        .copied()
        .filter(|at| !claims[*at].figure.is_percent())
        .take(4)
        .collect();
    let amounts = Vec::from_iter((0..claims.len()).filter(|at| sums.bases[*at].operand.is_some()));
    let blocks = Vec::from_iter(
        amounts.chunk_by(|a, b| claims[*a].position.block == claims[*b].position.block),
    );
    let tables = Vec::from_iter(blocks.iter().map(|it| sums.columns(it)));
    let has_operands = !sound.is_empty() || sums.bases.iter().any(|it| !it.of_subject.is_empty());
    // A summary comes before the table that it draws on, and a share may be of a total.
    for index in (0..blocks.len())
        .chain(0..blocks.len())
        .filter(|_| has_operands)
    {
        sums.settle_columns(&tables[index]);
        let above = index.checked_sub(1).map_or(&[][..], |it| &tables[it]);
        for &at in blocks[index] {
            if let Some(how) = sums
                .is_open(at)
                .then(|| sums.derivation(at, &tables[index], above))
                .flatten()
            {
                sums.accept(at, how);
            }
        }
    }
    for (block, columns) in blocks.iter().zip(&tables) {
        sums.settle_formulas(block, columns);
        sums.flag_totals(block, columns);
    }
}

impl Sums<'_, '_> {
    fn sound(&self, at: usize) -> Option<&Operand> {
        self.bases
            .get(at)
            .filter(|it| it.is_sound)?
            .operand
            .as_ref()
    }

    /// A formula's result is as sound as its table, whose other figures have their own warnings. But
    /// a total must still be that of its column, since its range may be a row short.
    fn settle_formulas(&mut self, block: &[usize], columns: &[Vec<usize>]) {
        let (worked, typed): (Vec<usize>, Vec<usize>) = block
            .iter()
            .partition(|at| self.claims[**at].position.formula.is_some());
        let is_sound = self.all_sound(&typed).is_some_and(|it| !it.is_empty());
        let open = Vec::from_iter(worked.into_iter().filter(|at| {
            !matches!(
                self.figures[*at].status,
                Status::Supported | Status::Calculated
            )
        }));
        for &at in &open {
            let figure = &mut self.figures[at];
            (figure.status, figure.source, figure.quote, figure.page) =
                (Status::Uncited, None, None, None);
            (figure.instead, figure.differs_in, self.bases[at].is_sound) = (None, None, false);
        }
        self.flag_totals(&open, columns);
        for at in open {
            if is_sound && self.figures[at].status == Status::Uncited {
                self.accept(
                    at,
                    format!("={}", self.claims[at].position.formula.unwrap_or_default()),
                );
            }
        }
    }

    /// A page has many percentages, so that a source has one says little against its being worked out.
    fn is_open(&self, at: usize) -> bool {
        let (figure, claim) = (&self.figures[at], &self.claims[at]);
        match figure.status {
            Status::Misplaced => {
                figure.differs_in != Some(Conflict::Direction)
                    && (claim.figure.is_percent() || claim.sentence.names_sum)
            }
            Status::Unsupported => true,
            Status::Found => claim.figure.is_percent(),
            Status::Uncited => figure.quote.is_none(),
            Status::Supported | Status::Calculated => false,
        }
    }

    fn accept(&mut self, at: usize, how: String) {
        let figure = &mut self.figures[at];
        *figure = Figure {
            status: Status::Calculated,
            quote: Some(how),
            source: None,
            page: None,
            instead: None,
            differs_in: None,
            ..figure.clone()
        };
        (self.bases[at].is_sound, self.bases[at].beside) = (true, Vec::new());
        self.by_value
            .entry(self.claims[at].figure.readings[0].value)
            .or_default()
            .push(at);
    }

    /// `None` unless all are sound.
    fn all_sound(&self, parts: &[usize]) -> Option<Vec<&Operand>> {
        parts.iter().map(|it| self.sound(*it)).collect()
    }
}
