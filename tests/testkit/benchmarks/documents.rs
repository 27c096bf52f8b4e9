//! How each format's time and memory grow with a document, as whole processes.

use std::fs;
use std::process::Command;

use moratus_office_bench::{report, timed};
use serde_json::Value;

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.md");
    for format in ["docx", "pdf", "xlsx", "pptx"] {
        for pages in [10, 100, 300, 1000] {
            fs::write(&file, report(pages)).unwrap();
            let mut command = Command::new(std::env::current_exe().unwrap());
            let (time, printed) = timed(command.args(["write", format]).arg(&file));
            let printed: Value = serde_json::from_slice(&printed).unwrap();
            let outcome = printed["error"].as_str().unwrap_or("written");
            println!(
                "{format}, {pages} pages: {time:.1?}, {:.2?} a page, {} MB: {outcome}",
                time / pages as u32,
                printed["megabytes"]
            );
        }
    }
}
