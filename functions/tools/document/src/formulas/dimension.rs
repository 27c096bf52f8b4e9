//! What kind of number a formula gives. Only that tells whether 0.35 or 35 is meant by 35%.

use std::iter::Peekable;
use std::slice::Iter;

use ironcalc_base::expressions::token::{OpProduct, TokenType};

use super::{Checked, Place};

/// Enough to meet each unit, even in a long range.
const MAX_CELLS: usize = 500;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Kind {
    /// A number of the formula's own.
    #[default]
    Constant,
    Ratio,
    Amount,
}

#[derive(Clone, Default, PartialEq)]
pub struct Dimension {
    pub kind: Kind,
    /// How often it has been multiplied by a hundred: 1 for the 35 of 35%.
    pub hundreds: u8,
    pub is_divided: bool,
    /// It comes from a cell that shows a percentage.
    pub has_percent: bool,
    pub currency: String,
    /// It may be a date, since it only adds to dates or picks among them.
    pub has_date: bool,
}

impl Dimension {
    pub fn of(kind: Kind) -> Dimension {
        Dimension {
            kind,
            ..Dimension::default()
        }
    }

    /// Held as 0.35, or else as 35.
    pub fn percentage(is_fraction: bool) -> Dimension {
        Dimension {
            hundreds: u8::from(!is_fraction),
            has_percent: true,
            ..Dimension::of(Kind::Ratio)
        }
    }

    /// It must be multiplied by a hundred to be a percentage.
    pub fn is_fraction(&self) -> bool {
        self.hundreds == 0 && (self.kind == Kind::Ratio || self.is_divided)
    }

    /// As [`Self::is_fraction`], with no doubt that it is a percentage.
    pub fn is_percentage(&self) -> bool {
        self.hundreds == 0 && self.kind == Kind::Ratio && self.has_percent
    }

    fn times(self, other: Dimension) -> Dimension {
        Dimension {
            kind: if self.kind > other.kind {
                self.kind
            } else {
                other.kind
            },
            hundreds: self.hundreds.saturating_add(other.hundreds),
            is_divided: self.is_divided || other.is_divided,
            has_percent: self.has_percent || other.has_percent,
            // A factor may be a rate of exchange.
            currency: if other.kind == Kind::Amount {
                String::new()
            } else {
                self.currency
            },
            has_date: false,
        }
    }

    fn over(self, other: Dimension) -> Dimension {
        let is_ratio = other.kind == Kind::Amount;
        Dimension {
            kind: if is_ratio { Kind::Ratio } else { self.kind },
            hundreds: self.hundreds.saturating_sub(other.hundreds),
            is_divided: true,
            has_percent: self.has_percent && other.kind != Kind::Ratio,
            currency: String::new(),
            has_date: self.has_date && other.kind == Kind::Constant,
        }
    }

    fn plus(self, other: Dimension) -> Result<Dimension, String> {
        let (own, theirs) = (&self.currency, &other.currency);
        // `$` and `USD` may be one.
        let is_code = |it: &str| it.is_ascii() && !it.contains('$');
        if own != theirs && !own.is_empty() && !theirs.is_empty() && is_code(own) == is_code(theirs)
        {
            return Err(format!(
                "puts {own} and {theirs} together. Convert one of them first"
            ));
        }
        let are_ratios = self.kind == Kind::Ratio && other.kind == Kind::Ratio;
        if are_ratios && self.has_percent && other.has_percent && self.hundreds != other.hundreds {
            return Err("puts together percentages that are fractions and ones that were multiplied by 100. Write all alike".to_owned());
        }
        Ok(match (self.kind, other.kind) {
            (Kind::Constant, _) => other,
            (_, Kind::Constant) => self,
            _ => Dimension {
                hundreds: self.hundreds.max(other.hundreds),
                currency: own.max(theirs).clone(),
                has_date: self.has_date || other.has_date,
                ..self.times(other)
            },
        })
    }
}

/// The engine has accepted the formula. The error follows its name.
pub fn of(formula: &Checked, cell: &dyn Fn(Place) -> Dimension) -> Result<Dimension, String> {
    Reader {
        tokens: formula.tokens.iter().peekable(),
        formula,
        references: 0,
        cell,
    }
    .sum()
}

struct Reader<'a> {
    tokens: Peekable<Iter<'a, TokenType>>,
    formula: &'a Checked,
    /// How many of its inputs have been met.
    references: usize,
    cell: &'a dyn Fn(Place) -> Dimension,
}

impl Reader<'_> {
    fn sum(&mut self) -> Result<Dimension, String> {
        let mut sum = self.product()?;
        while let Some(sign) = self
            .tokens
            .next_if(|it| matches!(it, TokenType::Addition(_) | TokenType::Compare(_)))
        {
            sum = match sign {
                TokenType::Compare(_) => self.sum().map(|_| Dimension::default())?,
                _ => sum.plus(self.product()?)?,
            };
        }
        Ok(sum)
    }

    fn product(&mut self) -> Result<Dimension, String> {
        let mut product = self.operand()?;
        while let Some(sign) = self
            .tokens
            .next_if(|it| matches!(it, TokenType::Product(_)))
        {
            product = match sign {
                TokenType::Product(OpProduct::Times) => product.times(self.operand()?),
                _ => product.over(self.operand()?),
            };
        }
        Ok(product)
    }

    fn operand(&mut self) -> Result<Dimension, String> {
        while self
            .tokens
            .next_if(|it| matches!(it, TokenType::Addition(_)))
            .is_some()
        {}
        let mut operand = match self.tokens.next() {
            Some(TokenType::Number(number)) => Dimension {
                hundreds: (1..)
                    .zip([100.0, 10_000.0])
                    .find(|it| it.1 == *number)
                    .map_or(0, |it| it.0),
                ..Dimension::default()
            },
            Some(TokenType::Reference { .. } | TokenType::Range { .. }) => {
                self.references += 1;
                let cells = self
                    .formula
                    .cells_of(self.references - 1)
                    .take(MAX_CELLS)
                    .map(self.cell);
                // A range that is only looked up in may hold anything.
                match total(cells) {
                    Err(_) if self.formula.matches_text() => Dimension::of(Kind::Amount),
                    other => other?,
                }
            }
            Some(TokenType::LeftParenthesis) => total(self.arguments()?)?,
            Some(TokenType::Ident(name)) => {
                self.tokens.next();
                function(name, self.arguments()?)?
            }
            _ => Dimension::default(),
        };
        while let Some(sign) = self
            .tokens
            .next_if(|it| matches!(it, TokenType::Percent | TokenType::Power))
        {
            match sign {
                TokenType::Power => self.operand().map(drop)?,
                _ => operand.hundreds = operand.hundreds.saturating_sub(1),
            }
        }
        Ok(operand)
    }

    /// Up to the closing bracket. One may be left empty.
    fn arguments(&mut self) -> Result<Vec<Dimension>, String> {
        let mut arguments = Vec::new();
        loop {
            arguments.push(match self.tokens.peek() {
                Some(TokenType::Comma | TokenType::RightParenthesis) => Dimension::default(),
                _ => self.sum()?,
            });
            if self.tokens.next() != Some(&TokenType::Comma) {
                return Ok(arguments);
            }
        }
    }
}

fn total(all: impl IntoIterator<Item = Dimension>) -> Result<Dimension, String> {
    all.into_iter()
        .try_fold(Dimension::default(), Dimension::plus)
}

fn function(name: &str, arguments: Vec<Dimension>) -> Result<Dimension, String> {
    let mut arguments = arguments.into_iter();
    Ok(match name {
        "SUM" | "AVERAGE" | "MEDIAN" | "MIN" | "MAX" | "STDEV" | "IFERROR" => total(arguments)?,
        "IF" => total(arguments.skip(1))?,
        "SUMIF" | "AVERAGEIF" => arguments.step_by(2).next_back().unwrap_or_default(),
        "PRODUCT" | "SUMPRODUCT" => arguments.fold(Dimension::default(), Dimension::times),
        "IRR" | "RATE" => Dimension::percentage(true),
        "EXP" | "LN" | "LOG10" => Dimension::of(Kind::Ratio),
        "SUMIFS" | "AVERAGEIFS" | "LARGE" | "SMALL" | "ABS" | "INT" | "ROUND" | "ROUNDUP"
        | "ROUNDDOWN" | "POWER" | "SQRT" | "INDEX" => arguments.next().unwrap_or_default(),
        _ => Dimension::of(Kind::Amount),
    })
}
