//! Files and large values in S3. A key starts with its chat's or its upload's id, so that can be purged.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use aws_config::SdkConfig;
use aws_sdk_s3::Client;
use aws_sdk_s3::types::{Delete, ObjectIdentifier};
use bytes::Bytes;
use moratus_core::ids::{ChatId, Owner};
use moratus_core::output::Body;
use moratus_core::time::Time;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::orphans::Marker;
use crate::outage::send_until;
use crate::random;

/// A value up to this size is cheaper to keep in the log.
const INLINE_BYTES: usize = 2048;
const CACHED_BYTES: u64 = 16 << 20;

#[derive(Clone)]
pub struct Bucket {
    pub(crate) client: Client,
    pub(crate) name: String,
    pub(crate) retries_until: Time,
    pub(crate) marker: Option<Arc<Marker>>,
    /// Every step of a run reads the same results again, and an object never changes.
    recent: Arc<Cache<String, Bytes, Length>>,
}

#[derive(Clone)]
struct Length;

impl Weighter<String, Bytes> for Length {
    fn weight(&self, key: &String, bytes: &Bytes) -> u64 {
        (key.len() + bytes.len()) as u64
    }
}

impl Bucket {
    pub(crate) fn new(aws: &SdkConfig, name: &str) -> Bucket {
        let config = aws_sdk_s3::config::Builder::from(aws)
            .force_path_style(aws.endpoint_url().is_some())
            .build();
        Bucket {
            client: Client::from_conf(config),
            name: name.to_owned(),
            retries_until: Time::default(),
            marker: None,
            recent: Arc::new(Cache::with_weighter(100, CACHED_BYTES, Length)),
        }
    }

    pub async fn keep(&self, chat: &ChatId, value: Value) -> Result<Body> {
        let json = value.to_string();
        if json.len() <= INLINE_BYTES {
            return Ok(Body::Inline(value));
        }
        Ok(Body::Stored(self.put(chat, json.into()).await?))
    }

    pub async fn open(&self, body: &Body) -> Result<Value> {
        match body {
            Body::Inline(value) => Ok(value.clone()),
            Body::Stored(key) => Ok(serde_json::from_slice(&self.get(key).await?)?),
        }
    }

    /// Empty if there is none.
    pub async fn open_list<T: DeserializeOwned>(&self, body: Option<&Body>) -> Result<Vec<T>> {
        match body {
            Some(body) => Ok(serde_json::from_value(self.open(body).await?)?),
            None => Ok(Vec::new()),
        }
    }

    pub async fn put(&self, chat: &ChatId, bytes: Bytes) -> Result<String> {
        if let Some(marker) = &self.marker {
            Box::pin(marker.mark(chat)).await?;
        }
        let key = new_key(chat);
        self.put_at(&key, bytes).await.map(|()| key)
    }

    pub async fn get(&self, key: &str) -> Result<Bytes> {
        if let Some(bytes) = self.recent.get(key) {
            return Ok(bytes);
        }
        let request = self.client.get_object().bucket(&self.name).key(key);
        let object = send_until(self.retries_until, || request.clone().send()).await;
        let object = object.context("reading from the bucket")?;
        let bytes = object.body.collect().await?.into_bytes();
        self.recent.insert(key.to_owned(), bytes.clone());
        Ok(bytes)
    }

    pub async fn purge(&self, chat: &ChatId) -> Result<()> {
        self.purge_folder(&format!("{chat}/")).await
    }

    /// The lists that an owner put in the bucket, and all that the outbox has for them.
    pub async fn purge_boxes(&self, owner: &Owner) -> Result<()> {
        for name in ["inbox", "lists", "outbox"] {
            self.purge_folder(&format!("{name}/{}/", owner.folder()))
                .await?;
        }
        Ok(())
    }

    pub async fn purge_folder(&self, prefix: &str) -> Result<()> {
        let list = self.client.list_objects_v2().bucket(&self.name);
        let mut pages = list.prefix(prefix).into_paginator().send();
        while let Some(page) = pages.try_next().await.context("listing the bucket")? {
            let objects = page.contents.into_iter().flatten();
            self.delete(objects.filter_map(|object| object.key).collect())
                .await?;
        }
        Ok(())
    }

    /// Takes up to 1,000 keys.
    pub async fn delete(&self, keys: Vec<String>) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let objects = keys
            .into_iter()
            .map(|key| ObjectIdentifier::builder().key(key).build());
        let delete = Delete::builder().set_objects(Some(objects.collect::<Result<_, _>>()?));
        let request = self
            .client
            .delete_objects()
            .bucket(&self.name)
            .delete(delete.build()?);
        let reply = request.send().await.context("deleting from the bucket")?;
        ensure!(reply.errors().is_empty(), "some objects were not deleted");
        Ok(())
    }
}

/// Never used twice, so a superseded attempt cannot overwrite another's work.
pub(crate) fn new_key(chat: &ChatId) -> String {
    format!("{chat}/{}", random::token())
}
