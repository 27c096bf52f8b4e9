//! A run's start, and the model's steps.

use serde_json::json;

use super::{EntryBuilder, NewCall, Prompt, Reply};
use crate::event::Event;
use crate::fact::{Checked, Compaction, Fact};
use crate::limits::{StopReason, Usage};
use crate::options::RESULT_TOOL;
use crate::run::limit_refusal;

impl EntryBuilder {
    pub(super) fn start(&mut self, prompt: &Prompt) {
        match prompt {
            Prompt::Input(input) => self.emit(Event::RunStarted {
                input: Some(input.clone()),
                tool_call: None,
            }),
            Prompt::WithFiles(input, reads) => {
                self.start(&Prompt::Input(input.clone()));
                self.end_step(&Reply {
                    calls: reads.clone(),
                    ..Reply::default()
                });
            }
            Prompt::Direct(call) => {
                self.emit(Event::RunStarted {
                    input: None,
                    tool_call: Some(json!({"name": call.name, "arguments": call.arguments})),
                });
                self.end_step(&Reply {
                    calls: vec![NewCall::clone(call)],
                    ..Reply::default()
                });
            }
        }
    }

    pub(super) fn begin_step(&mut self) {
        self.abandon_reply();
        if self.run.is_child() && self.run.usage.total() >= self.run.options.limits.max_tokens {
            return self.complete(StopReason::MaxTokens);
        }
        if self.run.limit.is_none()
            && let Some(limit) = self.run.limit_reached(self.now)
        {
            self.push(Fact::LimitReached(limit));
        }
    }

    pub(super) fn say(&mut self, delta: &str) {
        if delta.is_empty() {
            return;
        }
        let message_id = match &self.run.speaking {
            Some(message) => message.id.clone(),
            None => self.run.id.message_id(self.run.cursor() + 1),
        };
        let delta = delta.to_owned();
        self.emit(Event::Text { message_id, delta });
    }

    pub(super) fn abandon_reply(&mut self) {
        self.estimate_unsettled();
        self.discard_text();
    }

    /// A request that was cancelled, or lost with its worker, reports nothing and is still paid for.
    pub(super) fn estimate_unsettled(&mut self) {
        if let Some(counted) = self.run.unsettled {
            let spoken = self.run.speaking.as_ref().map_or(0, |it| it.text.len());
            let output_tokens = counted
                .output_tokens
                .max(Usage::estimate(0, spoken).output_tokens);
            self.push(Fact::Spent(Usage {
                output_tokens,
                ..counted
            }));
        }
    }

    pub(super) fn discard_text(&mut self) {
        if let Some(message) = &self.run.speaking {
            let message_id = message.id.clone();
            self.emit(Event::TextDiscarded { message_id });
        }
    }

    /// A reply can overflow midway, and is then asked for again.
    pub(super) fn compact(&mut self, compaction: &Compaction, usage: Usage) {
        self.discard_text();
        let compaction = compaction.clone();
        self.push(Fact::Compacted { compaction, usage });
    }

    pub(super) fn end_step(&mut self, reply: &Reply) {
        self.say(&reply.text);
        self.push(Fact::Replied {
            usage: reply.usage,
            opaque: reply.opaque.clone(),
        });
        if let Some(checked) = &reply.checked {
            self.push(Fact::AnswerChecked(Checked::clone(checked)));
        }
        self.import_sources(&reply.citations.earlier);
        self.cite(&reply.citations.numbers);
        let ids: Vec<String> = reply.calls.iter().map(|call| self.add_call(call)).collect();
        if reply.cut_off && self.run.options.reply_rules.max_output_tokens.is_some() {
            // The caller's own cap would cut every further try too.
            for id in ids {
                self.close_call(&id, limit_refusal().into());
            }
            self.complete(StopReason::MaxOutputTokens);
        } else if self.run.owes_output() {
            // At a limit, the result is the one call that can still be made.
            for (id, call) in ids.iter().zip(&reply.calls) {
                if self.run.limit.is_some() && call.name != RESULT_TOOL {
                    self.close_call(id, limit_refusal().into());
                }
            }
            self.conclude_output();
        } else if let Some(limit) = self.run.limit {
            for id in ids {
                self.close_call(&id, limit_refusal().into());
            }
            self.complete(limit);
        } else if ids.is_empty() && reply.cut_off {
            let is_spent = self.run.usage.total() >= self.run.options.limits.max_tokens;
            self.complete(match is_spent {
                true => StopReason::MaxTokens,
                false => StopReason::MaxOutputTokens,
            });
        } else if ids.is_empty() && !self.is_silent_after_results() {
            self.complete(StopReason::Answered);
        }
    }

    /// Some models end their turn with no word once a tool is done. They are asked once more.
    fn is_silent_after_results(&self) -> bool {
        matches!(&self.run.steps[..], [.., before, last] if last.message.is_none() && !before.calls.is_empty())
    }

    fn add_call(&mut self, call: &NewCall) -> String {
        let earlier: usize = self.run.steps.iter().map(|step| step.calls.len()).sum();
        let call_id = self.run.id.call_id(earlier + 1);
        self.emit(Event::ToolCall {
            call_id: call_id.clone(),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
        });
        self.push(Fact::Called(call.details.clone()));
        call_id
    }
}
