//! The server's calls, as items that OpenAI's clients know. None is a `function_call`, which they would run.

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use moratus_core::ids::RunId;
use moratus_core::output::{Output, Page};
use moratus_tools::{Arguments, GenerateImage, ReadWebpage, WebSearch, app_of};
use serde_json::{Value, json};

use super::ServerCall;
use crate::ids::{self, id};

/// The `server_label` of the built-in tools that have no item of their own.
pub const OWN_LABEL: &str = "moratus";

/// A call that reads several pages has an item for each.
pub fn begun(run: &RunId, call: &ServerCall) -> Vec<Value> {
    let ServerCall {
        part,
        name,
        arguments,
        ..
    } = call;
    let search = |id: String, action: Value| json!({"type": "web_search_call", "id": id, "status": "in_progress", "action": action});
    if name == WebSearch::SPEC.name {
        let query = &arguments["query"];
        vec![search(
            id("ws", run, part),
            json!({"type": "search", "query": query, "queries": [query]}),
        )]
    } else if name == ReadWebpage::SPEC.name {
        let urls = (1..).zip(arguments["urls"].as_array().into_iter().flatten());
        urls.map(|(nth, url)| {
            search(
                id("ws", run, format!("{part}-{nth}")),
                json!({"type": "open_page", "url": url}),
            )
        })
        .collect()
    } else if name == GenerateImage::SPEC.name {
        vec![
            json!({"type": "image_generation_call", "id": id("ig", run, part), "status": "in_progress", "result": null}),
        ]
    } else {
        let mut item = mcp("mcp_call", id("mcp", run, part), name, arguments);
        item["approval_request_id"] =
            json!(call.was_approved.then(|| id(ids::APPROVAL, run, part)));
        (item["status"], item["output"], item["error"]) =
            (json!("in_progress"), Value::Null, Value::Null);
        vec![item]
    }
}

pub fn mcp(kind: &str, id: String, tool: &str, arguments: &Value) -> Value {
    let (label, name) = app_of(tool)
        .and(tool.split_once("__"))
        .unwrap_or((OWN_LABEL, tool));
    json!({"type": kind, "id": id, "server_label": label, "name": name, "arguments": arguments.to_string()})
}

/// The events that follow its `output_item.added`.
pub fn stages(item: &Value) -> &'static [&'static str] {
    match item["type"].as_str() {
        Some("web_search_call") => &["in_progress", "searching"],
        Some("image_generation_call") => &["in_progress", "generating"],
        _ => &["in_progress"],
    }
}

/// `index` is the item's among those of its call. Gives the stage that comes before its `output_item.done`.
pub fn finish(
    item: &mut Value,
    index: usize,
    output: &Output,
    image: Option<&Bytes>,
) -> Option<&'static str> {
    let page = output.pages.as_ref().and_then(|pages| pages.get(index));
    let has_failed = output.error.is_some() || matches!(page, Some(Page::Failed { .. }));
    item["status"] = json!(if has_failed { "failed" } else { "completed" });
    match item["type"].as_str() {
        Some("web_search_call") if output.results.is_some() => {
            item["action"]["sources"] = output
                .hits()
                .map(|it| json!({"type": "url", "url": it.url}))
                .collect();
        }
        // Some clients refuse a finished item whose result is null.
        Some("image_generation_call") => {
            item["result"] = json!(
                image
                    .map(|it| BASE64_STANDARD.encode(it))
                    .unwrap_or_default()
            )
        }
        Some("mcp_call") => match &output.error {
            Some(error) => {
                item["error"] =
                    json!({"type": "mcp_tool_execution_error", "content": error.message});
                return Some("failed");
            }
            None if output.content.is_some() && output.files.is_none() => {
                item["output"] = json!(output.text())
            }
            None => item["output"] = json!(json!(output).to_string()),
        },
        _ => {}
    }
    (!has_failed).then_some("completed")
}
