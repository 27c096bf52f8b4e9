//! Every request of discovery, registration and the token exchange, through the web guard.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use moratus_core::problem::Problem;
use moratus_egress::{Client, Line, Response};
use rmcp::transport::auth::{
    AuthorizationMetadata, OAuthHttpClient, OAuthHttpClientError, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use tokio::sync::Mutex;
use tokio::time::{Instant, timeout_at};

use crate::AppError;
use crate::session::{CONNECT_TIME, require_confidential};

const REQUEST_TIME: Duration = Duration::from_secs(8);
const MAX_REPLY_BYTES: usize = 64 * 1024;

pub struct GuardedHttp {
    client: Client,
    /// The first. Discovery passes over a failed request, and the owner should hear the cause.
    refusal: OnceLock<Problem>,
    /// What discovery was sent, of which it refuses any that names another issuer than its address.
    metadata: Mutex<Vec<AuthorizationMetadata>>,
}

impl GuardedHttp {
    pub fn new(client: Client) -> Arc<GuardedHttp> {
        Arc::new(GuardedHttp {
            client,
            refusal: OnceLock::new(),
            metadata: Mutex::default(),
        })
    }

    pub async fn metadata_of(&self, issuer: &str) -> Option<AuthorizationMetadata> {
        let is_it = |named: &String| named.trim_end_matches('/') == issuer.trim_end_matches('/');
        let seen = self.metadata.lock().await;
        seen.iter()
            .find(|it| it.issuer.as_ref().is_some_and(is_it))
            .cloned()
    }

    pub fn refusal(&self) -> Option<AppError> {
        self.refusal.get().cloned().map(AppError::Refused)
    }

    pub async fn line(&self, url: &str) -> Result<Line, AppError> {
        let line = async {
            self.client
                .guard()
                .check(url)
                .map_err(moratus_egress::FetchError::from)?;
            require_confidential(&self.client, url)?;
            Ok(self.client.line(url, CONNECT_TIME).await?)
        };
        line.await.inspect_err(|failure| {
            if let AppError::Refused(problem) = failure {
                self.refusal.get_or_init(|| problem.clone());
            }
        })
    }

    async fn send(
        &self,
        request: http::Request<Vec<u8>>,
        deadline: Instant,
    ) -> Result<http::Response<Vec<u8>>, OAuthHttpClientError> {
        let (head, body) = request.into_parts();
        let line = self.line(&head.uri.to_string()).await;
        let line = line.map_err(|_| "the address cannot be opened")?;
        let request = line
            .http
            .request(head.method, line.target)
            .headers(head.headers);
        let reply = request.body(body).send().await?;
        let mut answer = http::Response::new(Vec::new());
        *answer.status_mut() = reply.status();
        *answer.headers_mut() = reply.headers().clone();
        *answer.body_mut() = Response::new(reply, deadline)
            .read(MAX_REPLY_BYTES)
            .await?
            .into();
        let metadata = serde_json::from_slice(answer.body()).ok();
        self.metadata.lock().await.extend(metadata);
        Ok(answer)
    }
}

impl OAuthHttpClient for GuardedHttp {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        let deadline = Instant::now() + REQUEST_TIME;
        Box::pin(async move { timeout_at(deadline, self.send(request.request, deadline)).await? })
    }
}
