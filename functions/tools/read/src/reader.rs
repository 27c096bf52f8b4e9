//! One call: its pages side by side, each with a result of its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures::future::try_join_all;
use moratus_core::output::{Output, Page, ReadPage, StoredText, page_address};
use moratus_core::problem::{Code, Problem};
use moratus_egress::Client;
use moratus_extract::Document;
use moratus_extract::parser::Parsers;
use moratus_tools::ReadWebpage;
use moratus_worker::{Checked, Tool, ToolContext, ToolOutput, ToolResult, WholeText, WorkError};
use tokio::sync::watch;
use url::Url;

use crate::excerpt;
use crate::fetch::Fetcher;

/// Inside the tool's own limit, so that a page that waits for a parser fails alone.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(75);

pub struct Reader {
    client: Client,
    parsers: Parsers,
}

type Reading = Result<(ReadPage, WholeText), Problem>;

#[async_trait]
impl Tool for Reader {
    type Arguments = ReadWebpage;

    async fn run(
        &self,
        call: Checked<ReadWebpage>,
        context: &ToolContext,
    ) -> Result<ToolResult, WorkError> {
        let (call, fetcher) = (&call, &Fetcher::new(&self.client));
        let (arrivals, mut arrived) = watch::channel(0);
        let (arrivals, read) = (&arrivals, &AtomicUsize::new(0));
        let readings = try_join_all(call.urls.iter().enumerate().map(|(index, url)| async move {
            let reading = match call.exclusion(index) {
                Some(refusal) => Err(refusal.clone()),
                None => self.read(url, call, fetcher, context).await?,
            };
            read.fetch_add(usize::from(reading.is_ok()), Ordering::Relaxed);
            arrivals.send_modify(|count| *count += 1);
            anyhow::Ok(reading)
        }));
        // Pages that arrive during one write of the count share the next.
        let counting = async {
            while arrived.changed().await.is_ok() {
                let count = *arrived.borrow_and_update();
                if count == call.urls.len() {
                    break;
                }
                let detail = ReadWebpage::detail(read.load(Ordering::Relaxed), context.locale());
                context
                    .progress(count as f64 / call.urls.len() as f64, detail)
                    .await;
            }
            Ok(())
        };
        let (readings, ()) = tokio::try_join!(readings, counting)?;
        Ok(ToolResult::Done(output(&call.urls, readings)))
    }
}

impl Reader {
    pub fn new(client: Client, parsers: Parsers) -> Reader {
        Reader { client, parsers }
    }

    /// The outer error is ours and fails the attempt; the inner one is the page's.
    async fn read(
        &self,
        url: &str,
        call: &ReadWebpage,
        fetcher: &Fetcher<'_>,
        context: &ToolContext<'_>,
    ) -> anyhow::Result<Reading> {
        let url = Url::parse(url)?;
        let mut page = ReadPage {
            url: url.to_string(),
            ..ReadPage::default()
        };
        let (document, stored) = match stored_copy(&page.url, call, context).await? {
            Some((document, stored)) => (document, Some(stored)),
            None => match self.download(url, fetcher).await? {
                Ok((document, final_url)) => {
                    page.final_url = Some(String::from(final_url))
                        .filter(|last| page_address(last) != page_address(&page.url));
                    (document, None)
                }
                Err(problem) => return Ok(Err(problem)),
            },
        };
        let (focus, offset, text) = (call.focus().map(str::to_owned), call.offset, document.text);
        let (part, text) = tokio::task::spawn_blocking(move || {
            (
                excerpt::of(&text, focus.as_deref(), offset.unwrap_or(0)),
                text,
            )
        })
        .await?;
        let whole = match stored {
            Some(stored) => WholeText::AlreadyStored(stored),
            None if part.text == text => WholeText::Returned,
            None => WholeText::Longer(text),
        };
        let page = ReadPage {
            title: document.title,
            author: document.author,
            published: document.published,
            text: Some(part.text),
            repeated_chars: Some(part.repeated_chars).filter(|count| *count > 0),
            next_offset: part.next_offset,
            ..page
        };
        Ok(Ok((page, whole)))
    }

    async fn download(
        &self,
        url: Url,
        fetcher: &Fetcher<'_>,
    ) -> anyhow::Result<Result<(Document, Url), Problem>> {
        let parse = |download| async move { self.parsers.parse(&download).await };
        let reading = fetcher.read(url, parse);
        let too_slow = |_| {
            Ok(Err(Problem::new(
                Code::Timeout,
                "The page took too long to read.",
            )))
        };
        tokio::time::timeout(TIME_FOR_A_PAGE, reading)
            .await
            .unwrap_or_else(too_slow)
    }
}

/// Offsets count in the text that was first read, so they stay right if the page changes.
async fn stored_copy(
    url: &str,
    call: &ReadWebpage,
    context: &ToolContext<'_>,
) -> anyhow::Result<Option<(Document, StoredText)>> {
    if call.offset.is_none() && call.focus().is_none() {
        return Ok(None);
    }
    let source = context.source_at(url).await?;
    let Some((title, stored)) = source.and_then(|source| Some((source.title, source.text?))) else {
        return Ok(None);
    };
    let document = Document {
        title,
        text: context.text(&stored).await?,
        ..Document::default()
    };
    Ok(Some((document, stored)))
}

fn output(urls: &[String], readings: Vec<Reading>) -> ToolOutput {
    let (mut pages, mut whole_texts) = (Vec::new(), Vec::new());
    for (url, reading) in urls.iter().zip(readings) {
        pages.push(match reading {
            Ok((page, whole)) => {
                whole_texts.push(whole);
                Page::Read(page)
            }
            Err(error) => Page::Failed {
                url: url.clone(),
                error,
            },
        });
    }
    ToolOutput {
        whole_texts,
        ..Output::of_pages(pages).into()
    }
}
