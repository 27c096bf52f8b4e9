//! Holds a call back until its session listens.
//!
//! After the older handshake `rmcp` opens the listening stream in the background. A call that
//! overtakes it loses the progress that an app reports there.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use http::{HeaderName, HeaderValue};
use rmcp::model::{ClientJsonRpcMessage, ClientRequest};
use rmcp::transport::common::client_side_sse::BoxedSseResponse;
use rmcp::transport::streamable_http_client::{
    StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse,
    StreamableHttpResponseLimits,
};
use tokio::sync::SetOnce;
use tokio::time::timeout;

/// Behind a proxy that buffers, a quiet stream is never answered.
const LISTENING_TIME: Duration = Duration::from_secs(1);

type Headers = HashMap<HeaderName, HeaderValue>;
type Sent<T> = Result<T, StreamableHttpError<reqwest::Error>>;

#[derive(Clone)]
pub struct ListenFirst {
    http: reqwest::Client,
    /// A refusal of the stream is an answer too.
    answered: Arc<SetOnce<()>>,
}

impl ListenFirst {
    pub fn new(http: reqwest::Client) -> Self {
        let answered = Arc::default();
        Self { http, answered }
    }
}

impl StreamableHttpClient for ListenFirst {
    type Error = reqwest::Error;

    async fn post_message_with_response_limits(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
        limits: StreamableHttpResponseLimits,
    ) -> Sent<StreamableHttpPostResponse> {
        // Only a session with an id has such a stream.
        if session.is_some() && is_call(&message) {
            timeout(LISTENING_TIME, self.answered.wait()).await.ok();
        }
        self.http
            .post_message_with_response_limits(uri, message, session, token, headers, limits)
            .await
    }

    async fn get_stream_with_max_sse_event_size(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
        limit: usize,
    ) -> Sent<BoxedSseResponse> {
        let stream = self
            .http
            .get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, limit)
            .await;
        self.answered.set(()).ok();
        stream
    }

    async fn post_message(
        &self,
        uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        token: Option<String>,
        headers: Headers,
    ) -> Sent<StreamableHttpPostResponse> {
        let limits = StreamableHttpResponseLimits::default();
        self.post_message_with_response_limits(uri, message, session, token, headers, limits)
            .await
    }

    async fn get_stream(
        &self,
        uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        token: Option<String>,
        headers: Headers,
    ) -> Sent<BoxedSseResponse> {
        let limit = StreamableHttpResponseLimits::default().max_sse_event_size;
        self.get_stream_with_max_sse_event_size(uri, session, last_event, token, headers, limit)
            .await
    }

    async fn delete_session(
        &self,
        uri: Arc<str>,
        session: Arc<str>,
        token: Option<String>,
        headers: Headers,
    ) -> Sent<()> {
        self.http.delete_session(uri, session, token, headers).await
    }
}

fn is_call(message: &ClientJsonRpcMessage) -> bool {
    matches!(message, ClientJsonRpcMessage::Request(sent)
        if matches!(sent.request, ClientRequest::CallToolRequest(_)))
}
