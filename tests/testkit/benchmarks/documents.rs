//! Both sides are timed as whole processes.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

const PARAGRAPH: &str = "Türkiye'de elektrikli otomobil satışları **yıl boyunca** arttı; şarj ağı bütün illere yayıldı ve [yeni yatırımlar](https://example.org/) açıklandı. Sektör temsilcileri, vergi düzenlemeleri ile altyapının önümüzdeki dönemde de talebi belirleyeceğini söylüyor. ";

/// One section fills about one page in Word and PDF.
fn report(pages: usize) -> String {
    let section = |number: usize| {
        let paragraphs: String = (0..3)
            .map(|index| format!("{number}.{index}: {}\n\n", PARAGRAPH.repeat(2)))
            .collect();
        let rows: String = (0..5)
            .map(|row| {
                format!(
                    "| Marka {number}-{row} | {}.{number:03} | %{row},5 |\n",
                    row + 10
                )
            })
            .collect();
        format!(
            "## Bölüm {number}\n\n{paragraphs}- Birinci bulgu {number}\n- İkinci bulgu\n  - Ayrıntı\n\n| Marka | Satış | Pay |\n|---|---|---|\n{rows}\n"
        )
    };
    (1..=pages).map(section).collect()
}

/// The best of a few runs, and what the last printed.
fn timed(command: &mut Command) -> (Duration, Value) {
    let (mut best, mut printed, began) = (Duration::MAX, Value::Null, Instant::now());
    for _ in 0..10 {
        let started = Instant::now();
        let output = command.output().unwrap();
        best = best.min(started.elapsed());
        assert!(output.status.success(), "{output:?}");
        printed = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if began.elapsed() > Duration::from_secs(4) {
            break;
        }
    }
    (best, printed)
}

fn ours(format: &str, file: &Path) -> (Duration, Value) {
    timed(
        Command::new(std::env::current_exe().unwrap())
            .args(["write", format])
            .arg(file),
    )
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let file = |pages: usize| {
        let file = folder.path().join(format!("{pages}.md"));
        fs::write(&file, report(pages)).unwrap();
        file
    };
    for pages in [1, 100] {
        let (file, mut pandoc) = (file(pages), Command::new("pandoc"));
        pandoc
            .args(["--from=gfm", "--output"])
            .arg(file.with_extension("pandoc.docx"))
            .arg(&file);
        let (ours, theirs) = (ours("docx", &file).0, timed(&mut pandoc).0);
        println!(
            "Word, {pages} pages: ours {ours:.1?}, pandoc {theirs:.1?}: {:.0} times",
            theirs.div_duration_f64(ours)
        );
    }
    for format in ["docx", "pdf", "xlsx", "pptx"] {
        for pages in [10, 100, 300, 1000] {
            let (time, printed) = ours(format, &file(pages));
            let outcome = printed["error"].as_str().unwrap_or("written");
            println!(
                "{format}, {pages} pages: {time:.1?}, {:.2?} a page, {} MB: {outcome}",
                time / pages as u32,
                printed["megabytes"]
            );
        }
    }
}
