//! What a table's cells mean as values.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Inline, Table, plain_text};

use crate::text::Text;
use crate::values::{Reading, Value, read_column};

/// A cell's content, and the citation at its end, which would keep it from being a value.
pub fn parts(cell: &[Inline]) -> (&[Inline], &[usize]) {
    match cell {
        [content @ .., Inline::Notes(notes)] if !content.is_empty() => (content, notes),
        [Inline::Notes(notes), content @ ..]
            if plain_text(content).contains(|c: char| c.is_ascii_digit()) =>
        {
            (content, notes)
        }
        _ => (cell, &[]),
    }
}

/// Of each row below the header. A formula has one once it is worked out.
pub fn readings(table: &Table, column: usize, language: &Language) -> Vec<Reading> {
    let header = table.header.as_ref().map(|row| plain_text(&row[column]));
    let words =
        table
            .rows
            .iter()
            .enumerate()
            .map(|(row, cells)| match Text::of(parts(&cells[column]).0) {
                // Code is meant literally.
                text if text.format().code || table.formulas.contains_key(&(row, column)) => {
                    String::new()
                }
                text => text.words(),
            });
    let typed = read_column(
        &header.unwrap_or_default(),
        &Vec::from_iter(words),
        language,
    );
    let with_result = |(row, reading)| {
        let result = table
            .formulas
            .get(&(row, column))
            .and_then(|it| it.result.as_ref()?.number.clone());
        result.map_or(reading, |(number, format)| {
            Reading::Number(Value { number, format })
        })
    };
    typed.into_iter().enumerate().map(with_result).collect()
}

/// The index on its sheet of the row below its header. A formula counts on a header, even a blank one.
pub fn first_row(table: &Table) -> u32 {
    u32::from(table.header.is_some() || !table.formulas.is_empty())
}
