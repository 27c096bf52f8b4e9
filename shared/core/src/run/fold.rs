//! How each fact changes a run.

use std::sync::Arc;
use std::time::Duration;

use super::{Attempts, Call, Run, Step, TextMessage, Unannounced};
use crate::event::{Event, NumberedEvent, Row, RowState};
use crate::fact::{Entry, Fact, Retry};
use crate::ids::RunId;
use crate::limits::Usage;
use crate::time::Time;
use crate::work::Work;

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
            fetched: Default::default(),
            cited: Default::default(),
            usage: Default::default(),
            used_by_children: Default::default(),
            allotted: None,
            step_tokens: 0,
            compaction: None,
            limit: None,
            output: None,
            doubted_output: None,
            output_check: None,
            throttled_until: Time::default(),
            pauses: Vec::new(),
            ending: None,
            created_at: Time::default(),
            updated_at: Time::default(),
            unsettled: None,
            model: None,
            answered_by: None,
            uncounted: Default::default(),
            is_deferred: false,
            has_new_wait: false,
            attempts: Default::default(),
            unannounced: Default::default(),
        }
    }

    pub fn apply(&mut self, entry: Entry) {
        for fact in entry.facts {
            self.apply_fact(fact, entry.at);
        }
        self.end_entry();
    }

    pub(crate) fn apply_fact(&mut self, fact: Fact, at: Time) {
        self.uncounted += self.uncounted_before(&fact, at);
        self.updated_at = at;
        match fact {
            Fact::Opened(options) => {
                self.options = Arc::new(options);
                self.created_at = at;
            }
            Fact::Event(mut event) => {
                event.add_user_messages(self.options.locale);
                self.apply_event(&event);
                let (seq, at) = (self.cursor() + 1, at.to_string());
                self.events.push(Arc::new(NumberedEvent { seq, event, at }));
                self.unannounced = Unannounced {
                    usage_before: self.usage,
                    answered_by_before: self.answered_by.clone(),
                    ..Unannounced::default()
                };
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
                self.is_deferred = false;
            }
            Fact::Released { work, until } => {
                let attempts = self.attempts.entry(work).or_default();
                attempts.holder = None;
                attempts.until = until;
                attempts.failures += 1;
            }
            Fact::Throttled { work, until } => {
                let age = self.age(at);
                self.wait(work, until).busy_since.get_or_insert(age);
                self.throttled_until = until;
            }
            Fact::Deferred { work, until } => {
                self.wait(work, until);
                self.is_deferred = true;
            }
            Fact::Slept { .. } => {}
            Fact::Prompted {
                input_tokens,
                model,
            } => {
                self.unsettled = Some(Usage {
                    input_tokens,
                    ..Usage::default()
                });
                self.model = Some(Arc::new(model));
            }
            Fact::Counted(usage) => self.unsettled = Some(usage),
            Fact::Spent(usage) => self.spend(usage),
            Fact::Output(output) => self.output = Some(Arc::new(output)),
            Fact::OutputDoubted(output) => self.doubted_output = Some(Arc::new(output)),
            Fact::OutputChecked(checked) => self.output_check = Some(Arc::new(checked)),
            Fact::AnswerChecked(checked) => {
                if let Some(step) = self.steps.last_mut() {
                    Arc::make_mut(step).checked = Some(checked);
                }
            }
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
                    // The cap may have been raised.
                    if attempts.holder.take().is_some() || self.is_deferred {
                        attempts.until = at;
                    }
                }
            }
            Fact::LimitReached(limit) => self.limit = Some(limit),
            Fact::Compacted { compaction, usage } => {
                self.spend(usage);
                self.compaction = Some(Arc::new(compaction));
            }
            Fact::Replied { usage, opaque } => {
                self.step_tokens = usage.total();
                self.spend(usage);
                self.attempts.clear();
                self.answered_by = self.model.clone();
                self.steps.push(Arc::new(Step {
                    message: self.speaking.take(),
                    opaque,
                    limit: self.limit,
                    checked: None,
                    calls: Vec::new(),
                }));
            }
            Fact::Called(details) => {
                if let Some(call) = self.last_calls_mut().and_then(|calls| calls.last_mut()) {
                    let call = Arc::make_mut(call);
                    call.row.detail = details.subject.clone().unwrap_or_default();
                    call.details = details;
                }
            }
            Fact::Passed { call_id, permit } => {
                self.change_call(&call_id, |call| call.permit = Some(permit));
            }
            Fact::Asked { call_id, until } => {
                // An executor that asks has sent nothing, so its claim is forgotten.
                self.change_call(&call_id, |call| {
                    (call.asked_at, call.asked_until) = (Some(at), Some(until));
                    call.begun_at = None;
                });
                self.attempts.remove(&Work::Call(call_id));
                self.has_new_wait = true;
            }
            Fact::Continued { request, options } => {
                if let Some(pause) = self.pauses.last_mut() {
                    pause.continued = Some((at, request));
                }
                if let Some(options) = options {
                    self.options = options.into();
                }
                // A result that came beside those calls was a guess at their answers.
                (self.output, self.doubted_output, self.output_check) = (None, None, None);
            }
            Fact::Answered { call_id, answer } => {
                self.change_call(&call_id, |call| call.answer = Some(answer));
            }
            Fact::Allotted(limits) => self.allotted = Some(limits),
            Fact::ChildStarted { call_id } => {
                let (age, child) = (self.age(at), self.id.child_of(&call_id));
                self.change_call(&call_id, |call| {
                    (call.begun_at, call.child_since) = (Some(at), Some(age));
                    call.row.run_id = Some(child.to_string());
                });
            }
            Fact::ChildEnded {
                call_id,
                used,
                millis,
            } => {
                self.usage.add(used.usage);
                self.used_by_children.usage.add(used.usage);
                self.used_by_children.steps += used.steps;
                self.used_by_children.tool_calls += used.tool_calls;
                let since = self.call(&call_id).and_then(|call| call.child_since);
                let age = since.unwrap_or_default() + Duration::from_millis(millis);
                self.uncounted = self
                    .uncounted
                    .saturating_sub(age.saturating_sub(self.age(at)));
            }
            Fact::ResultStored { call_id, stored } => {
                self.change_call(&call_id, |call| call.stored = stored);
            }
            Fact::SourcesImported(sources) => {
                for source in sources {
                    self.unannounced.sources.push(source.source);
                    self.sources.insert(source.source, Arc::new(source));
                }
            }
            Fact::SourcesShared(sources) => {
                for source in sources {
                    self.note_fetch(source.source, source.text.as_ref());
                    self.sources.insert(source.source, Arc::new(source));
                }
            }
            Fact::Cited(numbers) => {
                self.unannounced.cited.extend(&numbers);
                self.cited.extend(numbers);
            }
        }
    }

    /// How much of the time since the last fact is not the run's own.
    fn uncounted_before(&self, fact: &Fact, at: Time) -> Duration {
        let gap = at.since(self.updated_at);
        let stops_clock = |call: &Call| {
            call.retry() == Some(Retry::Follow) || call.is_waiting() || call.has_child()
        };
        match fact {
            _ if self.is_deferred || self.open_calls().any(stops_clock) => gap,
            Fact::Resumed => gap,
            Fact::Slept { millis } => gap.min(Duration::from_millis(*millis)),
            _ => Duration::ZERO,
        }
    }

    fn wait(&mut self, work: Work, until: Time) -> &mut Attempts {
        let attempts = self.attempts.entry(work).or_default();
        (attempts.holder, attempts.until) = (None, until);
        attempts.waits += 1;
        attempts
    }

    fn spend(&mut self, usage: Usage) {
        self.usage
            .add(self.model.as_ref().map_or(usage, |it| it.priced(usage)));
        self.unsettled = None;
    }

    fn apply_event(&mut self, event: &Event) {
        match event {
            Event::RunStarted { .. } | Event::Waiting { .. } => {}
            Event::Text { message_id, delta } => {
                let message = self.speaking.get_or_insert_with(|| TextMessage {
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
                    details: Default::default(),
                    permit: None,
                    asked_at: None,
                    asked_until: None,
                    answer: None,
                    begun_at: None,
                    changed_at: self.updated_at,
                    ticket: None,
                    child_since: None,
                    row: Row::new(call_id, name, RowState::Queued),
                    result: None,
                    stored: Default::default(),
                };
                if let Some(calls) = self.last_calls_mut() {
                    calls.push(Arc::new(call));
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
                let stored = self.call(call_id).map(|call| call.stored.clone());
                self.note_sources(output, stored.unwrap_or_default());
                self.change_call(call_id, |call| {
                    call.row = row.clone();
                    call.result = Some(output.clone());
                });
            }
            Event::RunFinished(ending) => self.ending = Some(ending.clone()),
        }
    }

    fn last_calls_mut(&mut self) -> Option<&mut Vec<Arc<Call>>> {
        Some(&mut Arc::make_mut(self.steps.last_mut()?).calls)
    }

    fn change_call(&mut self, id: &str, change: impl FnOnce(&mut Call)) {
        let now = self.updated_at;
        let mut calls = self.last_calls_mut().into_iter().flatten();
        if let Some(call) = calls.find(|call| call.id == id).map(Arc::make_mut) {
            change(call);
            call.changed_at = now;
        }
    }
}
