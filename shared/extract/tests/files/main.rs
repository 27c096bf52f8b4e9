//! Office files and CSV, made by the tests.

mod delimited;
mod limits;
mod lists;
mod open_document;
mod rtf;
mod slides;
mod word;
mod workbooks;

use std::io::{Cursor, Write};

use moratus_core::problem::Problem;
use moratus_extract::{Document, Input};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

fn parse(content_type: &str, body: impl AsRef<[u8]>) -> Result<Document, Problem> {
    let input = Input {
        url: "https://example.org/download".parse().unwrap(),
        content_type: content_type.into(),
        body: body.as_ref().to_vec().into(),
    };
    input.parse()
}

/// The lines that are not empty.
fn lines(body: impl AsRef<[u8]>) -> Vec<String> {
    let text = parse("", body).unwrap().text;
    text.lines()
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect()
}

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// Each is a kind and a target, which is also its id.
fn relations(all: &[(&str, &str)]) -> String {
    let each = all.iter().map(|(kind, target)| {
        let mode = if target.contains(':') {
            "External"
        } else {
            "Internal"
        };
        format!(
            "<Relationship Id='{target}' Type='x/{kind}' Target='{target}' TargetMode='{mode}'/>"
        )
    });
    format!("<Relationships>{}</Relationships>", String::from_iter(each))
}

/// An Office Open XML file. Each further part has a kind, a name, and content unless it is a link.
fn package(main: &str, related: &[(&str, &str, &str)], others: &[(&str, &str)]) -> Vec<u8> {
    let root = relations(&[("officeDocument", "main.xml")]);
    let own = relations(&Vec::from_iter(related.iter().map(|it| (it.0, it.1))));
    let mut parts = vec![
        ("_rels/.rels", &*root),
        ("main.xml", main),
        ("_rels/main.xml.rels", &own),
    ];
    parts.extend(
        related
            .iter()
            .filter(|it| !it.2.is_empty())
            .map(|it| (it.1, it.2)),
    );
    parts.extend(others);
    archive(&parts)
}

const CHART: &str =
    "<chartSpace><chart><title><p><r><t>Ships</t></r></p></title><plotArea><barChart><ser>
    <tx><v>Mersin</v></tx>
    <cat><strCache><pt idx='0'><v>May</v></pt><pt idx='1'><v>June</v></pt></strCache></cat>
    <val><numCache><formatCode>0%</formatCode><pt idx='1'><v>0.185</v></pt></numCache></val>
    </ser></barChart></plotArea></chart></chartSpace>";
const CHART_LINES: [&str; 5] = [
    "Chart: Ships",
    "| | Mersin |",
    "| --- | --- |",
    "| May | |",
    "| June | 18.5% |",
];
