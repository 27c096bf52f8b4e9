//! A sheet as a batch's list needs it: as it looks, where a document needs what it means.

use std::ops::Range;
use std::sync::Arc;

use moratus_core::locale::Locale;
use moratus_sheet::{Grid, GridCell, Typed};

use super::{NumberFormat, Position, Sheet, text_cell};
use crate::{Cell, Value};

pub enum Shown {
    /// A number, and its format's code.
    Formatted(f64, Arc<str>),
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
            .filter(|_| self.is_list() && number.is_finite())
        {
            self.show(at, Shown::Formatted(number, code.clone()));
        }
        format.cell(number, is_1904)
    }

    pub(in crate::office) fn show(&mut self, at: Position, shown: Shown) {
        if let Some((_, numbers)) = &mut self.list {
            numbers.insert(at, shown);
        }
    }

    pub(in crate::office) fn hide(&mut self, rows: Range<u32>) {
        if let Some((grid, _)) = &mut self.list {
            match grid.hidden_rows.last_mut() {
                Some(last) if last.end == rows.start => last.end = rows.end,
                _ => grid.hidden_rows.push(rows),
            }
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
        grid.hidden_rows.sort_by_key(|rows| rows.start);
        grid.merges = self.merges.iter().map(|it| (it.start, it.end)).collect();
        grid.is_cut = self.cut.is_some();
        Some(grid)
    }
}

/// A date stays in the order of ISO 8601, which has one reading.
fn as_shown(cell: Cell, shown: Option<Shown>, locale: Locale) -> (String, Option<Typed>) {
    match (shown, cell.value) {
        (Some(Shown::Formatted(number, code)), _)
            if let Ok(text) = ssfmt::format_default(number, &code) =>
        {
            // In a code such as `000\.000`, the marks are text.
            let has_marks =
                code.contains("#,#") || code.contains("0.0") && code.matches('.').count() == 1;
            let text = if has_marks {
                in_locale(text.trim(), locale)
            } else {
                text.trim().to_owned()
            };
            (text, Some(Typed::Number(number, Some(code.to_string()))))
        }
        (Some(Shown::Text(text, code)), Some(Value::Number(number))) => {
            (text, Some(Typed::Number(number, code)))
        }
        (_, Some(Value::Number(number))) if !cell.text.contains(':') => (
            in_locale(&cell.text, locale),
            Some(Typed::Number(number, None)),
        ),
        (_, Some(Value::Date(_))) => (cell.text, Some(Typed::Date)),
        _ => (cell.text, None),
    }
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
