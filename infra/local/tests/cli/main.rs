//! The `moratus` binary, as a process.

mod approval;
mod batch;
mod browsers;
mod commands;
mod deploy;
mod doctor;
mod download;
mod erasure;
mod hosting;
mod kill;
mod operating;
mod process;
mod research;
mod sleep;
