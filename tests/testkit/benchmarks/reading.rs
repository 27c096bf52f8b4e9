use std::hint::black_box;
use std::io::read_to_string;
use std::process::Command;
use std::time::Instant;

use flate2::read::GzDecoder;
use moratus_extract::html::extract;
use moratus_tests::client::text;
use moratus_tests::hostile;
use moratus_tests::measure::{children_peak, cpu_time, data_folder, peak_megabytes};
use moratus_tests::world::setup;
use serde_json::json;

pub fn run() {
    hostile_pages();
    extraction_speed();
}

#[tokio::main]
async fn hostile_pages() {
    let world = setup().web(hostile::routes()).start_without_script().await;
    for (path, expected) in hostile::PAGES {
        let started = Instant::now();
        let run = world
            .call("read_webpage", json!({"urls": [world.web.url(path)]}))
            .await;
        assert_eq!(run["error"]["code"], expected);
        let parsers = children_peak();
        println!(
            "{path}: {:.1?}, peak so far {:.0} MB with the mocks and services, and {parsers:.0} MB in parsers: {}",
            started.elapsed(),
            peak_megabytes("self"),
            text(&run["error"]["message"]),
        );
    }
}

fn extraction_speed() {
    let folder = data_folder().join("aeb/html");
    let files = folder
        .read_dir()
        .unwrap()
        .map(|file| std::fs::File::open(file.unwrap().path()).unwrap());
    let pages: Vec<String> = files
        .map(|file| read_to_string(GzDecoder::new(file)).unwrap())
        .collect();
    let (url, started) = ("https://example.org/".parse().unwrap(), cpu_time());
    for page in &pages {
        black_box(extract(page, &url).is_ok());
    }
    let ours = pages.len() as f64 / (cpu_time() - started).as_secs_f64();

    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/checks/time_trafilatura.py");
    let printed = Command::new("python3")
        .arg(script)
        .arg(&folder)
        .output()
        .unwrap();
    assert!(printed.status.success(), "{printed:?}");
    let theirs: f64 = String::from_utf8(printed.stdout)
        .unwrap()
        .trim()
        .parse()
        .unwrap();
    println!(
        "pages a CPU second: ours {ours:.0}, Python's trafilatura {theirs:.0}: {:.1} times",
        ours / theirs
    );
}
