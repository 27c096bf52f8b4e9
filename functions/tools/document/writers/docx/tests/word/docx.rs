//! Writes a document and reads it back as a tree. Every part must be well-formed XML.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};
use std::sync::LazyLock;

use moratus_markdown::{Request, Source, Warning, parse};
use moratus_writer_common::{Options, WriteError, Written};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

pub const SAMPLE: &str = include_str!("sample.md");

static SOURCES: LazyLock<[Source; 3]> = LazyLock::new(|| {
    [
        source(3, "Otomotiv pazarı raporu", "https://example.org/pazar"),
        source(
            7,
            "Satışlar neden arttı?",
            "https://example.com/T%C3%BCrkiye%20EV",
        ),
        source(
            12,
            "Şarj ağı & altyapı",
            "https://example.net/sarj?il=34&tur=dc",
        ),
    ]
});

pub fn source(number: u32, title: &str, url: &str) -> Source {
    let (title, url) = (title.to_owned(), url.to_owned());
    Source {
        number,
        title,
        url,
        ..Source::default()
    }
}

/// A Turkish document with no title, and sources 3, 7 and 12.
pub fn request(markdown: &str) -> Request<'_> {
    Request {
        title: "",
        markdown,
        language: "tr-TR",
        sources: &*SOURCES,
        pictures: &[],
        created: "2026-03-04T05:06:07.890Z",
    }
}

pub fn docx(markdown: &str) -> Docx {
    Docx::write(request(markdown))
}

/// With the parser's warnings too.
pub fn write(request: Request, max_pages: Option<u32>) -> Result<Written, WriteError> {
    let (document, mut warnings) = parse(&request).unwrap();
    let written = moratus_writer_docx::write(
        &document,
        Options {
            max_pages,
            ..Options::default()
        },
    )?;
    warnings.extend(written.warnings);
    Ok(Written {
        warnings,
        ..written
    })
}

/// Paragraphs of three lines.
pub fn prose(count: usize) -> String {
    ("Şarj ağı büyüdükçe elektrikli araç satışları da arttı. ".repeat(5) + "\n\n").repeat(count)
}

pub struct Docx {
    /// Pictures and workbooks.
    pub binaries: BTreeMap<String, Vec<u8>>,
    pub parts: BTreeMap<String, Element>,
    pub warnings: Vec<Warning>,
}

impl Docx {
    pub fn write(request: Request) -> Self {
        Self::read(write(request, None).unwrap())
    }

    pub fn read(written: Written) -> Self {
        let mut zip = zip::ZipArchive::new(Cursor::new(written.bytes)).unwrap();
        let names: Vec<_> = zip
            .file_names()
            .map(|name| name.unwrap().into_owned())
            .collect();
        let (mut parts, mut binaries) = (BTreeMap::new(), BTreeMap::new());
        for name in names {
            let mut bytes = Vec::new();
            zip.by_name(&name).unwrap().read_to_end(&mut bytes).unwrap();
            if !name.ends_with(".xml") && !name.ends_with(".rels") {
                binaries.insert(name, bytes);
                continue;
            }
            let xml = String::from_utf8(bytes).unwrap();
            let forbidden = |c| matches!(c, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}');
            assert!(!xml.contains(forbidden), "{name} is not legal XML");
            parts.insert(name, Element::parse(&xml));
        }
        Self {
            parts,
            binaries,
            warnings: written.warnings,
        }
    }

    pub fn word(&self, name: &str) -> &Element {
        &self.parts[&format!("word/{name}.xml")]
    }

    pub fn body(&self) -> &Element {
        self.word("document")
    }

    /// Each paragraph of the body as `Style: text`.
    pub fn outline(&self) -> Vec<String> {
        let line = |p: &Element| format!("{}: {}", p.values("w:pStyle")[0], p.text());
        self.body().all("w:p").into_iter().map(line).collect()
    }

    pub fn notes(&self) -> Vec<String> {
        let notes = self.word("footnotes").all("w:footnote").into_iter();
        let real = notes.filter(|note| !note.attributes.contains_key("w:type"));
        real.map(|note| note.text().trim().to_owned()).collect()
    }

    /// Where each link of a part leads, in order.
    pub fn links(&self, part: &str) -> Vec<&str> {
        let related = self.parts[&format!("word/_rels/{part}.xml.rels")].all("Relationship");
        let ids = self.word(part).each("w:hyperlink", "r:id").into_iter();
        ids.map(|id| {
            related
                .iter()
                .find(|r| r.get("Id") == id)
                .unwrap()
                .get("Target")
        })
        .collect()
    }

    pub fn codes(&self) -> Vec<&str> {
        self.warnings.iter().map(|warning| warning.code).collect()
    }
}

#[derive(Default)]
pub struct Element {
    name: String,
    attributes: BTreeMap<String, String>,
    pub content: String,
    children: Vec<Element>,
}

impl Element {
    fn parse(xml: &str) -> Self {
        let mut reader = quick_xml::Reader::from_str(xml);
        let mut open = vec![Self::default()];
        loop {
            let event = reader.read_event().unwrap();
            let current = open.last_mut().unwrap();
            match event {
                Event::Start(tag) => open.push(Self::from_tag(&tag)),
                Event::Empty(tag) => current.children.push(Self::from_tag(&tag)),
                Event::Text(text) => current.content.push_str(&text),
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", &*name);
                    current.content.push_str(&unescape(&entity).unwrap());
                }
                Event::End(_) => {
                    let closed = open.pop().unwrap();
                    open.last_mut().unwrap().children.push(closed);
                }
                Event::Eof => break,
                _ => {}
            }
        }
        assert_eq!(open.len(), 1, "an element was left open");
        open.remove(0)
    }

    fn from_tag(tag: &BytesStart) -> Self {
        let attributes = tag.attributes().map(Result::unwrap);
        Self {
            name: tag.name().0.to_owned(),
            attributes: attributes
                .map(|a| (a.key.0.to_owned(), unescape(&a.value).unwrap().into_owned()))
                .collect(),
            ..Self::default()
        }
    }

    pub fn get(&self, attribute: &str) -> &str {
        &self.attributes[attribute]
    }

    pub fn all(&self, name: &str) -> Vec<&Self> {
        let below = self.children.iter().flat_map(|child| child.all(name));
        (self.name == name)
            .then_some(self)
            .into_iter()
            .chain(below)
            .collect()
    }

    pub fn each(&self, name: &str, attribute: &str) -> Vec<&str> {
        self.all(name)
            .into_iter()
            .map(|e| e.get(attribute))
            .collect()
    }

    pub fn values(&self, name: &str) -> Vec<&str> {
        self.each(name, "w:val")
    }

    /// What a reader sees, with a footnote's true reference as `{n}`.
    pub fn text(&self) -> String {
        match self.name.as_str() {
            "w:t" => self.content.clone(),
            "w:br" => "\n".to_owned(),
            "w:tab" => "\t".to_owned(),
            "w:footnoteReference" => format!("{{{}}}", self.get("w:id")),
            _ => self.children.iter().map(Self::text).collect(),
        }
    }
}
