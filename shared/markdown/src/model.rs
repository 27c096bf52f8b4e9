//! A parsed document. It knows neither Markdown nor any file format.
//!
//! The parser bounds the nesting, so a writer may recurse.

use std::rc::Rc;

use serde::Deserialize;

use crate::Picture;
use crate::language::Language;

pub struct Document {
    /// Plain text, for the file's properties.
    pub title: String,
    /// The title as printed; empty if there is none.
    pub headline: Vec<Inline>,
    pub language: Language,
    /// `YYYY-MM-DDThh:mm:ssZ`.
    pub created: String,
    pub blocks: Vec<Block>,
    /// In the order that `headline` and `blocks` first cite them; each is cited there.
    pub notes: Vec<Note>,
}

pub struct Note {
    /// The source that the note names; `None` for one that the author wrote.
    pub source: Option<u32>,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading { level: u8, content: Vec<Inline> },
    Paragraph(Vec<Inline>),
    List(List),
    Quote(Vec<Block>),
    Code(String),
    Table(Table),
    Chart(Chart),
    Image(Image),
    Rule,
}

/// Its numbers count up by one. Where the written ones do not, a new list starts.
pub struct List {
    /// The first number; `None` for bullets.
    pub start: Option<usize>,
    pub numerals: Numerals,
    pub items: Vec<Item>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Numerals {
    #[default]
    Digits,
    /// `a`, `b`
    Lower,
    /// `A`, `B`
    Upper,
    /// `i`, `ii`
    Roman,
}

impl Numerals {
    /// Past `z` or `xii`, where no written list goes, it gives digits.
    pub fn label(self, number: usize) -> String {
        const ROMAN: [&str; 12] = [
            "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii",
        ];
        let index = number.wrapping_sub(1);
        let label = match self {
            Self::Digits => None,
            Self::Lower => ('a'..='z').nth(index).map(String::from),
            Self::Upper => ('A'..='Z').nth(index).map(String::from),
            Self::Roman => ROMAN.get(index).map(|label| (*label).to_owned()),
        };
        label.unwrap_or_else(|| number.to_string())
    }
}

impl List {
    /// The number or letter of an item, without its full stop; `None` for a bullet.
    pub fn label(&self, index: usize) -> Option<String> {
        let number = self.start?.saturating_add(index);
        Some(self.numerals.label(number))
    }
}

pub struct Item {
    /// `None` unless the item is a task.
    pub done: Option<bool>,
    pub blocks: Vec<Block>,
}

/// The header and every row have one cell for each alignment.
pub struct Table {
    pub alignments: Vec<Alignment>,
    pub header: Option<Row>,
    pub rows: Vec<Row>,
}

pub type Row = Vec<Vec<Inline>>;

#[derive(Clone, Copy)]
pub enum Alignment {
    Left,
    Center,
    Right,
}

/// Has at least one label and one series, and each series has one value for each label.
/// A pie has one series, with no negative value and a sum above zero.
pub struct Chart {
    pub kind: ChartKind,
    /// May be empty, as may a series' name.
    pub title: String,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    Bar,
    Line,
    Pie,
}

#[derive(Deserialize)]
pub struct Series {
    #[serde(default)]
    pub name: String,
    /// `None` is a gap.
    pub values: Vec<Option<f64>>,
}

pub struct Image {
    pub alt: String,
    pub picture: Picture,
}

pub enum Inline {
    Text(String, Format),
    Break,
    /// Indexes into [`Document::notes`], for the notes cited together at one place.
    Notes(Vec<usize>),
}

#[derive(Clone, Default, PartialEq)]
pub struct Format {
    pub bold: bool,
    pub italic: bool,
    pub struck: bool,
    pub code: bool,
    /// Always `http`, `https` or `mailto`.
    pub link: Option<Rc<str>>,
}

impl Inline {
    pub fn plain(text: impl Into<String>) -> Self {
        Self::Text(text.into(), Format::default())
    }

    pub fn link(&self) -> Option<&Rc<str>> {
        match self {
            Self::Text(_, format) => format.link.as_ref(),
            Self::Break | Self::Notes(_) => None,
        }
    }
}

/// The words alone, without formats or notes.
pub fn plain_text(content: &[Inline]) -> String {
    let pieces = content.iter().map(|inline| match inline {
        Inline::Text(text, _) => text,
        Inline::Break => "\n",
        Inline::Notes(_) => "",
    });
    pieces.collect()
}
