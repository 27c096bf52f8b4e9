//! A request to either route, in one shape.

pub mod chat;
mod content;
mod params;
pub mod responses;
mod tools;
mod transcript;

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use moratus_core::options::{Origin, ReplyRules};
use moratus_http::ApiError;
use serde::Serialize;
use serde_json::{Map, Value, json};

pub use content::{FileSource, InputFile};
pub use tools::{Choice, Tools};
pub use transcript::{Entry, Transcript};

use params::Params;

/// The operator tunes the model, and the rest are hints or labels.
const IGNORED: &[&str] = &[
    "temperature",
    "top_p",
    "presence_penalty",
    "frequency_penalty",
    "seed",
    "user",
    "safety_identifier",
    "service_tier",
    "prompt_cache_key",
    "prompt_cache_options",
    "prompt_cache_retention",
];

pub struct Request {
    pub names: &'static Names,
    pub settings: Settings,
    pub transcript: Transcript,
    pub previous_response_id: Option<String>,
    pub metadata: BTreeMap<String, String>,
    pub origin: Origin,
    pub is_streamed: bool,
    pub is_background: bool,
    /// See [`crate::segment::Note`].
    pub echo: Map<String, Value>,
}

/// What a route calls its parameters.
pub struct Names {
    pub input: &'static str,
    pub format: &'static str,
}

/// All that decides what the model is told and offered.
#[derive(Serialize)]
pub struct Settings {
    pub model: Option<String>,
    pub instructions: Option<String>,
    pub tools: Tools,
    pub output_schema: Option<Value>,
    pub rules: ReplyRules,
    pub max_tool_calls: Option<NonZeroU64>,
}

impl Settings {
    /// Reads what the two routes name alike.
    fn read(
        body: &mut Params,
        format: Option<Params>,
        max_output_tokens: Option<NonZeroU64>,
    ) -> Result<Settings, ApiError> {
        body.ignore(IGNORED);
        body.only("top_logprobs", &[json!(0)])?;
        body.only("n", &[json!(1)])?;
        let tools = Tools::read(body)?;
        let must_call = matches!(
            tools.choice,
            Choice::Only {
                must_call: true,
                ..
            }
        );
        let output_schema = format
            .map(output_schema)
            .transpose()?
            .flatten()
            .filter(|_| !must_call);
        Ok(Settings {
            model: body.take("model")?,
            instructions: None,
            rules: ReplyRules {
                must_call,
                one_function_at_a_time: body.take("parallel_tool_calls")? == Some(false),
                max_output_tokens: max_output_tokens.map(NonZeroU64::get),
                keeps_whole_history: false,
                is_output_only: output_schema.is_some(),
            },
            tools,
            output_schema,
            max_tool_calls: None,
        })
    }
}

fn output_schema(mut format: Params) -> Result<Option<Value>, ApiError> {
    match format.need::<String>("type")?.as_str() {
        "text" => Ok(None),
        "json_object" => Ok(Some(json!({"type": "object"}))),
        "json_schema" => {
            let mut format = format.unnested("json_schema")?;
            let mut schema: Map<String, Value> = format.need("schema")?;
            if let Some(description) = format.take::<String>("description")? {
                schema.entry("description").or_insert(description.into());
            }
            Ok(Some(schema.into()))
        }
        _ => Err(format.refusal("type", "must be text, json_object or json_schema")),
    }
}
