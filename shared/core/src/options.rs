//! What is fixed when a run starts. It is stored as the log's first fact.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ids::BatchId;
use crate::limits::Limits;
use crate::locale::Locale;
use crate::output::{Body, File};

/// The call by which a model gives the result for `output_schema`. The gate answers it.
pub const RESULT_TOOL: &str = "submit_result";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub locale: Locale,
    /// An IANA name, for the model's "today".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    pub instructions: Option<String>,
    pub tools: Vec<String>,
    /// The description of each of `tools` that is an app's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_tools: Option<Body>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<File>,
    /// What a document is written in, unless its call names another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<File>,
    pub limits: Limits,
    pub metadata: Map<String, Value>,
    /// The number of the run that this one goes on from. By default it is the one before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// How many sources the chat's earlier runs numbered.
    pub earlier_sources: u32,
    /// Which run holds each of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_index: Option<Body>,
    /// As the caller gave it, except that every property may be null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook_url: Option<String>,
    /// Whether its end and its waits are announced, by webhook or as events.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_announced: bool,
    /// Which of its owner's rows counts it as active. Format 2 had only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_shard: Option<u64>,
    /// Format 2 named it `batch`.
    #[serde(default, alias = "batch", skip_serializing_if = "Origin::is_user")]
    pub origin: Origin,
}

/// What started a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Origin {
    #[default]
    User,
    /// It is this item of that batch.
    Batch { id: BatchId, slot: u32 },
}

/// How runs of one origin are treated.
pub struct Policy {
    /// Its chat is in the owner's list.
    pub is_listed: bool,
    /// It counts among the owner's active runs.
    pub is_counted: bool,
    /// Nobody waits for it: it yields to chats, and waits for room under a daily cap.
    pub is_background: bool,
    /// Someone is there to approve a call.
    pub can_ask: bool,
}

impl Origin {
    pub fn policy(&self) -> Policy {
        let is_user = self.is_user();
        Policy {
            is_listed: is_user,
            is_counted: is_user,
            is_background: !is_user,
            can_ask: is_user,
        }
    }

    fn is_user(&self) -> bool {
        *self == Origin::User
    }
}
