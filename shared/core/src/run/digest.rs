//! A finished run, as later runs of its chat need it.

use super::{Call, Run, TextMessage};
use crate::event::Event;
use crate::fact::{Entry, Fact};
use crate::limits::Usage;
use crate::options::Options;
use crate::output::Source;

impl Run {
    /// One entry that folds to the same question, steps, results and sources. It leaves out the
    /// claims, the progress and the pieces that text came in, which are most of a log.
    pub fn digest(&self) -> Entry {
        let started = Event::RunStarted {
            input: self.input().map(str::to_owned),
            tool_call: None,
        };
        let mut facts = vec![
            Fact::Opened(Options::clone(&self.options)),
            Fact::Event(started),
        ];
        for step in &self.steps {
            facts.extend(step.limit.map(Fact::LimitReached));
            facts.extend(step.message.as_ref().map(text));
            facts.push(Fact::Replied {
                usage: Usage::default(),
                opaque: step.opaque.clone(),
            });
            facts.extend(step.calls.iter().flat_map(|call| call_facts(call)));
        }
        facts.extend(self.speaking.as_ref().map(text));
        facts.extend(self.compaction.as_deref().map(|it| Fact::Compacted {
            compaction: it.clone(),
            usage: Usage::default(),
        }));
        let sources = self.sources.values().map(|source| Source::clone(source));
        facts.push(Fact::SourcesImported(sources.collect()));
        facts.extend(self.ending.clone().map(Event::RunFinished).map(Fact::Event));
        Entry {
            at: self.updated_at,
            facts,
        }
    }
}

fn text(message: &TextMessage) -> Fact {
    Fact::Event(Event::Text {
        message_id: message.id.clone(),
        delta: message.text.clone(),
    })
}

fn call_facts(call: &Call) -> Vec<Fact> {
    let mut facts = vec![
        Fact::Event(Event::ToolCall {
            call_id: call.id.clone(),
            name: call.name.clone(),
            arguments: call.arguments.clone(),
        }),
        Fact::Called(call.details.clone()),
    ];
    facts.extend(call.permit.clone().map(|permit| Fact::Passed {
        call_id: call.id.clone(),
        permit,
    }));
    facts.push(Fact::ResultStored {
        call_id: call.id.clone(),
        stored: call.stored.clone(),
    });
    facts.extend(call.result.clone().map(|output| {
        Fact::Event(Event::ToolResult {
            call_id: call.id.clone(),
            name: call.name.clone(),
            row: call.row.clone(),
            output,
        })
    }));
    facts
}
