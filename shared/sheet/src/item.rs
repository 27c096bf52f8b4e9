//! One request of a list. A batch stores it in this shape.

use std::collections::BTreeMap;

use moratus_core::problem::Problem;
use serde::{Deserialize, Serialize};

/// The column that holds the request, where there is no template.
pub const INPUT: &str = "input";
pub const MAX_ITEMS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub input: String,
    /// Its row of the file.
    pub cells: Vec<String>,
    /// By column: how a workbook held those of its cells that read as a number or a date.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub typed: BTreeMap<usize, Typed>,
    /// Its number among the items that can run. One with a `flaw` has none.
    pub slot: Option<u32>,
    pub flaw: Option<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Typed {
    /// With the code of its format, as Excel writes it.
    Number(f64, Option<String>),
    /// The cell's text has it in the order of ISO 8601.
    Date,
    /// It only looks like a number or a date, as a version or a list of floors does.
    Text,
}
