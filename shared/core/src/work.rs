//! The units of work. One invocation of a function does one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// The model's step of this number, from 1.
    Step(usize),
    /// The gate's check of that step's calls.
    Check(usize),
    /// Running the call with this id.
    Call(String),
}
