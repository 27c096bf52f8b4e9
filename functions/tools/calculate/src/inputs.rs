//! Where a calculation's numbers come from. One that the model made up proves nothing.

use std::collections::BTreeSet;

use anyhow::Result;
use moratus_core::output::{Source, Warning};
use moratus_evidence::holds;
use moratus_store::seen::Seen;
use moratus_tables::json_number;
use moratus_worker::ToolContext;

const MAX_NAMED: usize = 10;

#[derive(Default)]
pub struct Inputs {
    /// Those that the user gave, or a source has.
    known: Vec<f64>,
    pub sources: BTreeSet<u32>,
}

/// Such as the 100 of a percentage, or the count of an average.
fn is_constant(number: f64) -> bool {
    let is_small = number.fract() == 0.0 && number.abs() <= 12.0;
    is_small
        || number.log10().fract() == 0.0
        || [0.5, 24.0, 30.0, 52.0, 60.0, 360.0, 365.0, 1024.0].contains(&number)
}

impl Inputs {
    /// For a query, whose table is an input whatever its constants are.
    pub async fn beyond_constants(
        mut numbers: Vec<f64>,
        context: &ToolContext<'_>,
    ) -> Result<Inputs> {
        numbers.retain(|it| !is_constant(*it));
        Inputs::find(numbers, context).await
    }

    pub async fn find(numbers: Vec<f64>, context: &ToolContext<'_>) -> Result<Inputs> {
        let (store, run) = (context.store(), context.run());
        // A direct call's numbers are the user's own.
        if numbers.is_empty() || run.input().is_none() {
            return Ok(Inputs {
                known: numbers,
                ..Inputs::default()
            });
        }
        let Seen {
            sources,
            texts: seen,
            users_words: asked,
        } = store.seen(run, Vec::new()).await?;
        let finding = move || {
            let held = sources
                .iter()
                .filter_map(|source| Some((source, holds(seen.get(&source.source)?, &numbers))));
            Inputs::among(&numbers, holds(&asked, &numbers), held.collect())
        };
        Ok(tokio::task::spawn_blocking(finding).await?)
    }

    /// Names as few sources as have the numbers, the fullest and then the latest first.
    fn among(numbers: &[f64], mut is_known: Vec<bool>, held: Vec<(&Source, Vec<bool>)>) -> Inputs {
        let mut sources = BTreeSet::new();
        loop {
            // Nearly every page has a 2 or a 100.
            let worth = |at: usize| if is_constant(numbers[at]) { 1 } else { 1000 };
            let gain = |has: &[bool]| {
                (0..numbers.len())
                    .filter(|at| has[*at] && !is_known[*at])
                    .map(worth)
                    .sum::<usize>()
            };
            let best = held
                .iter()
                .map(|(source, has)| (gain(has), source, has))
                .max_by_key(|it| it.0);
            let Some((_, source, has)) =
                best.filter(|it| it.0 >= if sources.is_empty() { 2 } else { 1000 })
            else {
                break;
            };
            sources.extend(if source.inputs.is_empty() {
                vec![source.source]
            } else {
                source.inputs.clone()
            });
            is_known
                .iter_mut()
                .zip(has)
                .for_each(|(is_known, has)| *is_known |= has);
        }
        let known = numbers
            .iter()
            .zip(is_known)
            .filter(|it| it.1)
            .map(|it| *it.0);
        Inputs {
            known: known.collect(),
            sources,
        }
    }

    pub fn is_known(&self, number: f64) -> bool {
        self.known.contains(&number)
    }

    pub fn are_sound(&self, numbers: &[f64]) -> bool {
        self.unknown(numbers).next().is_none()
    }

    fn unknown(&self, numbers: &[f64]) -> impl Iterator<Item = f64> {
        numbers
            .iter()
            .copied()
            .filter(|it| !is_constant(*it) && !self.is_known(*it))
    }

    pub fn warning(&self, numbers: &[f64]) -> Option<Warning> {
        let unknown =
            BTreeSet::from_iter(self.unknown(numbers).map(|it| json_number(it).to_string()));
        let named = Vec::from_iter(unknown.into_iter().take(MAX_NAMED)).join(", ");
        let message = format!(
            "Neither a source nor the user gave {named}, so a result that uses it supports no figure. Check it, or say that it is an assumption."
        );
        (!named.is_empty()).then(|| Warning::new("unsupported_input", message))
    }
}
