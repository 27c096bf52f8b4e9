//! The body of `POST /chat/completions`.

use moratus_core::options::{DEFAULT, Origin};
use moratus_http::ApiError;
use serde_json::{Map, Value, json};

use super::content::ContentReader;
use super::{Entry, Names, Params, Request, Settings, Transcript};

const NAMES: Names = Names {
    input: "messages",
    format: "response_format",
};

/// Also says whether a stream is to end with the usage.
pub fn read(body: Map<String, Value>) -> Result<(Request, bool), ApiError> {
    let mut body = Params::new(body.into(), String::new())?;
    let format = body.object("response_format")?;
    let max_output_tokens = body
        .take("max_completion_tokens")?
        .or(body.take("max_tokens")?);
    let settings = Settings::read(&mut body, format, max_output_tokens)?;
    body.ignore(&[
        "store",
        "reasoning_effort",
        "verbosity",
        "prediction",
        "web_search_options",
    ]);
    body.only("logprobs", &[json!(false)])?;
    body.only("logit_bias", &[json!({})])?;
    body.only("modalities", &[json!(["text"])])?;
    body.only("stop", &[json!([]), json!("")])?;
    let includes_usage = match body.object("stream_options")? {
        Some(mut options) => options.take("include_usage")?.unwrap_or_default(),
        None => false,
    };
    let model = settings.model.as_deref().unwrap_or(DEFAULT);
    let request = Request {
        names: &NAMES,
        echo: Map::from_iter([("model".to_owned(), model.into())]),
        settings,
        transcript: Transcript::new(entries(&mut body)?, NAMES.input)?,
        previous_response_id: None,
        metadata: body.take("metadata")?.unwrap_or_default(),
        origin: Origin::OpenAi {
            is_stored: false,
            can_approve: false,
        },
        is_streamed: body.take("stream")?.unwrap_or_default(),
        is_background: false,
    };
    body.finish().map(|()| (request, includes_usage))
}

fn entries(body: &mut Params) -> Result<Vec<Entry>, ApiError> {
    let (mut entries, reader) = (Vec::new(), &mut ContentReader::default());
    for mut message in body.objects("messages")? {
        if message.peek("role").is_some_and(|it| it == "tool") {
            entries.push(Entry::output(
                message.need("tool_call_id")?,
                message,
                "content",
                reader,
            )?);
            continue;
        }
        let calls = message.objects("tool_calls")?;
        entries.push(Entry::message(message, reader)?);
        for mut call in calls {
            entries.push(Entry::call(call.need("id")?, call.unnested("function")?)?);
        }
    }
    Ok(entries)
}
