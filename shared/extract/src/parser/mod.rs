//! Pages are parsed in child processes with limits on time and memory, so that one that hangs a
//! parser or overflows its stack costs only its own result.
//!
//! A child is this same program, and reads one page after another: a line of JSON with the
//! body's length, then the body. It answers each with a line of JSON.

mod child;
mod pool;

pub use child::serve;
pub use pool::{Parsers, own_program};

/// The one argument that a child is started with.
pub const ARGUMENT: &str = "--parse-pages";
/// The child's exit codes. One that runs out of memory or stack is ended by a signal.
const OUT_OF_TIME: i32 = 3;
const PANICKED: i32 = 4;

/// A program that hosts the tool calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if std::env::args_os()
        .nth(1)
        .is_some_and(|argument| argument == ARGUMENT)
    {
        serve(crate::Input::parse);
    }
}
