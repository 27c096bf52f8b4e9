//! The end of a run that must give a result in a set shape.

use serde_json::Value;

use super::EntryBuilder;
use crate::fact::Fact;
use crate::limits::StopReason;
use crate::output::Output;
use crate::problem::{Code, Problem};

/// How often a model that answers in words alone is asked again.
const MAX_REMINDERS: usize = 2;

impl EntryBuilder {
    pub(super) fn accept_output(&mut self, call_id: &str, output: &Value) {
        self.push(Fact::Output(output.clone()));
        self.close_call(call_id, Output::default());
    }

    /// After a step with no call to check, or after that check. Unless this ends the run, the
    /// model is next asked for what is missing: the result, or an answer in words.
    pub(super) fn conclude_output(&mut self) {
        if self.run.is_finished() || self.run.open_calls().next().is_some() {
            return;
        }
        let answers = self
            .run
            .steps
            .iter()
            .filter(|step| step.calls.is_empty())
            .count();
        match (self.run.owes_output(), self.run.limit) {
            (false, Some(limit)) => self.complete(limit),
            (false, None) if answers > 0 && self.run.answer().is_some() => {
                self.complete(StopReason::Answered);
            }
            (true, limit) if limit.is_some() || answers > MAX_REMINDERS => {
                let message = "The model gave no result that fits `output_schema`.";
                self.fail(Problem::new(Code::NoOutput, message));
            }
            _ => {}
        }
    }
}
