//! Which formulas may go into a file: those that every spreadsheet works out alike, from their own table.

use std::ops::Range;

use ironcalc_base::expressions::lexer::util::get_tokens;
use ironcalc_base::expressions::token::{OpProduct, TokenType};
use ironcalc_base::expressions::utils::number_to_column;
use moratus_markdown::text::excerpt;
use moratus_writer_xlsx::Reading;

use super::Grid;

/// A row below the header, and a column, both from 0.
pub type Place = (usize, usize);

const MAX_BYTES: usize = 1000;
const MAX_BRACKETS: usize = 64;
/// Their result has the unit of their arguments.
const KEEPING: &str = "SUM AVERAGE MEDIAN MIN MAX LARGE SMALL STDEV ABS ROUND ROUNDUP ROUNDDOWN INT IF IFERROR SUMIF SUMIFS AVERAGEIF AVERAGEIFS NPV";
const OTHERS: &str = "PRODUCT SUMPRODUCT MOD POWER SQRT EXP LN LOG10 AND OR NOT IRR PMT PV FV RATE NPER COUNT COUNTA COUNTIF COUNTIFS RANK VLOOKUP INDEX MATCH";
/// They may be given cells of text.
const MATCHING: &str =
    "SUMIF SUMIFS AVERAGEIF AVERAGEIFS COUNTA COUNTIF COUNTIFS VLOOKUP INDEX MATCH";
const TOTALS: &str = "total sum toplam summe gesamt";

#[derive(Default)]
pub struct Checked {
    /// As a file has it.
    pub text: String,
    /// The rows and columns that it reads.
    pub inputs: Vec<(Range<usize>, Range<usize>)>,
    pub tokens: Vec<TokenType>,
    pub functions: Vec<String>,
    /// By a cell, and not by a number.
    pub multiplies: bool,
    pub divides: bool,
    pub multiplies_by_hundred: bool,
    /// Of an outermost `ROUND`.
    pub decimals: Option<usize>,
    pub is_derived: bool,
}

impl Checked {
    pub fn cells(&self) -> impl Iterator<Item = Place> {
        (0..self.inputs.len()).flat_map(|it| self.cells_of(it))
    }

    pub fn cells_of(&self, input: usize) -> impl Iterator<Item = Place> {
        let input = self.inputs.get(input).into_iter();
        input.flat_map(|(rows, columns)| {
            rows.clone()
                .flat_map(|row| columns.clone().map(move |column| (row, column)))
        })
    }

    pub fn matches_text(&self) -> bool {
        self.has_any(MATCHING)
    }

    pub fn has_any(&self, names: &str) -> bool {
        self.functions.iter().any(|it| lists(names, it))
    }

    pub fn keeps_unit(&self) -> bool {
        !self.multiplies
            && !self.divides
            && !self.multiplies_by_hundred
            && self.functions.iter().all(|it| lists(KEEPING, it))
    }
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

pub fn name((row, column): Place) -> String {
    format!(
        "{}{}",
        number_to_column(column as i32 + 1).unwrap_or_default(),
        row + 2
    )
}

/// The error follows the formula's name. `room` is how many cells may still be read.
pub fn check(typed: &str, place: Place, grid: &Grid, room: &mut usize) -> Result<Checked, String> {
    if typed.len() > MAX_BYTES {
        return Err(format!("is longer than {MAX_BYTES} bytes"));
    }
    let typed = typed.replace("\\*", "*").replace("\\$", "$");
    if let Some(number) = decimal_comma(&typed) {
        return Err(format!(
            "has {number}, which would be two arguments. Write a decimal point"
        ));
    }
    let mut is_quoted = false;
    let upper = typed.chars().map(|c| {
        is_quoted ^= c == '"';
        if is_quoted { c } else { c.to_ascii_uppercase() }
    });
    let mut checked = Checked {
        text: upper.collect(),
        is_derived: true,
        ..Checked::default()
    };
    let tokens = Vec::from_iter(get_tokens(&checked.text).into_iter().map(|it| it.token));
    let (mut depth, mut reads_header) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) = (tokens[..index].last(), tokens.get(index + 1));
        let is_number = |it: Option<&TokenType>| matches!(it, Some(TokenType::Number(_)));
        let (top, left, bottom, right) = match token {
            TokenType::Reference {
                sheet: None,
                row,
                column,
                ..
            } => (*row, *column, *row, *column),
            TokenType::Range {
                sheet: None,
                left,
                right,
            } => {
                let is_argument =
                    matches!(before, Some(TokenType::LeftParenthesis | TokenType::Comma))
                        && matches!(after, Some(TokenType::RightParenthesis | TokenType::Comma));
                if checked.functions.is_empty()
                    || !(is_argument || checked.functions == ["SUMPRODUCT"])
                {
                    return Err("calculates with a whole range. Give a range only to a function, or use SUMPRODUCT".to_owned());
                }
                (
                    left.row.min(right.row),
                    left.column.min(right.column),
                    left.row.max(right.row),
                    left.column.max(right.column),
                )
            }
            TokenType::Reference { .. } | TokenType::Range { .. } => {
                return Err("refers to another sheet, and can read only its own table".to_owned());
            }
            other => {
                match other {
                    TokenType::Ident(name) if (lists(KEEPING, name) || lists(OTHERS, name)) && after == Some(&TokenType::LeftParenthesis) => checked.functions.push(name.clone()),
                    TokenType::Ident(name) => return Err(format!("has {}, which is none of {KEEPING} {OTHERS}", excerpt(name, 30))),
                    TokenType::Number(number) => {
                        let times = Some(&TokenType::Product(OpProduct::Times));
                        checked.multiplies_by_hundred |= [100.0, 10_000.0].contains(number) && (before == times || after == times);
                        checked.is_derived &= number.fract() == 0.0 && (*number <= 12.0 || number.log10().fract() == 0.0 || *number == 365.0);
                    }
                    TokenType::Product(OpProduct::Times) => checked.multiplies |= !is_number(before) && !is_number(after),
                    TokenType::Product(OpProduct::Divide) => checked.divides |= !is_number(after),
                    TokenType::Power => checked.multiplies = true,
                    TokenType::LeftParenthesis if depth == MAX_BRACKETS => return Err("has too many brackets".to_owned()),
                    TokenType::LeftParenthesis => depth += 1,
                    TokenType::RightParenthesis if depth > 0 => depth -= 1,
                    TokenType::Comma if depth > 0 => {}
                    TokenType::String(_) | TokenType::Boolean(_) | TokenType::Compare(_) | TokenType::Addition(_) | TokenType::Percent => {}
                    _ => return Err("cannot be read. Write it as English Excel does, with commas between arguments and a decimal point".to_owned()),
                }
                continue;
            }
        };
        let (rows, columns) = (
            (top as usize).saturating_sub(2)..bottom as usize - 1,
            left as usize - 1..right as usize,
        );
        if rows.end > grid.table.rows.len() || columns.end > grid.readings.len() {
            return Err(format!(
                "refers past the table, whose last cell is {}",
                name((grid.table.rows.len() - 1, grid.readings.len() - 1))
            ));
        }
        if rows.contains(&place.0) && columns.contains(&place.1) {
            return Err("refers to itself".to_owned());
        }
        *room = room
            .checked_sub(rows.len() * columns.len())
            .ok_or("reads too many cells, with the formulas before it")?;
        reads_header |= top == 1;
        checked.inputs.push((rows, columns));
    }
    if depth > 0 {
        return Err("lacks a closing bracket".to_owned());
    }
    if reads_header && !checked.matches_text() {
        return Err("refers to row 1, which is the header".to_owned());
    }
    if let [
        TokenType::Ident(name),
        ..,
        TokenType::Comma,
        TokenType::Number(digits),
        TokenType::RightParenthesis,
    ] = &tokens[..]
    {
        checked.decimals = name
            .starts_with("ROUND")
            .then_some(digits.min(10.0) as usize);
    }
    checked.is_derived &= !checked.inputs.is_empty();
    checked.tokens = tokens;
    unread_number(&checked, grid).map_or(Ok(checked), Err)
}

/// As in `*1,19`: nobody multiplies by 1 or 0 on purpose.
fn decimal_comma(typed: &str) -> Option<&str> {
    typed.split(['*', '/']).skip(1).find_map(|factor| {
        let factor = factor.trim_start();
        let fraction = factor.strip_prefix(['0', '1'])?.strip_prefix(',')?;
        let digits = fraction.bytes().take_while(u8::is_ascii_digit).count();
        (digits > 0).then(|| &factor[..2 + digits])
    })
}

/// The number that a total's sum stops short of, as it does once an edit has added a row.
pub fn left_out(checked: &Checked, place: Place, grid: &Grid) -> Option<Place> {
    let [(rows, columns)] = &checked.inputs[..] else {
        return None;
    };
    let is_total = lists(
        TOTALS,
        grid.words((place.0, 0))
            .to_lowercase()
            .trim_end_matches(':'),
    );
    let sums_column = checked.functions == ["SUM"] && *columns == (place.1..place.1 + 1);
    let mut between = (rows.end..place.0)
        .map(|row| (row, place.1))
        .take_while(|_| is_total && sums_column);
    between.find(|it| grid.reading(*it).value().is_some() || grid.table.formulas.contains_key(it))
}

/// A sum passes over text, so a cell that only looks like a number would be left out in silence.
fn unread_number(checked: &Checked, grid: &Grid) -> Option<String> {
    let is_text = |place: &Place| {
        matches!(grid.reading(*place), Reading::Text | Reading::Ambiguous)
            && !grid.table.formulas.contains_key(place)
    };
    let matches_text = checked.matches_text();
    let is_label = |place: &Place| {
        matches_text && (place.1 == 0 || grid.words(*place).starts_with(char::is_alphabetic))
    };
    let place = checked
        .cells()
        .filter(is_text)
        .filter(|it| !is_label(it))
        .find(|it| grid.words(*it).contains(|c: char| c.is_ascii_digit()))?;
    Some(format!(
        "reads {}, where \"{}\" is text. Write a plain number there, and its unit or scale in the header",
        name(place),
        excerpt(&grid.words(place), 40)
    ))
}
