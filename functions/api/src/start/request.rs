//! What `POST /v1/runs` has beside its options.

use moratus_admission::{MAX_ATTACHMENTS, Placing};
use moratus_core::options::{ImportedMessage, Role};
use moratus_core::problem::Detail;
use moratus_core::run::Run;
use moratus_core::text::shorten;
use moratus_http::{ApiError, Identity, take_fields};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

const MAX_HISTORY: usize = 10_000;
const TOKEN_FIELDS: [&str; 8] = [
    "input",
    "attachments",
    "locale",
    "timezone",
    "conversation_id",
    "replaces",
    "parent_run_id",
    "assistant",
];

/// Has exactly one of `input` and `tool_call`, or neither beside `replaces`. A null counts as left out.
#[derive(Deserialize, JsonSchema)]
pub struct RunRequest {
    #[schemars(length(min = 1), pattern(r"\S"))]
    pub input: Option<String>,
    /// Runs one tool through the gate, with no model.
    pub tool_call: Option<DirectCall>,
    /// Ids of files, uploaded or made in any chat, to read with `input`.
    #[schemars(length(max = MAX_ATTACHMENTS))]
    pub attachments: Option<Vec<String>>,
    /// A chat to go on with.
    pub conversation_id: Option<String>,
    /// The run to go on from. By default the chat's latest.
    pub parent_run_id: Option<String>,
    /// A run whose place this one takes. With no `input`, it asks the same again.
    pub replaces: Option<String>,
    /// Earlier messages, for a new chat.
    #[schemars(length(max = MAX_HISTORY))]
    pub history: Option<Vec<HistoryMessage>>,
}

/// A message of a chat that began elsewhere.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "ImportedMessage")]
pub struct HistoryMessage {
    role: Role,
    #[schemars(length(min = 1), pattern(r"\S"))]
    content: String,
}

impl From<HistoryMessage> for ImportedMessage {
    fn from(HistoryMessage { role, content }: HistoryMessage) -> ImportedMessage {
        ImportedMessage {
            role,
            content,
            calls: Vec::new(),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct DirectCall {
    pub name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

impl RunRequest {
    pub fn take_from(json: &mut Map<String, Value>) -> Result<RunRequest, ApiError> {
        take_fields(
            json,
            &[
                "input",
                "tool_call",
                "attachments",
                "conversation_id",
                "parent_run_id",
                "replaces",
                "history",
            ],
        )
    }

    pub fn placing(&self) -> Placing<'_> {
        Placing {
            chat: self.conversation_id.as_deref(),
            parent: self.parent_run_id.as_deref(),
            replaces: self.replaces.as_deref(),
        }
    }

    /// Fills in the question of the run that is replaced, if it has none of its own.
    pub fn ask_again(&mut self, replaced: &Run) -> Result<(), ApiError> {
        if self.input.is_none() && self.tool_call.is_none() {
            let rule = "is required, since the run to replace was a direct call";
            let input = replaced
                .input()
                .ok_or_else(|| ApiError::invalid_field("/input", rule))?;
            self.input = Some(input.to_owned());
            let files = replaced.options.attachments.iter().map(|it| it.id.clone());
            self.attachments.get_or_insert_with(|| files.collect());
        }
        Ok(())
    }

    fn is_new_chat(&self) -> bool {
        self.conversation_id.is_none() && self.parent_run_id.is_none() && self.replaces.is_none()
    }

    pub fn problem(&self) -> Option<Detail> {
        let attached = self.attachments.as_ref().map_or(0, Vec::len);
        if attached > MAX_ATTACHMENTS || (attached > 0 && self.tool_call.is_some()) {
            let rule = format!("may have at most {MAX_ATTACHMENTS} files, and needs `input`");
            return Some(Detail::new("/attachments", rule));
        }
        if self.replaces.is_some() && self.parent_run_id.is_some() {
            return Some(Detail::new(
                "/parent_run_id",
                "cannot be given with `replaces`, whose parent is kept",
            ));
        }
        let history = self.history.as_deref().unwrap_or_default();
        if !history.is_empty() && !self.is_new_chat() {
            return Some(Detail::new("/history", "is only for a new chat"));
        }
        if history.len() > MAX_HISTORY {
            let rule = format!("may have at most {MAX_HISTORY} messages");
            return Some(Detail::new("/history", rule));
        }
        if let Some(index) = history.iter().position(|it| it.content.trim().is_empty()) {
            return Some(Detail::new(
                format!("/history/{index}/content"),
                "must not be empty",
            ));
        }
        let rule = match (&self.input, &self.tool_call) {
            (None, None) if self.replaces.is_some() => return None,
            (Some(input), None) if input.trim().is_empty() => "must not be empty",
            (Some(_), None) | (None, Some(_)) => return None,
            _ => "give exactly one of `input` and `tool_call`",
        };
        Some(Detail::new("/input", rule))
    }
}

/// A token is in the user's hands, so it chooses no prompt, tool, model or limit.
pub fn ensure_allowed(caller: &Identity, json: &Map<String, Value>) -> Result<(), ApiError> {
    let is_allowed = |name: &str| {
        TOKEN_FIELDS.contains(&name) && (name != "assistant" || caller.bound_assistant().is_none())
    };
    let mut given = json
        .iter()
        .filter(|(_, value)| caller.is_token() && !value.is_null());
    match given.find(|(name, _)| !is_allowed(name)) {
        Some((name, _)) => Err(ApiError::forbidden(format!(
            "This token may not give `{}`.",
            shorten(name, 100)
        ))),
        None => Ok(()),
    }
}
