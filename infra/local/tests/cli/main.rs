//! The `moratus` binary, as a process.

mod commands;
mod download;
mod kill;
mod process;
