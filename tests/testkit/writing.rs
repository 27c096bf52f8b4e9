//! The document engine with no deployment around it, for checks of thousands of files and for
//! benchmarks. It takes Markdown files as arguments and writes each beside itself in the format
//! that comes first. For each it prints a line of JSON: its warnings' codes or its error, and the
//! peak memory so far.

use std::fs;
use std::path::Path;

use moratus_markdown::{Request, parse};
use moratus_writer_common::Options;

use serde_json::json;

use moratus_tests::measure::peak_megabytes;

pub fn write_files(mut arguments: impl Iterator<Item = String>) {
    let format = arguments
        .next()
        .expect("usage: testkit write FORMAT FILE...");
    for file in arguments {
        let (warnings, error) = match write(Path::new(&file), &format) {
            Ok(warnings) => (warnings, None),
            Err(error) => (Vec::new(), Some(error.to_string())),
        };
        println!(
            "{}",
            json!({"warnings": warnings, "error": error, "megabytes": peak_megabytes("self").round() as u64})
        );
    }
}

fn write(file: &Path, format: &str) -> anyhow::Result<Vec<&'static str>> {
    let request = Request {
        title: "Rapor",
        markdown: &fs::read_to_string(file)?,
        language: "tr",
        sources: &[],
        pictures: &[],
        created: "2026-01-01T00:00:00Z",
    };
    let (document, warnings) = parse(&request)?;
    let written = moratus_document::write(
        &document,
        serde_json::from_value(format.into())?,
        Options::default(),
    )?;
    fs::write(file.with_extension(format), written.bytes)?;
    Ok(warnings
        .iter()
        .chain(&written.warnings)
        .map(|warning| warning.code)
        .collect())
}
