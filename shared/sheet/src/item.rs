//! One request of a list. A batch stores it in this shape.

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
    /// Its number among the items that can run. One with a `flaw` has none.
    pub slot: Option<u32>,
    pub flaw: Option<Problem>,
}
