//! A slide once everything on it has a place.

use std::ops::Range;

use crate::geometry::{Area, Layout};
use crate::grid::Grid;
use crate::outline::Figure;
use crate::paragraph::Paragraph;
use crate::text::Text;

pub struct Slide<'a> {
    pub layout: Layout,
    pub title: &'a Text,
    pub is_continued: bool,
    /// Of its body text.
    pub size: f64,
    /// Added between its paragraphs, so that a few fill it.
    pub extra_space: f64,
    pub frames: Vec<Frame<'a>>,
    pub notes: Vec<&'a str>,
}

pub struct Frame<'a> {
    pub area: Area,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    /// Never empty, and all in one voice.
    Text(Vec<Passage<'a>>),
    Table(Rows<'a>),
    Figure(Figure<'a>),
    /// A figure in large type.
    KeyFigure {
        text: Text,
        size: f64,
    },
    Bar,
    /// A tinted ground for the frames after it.
    Panel,
}

/// The part of a paragraph that is on one slide.
#[derive(Clone)]
pub struct Passage<'a> {
    pub paragraph: &'a Paragraph,
    pub span: Range<usize>,
}

/// The part of a table that is on one slide.
pub struct Rows<'a> {
    pub grid: &'a Grid,
    pub size: f64,
    pub has_header: bool,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    pub height: f64,
    pub cells: Vec<(&'a Text, Range<usize>)>,
}

impl<'a> Slide<'a> {
    pub fn new(layout: Layout, title: &'a Text, size: f64) -> Self {
        Self {
            layout,
            title,
            is_continued: false,
            size,
            extra_space: 0.0,
            frames: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// How far down the body its content reaches.
    pub fn used(&self, body: Area) -> f64 {
        let foot = |frame: &Frame| frame.area.foot() - body.y;
        self.frames.iter().map(foot).fold(0.0, f64::max)
    }

    pub fn fullness(&self, body: Area) -> f64 {
        (self.used(body) / body.height).min(1.0)
    }
}

impl<'a> Passage<'a> {
    pub fn whole(paragraph: &'a Paragraph) -> Self {
        Self {
            paragraph,
            span: paragraph.text.whole(),
        }
    }
}

/// Of passages that each run to the end of their paragraph, one under another.
pub fn height(passages: &[Passage], size: f64, column: f64) -> f64 {
    let heights = passages
        .iter()
        .enumerate()
        .map(|(index, Passage { paragraph, span })| {
            let space = if index == 0 {
                0.0
            } else {
                paragraph.space_before(size)
            };
            space
                + 2.0 * paragraph.place.voice.margins().1
                + paragraph.height_from(span.start, size, column)
        });
    heights.sum()
}
