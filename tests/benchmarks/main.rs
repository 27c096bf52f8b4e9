//! What `docs/performance.md` reports. The program is also its own page parser and document writer.

mod batches;
mod bill;
mod documents;
mod load;
mod media;
mod pdfs;
mod peer;
mod progress;
mod reading;
mod stopping;

use std::time::Duration;

use moratus_extract::parser;

fn main() {
    parser::serve_if_asked();
    parser::use_program(std::env::current_exe().unwrap());
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("peer") => peer::run(),
        Some("bill") => bill::run(),
        Some("reliability") => reliability(),
        Some("reading") => reading::run(),
        Some("pdfs") => pdfs::run(),
        Some("documents") => documents::run(),
        Some("batches") => batches::run(),
        Some("media") => media::run(),
        Some("write") => moratus_tests::writing::write_files(arguments),
        _ => panic!(
            "name a benchmark: peer, bill, reliability, reading, pdfs, documents, media or batches"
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
