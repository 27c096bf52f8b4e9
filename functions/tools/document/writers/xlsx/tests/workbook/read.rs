//! Reads a workbook's cells. Every part must be well-formed XML.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use moratus_markdown::model::Document;
use moratus_markdown::{Picture, Request, Source, parse};
use moratus_writer_common::Options;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

pub const SAMPLE: &str = include_str!("sample.md");

#[derive(Debug, Clone, PartialEq)]
pub enum Cell {
    Number(f64, String),
    Text(String),
    Empty,
}

pub fn text(words: &str) -> Cell {
    Cell::Text(words.to_owned())
}

pub fn number(value: f64, format: &str) -> Cell {
    Cell::Number(value, format.to_owned())
}

pub fn document(language: &str, markdown: &str, pictures: &[Picture]) -> Document {
    let source = |number, title: &str| Source {
        number,
        title: title.to_owned(),
        url: format!("https://example.org/{number}?a=1&b=2"),
        ..Source::default()
    };
    let sources = &[
        source(3, "Otomotiv pazarı raporu"),
        source(7, "Satışlar neden arttı?"),
    ];
    let created = "2026-03-04T05:06:07Z";
    parse(&Request {
        title: "",
        markdown,
        language,
        sources,
        pictures,
        created,
    })
    .unwrap()
    .0
}

pub struct Workbook {
    pub parts: BTreeMap<String, String>,
    pub warnings: Vec<&'static str>,
}

pub fn workbook(language: &str, markdown: &str) -> Workbook {
    Workbook::of(&document(language, markdown, &[]), Options::default())
}

impl Workbook {
    pub fn of(document: &Document, options: Options) -> Self {
        let written = moratus_writer_xlsx::write(document, options).unwrap();
        let mut zip = zip::ZipArchive::new(Cursor::new(written.bytes)).unwrap();
        let names: Vec<String> = zip
            .file_names()
            .map(|name| name.unwrap().into_owned())
            .collect();
        let parts = names.into_iter().map(|name| {
            let mut xml = String::new();
            if !name.contains("media") {
                zip.by_name(&name)
                    .unwrap()
                    .read_to_string(&mut xml)
                    .unwrap();
            }
            let mut reader = quick_xml::Reader::from_str(&xml);
            while !matches!(reader.read_event().unwrap(), Event::Eof) {}
            (name, xml)
        });
        Self {
            parts: parts.collect(),
            warnings: written
                .warnings
                .iter()
                .map(|warning| warning.code)
                .collect(),
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.parts["xl/workbook.xml"]
            .split("<sheet ")
            .skip(1)
            .map(|sheet| between(sheet, "name=\"", "\""))
            .collect()
    }

    pub fn xml(&self, sheet: usize) -> &str {
        &self.parts[&format!("xl/worksheets/sheet{}.xml", sheet + 1)]
    }

    pub fn cell(&self, sheet: usize, address: &str) -> Cell {
        let Some((_, rest)) = self.xml(sheet).split_once(&format!("<c r=\"{address}\"")) else {
            return Cell::Empty;
        };
        let tag = rest.split_once('>').unwrap().0;
        if tag.ends_with('/') {
            return Cell::Empty;
        }
        let value = between(rest, "<v>", "</v>");
        if tag.contains("t=\"s\"") {
            return Cell::Text(self.strings().swap_remove(value.parse().unwrap()));
        }
        let styles = &self.parts["xl/styles.xml"];
        let mut formats = styles
            .split_once("<cellXfs")
            .unwrap()
            .1
            .split("<xf ")
            .skip(1);
        let style = formats
            .nth(between(tag, "s=\"", "\"").parse().unwrap())
            .unwrap();
        let format = match between(style, "numFmtId=\"", "\"").as_str() {
            "1" => "0".to_owned(),
            "2" => "0.00".to_owned(),
            "3" => "#,##0".to_owned(),
            "4" => "#,##0.00".to_owned(),
            "9" => "0%".to_owned(),
            "10" => "0.00%".to_owned(),
            id => between(
                styles,
                &format!("<numFmt numFmtId=\"{id}\" formatCode=\""),
                "\"",
            ),
        };
        Cell::Number(value.parse().unwrap(), format)
    }

    pub fn strings(&self) -> Vec<String> {
        let words = |item: &str| {
            item.split("<t")
                .skip(1)
                .map(|run| between(run, ">", "</t>"))
                .collect()
        };
        self.parts["xl/sharedStrings.xml"]
            .split("<si>")
            .skip(1)
            .map(words)
            .collect()
    }
}

fn between(xml: &str, start: &str, end: &str) -> String {
    let inner = xml.split_once(start).unwrap().1.split_once(end).unwrap().0;
    unescape(inner).unwrap().into_owned()
}
