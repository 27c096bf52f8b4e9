//! Starts parser processes, and keeps those that behave for the next page.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::Context;
use moratus_core::problem::{Code, Problem};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use super::{ARGUMENT, OUT_OF_TIME, PANICKED};
use crate::{Document, Input};

/// Bounds their memory together.
const MAX_PROCESSES: usize = 6;
/// More at once would only share the cores, so a page waits for one of these, but not for long:
/// they may be stuck.
const USUAL_PROCESSES: usize = 2;
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Parsers {
    program: PathBuf,
    idle: Mutex<Vec<Process>>,
    usual: Semaphore,
    all: Semaphore,
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Parsers {
    /// `program` calls [`serve`](super::serve) when it is given [`ARGUMENT`].
    pub fn new(program: PathBuf) -> Parsers {
        Parsers {
            program,
            idle: Mutex::default(),
            usual: Semaphore::new(USUAL_PROCESSES),
            all: Semaphore::new(MAX_PROCESSES),
        }
    }

    /// The outer error is a process that could not be started. If this is dropped, so is the process.
    pub async fn parse(&self, page: &Input) -> anyhow::Result<Result<Document, Problem>> {
        let _turn = timeout(PATIENCE, self.usual.acquire()).await;
        let _slot = self.all.acquire().await?;
        let mut process = match self.take_idle().await {
            Some(process) => process,
            None => Process::start(&self.program).context("starting a parser process")?,
        };
        let Ok(parsed) = process.ask(page).await else {
            return Ok(Err(process.cause_of_death().await));
        };
        self.idle.lock().await.push(process);
        Ok(parsed)
    }

    async fn take_idle(&self) -> Option<Process> {
        let mut idle = self.idle.lock().await;
        idle.retain_mut(|process| matches!(process.child.try_wait(), Ok(None)));
        idle.pop()
    }
}

impl Process {
    fn start(program: &Path) -> anyhow::Result<Process> {
        // The environment holds the function's credentials.
        let mut child = Command::new(program)
            .arg(ARGUMENT)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()?;
        Ok(Process {
            input: child.stdin.take().context("no pipe")?,
            output: BufReader::new(child.stdout.take().context("no pipe")?),
            child,
        })
    }

    async fn ask(&mut self, page: &Input) -> io::Result<Result<Document, Problem>> {
        let head = serde_json::to_string(&(page, page.body.len()))? + "\n";
        self.input.write_all(head.as_bytes()).await?;
        self.input.write_all(&page.body).await?;
        let mut line = String::new();
        self.output.read_line(&mut line).await?;
        Ok(serde_json::from_str(&line)?)
    }

    async fn cause_of_death(mut self) -> Problem {
        drop(self.input);
        match self
            .child
            .wait()
            .await
            .ok()
            .and_then(|status| status.code())
        {
            Some(OUT_OF_TIME) => Problem::new(Code::Timeout, "The page took too long to parse."),
            Some(PANICKED | 0) => Problem::new(
                Code::UnsupportedContent,
                "The page is malformed and could not be parsed.",
            ),
            _ => Problem::new(
                Code::TooLarge,
                "The page is too large or too deeply nested to parse.",
            ),
        }
    }
}

/// On Linux this still works after an upgrade has replaced the file.
pub fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") {
        Ok("/proc/self/exe".into())
    } else {
        std::env::current_exe()
    }
}
