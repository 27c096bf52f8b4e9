//! What `docs/performance.md` reports.

mod batches;
mod bill;
mod crowds;
mod documents;
mod export;
mod figures;
mod load;
mod media;
mod openai;
mod pdfs;
mod peer;
mod polling;
mod progress;
mod reading;
mod research;
mod stopping;
mod tables;

use std::time::Duration;

pub fn run(name: &str) {
    match name {
        "peer" => peer::run(),
        "bill" => bill::run(),
        "reliability" => reliability(),
        "crowds" => crowds::run(),
        "polling" => polling::run(),
        "openai" => openai::run(),
        "reading" => reading::run(),
        "research" => research::run(),
        "pdfs" => pdfs::run(),
        "documents" => documents::run(),
        "figures" => figures::run(),
        "tables" => tables::run(),
        "batches" => batches::run(),
        "export" => export::run(),
        "media" => media::run(),
        _ => panic!(
            "name a benchmark: peer, bill, reliability, crowds, polling, openai, reading, research, pdfs, tables, documents, figures, media, batches or export"
        ),
    }
}

#[tokio::main]
async fn reliability() {
    progress::token_latency().await;
    progress::poll_cost().await;
    stopping::takeover().await;
    stopping::cancel().await;
    load::concurrent_runs().await;
}

fn percentile(samples: &mut [Duration], percent: usize) -> Duration {
    samples.sort();
    samples[(samples.len() - 1) * percent / 100]
}
