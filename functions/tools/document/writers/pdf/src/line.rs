//! Where a word would run out of its line.

use moratus_markdown::model::Format;

use crate::glyphs::advance;

/// In ems: a digit of a note's mark, or the comma between two marks.
const MARK: f64 = 0.4;
/// Unicode allows no break before these, or after those, even at a space.
const CLOSING: &str = ")]}!?,.:;/»”";
const OPENING: &str = "([{¡¿„‚«“";

/// Follows how much text has gone by since a line could last break.
#[derive(Clone, Copy)]
pub struct Line {
    /// In ems, as is `unbroken`.
    room: f64,
    unbroken: f64,
    is_bold: bool,
    /// The last character other than a space, and whether a space has followed it.
    last: char,
    is_after_space: bool,
}

impl Line {
    pub fn new(width: f64, size: f64, is_bold: bool) -> Line {
        Line {
            room: width / size,
            unbroken: 0.0,
            is_bold,
            last: '\n',
            is_after_space: false,
        }
    }

    /// Whether a break must be offered before this character.
    pub fn is_full_at(&mut self, c: char, format: &Format) -> bool {
        let width = advance(c, format, self.is_bold);
        if c == ' ' {
            self.is_after_space = true;
            self.unbroken += width;
            return false;
        }
        let can_break = self.is_after_space && !CLOSING.contains(c) && !OPENING.contains(self.last);
        if can_break || c == '\n' || self.last == '\n' && !self.is_after_space {
            self.unbroken = 0.0;
        }
        (self.last, self.is_after_space) = (c, false);
        c != '\n' && self.overflows(width)
    }

    pub fn overflows(&mut self, width: f64) -> bool {
        let is_full = width > 0.0 && self.unbroken > 0.0 && self.unbroken + width > self.room;
        self.unbroken = width + if is_full { 0.0 } else { self.unbroken };
        is_full
    }
}

/// In ems.
pub fn mark_width(index: usize) -> f64 {
    MARK * f64::from((index + 1).ilog10() + 2)
}
