//! The document as the JSON that `template.typ` reads.

use moratus_markdown::Warnings;
use moratus_markdown::language::{Language, Paper};
use moratus_markdown::model::{Cover, Document, Inline};
use moratus_writer_common::WriteError;
use moratus_writer_common::look::{self, Palette};
use moratus_writer_template::Logo;
use serde_json::{Value, json};

use crate::contents;
use crate::glyphs::Printed;
use crate::layout::{Layout, Region};
use crate::line::Line;
use crate::pictures::Pictures;

const TITLE: f64 = 24.0;
const NOTE: f64 = 8.5;
/// The width of a digit in a note's number, and the space after the number.
const NOTE_DIGIT: f64 = 4.4;
const NOTE_GAP: f64 = 5.0;
/// Each takes far more memory than a character, and a very narrow column needs one for every letter.
const MAX_WORD_BREAKS: usize = 30_000;

/// Of the page's width. So wide a logo is a band across the top.
const BANNER: f64 = 0.8;
const MAX_LOGO_HEIGHT: f64 = 64.0;

/// What one try at setting the document has.
pub struct Setup<'a> {
    pub layout: &'a Layout,
    pub palette: &'a Palette,
    pub logo: Option<&'a Logo>,
    pub has_contents: bool,
    pub has_cover_page: bool,
    pub turns_pages: bool,
    pub lists_sources: bool,
}

pub struct Builder<'a> {
    pub document: &'a Document,
    pub setup: &'a Setup<'a>,
    pub layout: &'a Layout,
    pub language: &'a Language,
    pub pictures: &'a Pictures,
    /// Of the page, within its margins.
    pub height: f64,
    /// Whether each note has been placed.
    pub cited: Vec<bool>,
    pub printed: Printed,
    pub word_breaks: usize,
}

pub fn build(
    document: &Document,
    setup: &Setup,
    pictures: &Pictures,
    warnings: &mut Warnings,
) -> Result<String, WriteError> {
    let (language, layout) = (&document.language, setup.layout);
    let (width, height) = match language.paper() {
        Paper::A4 => (595.28, 841.89),
        Paper::Letter => (612.0, 792.0),
    };
    let mut builder = Builder {
        document,
        setup,
        layout,
        language,
        pictures,
        height: height - 2.0 * layout.margin,
        cited: vec![false; document.notes.len()],
        printed: Printed::default(),
        word_breaks: 0,
    };
    let body = Region {
        width: width - 2.0 * layout.margin,
        size: layout.text,
        depth: 0,
    };
    let title_size = layout.scaled(TITLE);
    let headline = builder.runs(&document.headline, Line::new(body.width, title_size, true));
    let (byline, rest) = document.blocks.split_at(document.byline_blocks());
    let (byline, blocks) = (builder.blocks(byline, body), builder.body(rest, body));
    let mut line = |text: &str| {
        builder.runs(
            &[Inline::plain(text)],
            Line::new(body.width, body.size, false),
        )
    };
    let cover = document
        .cover
        .as_ref()
        .map(|it| Vec::from_iter(Cover::lines(it).map(&mut line)));
    let [header, footer] =
        [&document.header, &document.footer].map(|it| it.as_deref().map(&mut line));

    builder.cited.fill(true);
    let note_indent = NOTE_GAP + NOTE_DIGIT * document.notes.len().to_string().len() as f64;
    let foot = Region {
        width: body.width - note_indent,
        size: layout.scaled(NOTE).max(8.0),
        depth: 1,
    };
    let notes: Vec<_> = document
        .notes
        .iter()
        .map(|note| builder.blocks(&note.blocks, foot))
        .collect();
    if builder.word_breaks > MAX_WORD_BREAKS {
        let message = "Too many words are wider than their line or column for a PDF. Give the tables fewer columns, or write the document as docx.";
        return Err(WriteError::TooLarge(message.to_owned()));
    }
    builder.printed.warn_of_missing(warnings);

    let mut data = json!({
        "title": document.title,
        "language": language.primary(),
        "region": region(language),
        "page": {"width": width, "height": height, "margin": layout.margin},
        "sizes": {"text": layout.text, "title": title_size, "note": foot.size},
        "leading": layout.leading,
        "gaps": layout.gaps,
        "note-indent": note_indent,
        "contents": setup.has_contents.then(|| contents::levels(&document.blocks)).flatten(),
        "contents-title": language.word("Contents", "İçindekiler"),
        "colours": colours(setup.palette),
        "rtl": language.is_right_to_left(),
        "title-rtl": document.is_right_to_left(&document.headline),
        "logo": setup.logo.and_then(|it| logo(it, pictures, width)),
        "cover": cover,
        "has-subtitle": document.cover.as_ref().is_some_and(|it| !it.subtitle.is_empty()),
        "cover-page": setup.has_cover_page && cover.is_some(),
        "header": header,
        "footer": footer,
        "byline": byline,
        "sources": Vec::from_iter(document.sources().filter(|_| setup.lists_sources).map(|it| it.0)),
        "sources-title": language.word("Sources", "Kaynaklar"),
        "sources-level": contents::levels(&document.blocks).map_or(1, |it| it[0]),
        "headline": headline,
        "notes": notes,
    });
    data["blocks"] = blocks.into();
    Ok(data.to_string())
}

/// Typst takes only the regions that have two letters.
fn region(language: &Language) -> Option<&str> {
    let mut subtags = language
        .tag()
        .split('-')
        .skip(1)
        .take_while(|subtag| subtag.len() > 1);
    subtags.find(|subtag| subtag.len() == 2 && subtag.bytes().all(|b| b.is_ascii_alphabetic()))
}

fn logo(logo: &Logo, pictures: &Pictures, page_width: f64) -> Option<Value> {
    let is_banner = logo.width >= BANNER * page_width;
    let scale = if is_banner {
        page_width / logo.width
    } else {
        (MAX_LOGO_HEIGHT / logo.height).min(1.0)
    };
    let file = pictures.find(&logo.picture)?.0.to_string();
    Some(
        json!({"file": file, "width": logo.width * scale, "height": logo.height * scale, "crop": logo.crop, "banner": is_banner}),
    )
}

fn colours(palette: &Palette) -> Value {
    json!({
        "ink": look::INK,
        "accent": palette.accent,
        "soft": look::SOFT_INK,
        "muted": look::MUTED,
        "link": palette.link,
        "rule": look::RULE,
        "header": palette.header_fill,
        "code": look::CODE_FILL,
    })
}
