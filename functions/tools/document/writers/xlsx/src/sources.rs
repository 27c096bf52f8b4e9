//! The sources and notes, one to a row, under the numbers that cite them.

use moratus_markdown::model::{Alignment, Block, Inline, Note};
use rust_xlsxwriter::{Worksheet, XlsxError};

use crate::measure;
use crate::sheet::{Book, Sheet};
use crate::style::Style;
use crate::text::Text;
use crate::values::Value;

/// In pixels.
const NUMBER_WIDTH: f64 = 56.0;
const WIDTHS: (f64, f64) = (120.0, 460.0);

pub fn sheet(book: &mut Book) -> Result<Worksheet, XlsxError> {
    let (document, name) = (book.document, book.sources);
    let language = &document.language;
    let (body, header) = (Style::body(Alignment::Left), Style::header(Alignment::Left));
    let rows: Vec<[Text; 2]> = document.notes.iter().map(columns).collect();
    let mut titles = vec![language.word("No.", "No"), language.word("Note", "Not")];
    if document.notes.iter().any(|note| note.source.is_some()) {
        titles.splice(
            1..,
            [
                language.word("Source", "Kaynak"),
                language.word("Link", "Bağlantı"),
            ],
        );
    }
    let width = |column: usize| {
        rows.iter()
            .map(|row| measure::width(&row[column], &body))
            .fold(WIDTHS.0, f64::max)
            .min(WIDTHS.1)
    };
    let widths = &[NUMBER_WIDTH, width(0), width(1)][..titles.len()];

    let mut sheet = Sheet::new(book, name, widths)?;
    sheet.fix_header()?;
    sheet.set_height(0, 30.0)?;
    for (column, title) in (0..).zip(titles) {
        sheet.text(0, column, Text::plain(title), &header)?;
    }
    for (row, cells) in (1..).zip(rows) {
        let number = Value {
            number: f64::from(row),
            format: "0".to_owned(),
        };
        sheet.cell(row, 0, Text::plain(&row.to_string()), Some(&number), &body)?;
        let mut height = 0.0_f64;
        for ((column, text), width) in (1..).zip(cells).zip(&widths[1..]) {
            height = height.max(measure::height(&text, &body, *width));
            sheet.text(row, column, text, &body)?;
        }
        sheet.set_height(row, height + 6.0)?;
    }
    Ok(sheet.grid)
}

/// A source's title and its address, or a note and nothing.
fn columns(note: &Note) -> [Text; 2] {
    if let (Some(_), [Block::Paragraph(content)]) = (note.source, note.blocks.as_slice())
        && let Some((address, title)) = content.split_last()
        && address.link().is_some()
    {
        let title = Text::of(title).words();
        let title = title.strip_suffix(". ").unwrap_or(title.trim_end());
        return [Text::plain(title), Text::of(std::slice::from_ref(address))];
    }
    let mut text = Text::default();
    flatten(&note.blocks, "", &mut text);
    [text.with_one_link(), Text::default()]
}

fn flatten(blocks: &[Block], marker: &str, text: &mut Text) {
    for (index, block) in blocks.iter().enumerate() {
        let marker = if index == 0 { marker } else { "" };
        let mut line = |content: &[Inline]| {
            text.push_plain(if text.runs.is_empty() { "" } else { "\n" });
            text.push_plain(marker);
            text.extend(content);
        };
        match block {
            Block::Heading { content, .. } | Block::Paragraph(content) => line(content),
            Block::Caption(caption) => line(&caption.content),
            Block::Equation(equation) => line(&[Inline::plain(&equation.text)]),
            Block::Code(code) => line(&[Inline::plain(code.trim_end())]),
            Block::Quote(blocks) => flatten(blocks, marker, text),
            Block::List(list) => {
                for (index, item) in list.items.iter().enumerate() {
                    let number = list.label(index).map(|label| format!("{label}. "));
                    flatten(&item.blocks, number.as_deref().unwrap_or("• "), text);
                }
            }
            // The outline gives these a place of their own.
            Block::Table(_) | Block::Chart(_) | Block::Image(_) | Block::Rule => {}
            Block::PageBreak | Block::SpeakerNote(_) => {}
        }
    }
}
