//! Checks others' schemas in a child process with limits on time and memory, since a thread cannot
//! be stopped. The child is this same program: it reads one task, and answers in lines of JSON.

use std::io::{self, Write};
use std::process::exit;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use moratus_core::problem::Detail;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::sync::Semaphore;

use crate::foreign::{Unfit, flaw_of, judge};

const ARGUMENT: &str = "--check-schemas";
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// Heap and stack together.
const MEMORY_BYTES: u64 = 192 << 20;
/// For the longest chain of `$ref`s that a schema has room for.
const STACK_BYTES: usize = 96 << 20;
const TOO_COSTLY: &str = "checking it takes too much time or memory";

/// Bounds their memory together.
static PROCESSES: Semaphore = Semaphore::const_new(8);

#[derive(Serialize, Deserialize)]
enum Task<V> {
    Vet(Vec<V>),
    Admit { schema: V, arguments: V },
}

/// For each schema, why it cannot be used, if it cannot.
pub async fn vet(schemas: &[&Value]) -> Result<Vec<Option<String>>> {
    let mut flaws = Vec::new();
    while flaws.len() < schemas.len() {
        let answers = ask(&Task::Vet(schemas[flaws.len()..].to_vec())).await?;
        // One that the child died on gets a child of its own before it is blamed.
        if answers.is_empty() {
            flaws.push(Some(TOO_COSTLY.to_owned()));
        }
        flaws.extend(answers);
    }
    Ok(flaws)
}

/// The arguments to run with, as [`judge`] gives them.
pub async fn admit(schema: &Value, arguments: &Value) -> Result<Result<Value, Unfit>> {
    let latest = ask(&Task::Admit { schema, arguments }).await?.pop();
    Ok(latest.unwrap_or_else(|| Err(Unfit::Schema(TOO_COSTLY.to_owned()))))
}

/// The whole lines that the child wrote before it ended. If this is dropped, so is the child.
async fn ask<T: DeserializeOwned>(task: &Task<&Value>) -> Result<Vec<T>> {
    let _slot = PROCESSES.acquire().await?;
    let mut child = moratus_child::command(ARGUMENT)?
        .spawn()
        .context("starting a process to check a schema")?;
    let mut input = child.stdin.take().context("no pipe")?;
    input.write_all(&serde_json::to_vec(task)?).await?;
    drop(input);
    let output = child.wait_with_output().await?.stdout;
    let lines = serde_json::Deserializer::from_slice(&output).into_iter();
    Ok(lines.map_while(Result::ok).collect())
}

/// A program that checks others' schemas calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        serve();
    }
}

/// The child times itself, so it cannot outlive a parent that was killed.
fn serve() -> ! {
    moratus_child::limit_memory(MEMORY_BYTES);
    let task = io::read_to_string(io::stdin()).unwrap_or_default();
    thread::spawn(|| {
        thread::sleep(TIME_LIMIT);
        exit(1)
    });
    let checking = thread::Builder::new().stack_size(STACK_BYTES);
    let checked = checking.spawn(move || serde_json::from_str(&task).map(carry_out));
    exit(i32::from(
        !checked.is_ok_and(|thread| thread.join().is_ok()),
    ))
}

fn carry_out(task: Task<Value>) {
    match task {
        Task::Vet(schemas) => schemas.iter().map(flaw_of).for_each(answer),
        Task::Admit { schema, arguments } => answer(judge(&schema, arguments, || {
            let message = "does not fit the schema, and is too deeply nested to say where";
            answer(Err::<(), _>(Unfit::Arguments(vec![Detail::new(
                "", message,
            )])));
        })),
    }
}

fn answer(line: impl Serialize) {
    writeln!(io::stdout(), "{}", json!(line)).ok();
}
