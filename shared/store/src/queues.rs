//! Sends messages. A function knows only the queues that its settings name.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_sqs::Client;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::json::digest;
use moratus_core::message::Outgoing;
use serde_json::json;

use crate::Settings;

const SETTING_PREFIX: &str = "MORATUS_QUEUE_";
const MAX_DELAY_SECONDS: i32 = 900;
const SENDS_AT_ONCE: usize = 16;

/// The setting that holds a queue's URL.
pub fn setting_for(queue: &str) -> String {
    format!("{SETTING_PREFIX}{}", queue.to_uppercase().replace('-', "_"))
}

#[derive(Clone)]
pub struct Queues {
    client: Client,
    urls: Arc<HashMap<String, String>>,
}

impl Queues {
    pub(crate) fn new(aws: &SdkConfig, settings: &Settings) -> Queues {
        let names = settings
            .names()
            .filter(|name| name.starts_with(SETTING_PREFIX));
        let urls =
            names.filter_map(|name| Some((name.to_owned(), settings.text(name)?.to_owned())));
        Queues {
            client: Client::new(aws),
            urls: Arc::new(urls.collect()),
        }
    }

    pub async fn send(&self, messages: Vec<Outgoing>) -> Result<()> {
        let sends = stream::iter(messages).map(|message| self.send_one(message));
        sends.buffer_unordered(SENDS_AT_ONCE).try_collect().await
    }

    /// SQS keeps one group's backlog from delaying the others. An owner's batches are a group apart
    /// from that owner's chats.
    pub async fn send_one(&self, outgoing: Outgoing) -> Result<()> {
        let group = json!([outgoing.message.owner(), outgoing.is_background]);
        self.client
            .send_message()
            .message_group_id(digest(&group))
            .queue_url(self.url(&outgoing.queue)?)
            .message_body(json!(outgoing.message).to_string())
            .delay_seconds(whole_seconds(outgoing.delay).min(MAX_DELAY_SECONDS))
            .send()
            .await
            .with_context(|| format!("sending to the {} queue", outgoing.queue))?;
        Ok(())
    }

    /// Makes a received message come back after this long, unless it is acknowledged first.
    pub async fn hide(&self, queue: &str, receipt: &str, duration: Duration) -> Result<()> {
        self.client
            .change_message_visibility()
            .queue_url(self.url(queue)?)
            .receipt_handle(receipt)
            .visibility_timeout(whole_seconds(duration))
            .send()
            .await
            .context("changing a message's visibility")?;
        Ok(())
    }

    fn url(&self, queue: &str) -> Result<&String> {
        let setting = setting_for(queue);
        self.urls
            .get(&setting)
            .with_context(|| format!("{setting} is not set"))
    }
}

fn whole_seconds(duration: Duration) -> i32 {
    duration
        .as_millis()
        .div_ceil(1000)
        .try_into()
        .unwrap_or(i32::MAX)
}
