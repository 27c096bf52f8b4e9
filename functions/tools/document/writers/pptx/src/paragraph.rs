//! A paragraph of a slide. Slides have no nesting, so each carries its own level and indent.

use moratus_markdown::model::Numerals;

use crate::geometry::rounded;
use crate::text::{Font, Lines, Text};

pub const LEVELS: usize = 9;
pub const BULLET_HANG: f64 = 24.0;

/// Each has a shape of its own, because only a shape can have a fill or a bar.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    Plain,
    Quote,
    Code,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Marker {
    Bullet,
    Number(Numerals, usize),
    Task { done: bool },
}

#[derive(Clone, Copy)]
pub struct TextStyle {
    pub font: Font,
    pub voice: Voice,
    /// From the body's left edge to the shape's.
    pub offset: f64,
    /// From the shape's margin to the text.
    pub indent: f64,
    /// How far left of the text a marker stands.
    pub hang: f64,
    pub level: usize,
    /// Of the slide's type size.
    pub scale: f64,
}

pub struct Paragraph {
    pub text: Text,
    pub place: TextStyle,
    pub marker: Option<Marker>,
    pub is_heading: bool,
}

impl Voice {
    /// A shape's margins: at each side, and above and below.
    pub fn margins(self) -> (f64, f64) {
        match self {
            Self::Plain => (0.0, 0.0),
            Self::Quote => (18.0, 4.0),
            Self::Code => (14.0, 10.0),
        }
    }
}

impl Default for TextStyle {
    fn default() -> Self {
        Self {
            font: Font::default(),
            voice: Voice::Plain,
            offset: 0.0,
            indent: 0.0,
            hang: 0.0,
            level: 0,
            scale: 1.0,
        }
    }
}

impl Paragraph {
    pub fn new(text: Text, place: TextStyle) -> Self {
        Self {
            text,
            place,
            marker: None,
            is_heading: false,
        }
    }

    pub fn heading(text: Text, place: TextStyle) -> Self {
        Self {
            is_heading: true,
            ..Self::new(text, place)
        }
    }

    /// `base` is the slide's type size, here and below.
    pub fn size(&self, base: f64) -> f64 {
        rounded((base * self.place.scale).max(10.0))
    }

    pub fn space_before(&self, base: f64) -> f64 {
        match self.is_heading {
            true => rounded(base * 0.9),
            false => space_before(self.place.level, base * self.place.scale),
        }
    }

    /// The height of its text from that byte on.
    pub fn height_from(&self, start: usize, base: f64, column: f64) -> f64 {
        match start {
            0 => self.lines(base, column).height(),
            _ => Paragraph::new(self.text.part(start..self.text.as_str().len()), self.place)
                .lines(base, column)
                .height(),
        }
    }

    /// As it wraps in a column of this width.
    pub fn lines(&self, base: f64, column: f64) -> Lines<'_> {
        let TextStyle {
            voice,
            offset,
            indent,
            ..
        } = self.place;
        let room = column - offset - indent - 2.0 * voice.margins().0;
        self.text.lines(
            self.size(base),
            room,
            self.place
                .font
                .bold(self.is_heading || self.place.font.is_bold),
        )
    }
}

pub fn space_before(level: usize, size: f64) -> f64 {
    rounded(size * if level == 0 { 0.6 } else { 0.28 })
}

/// Of the size of the first level.
pub fn level_scale(level: usize) -> f64 {
    if level == 0 { 1.0 } else { 10.0 / 11.0 }
}
