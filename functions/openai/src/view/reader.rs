//! Reads a segment's events as changes, and loads what they leave out.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use moratus_core::event::{Ending, Event, NumberedEvent, RowState, Status};
use moratus_core::options::ReplyRules;
use moratus_core::output::{File, Output, Warning};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::{Call, Run};
use moratus_markdown::references;
use moratus_store::Services;
use moratus_store::links::Links;
use moratus_tools::{Arguments, GenerateImage};
use serde_json::json;

use super::{Change, Cited, End, ServerCall, is_cut_off};
use crate::ids::part_of;
use crate::segment::Segment;

pub struct Reader {
    services: Services,
    /// For Chat Completions, which has links in place of calls, and is never replayed.
    links: Option<Links>,
    /// The `seq` of the last event that was read.
    after: u64,
    /// The id and the text of the message under way.
    message: Option<(String, String)>,
    /// As the events so far have them, since a later read changes a title.
    sources: HashMap<u32, Cited>,
    running: HashSet<String>,
    changes: Vec<Change>,
    pub is_done: bool,
}

impl Reader {
    pub fn new(services: Services, links: Option<Links>) -> Reader {
        Reader {
            services,
            links,
            after: 0,
            message: None,
            sources: HashMap::new(),
            running: HashSet::new(),
            changes: Vec::new(),
            is_done: false,
        }
    }

    /// The changes since the last call.
    pub async fn read_on(&mut self, segment: &Segment) -> Result<Vec<Change>> {
        let (run, start) = (&segment.run, segment.pause_before().map_or(0, |it| it.seq));
        let end = segment.pause().map_or(run.cursor(), |it| it.seq);
        let events = &run.events[self.after as usize..end as usize];
        let discarded = HashSet::<_>::from_iter(events.iter().filter_map(|it| match &it.event {
            Event::TextDiscarded { message_id } if self.links.is_some() => Some(message_id),
            _ => None,
        }));
        for numbered in events {
            self.note_sources(run, &numbered.event);
            let is_void = matches!(&numbered.event, Event::Text { message_id, .. } if discarded.contains(message_id));
            if numbered.seq > start && !is_void {
                self.read(segment, numbered).await?;
            }
        }
        self.after = end;
        if !segment.is_open() {
            self.end(segment).await?;
        }
        Ok(std::mem::take(&mut self.changes))
    }

    async fn read(&mut self, segment: &Segment, numbered: &NumberedEvent) -> Result<()> {
        let (run, rules) = (&segment.run, &segment.note.rules);
        match &numbered.event {
            // A client that asked for JSON or for a call would take any words for that.
            Event::Text { .. } if rules.is_output_only || rules.must_call => {}
            Event::Text { message_id, delta } => {
                if self.message.as_ref().is_some_and(|it| it.0 != *message_id) {
                    self.end_text(run, None).await?;
                }
                let message = self
                    .message
                    .get_or_insert_with(|| (message_id.clone(), String::new()));
                message.1.push_str(delta);
                self.changes.push(Change::Text {
                    part: part_of(message_id).to_owned(),
                    delta: delta.clone(),
                });
            }
            Event::TextDiscarded { message_id } => {
                let taken = self.message.take_if(|it| it.0 == *message_id);
                self.changes.extend(taken.map(|_| Change::TextDiscarded));
            }
            Event::ToolCall { .. } => self.end_text(run, None).await?,
            Event::ToolProgress { call_id, row } if row.state == RowState::Running => {
                if let Some(call) = self.shown(run, call_id) {
                    self.begin_call(segment, call).await?;
                }
            }
            Event::ToolResult {
                call_id, output, ..
            } => {
                let is_denied = output
                    .error
                    .as_ref()
                    .is_some_and(|it| it.code == Code::Denied);
                let call = self
                    .shown(run, call_id)
                    .filter(|it| !is_denied || self.running.contains(&it.id));
                if let Some(call) = call {
                    self.begin_call(segment, call).await?;
                    self.end_call(call, output).await?;
                }
            }
            Event::RunFinished(ending) => {
                if let Some(output) = run.output.as_ref().filter(|_| rules.is_output_only) {
                    self.message = Some(Default::default());
                    self.changes.push(Change::Text {
                        part: numbered.seq.to_string(),
                        delta: output.to_string(),
                    });
                }
                self.end_text(run, Some(ending)).await?;
            }
            Event::RunStarted { .. } | Event::Waiting { .. } | Event::ToolProgress { .. } => {}
        }
        Ok(())
    }

    /// A call that the gate refused never ran, and the caller's own are shown when the run pauses.
    fn shown<'a>(&self, run: &'a Run, id: &str) -> Option<&'a Call> {
        let is_servers = |call: &&Call| {
            call.details.is_by_server || (call.permit.is_some() && !call.is_function())
        };
        run.call(id)
            .filter(is_servers)
            .filter(|_| self.links.is_none())
    }

    async fn begin_call(&mut self, segment: &Segment, call: &Call) -> Result<()> {
        if self.running.insert(call.id.clone()) {
            let earlier = &segment.run.pauses[..segment.number];
            self.changes.push(Change::CallBegan(ServerCall {
                part: part_of(&call.id).to_owned(),
                name: call.name.clone(),
                arguments: self.services.bucket.checked_arguments(call).await?,
                was_approved: earlier.iter().any(|it| it.calls.contains(&call.id)),
            }));
        }
        Ok(())
    }

    async fn end_call(&mut self, call: &Call, output: &Output) -> Result<()> {
        let (bucket, mut output) = (&self.services.bucket, Box::new(output.clone()));
        if let Some(body) = &call.stored.content {
            (output.content, output.structured_content) =
                serde_json::from_value(bucket.open(body).await?)?;
        }
        let image = match call
            .stored
            .files
            .first()
            .filter(|_| call.name == GenerateImage::SPEC.name)
        {
            Some(stored) => Some(bucket.get(&stored.key).await?),
            None => None,
        };
        self.changes.push(Change::CallEnded {
            part: part_of(&call.id).to_owned(),
            output,
            image,
        });
        Ok(())
    }

    /// The run's last message names its files.
    async fn end_text(&mut self, run: &Run, ending: Option<&Ending>) -> Result<()> {
        let Some((_, text)) = self.message.take() else {
            return Ok(());
        };
        let files = run
            .files()
            .filter(|_| ending.is_some())
            .map(|(file, _)| file.clone());
        let change = Change::TextEnded {
            is_whole: ending.is_none_or(|it| it.status == Status::Completed && !is_cut_off(it)),
            files: files.collect(),
            cited: self.cited(run, &text).await?,
        };
        self.changes.push(change);
        Ok(())
    }

    async fn cited(&self, run: &Run, text: &str) -> Result<Vec<Cited>> {
        if !text.contains('[') {
            return Ok(Vec::new());
        }
        let (own, others): (BTreeSet<u32>, BTreeSet<u32>) = references(text)
            .cited
            .into_iter()
            .partition(|it| self.sources.contains_key(it));
        let mut cited = Vec::from_iter(own.iter().map(|it| self.sources[it].clone()));
        if let Some(parent) = run.parent().filter(|_| !others.is_empty()) {
            let store = &self.services.store;
            let earlier = store
                .sources(&*store.digest(&parent).await?, &others, &[])
                .await?;
            cited.extend(earlier.into_iter().map(|it| Cited {
                number: it.source,
                title: it.title,
                url: it.url,
            }));
        }
        Ok(cited)
    }

    fn note_sources(&mut self, run: &Run, event: &Event) {
        let Event::ToolResult {
            call_id, output, ..
        } = event
        else {
            return;
        };
        let cited = |number, title: &str, url: &str| Cited {
            number,
            title: title.to_owned(),
            url: url.to_owned(),
        };
        for hit in output.hits() {
            self.sources
                .entry(hit.source)
                .or_insert_with(|| cited(hit.source, &hit.title, &hit.url));
        }
        for noted in output.sources.iter().flatten() {
            self.sources
                .insert(noted.source, cited(noted.source, &noted.title, &noted.url));
        }
        for page in output.read_pages() {
            self.sources
                .insert(page.source, cited(page.source, &page.title, &page.url));
        }
        let calculation = run
            .call(call_id)
            .and_then(|call| call.stored.calculation.as_ref());
        if let Some((number, made)) = output.source.zip(calculation) {
            self.sources.insert(number, cited(number, &made.title, ""));
        }
    }

    async fn end(&mut self, segment: &Segment) -> Result<()> {
        let (run, pause) = (&segment.run, segment.pause());
        for call in pause
            .iter()
            .flat_map(|it| &it.calls)
            .filter_map(|id| run.call(id))
        {
            self.changes.push(Change::Waits {
                part: part_of(&call.id).to_owned(),
                name: call.name.clone(),
                arguments: self.services.bucket.checked_arguments(call).await?,
                is_function: call.is_function(),
            });
        }
        let end = End {
            ending: run
                .ending
                .clone()
                .filter(|_| pause.is_none())
                .map(|it| as_asked(it, &segment.note.rules)),
            at: pause.map_or(run.updated_at, |it| it.at),
            usage: segment.usage(),
            warnings: pause.map_or_else(|| warnings(run), |_| Vec::new()),
            files: match pause {
                Some(_) => Vec::new(),
                None => self.linked_files(run).await?,
            },
        };
        self.changes.push(Change::Ended(end));
        self.is_done = true;
        Ok(())
    }

    async fn linked_files(&self, run: &Run) -> Result<Vec<(File, String)>> {
        let mut linked = Vec::new();
        if let Some(links) = &self.links {
            for (file, stored) in Vec::from_iter(run.files()) {
                linked.push((file.clone(), links.download(&stored.key, file).await?));
            }
        }
        Ok(linked)
    }
}

/// The answer's, and those of the last file, since the model mends a file's by editing it.
fn warnings(run: &Run) -> Vec<Warning> {
    let of_file = run.calls().rfind(|call| call.row.files.is_some());
    let of_file = of_file
        .and_then(|call| call.row.warnings.clone())
        .unwrap_or_default();
    [run.warnings(), of_file].concat()
}

/// A run that ends at a limit has not made the call that its caller demanded.
fn as_asked(ending: Ending, rules: &ReplyRules) -> Ending {
    if !rules.must_call || ending.status != Status::Completed || is_cut_off(&ending) {
        return ending;
    }
    let message = format!(
        "The run reached its limit {} before the model made the call that `tool_choice` asks for.",
        json!(ending.stop_reason)
    );
    Ending {
        status: Status::Failed,
        stop_reason: None,
        error: Some(Problem::new(Code::LimitReached, message)),
        ..ending
    }
}
