//! The streams of a `.doc`, and the tables that say where its text and properties lie.

use std::ops::Range;

use crate::office::{Error, Result};

/// Places in the header's list of tables.
pub const STYLES: usize = 1;
pub const FOOTNOTES: (usize, usize) = (2, 3);
pub const COMMENTS: (usize, usize) = (4, 5);
pub const MARGINS: usize = 11;
const CHARACTER_PAGES: usize = 12;
const PARAGRAPH_PAGES: usize = 13;
pub const FONTS: usize = 15;
const PIECES: usize = 33;
pub const COMMENTERS: usize = 36;
pub const SHAPES: usize = 40;
pub const ENDNOTES: (usize, usize) = (46, 47);
pub const TEXT_BOXES: usize = 56;
pub const LISTS: usize = 73;
pub const LIST_USES: usize = 74;

const PAGE_BYTES: usize = 512;

/// The stories, in the order in which their text is stored.
#[derive(Clone, Copy)]
pub enum Part {
    Main,
    Footnotes,
    Margins,
    Comments = 4,
    Endnotes,
    TextBoxes,
    MarginTextBoxes,
}

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub main: &'a [u8],
    pub tables: &'a [u8],
    pub data: &'a [u8],
}

/// A stretch of the text, stored in one place.
pub struct Piece {
    pub characters: Range<usize>,
    pub offset: usize,
    /// Bytes for each character.
    pub width: usize,
    /// What a fast save changed in it.
    pub changes: Vec<u8>,
}

/// Properties by the offset in `main` at which they end.
pub type Runs<'a> = Vec<(usize, &'a [u8])>;

/// A little-endian number. Past the end it is 0.
pub fn number(bytes: &[u8], at: usize, width: usize) -> usize {
    let bytes = slice(bytes, at, width).iter().rev();
    bytes.fold(0, |number, byte| number << 8 | usize::from(*byte))
}

pub fn slice(bytes: &[u8], at: usize, length: usize) -> &[u8] {
    let rest = bytes.get(at..).unwrap_or_default();
    &rest[..length.min(rest.len())]
}

pub fn utf16(bytes: &[u8]) -> String {
    let decoded = encoding_rs::UTF_16LE.decode_without_bom_handling(bytes);
    decoded.0.into_owned()
}

/// Ranges, each with `size` bytes about it.
pub fn ranges(table: &[u8], size: usize) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    let count = table.len().saturating_sub(4) / (4 + size);
    (0..count).map(move |at| {
        let range = number(table, 4 * at, 4)..number(table, 4 * at + 4, 4);
        (range, slice(table, 4 * (count + 1) + size * at, size))
    })
}

impl<'a> File<'a> {
    pub fn table(self, place: usize) -> &'a [u8] {
        slice(
            self.table_and_rest(place),
            0,
            number(self.main, 158 + 8 * place, 4),
        )
    }

    pub fn table_and_rest(self, place: usize) -> &'a [u8] {
        slice(
            self.tables,
            number(self.main, 154 + 8 * place, 4),
            usize::MAX,
        )
    }

    pub fn part(self, part: Part) -> Range<usize> {
        let length = |place| number(self.main, 76 + 4 * place, 4);
        let start = (0..part as usize).map(length).sum();
        start..start + length(part as usize)
    }

    /// The pieces, and all of the text in UTF-16.
    pub fn text(self) -> Result<(Vec<Piece>, Vec<u16>)> {
        let (mut table, mut changes) = (self.table(PIECES), Vec::new());
        while table.first() == Some(&1) {
            changes.push(slice(table, 3, number(table, 1, 2).min(PAGE_BYTES)));
            table = slice(table, 3 + number(table, 1, 2), usize::MAX);
        }
        let (mut pieces, mut text) = (Vec::new(), Vec::new());
        for (characters, piece) in ranges(slice(table, 5, number(table, 1, 4)), 8) {
            let stored = number(piece, 2, 4);
            let (offset, width) = if stored & 1 << 30 == 0 {
                (stored, 2)
            } else {
                ((stored ^ 1 << 30) / 2, 1)
            };
            let bytes = slice(self.main, offset, width * characters.len());
            if characters.start != text.len()
                || characters.end > self.main.len()
                || bytes.len() < width * characters.len()
            {
                return Err(Error::Damaged);
            }
            let encoding = if width == 1 {
                encoding_rs::WINDOWS_1252
            } else {
                encoding_rs::UTF_16LE
            };
            text.extend(encoding.decode_without_bom_handling(bytes).0.encode_utf16());
            let change = number(piece, 6, 2);
            let changes = match change as u8 {
                flags if flags & 1 == 1 => changes
                    .get(change >> 1)
                    .copied()
                    .unwrap_or_default()
                    .to_vec(),
                short => super::properties::of_short_form(short >> 1, (change >> 8) as u8),
            };
            pieces.push(Piece {
                characters,
                offset,
                width,
                changes,
            });
        }
        (!pieces.is_empty())
            .then_some((pieces, text))
            .ok_or(Error::Damaged)
    }

    pub fn character_runs(self) -> Runs<'a> {
        self.runs(CHARACTER_PAGES, 1, |stored| {
            slice(stored, 1, number(stored, 0, 1))
        })
    }

    /// Each starts with its style.
    pub fn paragraph_runs(self) -> Runs<'a> {
        self.runs(PARAGRAPH_PAGES, 13, |stored| match number(stored, 0, 1) {
            0 => slice(stored, 2, 2 * number(stored, 1, 1)),
            words => slice(stored, 1, 2 * words - 1),
        })
    }

    fn runs(self, place: usize, size: usize, properties: fn(&[u8]) -> &[u8]) -> Runs<'a> {
        let pages = ranges(self.table(place), 4).take(self.main.len() / PAGE_BYTES);
        let runs = pages.flat_map(|(_, page)| {
            let page = slice(
                self.main,
                (number(page, 0, 4) & 0x3f_ffff) * PAGE_BYTES,
                PAGE_BYTES,
            );
            let table = slice(page, 0, 4 + number(page, PAGE_BYTES - 1, 1) * (4 + size));
            ranges(table, size).map(move |(range, entry)| match 2 * number(entry, 0, 1) {
                0 => (range.end, &[][..]),
                at => (range.end, properties(slice(page, at, PAGE_BYTES))),
            })
        });
        runs.collect()
    }
}
