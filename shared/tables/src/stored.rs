//! The SQLite image. It is kept with its source, so its shape is part of the stored format.
//!
//! The table `about` has one row: a list of [`About`], as JSON. The rows of `t1` are in `rows1`, with
//! the columns `c0`, `c1`…, and `total`, which is a total's label and null for any other row.

use moratus_core::output::{TableInfo, Warning};
use moratus_core::text::one_line;
use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct About {
    pub info: TableInfo,
    /// Or else its notes say why it cannot be queried.
    pub is_loaded: bool,
    /// The columns in which some values differ only in letter case.
    pub with_variants: Vec<usize>,
    /// Each goes with the result of a query that reads that column, or the table at all.
    pub warnings: Vec<(Option<String>, Warning)>,
}

/// To the 15 digits that a spreadsheet shows, so that 0.1 + 0.2 is 0.3.
pub fn json_number(number: f64) -> Value {
    const EXACT: f64 = (1_u64 << 53) as f64;
    let shown: f64 = match number.fract() == 0.0 {
        true => number,
        false => format!("{number:.14e}").parse().unwrap_or(number),
    };
    match shown.fract() == 0.0 && shown.abs() < EXACT {
        true => (shown as i64).into(),
        false => shown.into(),
    }
}

pub fn json(value: ValueRef, max_chars: usize) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(whole) => whole.into(),
        ValueRef::Real(number) => json_number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            one_line(&String::from_utf8_lossy(bytes), max_chars).into()
        }
    }
}
