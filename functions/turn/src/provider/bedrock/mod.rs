//! Amazon Bedrock's ConverseStream, by the function's role or with a Bedrock API key.

mod reply;
mod request;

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
use moratus_egress::wait_asked;
use moratus_store::Settings;
use serde_json::json;
use tokio::sync::OnceCell;
use tokio::sync::mpsc::UnboundedSender;

use super::{Completion, Provider, Target, errors};
use crate::prompt::{Prompt, Rules};
use reply::Reply;

pub struct Bedrock {
    target: Target,
    url: Option<String>,
    key: Option<String>,
    client: OnceCell<Client>,
}

impl Bedrock {
    pub(super) fn new(target: Target, settings: &Settings) -> Result<Bedrock> {
        let url = settings.endpoint("MORATUS_MODEL_URL", "")?;
        Ok(Bedrock {
            target,
            url: url.map(|url| url.as_str().trim_end_matches('/').to_owned()),
            key: settings.key("MORATUS_MODEL_KEY")?,
            client: OnceCell::new(),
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
                true => self.unauthorized(),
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
            401 | 403 => return self.unauthorized(),
            // The model itself failed.
            424 => 500,
            status => status,
        };
        errors::refusal(status, &json!({"message": error.message()}), wait)
    }

    fn unauthorized(&self) -> Failure {
        let message = match self.key {
            Some(_) => "Bedrock refused MORATUS_MODEL_KEY for the model in MORATUS_MODEL.",
            None => {
                "The AWS role or credentials are missing, or may not use the model in MORATUS_MODEL. Check the account's access to it in Bedrock."
            }
        };
        Failure::Final(Problem::new(Code::ModelUnauthorized, message))
    }
}

#[async_trait]
impl Provider for Bedrock {
    fn rules(&self) -> Rules {
        Rules {
            plain_ids: true,
            calls_need_tools: true,
            blocks_bind_history: true,
        }
    }

    async fn complete(
        &self,
        prompt: &Prompt,
        deltas: UnboundedSender<String>,
    ) -> Result<Completion, Failure> {
        let body = Bytes::from(request::body(&self.target, prompt).to_string());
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
        let mut stream = request
            .send()
            .await
            .map_err(|error| self.refusal(error))?
            .stream;
        let mut reply = Reply::default();
        loop {
            match stream.recv().await {
                Ok(Some(event)) => drop(deltas.send(reply.add(event))),
                Err(SdkError::ServiceError(error)) => return Err(in_stream(error.into_err())),
                // What counts is whether the reply's end came first.
                Ok(None) | Err(_) => return reply.finish(),
            }
        }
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
