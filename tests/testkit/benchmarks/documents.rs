//! Both sides are timed as whole processes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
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

fn ours(format: &str, file: &Path, template: Option<&Path>) -> (Duration, Value) {
    timed(
        Command::new(std::env::current_exe().unwrap())
            .args(["write", format])
            .envs(template.map(|it| ("MORATUS_TEMPLATE", it)))
            .arg(file),
    )
}

fn beside_pandoc(format: &str, file: &Path, template: Option<&Path>) -> String {
    let mut pandoc = Command::new("pandoc");
    pandoc
        .args(["--from=gfm", "--output"])
        .arg(file.with_extension(format!("pandoc.{format}")))
        .arg(file);
    if let Some(template) = template {
        pandoc.arg("--reference-doc").arg(template);
    }
    let ((ours, printed), theirs) = (ours(format, file, template), timed(&mut pandoc).0);
    assert!(printed["error"].is_null(), "{printed}");
    format!(
        "ours {ours:.1?}, pandoc {theirs:.1?}: {:.0} times",
        theirs.div_duration_f64(ours)
    )
}

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let file = |pages: usize| {
        let file = folder.path().join(format!("{pages}.md"));
        fs::write(&file, report(pages)).unwrap();
        file
    };
    let data = PathBuf::from(
        std::env::var_os("MORATUS_TEST_DATA").expect("MORATUS_TEST_DATA names the data sets"),
    );
    let templates = fs::read_dir(data.join("office/templates"))
        .unwrap()
        .map(|it| it.unwrap().path());
    let templates = BTreeSet::from_iter(templates);
    for pages in [1, 100] {
        let file = file(pages);
        println!(
            "Word, {pages} pages: {}",
            beside_pandoc("docx", &file, None)
        );
        for template in &templates {
            let (name, format) = (template.file_name().unwrap(), template.extension().unwrap());
            println!(
                "In {}, {pages} pages: {}",
                name.display(),
                beside_pandoc(format.to_str().unwrap(), &file, Some(template))
            );
        }
    }
    for format in ["docx", "pdf", "xlsx", "pptx"] {
        for pages in [10, 100, 300, 1000] {
            let (time, printed) = ours(format, &file(pages), None);
            let outcome = printed["error"].as_str().unwrap_or("written");
            println!(
                "{format}, {pages} pages: {time:.1?}, {:.2?} a page, {} MB: {outcome}",
                time / pages as u32,
                printed["megabytes"]
            );
        }
    }
}
