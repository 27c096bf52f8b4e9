//! Works out the formulas in a document's tables, so that every format has the same values.

mod checked;
mod dimension;
mod engine;
mod moved;
mod notation;
mod percentages;
mod shown;

use std::collections::BTreeMap;

use moratus_core::problem::{Code, Detail, Problem};
use moratus_markdown::Warning;
use moratus_markdown::language::Language;
use moratus_markdown::model::{Block, Document, FormulaResult, Inline, Note, Table, plain_text};
use moratus_markdown::text::excerpt;
use moratus_writer_xlsx::{Reading, parts, readings};
use serde_json::Value;

use checked::{Checked, Place, name};
use engine::Sheet;
pub use engine::serve_if_asked;
use moved::Before;

const MAX_FORMULAS: usize = 20_000;
/// Counted once for each formula that reads it.
const MAX_CELLS_READ: usize = 5_000_000;
const MAX_DETAILS: usize = 10;

/// A table as its formulas see it.
struct Grid<'a> {
    table: &'a Table,
    /// By column.
    readings: Vec<Vec<Reading>>,
}

impl Grid<'_> {
    fn words(&self, (row, column): Place) -> String {
        plain_text(parts(&self.table.rows[row][column]).0)
            .trim()
            .to_owned()
    }

    fn reading(&self, (row, column): Place) -> &Reading {
        &self.readings[column][row]
    }

    fn title(&self, column: usize) -> String {
        title(self.table, column)
    }

    fn sheet(&self, formulas: &BTreeMap<Place, Checked>) -> Sheet {
        let columns = 0..self.readings.len();
        let cell = |place| match self.reading(place).value() {
            Some(value) => value.number.into(),
            None => Value::from(self.words(place)),
        };
        let header = columns.clone().map(|it| self.title(it).into()).collect();
        let rows = (0..self.table.rows.len())
            .map(|row| columns.clone().map(|column| cell((row, column))).collect());
        Sheet {
            rows: [header].into_iter().chain(rows).collect(),
            formulas: formulas
                .iter()
                .map(|(place, it)| (*place, it.text.clone()))
                .collect(),
        }
    }
}

/// It blocks, and needs a runtime if there are any. A formula that could give a wrong value fails the document.
/// `edited` is the document that this one was made from.
pub fn work_out(
    document: &mut Document,
    edited: Option<Document>,
    warnings: &mut Vec<Warning>,
) -> Result<(), Problem> {
    let language = &document.language;
    let tables = tables_of(&mut document.blocks, &mut document.notes);
    let tables = Vec::from_iter((1..).zip(tables).filter(|it| !it.1.formulas.is_empty()));
    if tables.is_empty() {
        return Ok(());
    }
    if tables.iter().map(|it| it.1.formulas.len()).sum::<usize>() > MAX_FORMULAS {
        return Err(Problem::new(
            Code::TooLarge,
            format!("A document may have {MAX_FORMULAS} formulas."),
        ));
    }
    let mut before = Before::default();
    if let Some(mut edited) = edited {
        tables_of(&mut edited.blocks, &mut edited.notes)
            .iter()
            .for_each(|table| before.add(table));
    }
    let (mut room, mut flaws, mut short_totals) = (MAX_CELLS_READ, Vec::new(), Vec::new());
    let (mut all, mut sheets) = (Vec::new(), Vec::new());
    for (number, table) in tables.iter() {
        let (grid, mut checked) = (grid(table, language), BTreeMap::new());
        let changed = before.changed(table);
        for (place, formula) in &table.formulas {
            let formula = checked::check(&formula.text, *place, &grid, &mut room).and_then(|it| {
                let flaw = changed
                    .as_ref()
                    .and_then(|now| before.flaw(table, now, *place, &it));
                flaw.map_or(Ok(it), Err)
            });
            match formula {
                Ok(formula) => checked.extend([(*place, formula)]),
                Err(flaw) => flaws.push(detail(*number, table, *place, &flaw)),
            }
        }
        short_totals.extend(checked.iter().filter_map(|(place, it)| {
            let flaw = format!(
                "is a total that leaves out {}. Correct its range, unless that is meant.",
                name(checked::left_out(it, *place, &grid)?)
            );
            Some(Warning {
                code: "unsupported_figure",
                message: detail(*number, table, *place, &flaw).message,
            })
        }));
        sheets.push(grid.sheet(&checked));
        all.push(checked);
    }
    refuse(std::mem::take(&mut flaws))?;
    warnings.extend(short_totals.into_iter().take(MAX_DETAILS));
    for (((number, table), checked), values) in
        tables.into_iter().zip(all).zip(engine::evaluate(sheets)?)
    {
        let mut results = BTreeMap::new();
        for (place, value) in checked.keys().zip(values) {
            match value {
                Ok(value) => results.extend([(*place, value)]),
                Err(flaw) => flaws.push(detail(number, table, *place, &flaw)),
            }
        }
        match notation::show(&grid(table, language), &checked, &results, language) {
            Ok(shown) => shown.into_iter().for_each(|(place, (text, number))| {
                fill(table, place, &checked[&place], text, number)
            }),
            Err((place, flaw)) => flaws.push(detail(number, table, place, &flaw)),
        }
    }
    refuse(flaws)
}

fn tables_of<'a>(blocks: &'a mut [Block], notes: &'a mut [Note]) -> Vec<&'a mut Table> {
    let mut tables = Vec::new();
    collect(blocks, &mut tables);
    for note in notes {
        collect(&mut note.blocks, &mut tables);
    }
    tables
}

fn collect<'a>(blocks: &'a mut [Block], tables: &mut Vec<&'a mut Table>) {
    for block in blocks {
        match block {
            Block::Table(table) => tables.push(table),
            Block::Quote(blocks) => collect(blocks, tables),
            Block::List(list) => list
                .items
                .iter_mut()
                .for_each(|it| collect(&mut it.blocks, tables)),
            _ => {}
        }
    }
}

fn title(table: &Table, column: usize) -> String {
    let title = table.header.as_ref().map(|row| plain_text(&row[column]));
    title.unwrap_or_default()
}

fn grid<'a>(table: &'a Table, language: &Language) -> Grid<'a> {
    Grid {
        table,
        readings: (0..table.alignments.len())
            .map(|column| readings(table, column, language))
            .collect(),
    }
}

fn detail(number: usize, table: &Table, place: Place, flaw: &str) -> Detail {
    let typed = excerpt(&table.formulas[&place].text, 80);
    Detail::new(
        "/markdown",
        format!("{{={typed}}} in {} of table {number} {flaw}", name(place)),
    )
}

fn refuse(mut flaws: Vec<Detail>) -> Result<(), Problem> {
    if flaws.is_empty() {
        return Ok(());
    }
    flaws.truncate(MAX_DETAILS);
    let message = "The document was not written. Correct the formulas that the details name. A table's header is row 1, and its first column is A.";
    Err(Problem::new(Code::InvalidArguments, message).with_details(flaws))
}

/// The value takes the look of the formula, and keeps its citations. In a row with a bold name, as a total has, it is bold.
fn fill(
    table: &mut Table,
    place: Place,
    checked: &Checked,
    text: String,
    number: Option<(f64, String)>,
) {
    let is_bold = |it: &Inline| matches!(it, Inline::Text(_, format) if format.bold);
    let is_total = matches!(&table.rows[place.0][0][..], [name] if is_bold(name));
    let cell = &mut table.rows[place.0][place.1];
    let look = cell.iter().find_map(|it| match it {
        Inline::Text(typed, format) if typed.contains("{=") => Some(format.clone()),
        _ => None,
    });
    cell.retain(|it| matches!(it, Inline::Notes(_)));
    let mut look = look.unwrap_or_default();
    look.bold |= is_total;
    cell.insert(0, Inline::Text(text, look));
    if let Some(formula) = table.formulas.get_mut(&place) {
        formula.text.clone_from(&checked.text);
        formula.result = Some(FormulaResult {
            number,
            is_derived: checked.is_derived,
        });
    }
}
