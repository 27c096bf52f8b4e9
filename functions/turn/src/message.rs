//! The chat as the model sees it, in no provider's format.

use std::sync::Arc;

use moratus_core::fact::Opaque;
use serde_json::{Value, json};

#[derive(Clone)]
pub enum Message {
    User(String),
    /// From the server, in the user's place.
    Notice(&'static str),
    /// A step. Its calls carry their results, so the two can never be parted.
    Assistant {
        text: String,
        calls: Vec<Exchange>,
        opaque: Replay,
    },
}

#[derive(Clone)]
pub struct Exchange {
    pub id: String,
    pub name: String,
    pub arguments: Value,
    pub opaque: Replay,
    /// Shared with the prompt, since results are most of a chat.
    pub result: Arc<str>,
    pub failed: bool,
    /// Ours, from which `id` is made where the model's own is missing, repeated or not allowed.
    pub call_id: String,
}

/// A provider's own blocks. `value` is filled only where they are still valid.
#[derive(Clone, Default)]
pub struct Replay {
    pub logged: Option<Opaque>,
    pub value: Option<Value>,
}

impl From<&Option<Opaque>> for Replay {
    fn from(logged: &Option<Opaque>) -> Replay {
        let logged = logged.clone();
        Replay {
            logged,
            value: None,
        }
    }
}

impl Message {
    pub fn bytes(&self) -> usize {
        match self {
            Message::User(text) => text.len(),
            Message::Notice(text) => text.len(),
            Message::Assistant { text, calls, .. } => {
                let size = |call: &Exchange| call.arguments.to_string().len() + call.result.len();
                text.len() + calls.iter().map(size).sum::<usize>()
            }
        }
    }

    pub fn calls(&self) -> &[Exchange] {
        match self {
            Message::User(_) | Message::Notice(_) => &[],
            Message::Assistant { calls, .. } => calls,
        }
    }

    /// All that a provider is sent of it.
    pub fn content(&self) -> Value {
        match self {
            Message::User(text) => json!(text),
            Message::Notice(text) => json!(text),
            Message::Assistant {
                text,
                calls,
                opaque,
            } => {
                let call =
                    |call: &Exchange| json!([call.id, call.name, call.arguments, call.result]);
                json!([text, Value::from_iter(calls.iter().map(call)), opaque.value])
            }
        }
    }
}
