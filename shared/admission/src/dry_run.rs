//! How a batch's list was read, with nothing started.

use moratus_batches::{Item, ItemState, ItemView};
use moratus_core::locale::Locale;
use moratus_core::output::Warning;
use moratus_core::problem::Problem;
use moratus_sheet::Sheet;
use schemars::JsonSchema;
use serde::Serialize;

const SHOWN: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct DryRun {
    total: usize,
    columns: Vec<String>,
    #[schemars(length(max = SHOWN))]
    items: Vec<ItemView>,
    bad_rows: usize,
    #[schemars(length(max = SHOWN))]
    errors: Vec<Problem>,
    /// Each guess that was made in reading the file, and what was passed over.
    warnings: Vec<Warning>,
}

impl DryRun {
    pub(crate) fn of(sheet: Sheet, locale: Locale) -> DryRun {
        let view = |item: &Item| ItemState::before_start(item.clone(), locale).view();
        let flaws = sheet.items.iter().filter_map(|item| item.flaw.as_ref());
        DryRun {
            total: sheet.items.len(),
            items: sheet.items.iter().take(SHOWN).map(view).collect(),
            bad_rows: flaws.clone().count(),
            errors: flaws
                .take(SHOWN)
                .map(|flaw| flaw.clone().for_user(locale))
                .collect(),
            columns: sheet.columns,
            warnings: sheet.warnings,
        }
    }
}
