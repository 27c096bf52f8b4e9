//! An equation as a tree, which each format sets in its own way.

mod latex;

use crate::scripts::{lowered, raised};
pub(crate) use latex::{MAX_BYTES, read};

pub struct Equation {
    pub math: Math,
    /// On one line, for where nothing can be stacked.
    pub text: String,
}

pub enum Math {
    Row(Vec<Math>),
    Atom(Atom, String),
    Fraction(Box<Math>, Box<Math>),
    Root {
        radicand: Box<Math>,
        index: Option<Box<Math>>,
    },
    Scripts {
        base: Box<Math>,
        below: Option<Box<Math>>,
        above: Option<Box<Math>>,
    },
    /// The accent is a combining character.
    Accent(Box<Math>, char),
    Fenced {
        open: Option<char>,
        body: Box<Math>,
        close: Option<char>,
    },
    /// A matrix, cases or several lines. Its rows are of one length.
    Grid {
        rows: Vec<Vec<Math>>,
        is_aligned: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Atom {
    Variable,
    Number,
    /// With space around it.
    Operator,
    /// A bracket or a comma.
    Mark,
    /// A sum or an integral.
    Large,
    /// Upright.
    Word,
}

impl Math {
    pub fn is_large(&self) -> bool {
        matches!(self, Math::Atom(Atom::Large, _))
    }

    /// Whether its scripts stand under and over it, on a line of its own.
    pub fn takes_limits(&self) -> bool {
        match self {
            Math::Atom(Atom::Large, sign) => !"∫∬∭∮".contains(sign.as_str()),
            Math::Atom(Atom::Word, name) => ["lim", "max", "min"].contains(&name.as_str()),
            _ => false,
        }
    }

    /// In lines of text, roughly.
    pub fn height(&self) -> f64 {
        let tallest = |all: &[Math]| all.iter().map(Math::height).fold(1.0, f64::max);
        match self {
            Math::Row(all) => tallest(all),
            Math::Atom(atom, _) => {
                if *atom == Atom::Large {
                    1.5
                } else {
                    1.0
                }
            }
            Math::Fraction(above, below) => above.height() + below.height() + 0.1,
            Math::Root {
                radicand: inner, ..
            }
            | Math::Accent(inner, _) => inner.height() + 0.2,
            Math::Fenced { body, .. } => body.height(),
            Math::Scripts { base, below, above } => {
                let scripts: f64 = below.iter().chain(above).map(|it| it.height()).sum();
                base.height() + scripts * if base.takes_limits() { 0.7 } else { 0.2 }
            }
            Math::Grid { rows, .. } => rows.iter().map(|row| tallest(row) + 0.1).sum(),
        }
    }

    fn on_one_line(&self) -> String {
        match self {
            Math::Row(all) => {
                let piece = |(index, it): (usize, &Math)| match it {
                    Math::Atom(Atom::Operator, sign) if index > 0 => format!(" {sign} "),
                    // Or what stands beside it would seem to be part of it.
                    Math::Fraction(..) | Math::Root { .. } if !stands_apart(all, index) => {
                        format!("({})", it.on_one_line())
                    }
                    Math::Scripts { base, .. } if base.is_large() || base.takes_limits() => {
                        it.on_one_line() + " "
                    }
                    _ => it.on_one_line(),
                };
                all.iter().enumerate().map(piece).collect()
            }
            Math::Atom(_, text) => text.clone(),
            Math::Fraction(above, below) => {
                format!("{}/{}", above.as_operand(), below.as_operand())
            }
            Math::Root { radicand, index } => {
                let index = index.as_ref().map(|it| raised(&it.on_one_line()));
                format!("{}√{}", index.unwrap_or_default(), radicand.as_operand())
            }
            Math::Scripts { base, below, above } => {
                let below = below.iter().map(|it| lowered(&it.on_one_line()));
                let above = above.iter().map(|it| raised(&it.on_one_line()));
                [base.as_operand()]
                    .into_iter()
                    .chain(below)
                    .chain(above)
                    .collect()
            }
            Math::Accent(base, accent) => format!("{}{accent}", base.as_operand()),
            Math::Fenced { open, body, close } => {
                let ends = [open, close].map(String::from_iter);
                format!("{}{}{}", ends[0], body.on_one_line(), ends[1])
            }
            Math::Grid { rows, is_aligned } => {
                let line = |row: &Vec<Math>| {
                    Vec::from_iter(row.iter().map(Math::on_one_line)).join(if *is_aligned {
                        " "
                    } else {
                        ", "
                    })
                };
                Vec::from_iter(rows.iter().map(line)).join("; ")
            }
        }
    }

    fn as_operand(&self) -> String {
        match self {
            Math::Row(all) if all.len() == 1 => all[0].as_operand(),
            Math::Row(all) if all.len() > 1 => format!("({})", self.on_one_line()),
            Math::Atom(Atom::Word, text) if text.contains(|c: char| "+-−–*×/÷".contains(c)) =>
            {
                format!("({text})")
            }
            Math::Fraction(..) | Math::Grid { .. } | Math::Root { .. } => {
                format!("({})", self.on_one_line())
            }
            _ => self.on_one_line(),
        }
    }
}

fn stands_apart(row: &[Math], index: usize) -> bool {
    let parts = |it: Option<&Math>| match it {
        Some(Math::Atom(Atom::Operator, sign)) => !"/÷".contains(sign.as_str()),
        Some(Math::Scripts { base, .. }) => base.is_large(),
        other => other.is_none(),
    };
    parts(row[..index].last()) && parts(row.get(index + 1))
}
