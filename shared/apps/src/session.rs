//! One short MCP session, in whichever revision the app speaks. A function keeps none open.

use std::time::Duration;

use moratus_core::problem::Code;
use moratus_core::text::one_line;
use moratus_egress::Client;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ClientCapabilities, ClientConfig,
    Implementation, ProgressNotificationParam, ProtocolVersion, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, NotificationContext,
    RunningService,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{ClientHandler, RoleClient, ServiceError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::AppError;
use crate::transport::ListenFirst;

pub const CONNECT_TIME: Duration = Duration::from_secs(5);
const OPENING_TIME: Duration = Duration::from_secs(20);
const CLOSING_TIME: Duration = Duration::from_millis(500);
const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_LIST_PAGES: usize = 50;
const MAX_SAID_CHARS: usize = 1000;
/// A shorter token would be found in ordinary words.
const MIN_HIDDEN_CHARS: usize = 8;
const HIDDEN: &str = "[hidden]";

#[derive(Clone, Default)]
pub struct Progress {
    pub fraction: Option<f64>,
    pub message: Option<String>,
}

pub struct Session(RunningService<RoleClient, Listener>);

struct Listener {
    progress: Option<watch::Sender<Progress>>,
    token: Option<String>,
}

impl ClientHandler for Listener {
    async fn on_progress(
        &self,
        said: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let total = said.total.filter(|total| *total > 0.0);
        if let Some(progress) = &self.progress {
            progress.send_replace(Progress {
                fraction: total.map(|total| (said.progress / total).clamp(0.0, 1.0)),
                message: self.without_token(said.message).ok().flatten(),
            });
        }
    }

    fn get_info(&self) -> ClientConfig {
        let us = Implementation::new("Moratus", env!("CARGO_PKG_VERSION"));
        ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::V_2025_11_25)
    }
}

impl Listener {
    /// Apps do quote the token that they were sent, in errors above all.
    fn without_token<T: Serialize + DeserializeOwned>(&self, said: T) -> Result<T, AppError> {
        let Some(token) = self
            .token
            .as_ref()
            .filter(|token| token.len() >= MIN_HIDDEN_CHARS)
        else {
            return Ok(said);
        };
        let quoted = Value::from(token.as_str()).to_string();
        let json = serde_json::to_string(&said).map_err(|_| unreadable())?;
        let hidden = json.replace(&quoted[1..quoted.len() - 1], HIDDEN);
        if hidden == json {
            return Ok(said);
        }
        serde_json::from_str(&hidden).map_err(|_| unreadable())
    }
}

impl Session {
    pub async fn open(
        client: &Client,
        url: &str,
        token: Option<String>,
        progress: Option<watch::Sender<Progress>>,
    ) -> Result<Session, AppError> {
        let line = client.line(url, CONNECT_TIME).await?;
        let mut config = StreamableHttpClientTransportConfig::with_uri(line.target.as_str())
            .max_json_response_size(MAX_REPLY_BYTES)
            .max_sse_event_size(MAX_REPLY_BYTES)
            // Whether a call is sent again is for the log to decide.
            .reinit_on_expired_session(false);
        if let Some(token) = &token {
            require_confidential(client, url)?;
            config = config.auth_header(token);
        }
        let open = async |lifecycle| {
            let http = ListenFirst::new(line.http.clone());
            let transport = StreamableHttpClientTransport::with_client(http, config.clone());
            let listener = Listener {
                progress: progress.clone(),
                token: token.clone(),
            };
            let opened = listener.serve_with_lifecycle(transport, lifecycle).await;
            opened.map(Session).map_err(|error| of_opening(&error))
        };
        let either = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::V_2026_07_28],
            legacy_version: Some(ProtocolVersion::V_2025_11_25),
        };
        let opening = async {
            match open(either).await {
                // Some older apps meet a method that they do not know with a 500, or with nonsense.
                Err(AppError::Lost(_)) => open(ClientLifecycleMode::Initialize).await,
                opened => opened,
            }
        };
        let opened = timeout(OPENING_TIME, opening).await;
        opened.map_err(|_| too_slow())?.map_err(AppError::harmless)
    }

    /// What the app says of using its tools.
    pub fn instructions(&self) -> Option<String> {
        let said = self.0.peer_info()?.instructions.clone()?;
        self.0.service().without_token(said).ok()
    }

    /// With how long the app says that the list holds.
    pub async fn tools(&self) -> Result<(Vec<Tool>, Option<Duration>), AppError> {
        let listed = self.0.list_all_tools_with_max_pages(MAX_LIST_PAGES).await;
        let listed = listed.map_err(|error| self.classify(error).harmless())?;
        let tools = self.0.service().without_token(listed.items)?;
        Ok((tools, listed.ttl_ms.map(Duration::from_millis)))
    }

    pub async fn call(&self, request: CallToolRequestParams) -> Result<CallToolResult, AppError> {
        match self.0.call_tool_once(request).await {
            Ok(CallToolResponse::Complete(result)) => self.0.service().without_token(result),
            Ok(_) => Err(AppError::refused(
                Code::ToolError,
                "The app wants to ask questions or to finish later, and neither is supported.",
            )),
            Err(error) => Err(self.classify(error)),
        }
    }

    /// A courtesy to the app, which otherwise waits for the session to expire.
    pub async fn close(mut self) {
        self.0.close_with_timeout(CLOSING_TIME).await.ok();
    }

    fn classify(&self, error: ServiceError) -> AppError {
        match error {
            ServiceError::McpError(error) => {
                let said = self.0.service().without_token(error.message.into_owned());
                let said = one_line(&said.unwrap_or_default(), MAX_SAID_CHARS);
                AppError::refused(
                    Code::ToolError,
                    format!("The app answered with an error: {said}"),
                )
            }
            ServiceError::TransportSend(error) => of_sending(&error),
            ServiceError::TransportClosed => broken_off(),
            _ => unreadable(),
        }
    }
}

pub fn require_confidential(client: &Client, url: &str) -> Result<(), AppError> {
    if url
        .parse()
        .is_ok_and(|url| client.guard().is_confidential(&url))
    {
        return Ok(());
    }
    let message = "Tokens are sent only to https addresses.";
    Err(AppError::refused(Code::BlockedAddress, message))
}

pub fn too_slow() -> AppError {
    AppError::Unreachable("it did not answer in time".into())
}

fn unreadable() -> AppError {
    AppError::Lost("what it sent is not MCP over Streamable HTTP".into())
}

fn broken_off() -> AppError {
    AppError::Lost("the connection broke off".into())
}

fn of_opening(error: &ClientInitializeError) -> AppError {
    match error {
        ClientInitializeError::TransportError { error, .. } => of_sending(error),
        ClientInitializeError::LegacyFallbackFailed { discover, fallback } => {
            match of_opening(discover) {
                wants_sign_in @ AppError::Unauthorized(_) => wants_sign_in,
                _ => of_opening(fallback),
            }
        }
        _ => unreadable(),
    }
}

fn of_sending(error: &DynamicTransportError) -> AppError {
    use StreamableHttpError as Http;
    let Some(error) = error.error.downcast_ref::<Http<reqwest::Error>>() else {
        return broken_off();
    };
    match error {
        Http::AuthRequired(wanted) => {
            AppError::Unauthorized(wanted.www_authenticate_header.clone())
        }
        Http::InsufficientScope(wanted) => {
            AppError::Unauthorized(wanted.www_authenticate_header.clone())
        }
        Http::SessionExpired => AppError::Unreachable("it forgot the session".into()),
        Http::Client(error) if error.is_connect() => {
            AppError::Unreachable("no connection could be made".into())
        }
        Http::HttpStatus(failed) => of_status(failed.status),
        Http::UnexpectedServerResponse(said) => {
            let status = said
                .strip_prefix("HTTP ")
                .and_then(|rest| rest.get(..3)?.parse().ok());
            status.map_or_else(unreadable, of_status)
        }
        Http::ResponseBodyTooLarge { max_size } => {
            AppError::Lost(format!("its reply is larger than {max_size} bytes"))
        }
        Http::UnexpectedContentType(_) | Http::Deserialize(_) => unreadable(),
        _ => broken_off(),
    }
}

fn of_status(status: u16) -> AppError {
    let why = format!("it answered with HTTP status {status}");
    match status {
        401 | 403 => AppError::Unauthorized(String::new()),
        // A gateway's timeout says nothing of what the app behind it did.
        408 | 499 => AppError::Lost(why),
        400..500 => AppError::Unreachable(why),
        _ => AppError::Lost(why),
    }
}
