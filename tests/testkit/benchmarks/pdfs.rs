use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use axum::Router;
use axum::routing::get;
use moratus_extract::Input;
use moratus_extract::pdf::PAGE_MARK;
use moratus_tests::client::text;
use moratus_tests::measure::{children_peak, cpu_time, data_folder, peak_megabytes};
use moratus_tests::world::setup;
use serde_json::json;

pub fn run() {
    let folders = ["icdar2013", "pdf"].map(|name| data_folder().join(name).read_dir().unwrap());
    let files = folders
        .into_iter()
        .flatten()
        .map(|file| file.unwrap().path());
    let mut files =
        Vec::from_iter(files.filter(|file| file.extension().is_some_and(|it| it == "pdf")));
    files.sort();
    long_pdf(&files);
    speed(&files);
}

/// All of them twice over, as one file.
#[tokio::main]
async fn long_pdf(files: &[PathBuf]) {
    let joined = tempfile::NamedTempFile::new().unwrap();
    let united = Command::new("pdfunite")
        .args(files)
        .args(files)
        .arg(joined.path())
        .output();
    assert!(united.unwrap().status.success());
    let bytes = std::fs::read(joined.path()).unwrap();
    let megabytes = bytes.len() >> 20;
    let web = Router::new().route("/long.pdf", get(bytes));
    let world = setup().web(web).start_without_script().await;

    let reading = |offset: u64| {
        let arguments = json!({"urls": [world.web.url("/long.pdf")], "offset": offset});
        json!({"tool_call": {"name": "read_webpage", "arguments": arguments}})
    };
    let started = Instant::now();
    let mut run = world.run(reading(0)).await;
    let (took, parser, all) = (started.elapsed(), children_peak(), peak_megabytes("self"));
    loop {
        let part = world.last_result(&run).await["pages"][0].take();
        assert!(!text(&part["text"]).contains("Only the first"));
        if text(&part["text"]).contains("[Page 300]") {
            break;
        }
        let offset = part["next_offset"].as_u64().expect("page 300 is missing");
        run = world.go_on(&run, reading(offset)).await;
    }
    println!(
        "over 300 pages, {megabytes} MB: {took:.1?}, {parser:.0} MB in the parser, and {all:.0} MB with the mocks and services"
    );
}

fn speed(files: &[PathBuf]) {
    let started = cpu_time();
    let pages = |file: &PathBuf| {
        let input = Input {
            url: "https://example.org/".parse().unwrap(),
            content_type: "application/pdf".into(),
            body: std::fs::read(file).unwrap().into(),
        };
        input.parse().unwrap().text.matches(PAGE_MARK).count()
    };
    let pages = files.iter().map(pages).sum::<usize>() as f64;
    let ours = pages / (cpu_time() - started).as_secs_f64();

    let python = std::env::var_os("PYMUPDF_PYTHON").expect("run this through tests/checks/bench");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/checks/time_pymupdf4llm.py");
    let printed = Command::new(python)
        .arg(script)
        .args(files)
        .output()
        .unwrap();
    assert!(printed.status.success(), "{printed:?}");
    let printed = String::from_utf8(printed.stdout).unwrap();
    let theirs = pages / printed.lines().last().unwrap().parse::<f64>().unwrap();
    println!(
        "{pages} pages; in a CPU second, ours {ours:.0} and pymupdf4llm {theirs:.1}: {:.0} times",
        ours / theirs
    );
}
