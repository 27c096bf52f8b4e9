//! The body of `POST /v1/runs`.

use std::num::NonZeroU64;

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use moratus_core::catalogue::app_of;
use moratus_core::fact::Options;
use moratus_core::limits::Limits;
use moratus_core::locale::Locale;
use moratus_core::problem::Detail;
use moratus_http::ApiError;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const MAX_INSTRUCTIONS_BYTES: usize = 100_000;
/// Providers take 128.
const MAX_TOOLS: usize = 120;
const MAX_METADATA_BYTES: usize = 64 * 1024;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RunRequest {
    input: Option<String>,
    tool_call: Option<DirectCall>,
    conversation_id: Option<String>,
    locale: Option<Locale>,
    instructions: Option<String>,
    tools: Option<Vec<String>>,
    limits: Option<AskedLimits>,
    metadata: Option<Map<String, Value>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DirectCall {
    pub name: String,
    #[serde(default)]
    pub arguments: Map<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct AskedLimits {
    max_steps: Option<NonZeroU64>,
    max_tool_calls: Option<u64>,
    max_tokens: Option<NonZeroU64>,
    max_seconds: Option<NonZeroU64>,
}

pub enum Task {
    Input(String),
    Call(DirectCall),
}

pub struct ValidRequest {
    pub task: Task,
    pub conversation_id: Option<String>,
    pub options: Options,
}

impl RunRequest {
    /// The apps whose tools it names, or `None` if it takes whatever there is.
    pub fn apps(&self) -> Option<Vec<&str>> {
        let called = self.tool_call.as_ref().map(|call| &call.name);
        let named = self.tools.iter().flatten().chain(called);
        (self.tools.is_some() || called.is_some())
            .then(|| named.filter_map(|name| app_of(name)).collect())
    }

    pub fn check(
        self,
        headers: &HeaderMap,
        ceilings: Limits,
        tools: &[&str],
    ) -> Result<ValidRequest, ApiError> {
        let mut problems = self.problems(tools);
        let task = match (self.input, self.tool_call) {
            (Some(input), None) => Some(Task::Input(input)),
            (None, Some(call)) => Some(Task::Call(call)),
            _ => None,
        };
        if task.is_none() {
            problems.push(Detail::new(
                "/input",
                "give exactly one of `input` and `tool_call`",
            ));
        }
        let Some(task) = task.filter(|_| problems.is_empty()) else {
            return Err(ApiError::invalid_fields(problems));
        };
        let called = match &task {
            Task::Call(call) => Some(&call.name),
            Task::Input(_) => None,
        };
        let mut tools = Vec::from_iter(tools.iter().map(|name| name.to_string()));
        tools.retain(|name| self.tools.as_ref().is_none_or(|asked| asked.contains(name)));
        // A direct call is shown to no model, so it needs no tool of an app but its own.
        tools.retain(|name| app_of(name).is_none() || called.is_none_or(|called| called == name));
        if tools.len() > MAX_TOOLS {
            let rule = format!(
                "a run can offer {MAX_TOOLS} tools, and this one would have {}: name those that it needs, or remove an app",
                tools.len()
            );
            return Err(ApiError::invalid_fields(vec![Detail::new("/tools", rule)]));
        }
        let options = Options {
            locale: self
                .locale
                .or_else(|| preferred_locale(headers))
                .unwrap_or_default(),
            instructions: self.instructions,
            tools,
            app_tools: None,
            limits: self.limits.unwrap_or_default().under(ceilings),
            metadata: self.metadata.unwrap_or_default(),
            earlier_sources: 0,
        };
        Ok(ValidRequest {
            task,
            conversation_id: self.conversation_id,
            options,
        })
    }

    fn problems(&self, tools: &[&str]) -> Vec<Detail> {
        let mut problems = Vec::new();
        if self
            .input
            .as_ref()
            .is_some_and(|input| input.trim().is_empty())
        {
            problems.push(Detail::new("/input", "must not be empty"));
        }
        let instructions = self.instructions.as_ref().map_or(0, String::len);
        for (path, bytes, most) in [
            ("/instructions", instructions, MAX_INSTRUCTIONS_BYTES),
            (
                "/metadata",
                json!(self.metadata).to_string().len(),
                MAX_METADATA_BYTES,
            ),
        ] {
            if bytes > most {
                problems.push(Detail::new(path, format!("may be at most {most} bytes")));
            }
        }
        let names = self.tools.iter().flatten().enumerate();
        for (index, _) in names
            .filter(|(_, name)| !tools.contains(&name.as_str()))
            .take(10)
        {
            problems.push(Detail::new(
                format!("/tools/{index}"),
                "is not one of /v1/tools",
            ));
        }
        problems
    }
}

impl AskedLimits {
    fn under(self, ceilings: Limits) -> Limits {
        let lower =
            |asked: Option<NonZeroU64>, most: u64| asked.map_or(most, |n| n.get().min(most));
        Limits {
            max_steps: lower(self.max_steps, ceilings.max_steps),
            max_tool_calls: self
                .max_tool_calls
                .unwrap_or(u64::MAX)
                .min(ceilings.max_tool_calls),
            max_tokens: lower(self.max_tokens, ceilings.max_tokens),
            max_seconds: lower(self.max_seconds, ceilings.max_seconds),
        }
    }
}

/// The supported language with the highest weight; the first of equals.
fn preferred_locale(headers: &HeaderMap) -> Option<Locale> {
    let ranges = headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?.rsplit(',');
    let weighted = ranges.filter_map(|range| {
        let (tag, weight) = range.split_once(';').unwrap_or((range, "q=1"));
        let weight: f32 = weight.trim().strip_prefix("q=")?.parse().ok()?;
        Some((Locale::from_tag(tag)?, weight)).filter(|_| weight > 0.0)
    });
    Some(weighted.max_by(|a, b| a.1.total_cmp(&b.1))?.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accept_language_is_read_by_weight() {
        for (header, locale) in [
            ("tr-TR,tr;q=0.9,en;q=0.8", Some(Locale::Tr)),
            ("de, en;q=0.3, TR; q=0.7", Some(Locale::Tr)),
            ("en, tr", Some(Locale::En)),
            ("tr;q=0, *", None),
        ] {
            let headers = HeaderMap::from_iter([(ACCEPT_LANGUAGE, header.parse().unwrap())]);
            assert_eq!(preferred_locale(&headers), locale, "{header}");
        }
    }
}
