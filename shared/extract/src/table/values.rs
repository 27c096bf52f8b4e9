//! Gives values to cells that have only text. `1.234` has two readings, so each column is read by
//! what its other cells show, or else by the rest of the table, or else stays text.

use super::notation::{Readings, date, is_code, number};
use super::{Cell, Value};

/// How many cells can only be read in the first way, and how many only in the second.
#[derive(Clone, Copy, Default)]
struct Evidence([usize; 2]);

#[derive(Clone, Copy, Default)]
struct Column {
    numbers: Evidence,
    dates: Evidence,
    /// Some cell is digits that a number cannot hold, so the others are codes too.
    has_codes: bool,
}

impl Evidence {
    fn add<T>(&mut self, readings: &Readings<T>) {
        match readings {
            [Some(_), None] => self.0[0] += 1,
            [None, Some(_)] => self.0[1] += 1,
            _ => {}
        }
    }

    fn choose<T: PartialEq>(self, table: Evidence, readings: Readings<T>) -> Option<T> {
        match (readings, if self.0 == [0, 0] { table.0 } else { self.0 }) {
            ([only, None] | [None, only], _) => only,
            ([first, second], _) if first == second => first,
            ([first, _], [(1..), 0]) => first,
            ([_, second], [0, (1..)]) => second,
            _ => None,
        }
    }
}

pub fn fill(rows: &mut [Vec<Cell>]) {
    let is_open = |cell: &Cell| cell.value.is_none() && !cell.is_empty();
    let mut columns = vec![Column::default(); rows.first().map_or(0, Vec::len)];
    let mut table = Column::default();
    for row in rows.iter() {
        for (cell, column) in row.iter().zip(&mut columns).filter(|it| is_open(it.0)) {
            let (number, date) = (number(&cell.text), date(&cell.text));
            column.has_codes |= is_code(&cell.text);
            for it in [column, &mut table] {
                it.numbers.add(&number);
                it.dates.add(&date);
            }
        }
    }
    for row in rows {
        for (cell, column) in row.iter_mut().zip(&columns).filter(|it| is_open(it.0)) {
            let text = &cell.text;
            if column.has_codes && text.bytes().all(|it| it.is_ascii_digit()) {
                continue;
            }
            let number = column.numbers.choose(table.numbers, number(text));
            let date = || column.dates.choose(table.dates, date(text));
            cell.value = (number.map(Value::Number))
                .or_else(|| date().map(Value::Date))
                .or_else(|| boolean(text).map(Value::Boolean));
        }
    }
}

fn boolean(text: &str) -> Option<bool> {
    let is = |word: &str| text.eq_ignore_ascii_case(word);
    (is("true") || is("false")).then(|| is("true"))
}

/// Whether it is a number or a date in any reading.
pub fn is_figure(cell: &Cell) -> bool {
    let text = &cell.text;
    cell.value.is_some()
        || is_code(text)
        || number(text) != [None, None]
        || date(text) != [None, None]
}

#[cfg(test)]
mod tests {
    use crate::{Cell, Table, Value};

    /// Columns are parted by `|`, and rows by `;`.
    fn values(table: &str) -> String {
        let rows = table
            .split(';')
            .map(|row| row.split('|').map(Cell::new).collect());
        let shown = |cell: &Cell| match &cell.value {
            None => "text".to_owned(),
            Some(Value::Number(number)) => number.to_string(),
            Some(Value::Boolean(truth)) => truth.to_string(),
            Some(Value::Date(date)) => date.to_string(),
        };
        let rows = Table::new(rows.collect(), 0).rows;
        let rows = rows
            .iter()
            .map(|row| Vec::from_iter(row.iter().map(shown)).join("|"));
        Vec::from_iter(rows).join(";")
    }

    #[test]
    fn a_number_is_read_in_any_locale() {
        for (table, expected) in [
            (
                "1.234,56|1,234.56|1 234,5|1'234.5|12,34,567",
                "1234.56|1234.56|1234.5|1234.5|1234567",
            ),
            (
                "−3|+4|$5|-€6|7 ₺|18.5%|%18,5|1.5E+3|.5",
                "-3|4|5|-6|7|0.185|0.185|1500|0.5",
            ),
            ("0,123|1234.567|TRUE", "0.123|1234.567|true"),
            (
                "1.2.3|12 34|1,23,4|10^6|3-5|(4)|12E3|inf|1.",
                &["text"; 9].join("|"),
            ),
        ] {
            assert_eq!(values(table), expected);
        }
    }

    #[test]
    fn two_readings_are_settled_by_the_column_and_then_by_the_table() {
        for (table, expected) in [
            ("2.213.964;209.738", "2213964;209738"),
            ("1.234|1.234;2.5|2,5", "1.234|1234;2.5|2.5"),
            ("1.234|2,5", "1234|2.5"),
            ("1.234;5", "text;5"),
            ("1.234;2.5;2,5", "text;2.5;2.5"),
            ("01/02/2024;13/02/2024", "2024-02-01;2024-02-13"),
            (
                "01/02/2024|02/13/2024 08:30",
                "2024-01-02|2024-02-13T08:30:00",
            ),
            ("01/02/2024;03/03/2024;31/02/2024", "text;2024-03-03;text"),
            (
                "01.02.2024|2024-02-01|01/02/2024",
                "2024-02-01|2024-02-01|text",
            ),
        ] {
            assert_eq!(values(table), expected, "{table}");
        }
    }

    #[test]
    fn codes_stay_text() {
        assert_eq!(
            values("06420|1234567890123456|0;34000|7|1"),
            "text|text|0;text|text|1"
        );
    }
}
