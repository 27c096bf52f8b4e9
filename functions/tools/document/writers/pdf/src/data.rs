//! The document as the JSON that `template.typ` reads.

use moratus_markdown::Warnings;
use moratus_markdown::language::{Language, Paper};
use moratus_markdown::model::Document;
use moratus_writer_common::{WriteError, look};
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

pub struct Builder<'a> {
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
    layout: &Layout,
    pictures: &Pictures,
    has_contents: bool,
    warnings: &mut Warnings,
) -> Result<String, WriteError> {
    let language = &document.language;
    let (width, height) = match language.paper() {
        Paper::A4 => (595.28, 841.89),
        Paper::Letter => (612.0, 792.0),
    };
    let mut builder = Builder {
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
    let blocks = builder.blocks(&document.blocks, body);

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
        "contents": has_contents.then(|| contents::levels(&document.blocks)).flatten(),
        "contents-title": language.word("Contents", "İçindekiler"),
        "colours": colours(),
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

fn colours() -> Value {
    json!({
        "ink": look::INK,
        "accent": look::ACCENT,
        "soft": look::SOFT_INK,
        "muted": look::MUTED,
        "link": look::LINK,
        "rule": look::RULE,
        "header": look::HEADER_FILL,
        "code": look::CODE_FILL,
    })
}
