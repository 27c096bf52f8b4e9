//! Keeps a chat within the model's window. Older parts are summarised once, and the summary is
//! logged, so no later step reads them again.

mod history;
mod images;
mod notices;
pub mod opening;
mod part;
mod repeats;
mod results;
mod summary;
mod system;
mod transcript;

use std::sync::Arc;

use anyhow::Result;
use moratus_core::decide::{Reply, Report};
use moratus_core::fact::{ChatPosition, Compaction, Window};
use moratus_core::limits::{BYTES_PER_TOKEN, Usage};
use moratus_core::problem::{Code, Problem};
use moratus_core::run::Run;
use moratus_worker::{Attempt, WorkError};

use crate::prompt::Prompt;
use crate::provider::Model;
use history::Reader;
use part::Part;
use summary::Summary;

/// Each run in view is a read, so a chat of very short turns is compacted too.
const MAX_RUNS_IN_VIEW: usize = 100;
const RUNS_KEPT: usize = 30;

pub struct Context<'a> {
    attempt: &'a Attempt,
    model: &'a Model,
    opening: Prompt,
    compaction: Compaction,
    window_bytes: usize,
    summary: Option<Summary>,
    parts: Vec<Part>,
}

impl<'a> Context<'a> {
    pub async fn load(attempt: &'a Attempt, run: &Arc<Run>, model: &'a Model) -> Result<Self> {
        let services = &attempt.services;
        let (mut compaction, mut runs) = history::runs_in_view(services, run, false).await?;
        let mut summary: Option<Summary> = match &compaction.summary {
            Some(body) => Some(serde_json::from_value(services.bucket.open(body).await?)?),
            None => None,
        };
        // Notes on a file that has been deleted since are written again without it.
        if let Some(notes) = &summary
            && notes
                .has_deleted_file(&services.store, run.id.chat.owner())
                .await?
        {
            runs = history::runs_in_view(services, run, true).await?.1;
            (compaction.from, compaction.summary, summary) = Default::default();
        }
        let window_bytes = match &compaction.window {
            Some(found) if found.model == model.with_window() => found.bytes,
            _ => model.context_tokens * BYTES_PER_TOKEN,
        };
        let reader = Reader {
            services,
            is_small_model: model.is_small(),
            from: compaction.from,
            result_bytes: room_for_results(window_bytes),
        };
        let mut parts = reader.parts(&runs).await?;
        images::choose(&mut parts, window_bytes);
        Ok(Context {
            opening: opening::opening(
                run,
                attempt.app_tools().await?,
                attempt.functions().await?,
                model,
            ),
            parts,
            attempt,
            model,
            compaction,
            window_bytes,
            summary,
        })
    }

    /// Compacts first if the chat has outgrown its room.
    pub async fn prompt(&mut self) -> Result<Prompt, WorkError> {
        if let Some(from) = self.cut().filter(|_| !self.keeps_whole_history()) {
            self.summarise(from).await?;
        }
        let summary = self.summary.iter().map(Summary::message);
        let parts = part::messages(&self.parts);
        let run = &self.attempt.run;
        let notice = notices::before_step(run, run.steps.len(), run.limit);
        let mut messages = Vec::from_iter(summary.chain(parts).chain(notice));
        let bucket = &self.attempt.services.bucket;
        images::load(&mut messages, bucket).await?;
        Ok(self
            .opening
            .clone()
            .with(
                messages,
                &self.model.name,
                self.model.provider.rules(),
                bucket,
            )
            .await?)
    }

    pub fn shows_images(&mut self) -> bool {
        !images::suspects(&mut self.parts).is_empty()
    }

    /// Goes on without the images that the model may have refused. The step to log, if there is room
    /// for one, gives the user a row for each, and keeps them out of later prompts.
    pub async fn without_images(&mut self, why: &str) -> Result<Option<Reply>> {
        let Attempt { run, services, .. } = self.attempt;
        // What a fallback cannot see is not hidden from the chat's own model for good.
        if run.limit.is_some() || self.model.used.name != run.options.model_name() {
            let all = self.parts.iter_mut().flat_map(Part::images_mut);
            all.for_each(|image| image.hidden = Some(images::NOT_SEEN));
            return Ok(None);
        }
        self.attempt.report(Report::Unsay).await?;
        let mut calls = Vec::new();
        for (id, name) in images::suspects(&mut self.parts) {
            let flaw = Problem::new(Code::ImageNotSeen, why);
            calls.push(
                services
                    .bucket
                    .call_about(&run.id.chat, &id, &name, Some(flaw))
                    .await?,
            );
        }
        Ok(Some(Reply {
            calls,
            ..Reply::default()
        }))
    }

    /// For a chat that the model refused as too long: its real window is smaller than was set.
    /// False when only the question is left, which no compaction would shorten.
    pub async fn narrow(&mut self) -> Result<bool, WorkError> {
        if self.parts.len() == 1 || self.keeps_whole_history() {
            return Ok(false);
        }
        let refused = self.opening.bytes() + self.history_bytes();
        let window = Window {
            model: self.model.with_window(),
            bytes: self.window_bytes.min(refused) * 3 / 4,
        };
        let compaction = Compaction {
            window: Some(window),
            ..self.compaction.clone()
        };
        self.record(compaction, Usage::default())
            .await
            .map(|()| true)
    }

    fn keeps_whole_history(&self) -> bool {
        self.attempt.run.options.reply_rules.keeps_whole_history
    }

    /// What the history may take. A quarter of the window is left for the reply.
    fn room(&self) -> usize {
        let left = (self.window_bytes * 3 / 4).saturating_sub(self.opening.bytes());
        left.max(self.window_bytes / 4)
    }

    fn history_bytes(&self) -> usize {
        let summary = self
            .summary
            .as_ref()
            .map(|summary| summary.message().bytes());
        summary.unwrap_or(0) + self.parts.iter().map(Part::bytes).sum::<usize>()
    }

    /// Where the view should start, if it must move. The run's question always stays.
    fn cut(&self) -> Option<ChatPosition> {
        let room = self.room();
        // Counted, since the numbers between two runs may be another branch's.
        let questions = self
            .parts
            .iter()
            .map(|part| part.position)
            .filter(|it| it.step == 0);
        let questions = Vec::from_iter(questions);
        let runs_after = |run: u32| questions.iter().filter(|it| it.run > run).count();
        let oldest = self.parts.first()?.position.run;
        if self.history_bytes() <= room && runs_after(oldest) < MAX_RUNS_IN_VIEW {
            return None;
        }
        // Text that was left out as a repeat counts too, since it returns if its first copy is summarised.
        let size = |part: &Part| (part.position, part.bytes() + part.unrepeated_bytes);
        let sizes = Vec::from_iter(self.parts.iter().map(size));
        let kept_bytes = |from: ChatPosition| -> usize {
            sizes
                .iter()
                .filter(|(position, _)| from.keeps(*position))
                .map(|(_, bytes)| bytes)
                .sum()
        };
        let latest = self.parts.last()?.position;
        let past_end = ChatPosition {
            step: latest.step + 1,
            ..latest
        };
        let question = kept_bytes(past_end);
        // The model has not seen the latest results yet, so they may take more of the room.
        let fits = |from: &ChatPosition| match *from == latest {
            true => kept_bytes(*from) <= room.max(question + self.window_bytes / 3),
            false => kept_bytes(*from) <= room / 3 && runs_after(from.run) <= RUNS_KEPT,
        };
        let from = sizes
            .iter()
            .map(|(position, _)| *position)
            .find(fits)
            .unwrap_or(past_end);
        sizes
            .iter()
            .any(|(position, _)| !from.keeps(*position))
            .then_some(from)
    }

    async fn summarise(&mut self, from: ChatPosition) -> Result<(), WorkError> {
        // A question that stays is shown too, since it says what its steps were for.
        let older = Vec::from_iter(self.parts.iter().filter(|part| part.position < from));
        let (summary, usage) = Summary::write(
            self.attempt,
            self.model,
            self.summary.as_ref(),
            &older,
            self.window_bytes / 2,
            self.room() / 3,
        )
        .await?;
        let (bucket, chat) = (&self.attempt.services.bucket, &self.attempt.run.id.chat);
        let summary = Some(bucket.keep(chat, serde_json::json!(summary)).await?);
        self.record(
            Compaction {
                from,
                summary,
                ..self.compaction.clone()
            },
            usage,
        )
        .await
    }

    async fn record(&mut self, compaction: Compaction, usage: Usage) -> Result<(), WorkError> {
        let run = self
            .attempt
            .report(Report::Compacted(compaction.clone(), usage))
            .await?;
        if run.compaction.as_deref() != Some(&compaction) {
            // The step is no longer ours, so this failure is not logged either.
            return Err(Problem::new(Code::Cancelled, "The step was taken over.").into());
        }
        *self = Context::load(self.attempt, &run, self.model).await?;
        Ok(())
    }
}

/// What the results of one step may take of a window.
pub fn room_for_results(window_bytes: usize) -> usize {
    window_bytes / 4
}
