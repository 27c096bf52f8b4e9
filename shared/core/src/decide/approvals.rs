//! A call's wait for approval, or for the result of the caller's function.

use std::time::Duration;

use serde_json::Value;

use super::{CallAnswer, Citations, Continuation, EntryBuilder};
use crate::event::{Event, Row, RowState, Status, WaitsFor};
use crate::fact::{Answer, Fact, StoredResult};
use crate::limits::StopReason;
use crate::options::TEMPORARY_LIFE;
use crate::output::Output;
use crate::problem::{Code, Problem};
use crate::run::Call;

impl EntryBuilder {
    pub(super) fn ask(&mut self, id: &str, arguments: &Value, wait: Duration) {
        let policy = self.run.options.origin.policy();
        let is_function = self.run.call(id).is_some_and(Call::is_function);
        if !policy.can_ask && !is_function {
            let message = "This call needs the user's approval, and no one is there to give it. Go on without it.";
            return self.settle_call(id, Problem::new(Code::Denied, message).into());
        }
        // Such a caller sends the whole chat with the result, so a late one needs nothing of ours.
        let wait = match policy.is_temporary && is_function {
            true => wait.min(TEMPORARY_LIFE),
            false => wait,
        };
        let (call_id, until) = (id.to_owned(), self.now + wait);
        self.push(Fact::Asked { call_id, until });
        let waits_for = self.waits_for(id);
        self.show(id, RowState::Waiting, |row| Row {
            waits_for,
            arguments: Some(arguments.clone()),
            expires_at: Some(until.to_string()),
            ..row
        });
    }

    pub(super) fn answer(&mut self, id: &str, approve: bool, reason: Option<&str>) {
        self.expire();
        if self.waits_for(id) != Some(WaitsFor::Approval) {
            return;
        }
        if approve {
            self.note_answer(id, Answer::Approved);
            return self.show(id, RowState::Queued, |row| row);
        }
        let mut message = "The user did not allow this call, so it was not run. Do not make it again unless they ask.".to_owned();
        if let Some(reason) = reason.map(str::trim).filter(|reason| !reason.is_empty()) {
            message = format!("{message} They said: {reason}");
        }
        self.deny(id, Answer::Denied, message);
    }

    pub(super) fn take_result(&mut self, id: &str, output: &Output, stored: &StoredResult) {
        self.expire();
        if self.waits_for(id) == Some(WaitsFor::Result) {
            self.note_answer(id, Answer::Returned);
            self.accept_result(id, output, stored, &Citations::default());
        }
    }

    pub(super) fn go_on(&mut self, continuation: &Continuation) {
        self.expire();
        if self
            .run
            .current_pause()
            .is_none_or(|it| it.seq != continuation.seq)
        {
            return;
        }
        if let Some(request) = continuation.request.clone() {
            let options = continuation.options.clone().map(Box::new);
            self.push(Fact::Continued { request, options });
        }
        for (id, answer) in &continuation.answers {
            match answer {
                CallAnswer::Result(output, stored) => self.take_result(id, output, stored),
                CallAnswer::Approval { approve, reason } => {
                    self.answer(id, *approve, reason.as_deref())
                }
            }
        }
        if continuation.request.is_none() {
            self.complete(StopReason::Answered);
        }
    }

    pub(super) fn expire(&mut self) {
        let may_be_abandoned = self.run.options.origin.policy().may_be_abandoned;
        // Such a caller is shown its calls only once nothing else is under way.
        if may_be_abandoned && self.run.asleep_until().is_none() {
            return;
        }
        let calls = self.run.open_calls();
        let late = calls.filter(|call| call.is_waiting() && call.asked_until <= Some(self.now));
        let late = Vec::from_iter(late.map(|call| call.id.clone()));
        let is_abandoned = !late.is_empty() && may_be_abandoned;
        for id in late {
            if self.waits_for(&id) == Some(WaitsFor::Result) {
                let message = "The app gave no result in time. The function may or may not have had its effect, so do not call it again unless the user asks.";
                self.note_answer(&id, Answer::Expired);
                self.settle_call(&id, Problem::new(Code::Timeout, message).into());
                continue;
            }
            let message = "The user did not answer in time, so the call was not run. Do not make it again unless they ask.";
            self.deny(&id, Answer::Expired, message.to_owned());
        }
        if is_abandoned {
            self.finish(Status::Cancelled, None, None);
        }
    }

    fn waits_for(&self, id: &str) -> Option<WaitsFor> {
        self.run.call(id)?.waits_for()
    }

    fn deny(&mut self, id: &str, answer: Answer, message: String) {
        self.note_answer(id, answer);
        self.settle_call(id, Problem::new(Code::Denied, message).into());
    }

    fn note_answer(&mut self, id: &str, answer: Answer) {
        let call_id = id.to_owned();
        self.push(Fact::Answered { call_id, answer });
    }

    fn show(&mut self, id: &str, state: RowState, fill: impl FnOnce(Row) -> Row) {
        if let Some(call) = self.run.call(id) {
            let row = self.labelled(fill(Row::new(id, &call.name, state)), None);
            let call_id = id.to_owned();
            self.emit(Event::ToolProgress { call_id, row });
        }
    }
}
