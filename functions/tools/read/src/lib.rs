//! The `read_webpage` and `read_file` tools: get the bytes, parse them in a child process, return a part.

mod excerpt;
mod fetch;
mod files;
mod pages;
mod part;

use std::sync::Arc;

use async_trait::async_trait;
use moratus_egress::Client;
use moratus_extract::parser::Parsers;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, ReadFile, ReadWebpage};
use moratus_worker::{Checked, Consumer, Tool, ToolContext, ToolResult, WorkError, executor};
use serde::Deserialize;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let guard = settings.parsed("MORATUS_WEB_ALLOW")?.unwrap_or_default();
    let contact = settings.key("MORATUS_CONTACT")?;
    let reader = Reader {
        client: Client::new(guard)?.with_contact(contact.as_deref()),
        parsers: Parsers::default(),
    };
    Ok(executor(services, ReadWebpage::SPEC.queue, reader))
}

struct Reader {
    client: Client,
    parsers: Parsers,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ReadCall {
    Pages(ReadWebpage),
    File(ReadFile),
}

#[async_trait]
impl Tool for Reader {
    type Arguments = ReadCall;

    async fn run(
        &self,
        call: Checked<ReadCall>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        Ok(ToolResult::Done(match &*call {
            ReadCall::Pages(pages) => {
                self.read_pages(pages, &|index| call.exclusion(index).cloned(), context)
                    .await?
            }
            ReadCall::File(file) => files::read(file, &self.parsers, context).await?,
        }))
    }
}
