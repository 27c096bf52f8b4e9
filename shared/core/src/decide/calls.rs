//! A call's way from the gate's verdict to its one result.

use super::attempts::outcome_unknown;
use super::{Citations, EntryBuilder, Progress, Verdict};
use crate::event::{Event, Row, RowState};
use crate::fact::{Fact, Permit, StoredResult};
use crate::limits::StopReason;
use crate::output::Output;
use crate::problem::{Code, Problem};

impl EntryBuilder {
    pub(super) fn judge(&mut self, verdicts: &[(String, Verdict)]) {
        for (id, verdict) in verdicts {
            let Some(call) = self.run.call(id) else {
                continue;
            };
            match (verdict, self.run.objection_to(call, self.now)) {
                (Verdict::Refuse(output), _) => self.settle_call(id, output.clone()),
                (Verdict::Accept(output, checked), _) => {
                    self.accept_output(id, output, checked.as_ref())
                }
                (
                    Verdict::Doubt {
                        output,
                        checked,
                        refusal,
                    },
                    _,
                ) => self.doubt_output(id, output, checked, refusal),
                (_, Some(objection)) => self.settle_call(id, objection.into()),
                (Verdict::Pass(permit), None) => self.pass(id, permit),
                (
                    Verdict::Ask {
                        permit,
                        arguments,
                        wait,
                    },
                    None,
                ) => {
                    self.pass(id, permit);
                    self.ask(id, arguments, *wait);
                }
            }
        }
        self.allot();
        if self.run.options.output_schema.is_some() {
            self.conclude_output();
        }
    }

    fn pass(&mut self, id: &str, permit: &Permit) {
        let (call_id, permit) = (id.to_owned(), permit.clone());
        let is_short = permit.is_short;
        self.push(Fact::Passed { call_id, permit });
        if is_short {
            self.begin_call(id);
        }
    }

    /// An attempt starts the work afresh, unless it only follows a job.
    pub(super) fn begin_call(&mut self, id: &str) {
        if self.run.call(id).is_some_and(|call| call.ticket.is_none()) {
            self.show_running(id, &Progress::default());
        }
    }

    pub(super) fn show_running(&mut self, id: &str, progress: &Progress) {
        let Some(call) = self.run.call(id) else {
            return;
        };
        let in_hundredths = |fraction: f64| (fraction.clamp(0.0, 1.0) * 100.0).round() / 100.0;
        let row = Row {
            progress: progress.fraction.map(in_hundredths),
            detail: progress.detail.clone(),
            ..Row::new(id, &call.name, RowState::Running)
        };
        let row = self.labelled(row, None);
        if row != call.row {
            let call_id = id.to_owned();
            self.emit(Event::ToolProgress { call_id, row });
        }
    }

    pub(super) fn accept_result(
        &mut self,
        id: &str,
        output: &Output,
        stored: &StoredResult,
        citations: &Citations,
    ) {
        let mut output = output.clone();
        self.import_sources(&citations.earlier);
        self.number_sources(&mut output, stored);
        let earlier_files = self.run.files().count();
        for (index, file) in output.files.iter_mut().flatten().enumerate() {
            file.id = self.run.id.file_id(earlier_files + index + 1);
        }
        if *stored != StoredResult::default() {
            let (call_id, stored) = (id.to_owned(), stored.clone());
            self.push(Fact::ResultStored { call_id, stored });
        }
        self.cite(&citations.numbers);
        self.settle_call(id, output);
    }

    /// Closes the call, and with it a run that consists of that call.
    pub(super) fn settle_call(&mut self, id: &str, output: Output) {
        let error = output.error.clone();
        self.close_call(id, output);
        if self.run.input().is_none() {
            match error {
                Some(problem) => self.fail(problem),
                None => self.complete(StopReason::Answered),
            }
        }
    }

    pub(super) fn abandon_open_calls(&mut self) {
        let open = self.run.open_calls();
        let open: Vec<(String, bool)> = open
            .map(|call| (call.id.clone(), self.run.may_have_acted(call)))
            .collect();
        for (id, may_have_acted) in open {
            let problem = if may_have_acted {
                outcome_unknown()
            } else {
                Problem::new(Code::Cancelled, "The run ended before this call finished.")
            };
            self.close_call(&id, problem.into());
        }
    }

    pub(super) fn close_call(&mut self, id: &str, output: Output) {
        let Some(name) = self.run.call(id).map(|call| call.name.clone()) else {
            return;
        };
        let code = output.error.as_ref().map(|error| error.code);
        let state = match code {
            None => RowState::Done,
            Some(Code::Cancelled) => RowState::Cancelled,
            Some(_) => RowState::Failed,
        };
        let row = Row {
            files: output.files.clone(),
            warnings: output.warnings.clone(),
            error: output.error.clone(),
            ..Row::new(id, &name, state)
        };
        let row = self.labelled(row, Some(&output));
        self.emit(Event::ToolResult {
            call_id: id.to_owned(),
            name,
            row,
            output,
        });
    }
}
