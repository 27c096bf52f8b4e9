//! A parsed document. It knows neither Markdown nor any file format.
//!
//! The parser bounds the nesting, so a writer may recurse.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;

use crate::Picture;
use crate::language::Language;
use crate::math::Equation;
use crate::text::is_right_to_left;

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
    pub cover: Option<Cover>,
    /// One line, for every page.
    pub header: Option<String>,
    pub footer: Option<String>,
}

/// Each is one line, and may be empty.
#[derive(Default)]
pub struct Cover {
    pub subtitle: String,
    pub author: String,
    pub date: String,
}

impl Cover {
    /// Those that are given.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        [&self.subtitle, &self.author, &self.date]
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(String::as_str)
    }
}

impl Document {
    /// How many blocks open it as a byline or a summary does, ahead of any table of contents.
    pub fn byline_blocks(&self) -> usize {
        const MOST: usize = 4;
        let is_line = |it: &&Block| {
            matches!(
                it,
                Block::Paragraph(_) | Block::Quote(_) | Block::Rule | Block::SpeakerNote(_)
            )
        };
        let count = self.blocks.iter().take_while(is_line).count();
        if count <= MOST && self.cover.is_none() {
            count
        } else {
            0
        }
    }

    /// The sources that it cites, each with its note's number.
    pub fn sources(&self) -> impl Iterator<Item = (usize, &Note)> {
        (1..).zip(&self.notes).filter(|it| it.1.source.is_some())
    }

    pub fn is_right_to_left(&self, content: &[Inline]) -> bool {
        self.direction_of(content.iter())
    }

    /// Of a list or a quote, by its first line.
    pub fn opens_right_to_left(&self, blocks: &[Block]) -> bool {
        match blocks.first() {
            Some(Block::Paragraph(content) | Block::Heading { content, .. }) => {
                self.is_right_to_left(content)
            }
            _ => self.language.is_right_to_left(),
        }
    }

    pub fn reads_right_to_left(&self, table: &Table) -> bool {
        self.direction_of(
            table
                .header
                .iter()
                .chain(&table.rows)
                .take(1)
                .flatten()
                .flatten(),
        )
    }

    /// For text whose own letters do not tell, the document's language does.
    fn direction_of<'a>(&self, content: impl Iterator<Item = &'a Inline> + Clone) -> bool {
        let texts = content.filter_map(|it| match it {
            Inline::Text(text, _) => Some(text.as_str()),
            _ => None,
        });
        is_right_to_left(texts).unwrap_or_else(|| self.language.is_right_to_left())
    }
}

pub struct Note {
    /// The source that the note names; `None` for one that the author wrote.
    pub source: Option<u32>,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Heading {
        level: u8,
        content: Vec<Inline>,
    },
    Paragraph(Vec<Inline>),
    List(List),
    Quote(Vec<Block>),
    Code(String),
    Table(Table),
    Chart(Chart),
    Image(Image),
    Rule,
    /// Always just before the table, chart or picture that it names.
    Caption(Caption),
    Equation(Equation),
    /// Only among the document's own blocks, and never the first or the last of them.
    PageBreak,
    /// Only a deck has a place for it.
    SpeakerNote(SpeakerNote),
}

pub struct SpeakerNote {
    /// With each citation as its source's title.
    pub text: String,
    /// Without its citations.
    pub words: String,
    /// The place in `words` of each citation, and its source's number.
    pub citations: Vec<(usize, u32)>,
}

impl Block {
    /// A table, a chart or a picture.
    pub fn is_exhibit(&self) -> bool {
        matches!(self, Block::Table(_) | Block::Chart(_) | Block::Image(_))
    }

    /// Such as `Source: the census`, which under an exhibit belongs to it.
    pub fn names_source(&self) -> bool {
        matches!(self, Block::Paragraph(content) if crate::dialect::names_source(&plain_text(content)))
    }
}

pub struct Caption {
    /// Such as `Table`, as it was written.
    pub word: String,
    /// The author's own, since the text may refer to it, or else the next.
    pub number: String,
    pub content: Vec<Inline>,
}

impl Caption {
    /// `Table 3. `
    pub fn label(&self) -> String {
        format!("{} {}. ", self.word, self.number)
    }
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
    /// By index into `rows`, and column. Until it is worked out, such a cell holds what was typed.
    pub formulas: BTreeMap<(usize, usize), Formula>,
}

/// In its references the header is row 1, also where the table has none.
pub struct Formula {
    /// Without the `=`.
    pub text: String,
    /// What the cell has around it, such as a unit.
    pub before: String,
    pub after: String,
    pub result: Option<FormulaResult>,
}

pub struct FormulaResult {
    /// With the number format that shows it as the cell does. `None` if it is text.
    pub number: Option<(f64, String)>,
    /// It follows from the table's cells, with no number of its own but such as 100.
    pub is_derived: bool,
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
    /// A pie, or what its series are unless they say otherwise.
    pub kind: ChartKind,
    /// Its bars are.
    pub is_stacked: bool,
    /// It then has only bars, on one axis.
    pub is_horizontal: bool,
    /// May be empty, as may a series' name.
    pub title: String,
    pub labels: Vec<String>,
    pub series: Vec<Series>,
}

impl Chart {
    pub(crate) fn is_pie_in_percent(&self) -> bool {
        let name = self.series.first().map_or("", |it| &it.name);
        let names = format!("{} {name}", self.title).to_lowercase();
        let says_so = ["(%)", "percent", "yüzde"]
            .iter()
            .any(|it| names.contains(it));
        self.kind == ChartKind::Pie && (says_so || name.contains('%'))
    }

    /// 1 or 100, for a pie whose values are rounded shares. These are printed as they were given.
    pub fn whole_of_percentages(&self) -> Option<f64> {
        const ROUNDING: f64 = 0.03;
        let sum: f64 = self.series.first()?.values.iter().flatten().sum();
        let is_near = |whole: &f64| (sum / whole - 1.0).abs() <= ROUNDING;
        [1.0, 100.0]
            .into_iter()
            .find(is_near)
            .filter(|_| self.is_pie_in_percent())
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ChartKind {
    Bar,
    Line,
    Pie,
}

pub struct Series {
    pub name: String,
    /// `None` is a gap.
    pub values: Vec<Option<f64>>,
    pub kind: ChartKind,
    /// It is read on a second axis. Never true of every series, nor of only some of the bars.
    pub is_secondary: bool,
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
    Equation(Equation),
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
            Self::Break | Self::Notes(_) | Self::Equation(_) => None,
        }
    }
}

/// The words alone, without formats or notes.
pub fn plain_text(content: &[Inline]) -> String {
    let pieces = content.iter().map(|inline| match inline {
        Inline::Text(text, _) => text,
        Inline::Equation(equation) => &equation.text,
        Inline::Break => "\n",
        Inline::Notes(_) => "",
    });
    pieces.collect()
}
