//! Writes a deck and reads its parts back.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use moratus_markdown::{Picture, PictureFormat, Request, Source, parse};
use moratus_writer_common::{Options, WriteError, Written};
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;
use zip::ZipArchive;

pub const SAMPLE: &str = include_str!("sample.md");
pub const TITLE: &str = "Türkiye elektrik piyasası";

pub fn write(title: &str, markdown: &str, options: Options) -> Result<Written, WriteError> {
    let source = |number: u32, title: &str| Source {
        number,
        title: title.to_owned(),
        url: format!("https://example.org/{number}?a=1&b=2"),
        ..Source::default()
    };
    let picture = Picture {
        id: "wide".to_owned(),
        format: PictureFormat::Png,
        width: 2000,
        height: 500,
        bytes: b"pixels".as_slice().into(),
    };
    let request = Request {
        title,
        markdown,
        language: "tr-TR",
        sources: &[
            source(1, "Elektrik istatistikleri"),
            source(2, "Piyasa gelişim raporu"),
        ],
        pictures: &[picture],
        created: "2026-01-02T03:04:05Z",
    };
    moratus_writer_pptx::write(&parse(&request).unwrap().0, options)
}

pub struct Deck {
    pub parts: BTreeMap<String, Vec<u8>>,
    pub slides: Vec<String>,
    pub warnings: Vec<&'static str>,
}

impl Deck {
    pub fn new(markdown: &str) -> Self {
        Self::read(write(TITLE, markdown, Options::default()).unwrap())
    }

    pub fn within(max_pages: u32, markdown: &str) -> Result<Self, WriteError> {
        let options = Options {
            max_pages: Some(max_pages),
            ..Options::default()
        };
        write(TITLE, markdown, options).map(Self::read)
    }

    /// Fails unless every part is well formed and every shape is clear of the footer.
    pub fn read(written: Written) -> Self {
        let parts = unzip(&written.bytes);
        for (_, bytes) in parts
            .iter()
            .filter(|(name, _)| name.ends_with(".xml") || name.ends_with(".rels"))
        {
            let mut reader = Reader::from_str(str::from_utf8(bytes).unwrap());
            while reader.read_event().unwrap() != Event::Eof {}
        }
        let slides = (1..).map_while(|number| parts.get(&format!("ppt/slides/slide{number}.xml")));
        let slides: Vec<_> = slides
            .map(|bytes| String::from_utf8(bytes.clone()).unwrap())
            .collect();
        for [x, y, width, height] in slides.iter().flat_map(|slide| areas(slide)) {
            assert!(x >= 0.0 && y >= 0.0 && width > 0.0 && height > 0.0);
            assert!(
                x + width <= 905.0 && y + height <= 493.0,
                "{x} {y} {width} {height}"
            );
        }
        let warnings = written
            .warnings
            .iter()
            .map(|warning| warning.code)
            .collect();
        Self {
            parts,
            slides,
            warnings,
        }
    }

    pub fn part(&self, name: &str) -> &str {
        str::from_utf8(&self.parts[name]).unwrap()
    }

    pub fn titles(&self) -> Vec<String> {
        let title = |slide: &String| text(slide.split("</p:sp>").next().unwrap());
        self.slides.iter().map(title).collect()
    }

    pub fn text(&self) -> String {
        self.slides.iter().map(|slide| text(slide)).collect()
    }
}

pub fn unzip(bytes: &[u8]) -> BTreeMap<String, Vec<u8>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let files = (0..zip.len()).map(|index| {
        let (mut file, mut content) = (zip.by_index(index).unwrap(), Vec::new());
        file.read_to_end(&mut content).unwrap();
        (
            String::from_utf8(file.name_raw().to_vec()).unwrap(),
            content,
        )
    });
    files.collect()
}

pub fn between<'a>(xml: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    xml.split(start)
        .skip(1)
        .map(|rest| rest.split(end).next().unwrap())
        .collect()
}

pub fn text(xml: &str) -> String {
    unescape(&between(xml, "<a:t>", "</a:t>").concat())
        .unwrap()
        .into_owned()
}

/// The left, top, width and height of each placed shape, in points.
pub fn areas(slide: &str) -> Vec<[f64; 4]> {
    let area = |xml: &str| {
        let mut numbers = xml.split('"').filter_map(|value| value.parse::<f64>().ok());
        [(); 4].map(|()| numbers.next().unwrap() / 12_700.0)
    };
    between(slide, "<a:off ", "xfrm>")
        .into_iter()
        .map(area)
        .collect()
}
