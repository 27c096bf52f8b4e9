//! What `office_oxide` keeps to itself or drops of an `.xls`: number formats, raised characters,
//! text boxes, and what is in view.

use std::collections::HashMap;

use super::{NumberFormat, Position};
use crate::office::flow::Block;
use crate::office::line::{Line, Script, Style};

const BOF: u16 = 0x809;
const BIFF8: u16 = 0x600;
const DATE_1904: u16 = 0x22;
const FONT: u16 = 0x31;
const FORMAT: u16 = 0x41e;
const XF: u16 = 0xe0;
const SHARED_STRINGS: u16 = 0xfc;
const CONTINUE: u16 = 0x3c;
const STRING_CELL: u16 = 0xfd;
const SHEET: u16 = 0x85;
const ROW: u16 = 0x208;
const WINDOW: u16 = 0x23e;
const OBJECT: u16 = 0x5d;
const OBJECT_TEXT: u16 = 0x1b6;
/// Flags of a row and of a window.
const HIDDEN: u16 = 0x20;
const ACTIVE: u16 = 0x400;
/// Kinds of object.
const CHART: u16 = 5;
const COMMENT: u16 = 0x19;

#[derive(Default)]
pub struct Details {
    /// By the index that cells give.
    pub formats: Vec<NumberFormat>,
    pub is_1904: bool,
    /// By the sheet's name.
    pub drawings: HashMap<String, Vec<Block>>,
    pub hidden_rows: HashMap<String, Vec<u32>>,
    /// The name of the sheet that it opens on.
    pub active: Option<String>,
    /// The shared strings that have raised or lowered characters: plain, and marked.
    strings: HashMap<u32, (String, String)>,
    /// Where they stand, on any sheet.
    uses: HashMap<Position, Vec<u32>>,
}

/// A record, and those that continue it.
struct Fields<'a> {
    rest: &'a [u8],
    continued: std::vec::IntoIter<&'a [u8]>,
}

fn word(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes([*bytes.get(at)?, *bytes.get(at + 1)?]))
}

impl Details {
    pub fn read(stream: &[u8]) -> Details {
        let mut next = 0;
        let records = std::iter::from_fn(|| {
            let start = next;
            next += 4 + usize::from(word(stream, start + 2)?);
            Some((word(stream, start)?, stream.get(start + 4..next)?, start))
        });
        let (mut sheets, mut sheet, mut object) = (HashMap::new(), String::new(), 0);
        let (mut records, mut details) = (records.peekable(), Details::default());
        let (mut fonts, mut codes, mut is_biff8) = (Vec::new(), HashMap::new(), None);
        while let Some((kind, body, offset)) = records.next() {
            let continued = std::iter::from_fn(|| Some(records.next_if(|it| it.0 == CONTINUE)?.1));
            let mut fields = Fields {
                rest: body,
                continued: Vec::from_iter(continued).into_iter(),
            };
            let word = |at| word(body, at).unwrap_or(0);
            match kind {
                BOF => {
                    is_biff8 = is_biff8.or(Some(word(0) == BIFF8));
                    sheet = sheets.remove(&offset).unwrap_or(sheet);
                }
                SHEET => {
                    let start = usize::from(word(0)) | usize::from(word(2)) << 16;
                    sheets.extend(fields.sheet_name().map(|name| (start, name)));
                }
                OBJECT if word(4) != CHART => object = word(4),
                OBJECT | OBJECT_TEXT if kind == OBJECT || object != COMMENT => {
                    let line = match kind {
                        OBJECT => Some("[A chart is not read.]".into()),
                        _ => fields.object_text(word(10), word(12) / 8, &fonts),
                    };
                    details
                        .drawings
                        .entry(sheet.clone())
                        .or_default()
                        .extend(line.map(Block::Paragraph));
                }
                ROW if word(12) & HIDDEN != 0 => details
                    .hidden_rows
                    .entry(sheet.clone())
                    .or_default()
                    .push(word(0).into()),
                WINDOW if word(0) & ACTIVE != 0 => {
                    details.active.get_or_insert_with(|| sheet.clone());
                }
                DATE_1904 => details.is_1904 = word(0) == 1,
                FONT => {
                    // There is no font 4.
                    fonts.extend((fonts.len() == 4).then_some(Script::Baseline));
                    fonts.push(Script::of_code(word(8).into()));
                }
                FORMAT => {
                    let code = fields
                        .format_code(is_biff8 == Some(true))
                        .unwrap_or_default();
                    codes.insert(word(0), NumberFormat::parse(&code));
                }
                XF => {
                    let built_in = || NumberFormat::built_in(word(2).into());
                    details
                        .formats
                        .push(codes.get(&word(2)).cloned().unwrap_or_else(built_in));
                }
                SHARED_STRINGS => {
                    fields.skip(8);
                    let strings = (0..).zip(std::iter::from_fn(|| fields.shared_string(&fonts)));
                    details.strings = strings
                        .filter_map(|(index, it)| Some((index, it?)))
                        .collect();
                }
                STRING_CELL => {
                    let index = u32::from(word(6)) | u32::from(word(8)) << 16;
                    if details.strings.contains_key(&index) {
                        let at = (word(0).into(), word(2).into());
                        details.uses.entry(at).or_default().push(index);
                    }
                }
                _ => {}
            }
        }
        details
    }

    pub fn marked<'a>(&'a self, at: Position, text: &'a str) -> &'a str {
        let mut strings = self
            .uses
            .get(&at)
            .into_iter()
            .flatten()
            .filter_map(|it| self.strings.get(it));
        strings
            .find(|(plain, _)| plain == text)
            .map_or(text, |(_, marked)| marked)
    }
}

impl Fields<'_> {
    fn byte(&mut self) -> Option<u8> {
        while self.rest.is_empty() {
            self.rest = self.continued.next()?;
        }
        self.rest.split_off_first().copied()
    }

    fn word(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes([self.byte()?, self.byte()?]))
    }

    fn skip(&mut self, count: usize) -> Option<()> {
        (0..count).try_for_each(|_| self.byte().map(drop))
    }

    /// Each record says anew whether characters have one byte or two.
    fn characters(&mut self, count: u16, mut flags: u8) -> Option<Vec<u16>> {
        let units = (0..count).map(|_| {
            if self.rest.is_empty() {
                flags = self.byte()?;
            }
            if flags & 1 == 1 {
                self.word()
            } else {
                self.byte().map(u16::from)
            }
        });
        units.collect()
    }

    fn format_code(&mut self, is_biff8: bool) -> Option<String> {
        self.skip(2)?;
        let (count, flags) = if is_biff8 {
            (self.word()?, self.byte()?)
        } else {
            (self.byte()?.into(), 0)
        };
        Some(String::from_utf16_lossy(&self.characters(count, flags)?))
    }

    /// The next string, plain and marked, if those differ.
    fn shared_string(&mut self, fonts: &[Script]) -> Option<Option<(String, String)>> {
        let (count, flags) = (self.word()?, self.byte()?);
        let runs = if flags & 8 != 0 { self.word()? } else { 0 };
        let phonetic = if flags & 4 != 0 {
            usize::from(self.word()?) | usize::from(self.word()?) << 16
        } else {
            0
        };
        let units = self.characters(count, flags)?;
        let runs = (0..runs).map(|_| Some((self.word()?, self.word()?)));
        let runs: Vec<_> = runs.collect::<Option<_>>()?;
        self.skip(phonetic)?;
        let is_marked = runs
            .iter()
            .any(|(_, font)| script(fonts, *font) != Script::Baseline);
        Some(is_marked.then(|| {
            (
                String::from_utf16_lossy(&units),
                line(&units, &runs, fonts).text(),
            )
        }))
    }

    fn sheet_name(&mut self) -> Option<String> {
        self.skip(6)?;
        let (count, flags) = (self.byte()?, self.byte()?);
        Some(String::from_utf16_lossy(
            &self.characters(count.into(), flags)?,
        ))
    }

    /// The text and its fonts are in the records that follow.
    fn object_text(&mut self, count: u16, runs: u16, fonts: &[Script]) -> Option<Line> {
        self.rest = &[];
        let units = self.characters(count, 0)?;
        let runs = (0..runs).map_while(|_| Some(((self.word()?, self.word()?), self.skip(4)?).0));
        Some(line(&units, &Vec::from_iter(runs), fonts))
    }
}

fn script(fonts: &[Script], font: u16) -> Script {
    fonts.get(usize::from(font)).copied().unwrap_or_default()
}

/// Each run is where a font starts, and that font.
fn line(units: &[u16], runs: &[(u16, u16)], fonts: &[Script]) -> Line {
    let (mut line, mut start, mut style) = (Line::default(), 0, Style::default());
    for &(next, font) in runs.iter().chain(&[(u16::MAX, 0)]) {
        let end = usize::from(next).clamp(start, units.len());
        line.push(&String::from_utf16_lossy(&units[start..end]), &style);
        (start, style) = (end, Style::of_script(script(fonts, font)));
    }
    line
}
