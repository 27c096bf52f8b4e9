//! What is fixed when a run starts. It is stored as the log's first fact.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ids::{BatchId, Owner};
use crate::limits::Limits;
use crate::locale::Locale;
use crate::output::{Body, File};

/// The call by which a model gives the result for `output_schema`. The gate answers it.
pub const RESULT_TOOL: &str = "submit_result";
/// The call that a child run does.
pub const RESEARCH_TOOL: &str = "research";
/// Beside a batch item's result: the sentences that its values rest on.
pub const QUOTES: &str = "_quotes";

/// The name of the model, and of the assistant, that serves when none is named.
pub const DEFAULT: &str = "default";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub locale: Locale,
    /// An IANA name, for the model's "today".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assistant: Option<AssistantId>,
    /// The model that a caller named, which the chat keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub named_model: Option<String>,
    /// That one, or else the assistant's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    pub instructions: Option<String>,
    pub tools: Vec<String>,
    #[serde(default, skip_serializing_if = "Depth::is_normal")]
    pub depth: Depth,
    /// The description of each of `tools` that is an app's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_tools: Option<Body>,
    /// And of each that is the caller's own function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub functions: Option<Body>,
    /// A list of [`ImportedMessage`]. Only a run with no parent has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history: Option<Body>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<File>,
    /// By id, the keys of those that came with the request, and so go with the chat.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sent_files: BTreeMap<String, String>,
    /// What a document is written in, unless its call names another.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub templates: Vec<File>,
    pub limits: Limits,
    #[serde(default, skip_serializing_if = "ReplyRules::is_default")]
    pub reply_rules: ReplyRules,
    pub metadata: Map<String, Value>,
    /// The number of the run that this one goes on from, or 0 for none. By default it is the one before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<u32>,
    /// The number of the run whose place it takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<u32>,
    /// The paid and writing tools that it would repeat, whose calls therefore need approval.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub used_before: BTreeSet<String>,
    /// How many sources the chat's earlier runs numbered.
    pub earlier_sources: u32,
    /// Which ancestor holds each of those. Only these can be cited.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_index: Option<Body>,
    /// As the caller gave it, except that every property may be null.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_schema: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook_url: Option<String>,
    /// Whose secret signs it, if it is an assistant's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub webhook_owner: Option<Owner>,
    /// Whether its end and its waits are announced, by webhook or as events.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_announced: bool,
    /// Which of its owner's rows counts it as active. Format 2 had only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_shard: Option<u64>,
    /// Format 2 named it `batch`.
    #[serde(default, alias = "batch", skip_serializing_if = "Origin::is_user")]
    pub origin: Origin,
    /// What the OpenAI API keeps of the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Body>,
}

/// `deep` offers the tool `research`, which sends out researchers side by side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Depth {
    #[default]
    Normal,
    Deep,
}

impl Depth {
    fn is_normal(&self) -> bool {
        *self == Depth::Normal
    }
}

/// What a caller asks of each of the model's replies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReplyRules {
    /// Words alone are no reply.
    pub must_call: bool,
    pub one_function_at_a_time: bool,
    pub max_output_tokens: Option<u64>,
    /// A chat that outgrows the model's window fails, and is not summarised.
    pub keeps_whole_history: bool,
    /// The result for `output_schema` ends the run, with no answer in words.
    pub is_output_only: bool,
}

impl ReplyRules {
    fn is_default(&self) -> bool {
        *self == ReplyRules::default()
    }
}

impl Options {
    pub fn model_name(&self) -> &str {
        self.model.as_deref().unwrap_or(DEFAULT)
    }

    /// The same run, with the model, the instructions and the tools of `new`.
    pub fn offering(&self, new: Options) -> Options {
        Options {
            assistant: new.assistant,
            named_model: new.named_model,
            model: new.model,
            instructions: new.instructions,
            tools: new.tools,
            depth: new.depth,
            app_tools: new.app_tools,
            functions: new.functions,
            templates: new.templates,
            limits: new.limits,
            reply_rules: new.reply_rules,
            output_schema: new.output_schema,
            ..self.clone()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AssistantId {
    pub owner: Owner,
    pub name: String,
}

/// A message of a chat that began elsewhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct ImportedMessage {
    pub role: Role,
    pub content: String,
    /// Those that an assistant's message made.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ImportedCall>,
}

/// A call of the caller's own function, with what it gave.
#[derive(Clone, Serialize, Deserialize)]
pub struct ImportedCall {
    pub name: String,
    pub arguments: Value,
    pub result: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    User,
    Assistant,
}

/// What started a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Origin {
    #[default]
    User,
    /// It is this item of that batch.
    Batch { id: BatchId, slot: u32 },
    /// A request to the OpenAI API.
    OpenAi { is_stored: bool, can_approve: bool },
    /// A call of another run, which its id names. That run may be a batch's item.
    Call { item: Option<(BatchId, u32)> },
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
    /// Its chat is deleted soon after it ends.
    pub is_temporary: bool,
    /// To its caller a wait looks like an end, so most never come back. It is not counted while it
    /// waits, and a wait that expires cancels it.
    pub may_be_abandoned: bool,
}

/// How long a temporary chat is kept once it is idle. A link to a file lasts as long.
pub const TEMPORARY_LIFE: Duration = Duration::from_secs(15 * 60);

impl Origin {
    pub fn policy(&self) -> Policy {
        let of_user = Policy {
            is_listed: true,
            is_counted: true,
            is_background: false,
            can_ask: true,
            is_temporary: false,
            may_be_abandoned: false,
        };
        match *self {
            Origin::User => of_user,
            Origin::Batch { .. } => Policy {
                is_listed: false,
                is_counted: false,
                is_background: true,
                can_ask: false,
                ..of_user
            },
            Origin::OpenAi {
                is_stored,
                can_approve,
            } => Policy {
                is_listed: is_stored,
                can_ask: can_approve,
                is_temporary: !is_stored,
                may_be_abandoned: true,
                ..of_user
            },
            Origin::Call { ref item } => Policy {
                is_listed: false,
                is_counted: false,
                is_background: item.is_some(),
                can_ask: false,
                ..of_user
            },
        }
    }

    /// The batch and the item that it works for.
    pub fn item(&self) -> Option<(BatchId, u32)> {
        match self {
            Origin::Batch { id, slot } => Some((id.clone(), *slot)),
            Origin::Call { item } => item.clone(),
            Origin::User | Origin::OpenAi { .. } => None,
        }
    }

    fn is_user(&self) -> bool {
        *self == Origin::User
    }
}
