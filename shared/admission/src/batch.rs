//! The start of a batch.

use std::num::NonZeroU64;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use moratus_batches::{Batch, BatchSettings, BatchStarted, ITEMS_PER_PAGE, Item, MAX_ITEMS, Plan};
use moratus_core::file_name::file_name;
use moratus_core::ids::{BatchId, ChatId, Owner};
use moratus_core::json::digest;
use moratus_core::locale::Locale;
use moratus_core::message::Outgoing;
use moratus_core::problem::Code;
use moratus_http::{ApiError, take_fields};
use moratus_sheet::Sheet;
use moratus_store::{clock, random};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::dry_run::DryRun;
use crate::fields::{self, Field};
use crate::listed::Listed;
use crate::source::{FileFields, List, Source};
use crate::{Admission, Admitted, RequestContext};

const PAGES_AT_ONCE: usize = 16;

pub struct BatchRequest {
    pub json: Map<String, Value>,
    pub source: Source,
    /// Requests with the same key start one batch.
    pub key: Option<String>,
    /// For options that name none.
    pub locale: Option<Locale>,
}

pub enum BatchStart {
    Batch(Box<Batch>),
    DryRun(DryRun),
}

#[derive(Deserialize, JsonSchema)]
pub struct ItemFields {
    #[schemars(required, length(min = 1, max = MAX_ITEMS))]
    items: Option<Vec<Listed>>,

    dry_run: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
pub struct BatchFields {
    /// Names its result files.
    name: Option<String>,
    concurrency: Option<NonZeroU64>,
    max_total_tokens: Option<NonZeroU64>,
    /// Runs only so many rows, from the top.
    limit: Option<NonZeroU64>,
    /// In place of `output_schema`.
    fields: Option<Vec<Field>>,
}

pub fn key_conflict() -> ApiError {
    let message = "This `Idempotency-Key` was already used with a different body.";
    ApiError::new(Code::IdempotencyConflict, message)
}

impl Admission {
    /// `admit` is the caller's own last check, which neither a repeat nor a dry run meets.
    pub async fn begin_batch(
        &self,
        owner: &Owner,
        request: BatchRequest,
        admit: impl Future<Output = Result<(), ApiError>>,
    ) -> Result<BatchStart, ApiError> {
        let BatchRequest {
            mut json,
            source,
            key,
            locale,
        } = request;
        let request_digest = digest(&json!([json, source.identity()]));
        // Objects are stored under the id alone, so no two owners may derive the same.
        let seeds = key
            .iter()
            .flat_map(|key| [json!(["batch", owner, key]), json!(["batch", key])]);
        let ids = Vec::from_iter(seeds.map(|seed| BatchId(ChatId::derived(owner, &seed))));
        // The second is what format 2 derived.
        for id in &ids {
            if let Some(first) = self.first_batch(id, &request_digest).await? {
                return Ok(first);
            }
        }
        let id = ids
            .into_iter()
            .next()
            .unwrap_or_else(|| BatchId(random::chat_id(owner)));
        let given: ItemFields = take_fields(&mut json, &["items", "dry_run"])?;
        if let Source::File { name, .. } = &source {
            let stem = name
                .rsplit_once('.')
                .map_or(name.as_str(), |(stem, _)| stem);
            json.entry("name").or_insert(stem.into());
        }
        let mut asked = json.clone();
        let own: BatchFields = take_fields(
            &mut json,
            &["name", "concurrency", "max_total_tokens", "limit", "fields"],
        )?;
        let file = FileFields::take(&mut json, given.dry_run == Some(true))?;
        if let Some(fields) = own.fields {
            let other = json.insert("output_schema".into(), fields::schema(fields)?);
            if other.is_some_and(|it| !it.is_null()) {
                return Err(ApiError::invalid_field(
                    "/fields",
                    "cannot be given with `output_schema`",
                ));
            }
        }
        let admitted = self
            .options(
                owner,
                json,
                RequestContext {
                    locale,
                    is_batch: true,
                    ..RequestContext::default()
                },
            )
            .await?;
        let (List { lineage, mut sheet }, retried) =
            source.read(given.items, file, admitted.locale()).await?;
        let limit = own.limit.map_or(usize::MAX, |it| it.get() as usize);
        let limited = sheet
            .items
            .get(..limit)
            .filter(|_| limit < sheet.items.len());
        let runnable = sheet.items.iter().filter(|it| it.flaw.is_none()).count() as u32;
        let whole_slots = limited.map(|_| runnable);
        let chosen = retried.or(limited.map(<[Item]>::to_vec));
        let whole = chosen.map(|chosen| std::mem::replace(&mut sheet.items, chosen));
        if given.dry_run == Some(true) {
            return Ok(BatchStart::DryRun(DryRun::of(sheet, admitted.locale())));
        }
        admit.await?;
        let lower =
            |asked: Option<NonZeroU64>, most: u64| asked.map_or(most, |n| n.get().min(most));
        let name = file_name(own.name.as_deref().unwrap_or("batch"), "");
        let settings = BatchSettings {
            name: name.trim_end_matches('.').to_owned(),
            request_digest,
            locale: admitted.locale(),
            concurrency: lower(own.concurrency, self.allowance.max_batch_concurrency) as u32,
            max_total_tokens: lower(own.max_total_tokens, self.allowance.max_batch_tokens),
            lineage,
            whole_slots,
            warnings: std::mem::take(&mut sheet.warnings),
        };
        asked.entry("locale").or_insert(json!(locale));
        self.store_batch(id, settings, admitted, asked, sheet, whole)
            .await
    }

    async fn first_batch(
        &self,
        id: &BatchId,
        request_digest: &str,
    ) -> Result<Option<BatchStart>, ApiError> {
        match self.batches.hold(id).await?.map(|held| held.batch) {
            None => Ok(None),
            Some(first) if first.request_digest != request_digest => Err(key_conflict()),
            Some(first) if first.deleted_at.is_some() => Err(ApiError::not_found("batch")),
            Some(first) => Ok(Some(self.announce(first).await)),
        }
    }

    async fn store_batch(
        &self,
        id: BatchId,
        settings: BatchSettings,
        admitted: Admitted,
        asked: Map<String, Value>,
        mut sheet: Sheet,
        whole: Option<Vec<Item>>,
    ) -> Result<BatchStart, ApiError> {
        let (bucket, home) = (&self.services.for_start().bucket, &id.0);
        let slots_before = give_slots(&mut sheet.items);
        let put = |items: &[Item]| {
            let pages = Vec::from_iter(
                items
                    .chunks(ITEMS_PER_PAGE)
                    .map(|page| json!(page).to_string()),
            );
            let puts = stream::iter(pages).map(|page| bucket.put(home, page.into()));
            puts.buffered(PAGES_AT_ONCE).try_collect::<Vec<String>>()
        };
        let mut options = admitted.kept_in(bucket, home).await?;
        // The batch is announced, and not its every item.
        let webhook_url = options.webhook_url.take();
        options.is_announced = false;
        let plan = Plan {
            options,
            asked,
            webhook_url,
            columns: sheet.columns,
            pages: put(&sheet.items).await?,
            list: match whole {
                Some(whole) => Some(put(&whole).await?),
                None => None,
            },
            slots_before,
        };
        let key = bucket.put(home, json!(plan).to_string().into()).await?;
        let batch = Batch::new(id, settings, key, &sheet.items, clock::now());
        let most = self.allowance.max_active_batches;
        match self.batches.start(&batch, most).await? {
            BatchStarted::Yes => {
                // The batch's first step does so too.
                self.batches.note_retry(&batch).await.ok();
                Ok(self.announce(batch).await)
            }
            BatchStarted::Taken => {
                let first = self.first_batch(&batch.id, &batch.request_digest).await?;
                first.ok_or_else(|| ApiError::not_found("batch"))
            }
            BatchStarted::TooMany => {
                bucket
                    .delete([plan.pages, plan.list.unwrap_or_default(), vec![batch.plan]].concat())
                    .await?;
                let message = format!("At most {most} batches may be running at once.");
                Err(ApiError::new(Code::RateLimited, message).retry_after(Duration::from_secs(60)))
            }
        }
    }

    /// The batch is safe in the table, so if this message is lost `sweep` sends another.
    async fn announce(&self, batch: Batch) -> BatchStart {
        let message = Outgoing::whole_batch(&batch.id);
        if let Err(error) = self.services.queues.send_one(message).await {
            tracing::warn!(batch = %batch.id, error = format!("{error:#}"), "a message is left to sweep");
        }
        BatchStart::Batch(batch.into())
    }
}

/// Numbers the items that can run, and gives how many come before each page.
fn give_slots(items: &mut [Item]) -> Vec<u32> {
    let mut slots = 0..;
    let before = items.chunks_mut(ITEMS_PER_PAGE).map(|page| {
        let before = slots.start;
        for item in page.iter_mut().filter(|item| item.flaw.is_none()) {
            item.slot = slots.next();
        }
        before
    });
    before.collect()
}
