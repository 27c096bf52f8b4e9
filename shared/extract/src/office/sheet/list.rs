//! A sheet as a batch's list needs it: as it looks, where a document needs what it means.

use std::ops::Range;
use std::sync::Arc;

use moratus_core::locale::Locale;
use moratus_sheet::{Grid, GridCell, Typed};

use super::{NumberFormat, Position, Sheet, text_cell};
use crate::{Cell, Value};

pub enum Shown {
    /// A number, its format's code, and whether that has marks.
    Formatted(f64, Arc<str>, bool),
    /// The file has the text, and this code is near to its format.
    Text(String, Option<String>),
}

impl Sheet {
    /// A request keeps its lines.
    pub(in crate::office) fn text(&self, text: &str) -> Cell {
        match self.list {
            Some(_) => Cell {
                text: text.trim().to_owned(),
                ..Cell::default()
            },
            None => text_cell(text),
        }
    }

    pub(in crate::office) fn is_list(&self) -> bool {
        self.list.is_some()
    }

    pub(super) fn number(
        &mut self,
        at: Position,
        number: f64,
        format: &NumberFormat,
        is_1904: bool,
    ) -> Cell {
        if let Some(code) = format
            .code
            .as_ref()
            .filter(|_| self.is_list() && number.abs() < 1e15)
        {
            self.show(at, Shown::Formatted(number, code.clone(), format.has_marks));
        }
        self.unseen.scaled = self.unseen.scaled.or(format.is_scaled.then_some(at));
        format.cell(number, is_1904)
    }

    pub(in crate::office) fn show(&mut self, at: Position, shown: Shown) {
        if let Some((_, numbers)) = &mut self.list {
            numbers.insert(at, shown);
        }
    }

    pub(in crate::office) fn hide(&mut self, rows: Range<u32>) {
        match self.unseen.hidden_rows.last_mut() {
            Some(last) if last.end == rows.start => last.end = rows.end,
            _ => self.unseen.hidden_rows.push(rows),
        }
    }

    pub(in crate::office) fn set_active(&mut self, is_active: bool) {
        if let Some((grid, _)) = &mut self.list {
            grid.is_active = is_active;
        }
    }

    pub(super) fn into_grid(self, locale: Locale) -> Option<Grid> {
        let (mut grid, mut numbers) = self.list?;
        for (row, cells) in self.rows {
            let cells = cells.iter().map(|packed| {
                let (text, typed) = as_shown(
                    self.store.unpack(packed),
                    numbers.remove(&(row, packed.column)),
                    locale,
                );
                GridCell {
                    column: packed.column,
                    text,
                    typed,
                }
            });
            grid.rows.insert(row, cells.collect());
        }
        grid.hidden_rows = self.unseen.hidden_rows;
        grid.hidden_rows.sort_by_key(|rows| rows.start);
        grid.merges = self.merges.iter().map(|it| (it.start, it.end)).collect();
        grid.is_cut = self.cut.is_some();
        Some(grid)
    }
}

/// A date stays in the order of ISO 8601, which has one reading.
fn as_shown(cell: Cell, shown: Option<Shown>, locale: Locale) -> (String, Option<Typed>) {
    match (shown, cell.value) {
        (Some(Shown::Formatted(number, code, has_marks)), _)
            if let Some(text) = formatted(number, &code) =>
        {
            let text = if has_marks {
                in_locale(text.trim(), locale)
            } else {
                text.trim().to_owned()
            };
            (text, Some(Typed::Number(number, Some(code.to_string()))))
        }
        (Some(Shown::Text(text, code)), Some(Value::Number(number))) => {
            // Without its format, a telephone number would come back as an amount.
            let is_plain = text
                .chars()
                .all(|c| c.is_ascii_digit() || ".,-".contains(c))
                && text.rfind('-').unwrap_or(0) == 0;
            let typed = (is_plain || code.is_some()).then_some(Typed::Number(number, code));
            (text, typed)
        }
        (_, Some(Value::Number(number))) if !cell.text.contains(':') => (
            in_locale(&cell.text, locale),
            Some(Typed::Number(number, None)),
        ),
        (_, Some(Value::Date(_))) => (cell.text, Some(Typed::Date)),
        _ if cell
            .text
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit()) =>
        {
            (cell.text, Some(Typed::Text))
        }
        _ => (cell.text, None),
    }
}

fn formatted(number: f64, code: &str) -> Option<String> {
    // Excel rounds the decimal that was typed, so 1.005 goes up though its float is just below.
    let nudge = if number.fract() != 0.0 && number.abs() < 1e9 {
        4.0 * f64::EPSILON
    } else {
        0.0
    };
    let text = ssfmt::format_default(number * (1.0 + nudge), code).ok()?;
    let is_zero = text.contains('0') && !text.contains(|c: char| ('1'..='9').contains(&c));
    Some(if is_zero {
        text.trim_start_matches('-').to_owned()
    } else {
        text
    })
}

/// A workbook stores no separators: each reader sees those of their own language.
fn in_locale(text: &str, locale: Locale) -> String {
    let swapped = |(at, c): (usize, char)| match (c, locale) {
        (',' | '.', Locale::Tr) if text[at + 1..].starts_with(|c: char| c.is_ascii_digit()) => {
            if c == ',' { '.' } else { ',' }
        }
        _ => c,
    };
    text.char_indices().map(swapped).collect()
}
