//! The title and the text, as one column that reads like a page.

use moratus_markdown::model;
use moratus_markdown::text::excerpt;
use moratus_writer_common::look::{CODE_FILL, MUTED, RULE, SOFT_INK};
use rust_xlsxwriter::{FormatAlign, Image, Worksheet, XlsxError};

use crate::measure;
use crate::outline::{Kind, Line, Outline};
use crate::sheet::{Book, Sheet};
use crate::style::{Paint, Style};

/// In pixels.
const WIDTH: f64 = 680.0;
const PICTURE_HEIGHT: f64 = 400.0;
const GAP: f64 = 8.0;
const MAX_INDENT: u8 = 15;

pub fn sheet(
    book: &mut Book,
    outline: &Outline,
    advance: &mut dyn FnMut(usize),
) -> Result<Worksheet, XlsxError> {
    let mut sheet = Sheet::new(book, &outline.overview, &[WIDTH])?;
    for (row, line) in (0..).zip(&outline.lines) {
        let (style, mut space) = style(line);
        match &line.kind {
            Kind::Sheet(name) => sheet.jump(row, 0, name, 0),
            Kind::Picture(image) => space += picture(&mut sheet, row, image)?,
            _ => {}
        }

        sheet.set_height(row, measure::height(&line.text, &style, WIDTH) + space)?;
        sheet.text(row, 0, line.text.clone(), &style)?;
        advance(1);
    }
    sheet.trust_text(outline.lines.len().saturating_sub(1) as u32)?;
    Ok(sheet.grid)
}

/// With the space that the row has besides its text.
fn style(line: &Line) -> (Style, f64) {
    let mut prose = Style {
        indent: line.place.indent.saturating_add(1).min(MAX_INDENT),
        ..Style::PROSE
    };
    if line.place.quoted {
        (prose.colour, prose.rule_left) = (Paint::Fixed(SOFT_INK), Some(Paint::Fixed(RULE)));
    }
    let heading = |size, down| Style {
        size,
        down,
        bold: true,
        colour: Paint::Accent,
        ..prose
    };
    match line.kind {
        Kind::Title => (heading(20.0, FormatAlign::VerticalCenter), 3.0 * GAP),
        Kind::Heading(1) => (heading(15.0, FormatAlign::Bottom), 1.5 * GAP),
        Kind::Heading(2) => (heading(13.0, FormatAlign::Bottom), 1.5 * GAP),
        Kind::Heading(_) => (heading(11.0, FormatAlign::Bottom), GAP),
        Kind::Paragraph if line.place.indent > 0 => (prose, GAP / 2.0),
        Kind::Paragraph => (prose, GAP),
        Kind::Code => (
            Style {
                fill: Some(Paint::Fixed(CODE_FILL)),
                ..prose
            },
            0.0,
        ),
        Kind::Rule => (
            Style {
                rule_below: Some(Paint::Fixed(RULE)),
                size: 4.0,
                ..prose
            },
            0.0,
        ),
        Kind::Picture(_) => (
            Style {
                colour: Paint::Fixed(MUTED),
                size: 10.0,
                down: FormatAlign::Bottom,
                ..prose
            },
            GAP,
        ),
        Kind::Sheet(_) => (
            Style {
                colour: Paint::Link,
                ..prose
            },
            GAP / 2.0,
        ),
    }
}

/// Places it above its caption, and returns its height.
fn picture(sheet: &mut Sheet, row: u32, image: &model::Image) -> Result<f64, XlsxError> {
    let Ok(drawing) = Image::new_from_buffer(&image.picture.bytes) else {
        let message = format!(
            "The picture file:{} could not be read, so it was left out.",
            excerpt(&image.picture.id, 80)
        );
        sheet.book.warnings.add("image_omitted", message);
        return Ok(0.0);
    };
    let room = WIDTH - 2.0 * measure::INDENT;
    let scale = (room / drawing.width())
        .min(PICTURE_HEIGHT / drawing.height())
        .min(1.0);
    let (width, height) = (
        (drawing.width() * scale).max(1.0),
        (drawing.height() * scale).max(1.0),
    );
    let drawing = drawing
        .set_scale_to_size(width, height, false)
        .set_alt_text(excerpt(&image.alt, 250));
    sheet.grid.insert_image_with_offset(
        row,
        0,
        &drawing,
        measure::INDENT as u32,
        GAP as u32 / 2,
    )?;
    Ok(height)
}
