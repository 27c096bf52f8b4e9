//! The limits that a run or an assistant asks for.

use std::num::NonZeroU64;

use moratus_core::limits::Limits;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunLimits {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_steps: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tool_calls: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<NonZeroU64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_seconds: Option<NonZeroU64>,
}

impl RunLimits {
    pub(crate) fn under(self, ceilings: Limits) -> Limits {
        let lower =
            |asked: Option<NonZeroU64>, most: u64| asked.map_or(most, |n| n.get().min(most));
        Limits {
            max_steps: lower(self.max_steps, ceilings.max_steps),
            max_tool_calls: self
                .max_tool_calls
                .unwrap_or(u64::MAX)
                .min(ceilings.max_tool_calls),
            max_tokens: lower(self.max_tokens, ceilings.max_tokens),
            max_seconds: lower(self.max_seconds, ceilings.max_seconds),
        }
    }
}
