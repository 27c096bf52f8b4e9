//! Tables, and their formulas, and which of their columns hold numbers.

use std::collections::BTreeMap;

use comrak::Node;
use comrak::nodes::{NodeValue, TableAlignment};

use super::{Parser, find_citation};
use crate::model::{Alignment, Formula, Inline, Row, Table, plain_text};

/// Words that may stand beside a figure. Three capitals, as in `USD`, count too.
const UNITS: &[&str] = &[
    "tl", "k", "m", "b", "x", "bin", "mn", "bn", "milyon", "milyar", "million", "billion", "adet",
    "km", "kg", "g", "t", "kw", "kwh", "mw", "mwh", "gw", "gwh", "kb", "mb", "gb", "tb", "ms", "s",
];

/// In characters, on each side of a formula.
const MAX_UNIT: usize = 24;

impl<'a> Parser<'a> {
    pub(super) fn table(&mut self, node: Node<'a>, declared: &[TableAlignment]) -> Table {
        let mut rows = node
            .children()
            .map(|row| Row::from_iter(row.children().map(|cell| self.inlines(cell))));
        let (header, rows) = (rows.next(), Vec::from_iter(rows));
        let mut formulas = BTreeMap::new();
        for (row, (node, cells)) in node.children().skip(1).zip(&rows).enumerate() {
            for (column, (node, cell)) in node.children().zip(cells).enumerate() {
                formulas.extend(formula(node).map(|it| ((row, column), it)));
                if let [Inline::Text(text, format), ..] = cell.as_slice()
                    && !format.code
                {
                    self.warn_of_bare_formula(text);
                }
            }
        }
        Table {
            formulas,
            ..build(declared, header, rows)
        }
    }
}

/// The one formula of a cell below the header, if nothing but a unit and citations stand beside it.
pub fn formula(cell: Node<'_>) -> Option<Formula> {
    let is_header = cell.parent()?.previous_sibling().is_none();
    let (mut text, mut around) = (None, [String::new(), String::new()]);
    // Each formula of a cell asks, so a long one must be given up quickly.
    for (index, node) in cell.descendants().skip(1).enumerate() {
        match &node.data().value {
            _ if is_header || index > MAX_UNIT => return None,
            NodeValue::Raw(typed) if text.is_none() => {
                text = Some(typed[2..typed.len() - 1].to_owned())
            }
            NodeValue::Text(words) if words.len() <= 8 * MAX_UNIT => {
                let (side, mut rest) = (&mut around[usize::from(text.is_some())], &**words);
                while let Some((before, _, after)) = find_citation(rest) {
                    *side += before;
                    rest = after;
                }
                *side += rest;
            }
            NodeValue::Strong(_)
            | NodeValue::Emph(_)
            | NodeValue::FootnoteReference(_)
            | NodeValue::Escaped => {}
            _ => return None,
        }
    }
    let is_unit = |it: &String| {
        it.chars().count() <= MAX_UNIT
            && !it.contains(|c: char| c.is_ascii_digit() || "\"\\-−".contains(c))
    };
    let text = text.filter(|_| around.iter().all(is_unit))?;
    let [before, after] = around;
    Some(Formula {
        text,
        before: before.trim_start().to_owned(),
        after: after.trim_end().to_owned(),
        result: None,
    })
}

fn build(declared: &[TableAlignment], mut header: Option<Row>, rows: Vec<Row>) -> Table {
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
        formulas: BTreeMap::new(),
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
    !values.is_empty()
        && !names_rows
        && values
            .iter()
            .all(|text| is_number(text) || (text.contains("{=") && !text.contains('"')))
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
