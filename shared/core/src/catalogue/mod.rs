//! The one source of each tool's name, description, schema, queue, retry rule and labels.

mod apps;
mod documents;
mod labels;
mod media;
mod names;
mod read_webpage;
mod schema;
mod web_search;

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use apps::{APP_QUEUE, APP_TIMEOUT, AppTool, app_detail, app_of, is_app_name};
pub use documents::{CreateDocument, Edit, EditDocument, Format};
pub use labels::{Labels, label, label_of_error};
pub use media::{
    ENGINES, Engine, GenerateImage, GenerateMusic, GenerateVideo, IMAGE, MUSIC, VIDEO,
};
pub use names::legal_name;
pub use read_webpage::ReadWebpage;
pub use web_search::{Freshness, WebSearch};

use crate::locale::Locale;
use crate::output::Output;

/// Offered to the model, with the run's `output_schema`, by a run that has one. The gate ends it.
pub const RESULT_TOOL: &str = "submit_result";

pub const TOOLS: [&Tool; 7] = [
    WebSearch::TOOL,
    ReadWebpage::TOOL,
    CreateDocument::TOOL,
    EditDocument::TOOL,
    GenerateImage::TOOL,
    GenerateVideo::TOOL,
    GenerateMusic::TOOL,
];

pub fn find(name: &str) -> Option<&'static Tool> {
    TOOLS.into_iter().find(|tool| tool.name == name)
}

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub schema: fn() -> Value,
    /// Optional arguments that a small model is not shown, since it would fill them in at random.
    pub fine_arguments: &'static [&'static str],
    pub queue: &'static str,
    pub retry: Retry,
    /// The longest that one attempt may take.
    pub timeout: Duration,
    pub labels: Labels,
    /// The few words after a finished row's label.
    pub detail: fn(&Output, Locale) -> String,
}

/// What happens to a call whose outcome was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Retry {
    /// It has no outside effect and no price worth guarding, so it is run again.
    Redo,
    /// It may have had its effect, so it ends as `outcome_unknown`.
    Never,
    /// It is a paid job that outlasts any function. As `Never` until the provider's ticket is
    /// logged; from then on the same job is followed, and its wait is not the run's time.
    Follow,
}

/// The typed arguments of a tool. Its schema is derived from the type, so the two cannot differ.
pub trait Arguments: DeserializeOwned + Send + Sync {
    const TOOL: &'static Tool;
}
