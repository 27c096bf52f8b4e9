//! One call: its pages side by side, each with a result of its own.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::future::try_join_all;
use moratus_core::output::{Output, Page, ReadPage, page_address};
use moratus_core::problem::{Code, Problem};
use moratus_extract::Document;
use moratus_tools::ReadWebpage;
use moratus_worker::{ToolContext, ToolOutput, WholeText};
use tokio::sync::watch;
use url::Url;

use crate::Reader;
use crate::fetch::Fetcher;
use crate::part::{Reading, Wanted};

/// Inside the tool's own limit, so that a page that waits for a parser fails alone.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(75);

type PageResult = Result<(ReadPage, WholeText), Problem>;

impl Reader {
    /// `exclusion` gives the gate's refusal of the URL with that index.
    pub async fn read_pages(
        &self,
        call: &ReadWebpage,
        exclusion: &(impl Fn(usize) -> Option<Problem> + Sync),
        context: &ToolContext<'_>,
    ) -> anyhow::Result<ToolOutput> {
        let fetcher = &Fetcher::new(&self.client);
        let (arrivals, mut arrived) = watch::channel(0);
        let (arrivals, read) = (&arrivals, &AtomicUsize::new(0));
        let readings = try_join_all(call.urls.iter().enumerate().map(|(index, url)| async move {
            let reading = match exclusion(index) {
                Some(refusal) => Err(refusal),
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
        Ok(output(&call.urls, readings))
    }

    /// The outer error is ours and fails the attempt; the inner one is the page's.
    async fn read(
        &self,
        url: &str,
        call: &ReadWebpage,
        fetcher: &Fetcher<'_>,
        context: &ToolContext<'_>,
    ) -> anyhow::Result<PageResult> {
        let (url, wanted) = (Url::parse(url)?, Wanted::new(&call.focus, call.offset));
        let (reading, last) = match wanted.stored_copy(url.as_str(), context).await? {
            Some(reading) => (reading, url.clone()),
            None => match self.download(url.clone(), fetcher).await? {
                Ok((document, last)) => (
                    Reading {
                        document,
                        stored: None,
                    },
                    last,
                ),
                Err(problem) => return Ok(Err(problem)),
            },
        };
        let (mut page, whole) = wanted.of(reading, url.into()).await?;
        page.final_url =
            Some(String::from(last)).filter(|last| page_address(last) != page_address(&page.url));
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

fn output(urls: &[String], readings: Vec<PageResult>) -> ToolOutput {
    let (mut pages, mut whole_texts) = (Vec::new(), Vec::new());
    for (url, reading) in urls.iter().zip(readings) {
        pages.push(match reading {
            Ok((page, whole)) => {
                whole_texts.push(whole);
                Page::Read(page.into())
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
