//! The properties of characters, paragraphs and rows, which are stored as lists of changes.

use super::file::{self, File, number, slice, utf16};
use crate::office::line::{Script, Style};
use crate::office::numbering::LEVELS;
use crate::office::story::{CellShape, MAX_NESTING, Paragraph, RowShape};
use crate::office::symbol;

const DELETED: usize = 0x0800;
const STRUCK: usize = 0x0837;
const HIDDEN: usize = 0x083c;
const STRUCK_TWICE: usize = 0x2a53;
const SCRIPT: usize = 0x2a48;
const OFFSET: usize = 0x4845;
const CHARACTER_STYLE: usize = 0x4a30;
const SYMBOL: usize = 0x6a09;

const IN_TABLE: usize = 0x2416;
const ENDS_ROW: usize = 0x2417;
const ENDS_INNER_CELL: usize = 0x244b;
const ENDS_INNER_ROW: usize = 0x244c;
const NESTING: usize = 0x6649;
const LIST: usize = 0x460b;
const LIST_LEVEL: usize = 0x260a;
const OUTLINE_LEVEL: usize = 0x2640;
/// These two point to more changes, in the data stream.
const LONG_PARAGRAPH: usize = 0x6646;
const LONG_ROW: usize = 0x646b;
const CELLS: usize = 0xd608;
const JOINS_ABOVE: usize = 0xd62b;
const HEADER_ROW: usize = 0x3404;

const TITLE_STYLE: usize = 62;
/// How far a style's bases are followed, since they may run in a circle.
const MAX_ANCESTORS: usize = 12;

#[derive(Clone, Default)]
pub struct Characters {
    pub style: Style,
    pub is_deleted: bool,
    pub is_hidden: bool,
    pub symbol: Option<char>,
}

#[derive(Default)]
pub struct ParagraphEnd {
    pub paragraph: Paragraph,
    pub list: u32,
    pub ends_cell: bool,
    pub ends_row: bool,
    pub row: RowShape,
}

struct NamedStyle<'a> {
    /// Which of Word's own styles it is.
    built_in: usize,
    base: usize,
    changes: &'a [u8],
}

pub struct Properties<'a> {
    data: &'a [u8],
    styles: Vec<NamedStyle<'a>>,
    fonts: Vec<String>,
}

/// A fast save writes a single change in two bytes.
pub fn of_short_form(short: u8, value: u8) -> Vec<u8> {
    let known = [
        (24, IN_TABLE),
        (25, ENDS_ROW),
        (65, DELETED),
        (92, HIDDEN),
        (104, SCRIPT),
    ];
    let found = known.iter().filter(|it| it.0 == short);
    found
        .flat_map(|(_, code)| [*code as u8, (code >> 8) as u8, value])
        .collect()
}

/// Each change's code and operand. The code's top bits give the operand's size.
fn changes(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let code = number(rest, 0, 2);
        let (start, length) = match code >> 13 {
            _ if code == CELLS => (4, number(rest, 2, 2).saturating_sub(1)),
            0 | 1 => (2, 1),
            3 => (2, 4),
            6 => (3, number(rest, 2, 1)),
            7 => (2, 3),
            _ => (2, 2),
        };
        let operand = rest.get(start..start + length)?;
        rest = &rest[start + length..];
        Some((code, operand))
    })
}

impl<'a> Properties<'a> {
    pub fn new(file: File<'a>) -> Properties<'a> {
        let sheet = file.table(file::STYLES);
        let (mut at, name_at) = (2 + number(sheet, 0, 2), number(sheet, 4, 2));
        let styles = (0..number(sheet, 2, 2)).map(|_| {
            let style = slice(sheet, at + 2, number(sheet, at, 2));
            at += 2 + style.len().next_multiple_of(2);
            let first = name_at + 4 + 2 * number(style, name_at, 2);
            let changes = slice(style, first + 2, number(style, first, 2));
            let is_of_paragraphs = number(style, 2, 1) & 0xf == 1;
            NamedStyle {
                built_in: number(style, 0, 2) & 0xfff,
                base: number(style, 2, 2) >> 4,
                changes: slice(changes, if is_of_paragraphs { 2 } else { 0 }, 1024),
            }
        });
        let (table, mut next) = (file.table(file::FONTS), 4);
        let fonts = (0..number(table, 0, 2)).map(|_| {
            let font = slice(table, next + 1, number(table, next, 1));
            next += 1 + font.len();
            utf16(slice(font, 39, usize::MAX))
                .split('\0')
                .take(1)
                .collect()
        });
        Properties {
            data: file.data,
            styles: styles.collect(),
            fonts: fonts.collect(),
        }
    }

    /// The most basic first.
    fn ancestors(&self, style: usize) -> Vec<&NamedStyle<'a>> {
        let ancestors =
            std::iter::successors(self.styles.get(style), |it| self.styles.get(it.base));
        let mut ancestors = Vec::from_iter(ancestors.take(MAX_ANCESTORS));
        ancestors.reverse();
        ancestors
    }

    pub fn characters(&self, stored: &[u8], later: &[u8]) -> Characters {
        let own = || changes(stored).chain(changes(later));
        let style = own().filter(|it| it.0 == CHARACTER_STYLE).last();
        let styles = style
            .into_iter()
            .flat_map(|it| self.ancestors(number(it.1, 0, 2)));
        let mut out = Characters::default();
        for (code, operand) in styles.flat_map(|it| changes(it.changes)).chain(own()) {
            let value = number(operand, 0, 2);
            // 128 keeps what the style says, and 129 turns it over.
            let toggle = |flag: &mut bool| *flag = (value & 1 == 1) ^ (value >= 128 && *flag);
            match code {
                DELETED => toggle(&mut out.is_deleted),
                HIDDEN => toggle(&mut out.is_hidden),
                STRUCK => toggle(&mut out.style.struck),
                STRUCK_TWICE => out.style.struck |= value == 1,
                SCRIPT => out.style.script = Script::of_code(value),
                OFFSET if out.style.script == Script::Baseline => {
                    out.style.script = Script::of_half_points((value as i16).into());
                }
                SYMBOL => {
                    let font = self.fonts.get(value).map_or("", |it| it);
                    out.symbol = Some(symbol::of_font(font, number(operand, 2, 2) as u32));
                }
                _ => {}
            }
        }
        out
    }

    pub fn paragraph(&self, stored: &[u8], later: &[u8]) -> ParagraphEnd {
        let mut out = ParagraphEnd::default();
        for style in self.ancestors(number(stored, 0, 2)) {
            match style.built_in {
                level @ 1..=9 => out.paragraph.heading = Some(level),
                TITLE_STYLE => out.paragraph.heading = Some(1),
                _ => {}
            }
            self.apply(style.changes, 0, &mut out);
        }
        self.apply(slice(stored, 2, usize::MAX), 2, &mut out);
        self.apply(later, 0, &mut out);
        out
    }

    /// `jumps` is how many more pointers into the data stream are followed.
    fn apply(&self, stored: &[u8], mut jumps: usize, out: &mut ParagraphEnd) {
        for (code, operand) in changes(stored) {
            let (value, paragraph) = (number(operand, 0, 4), &mut out.paragraph);
            match code {
                IN_TABLE => paragraph.nesting = paragraph.nesting.max(value.min(1)),
                NESTING => paragraph.nesting = value.min(MAX_NESTING),
                ENDS_ROW | ENDS_INNER_ROW => out.ends_row |= value == 1,
                ENDS_INNER_CELL => out.ends_cell = value == 1,
                LIST => out.list = (value as i16).unsigned_abs().into(),
                LIST_LEVEL => paragraph.list_level = value.min(LEVELS - 1),
                OUTLINE_LEVEL => paragraph.heading = (value < 9).then_some(value + 1),
                HEADER_ROW => out.row.is_header = value == 1,
                CELLS => out.row.cells = cells(operand),
                JOINS_ABOVE => {
                    let cell = out.row.cells.get_mut(value & 0xff).into_iter();
                    cell.for_each(|it| it.joins_above = value >> 8 == 1);
                }
                LONG_PARAGRAPH | LONG_ROW if jumps > 0 => {
                    let more = slice(self.data, value + 2, number(self.data, value, 2));
                    self.apply(more, std::mem::take(&mut jumps) - 1, out);
                }
                _ => {}
            }
        }
    }
}

fn cells(definition: &[u8]) -> Vec<CellShape> {
    let count = number(definition, 0, 1);
    let cells = (0..count).map(|at| {
        let flags = number(definition, 3 + 2 * count + 20 * at, 2);
        CellShape {
            right: (number(definition, 3 + 2 * at, 2) as i16).into(),
            joins_left: flags & 3 == 2,
            joins_above: flags >> 5 & 3 == 1,
        }
    });
    cells.collect()
}
