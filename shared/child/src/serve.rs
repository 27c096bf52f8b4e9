//! The child's side.

use std::io::{self, BufRead, Read, Write};
use std::process::exit;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Answer, Limits, OUT_OF_TIME, PANICKED};

const STACK_BYTES: usize = 16 << 20;

/// Not every system enforces these, and a child is worth having without them.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn limit_memory(bytes: u64) {
    #[cfg(unix)]
    for (resource, limit) in [(rlimit::Resource::DATA, bytes), (rlimit::Resource::CORE, 0)] {
        resource.set(limit, limit).ok();
    }
}

/// Answers one request after another. The process times itself, so it cannot outlive a parent that
/// was killed.
pub fn serve<Q, A>(work: impl Fn(Q, Bytes) -> Answer<A> + Send + 'static) -> !
where
    Q: DeserializeOwned + Send + 'static,
    A: Serialize + Send + 'static,
{
    let (requests, to_do) = mpsc::channel();
    let (done, answers) = mpsc::channel();
    let working = move || {
        let mut to_do = to_do.iter();
        to_do.try_for_each(|(request, body)| done.send(work(request, body)).map_err(drop))
    };
    if thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(working)
        .is_err()
    {
        exit(PANICKED);
    }
    while let Ok((limits, request, body)) = next_request() {
        requests.send((request, body)).ok();
        let answered = match answers.recv_timeout(limits.time) {
            Ok(answer) => send(answer),
            Err(RecvTimeoutError::Timeout) => exit(OUT_OF_TIME),
            Err(RecvTimeoutError::Disconnected) => exit(PANICKED),
        };
        if answered.is_err() {
            break;
        }
    }
    exit(0)
}

fn next_request<Q: DeserializeOwned>() -> io::Result<(Limits, Q, Bytes)> {
    let (mut input, mut line) = (io::stdin().lock(), String::new());
    input.read_line(&mut line)?;
    let (limits, request, length): (Limits, Q, usize) = serde_json::from_str(&line)?;
    limit_memory(limits.memory_bytes);
    let mut body = vec![0; length];
    input.read_exact(&mut body)?;
    Ok((limits, request, body.into()))
}

fn send((answer, bodies): Answer<impl Serialize>) -> io::Result<()> {
    let (mut output, lengths) = (
        io::stdout().lock(),
        Vec::from_iter(bodies.iter().map(Bytes::len)),
    );
    writeln!(output, "{}", serde_json::to_string(&(answer, lengths))?)?;
    bodies.iter().try_for_each(|body| output.write_all(body))?;
    output.flush()
}
