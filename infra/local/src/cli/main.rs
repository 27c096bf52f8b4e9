//! The `moratus` command.

mod ask;
mod client;
mod serve;
mod terminal;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Args, Parser, Subcommand};
use directories::ProjectDirs;
use moratus::DataDir;
use moratus_runtime::Settings;
use tracing_subscriber::EnvFilter;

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
    /// Run the whole deployment on 127.0.0.1
    Serve(serve::Serve),
    /// Make one request, show its progress and save its files
    Ask(ask::Ask),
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
    moratus_read_webpage::parser::serve_if_asked();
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
        Command::Serve(_) => "moratus=warn",
        Command::Ask(_) => "off",
    };
    let filter: EnvFilter = settings
        .parsed("MORATUS_LOG")?
        .unwrap_or_else(|| default_log.into());
    tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_ansi(std::io::stderr().is_terminal())
        .with_writer(std::io::stderr)
        .init();
    match command {
        Command::Serve(serve) => serve.run(settings).await,
        Command::Ask(ask) => ask.run(settings).await,
    }
}
