//! `.ppt`, and the `.doc` of Word 6 and 95, from the model that `office_oxide` reads them into.

use std::io::Cursor;

use bytes::Bytes;
use office_oxide::doc::DocError;
use office_oxide::ir::{self, Element, InlineContent, ListStyle, VerticalAlign};
use office_oxide::ppt::PptError;
use office_oxide::xls::XlsError;
use office_oxide::{Document, DocumentFormat, OfficeError};

use super::flow::{Block, Notes, Row, Span, UNREAD_OBJECT, labelled};
use super::line::{Line, Script, Style};
use super::numbering::numeral;
use super::{Error, Result, Writer, pptx};

pub const MEMORY_BYTES: u64 = 140 << 20;
pub const INCOMPLETE: &str = "[Part of the file is damaged or too large, and is left out.]";

impl From<OfficeError> for Error {
    fn from(error: OfficeError) -> Error {
        match error {
            OfficeError::Doc(DocError::Encrypted)
            | OfficeError::Ppt(PptError::Encrypted)
            | OfficeError::Xls(XlsError::Encrypted | XlsError::EncryptionNotSupported(_)) => {
                Error::Encrypted
            }
            _ => Error::Damaged,
        }
    }
}

pub fn read(bytes: &Bytes, format: DocumentFormat, out: &mut Writer) -> Result<()> {
    office_oxide::limits::set_max_memory_bytes(MEMORY_BYTES);
    let document = Document::from_reader(Cursor::new(bytes.clone()), format)?.to_ir();
    if document.metadata.text_truncated {
        out.paragraph(INCOMPLETE);
    }
    let mut notes = Notes::default();
    for (number, section) in (1..).zip(&document.sections) {
        let mut blocks = blocks(&section.elements, &mut notes);
        if format == DocumentFormat::Ppt {
            let title = blocks
                .iter()
                .position(|it| matches!(it, Block::Heading(..)));
            let title = match title.map(|place| blocks.remove(place)) {
                Some(Block::Heading(_, line)) => line.markdown(),
                _ => String::new(),
            };
            // The masters' prompts come last, as a section that has a title and no heading.
            let named = section.title.as_deref().unwrap_or_default();
            if title.is_empty() && named != format!("Slide {number}") {
                continue;
            }
            blocks.insert(0, pptx::heading(number, &title, section.hidden));
        }
        out.write(blocks);
        let spoken = section.speaker_notes.as_deref().unwrap_or_default();
        out.write(labelled("Speaker notes:", self::blocks(spoken, &mut notes)));
    }
    for it in &document.sections {
        for (label, margins) in [
            (
                "Header:",
                [&it.first_page_header, &it.header, &it.even_page_header],
            ),
            (
                "Footer:",
                [&it.first_page_footer, &it.footer, &it.even_page_footer],
            ),
        ] {
            for margin in margins.into_iter().flatten() {
                out.once(label, blocks(&margin.content, &mut notes));
            }
        }
    }
    out.write(notes.blocks);
    Ok(())
}

fn blocks(elements: &[Element], notes: &mut Notes) -> Vec<Block> {
    let mut out = Vec::new();
    for element in elements {
        match element {
            Element::Heading(it) => {
                out.push(Block::new(line(&it.content), Some(it.level.into()), None))
            }
            Element::Paragraph(it) => out.push(Block::Paragraph(line(&it.content))),
            Element::CodeBlock(it) => out.push(Block::text(&it.content)),
            Element::TextBox(it) => out.extend(blocks(&it.content, notes)),
            Element::Image(it) if it.data.is_none() => out.push(Block::text(UNREAD_OBJECT)),
            Element::Image(it) => out.extend(it.alt_text.as_deref().and_then(Block::picture)),
            Element::List(it) => list(it, 0, notes, &mut out),
            Element::Table(it) => out.push(Block::Table(
                it.rows.iter().map(|it| row(it, notes)).collect(),
            )),
            Element::Footnote(note) | Element::Endnote(note) => {
                let (content, mut unplaced) = (blocks(&note.content, notes), Line::default());
                match note
                    .marker
                    .as_deref()
                    .unwrap_or_default()
                    .contains("omment")
                {
                    true => notes.comment(
                        note.author.as_deref().unwrap_or_default(),
                        content,
                        &mut unplaced,
                    ),
                    false => notes.note(content, &mut unplaced),
                }
            }
            _ => {}
        }
    }
    out
}

fn row(row: &ir::TableRow, notes: &mut Notes) -> Row {
    let cells = row.cells.iter().map(|cell| Span {
        blocks: blocks(&cell.content, notes),
        columns: cell.col_span as usize,
        rows: cell.row_span as usize,
    });
    Row {
        cells: cells.collect(),
        is_header: row.is_header,
    }
}

fn list(list: &ir::List, depth: usize, notes: &mut Notes, out: &mut Vec<Block>) {
    let first = match list.style {
        Some(ListStyle::LowerAlpha) => "a",
        Some(ListStyle::UpperAlpha) => "A",
        Some(ListStyle::LowerRoman) => "i",
        Some(ListStyle::UpperRoman) => "I",
        _ => "1",
    };
    for (place, item) in (0..).zip(&list.items) {
        let number = list.start_number.unwrap_or(1).saturating_add(place);
        let mut marker = Some(match list.ordered {
            true => format!("{}.", numeral(number, first)),
            false => "-".to_owned(),
        });
        for block in blocks(&item.content, notes) {
            out.push(match block {
                Block::Paragraph(line) => {
                    Block::new(line, None, marker.take().map(|it| (depth, it)))
                }
                other => other,
            });
        }
        if let Some(nested) = &item.nested {
            self::list(nested, depth + 1, notes, out);
        }
    }
}

fn line(content: &[InlineContent]) -> Line {
    let mut line = Line::default();
    for piece in content {
        match piece {
            InlineContent::Text(span) => {
                let style = Style {
                    script: match span.vertical_align {
                        Some(VerticalAlign::Superscript) => Script::Raised,
                        Some(VerticalAlign::Subscript) => Script::Lowered,
                        _ => Script::Baseline,
                    },
                    struck: span.strikethrough,
                    link: None,
                };
                line.push(&span.text, &style.linked(span.hyperlink.as_deref()));
            }
            InlineContent::LineBreak => line.plain("\n"),
            _ => {}
        }
    }
    line
}
