//! Rich Text Format, with tracked changes accepted.

mod tokens;
mod words;

use std::collections::HashMap;

use moratus_charset::Encoding;

use super::flow::{Block, Notes};
use super::line::Style;
use super::story::{Paragraph, Story};
use super::{Error, Result, Writer, fields, symbol};
use tokens::{Token, Tokens};

const MAX_DEPTH: usize = 500;
/// Of notes and text boxes within each other.
const MAX_STORIES: usize = 8;

/// Where a group's text goes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Target {
    #[default]
    Text,
    /// Nowhere, but groups within it may have a target.
    Nothing,
    /// Nowhere, whatever it holds.
    Skipped,
    Fonts,
    Styles,
    Title,
    Author,
    Marker,
    Instruction,
    Commenter,
    Note,
    Comment,
    TextBox,
    Margin(&'static str),
}

/// What a group inherits, and what is put back at its end.
#[derive(Clone, Default)]
struct State {
    target: Target,
    /// Whether this very group set the target.
    owns_target: bool,
    style: Style,
    paragraph: Paragraph,
    font: Option<i32>,
    is_deleted: bool,
    is_hidden: bool,
    /// How many characters follow a `\u` for readers that do not know it.
    substitutes: Option<usize>,
}

#[derive(Default)]
struct Font {
    encoding: Option<&'static Encoding>,
    name: String,
}

#[derive(Default)]
struct Reader {
    state: State,
    outer: Vec<State>,
    story: Story,
    outer_stories: Vec<Story>,
    notes: Notes,
    margins: Vec<(&'static str, Vec<Block>)>,
    encoding: Option<&'static Encoding>,
    fonts: HashMap<Option<i32>, Font>,
    default_font: Option<i32>,
    /// The levels of the styles that are headings.
    headings: HashMap<i32, usize>,
    style_number: i32,
    /// Text that is not decoded yet, since a character may be several bytes or two `\u`.
    bytes: Vec<u8>,
    units: Vec<u16>,
    to_skip: usize,
    /// The text of a target that is no story.
    collected: String,
    instruction: String,
    commenter: String,
}

pub fn read(bytes: &[u8], out: &mut Writer) -> Result<()> {
    let (mut reader, mut is_optional) = (Reader::default(), false);
    for token in Tokens(bytes.trim_ascii_start()) {
        let was_optional = std::mem::take(&mut is_optional);
        match token {
            Token::Open => reader.open()?,
            Token::Close => reader.close(out),
            _ if reader.state.target == Target::Skipped => {}
            Token::Text(text) => reader.text(text),
            Token::Byte(byte) => reader.text(&[byte]),
            Token::Word("*", _) => is_optional = true,
            Token::Word(name, number) => reader.word(name, number, was_optional)?,
        }
        if reader.outer_stories.is_empty() && !reader.story.blocks.is_empty() {
            out.write(std::mem::take(&mut reader.story.blocks));
        }
        if reader.outer.is_empty() || out.is_full() {
            break;
        }
    }
    if !reader.outer.is_empty() && !out.is_full() {
        return Err(Error::Damaged);
    }
    out.write(reader.story.finish());
    for (label, blocks) in reader.margins {
        out.once(label, blocks);
    }
    out.write(reader.notes.blocks);
    Ok(())
}

impl Target {
    fn is_story(self) -> bool {
        matches!(
            self,
            Target::Note | Target::Comment | Target::TextBox | Target::Margin(_)
        )
    }
}

impl Reader {
    fn open(&mut self) -> Result<()> {
        self.flush();
        self.outer.push(self.state.clone());
        (self.state.owns_target, self.to_skip) = (false, 0);
        (self.outer.len() <= MAX_DEPTH)
            .then_some(())
            .ok_or(Error::TooLarge)
    }

    fn enter(&mut self, target: Target) -> Result<()> {
        if self.state.owns_target {
            return Ok(());
        }
        (self.state.target, self.state.owns_target) = (target, true);
        if target.is_story() {
            self.outer_stories.push(std::mem::take(&mut self.story));
            (self.state.style, self.state.paragraph) = Default::default();
        }
        (self.outer_stories.len() <= MAX_STORIES)
            .then_some(())
            .ok_or(Error::TooLarge)
    }

    fn close(&mut self, out: &mut Writer) {
        self.flush();
        self.to_skip = 0;
        let ended = std::mem::replace(&mut self.state, self.outer.pop().unwrap_or_default());
        if !ended.owns_target || matches!(ended.target, Target::Skipped | Target::Nothing) {
            return;
        }
        let (text, mut blocks) = (std::mem::take(&mut self.collected), Vec::new());
        if ended.target.is_story() {
            let outer = self.outer_stories.pop().unwrap_or_default();
            blocks = std::mem::replace(&mut self.story, outer).finish();
        }
        match ended.target {
            Target::Title => out.title = text,
            Target::Author => out.author = text,
            Target::Commenter => self.commenter = text,
            Target::Instruction => self.instruction = text,
            Target::Marker => {
                let is_number = text.contains(char::is_numeric) || text.contains(['.', ')']);
                let marker = if is_number { text.trim() } else { "-" };
                self.story.marker = (!text.trim().is_empty()).then(|| marker.to_owned());
            }
            Target::Margin(label) => self.margins.push((label, blocks)),
            _ if self.state.is_deleted => {}
            Target::Note => self.notes.note(blocks, &mut self.story.line),
            Target::Comment => self
                .notes
                .comment(&self.commenter, blocks, &mut self.story.line),
            Target::TextBox => self.story.anchored.append(&mut blocks),
            _ => {}
        }
    }

    fn start_field_result(&mut self) {
        let instruction = std::mem::take(&mut self.instruction);
        self.state.style = self.state.style.linked(fields::link(&instruction));
        if fields::is_page_number(&instruction) {
            self.state.target = Target::Skipped;
        }
    }

    fn text(&mut self, text: &[u8]) {
        let skipped = self.to_skip.min(text.len());
        self.to_skip -= skipped;
        if skipped < text.len() {
            if !self.units.is_empty() {
                self.flush();
            }
            self.bytes.extend(&text[skipped..]);
        }
    }

    fn flush(&mut self) {
        if self.bytes.is_empty() && self.units.is_empty() {
            return;
        }
        let font = self.fonts.get(&self.state.font.or(self.default_font));
        let font = font.filter(|_| !matches!(self.state.target, Target::Fonts | Target::Styles));
        let name = font
            .and_then(|it| it.name.split(';').next())
            .unwrap_or_default();
        let encoding = font.and_then(|it| it.encoding).or(self.encoding);
        let encoding = encoding.unwrap_or(encoding_rs::WINDOWS_1252);
        let mut text = match symbol::is_symbolic(name) {
            true => self
                .bytes
                .iter()
                .map(|it| symbol::of_font(name, (*it).into()))
                .collect(),
            false => moratus_charset::decode(&self.bytes, Some(encoding))
                .text
                .into_owned(),
        };
        // Other words may stand between the halves of a surrogate pair.
        let half = self.units.pop_if(|unit| (0xd800..0xdc00).contains(unit));
        let units = String::from_utf16_lossy(&std::mem::take(&mut self.units));
        text.extend(units.chars().map(|c| symbol::of_font(name, c.into())));
        self.bytes.clear();
        self.units.extend(half);
        self.emit(&text);
    }

    fn emit(&mut self, text: &str) {
        match self.state.target {
            Target::Nothing | Target::Skipped => {}
            Target::Fonts => self
                .fonts
                .entry(self.state.font)
                .or_default()
                .name
                .push_str(text.trim()),
            Target::Styles => {
                let name = text.trim().trim_end_matches(';').to_lowercase();
                let level = name.strip_prefix("heading ").and_then(|it| it.parse().ok());
                let level = level.or((name == "title").then_some(1));
                self.headings
                    .extend(level.map(|it| (self.style_number, it)));
            }
            target if target != Target::Text && !target.is_story() => self.collected.push_str(text),
            _ if self.state.is_deleted || self.state.is_hidden => {}
            _ => self.story.line.push(text, &self.state.style),
        }
    }
}
