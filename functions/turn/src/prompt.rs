//! All that the model is sent for one step. Within a run it only grows at its end, except at a
//! compaction, so that providers can cache it.

use std::collections::HashSet;

use anyhow::Result;
use moratus_core::catalogue::{self, AppTool, RESULT_TOOL};
use moratus_core::json::digest;
use moratus_core::limits::Usage;
use moratus_core::run::Run;
use moratus_runtime::bucket::Bucket;
use serde_json::{Value, json};

use crate::message::Message;
use crate::provider::{Completion, Model, Rules};

const RESULT_DESCRIPTION: &str = "Gives the result of this request. Call it once, when the research is done and before your final answer. Use null for whatever you could not find: never guess.";
const MAX_PLAIN_ID_BYTES: usize = 64;

#[derive(Clone, Default)]
pub struct Prompt {
    pub system: String,
    pub tools: Vec<Declared>,
    pub messages: Vec<Message>,
    /// No call may be made. The tools stay declared, since the history refers to them.
    pub must_answer: bool,
    /// What this step's opaque blocks will be valid with.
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

impl Prompt {
    /// The part that is the same in every step of a run.
    pub fn opening(run: &Run, app_tools: Vec<AppTool>, model: &Model) -> Prompt {
        let offered = run
            .options
            .tools
            .iter()
            .filter_map(|name| catalogue::find(name));
        let tools = offered.map(|tool| {
            let mut schema = (tool.schema)();
            if let Some(arguments) = schema["properties"]
                .as_object_mut()
                .filter(|_| model.is_small())
            {
                arguments.retain(|name, _| !tool.fine_arguments.contains(&name.as_str()));
            }
            Declared {
                name: tool.name.to_owned(),
                description: tool.description.to_owned(),
                schema,
            }
        });
        let app_tools = app_tools.into_iter().map(|tool| Declared {
            schema: moratus_schema::declared(&tool.schema),
            name: tool.name,
            description: tool.description,
        });
        let result = run.options.output_schema.as_ref().map(|schema| Declared {
            name: RESULT_TOOL.to_owned(),
            description: RESULT_DESCRIPTION.to_owned(),
            schema: moratus_schema::declared(schema),
        });
        Prompt {
            system: system_prompt(run, model),
            tools: tools.chain(app_tools).chain(result).collect(),
            must_answer: run.limit.is_some() && !run.owes_output(),
            cache_key: digest(&run.id.chat.to_string().into()),
            ..Prompt::default()
        }
    }

    /// Adds the history, in the form that this model's provider accepts.
    pub async fn with(
        mut self,
        messages: Vec<Message>,
        model: &Model,
        bucket: &Bucket,
    ) -> Result<Prompt> {
        let rules = model.provider.rules();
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
        self.binding = digest(&json!([model.name, self.system, self.declared()]));
        self.open_valid_blocks(rules, bucket).await?;
        Ok(self)
    }

    pub fn bytes(&self) -> usize {
        let messages: usize = self.messages.iter().map(Message::bytes).sum();
        self.system.len() + self.declared().to_string().len() + messages
    }

    /// A server may report none, and the token limits must still hold.
    pub fn usage_of(&self, completion: &Completion) -> Usage {
        completion.usage.unwrap_or_else(|| {
            let calls: usize = completion
                .calls
                .iter()
                .map(|call| call.arguments.len())
                .sum();
            Usage::estimate(self.bytes(), completion.text.len() + calls)
        })
    }

    fn declared(&self) -> Value {
        let tools = self.tools.iter();
        tools
            .map(|tool| json!([tool.name, tool.description, tool.schema]))
            .collect()
    }

    fn settle_ids(&mut self, rules: Rules) {
        let is_plain = |id: &str| {
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
            id.len() <= MAX_PLAIN_ID_BYTES && id.chars().all(is_allowed)
        };
        let mut used = HashSet::from([String::new()]);
        for message in &mut self.messages {
            let Message::Assistant { calls, .. } = message else {
                continue;
            };
            for call in calls {
                while (rules.plain_ids && !is_plain(&call.id)) || !used.insert(call.id.clone()) {
                    call.id = std::mem::replace(&mut call.call_id, format!("call_x{}", used.len()));
                }
            }
        }
    }

    /// Where blocks are bound to all that precedes them, so is our binding. Then any change, such
    /// as a compaction or another window, drops exactly the blocks that would be refused.
    async fn open_valid_blocks(&mut self, rules: Rules, bucket: &Bucket) -> Result<()> {
        for message in &mut self.messages {
            if let Message::Assistant { calls, opaque, .. } = message {
                for replay in calls
                    .iter_mut()
                    .map(|call| &mut call.opaque)
                    .chain([opaque])
                {
                    if let Some(logged) = replay
                        .logged
                        .take_if(|logged| logged.binding == self.binding)
                    {
                        replay.value = Some(bucket.open(&logged.body).await?);
                    }
                }
            }
            if rules.blocks_bind_history {
                self.binding = digest(&json!([self.binding, message.content()]));
            }
        }
        Ok(())
    }
}

/// The date is the run's first, so that the prompt is the same in every step.
fn system_prompt(run: &Run, model: &Model) -> String {
    let text = match model.is_small() {
        true => include_str!("prompts/short.txt"),
        false => include_str!("prompts/system.txt"),
    };
    let prompt = text
        .replace("{date}", &run.created_at.date())
        .replace("{language}", run.options.locale.pick("English", "Turkish"));
    match &run.options.instructions {
        Some(instructions) => format!("{prompt}\nInstructions from the app\n{instructions}"),
        None => prompt,
    }
}
