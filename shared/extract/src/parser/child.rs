//! The parser process.

use std::io::{self, BufRead, Read, Write};
use std::process::exit;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use moratus_core::problem::Problem;

use super::{OUT_OF_TIME, PANICKED};
use crate::{Document, Input};

const TIME_LIMIT: Duration = Duration::from_secs(25);
/// Heap and stack together.
const MEMORY_BYTES: u64 = 230 << 20;
const STACK_BYTES: usize = 16 << 20;

type Parse = fn(&Input) -> Result<Document, Problem>;

/// The process times itself, so it cannot outlive a parent that was killed.
pub fn serve(parse: Parse) -> ! {
    // Not every system enforces these, and the process is worth having without them.
    #[cfg(unix)]
    for (resource, limit) in [
        (rlimit::Resource::DATA, MEMORY_BYTES),
        (rlimit::Resource::CORE, 0),
    ] {
        resource.set(limit, limit).ok();
    }
    let (pages, to_parse) = mpsc::channel::<Input>();
    let (parsed, documents) = mpsc::channel();
    let parsing = move || {
        to_parse
            .iter()
            .try_for_each(|page| parsed.send(parse(&page)).map_err(drop))
    };
    if thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(parsing)
        .is_err()
    {
        exit(PANICKED);
    }
    while let Ok(page) = next_page() {
        pages.send(page).ok();
        let answered = match documents.recv_timeout(TIME_LIMIT) {
            Ok(document) => answer(&document),
            Err(RecvTimeoutError::Timeout) => exit(OUT_OF_TIME),
            Err(RecvTimeoutError::Disconnected) => exit(PANICKED),
        };
        if answered.is_err() {
            break;
        }
    }
    exit(0)
}

fn next_page() -> io::Result<Input> {
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    input.read_line(&mut line)?;
    let (page, length): (Input, usize) = serde_json::from_str(&line)?;
    let mut body = vec![0; length];
    input.read_exact(&mut body)?;
    Ok(Input {
        body: body.into(),
        ..page
    })
}

fn answer(document: &Result<Document, Problem>) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", serde_json::to_string(document)?)
}
