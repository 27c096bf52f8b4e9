//! Work on a stranger's input, in a child process with limits on time and memory. A hang or an
//! overflow there costs only its own result, and a child has no credentials to lose.
//!
//! A child is this same program, started with one argument. It reads a line of JSON and a body, and
//! answers with a line of JSON and any number of bodies.

mod process;
mod serve;

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use process::{Answer, Death, Process, ask_once, command};
pub use serve::{limit_memory, serve};

/// A child's exit codes. One that runs out of memory or stack is ended by a signal.
const OUT_OF_TIME: i32 = 3;
const PANICKED: i32 = 4;

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Limits {
    pub time: Duration,
    /// Heap and stack together. It can only be lowered during a process's life.
    pub memory_bytes: u64,
}

/// Whether this is a child that was started with `argument`. A program that asks is taken to be
/// the one to start children from.
pub fn is_started_for(argument: &str) -> bool {
    // On Linux this still works after an upgrade has replaced the file.
    let own = match cfg!(target_os = "linux") {
        true => Ok("/proc/self/exe".into()),
        false => std::env::current_exe(),
    };
    own.into_iter().for_each(start_from);
    std::env::args_os().nth(1).is_some_and(|it| it == argument)
}

/// For a host that does not own its `main`.
pub fn start_from(program: PathBuf) {
    PROGRAM.get_or_init(|| program);
}
