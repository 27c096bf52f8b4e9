//! Stores what an admitted run needs, and writes its first entry.

use std::collections::HashSet;
use std::sync::Arc;

use bytes::Bytes;
use futures::future::try_join_all;
use moratus_core::decide::Prompt;
use moratus_core::fact::CallDetails;
use moratus_core::ids::{Owner, RunId};
use moratus_core::options::{ImportedMessage, Options};
use moratus_core::output::File;
use moratus_core::run::Run;
use moratus_core::text::one_line;
use moratus_http::{ApiError, visible_chat};
use moratus_store::bucket::Bucket;
use moratus_store::{NewRun, Started, random};
use serde_json::{Value, json};

use crate::idempotency::Idempotency;
use crate::place::busy;
use crate::uploads::described;
use crate::{Admission, Admitted, Place, key_conflict};

pub const MAX_ATTACHMENTS: usize = 20;
const TITLE_CHARS: usize = 100;

pub struct RunStart<'a> {
    pub owner: &'a Owner,
    pub place: Option<Place>,
    pub admitted: Admitted,
    /// What a new chat's title is made from.
    pub subject: String,
    pub question: Question,
    pub attachments: Vec<Attachment>,
    pub history: Vec<ImportedMessage>,
    /// For [`Options::request`].
    pub request: Option<Value>,
    pub idempotency: Option<&'a Idempotency>,
}

pub enum Question {
    Input(String),
    Call { name: String, arguments: Value },
}

pub enum Attachment {
    Id(String),
    /// It came with the request, in which it is the `nth` such.
    Sent {
        nth: usize,
        name: String,
        bytes: Bytes,
    },
}

impl Admission {
    pub async fn start_run(&self, start: RunStart<'_>) -> Result<Arc<Run>, ApiError> {
        let RunStart {
            owner,
            place,
            attachments,
            ..
        } = start;
        self.ensure_quota_left(owner).await?;
        let ids = attachments.iter().filter_map(|it| match it {
            Attachment::Id(id) => Some(id.clone()),
            Attachment::Sent { .. } => None,
        });
        let named = self.files(owner, "/attachments", ids.collect()).await?;
        let (id, services) = match &place {
            Some(Place { latest, .. }) => (
                latest.id.chat.run(latest.id.number + 1),
                self.services.clone(),
            ),
            None => (random::chat_id(owner).run(1), self.services.for_start()),
        };
        let bucket = &services.bucket;
        let mut options = start.admitted.kept_in(bucket, &id.chat).await?;
        attach(&mut options, attachments, &named, &id, bucket).await?;
        if !start.history.is_empty() {
            options.history = Some(bucket.keep(&id.chat, json!(start.history)).await?);
        }
        if let Some(request) = start.request {
            options.request = Some(bucket.keep(&id.chat, request).await?);
        }
        if let Some(place) = &place {
            options = place.link(&services.store, options).await?;
        }
        let (chat, allowance) = (id.chat.to_string(), self.allowance.of(owner));
        let new = NewRun {
            receipt: start.idempotency.map(|key| key.receipt(&id)),
            prompt: prompt(start.question, &options.attachments, &id, bucket).await?,
            title: one_line(&start.subject, TITLE_CHARS),
            id,
            options,
            parents_index: place.and_then(|it| it.parent?.options.source_index.clone()),
            max_active_runs: allowance.max_active_runs,
            max_writes_per_minute: allowance.max_writes_per_minute,
        };
        match services.store.start(new).await? {
            Started::Yes(run) => Ok(run),
            Started::KeyTaken => Err(key_conflict()),
            Started::TooManyWrites => Err(allowance.too_many_writes()),
            Started::TooManyActive => Err(allowance.too_many_active()),
            Started::ChatChanged => {
                visible_chat(&services.store, owner, &chat).await?;
                Err(busy())
            }
        }
    }
}

/// In the request's order, and each once.
async fn attach(
    options: &mut Options,
    attachments: Vec<Attachment>,
    named: &[File],
    run: &RunId,
    bucket: &Bucket,
) -> anyhow::Result<()> {
    for attachment in attachments {
        options.attachments.extend(match attachment {
            Attachment::Id(id) => named.iter().find(|it| it.id == id).cloned(),
            Attachment::Sent { nth, name, bytes } => {
                let file = described(run.sent_file_id(nth), &name, bytes.len() as u64);
                options
                    .sent_files
                    .insert(file.id.clone(), bucket.put(&run.chat, bytes).await?);
                Some(file)
            }
        });
    }
    let mut seen = HashSet::new();
    options.attachments.retain(|it| seen.insert(it.id.clone()));
    Ok(())
}

async fn prompt(
    question: Question,
    files: &[File],
    run: &RunId,
    bucket: &Bucket,
) -> anyhow::Result<Prompt> {
    Ok(match question {
        Question::Input(input) if files.is_empty() => Prompt::Input(input),
        Question::Input(input) => {
            let reads = files
                .iter()
                .map(|it| bucket.call_about(&run.chat, &it.id, &it.name, None));
            Prompt::WithFiles(input, try_join_all(reads).await?)
        }
        Question::Call { name, arguments } => {
            let call = bucket.new_call(&run.chat, &name, arguments, CallDetails::default());
            Prompt::Direct(call.await?.into())
        }
    })
}
