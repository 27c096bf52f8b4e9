//! The `.doc` of Word 97 and later, with tracked changes accepted. `office_oxide` misnumbers its
//! lists, and in notes and text boxes it joins raised and deleted digits to their neighbours.

mod file;
mod lists;
mod properties;

use std::collections::HashMap;
use std::ops::Range;

use super::fields::Fields;
use super::flow::{Block, Notes, UNREAD_OBJECT};
use super::numbering::Lists;
use super::story::{Paragraph, Story};
use super::{Error, Result, Writer};
use file::{File, Part, Piece, Runs, number, ranges, slice, utf16};
use properties::{Characters, Properties};

const WORD_97: usize = 0xc0;

/// What a character of the main text refers to.
enum Anchor {
    Note,
    Comment(String),
    TextBox,
}

struct Reader<'a> {
    pieces: Vec<Piece>,
    text: Vec<u16>,
    character_runs: Runs<'a>,
    paragraph_runs: Runs<'a>,
    properties: Properties<'a>,
    lists: Lists,
    anchors: HashMap<usize, (Anchor, Range<usize>)>,
    notes: Notes,
    /// Characters that may still be read, since stories could be made to overlap.
    left: usize,
}

/// The name of the stream with the tables, or `None` for an older Word's file.
pub fn table_stream(main: &[u8]) -> Result<Option<&'static str>> {
    let flags = number(main, 10, 2);
    if flags & 0x100 != 0 {
        return Err(Error::Encrypted);
    }
    Ok(
        (number(main, 2, 2) >= WORD_97).then_some(if flags & 0x200 == 0 {
            "0Table"
        } else {
            "1Table"
        }),
    )
}

pub fn read(main: &[u8], tables: &[u8], data: &[u8], out: &mut Writer) -> Result<()> {
    let file = File { main, tables, data };
    let (pieces, text) = file.text()?;
    let within = |part, range: Range<usize>| {
        let part = file.part(part);
        part.start + range.start..(part.start + range.end).min(part.end)
    };
    let mut anchors = HashMap::new();
    let commenters = commenters(file.table(file::COMMENTERS));
    for (part, (marks, texts), size) in [
        (Part::Footnotes, file::FOOTNOTES, 2),
        (Part::Endnotes, file::ENDNOTES, 2),
        (Part::Comments, file::COMMENTS, 30),
    ] {
        for ((mark, about), (text, _)) in
            ranges(file.table(marks), size).zip(ranges(file.table(texts), 0))
        {
            let anchor = match part {
                Part::Comments => Anchor::Comment(
                    commenters
                        .get(number(about, 20, 2))
                        .cloned()
                        .unwrap_or_default(),
                ),
                _ => Anchor::Note,
            };
            anchors.insert(mark.start, (anchor, within(part, text)));
        }
    }
    let shapes =
        ranges(file.table(file::SHAPES), 26).map(|(at, shape)| (number(shape, 0, 4), at.start));
    let (mut shapes, mut grouped) = (HashMap::<_, _>::from_iter(shapes), Vec::new());
    for (text, about) in ranges(file.table(file::TEXT_BOXES), 22) {
        let text = within(Part::TextBoxes, text);
        match shapes.remove(&number(about, 14, 4)) {
            Some(at) => drop(anchors.insert(at, (Anchor::TextBox, text))),
            None => grouped.push(text),
        }
    }
    let mut reader = Reader {
        left: 2 * text.len(),
        pieces,
        text,
        character_runs: file.character_runs(),
        paragraph_runs: file.paragraph_runs(),
        properties: Properties::new(file),
        lists: lists::read(file),
        anchors,
        notes: Notes::default(),
    };
    let rest = reader.story(file.part(Part::Main), Some(out))?;
    out.write(rest);
    for text in grouped {
        out.write(reader.story(text, None)?);
    }
    // After six separators of notes, each section has three headers and three footers.
    for (place, (text, _)) in ranges(file.table(file::MARGINS), 0).enumerate().skip(6) {
        let label = if matches!(place % 6, 0 | 1 | 4) {
            "Header:"
        } else {
            "Footer:"
        };
        out.once(label, reader.story(within(Part::Margins, text), None)?);
    }
    out.once(
        "Header or footer:",
        reader.story(file.part(Part::MarginTextBoxes), None)?,
    );
    out.write(reader.notes.blocks);
    Ok(())
}

fn commenters(mut table: &[u8]) -> Vec<String> {
    let names = std::iter::from_fn(|| {
        let name = table.get(2..2 + 2 * number(table, 0, 2))?;
        table = &table[2 + name.len()..];
        Some(utf16(slice(name, 0, 200)))
    });
    names.collect()
}

/// The properties at an offset, and where they end.
fn run_at<'a>(runs: &Runs<'a>, offset: usize) -> (usize, &'a [u8]) {
    let run = runs.get(runs.partition_point(|(end, _)| *end <= offset));
    run.copied().unwrap_or((usize::MAX, &[]))
}

impl Reader<'_> {
    /// The main story is written to `out` as it is read, and only it has anchors.
    fn story(&mut self, range: Range<usize>, mut out: Option<&mut Writer>) -> Result<Vec<Block>> {
        self.left = self.left.checked_sub(range.len()).ok_or(Error::Damaged)?;
        let (mut story, mut fields, mut at) = (Story::default(), Fields::default(), range.start);
        while at < range.end && !out.as_ref().is_some_and(|it| it.is_full()) {
            let place = self.pieces.partition_point(|it| it.characters.end <= at);
            let piece = self.pieces.get(place).ok_or(Error::Damaged)?;
            let offset = piece.offset + (at - piece.characters.start) * piece.width;
            let (run_end, stored) = run_at(&self.character_runs, offset);
            let characters = self.properties.characters(stored, &piece.changes);
            let length = (run_end.saturating_sub(offset) / piece.width).max(1);
            let run = &self.text[at..at
                .saturating_add(length)
                .min(piece.characters.end)
                .min(range.end)];
            let is_anchor = |at| out.is_some() && self.anchors.contains_key(&at);
            let plain = (at..)
                .zip(run)
                .take_while(|(at, unit)| **unit >= 0x20 && !is_anchor(*at))
                .count();
            if plain > 0 {
                let text = String::from_utf16_lossy(&run[..plain]);
                let text = characters
                    .symbol
                    .map_or(text, |it| it.to_string().repeat(plain));
                write(&text, &characters, &mut fields, &mut story);
            } else if is_anchor(at) {
                self.anchor(at, &characters, &mut story)?;
            } else if matches!(run[0], 0x7 | 0xc | 0xd) {
                let ends_cell = run[0] == 0x7;
                self.end_paragraph(place, offset, ends_cell, &characters, &mut story);
                if let Some(out) = &mut out {
                    out.write(std::mem::take(&mut story.blocks));
                }
            } else {
                match run[0] {
                    0x9 => write("\t", &characters, &mut fields, &mut story),
                    0xb | 0xe => write("\n", &characters, &mut fields, &mut story),
                    0x1e => write("-", &characters, &mut fields, &mut story),
                    0x13 => fields.begin(),
                    0x14 if fields.is_object() && !characters.is_deleted => {
                        fields.separate();
                        story.line.plain(UNREAD_OBJECT);
                    }
                    0x14 => fields.separate(),
                    0x15 => fields.end(),
                    _ => {}
                }
            }
            at += plain.max(1);
        }
        Ok(story.finish())
    }

    fn anchor(&mut self, at: usize, characters: &Characters, story: &mut Story) -> Result<()> {
        if let Some((anchor, text)) = self.anchors.remove(&at).filter(|_| !characters.is_deleted) {
            let blocks = self.story(text, None)?;
            match anchor {
                Anchor::Note => self.notes.note(blocks, &mut story.line),
                Anchor::Comment(author) => self.notes.comment(&author, blocks, &mut story.line),
                Anchor::TextBox => story.anchored.extend(blocks),
            }
        }
        Ok(())
    }

    fn end_paragraph(
        &mut self,
        piece: usize,
        offset: usize,
        ends_cell: bool,
        mark: &Characters,
        story: &mut Story,
    ) {
        let (_, stored) = run_at(&self.paragraph_runs, offset);
        let end = self
            .properties
            .paragraph(stored, &self.pieces[piece].changes);
        let ends_cell = ends_cell || end.ends_cell;
        let nesting = end
            .paragraph
            .nesting
            .max(usize::from(ends_cell || end.ends_row));
        let paragraph = Paragraph {
            nesting,
            ..end.paragraph
        };
        if end.ends_row {
            story.shapes[usize::from(nesting > 1)] = end.row;
            return story.end_row(nesting);
        }
        if !mark.is_deleted {
            story.marker = self.lists.next(end.list, paragraph.list_level);
        }
        if ends_cell {
            story.end_cell(paragraph);
        } else if !mark.is_deleted {
            story.end_paragraph(paragraph);
        }
    }
}

fn write(text: &str, characters: &Characters, fields: &mut Fields, story: &mut Story) {
    if !characters.is_deleted && (!characters.is_hidden || fields.is_in_instruction()) {
        fields.write(text, &characters.style, &mut story.line);
    }
}
