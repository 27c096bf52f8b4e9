//! Typed reads of the one table. Reads by key are strongly consistent and follow every page.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use aws_config::SdkConfig;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::query::builders::QueryFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, future};
use moratus_core::ids::{BatchId, ChatId, Owner};
use moratus_core::time::Time;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::outage::send_until;

/// Every row carries this. Raise it, and read the older ones, when a stored shape changes.
pub(crate) const FORMAT_VERSION: u32 = 3;
pub(crate) const FORMAT_ATTRIBUTE: &str = "format_version";
pub const TTL_ATTRIBUTE: &str = "expires_at";

/// A sparse secondary index with a text partition key and a number as its sort key.
pub struct Index {
    pub name: &'static str,
    pub partition: &'static str,
    pub sort: &'static str,
}

pub(crate) const LISTING: Index = Index {
    name: "listing",
    partition: "listed_under",
    sort: "updated_at",
};
pub(crate) const DUE: Index = Index {
    name: "due",
    partition: "due_for",
    sort: "due_at",
};
/// Spreads each kind of row over partitions of the due index. It may be raised, never lowered.
pub(crate) const SHARDS: u32 = 8;
pub const INDEXES: [Index; 2] = [LISTING, DUE];

pub(crate) type Item = HashMap<String, AttributeValue>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Key {
    pub pk: String,
    pub sk: String,
}

impl Key {
    /// The partition holds the owner, so no read can reach another owner's chat.
    pub fn in_chat(chat: &ChatId, sk: impl Into<String>) -> Key {
        let (pk, sk) = (format!("{chat}#{}", chat.owner()), sk.into());
        Key { pk, sk }
    }

    pub fn of_batch(id: &BatchId) -> Key {
        Key::in_chat(&id.0, "batch")
    }

    pub fn in_owner(owner: &Owner, sk: impl Into<String>) -> Key {
        let (pk, sk) = (format!("owner#{owner}"), sk.into());
        Key { pk, sk }
    }

    pub(crate) fn item(&self) -> Item {
        HashMap::from([("pk".into(), text(&self.pk)), ("sk".into(), text(&self.sk))])
    }
}

pub fn text(value: impl ToString) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

pub fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

#[derive(Clone)]
pub struct Table {
    pub(crate) client: Client,
    pub(crate) name: String,
    pub(crate) retries_until: Time,
}

impl Table {
    pub(crate) fn new(aws: &SdkConfig, name: &str) -> Table {
        Table {
            client: Client::new(aws),
            name: name.to_owned(),
            retries_until: Time::default(),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<T>> {
        let request = self.client.get_item().table_name(&self.name);
        let request = request.set_key(Some(key.item())).consistent_read(true);
        let reply = send_until(self.retries_until, || request.clone().send()).await;
        reply
            .context("reading the table")?
            .item
            .map(decode)
            .transpose()
    }

    /// The rows of one partition from `first` to the sort key `last`, both included.
    pub fn between(&self, first: &Key, last: &str) -> QueryFluentBuilder {
        self.client
            .query()
            .table_name(&self.name)
            .consistent_read(true)
            .key_condition_expression("pk = :pk AND sk BETWEEN :first AND :last")
            .expression_attribute_values(":pk", text(&first.pk))
            .expression_attribute_values(":first", text(&first.sk))
            .expression_attribute_values(":last", text(last))
    }

    /// The rows of an index partition whose sort key is at most `until`.
    pub(crate) fn indexed(&self, index: &Index, partition: &str, until: u64) -> QueryFluentBuilder {
        let condition = format!(
            "{} = :partition AND {} <= :until",
            index.partition, index.sort
        );
        self.client
            .query()
            .table_name(&self.name)
            .index_name(index.name)
            .key_condition_expression(condition)
            .expression_attribute_values(":partition", text(partition))
            .expression_attribute_values(":until", number(until))
    }

    pub async fn all<T: DeserializeOwned>(&self, query: QueryFluentBuilder) -> Result<Vec<T>> {
        let send = || query.clone().into_paginator().items().send().try_collect();
        let items = send_until(self.retries_until, send).await;
        let items = items.context("querying the table")?;
        items.into_iter().map(decode).collect()
    }

    /// Up to `count` rows of a listing, newest first, past the one that was listed at `after`.
    pub async fn listed<T: DeserializeOwned>(
        &self,
        listing: &str,
        after: Option<(Time, Key)>,
        count: usize,
    ) -> Result<Vec<T>> {
        let start = after.map(|(listed_at, key)| {
            let mut start = key.item();
            start.insert(LISTING.partition.into(), text(listing));
            start.insert(LISTING.sort.into(), number(listed_at.0));
            start
        });
        let query = self.indexed(&LISTING, listing, u64::MAX);
        let query = query.scan_index_forward(false);
        first(query.set_exclusive_start_key(start), count).await
    }

    /// Read from an index, so it may lag: whoever acts on a row checks it again.
    pub fn due<T: DeserializeOwned + Send + 'static>(&self, kind: &str, until: Time) -> Rows<T> {
        let shard = |shard| self.indexed(&DUE, &due_partition(kind, shard), until.0);
        stream::select_all((0..SHARDS).map(shard).map(readable)).boxed()
    }
}

/// Read a page at a time.
pub type Rows<T> = BoxStream<'static, Result<T>>;

/// Skips a row that cannot be read, as after a rollback, so that it holds up no other.
pub(crate) fn readable<T: DeserializeOwned + Send + 'static>(query: QueryFluentBuilder) -> Rows<T> {
    let items = query.into_paginator().items().send();
    let items = stream::unfold(items, |mut items| async {
        Some((items.next().await?, items))
    });
    let read = |item: Item| {
        let partition = item.get("pk").and_then(|key| key.as_s().ok()).cloned();
        let row = decode(item).ok();
        if row.is_none() {
            // The rest of the key is the owner, and an error may quote the row.
            let chat = partition.as_deref().and_then(|key| key.split('#').next());
            tracing::error!(chat, "skipped a row that this release cannot read");
        }
        row
    };
    let rows = items.filter_map(move |item| {
        future::ready(item.context("querying the table").map(read).transpose())
    });
    rows.boxed()
}

/// Follows pages until the query's filter lets a row through.
pub(crate) async fn first_match<T: DeserializeOwned>(
    query: QueryFluentBuilder,
) -> Result<Option<T>> {
    let item = query.into_paginator().items().send().try_next().await;
    item.context("querying the table")?.map(decode).transpose()
}

/// Up to `count` rows. They must be small enough to fit in DynamoDB's one page of 1 MB.
pub(crate) async fn first<T: DeserializeOwned>(
    query: QueryFluentBuilder,
    count: usize,
) -> Result<Vec<T>> {
    let reply = query.limit(count.try_into()?).send().await;
    let items = reply
        .context("querying the table")?
        .items
        .unwrap_or_default();
    items.into_iter().map(decode).collect()
}

fn decode<T: DeserializeOwned>(item: Item) -> Result<T> {
    let version = item
        .get(FORMAT_ATTRIBUTE)
        .and_then(|value| value.as_n().ok()?.parse::<u32>().ok());
    ensure!(
        version.is_some_and(|version| version <= FORMAT_VERSION),
        "a stored record was written by a newer release of Moratus"
    );
    Ok(serde_dynamo::from_item(item)?)
}

pub fn due_partition(kind: &str, shard: u32) -> String {
    format!("{kind}#{}", shard % SHARDS)
}
