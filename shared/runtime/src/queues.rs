//! Sends nudges. A function knows only the queues that its settings name.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_sqs::Client;
use futures::{StreamExt, TryStreamExt, stream};
use moratus_core::json::digest;
use moratus_core::run::Dispatch;
use moratus_core::work::Errand;
use serde_json::{Value, json};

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

    pub async fn send(&self, dispatches: Vec<Dispatch>) -> Result<()> {
        let sends = stream::iter(dispatches).map(|dispatch| self.send_one(dispatch));
        sends.buffer_unordered(SENDS_AT_ONCE).try_collect().await
    }

    /// Batches are a group apart, so that they do not delay their own owner's chats either.
    async fn send_one(&self, dispatch: Dispatch) -> Result<()> {
        let group = json!([dispatch.nudge.run.chat.owner(), dispatch.is_background]);
        self.post(
            &dispatch.queue,
            json!(dispatch.nudge),
            &group,
            dispatch.delay,
        )
        .await
    }

    pub async fn send_errand(&self, errand: &Errand, delay: Duration) -> Result<()> {
        self.post(errand.queue(), json!(errand), &json!(errand.owner()), delay)
            .await
    }

    /// SQS keeps one group's backlog from delaying the others.
    async fn post(&self, queue: &str, body: Value, group: &Value, delay: Duration) -> Result<()> {
        self.client
            .send_message()
            .message_group_id(digest(group))
            .queue_url(self.url(queue)?)
            .message_body(body.to_string())
            .delay_seconds(whole_seconds(delay).min(MAX_DELAY_SECONDS))
            .send()
            .await
            .with_context(|| format!("sending to the {queue} queue"))?;
        Ok(())
    }

    /// Makes a received message come back after this long, unless it is acknowledged first.
    pub(crate) async fn hide(&self, queue: &str, receipt: &str, duration: Duration) -> Result<()> {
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
