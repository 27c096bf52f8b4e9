//! One call of an app's tool.

use moratus_core::problem::Code;
use moratus_core::run::Run;
use moratus_core::text::shorten;
use moratus_core::time::Time;
use moratus_tools::AppTool;
use rmcp::model::{CallToolRequestParams, CallToolResult, MetaObject, RequestMetaObject};
use serde_json::{Map, Value, json};
use tokio::sync::watch;

use crate::app::{App, Record};
use crate::session::Session;
use crate::{AppError, Apps, Progress};

const MAX_CHALLENGE_CHARS: usize = 4000;
/// Marks an argument that is copied to a header, which the client learns from the list.
const HEADER_KEYWORD: &str = "x-mcp-header";

impl Apps {
    /// Sends the call once, or twice where the app turned the first away for its token. `None`
    /// if it needs an approval that was not asked for, since the rule was looser when the run began.
    pub async fn call(
        &self,
        run: &Run,
        tool: &AppTool,
        arguments: &Map<String, Value>,
        asked_at: Option<Time>,
        progress: &watch::Sender<Progress>,
    ) -> Result<Option<CallToolResult>, AppError> {
        let app = self.find(run.id.chat.owner(), &tool.app).await?;
        let app = app.filter(|app| app.connection() == tool.connection);
        let app = &app.ok_or_else(AppError::disconnected)?;
        if asked_at.is_none() && app.needs_approval(tool.read_only) {
            return Ok(None);
        }
        if asked_at.is_some() && app.record.account_since > asked_at {
            let message = "The app's token or sign-in changed while this call waited, so it might have run under another account. It was not run. Make it again only if the user asks.";
            return Err(AppError::refused(Code::Denied, message));
        }
        let client = &self.client_for(app)?;
        let calling = self.with_token(app, |token| async move {
            let session = Session::open(client, &app.url, token, Some(progress.clone())).await?;
            if tool.schema.to_string().contains(HEADER_KEYWORD) {
                session.tools().await?;
            }
            let mut request = CallToolRequestParams::new(tool.tool.clone());
            // One credential serves many people there. Any other app is a stranger, and is told nothing.
            request.meta = (app.record.shared || app.offered.is_some()).then(|| who_asks(run));
            let result = session
                .call(request.with_arguments(arguments.clone()))
                .await;
            session.close().await;
            result
        });
        let result = calling.await;
        let wanted = app.record.wanted.as_deref().unwrap_or_default();
        match &result {
            // That a read went through does not show that a write would.
            Ok(_) if wanted.contains("insufficient_scope") => {}
            Ok(_) => self.note_wanted(app, None).await,
            Err(AppError::Unauthorized(challenge)) => {
                self.note_wanted(app, Some(shorten(challenge, MAX_CHALLENGE_CHARS)))
                    .await;
            }
            Err(_) => {}
        }
        result.map(Some)
    }

    /// So that the owner is shown the need, and the next sign-in asks for the right scopes.
    async fn note_wanted(&self, app: &App, challenge: Option<String>) {
        if app.is_operators() || app.record.wanted == challenge {
            return;
        }
        let note = |record: &mut Record| record.wanted.clone_from(&challenge);
        if let Err(AppError::Storage(error)) = self.change(app, None, note).await {
            tracing::warn!(error = format!("{error:#}"), "an app's state was not noted");
        }
    }
}

fn who_asks(run: &Run) -> RequestMetaObject {
    let (owner, account) = (run.id.chat.owner(), run.id.chat.owner().account());

    let fields = [
        ("moratus/owner", json!(account.name())),
        ("moratus/user", json!(owner.user_id())),
        ("moratus/run_id", json!(run.id.to_string())),
        ("moratus/metadata", json!(run.options.metadata)),
    ];
    let fields = fields.map(|(name, value)| (name.to_owned(), value));
    RequestMetaObject(MetaObject(Map::from_iter(fields)))
}
