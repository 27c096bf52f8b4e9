//! What tokens cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::Usage;

const PICODOLLARS: f64 = 1e12;

/// In dollars, and kept as whole picodollars so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "f64", into = "f64")]
#[schemars(inline, description = "In dollars.")]
pub struct Cost(pub u64);

impl From<f64> for Cost {
    fn from(dollars: f64) -> Cost {
        Cost((dollars * PICODOLLARS).round() as u64)
    }
}

impl From<Cost> for f64 {
    fn from(cost: Cost) -> f64 {
        cost.0 as f64 / PICODOLLARS
    }
}

/// Of one token, in picodollars.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Price {
    input: u64,
    cached_input: u64,
    #[serde(default)]
    cache_write: u64,
    output: u64,
}

impl Price {
    /// From dollars a million tokens.
    pub fn per_million([input, cached_input, cache_write, output]: [f64; 4]) -> Price {
        let each = |dollars: f64| Cost::from(dollars / 1e6).0;
        Price {
            input: each(input),
            cached_input: each(cached_input),
            cache_write: each(cache_write),
            output: each(output),
        }
    }

    pub fn of(self, usage: Usage) -> Cost {
        let cached = usage.cached_input_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - cached);
        let parts = [
            self.input
                .saturating_mul(usage.input_tokens - cached - written),
            self.cache_write.saturating_mul(written),
            self.cached_input.saturating_mul(cached),
            self.output.saturating_mul(usage.output_tokens),
        ];
        Cost(parts.into_iter().fold(0, u64::saturating_add))
    }
}
