//! One `SELECT` over a source's tables. The image is all that the connection has, and it is in memory.

mod functions;
mod guard;
mod named_totals;
mod sql;

use std::collections::HashSet;

use moratus_core::output::{ColumnType, Warning};
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::shorten;
use rusqlite::{Connection, Error, ErrorCode, MAIN_DB};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::stored::{About, json};

const MAX_ROWS: usize = 200;
const MAX_BYTES: usize = 100_000;
const MAX_CELL_CHARS: usize = 2000;
const MAX_HELP_CHARS: usize = 3000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Answer {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
    pub row_count: u64,
    pub warnings: Vec<Warning>,
    /// The numbers that the query itself brings into its result.
    pub constants: Vec<f64>,
    /// Whether the result can only follow from the tables and those constants.
    pub is_derived: bool,
    /// The result's texts that may hold an address, and that a table has word for word.
    pub quoted: Vec<String>,
}

pub fn query(image: &[u8], sql: &str) -> Result<Answer, Problem> {
    let (database, tables) = open(image).map_err(|error| refusal(&error, &[]))?;
    run(&database, &tables, sql).map_err(|error| refusal(&error, &tables))
}

fn open(image: &[u8]) -> rusqlite::Result<(Connection, Vec<About>)> {
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, image, image.len(), true)?;
    // A sort would otherwise spill to a file.
    database.execute_batch(
        "PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF; PRAGMA mmap_size = 268435456",
    )?;
    functions::add_to(&database)?;
    let about: String = database.query_row("SELECT json FROM about", [], |row| row.get(0))?;
    Ok((
        database,
        serde_json::from_str(&about).or(Err(Error::InvalidQuery))?,
    ))
}

fn run(database: &Connection, tables: &[About], written: &str) -> rusqlite::Result<Answer> {
    let (sql, totals) = (sql::read(written), named_totals::read(written));
    let named = totals
        .patterns
        .iter()
        .map(|it| format!(" OR total LIKE {}", quote(it, '\'')));
    let (named, mut mixed) = (String::from_iter(named), Vec::new());
    for (number, table) in (1..).zip(tables).filter(|(_, it)| it.is_loaded) {
        add_view(database, number, table, &sql, &named)?;
        let has_named = format!("SELECT 1 FROM rows{number} WHERE 0{named}");
        if totals.may_mix && !named.is_empty() && database.prepare(&has_named)?.exists([])? {
            mixed.push(number);
        }
    }
    let used = guard::watch(database)?;
    // Columns are named after the words that the model wrote.
    let as_written = database.prepare(written)?;
    if as_written.column_count() == 0 || as_written.is_explain() != 0 {
        return Err(Error::InvalidQuery);
    }
    let mut answer = Answer {
        columns: as_written
            .column_names()
            .into_iter()
            .map(|it| shorten(it, 200))
            .collect(),
        constants: sql.constants,
        ..Answer::default()
    };
    let mut statement = database.prepare(&sql.rewritten)?;
    let (mut rows, mut bytes) = (statement.query([])?, 0);
    while let Some(row) = rows.next()? {
        answer.row_count += 1;
        if answer.rows.len() < MAX_ROWS && bytes < MAX_BYTES {
            let cells =
                (0..answer.columns.len()).map(|at| Ok(json(row.get_ref(at)?, MAX_CELL_CHARS)));
            let cells = cells.collect::<rusqlite::Result<Vec<Value>>>()?;
            bytes += json!(cells).to_string().len();
            answer.rows.push(cells);
        }
    }
    let used = std::mem::take(&mut *used.lock().or(Err(Error::InvalidQuery))?);
    answer.is_derived = !used.can_invent && !used.tables.is_empty();
    for (number, table) in (1..)
        .zip(tables)
        .filter(|(number, _)| used.tables.contains(number))
    {
        let is_read = |column: &String| {
            used.columns
                .contains(&(table.info.name.clone(), column.clone()))
        };
        let warnings = table
            .warnings
            .iter()
            .filter(|(column, _)| column.as_ref().is_none_or(is_read));
        answer
            .warnings
            .extend(warnings.map(|(_, warning)| warning.clone()));
        if mixed.contains(&number) {
            let message = "A total row that a query names is one of the table's rows in all of that query, so a sum may have counted it. Ask for it in a query of its own.";
            answer.warnings.push(Warning::new("total_counted", message));
        }
        answer
            .quoted
            .extend(quoted(database, number, table, &answer.rows)?);
    }
    Ok(answer)
}

fn quote(text: &str, mark: char) -> String {
    format!(
        "{mark}{}{mark}",
        text.replace(mark, &format!("{mark}{mark}"))
    )
}

/// `named` has the conditions for the total rows that it keeps.
fn add_view(
    database: &Connection,
    number: usize,
    table: &About,
    sql: &sql::Sql,
    named: &str,
) -> rusqlite::Result<()> {
    // Sorting by our own collation is slow, so it is used only where it can change the result.
    let compares = sql.has_join || sql.has_strings || table.info.row_count < 10_000;
    let columns = table.info.columns.iter().enumerate().map(|(at, column)| {
        let is_folded =
            column.r#type == ColumnType::Text && (compares || table.with_variants.contains(&at));
        format!(
            "c{at}{} AS {}",
            if is_folded { " COLLATE folded" } else { "" },
            quote(&column.name, '"')
        )
    });
    let columns = Vec::from_iter(columns).join(", ");
    database.execute_batch(&format!(
        "CREATE TEMP VIEW t{number} AS SELECT {columns} FROM main.rows{number} WHERE total IS NULL{named}"
    ))
}

fn quoted(
    database: &Connection,
    number: usize,
    table: &About,
    rows: &[Vec<Value>],
) -> rusqlite::Result<Vec<String>> {
    let texts = rows.iter().flatten().filter_map(Value::as_str);
    let may_be_address = |text: &&str| {
        text.split('.')
            .skip(1)
            .any(|it| it.starts_with(|c: char| c.is_ascii_alphanumeric()))
    };
    let (mut sought, mut found) = (
        HashSet::<&str>::from_iter(texts.filter(may_be_address)),
        Vec::new(),
    );
    let mut statement = database.prepare(&format!("SELECT * FROM main.rows{number}"))?;
    let mut stored = statement.query([])?;
    while !sought.is_empty()
        && let Some(row) = stored.next()?
    {
        let cells =
            (0..table.info.columns.len()).filter_map(|at| row.get_ref(at).ok()?.as_str().ok());
        found.extend(
            cells
                .filter_map(|cell| sought.take(cell))
                .map(str::to_owned),
        );
    }
    Ok(found)
}

fn refusal(error: &Error, tables: &[About]) -> Problem {
    const READ_ONLY: &str = "must be one SELECT, which reads only this source's tables";
    let reason = match (error, error.sqlite_error_code()) {
        (_, Some(ErrorCode::OutOfMemory | ErrorCode::TooBig)) => {
            return Problem::new(
                Code::TooLarge,
                "The query needs too much memory. Filter or group its rows sooner.",
            );
        }
        (Error::MultipleStatement | Error::InvalidQuery, _)
        | (_, Some(ErrorCode::AuthorizationForStatementDenied)) => READ_ONLY.to_owned(),
        (Error::SqlInputError { msg, .. }, _) => msg.clone(),
        _ => error.to_string(),
    };
    let described = tables.iter().map(|About { info, .. }| {
        let columns = Vec::from_iter(info.columns.iter().map(|it| quote(&it.name, '"')));
        format!(
            " {}({}). {}",
            info.name,
            columns.join(", "),
            info.notes.join(" ")
        )
    });
    let message = format!(
        "The query failed: {}. The tables are:{}",
        shorten(&reason, 300),
        String::from_iter(described)
    );
    let details = vec![Detail::new("/sql", shorten(&reason, 300))];
    Problem::new(
        Code::InvalidArguments,
        shorten(message.trim_end(), MAX_HELP_CHARS),
    )
    .with_details(details)
}
