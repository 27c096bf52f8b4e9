//! The `moratus` command.

// These print as the standard macros do, but do not panic at a closed pipe, as after `| head`.
#[macro_use(print, println, eprintln)]
extern crate anstream;

mod account;
mod approval;
mod ask;
mod batch;
mod client;
mod deploy;
mod doctor;
mod follow;
mod keys;
mod serve;
mod session;
mod stack;
mod terminal;
mod timeline;
mod trial;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use directories::ProjectDirs;
use moratus::DataDir;
use moratus_store::{Settings, logs};

/// The owner of the key that `moratus` makes for itself.
const OWN_NAME: &str = "local";

/// A backend for an assistant that uses tools. Settings are MORATUS_* environment variables.
#[derive(Parser)]
#[command(name = "moratus", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the whole deployment on this machine
    Serve(serve::Serve),
    /// Make one request, show its progress and save its files
    Ask(ask::Ask),
    /// Run each row of a file, show the progress, and save the results
    Batch(Box<batch::Batch>),
    /// Build the functions, deploy them to AWS, and print the address and a first key
    Deploy(deploy::Deploy),
    /// Make one small request to each configured service, and say what is wrong
    Doctor(doctor::Doctor),
    /// Create, list and revoke the API keys of a stack on AWS
    Keys(keys::Keys),
    /// Print what happened in one run, and when
    Timeline(timeline::Timeline),
}

#[derive(Args)]
struct DataArg {
    /// Where chats and files are kept [default: your data folder]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl DataArg {
    fn open(&self) -> Result<DataDir> {
        let default = || Some(ProjectDirs::from("", "", "moratus")?.data_dir().to_owned());
        let path = self.data.clone().or_else(default);
        DataDir::open(&path.context("you have no data folder, so pass --data")?)
    }
}

fn main() -> ExitCode {
    moratus_extract::parser::serve_if_asked();
    moratus_schema::serve_if_asked();
    moratus_extract::list::serve_if_asked();
    moratus_images::serve_if_asked();
    moratus_calculate::serve_if_asked();
    moratus_document::serve_if_asked();
    let Err(error) = run(Cli::parse().command) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("moratus: {}", terminal::printable(&format!("{error:#}")));
    ExitCode::FAILURE
}

#[tokio::main]
async fn run(command: Command) -> Result<()> {
    let settings = Settings::from_environment();
    let default_log = match command {
        Command::Serve(_) => "warn",
        _ => "off",
    };
    let format = tracing_subscriber::fmt::layer()
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr);
    logs::start(&settings, default_log, format)?;
    match command {
        Command::Serve(serve) => serve.run(settings).await,
        Command::Ask(ask) => ask.run(settings).await,
        Command::Batch(batch) => batch.run(settings).await,
        Command::Deploy(deploy) => deploy.run().await,
        Command::Doctor(doctor) => doctor.run(settings).await,
        Command::Keys(keys) => keys.run().await,
        Command::Timeline(timeline) => timeline.run().await,
    }
}
