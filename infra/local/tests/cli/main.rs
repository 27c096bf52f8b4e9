//! The `moratus` binary, as a process.

mod approval;
mod batch;
mod browsers;
mod commands;
mod download;
mod erasure;
mod kill;
mod operating;
mod process;
mod sleep;
