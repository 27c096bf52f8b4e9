//! Typed reads of the one table. Reads by key are strongly consistent and follow every page.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use aws_config::SdkConfig;
use aws_sdk_dynamodb::Client;
use aws_sdk_dynamodb::operation::query::builders::QueryFluentBuilder;
use aws_sdk_dynamodb::types::AttributeValue;
use moratus_core::ids::{ChatId, Owner};
use moratus_core::time::Time;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Every row carries this. Raise it, and read the older ones, when a stored shape changes.
pub(super) const FORMAT_VERSION: u32 = 2;
pub(super) const FORMAT_ATTRIBUTE: &str = "format_version";
pub const TTL_ATTRIBUTE: &str = "expires_at";

/// A sparse secondary index with a text partition key and a number as its sort key.
pub struct Index {
    pub name: &'static str,
    pub partition: &'static str,
    pub sort: &'static str,
}

pub(super) const LISTING: Index = Index {
    name: "listing",
    partition: "listed_under",
    sort: "updated_at",
};
pub(super) const DUE: Index = Index {
    name: "due",
    partition: "due_for",
    sort: "due_at",
};
/// Spreads each kind of row over partitions of the due index. It may be raised, never lowered.
pub(super) const SHARDS: u32 = 8;
pub const INDEXES: [Index; 2] = [LISTING, DUE];

pub(super) type Item = HashMap<String, AttributeValue>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Key {
    pub pk: String,
    pub sk: String,
}

impl Key {
    /// The partition holds the owner, so no read can reach another owner's chat.
    pub fn in_chat(chat: &ChatId, sk: impl Into<String>) -> Key {
        let (pk, sk) = (format!("{chat}#{}", chat.owner()), sk.into());
        Key { pk, sk }
    }

    pub fn in_owner(owner: &Owner, sk: impl Into<String>) -> Key {
        let (pk, sk) = (format!("owner#{owner}"), sk.into());
        Key { pk, sk }
    }

    pub fn item(&self) -> Item {
        HashMap::from([("pk".into(), text(&self.pk)), ("sk".into(), text(&self.sk))])
    }
}

pub(super) fn text(value: impl ToString) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

pub(super) fn number(value: impl ToString) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

#[derive(Clone)]
pub(super) struct Table {
    pub client: Client,
    pub name: String,
}

impl Table {
    pub fn new(aws: &SdkConfig, name: &str) -> Table {
        Table {
            client: Client::new(aws),
            name: name.to_owned(),
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, key: &Key) -> Result<Option<T>> {
        let request = self.client.get_item().table_name(&self.name);
        let request = request.set_key(Some(key.item())).consistent_read(true);
        let reply = request.send().await.context("reading the table")?;
        reply.item.map(decode).transpose()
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
    pub fn indexed(&self, index: &Index, partition: &str, until: u64) -> QueryFluentBuilder {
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
}

pub(super) async fn all<T: DeserializeOwned>(query: QueryFluentBuilder) -> Result<Vec<T>> {
    let items = query.into_paginator().items().send().try_collect().await;
    items
        .context("querying the table")?
        .into_iter()
        .map(decode)
        .collect()
}

/// Follows pages until the query's filter lets a row through.
pub(super) async fn first_match<T: DeserializeOwned>(
    query: QueryFluentBuilder,
) -> Result<Option<T>> {
    let item = query.into_paginator().items().send().try_next().await;
    item.context("querying the table")?.map(decode).transpose()
}

/// Up to `count` rows. They must be small enough to fit in DynamoDB's one page of 1 MB.
pub(super) async fn first<T: DeserializeOwned>(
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

pub(super) fn due_partition(kind: &str, shard: u32) -> String {
    format!("{kind}#{}", shard % SHARDS)
}

impl Table {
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
    pub async fn due<T: DeserializeOwned>(&self, kind: &str, until: u64) -> Result<Vec<T>> {
        let shards =
            (0..SHARDS).map(|shard| all(self.indexed(&DUE, &due_partition(kind, shard), until)));
        Ok(futures::future::try_join_all(shards)
            .await?
            .into_iter()
            .flatten()
            .collect())
    }
}
