//! The end of a run that must give a result in a set shape.

use serde_json::{Value, json};

use super::EntryBuilder;
use crate::fact::{Checked, Fact};
use crate::limits::StopReason;
use crate::output::{Body, Output};
use crate::problem::{Code, Problem};

/// How often a model that answers in words alone is asked again.
const MAX_REMINDERS: usize = 2;

impl EntryBuilder {
    pub(super) fn accept_output(
        &mut self,
        call_id: &str,
        output: &Value,
        checked: Option<&Checked>,
    ) {
        // The check of an earlier result does not hold for this one.
        let has_earlier = self.run.doubted_output.is_some() || self.run.output.is_some();
        let empty = has_earlier.then(|| Checked {
            figures: Body::Inline(json!([])),
            warnings: Vec::new(),
        });
        self.push(Fact::Output(output.clone()));
        if let Some(checked) = checked.cloned().or(empty) {
            self.push(Fact::OutputChecked(checked));
        }
        self.close_call(call_id, Output::default());
    }

    pub(super) fn doubt_output(
        &mut self,
        call_id: &str,
        output: &Value,
        checked: &Checked,
        refusal: &Output,
    ) {
        if self.run.doubted_output.is_some()
            || self.run.output.is_some()
            || self.run.limit.is_some()
        {
            return self.accept_output(call_id, output, Some(checked));
        }
        self.push(Fact::OutputDoubted(output.clone()));
        self.push(Fact::OutputChecked(checked.clone()));
        self.close_call(call_id, refusal.clone());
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
        let is_last_chance = self.run.limit.is_some() || answers > MAX_REMINDERS;
        if let Some(output) = self
            .run
            .doubted_output
            .clone()
            .filter(|_| is_last_chance && self.run.owes_output())
        {
            self.push(Fact::Output(Value::clone(&output)));
            return self.complete(self.run.limit.unwrap_or(StopReason::Answered));
        }
        let has_words = self.run.steps.last().is_some_and(|it| it.message.is_some());
        match (self.run.owes_output(), self.run.limit) {
            (false, Some(limit)) => self.complete(limit),
            (false, None) if self.run.options.reply_rules.is_output_only => {
                self.complete(StopReason::Answered);
            }
            (false, None) if (answers > 0 || has_words) && self.run.answer().is_some() => {
                self.complete(StopReason::Answered);
            }
            (true, _) if is_last_chance => {
                let message = "The model gave no result that fits `output_schema`.";
                self.fail(Problem::new(Code::NoOutput, message));
            }
            _ => {}
        }
    }
}
