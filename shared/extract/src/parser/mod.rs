//! Pages and files are parsed in child processes.

mod pool;

use bytes::Bytes;
use moratus_child::Answer;
use moratus_core::problem::Problem;
use moratus_images::Image;
use serde::{Deserialize, Serialize};

pub use pool::{Parsers, draw_pages};

use crate::{Document, Input, pdf};

/// The one argument that a child is started with.
pub const ARGUMENT: &str = "--parse-pages";

#[derive(Serialize, Deserialize)]
enum Task {
    Parse(Input),
    /// These pages of a PDF, counted from 1.
    Draw(Vec<u32>),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reply {
    Parsed(Box<Result<Document, Problem>>),
    Drawn(Vec<(u32, Image)>),
}

/// A program that hosts the tool calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        serve(Input::parse);
    }
}

pub fn serve(parse: fn(&Input) -> Result<Document, Problem>) -> ! {
    moratus_child::serve(move |task, body: Bytes| -> Answer<Reply> {
        match task {
            Task::Parse(input) => {
                let mut parsed = parse(&Input { body, ..input });
                let database = parsed.as_mut().ok().and_then(Document::load_tables);
                (Reply::Parsed(parsed.into()), Vec::from_iter(database))
            }
            Task::Draw(numbers) => {
                let pages = pdf::draw_pages(&body, &numbers);
                let bodies = pages.iter().map(|(_, it)| it.bytes.clone()).collect();
                (Reply::Drawn(pages), bodies)
            }
        }
    })
}
