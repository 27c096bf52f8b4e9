//! All that the model is sent for one step. Within a run it only grows at its end, except at a
//! compaction, so that providers can cache it.

use std::collections::HashSet;

use anyhow::Result;
use moratus_core::json::digest;
use moratus_store::bucket::Bucket;
use serde_json::{Value, json};

use crate::message::Message;

const MAX_PLAIN_ID_BYTES: usize = 64;
const SHORT_ID_BYTES: usize = 9;

#[derive(Clone, Default)]
pub struct Prompt {
    pub system: String,
    pub tools: Vec<Declared>,
    pub messages: Vec<Message>,
    /// No call may be made. The tools stay declared, since the history refers to them.
    pub must_answer: bool,
    pub must_call: bool,
    /// What this step's opaque blocks will be valid with: digests of the model, and of all that it read.
    pub binding: String,
    /// Equal for prompts that start alike, and says nothing of their owner.
    pub cache_key: String,
}

#[derive(Clone)]
pub struct Declared {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

/// What a provider demands of a history.
#[derive(Clone, Copy)]
pub struct Rules {
    pub is_valid_id: fn(&str) -> bool,
    /// A history with calls needs at least one declared tool.
    pub calls_need_tools: bool,
    /// What is still sent of a model's own blocks once anything before them has changed.
    pub when_history_changed: fn(Value) -> Option<Value>,
}

/// At most 64 letters, digits, `_` and `-`.
pub fn is_plain_id(id: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    id.len() <= MAX_PLAIN_ID_BYTES && id.chars().all(is_allowed)
}

/// What Mistral demands, and every other provider accepts.
pub fn is_short_id(id: &str) -> bool {
    id.len() == SHORT_ID_BYTES && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

impl Prompt {
    /// As both of OpenAI's protocols name it.
    pub fn tool_choice(&self) -> Option<&'static str> {
        match self.must_answer {
            true => Some("none"),
            false => self.must_call.then_some("required"),
        }
    }

    /// Adds the history, in the form that this model's provider accepts.
    pub async fn with(
        mut self,
        messages: Vec<Message>,
        model_name: &str,
        rules: Rules,
        bucket: &Bucket,
    ) -> Result<Prompt> {
        self.messages = messages;
        self.settle_ids(rules);
        let has_calls = self
            .messages
            .iter()
            .any(|message| !message.calls().is_empty());
        if rules.calls_need_tools && has_calls && self.tools.is_empty() {
            self.must_answer = true;
            self.tools.push(Declared {
                name: "no_tool".to_owned(),
                description: "No tools are on offer now. Never call this.".to_owned(),
                schema: json!({"type": "object", "properties": {}}),
            });
        }
        self.open_valid_blocks(model_name, rules, bucket).await?;
        Ok(self)
    }

    pub fn bytes(&self) -> usize {
        let messages: usize = self.messages.iter().map(Message::bytes).sum();
        self.system.len() + self.declared().to_string().len() + messages
    }

    fn declared(&self) -> Value {
        let tools = self.tools.iter();
        tools
            .map(|tool| json!([tool.name, tool.description, tool.schema]))
            .collect()
    }

    fn settle_ids(&mut self, rules: Rules) {
        let mut used = HashSet::from([String::new()]);
        for message in &mut self.messages {
            let Message::Assistant { calls, .. } = message else {
                continue;
            };
            for call in calls {
                while !(rules.is_valid_id)(&call.id) || !used.insert(call.id.clone()) {
                    call.id = digest(&json!([call.call_id, call.id]))[..SHORT_ID_BYTES].to_owned();
                }
            }
        }
    }

    /// Signed blocks are bound to all that precedes them, and so is our binding. Then any change,
    /// such as a compaction or another window, drops exactly the blocks that would be refused.
    async fn open_valid_blocks(
        &mut self,
        model_name: &str,
        rules: Rules,
        bucket: &Bucket,
    ) -> Result<()> {
        let model = digest(&model_name.into());
        let mut history = digest(&json!([self.system, self.declared()]));
        for message in &mut self.messages {
            if let Message::Assistant { calls, opaque, .. } = message {
                let of_calls = calls.iter_mut().map(|call| &mut call.opaque);
                for replay in of_calls.chain([opaque]) {
                    let Some(logged) = replay.logged.take() else {
                        continue;
                    };
                    if let Some(then) = logged.binding.strip_prefix(&model) {
                        let value = bucket.open(&logged.body).await?;
                        replay.value = match then == history {
                            true => Some(value),
                            false => (rules.when_history_changed)(value),
                        };
                    }
                }
            }
            history = digest(&json!([history, message.content()]));
        }
        self.binding = model + &history;
        Ok(())
    }
}
