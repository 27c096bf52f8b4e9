//! Writing a PDF, and reading it back.

use moratus_markdown::{Picture, Request, Source, Warning};
use moratus_writer_common::{Options, WriteError, Written};

use crate::glyphs::{self, Glyph};

pub const SENTENCE: &str = "Şarj ağı büyüdükçe elektrikli otomobil satışları da her yıl artıyor. ";

pub fn write(
    markdown: &str,
    pictures: &[Picture],
    options: Options,
) -> Result<Written, WriteError> {
    let sources = [1, 2].map(|number| Source {
        number,
        title: format!("Kaynak{number}"),
        url: format!("https://example.org/{number}"),
        ..Source::default()
    });
    let request = Request {
        title: "Pazar raporu",
        markdown,
        language: "tr-TR",
        sources: &sources,
        pictures,
        created: "2026-01-02T03:04:05Z",
    };
    let (document, _) = moratus_markdown::parse(&request).unwrap();
    moratus_writer_pdf::write(&document, options)
}

pub fn within(markdown: &str, max_pages: u32) -> Result<Pdf, WriteError> {
    let options = Options {
        max_pages: Some(max_pages),
        ..Options::default()
    };
    write(markdown, &[], options).map(Pdf::read)
}

pub struct Pdf {
    first_page: Vec<Glyph>,
    pub pages: Vec<String>,
    pub warnings: Vec<Warning>,
    /// The file's bytes, for what is stored uncompressed.
    pub raw: String,
}

impl Pdf {
    pub fn of(markdown: &str) -> Pdf {
        Pdf::read(write(markdown, &[], Options::default()).unwrap())
    }

    pub fn read(
        Written {
            bytes, warnings, ..
        }: Written,
    ) -> Pdf {
        let raw = String::from_utf8_lossy(&bytes).into_owned();
        let mut drawn = glyphs::of_pages(bytes);
        let text = |page: &Vec<Glyph>| page.iter().map(|glyph| &*glyph.text).collect();
        Pdf {
            pages: drawn.iter().map(text).collect(),
            first_page: drawn.swap_remove(0),
            warnings,
            raw,
        }
    }

    /// Spaces and line ends are the reader's guess, so they are left out.
    pub fn count(&self, text: &str) -> usize {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        squeezed(&self.pages.concat())
            .matches(&squeezed(text))
            .count()
    }

    /// Where each of these letters starts on the first page, and its size.
    pub fn letters(&self, letter: char) -> Vec<(f32, f32)> {
        let all = self.first_page.iter();
        all.filter(|glyph| glyph.text.starts_with(letter))
            .map(|glyph| (glyph.x, glyph.size))
            .collect()
    }
}
