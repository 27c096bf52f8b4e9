//! Posts a request and reads its reply as server-sent events, which three providers have in common.

use std::pin::pin;

use anyhow::{Context, Result};
use bytes::Bytes;
use futures::{Stream, StreamExt, future};
use moratus_core::decide::Failure;
use moratus_core::json::parse;
use moratus_core::limits::Usage;
use moratus_egress::{operator_client, retry_after, wait_asked};
use moratus_store::Settings;
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use sse_stream::SseStream;
use url::Url;

use super::{Completion, MAX_SILENCE, Sink, errors};

/// About a quarter of a million tokens, each in a chunk of its own.
const MAX_STREAM_BYTES: usize = 64 << 20;

/// Gathers a stream's events into one reply.
pub trait Assembler: Default + Send {
    /// Returns the event's text.
    fn add(&mut self, event: &Value) -> Result<String, Failure>;

    /// The bytes that the model has written, and what the server has counted, so far.
    fn spent(&self) -> (usize, Option<Usage>);

    /// Ends the reply for this reason, unless it has one.
    fn stop(&mut self, reason: &str);

    /// Fails unless the stream said that it was complete.
    fn finish(self) -> Result<Completion, Failure>;
}

pub struct Endpoint {
    client: Client,
    url: Url,
    pub key: Option<String>,
}

impl Endpoint {
    /// `maker` is the base URL that needs a key and is used when none is set.
    pub fn new(settings: &Settings, path: &str, maker: Option<&str>) -> Result<Endpoint> {
        let key = settings.key("MORATUS_MODEL_KEY")?;
        let url = match settings.endpoint("MORATUS_MODEL_URL", path)? {
            Some(url) => url,
            None => {
                let base = maker
                    .context("MORATUS_MODEL_URL is not set, and the `chat` provider needs it")?;
                key.as_ref()
                    .context("MORATUS_MODEL_KEY is not set, and this provider needs it")?;
                format!("{base}/{path}").parse()?
            }
        };
        let client = operator_client(&url).read_timeout(MAX_SILENCE).build()?;
        Ok(Endpoint { client, url, key })
    }

    pub fn post(&self, body: &Value) -> RequestBuilder {
        self.client.post(self.url.clone()).json(body)
    }

    pub fn post_with_bearer(&self, body: &Value) -> RequestBuilder {
        match &self.key {
            Some(key) => self.post(body).bearer_auth(key),
            None => self.post(body),
        }
    }
}

pub async fn complete<A: Assembler>(
    request: RequestBuilder,
    sink: &mut Sink,
) -> Result<Completion, Failure> {
    let response = request
        .send()
        .await
        .map_err(|error| errors::unreachable(error.without_url()))?;
    if response.status().is_success() {
        return read::<A>(response.bytes_stream(), sink).await;
    }
    let header = |name: &str| response.headers().get(name)?.to_str().ok();
    let wait = retry_after(&response).max(wait_asked(header("retry-after-ms")) / 1000);
    let advice = header("x-should-retry").map(|advice| advice == "true");
    let status = response.status().as_u16();
    let failure = errors::refusal(status, &response.json().await.unwrap_or_default(), wait);
    // A reply that the server could not parse was written, and is paid for.
    sink.was_taken = matches!(failure, Failure::Retryable { .. });
    Err(errors::advised(failure, advice, wait))
}

pub(super) async fn read<A: Assembler>(
    bytes: impl Stream<Item = reqwest::Result<Bytes>>,
    sink: &mut Sink,
) -> Result<Completion, Failure> {
    sink.was_taken = true;
    let mut received = 0;
    let bytes = bytes.take_while(move |chunk| {
        received += chunk.as_ref().map_or(0, |chunk| chunk.len());
        future::ready(received <= MAX_STREAM_BYTES)
    });
    let (mut events, mut reply) = (pin!(SseStream::from_bytes_stream(bytes)), A::default());
    // A broken connection ends the loop too. What counts is whether the reply's end came first.
    while let Some(Ok(event)) = events.next().await {
        match event.data.as_deref().map(str::trim) {
            Some("[DONE]") => {
                // Some servers give no reason. Their count shows that the reply was not broken off.
                if sink.usage.is_some() {
                    reply.stop("stop");
                }
                break;
            }
            Some("") | None => {}
            Some(data) => {
                let event = parse(data.as_bytes()).map_err(|_| errors::broke_off())?;
                let text = reply.add(&event);
                (sink.bytes, sink.usage) = reply.spent();
                sink.text.note_count(sink.usage);
                sink.text.add(&text?);
            }
        }
        if sink.is_full() {
            reply.stop("length");
            break;
        }
    }
    reply.finish()
}
