//! How each fact changes a run.

use std::sync::Arc;

use super::{Attempts, Call, Message, Run, Step};
use crate::catalogue::Retry;
use crate::event::{Event, NumberedEvent, RowState};
use crate::fact::{Entry, Fact};
use crate::ids::RunId;
use crate::output::{Output, Source, page_address};
use crate::time::Time;
use crate::work::Work;

const MAX_SNIPPETS: usize = 5;

impl Run {
    /// The state before a log's first entry.
    pub fn empty(id: RunId) -> Run {
        Run {
            id,
            length: 0,
            stored_bytes: 0,
            options: Arc::default(),
            events: Vec::new(),
            steps: Vec::new(),
            speaking: None,
            sources: Default::default(),
            cited: Default::default(),
            usage: Default::default(),
            compaction: None,
            limit: None,
            output: None,
            throttled_until: Time::default(),
            ending: None,
            created_at: Time::default(),
            updated_at: Time::default(),
            uncounted: Default::default(),
            attempts: Default::default(),
        }
    }

    pub fn apply(&mut self, entry: Entry) {
        for fact in entry.facts {
            self.learn(fact, entry.at);
        }
        self.length += 1;
    }

    pub(crate) fn learn(&mut self, fact: Fact, at: Time) {
        let stops_clock = |call: &Call| call.retry() == Some(Retry::Follow) || call.is_waiting();
        if matches!(fact, Fact::Resumed) || self.open_calls().any(stops_clock) {
            self.uncounted += at.since(self.updated_at);
        }
        match fact {
            Fact::Opened(options) => {
                self.options = Arc::new(options);
                self.created_at = at;
            }
            Fact::Event(event) => {
                self.witness(&event);
                let (seq, at) = (self.cursor() + 1, at.to_string());
                self.events.push(Arc::new(NumberedEvent { seq, event, at }));
            }
            Fact::Claimed {
                work,
                attempt,
                until,
            } => {
                if let Work::Call(id) = &work {
                    self.change_call(id, |call| call.begun_at = call.begun_at.or(Some(at)));
                }
                let attempts = self.attempts.entry(work).or_default();
                attempts.holder = Some(attempt);
                attempts.until = until;
                attempts.claims += 1;
            }
            Fact::Released { work, until } => {
                let attempts = self.attempts.entry(work).or_default();
                attempts.holder = None;
                attempts.until = until;
                attempts.failures += 1;
            }
            Fact::Throttled { work, until } => {
                let attempts = self.attempts.entry(work).or_default();
                (attempts.holder, attempts.until) = (None, until);
                self.throttled_until = until;
            }
            Fact::Output(output) => self.output = Some(Arc::new(output)),
            Fact::Parked {
                call_id,
                ticket,
                until,
            } => {
                if ticket.is_some() {
                    self.change_call(&call_id, |call| call.ticket = ticket);
                }
                let afresh = Attempts {
                    until,
                    ..Attempts::default()
                };
                self.attempts.insert(Work::Call(call_id), afresh);
            }
            Fact::Resumed => {
                for attempts in self.attempts.values_mut() {
                    if attempts.holder.take().is_some() {
                        attempts.until = at;
                    }
                }
            }
            Fact::LimitReached(limit) => self.limit = Some(limit),
            Fact::Compacted { compaction, usage } => {
                self.usage.add(usage);
                self.compaction = Some(Arc::new(compaction));
            }
            Fact::Replied { usage, opaque } => {
                self.usage.add(usage);
                self.attempts.clear();
                self.steps.push(Arc::new(Step {
                    message: self.speaking.take(),
                    opaque,
                    limit: self.limit,
                    calls: Vec::new(),
                }));
            }
            Fact::Called(request) => {
                if let Some(call) = self.last_calls().and_then(|calls| calls.last_mut()) {
                    call.request = request;
                }
            }
            Fact::Passed { call_id, permit } => {
                self.change_call(&call_id, |call| call.permit = Some(permit));
            }
            Fact::Asked { call_id, until } => {
                self.change_call(&call_id, |call| call.asked_until = Some(until));
            }
            Fact::Answered { call_id, answer } => {
                self.change_call(&call_id, |call| call.answer = Some(answer));
            }
            Fact::Kept { call_id, kept } => self.change_call(&call_id, |call| call.kept = kept),
            Fact::Recalled(sources) => {
                let numbered = sources
                    .into_iter()
                    .map(|source| (source.source, Arc::new(source)));
                self.sources.extend(numbered);
            }
            Fact::Cited(numbers) => self.cited.extend(numbers),
        }
        self.updated_at = at;
    }

    fn witness(&mut self, event: &Event) {
        match event {
            Event::RunStarted { .. } => {}
            Event::Text { message_id, delta } => {
                let message = self.speaking.get_or_insert_with(|| Message {
                    id: message_id.clone(),
                    text: String::new(),
                });
                message.text.push_str(delta);
            }
            Event::TextDiscarded { .. } => self.speaking = None,
            Event::ToolCall {
                call_id,
                name,
                arguments,
            } => {
                let call = Call {
                    id: call_id.clone(),
                    name: name.clone(),
                    arguments: arguments.clone(),
                    request: Default::default(),
                    permit: None,
                    asked_until: None,
                    answer: None,
                    begun_at: None,
                    ticket: None,
                    row: self.row(call_id, name, RowState::Queued),
                    result: None,
                    kept: Default::default(),
                };
                if let Some(calls) = self.last_calls() {
                    calls.push(call);
                }
            }
            Event::ToolProgress { call_id, row } => {
                self.change_call(call_id, |call| call.row = row.clone());
            }
            Event::ToolResult {
                call_id,
                row,
                output,
                ..
            } => {
                self.note_sources(call_id, output);
                self.change_call(call_id, |call| {
                    call.row = row.clone();
                    call.result = Some(output.clone());
                });
            }
            Event::RunFinished(ending) => self.ending = Some(ending.clone()),
        }
    }

    fn note_sources(&mut self, call_id: &str, output: &Output) {
        for hit in output.hits() {
            let snippets = &mut self.source_mut(hit.source, &hit.title, &hit.url).snippets;
            if snippets.len() < MAX_SNIPPETS && !snippets.contains(&hit.snippet) {
                snippets.push(hit.snippet.clone());
            }
        }
        let copies = self.call(call_id).map(|call| call.kept.copies.clone());
        for (page, copy) in output.read_pages().zip(copies.unwrap_or_default()) {
            let source = self.source_mut(page.source, &page.title, page_address(&page.url));
            // A search engine's title is often cut short.
            source.title.clone_from(&page.title);
            source.text = Some(copy);
        }
    }

    fn source_mut(&mut self, number: u32, title: &str, url: &str) -> &mut Source {
        Arc::make_mut(self.sources.entry(number).or_insert_with(|| {
            Arc::new(Source {
                source: number,
                title: title.to_owned(),
                url: url.to_owned(),
                snippets: Vec::new(),
                text: None,
            })
        }))
    }

    fn last_calls(&mut self) -> Option<&mut Vec<Call>> {
        Some(&mut Arc::make_mut(self.steps.last_mut()?).calls)
    }

    fn change_call(&mut self, id: &str, change: impl FnOnce(&mut Call)) {
        let calls = self.last_calls().into_iter().flatten();
        if let Some(call) = calls.into_iter().find(|call| call.id == id) {
            change(call);
        }
    }
}
