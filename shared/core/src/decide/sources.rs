//! Source numbers: one for each address, counted through the chat.

use std::collections::{BTreeSet, HashMap};

use super::EntryBuilder;
use crate::fact::{Fact, StoredResult};
use crate::output::{Output, Source, page_address};

impl EntryBuilder {
    pub(super) fn import_sources(&mut self, earlier: &[Source]) {
        let is_new = |source: &&Source| !self.run.sources.contains_key(&source.source);
        let imported: Vec<Source> = earlier.iter().filter(is_new).cloned().collect();
        if !imported.is_empty() {
            self.push(Fact::SourcesImported(imported));
        }
    }

    pub(super) fn number_sources(&self, output: &mut Output, stored: &StoredResult) {
        let known = self.run.sources.values();
        let known: HashMap<&str, u32> = known
            .map(|source| (page_address(&source.url), source.source))
            .collect();
        let (count, mut new) = (self.run.source_count(), HashMap::new());
        let mut number_of = |url: &str| {
            let (address, next) = (page_address(url), count + new.len() as u32 + 1);
            let known = known.get(address).copied();
            known.unwrap_or_else(|| *new.entry(address.to_owned()).or_insert(next))
        };
        for hit in output.results.iter_mut().flatten() {
            hit.source = number_of(&hit.url);
        }
        for page in output.read_pages_mut() {
            page.source = number_of(&page.url);
        }
        output.source = stored.calculation.as_ref().map(|made| {
            let known = self.run.calculation_number(made, stored.copies.first());
            known.unwrap_or(count + 1)
        });
    }

    /// A number that no tool returned is left out, so it is never shown as a source.
    pub(super) fn cite(&mut self, numbers: &BTreeSet<u32>) {
        let unmarked = numbers.difference(&self.run.cited).copied();
        let known: Vec<u32> = unmarked
            .filter(|number| self.run.sources.contains_key(number))
            .collect();
        if !known.is_empty() {
            self.push(Fact::Cited(known));
        }
    }
}
