//! A source's tables, and what a calculation gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Table")]
pub struct TableInfo {
    /// `t1`, `t2` and so on.
    pub name: String,
    /// Its sheet, heading or caption.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    pub row_count: usize,
    pub columns: Vec<ColumnInfo>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub first_rows: Vec<Vec<Value>>,
    /// What was left out, filled in or could not be settled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct ColumnInfo {
    pub name: String,
    pub r#type: ColumnType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
}

/// A date is text in ISO 8601's order, and a boolean is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum ColumnType {
    Text,
    Number,
    Date,
    Boolean,
}

/// Has `value` or `error`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Calculated {
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Value>,
    /// Such as `#DIV/0!`, and its cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}
