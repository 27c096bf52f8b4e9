//! Amazon Bedrock's ConverseStream, by the function's role or with a Bedrock API key.

mod reply;
mod request;

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use aws_config::environment::EnvironmentVariableRegionProvider;
use aws_config::meta::region::RegionProviderChain;
use aws_config::profile::ProfileFileRegionProvider;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_bedrockruntime::Client;
use aws_sdk_bedrockruntime::config::http::HttpResponse;
use aws_sdk_bedrockruntime::config::{Builder, StalledStreamProtectionConfig, Token};
use aws_sdk_bedrockruntime::error::{DisplayErrorContext, ProvideErrorMetadata, SdkError};
use aws_sdk_bedrockruntime::operation::converse_stream::ConverseStreamError;
use aws_sdk_bedrockruntime::types::error::ConverseStreamOutputError as StreamError;
use aws_smithy_types::body::SdkBody;
use bytes::Bytes;
use moratus_core::decide::Failure;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::one_line;
use moratus_egress::wait_asked;
use moratus_store::Settings;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::time::timeout;

use super::{Completion, MAX_SILENCE, Provider, Sink, Target, errors};
use crate::prompt::{Prompt, Rules, is_plain_id};
use reply::Reply;
use request::Family;

const MAX_REASON_CHARS: usize = 500;

pub struct Bedrock {
    target: Target,
    url: Option<String>,
    key: Option<String>,
    client: OnceCell<Client>,
    /// The first that the model accepted.
    family: OnceLock<Family>,
}

impl Bedrock {
    pub(super) fn new(target: Target, settings: &Settings) -> Result<Bedrock> {
        let url = settings.endpoint("MORATUS_MODEL_URL", "")?;
        Ok(Bedrock {
            target,
            url: url.map(|url| url.as_str().trim_end_matches('/').to_owned()),
            key: settings.key("MORATUS_MODEL_KEY")?,
            client: OnceCell::new(),
            family: OnceLock::new(),
        })
    }

    /// From the environment's own AWS settings, which on one machine are not the embedded services'.
    async fn connect(&self) -> Client {
        // The default chain would also ask EC2's metadata service, which stalls on a laptop.
        let region = RegionProviderChain::first_try(EnvironmentVariableRegionProvider::new())
            .or_else(ProfileFileRegionProvider::new())
            .or_else("us-east-1");
        let aws = aws_config::from_env().region(region).load().await;
        // A retry is a delayed message, and a model may think in silence for minutes.
        let mut config = Builder::from(&aws)
            .retry_config(RetryConfig::disabled())
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .timeout_config(
                TimeoutConfig::builder()
                    .connect_timeout(Duration::from_secs(10))
                    .build(),
            );
        if let Some(url) = &self.url {
            config = config.endpoint_url(url);
        }
        if let Some(key) = &self.key {
            config = config
                .bearer_token(Token::new(key, None))
                .auth_scheme_preference(["httpBearerAuth".into()]);
        }
        Client::from_conf(config.build())
    }

    fn refusal(&self, error: SdkError<ConverseStreamError, HttpResponse>) -> Failure {
        let Some(response) = error.raw_response() else {
            let cause = DisplayErrorContext(&error).to_string();
            return match cause.contains("credential") {
                true => self.unauthorized("no credentials were found"),
                false => errors::unreachable(cause),
            };
        };
        let wait = wait_asked(response.headers().get("retry-after"));
        let status = match response.status().as_u16() {
            _ if error
                .message()
                .is_some_and(|reason| reason.contains("PAYMENT_INSTRUMENT")) =>
            {
                let message = "The AWS account has no way to pay for the model in MORATUS_MODEL.";
                return Failure::Final(Problem::new(Code::ModelBilling, message));
            }
            401 | 403 => return self.unauthorized(error.message().unwrap_or("no reason given")),
            // The model itself failed.
            424 => 500,
            status => status,
        };
        errors::refusal(status, &json!({"message": error.message()}), wait)
    }

    /// Only the reason tells a missing permission from a form that the account has yet to fill in.
    fn unauthorized(&self, reason: &str) -> Failure {
        let (what, reason) = match &self.key {
            Some(key) => ("MORATUS_MODEL_KEY", reason.replace(key, "[hidden]")),
            None => ("the AWS role or credentials", reason.to_owned()),
        };
        let reason = one_line(&reason, MAX_REASON_CHARS);
        tracing::error!(reason, "Bedrock refused access to the model");
        let message = format!("Bedrock refused {what} for the model in MORATUS_MODEL ({reason}).");
        Failure::Final(Problem::new(Code::ModelUnauthorized, message))
    }

    async fn ask(&self, body: Bytes, sink: &mut Sink) -> Result<Completion, Failure> {
        let client = self.client.get_or_init(|| self.connect()).await;
        // The SDK keeps JSON objects in hash maps, so the body that it would write differs from
        // step to step, and no prompt would be cached. Ours replaces it before it is signed.
        let request = client
            .converse_stream()
            .model_id(&self.target.model)
            .customize();
        let request = request.mutate_request(move |request| {
            request
                .headers_mut()
                .insert("content-length", body.len().to_string());
            *request.body_mut() = SdkBody::from(body.clone());
        });
        let sent = timeout(MAX_SILENCE, request.send())
            .await
            .map_err(errors::unreachable)?;
        let mut stream = sent.map_err(|error| self.refusal(error))?.stream;
        sink.was_taken = true;
        let mut reply = Reply::default();
        while !sink.is_full() {
            match timeout(MAX_SILENCE, stream.recv()).await {
                Ok(Ok(Some(event))) => sink.text.add(&reply.add(event)),
                Ok(Err(SdkError::ServiceError(error))) => return Err(in_stream(error.into_err())),
                // What counts is whether the reply's end came first.
                _ => return reply.finish(),
            }
            (sink.bytes, sink.usage) = reply.spent();
        }
        reply.cut_off();
        reply.finish()
    }
}

#[async_trait]
impl Provider for Bedrock {
    fn rules(&self) -> Rules {
        Rules {
            is_valid_id: is_plain_id,
            calls_need_tools: true,
            when_history_changed: |_| None,
        }
    }

    async fn complete(&self, prompt: &Prompt, sink: &mut Sink) -> Result<Completion, Failure> {
        let known = self.family.get().map(std::slice::from_ref);
        let mut result = Err(errors::broke_off());
        for &family in known.unwrap_or(Family::candidates(&self.target.model)) {
            let body = request::body(&self.target, prompt, family).to_string();
            result = self.ask(body.into(), sink).await;
            match &result {
                Err(failure) if !sink.was_taken && errors::is_rejected_for(failure, "http 400") => {
                    continue;
                }
                Ok(_) => self.family.set(family).ok(),
                Err(_) => None,
            };
            break;
        }
        result
    }
}

fn in_stream(error: StreamError) -> Failure {
    let (status, message) = match &error {
        StreamError::ValidationException(error) => (400, error.message()),
        StreamError::ThrottlingException(error) => (429, error.message()),
        other => (500, other.message()),
    };
    errors::refusal(status, &json!({"message": message}), Duration::ZERO)
}
