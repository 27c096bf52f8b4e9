//! What the loop is told of a tool.

use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::locale::Locale;
use moratus_core::output::Output;
use moratus_core::problem::Detail;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub struct ToolSpec {
    pub name: &'static str,
    /// A small model gets only the first paragraph of this, and of each argument's.
    pub description: &'static str,
    pub schema: fn() -> Value,
    /// Optional arguments that a small model would fill in at random.
    pub hidden_from_small_models: &'static [&'static str],
    /// Mends and checks what a schema cannot. The arguments may not fit their schema yet, so that
    /// all problems are reported at once.
    pub rules: fn(&mut Value) -> Vec<Detail>,
    pub queue: &'static str,
    pub retry: Retry,
    /// Whether its calls mostly end within two seconds. A `Redo` tool's are then logged in one write.
    pub is_short: bool,
    /// The longest that one attempt may take.
    pub timeout: Duration,
    pub labels: Labels,
    /// The few words after a finished row's label.
    pub detail: fn(&Output, Locale) -> String,
}

/// The typed arguments of a tool. Its schema is derived from the type, so the two cannot differ.
pub trait Arguments: DeserializeOwned + Send + Sync {
    const SPEC: &'static ToolSpec;
}

/// Each pair is English, then Turkish.
pub struct Labels {
    pub running: (&'static str, &'static str),
    pub done: (&'static str, &'static str),
    pub failed: (&'static str, &'static str),
}

pub(crate) fn file_names(output: &Output, _: Locale) -> String {
    let names = output.files.iter().flatten().map(|file| file.name.as_str());
    Vec::from_iter(names).join(", ")
}

/// A Turkish noun stays singular after a number.
pub(crate) fn counted(count: usize, english: &str, turkish: &str, locale: Locale) -> String {
    let plural = if count == 1 { "" } else { "s" };
    locale.pick(
        format!("{count} {english}{plural}"),
        format!("{count} {turkish}"),
    )
}
