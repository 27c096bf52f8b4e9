//! Builds the image. Each table is gone through twice: to learn its columns, and to fill them.

use moratus_core::output::{ColumnType, TableInfo, Warning};
use moratus_core::text::one_line;
use rusqlite::{Connection, MAIN_DB, Result};

use crate::Table;
use crate::columns::{Column, Holds, Kind, plan};
use crate::filling::Filler;
use crate::groups::Grouping;
use crate::header::Header;
use crate::stored::{About, json};
use crate::survey::Survey;
use crate::totals::Candidate;

const MAX_TABLES: usize = 500;
const MAX_COLUMNS: usize = 600;
const MAX_BYTES: usize = 160 << 20;
const FIRST_ROWS: usize = 3;
const SHOWN_CHARS: usize = 60;

pub struct Loaded {
    pub tables: Vec<TableInfo>,
    pub image: Vec<u8>,
}

pub fn load(tables: Vec<Table>) -> Result<Loaded> {
    let mut database = Connection::open_in_memory()?;
    // Each table takes a page at least, and a web page may have many small ones.
    let page = if tables.len() > 4 { 1024 } else { 4096 };
    database.execute_batch(&format!(
        "PRAGMA page_size = {page}; PRAGMA max_page_count = {}",
        MAX_BYTES / page
    ))?;
    let mut all: Vec<About> = Vec::new();
    for (number, table) in (1..=MAX_TABLES).zip(tables) {
        let info = TableInfo {
            name: format!("t{number}"),
            title: Some(one_line(&table.title, 200)).filter(|it| !it.is_empty()),
            ..TableInfo::default()
        };
        let mut about = About {
            info,
            is_loaded: false,
            with_variants: Vec::new(),
            warnings: Vec::new(),
        };
        if !table.is_cut && table.width <= MAX_COLUMNS {
            let writing = database.transaction()?;
            about.is_loaded = fill(&writing, number, &table, &mut about)
                .and_then(|()| writing.commit())
                .is_ok();
        }
        if !about.is_loaded {
            about.info.notes =
                vec!["It is too large to be read whole, so it cannot be queried.".to_owned()];
        } else if let Some(twin) = all
            .last()
            .filter(|it| it.info.columns == about.info.columns)
        {
            about.info.notes.push(format!(
                "It has the columns of {}, and may go on from it.",
                twin.info.name
            ));
        }
        all.push(about);
    }
    let listed = serde_json::json!(all).to_string();
    database.execute_batch("PRAGMA max_page_count = 1000000; CREATE TABLE about (json)")?;
    database.execute("INSERT INTO about VALUES (?)", [listed])?;
    Ok(Loaded {
        image: database.serialize(MAIN_DB)?.to_vec(),
        tables: all.into_iter().map(|it| it.info).collect(),
    })
}

fn fill(database: &Connection, number: usize, table: &Table, about: &mut About) -> Result<()> {
    let (header, mut surveys, mut count) =
        (Header::of(table), vec![Survey::default(); table.width], 0);
    header.each_row(table, |row| {
        surveys
            .iter_mut()
            .zip(row)
            .for_each(|(survey, cell)| survey.add(cell));
        count += 1;
        true
    });
    let grouping = Grouping::of(&header, &surveys);
    let (columns, notes) = plan(table, &header, &surveys, &grouping);
    let declared = columns
        .iter()
        .enumerate()
        .map(|(at, column)| match column.info.r#type {
            ColumnType::Number | ColumnType::Boolean => format!("c{at} NUMERIC, "),
            ColumnType::Text | ColumnType::Date => format!("c{at} TEXT, "),
        });
    database.execute_batch(&format!(
        "CREATE TABLE rows{number} ({}total)",
        String::from_iter(declared)
    ))?;
    let mut filler = Filler::new(&columns, &surveys, grouping.levels, count);
    let mut insert = database.prepare(&format!(
        "INSERT INTO rows{number} VALUES ({}NULL)",
        "?, ".repeat(columns.len())
    ))?;
    let mut inserted = Ok(());
    header.each_row(table, |row| {
        inserted = filler.insert(row, &mut insert);
        inserted.is_ok()
    });
    inserted?;

    about.info.notes = notes;
    for column in columns
        .iter()
        .filter(|it| it.from < grouping.levels && it.holds == Holds::Values && !it.counts_once)
    {
        let note = format!(
            "\"{}\" stood only on the first row of each group, and was filled down.",
            column.info.name
        );
        about.info.notes.push(note);
    }
    about.info.row_count =
        count - set_totals_apart(database, number, filler.totals.judge(), about)?;
    about.info.first_rows = first_rows(database, number, columns.len())?;
    about.warnings.extend(warnings(database, number, &columns)?);
    if let Some(last) = surveys
        .last()
        .filter(|_| header.name(table.width - 1).is_empty() && table.width > 1)
        && !header.name(table.width - 2).is_empty()
        && last.filled * 2 < count
    {
        let message = format!(
            "{} rows have more cells than the header, so their values may stand in the wrong columns.",
            last.filled
        );
        about
            .warnings
            .push((None, Warning::new("uneven_rows", message)));
    }
    about
        .info
        .notes
        .extend(about.warnings.iter().map(|(_, it)| it.message.clone()));
    let has_variants = |at: &usize| {
        columns[*at].kind == Kind::Text && surveys[columns[*at].from].has_case_variants()
    };
    about.with_variants = (0..columns.len()).filter(has_variants).collect();
    about.info.columns = columns.into_iter().map(|it| it.info).collect();
    Ok(())
}

/// Gives how many there are.
fn set_totals_apart(
    database: &Connection,
    number: usize,
    candidates: Vec<Candidate>,
    about: &mut About,
) -> Result<usize> {
    let (totals, others): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|it| it.is_total);
    let mut mark = database.prepare(&format!(
        "UPDATE rows{number} SET total = ? WHERE rowid = ?"
    ))?;
    for total in &totals {
        mark.execute((&total.text, total.row))?;
    }
    if let Some(last) = totals.last() {
        let example = if last.text.is_empty() {
            String::new()
        } else {
            format!(", unless a query names them, as '{}'", last.text)
        };
        about.info.notes.push(format!(
            "Rows that total others ({}) are left out{example}.",
            totals.len()
        ));
    }
    if let Some(kept) = others.iter().find(|it| it.is_doubtful) {
        let named = match kept.text.as_str() {
            "" => "with no name".to_owned(),
            text => format!("named '{text}'"),
        };
        let message = format!(
            "A row {named} may be a total, but the numbers do not show it, so it counts as an ordinary row. Leave it out if it is a total."
        );
        about
            .warnings
            .push((None, Warning::new("total_counted", message)));
    }
    Ok(totals.len())
}

fn first_rows(
    database: &Connection,
    number: usize,
    width: usize,
) -> Result<Vec<Vec<serde_json::Value>>> {
    let mut select = database.prepare(&format!(
        "SELECT * FROM rows{number} WHERE total IS NULL LIMIT {FIRST_ROWS}"
    ))?;
    let rows = select.query_map([], |row| {
        (0..width)
            .map(|at| Ok(json(row.get_ref(at)?, SHOWN_CHARS)))
            .collect()
    })?;
    rows.collect()
}

fn warnings(
    database: &Connection,
    number: usize,
    columns: &[Column],
) -> Result<Vec<(Option<String>, Warning)>> {
    let mut warnings = Vec::new();
    for (at, beside) in columns
        .iter()
        .enumerate()
        .filter(|(_, it)| it.holds != Holds::Values)
    {
        let counting = format!(
            "SELECT count(c{at}), coalesce(max(c{at}), '') || '' FROM rows{number} WHERE total IS NULL"
        );
        let (count, example): (usize, String) =
            database.query_row(&counting, [], |row| row.try_into())?;
        let own = columns
            .iter()
            .filter(|it| it.from == beside.from && it.holds == Holds::Values && count > 0);
        for name in own.map(|it| &it.info.name) {
            let (other, example) = (&beside.info.name, one_line(&example, SHOWN_CHARS));
            let warning = match beside.holds {
                Holds::EachRow => Warning::new(
                    "counted_once",
                    format!(
                        "Where one number of \"{name}\" stands beside several rows, only the first has it, so that a sum is right. To filter, group or multiply by it, use \"{other}\"."
                    ),
                ),
                Holds::Currency => Warning::new(
                    "mixed_currencies",
                    format!("\"{name}\" is in several currencies, which \"{other}\" names."),
                ),
                _ => Warning::new(
                    "cells_skipped",
                    format!(
                        "\"{name}\" is null for {count} cells of another kind, such as `{example}`. \"{other}\" has them."
                    ),
                ),
            };
            warnings.push((Some(name.clone()), warning));
        }
    }
    Ok(warnings)
}
