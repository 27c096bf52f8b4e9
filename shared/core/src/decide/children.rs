//! A call that a child run does: its share of the budget, its start, its sources and its end.

use super::{Citations, Decision, EntryBuilder, Progress, Prompt, open};
use crate::event::Event;
use crate::fact::{Fact, StoredResult};
use crate::limits::Limits;
use crate::options::{Options, Origin};
use crate::output::{Output, Source};
use crate::problem::{Code, Problem};
use crate::run::{Call, MAX_CHILDREN, MAX_CHILDREN_AT_ONCE, Run};
use crate::time::Time;
use crate::work::Work;

/// The first entry of this call's child.
pub fn open_child(
    parent: &Run,
    call_id: &str,
    question: String,
    tools: Vec<String>,
    now: Time,
) -> Decision {
    let own = &parent.options;
    let options = Options {
        locale: own.locale,
        timezone: own.timezone.clone(),
        assistant: own.assistant.clone(),
        model: own.model.clone(),
        instructions: own.instructions.clone(),
        tools,
        attachments: own.attachments.clone(),
        limits: Limits {
            max_seconds: parent.time_for_child().as_secs().max(1),
            ..parent.allotted.unwrap_or(own.limits)
        },
        parent: Some(0),
        earlier_sources: parent.source_count(),
        origin: Origin::Call {
            item: own.origin.item(),
        },
        ..Options::default()
    };
    open(
        parent.id.child_of(call_id),
        options,
        &Prompt::Input(question),
        now,
    )
}

impl EntryBuilder {
    /// Shares out what is left among the step's children, before any starts. So none has to look at
    /// what the others spend.
    pub(super) fn allot(&mut self) {
        let calls = self.run.open_calls().filter(|call| call.is_delegated());
        let ids = Vec::from_iter(calls.map(|call| call.id.clone()));
        if ids.is_empty() {
            return;
        }
        let (count, each) = self.run.room_for_children(ids.len());
        self.push(Fact::Allotted(each));
        for id in &ids[count..] {
            let message = format!(
                "There is no room for this researcher: the run is near a limit, or has had its {MAX_CHILDREN}. Write from the notes that you have, and say that this question was not researched."
            );
            self.settle_call(id, Problem::new(Code::LimitReached, message).into());
        }
    }

    pub(super) fn start_child(&mut self, call_id: &str) {
        if self.run.is_pending(&Work::Call(call_id.to_owned())) {
            let id = call_id.to_owned();
            self.push(Fact::ChildStarted { call_id: id });
            self.show_running(call_id, &Progress::default());
        }
    }

    pub(super) fn share_sources(
        &mut self,
        call_id: &str,
        output: &Output,
        stored: &StoredResult,
        earlier: &[Source],
    ) {
        let Some(row) = self.open_child_call(call_id).map(|call| call.row.clone()) else {
            return;
        };
        self.import_sources(earlier);
        let (mut output, mut after) = (output.clone(), self.run.clone());
        self.number_sources(&mut output, stored);
        after.note_sources(&output, stored.clone());
        let changed = after
            .sources
            .values()
            .filter(|it| self.run.sources.get(&it.source) != Some(it));
        let changed = Vec::from_iter(changed.map(|it| self.with_other_texts(Source::clone(it))));
        if !changed.is_empty() {
            self.push(Fact::SourcesShared(changed));
        }
        // The run's list of sources may change only with an event.
        if !self.facts.is_empty() {
            let call_id = call_id.to_owned();
            self.emit(Event::ToolProgress { call_id, row });
        }
    }

    /// A page may differ from one fetch to the next, and each researcher's figures rest on its own.
    fn with_other_texts(&self, mut source: Source) -> Source {
        let old = self.run.sources.get(&source.source);
        if let Some(old) =
            old.filter(|old| old.text != source.text && self.run.fetched.contains(&old.source))
        {
            let others = old
                .text
                .iter()
                .chain(&old.other_texts)
                .take(MAX_CHILDREN_AT_ONCE);
            source.other_texts = others.cloned().collect();
        }
        source
    }

    pub(super) fn end_child(&mut self, child: &Run, output: &Output) {
        if let Some(call_id) = self.awaited_call_of(child).filter(|_| child.is_finished()) {
            self.count_child(child);
            self.accept_result(
                &call_id,
                output,
                &StoredResult::default(),
                &Citations::default(),
            );
        }
    }

    pub(super) fn count_child(&mut self, child: &Run) {
        if let Some(call_id) = self.awaited_call_of(child) {
            self.push(Fact::ChildEnded {
                call_id,
                used: child.used(),
                millis: child
                    .age(child.updated_at)
                    .as_millis()
                    .try_into()
                    .unwrap_or(u64::MAX),
            });
        }
    }

    fn awaited_call_of(&self, child: &Run) -> Option<String> {
        let (_, call_id) = child.id.started_by()?;
        self.open_child_call(&call_id).map(|call| call.id.clone())
    }

    fn open_child_call(&self, id: &str) -> Option<&Call> {
        self.run
            .open_calls()
            .find(|call| call.id == id && call.has_child())
    }
}
