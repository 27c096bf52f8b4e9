//! `GET /responses/{id}/input_items`: what that one request brought.

use axum::Json;
use axum::extract::State;
use moratus_http::{ApiError, Identity, Path, Query};
use serde_json::{Value, json};

use crate::error::invalid;
use crate::paging::{Order, Paging, page};
use crate::request::{Entry, FileSource, InputFile};
use crate::{Openai, ids};

/// As it is stored. A file that came with the request has its number in place of an id, which needs the run's.
pub fn item(entry: &Entry) -> Value {
    let message = |role: &str, content: Vec<Value>| json!({"type": "message", "role": role, "status": "completed", "content": content});
    let text_part = |text: &str| json!({"type": "input_text", "text": text});
    match entry {
        Entry::System { role, text } => message(role, vec![text_part(text)]),
        Entry::User { text, files } => {
            let words = (!text.is_empty()).then(|| text_part(text));
            message(
                "user",
                words
                    .into_iter()
                    .chain(files.iter().map(file_part))
                    .collect(),
            )
        }
        Entry::Assistant(text) => message(
            "assistant",
            vec![json!({"type": "output_text", "text": text, "annotations": [], "logprobs": []})],
        ),
        Entry::Call {
            id,
            name,
            arguments,
        } => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments, "status": "completed"})
        }
        Entry::Output { id, text } => {
            json!({"type": "function_call_output", "call_id": id, "output": text, "status": "completed"})
        }
        Entry::Approval {
            id,
            approve,
            reason,
        } => {
            json!({"type": "mcp_approval_response", "approval_request_id": id, "approve": approve, "reason": reason})
        }
        Entry::Reference(id) => json!({"type": "item_reference", "id": id}),
    }
}

fn file_part(file: &InputFile) -> Value {
    let id = match &file.source {
        FileSource::Id(id) => json!(id),
        FileSource::Url(_) | FileSource::Data { .. } => json!(file.nth),
    };
    match file.is_image {
        true => json!({"type": "input_image", "file_id": id, "image_url": null, "detail": "auto"}),
        false => json!({"type": "input_file", "file_id": id}),
    }
}

pub async fn list(
    State(api): State<Openai>,
    caller: Identity,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Value>, ApiError> {
    let segment = api.response(&caller.owner, &id).await?.shown_to(&caller);
    let (run, mut items) = (&segment.run.id, segment.note.input);
    for (index, item) in items.iter_mut().enumerate() {
        item["id"] = json!(ids::id("item", run, format!("{}-{index}", segment.number)));
        for part in item
            .get_mut("content")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            if let Some(nth) = part["file_id"].as_u64() {
                part["file_id"] = json!(run.sent_file_id(nth as usize));
            }
        }
    }
    if paging.order == Order::Desc {
        items.reverse();
    }
    if let Some(after) = &paging.after {
        let last = items.iter().position(|it| it["id"] == *after);
        items.drain(..=last.ok_or_else(|| invalid("after", "is no item of this response"))?);
    }
    let has_more = items.len() > paging.limit(20);
    items.truncate(paging.limit(20));
    Ok(page(items, has_more))
}
