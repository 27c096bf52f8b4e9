//! `moratus timeline`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;
use moratus::{DataDir, Storage};
use moratus_store::Store;
use moratus_store::timeline::Moment;

use crate::stack::StackArg;

#[derive(Args)]
pub struct Timeline {
    #[command(flatten)]
    stack: StackArg,
    /// Read the data of a stopped `moratus serve` or `ask`, and not a stack's
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// The run's id
    run: String,
}

impl Timeline {
    pub async fn run(self) -> Result<()> {
        let Some(folder) = &self.data else {
            return self.print(&self.stack.open().await?.services.store).await;
        };
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        let storage = Storage::open(DataDir::open(folder)?).await?;
        self.print(&storage.services.store).await
    }

    async fn print(&self, store: &Store) -> Result<()> {
        let missing = || format!("there is no run {}", self.run);
        let id = store.find_run(&self.run).await?.with_context(missing)?;
        let entries = store.entries(&id).await?;
        let start = entries.first().with_context(missing)?.at;
        println!("{id} of {}, started {start}", id.chat.owner());
        for entry in &entries {
            let seconds = entry.at.since(start).as_secs_f64();
            for Moment { call, what } in entry.facts.iter().filter_map(Moment::of) {
                println!("{seconds:9.3} s  {:10}  {what}", call.unwrap_or_default());
            }
        }
        Ok(())
    }
}
