//! The parent's side.

use std::io;
use std::process::Stdio;

use anyhow::{Context, Result};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Semaphore;

use crate::{Limits, OUT_OF_TIME, PANICKED, PROGRAM};

/// Bounds the memory of the children that answer once.
static SINGLE_USE: Semaphore = Semaphore::const_new(3);

pub type Answer<A> = (A, Vec<Bytes>);

#[derive(Clone, Copy, Debug)]
pub enum Death {
    OutOfTime,
    Panicked,
    /// Or out of stack.
    OutOfMemory,
}

/// Dropping it ends the child.
pub struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

pub fn command(argument: &str) -> Result<Command> {
    let mut command = Command::new(PROGRAM.get().context("no program serves as a child")?);
    // The environment holds the function's credentials.
    command
        .arg(argument)
        .env_clear()
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true);
    Ok(command)
}

/// For private input, which no process that has met another's may see. The outer error is a
/// process that could not be started.
pub async fn ask_once<A: DeserializeOwned>(
    argument: &str,
    limits: Limits,
    request: &impl Serialize,
    body: &[u8],
) -> Result<Result<Answer<A>, Death>> {
    let _slot = SINGLE_USE.acquire().await?;
    Ok(Process::start(argument)?.ask(limits, request, body).await)
}

impl Process {
    pub fn start(argument: &str) -> Result<Process> {
        let mut child = command(argument)?
            .spawn()
            .context("starting a child process")?;
        Ok(Process {
            input: child.stdin.take().context("no pipe")?,
            output: BufReader::new(child.stdout.take().context("no pipe")?),
            child,
        })
    }

    pub fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub async fn ask<A: DeserializeOwned>(
        &mut self,
        limits: Limits,
        request: &impl Serialize,
        body: &[u8],
    ) -> Result<Answer<A>, Death> {
        if let Ok(answer) = self.exchange(limits, request, body).await {
            return Ok(answer);
        }
        // One that is still alive has answered nonsense, and would never end.
        let ended = tokio::time::timeout(limits.time, self.child.wait()).await;
        Err(
            match ended.map(|it| it.ok().and_then(|status| status.code())) {
                Ok(Some(OUT_OF_TIME)) => Death::OutOfTime,
                Ok(Some(PANICKED | 0)) | Err(_) => Death::Panicked,
                Ok(_) => Death::OutOfMemory,
            },
        )
    }

    async fn exchange<A: DeserializeOwned>(
        &mut self,
        limits: Limits,
        request: &impl Serialize,
        body: &[u8],
    ) -> io::Result<Answer<A>> {
        let head = serde_json::to_string(&(limits, request, body.len()))? + "\n";
        self.input.write_all(head.as_bytes()).await?;
        self.input.write_all(body).await?;
        let mut line = String::new();
        self.output.read_line(&mut line).await?;
        let (answer, lengths): (A, Vec<usize>) = serde_json::from_str(&line)?;
        if lengths.iter().fold(0, |sum, it| it.saturating_add(sum)) as u64 > limits.memory_bytes {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut bodies = Vec::new();
        for length in lengths {
            let mut body = vec![0; length];
            self.output.read_exact(&mut body).await?;
            bodies.push(body.into());
        }
        Ok((answer, bodies))
    }
}
