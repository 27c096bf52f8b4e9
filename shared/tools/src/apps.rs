//! The tools of connected apps. Each run has its own list of them, fixed when it starts.

use std::sync::Arc;
use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::problem::{Code, Problem};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::names::legal_name;
use crate::spec::Labels;

pub const APP_QUEUE: &str = "connected-app";
/// The longest that an app may take over one call.
pub const APP_TIMEOUT: Duration = Duration::from_secs(280);
/// For what is shown whole in the run's every view: an approval's arguments, and a result.
pub const MAX_SHOWN_BYTES: usize = 256 * 1024;
const SEPARATOR: &str = "__";
const MAX_APP_NAME_CHARS: usize = 32;

pub(crate) const LABELS: Labels = Labels {
    running: ("Using an app", "Uygulama kullanılıyor"),
    done: ("App used", "Uygulama kullanıldı"),
    failed: ("The app could not do it", "Uygulama işlemi yapamadı"),
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AppTool {
    /// `APP__TOOL`, as models and callers know it.
    pub name: String,
    pub app: String,
    /// As the app knows it.
    pub tool: String,
    pub description: String,
    pub schema: Value,
    /// What the app says of it.
    pub read_only: bool,
    pub needs_approval: bool,
    /// A digest of the app's address, so that a call goes only where it was meant for.
    pub connection: String,
    /// What the app says of using its tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<Arc<str>>,
}

impl AppTool {
    pub fn name_of(app: &str, tool: &str) -> String {
        legal_name(&format!("{app}{SEPARATOR}{tool}"))
    }

    pub fn retry(&self) -> Retry {
        if self.read_only {
            Retry::Redo
        } else {
            Retry::Never
        }
    }
}

pub fn too_large_to_approve(arguments: &Value) -> Option<Problem> {
    let message = format!(
        "The call was not run: the arguments of a call that waits may be at most {MAX_SHOWN_BYTES} bytes."
    );
    (arguments.to_string().len() > MAX_SHOWN_BYTES).then(|| Problem::new(Code::TooLarge, message))
}

/// No two pairs of such a name and a tool's are joined into the same `APP__TOOL`.
pub fn is_app_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    (1..=MAX_APP_NAME_CHARS).contains(&name.len())
        && name.chars().all(is_plain)
        && !name.contains(SEPARATOR)
        && !name.ends_with('_')
}

/// The app that a tool's name belongs to, if it has that form.
pub fn app_of(tool_name: &str) -> Option<&str> {
    let (app, _) = tool_name.split_once(SEPARATOR)?;
    is_app_name(app).then_some(app)
}

/// What a row says of an app's call, since its label is the same for them all.
pub(crate) fn app_detail(tool_name: &str) -> String {
    match app_of(tool_name) {
        Some(_) => tool_name.replacen(SEPARATOR, ": ", 1),
        None => String::new(),
    }
}
