//! Both sides are timed as whole processes, from a Markdown file and a template to a file on disk.
//! It is apart from `testkit`, which takes longer to start than a short document takes to write.
//!
//! Given `MARKDOWN OUTPUT [TEMPLATE]`, it is our side.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use moratus_markdown::{Request, parse};
use moratus_office_bench::{report, timed};
use moratus_writer_common::Options;
use moratus_writer_template::Template;

fn main() {
    match &Vec::from_iter(env::args_os().skip(1).map(PathBuf::from))[..] {
        [markdown, output, template @ ..] => write(markdown, output, template.first()),
        _ => compare(),
    }
}

fn write(markdown: &Path, output: &Path, template: Option<&PathBuf>) {
    let request = Request {
        title: "Rapor",
        markdown: &fs::read_to_string(markdown).unwrap(),
        language: "tr",
        sources: &[],
        pictures: &[],
        created: "2026-01-01T00:00:00Z",
    };
    let template = template.map(|it| Template::read(&fs::read(it).unwrap()).unwrap());
    let options = Options {
        template: template.as_ref(),
        ..Options::default()
    };
    let (document, _) = parse(&request).unwrap();
    let written = match output.extension().is_some_and(|it| it == "pptx") {
        true => moratus_writer_pptx::write(&document, options),
        false => moratus_writer_docx::write(&document, options),
    };
    fs::write(output, written.unwrap().bytes).unwrap();
}

fn compare() {
    let data = env::var_os("MORATUS_TEST_DATA").expect("MORATUS_TEST_DATA names the data sets");
    let templates = fs::read_dir(Path::new(&data).join("office/templates")).unwrap();
    let templates = BTreeSet::from_iter(templates.map(|it| it.unwrap().path()));
    let folder = tempfile::tempdir().unwrap();
    for pages in [1, 100] {
        let markdown = folder.path().join("report.md");
        fs::write(&markdown, report(pages)).unwrap();
        println!("Word, {pages} pages: {}", beside_pandoc(&markdown, None));
        for template in &templates {
            let name = template.file_name().unwrap().display();
            let times = beside_pandoc(&markdown, Some(template));
            println!("In {name}, {pages} pages: {times}");
        }
    }
}

fn beside_pandoc(markdown: &Path, template: Option<&Path>) -> String {
    let format = template.and_then(Path::extension);
    let output = markdown.with_extension(format.unwrap_or("docx".as_ref()));
    let mut own = Command::new(env::current_exe().unwrap());
    own.arg(markdown).arg(&output).args(template);
    let mut pandoc = Command::new("pandoc");
    pandoc
        .arg("--from=gfm")
        .arg(markdown)
        .arg("--output")
        .arg(&output);
    if let Some(template) = template {
        pandoc.arg("--reference-doc").arg(template);
    }
    let (ours, theirs) = (timed(&mut own).0, timed(&mut pandoc).0);
    let ratio = theirs.div_duration_f64(ours);
    format!("ours {ours:.1?}, pandoc {theirs:.1?}: {ratio:.1} times")
}
