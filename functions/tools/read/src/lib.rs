//! The `read_webpage` tool: fetch through the guard, parse in a child process, return a part.

mod excerpt;
mod fetch;
mod reader;

use std::sync::Arc;

use moratus_egress::Client;
use moratus_extract::parser::{Parsers, own_program};
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, ReadWebpage};
use moratus_worker::{Consumer, executor};

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    consumer_with(Parsers::new(own_program()?), services, settings)
}

pub fn consumer_with(
    parsers: Parsers,
    services: Services,
    settings: &Settings,
) -> anyhow::Result<Arc<dyn Consumer>> {
    let guard = settings.parsed("MORATUS_WEB_ALLOW")?.unwrap_or_default();
    let contact = settings.key("MORATUS_CONTACT")?;
    let client = Client::new(guard)?.with_contact(contact.as_deref());
    let reader = reader::Reader::new(client, parsers);
    Ok(executor(services, ReadWebpage::SPEC.queue, reader))
}
