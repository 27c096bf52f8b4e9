//! How much one run may do.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::price::Cost;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Limits {
    pub max_steps: u64,
    pub max_tool_calls: u64,
    pub max_tokens: u64,
    pub max_seconds: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            max_steps: 100,
            max_tool_calls: 200,
            max_tokens: 5_000_000,
            max_seconds: 3600,
        }
    }
}

/// What a run has used of its [`Limits`], or what its children have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Used {
    pub steps: u64,
    pub tool_calls: u64,
    pub usage: Usage,
}

/// Why a completed run ended: `answered`, or the name of the limit that cut it short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(with = "String")]
pub enum StopReason {
    Answered,
    MaxSteps,
    MaxToolCalls,
    MaxTokens,
    MaxSeconds,
    /// The model kept making one call after it was told to stop.
    MaxRepeats,
    /// The model's own cap on one reply cut the answer off.
    MaxOutputTokens,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of `input_tokens` that the provider read from its cache. Left out when zero.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cached_input_tokens: u64,
    /// The part of `input_tokens` that the provider wrote to its cache. Left out when zero.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub cache_write_tokens: u64,
    /// Left out unless the price of every token is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// On the low side for English, and about right for Turkish and for JSON.
pub const BYTES_PER_TOKEN: usize = 3;

impl Usage {
    pub fn estimate(input_bytes: usize, output_bytes: usize) -> Usage {
        Usage {
            input_tokens: input_bytes.div_ceil(BYTES_PER_TOKEN) as u64,
            output_tokens: output_bytes.div_ceil(BYTES_PER_TOKEN) as u64,
            ..Usage::default()
        }
    }

    pub fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    pub fn add(&mut self, more: Usage) {
        self.cost = match (self.total(), more.total()) {
            (_, 0) => self.cost,
            (0, _) => more.cost,
            _ => self
                .cost
                .zip(more.cost)
                .map(|(own, more)| Cost(own.0.saturating_add(more.0))),
        };
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.cached_input_tokens = self
            .cached_input_tokens
            .saturating_add(more.cached_input_tokens);
        self.cache_write_tokens = self
            .cache_write_tokens
            .saturating_add(more.cache_write_tokens);
    }

    /// The tokens that are left without `part` of them, with no cost.
    pub fn without(self, part: Usage) -> Usage {
        Usage {
            input_tokens: self.input_tokens - part.input_tokens,
            output_tokens: self.output_tokens - part.output_tokens,
            cached_input_tokens: self.cached_input_tokens - part.cached_input_tokens,
            cache_write_tokens: self.cache_write_tokens - part.cache_write_tokens,
            cost: None,
        }
    }
}
