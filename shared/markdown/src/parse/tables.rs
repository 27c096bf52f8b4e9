//! Tables, and which of their columns hold numbers.

use comrak::nodes::TableAlignment;

use crate::model::{Alignment, Row, Table, plain_text};

/// Words that may stand beside a figure. Three capitals, as in `USD`, count too.
const UNITS: &[&str] = &[
    "tl", "k", "m", "b", "x", "bin", "mn", "bn", "milyon", "milyar", "million", "billion", "adet",
    "km", "kg", "g", "t", "kw", "kwh", "mw", "mwh", "gw", "gwh", "kb", "mb", "gb", "tb", "ms", "s",
];

/// The first of `rows` is the header.
pub fn build(declared: &[TableAlignment], mut rows: impl Iterator<Item = Row>) -> Table {
    let mut header = rows.next();
    let rows: Vec<Row> = rows.collect();
    // Markdown demands a header, so a blank one is how an author asks for none.
    header.take_if(|cells| !rows.is_empty() && cells.iter().all(Vec::is_empty));

    let align = |(column, declared): (usize, &TableAlignment)| match declared {
        TableAlignment::Center => Alignment::Center,
        TableAlignment::Right => Alignment::Right,
        // Models write `:---` on every column out of habit, so it does not hold numbers left.
        _ if holds_numbers(&rows, column) => Alignment::Right,
        _ => Alignment::Left,
    };
    Table {
        alignments: declared.iter().enumerate().map(align).collect(),
        header,
        rows,
    }
}

fn holds_numbers(rows: &[Row], column: usize) -> bool {
    let cells = rows.iter().filter_map(|row| row.get(column));
    let values: Vec<String> = cells
        .map(|cell| plain_text(cell).trim().to_owned())
        .filter(|text| !is_blank(text))
        .collect();
    // Years or ranks down the first column name the rows, and belong at the margin.
    let is_label = |text: &String| text.len() <= 4 && text.bytes().all(|b| b.is_ascii_digit());
    let names_rows = column == 0 && values.iter().all(is_label);
    !values.is_empty() && !names_rows && values.iter().all(|text| is_number(text))
}

fn is_blank(text: &str) -> bool {
    matches!(text, "" | "-" | "–" | "—" | "?") || text.eq_ignore_ascii_case("n/a")
}

/// A figure in any locale's digit grouping, with its sign, currency or unit: `%12,5`, `$1.2M`.
fn is_number(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (Some(first), Some(last)) = (text.find(is_digit), text.rfind(is_digit)) else {
        return false;
    };
    let is_sign = |c: char| c.is_whitespace() || "+-−±~≈<>≤≥()%‰$€£¥₺₹×*".contains(c);
    let in_figure = |c: char| is_digit(c) || c.is_whitespace() || ".,'–".contains(c);
    let mut words = text[last + 1..].split(is_sign);
    text[..first].chars().all(is_sign)
        && text[first..=last].chars().all(in_figure)
        && words.all(|word| word.is_empty() || is_unit(word))
}

fn is_unit(word: &str) -> bool {
    UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(word))
        || (word.len() == 3 && word.bytes().all(|b| b.is_ascii_uppercase()))
}
