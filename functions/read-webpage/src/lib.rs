//! The `read_webpage` tool: fetch through the guard, parse in a child process, return a part.

mod excerpt;
mod fetch;
mod reader;

use std::sync::Arc;

use moratus_egress::Client;
use moratus_runtime::worker::{Consumer, executor};
use moratus_runtime::{Services, Settings};

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let guard = settings.parsed("MORATUS_WEB_ALLOW")?.unwrap_or_default();
    Ok(executor(services, reader::Reader::new(Client::new(guard)?)))
}
