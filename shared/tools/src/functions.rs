//! The caller's own functions. Each run has its own list of them, fixed when it starts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Of what one of them gives.
pub const MAX_RESULT_BYTES: usize = 1 << 20;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Function {
    #[schemars(pattern("^[A-Za-z0-9_-]{1,64}$"))]
    pub name: String,
    /// Tells the model when to call it.
    #[serde(default)]
    pub description: String,
    /// A JSON Schema of an object. Any object will do by default.
    #[serde(default)]
    pub input_schema: Map<String, Value>,
}

impl Function {
    /// Providers want the type said, even where it goes without saying.
    pub fn schema(&self) -> Value {
        let mut schema = self.input_schema.clone();
        schema.entry("type").or_insert(json!("object"));
        schema.into()
    }
}
