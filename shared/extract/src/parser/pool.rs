//! Starts parser processes, and keeps those that behave for the next web page.

use std::time::Duration;

use anyhow::Result;
use bytes::Bytes;
use moratus_child::{Death, Limits, Process, ask_once};
use moratus_core::problem::{Code, Problem, Reason};
use moratus_images::Image;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use super::{ARGUMENT, Task};
use crate::{Document, Input};

/// Bounds their memory together.
const MAX_PROCESSES: usize = 6;
/// More at once would only share the cores, so a page waits for one of these, but not for long:
/// they may be stuck.
const USUAL_PROCESSES: usize = 2;
const PATIENCE: Duration = Duration::from_secs(1);
const FOR_A_PAGE: Limits = Limits {
    time: Duration::from_secs(25),
    memory_bytes: 230 << 20,
};
/// A long table takes the memory of this many pages.
const PAGES_FOR_A_TABLE: u32 = 3;
const FOR_A_TABLE: Limits = Limits {
    memory_bytes: FOR_A_PAGE.memory_bytes * PAGES_FOR_A_TABLE as u64,
    time: Duration::from_secs(45),
};
const FOR_AN_UPLOAD: Limits = Limits {
    time: Duration::from_secs(100),
    ..FOR_A_TABLE
};

pub struct Parsers {
    idle: Mutex<Vec<Process>>,
    usual: Semaphore,
    all: Semaphore,
}

impl Default for Parsers {
    fn default() -> Parsers {
        Parsers {
            idle: Mutex::default(),
            usual: Semaphore::new(USUAL_PROCESSES),
            all: Semaphore::new(MAX_PROCESSES),
        }
    }
}

impl Parsers {
    /// The outer error is a process that could not be started. If this is dropped, so is the process.
    pub async fn parse(&self, input: &Input) -> Result<Result<Document, Problem>> {
        let (task, body) = (Task::Parse(input.clone()), &input.body);
        let answer = if input.is_upload() {
            ask_once(ARGUMENT, FOR_AN_UPLOAD, &task, body).await?
        } else if input.may_be_long_table() {
            let _slots = self.all.acquire_many(PAGES_FOR_A_TABLE).await?;
            ask_once(ARGUMENT, FOR_A_TABLE, &task, body).await?
        } else {
            let _turn = timeout(PATIENCE, self.usual.acquire()).await;
            let _slot = self.all.acquire().await?;
            let mut process = self
                .take_idle()
                .await
                .map_or_else(|| Process::start(ARGUMENT), Ok)?;
            let answer = process.ask(FOR_A_PAGE, &task, body).await;
            self.idle
                .lock()
                .await
                .extend(answer.is_ok().then_some(process));
            answer
        };
        let (parsed, mut bodies): (Result<Document, Problem>, _) = match answer {
            Ok(answer) => answer,
            Err(death) => return Ok(Err(problem(death, input.noun()))),
        };
        Ok(parsed.map(|document| Document {
            database: bodies.pop(),
            ..document
        }))
    }

    async fn take_idle(&self) -> Option<Process> {
        let mut idle = self.idle.lock().await;
        idle.retain_mut(Process::is_alive);
        idle.pop()
    }
}

/// Those of a PDF's pages that are not blank, as pictures.
pub async fn draw_pages(
    pdf: &Bytes,
    numbers: Vec<u32>,
) -> Result<Result<Vec<(u32, Image)>, Problem>> {
    let drawn =
        ask_once::<Vec<(u32, Image)>>(ARGUMENT, FOR_AN_UPLOAD, &Task::Draw(numbers), pdf).await?;
    let whole = |((number, image), bytes)| (number, Image { bytes, ..image });
    let pages = drawn.map(|(pages, bodies)| pages.into_iter().zip(bodies).map(whole).collect());
    Ok(pages.map_err(|death| problem(death, "file")))
}

fn problem(death: Death, noun: &str) -> Problem {
    match death {
        Death::OutOfTime => {
            Problem::new(Code::Timeout, format!("The {noun} took too long to parse."))
        }
        Death::Panicked => {
            let message = format!("The {noun} is malformed and could not be parsed.");
            Problem::new(Code::UnsupportedContent, message).because(Reason::Damaged)
        }
        Death::OutOfMemory => Problem::new(
            Code::TooLarge,
            format!("The {noun} is too large or too deeply nested to parse."),
        ),
    }
}
