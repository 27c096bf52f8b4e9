//! Which lines are list items, and which item each one is under.

use super::signs::ordinal;
use crate::model::Numerals;

const BULLETS: [char; 7] = ['-', '*', '+', '•', '◦', '▪', '●'];
/// A longer number at the start of a line is a year or an amount.
const MAX_DIGITS: usize = 3;
/// An indent of this much more than an item's is meant to be inside it.
const STEP: usize = 2;
/// And this much more than its text is code.
const CODE: usize = 4;
/// Deeper than any document may nest, and it bounds what indenting adds to a line.
const MAX_DEPTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Counted(Numerals, usize),
    Bullet(char),
}

pub struct Item<'a> {
    pub kind: Kind,
    /// As CommonMark spells it, with its space.
    pub marker: String,
    pub text: &'a str,
    /// Of the marker and its spaces, as written.
    width: usize,
}

struct Open {
    kind: Kind,
    indent: usize,
    /// The column of its text as written, and as rewritten.
    written: usize,
    meant: usize,
}

/// The items that a line may be inside, outermost first.
#[derive(Default)]
pub struct Lists(Vec<Open>);

impl Lists {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_bullet(&self, bullet: char) -> bool {
        self.0.iter().any(|open| open.kind == Kind::Bullet(bullet))
    }

    pub fn is_code(&self, indent: usize) -> bool {
        let parent = self.0.iter().rfind(|open| indent >= open.indent + STEP);
        indent >= parent.map_or(0, |open| open.written) + CODE
    }

    pub fn item<'a>(&self, line: &'a str) -> Option<Item<'a>> {
        let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        let text = rest.trim_start_matches([' ', '\t']);
        let (kind, marker) = if let Some((digits, _)) = ordinal(line) {
            let number = digits.parse().ok()?;
            let is_plain =
                digits.len() <= MAX_DIGITS && (digits == "0" || !digits.starts_with('0'));
            let counts_on = !digits.starts_with('0') && self.expects(Numerals::Digits, number);
            // `1. 2. 2024` is a date.
            if !(is_plain || counts_on) || ordinal(text).is_some() {
                return None;
            }
            (Kind::Counted(Numerals::Digits, number), format!("{word} "))
        } else if let Some(bullet) = word.parse().ok().filter(|c| BULLETS.contains(c)) {
            let is_rule = line.chars().all(|c| c == bullet || c.is_whitespace());
            let spelled = if bullet.is_ascii() { bullet } else { '-' };
            (!is_rule).then(|| (Kind::Bullet(bullet), format!("{spelled} ")))?
        } else {
            let (numerals, number) = self.lettered(word).filter(|_| !text.is_empty())?;
            (Kind::Counted(numerals, number), format!("{number}. "))
        };
        let width = word.chars().count() + 1 + rest.len() - text.len();
        Some(Item {
            kind,
            marker,
            text,
            width,
        })
    }

    /// Only inside a list, and only in order, since `A. Smith` is a name.
    fn lettered(&self, word: &str) -> Option<(Numerals, usize)> {
        let enclosed = word.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        let label = enclosed.or_else(|| word.strip_suffix(['.', ')']))?;
        let next = self.0.iter().rev().filter_map(|open| match open.kind {
            Kind::Counted(Numerals::Digits, _) | Kind::Bullet(_) => None,
            Kind::Counted(numerals, number) => Some((numerals, number + 1)),
        });
        let first = [Numerals::Lower, Numerals::Upper, Numerals::Roman].map(|it| (it, 1));
        let mut expected = next.chain(first).filter(|_| !self.is_empty());
        expected.find(|(numerals, number)| numerals.label(*number) == label)
    }

    fn expects(&self, numerals: Numerals, number: usize) -> bool {
        let last = Kind::Counted(numerals, number.saturating_sub(1));
        self.0.iter().any(|open| open.kind == last)
    }

    /// The indent that makes CommonMark nest the item as it was meant.
    pub fn open(&mut self, item: &Item, indent: usize, after_blank: bool) -> usize {
        let holds = |open: &Open| {
            let is_below = indent > open.indent || (indent == open.indent && !after_blank);
            indent >= open.indent + STEP || (is_below && rank(item.kind) > rank(open.kind))
        };
        while self.0.pop_if(|open| !holds(open)).is_some() {}
        let outermost = if indent < CODE { indent } else { 0 };
        let meant = self.0.last().map_or(outermost, |parent| parent.meant);
        if self.0.len() == MAX_DEPTH {
            return meant.max(indent);
        }
        self.0.push(Open {
            kind: item.kind,
            indent,
            written: indent + item.width,
            meant: meant + item.marker.len(),
        });
        meant
    }

    /// The same for a line that is no item.
    pub fn place(&mut self, indent: usize) -> usize {
        while self.0.pop_if(|open| indent < open.indent + STEP).is_some() {}
        let inside = |open: &Open| open.meant + indent.saturating_sub(open.written);
        self.0.last().map_or(indent, inside)
    }
}

/// With no indent to tell, a later kind is under an earlier one.
fn rank(kind: Kind) -> u8 {
    match kind {
        Kind::Counted(Numerals::Digits, _) => 0,
        Kind::Counted(Numerals::Upper, _) => 1,
        Kind::Counted(Numerals::Lower, _) => 2,
        Kind::Counted(Numerals::Roman, _) => 3,
        Kind::Bullet(_) => 4,
    }
}
