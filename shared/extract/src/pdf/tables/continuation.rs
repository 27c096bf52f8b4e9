//! Gives a table that goes on from the page before its header again.

use super::Found;
use super::columns::Column;
use crate::pdf::page::Block;

/// A running head or foot is no longer.
const MARGIN_CHARS: usize = 250;

/// The table at the foot of the last page.
#[derive(Default)]
pub struct Continuation(Option<Open>);

struct Open {
    header: Vec<Vec<String>>,
    last_row: Vec<String>,
    columns: Vec<Column>,
    fonts: (u32, u32),
}

impl Continuation {
    pub fn carry_header(&mut self, page: &mut [Block]) {
        let (mut open, mut passed) = (self.0.take(), 0);
        for block in page.iter_mut() {
            if let Block::Table(table) = block {
                let is_lent = passed <= MARGIN_CHARS
                    && open.as_ref().is_some_and(|open| open.lend_header(table));
                match table.fragment.take() {
                    Some(text) if !is_lent => *block = Block::Text(text),
                    _ => open = None,
                }
            }
            if let Block::Text(text) = block {
                passed += text.chars().count();
            }
        }
        self.0 = at_foot(page)
            .filter(|table| (1..table.rows.len()).contains(&table.header_rows))
            .map(|table| Open {
                header: table.rows[..table.header_rows].to_vec(),
                last_row: table.rows[table.rows.len() - 1].clone(),
                columns: table.columns.clone(),
                fonts: table.fonts,
            });
    }
}

fn at_foot(page: &[Block]) -> Option<&Found> {
    let mut passed = 0;
    for block in page.iter().rev() {
        match block {
            Block::Table(table) => return (passed <= MARGIN_CHARS).then_some(table),
            Block::Text(text) => passed += text.chars().count(),
        }
    }
    None
}

impl Open {
    /// Returns whether the table goes on with this one, and has taken its header.
    fn lend_header(&self, table: &mut Found) -> bool {
        let Some(places) = self
            .places(&table.columns)
            .filter(|places| self.goes_on(table, places))
        else {
            return false;
        };
        let widened = |row: Vec<String>| {
            let mut cells = vec![String::new(); self.columns.len()];
            for (cell, place) in row.into_iter().zip(&places) {
                cells[*place] = cell;
            }
            cells
        };
        let body = std::mem::replace(&mut table.rows, self.header.clone());
        table.rows.extend(body.into_iter().map(widened));
        (table.header_rows, table.fonts) = (self.header.len(), self.fonts);
        table.columns.clone_from(&self.columns);
        true
    }

    /// Whether its first row is one more row of the body, and no header.
    fn goes_on(&self, table: &Found, places: &[usize]) -> bool {
        let first = table.rows[0]
            .iter()
            .zip(places)
            .filter(|(cell, _)| !cell.is_empty());
        let repeats = first
            .clone()
            .any(|(cell, place)| self.header.iter().any(|row| row[*place] == *cell));
        let has_digit = |cell: &str| cell.contains(char::is_numeric);
        let is_like_last = |(cell, place): (&String, &usize)| {
            self.last_row[*place].is_empty() || has_digit(cell) == has_digit(&self.last_row[*place])
        };
        let is_in_body_font = table.fonts.0 == self.fonts.1;
        match table.header_rows {
            _ if repeats => false,
            _ if table.fragment.is_some() => is_in_body_font && first.clone().all(is_like_last),
            0 => true,
            _ => {
                is_in_body_font
                    && (self.fonts.0 != self.fonts.1
                        || !table.has_figures && table.columns.len() == self.columns.len())
            }
        }
    }

    /// The earlier column of each of these. One may be empty on this page, and facing pages have
    /// different margins.
    fn places(&self, columns: &[Column]) -> Option<Vec<usize>> {
        let shifted = |shift: f64| {
            let place = |column: &Column| {
                let middle = column.from.midpoint(column.to) - shift;
                self.columns
                    .iter()
                    .position(|earlier| (earlier.left..earlier.right).contains(&middle))
            };
            let places: Vec<usize> = columns.iter().map(place).collect::<Option<_>>()?;
            (places.is_sorted_by(|a, b| a < b) && places.len() * 3 > self.columns.len() * 2)
                .then_some(places)
        };
        shifted(0.0).or_else(|| shifted(columns[0].left - self.columns[0].left))
    }
}
