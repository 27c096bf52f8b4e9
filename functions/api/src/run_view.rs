//! The run as the API returns it: all that a phone needs to draw the turn.

use axum::http::HeaderMap;
use moratus_core::event::{Row, Status};
use moratus_core::limits::{StopReason, Usage};
use moratus_core::options::Depth;
use moratus_core::output::{File, Warning};
use moratus_core::problem::Problem;
use moratus_core::run::{Call, ListedSource, Run, TextMessage};
use moratus_core::time::DateTime;
use moratus_tools::label_row;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Run")]
pub struct RunView {
    id: String,
    conversation_id: String,
    /// The run that it goes on from. The model sees only that one and its ancestors. For a
    /// researcher, the run that sent it out.
    parent_run_id: Option<String>,
    /// For a researcher: that run's call.
    parent_call_id: Option<String>,
    depth: Depth,
    /// The run whose place it takes.
    replaces: Option<String>,
    assistant: Option<String>,
    /// The name of the one that answered last, or else that was asked for. Null for a direct call.
    model: Option<String>,
    status: Status,
    /// The `seq` of the last event that this reflects.
    cursor: u64,
    /// While a step waits for a busy model: when it is tried again.
    #[schemars(with = "Option<DateTime>")]
    waiting_until: Option<String>,
    /// Null for a direct call, and with `Prefer: return=minimal`.
    input: Option<String>,
    attachments: Vec<File>,
    items: Vec<Item>,
    sources: Vec<ListedSource>,
    files: Vec<File>,
    #[schemars(with = "Option<Map<String, Value>>")]
    output: Option<Value>,
    /// Of the answer, the output and unfinished research, once the run has finished.
    warnings: Vec<Warning>,
    usage: Usage,
    stop_reason: Option<StopReason>,
    error: Option<Problem>,
    created_at: DateTime,
    finished_at: Option<DateTime>,
    metadata: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(inline)]
enum Item {
    Text(TextItem),
    Tool(Box<Row>),
}

#[derive(Serialize, JsonSchema)]
struct TextItem {
    #[schemars(extend("const" = "text"))]
    r#type: &'static str,
    message_id: String,
    /// Markdown, which cites a source as `[^3]`.
    text: String,
}

pub fn run_view(run: &Run) -> RunView {
    let ending = run.ending.as_ref();
    let (starter, parent_call_id) = run.id.started_by().unzip();
    RunView {
        id: run.id.to_string(),
        conversation_id: run.id.chat.to_string(),
        parent_run_id: starter.or(run.parent()).map(|id| id.to_string()),
        parent_call_id,
        depth: run.options.depth,
        replaces: run
            .options
            .replaces
            .map(|it| run.id.chat.run(it).to_string()),
        assistant: run.options.assistant.as_ref().map(|it| it.name.clone()),
        model: run.announced_model().map(str::to_owned),
        status: run.status(),
        cursor: run.cursor(),
        waiting_until: run.waiting_until().map(str::to_owned),
        input: run.input().map(str::to_owned),
        attachments: run.options.attachments.clone(),
        items: items(run),
        sources: run.announced_sources(),
        files: run.files().map(|(file, _)| file.clone()).collect(),
        output: run.output.as_deref().cloned(),
        warnings: run.warnings(),
        usage: run.announced_usage(),
        stop_reason: ending.and_then(|ending| ending.stop_reason),
        error: ending.and_then(|ending| ending.error.clone()),
        created_at: run.created_at.into(),
        finished_at: ending.map(|_| run.updated_at.into()),
        metadata: run.options.metadata.clone(),
    }
}

impl RunView {
    /// A client that has just sent a long question need not get it back.
    pub fn shaped_by(mut self, headers: &HeaderMap) -> RunView {
        let wishes = headers.get_all("prefer").iter().flat_map(|it| it.to_str());
        let mut wishes = wishes.flat_map(|it| it.split(','));
        self.input
            .take_if(|_| wishes.any(|wish| wish.trim() == "return=minimal"));
        self
    }
}

fn items(run: &Run) -> Vec<Item> {
    let mut items = Vec::new();
    for step in &run.steps {
        items.extend(step.message.iter().map(text));
        items.extend(step.calls.iter().map(|call| row(run, call)));
    }
    items.extend(run.speaking.iter().map(text));
    items
}

fn text(message: &TextMessage) -> Item {
    Item::Text(TextItem {
        r#type: "text",
        message_id: message.id.clone(),
        text: message.text.clone(),
    })
}

fn row(run: &Run, call: &Call) -> Item {
    let mut row = call.row.clone();
    // Logs of format 2 lack `waits_for`, so it is computed here.
    row.waits_for = call.waits_for();
    if row.label.is_empty() {
        label_row(&mut row, None, run.options.locale);
    }
    Item::Tool(row.into())
}
