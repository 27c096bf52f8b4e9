//! The run as the API returns it: all that a phone needs to draw the turn.

use moratus_core::output::File;
use moratus_core::run::{Call, Run, TextMessage};
use moratus_tools::label_row;
use serde_json::{Value, json};

pub fn run_view(run: &Run) -> Value {
    let ending = run.ending.as_ref();
    let files: Vec<&File> = run.files().map(|(file, _)| file).collect();
    json!({
        "id": run.id.to_string(),
        "conversation_id": run.id.chat.to_string(),
        "status": run.status(),
        "cursor": run.cursor(),
        "input": run.input(),
        "items": items(run),
        "sources": run.announced_sources(),
        "files": files,
        "output": run.output,
        "usage": run.announced_usage(),
        "stop_reason": ending.and_then(|ending| ending.stop_reason),
        "error": ending.and_then(|ending| ending.error.as_ref()),
        "created_at": run.created_at.to_string(),
        "finished_at": ending.map(|_| run.updated_at.to_string()),
        "metadata": run.options.metadata,
    })
}

fn items(run: &Run) -> Vec<Value> {
    let text = |it: &TextMessage| json!({"type": "text", "message_id": it.id, "text": it.text});
    let mut items = Vec::new();
    for step in &run.steps {
        items.extend(step.message.iter().map(text));
        items.extend(step.calls.iter().map(|call| row(run, call)));
    }
    items.extend(run.speaking.iter().map(text));
    items
}

fn row(run: &Run, call: &Call) -> Value {
    let mut row = call.row.clone();
    if row.label.is_empty() {
        label_row(&mut row, None, run.options.locale);
    }
    json!(row)
}
