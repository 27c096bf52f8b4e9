//! The body of `POST /responses`.

use std::num::NonZeroU64;

use moratus_core::options::{DEFAULT, Origin};
use moratus_http::ApiError;
use serde_json::{Map, Value, json};

use super::content::ContentReader;
use super::{Entry, Names, Params, Request, Settings, Transcript};
use crate::error::invalid;

const NAMES: Names = Names {
    input: "input",
    format: "text.format",
};
/// What the server did in an earlier response. The messages around it say what came of that.
const PASSED_OVER: [&str; 6] = [
    "reasoning",
    "web_search_call",
    "image_generation_call",
    "mcp_call",
    "mcp_list_tools",
    "mcp_approval_request",
];
const MAX_REASON_CHARS: usize = 2000;

pub fn read(body: Map<String, Value>) -> Result<Request, ApiError> {
    let mut body = Params::new(body.into(), String::new())?;
    let mut echo = echo(&body);
    let format = match body.object("text")? {
        Some(mut text) => text.object("format")?,
        None => None,
    };
    let max_output_tokens: Option<NonZeroU64> = body.take("max_output_tokens")?;
    let mut settings = Settings::read(&mut body, format, max_output_tokens)?;
    settings.instructions = body.take("instructions")?;
    settings.max_tool_calls = body.take("max_tool_calls")?;
    settings.rules.keeps_whole_history = match body.take::<String>("truncation")?.as_deref() {
        None | Some("auto") => false,
        Some("disabled") => true,
        Some(_) => return Err(invalid("truncation", "must be auto or disabled")),
    };
    let included: Vec<String> = body.take("include")?.unwrap_or_default();
    if included.iter().any(|it| it.ends_with("logprobs")) {
        return Err(invalid("include", "cannot have logprobs"));
    }
    body.ignore(&["reasoning", "stream_options", "context_management"]);
    let is_stored = body.take("store")?.unwrap_or(true);
    let previous_response_id = body.take("previous_response_id")?;
    if !is_stored && previous_response_id.is_some() {
        return Err(invalid(
            "store",
            "cannot be false with `previous_response_id`, since the response would join a stored chat",
        ));
    }
    complete_echo(&mut echo);
    let request = Request {
        names: &NAMES,
        settings,
        transcript: Transcript::new(entries(&mut body)?, NAMES.input)?,
        previous_response_id,
        metadata: body.take("metadata")?.unwrap_or_default(),
        origin: Origin::OpenAi {
            is_stored,
            can_approve: true,
        },
        is_streamed: body.take("stream")?.unwrap_or_default(),
        is_background: body.take("background")?.unwrap_or_default(),
        echo,
    };
    body.finish().map(|()| request)
}

fn entries(body: &mut Params) -> Result<Vec<Entry>, ApiError> {
    let items = match body.take("input")? {
        Some(Value::String(text)) if text.trim().is_empty() => {
            return Err(invalid("input", "must not be empty"));
        }
        Some(Value::String(text)) => {
            return Ok(vec![Entry::User {
                text,
                files: Vec::new(),
            }]);
        }
        Some(Value::Array(items)) => items,
        None => Vec::new(),
        Some(_) => return Err(invalid("input", "must be a text or a list of items")),
    };
    let (mut entries, reader) = (Vec::new(), &mut ContentReader::default());
    for mut item in Params::each(items, "input")? {
        let is_reference = item.peek("role").is_none() && item.peek("id").is_some();
        let unsaid = if is_reference {
            "item_reference"
        } else {
            "message"
        };
        entries.push(
            match item.take::<String>("type")?.as_deref().unwrap_or(unsaid) {
                "message" => Entry::message(item, reader)?,
                "function_call" => Entry::call(item.need("call_id")?, item)?,
                "function_call_output" => {
                    Entry::output(item.need("call_id")?, item, "output", reader)?
                }
                "mcp_approval_response" => approval(item)?,
                "item_reference" => Entry::Reference(item.need("id")?),
                kind if PASSED_OVER.contains(&kind) => continue,
                _ => return Err(item.refusal("type", "is not supported")),
            },
        );
    }
    Ok(entries)
}

fn approval(mut item: Params) -> Result<Entry, ApiError> {
    let reason: Option<String> = item.take("reason")?;
    if reason
        .as_ref()
        .is_some_and(|it| it.chars().count() > MAX_REASON_CHARS)
    {
        return Err(item.refusal(
            "reason",
            format!("may be at most {MAX_REASON_CHARS} characters"),
        ));
    }
    Ok(Entry::Approval {
        id: item.need("approval_request_id")?,
        approve: item.need("approve")?,
        reason,
    })
}

/// Each parameter as it was given, or else its default.
fn echo(body: &Params) -> Map<String, Value> {
    let defaults = [
        ("background", json!(false)),
        ("instructions", Value::Null),
        ("max_output_tokens", Value::Null),
        ("max_tool_calls", Value::Null),
        ("metadata", json!({})),
        ("model", json!(DEFAULT)),
        ("parallel_tool_calls", json!(true)),
        ("previous_response_id", Value::Null),
        ("prompt_cache_key", Value::Null),
        ("safety_identifier", Value::Null),
        ("store", json!(true)),
        ("temperature", json!(1.0)),
        ("top_p", json!(1.0)),
        ("presence_penalty", json!(0.0)),
        ("frequency_penalty", json!(0.0)),
        ("text", json!({})),
        ("tool_choice", json!("auto")),
        ("tools", json!([])),
        ("truncation", json!("auto")),
    ];
    let given = |(name, default): (&str, Value)| {
        (name.to_owned(), body.peek(name).cloned().unwrap_or(default))
    };
    defaults.into_iter().map(given).collect()
}

/// Adds the fields that a response must have and a request may leave out.
fn complete_echo(echo: &mut Map<String, Value>) {
    let fill = |object: &mut Value, name: &str, default: Value| {
        if let Some(field) = object
            .as_object_mut()
            .map(|it| it.entry(name).or_insert(Value::Null))
            .filter(|it| it.is_null())
        {
            *field = default;
        }
    };
    fill(&mut echo["text"], "format", json!({"type": "text"}));
    let format = &mut echo["text"]["format"];
    if format["type"] == "json_schema" {
        fill(format, "description", Value::Null);
        fill(format, "strict", json!(true));
    }
    let tools = echo["tools"].as_array_mut().into_iter().flatten();
    for function in tools.filter(|it| it["type"] == "function") {
        fill(function, "description", Value::Null);
        fill(function, "parameters", Value::Null);
        fill(function, "strict", json!(true));
    }
}
