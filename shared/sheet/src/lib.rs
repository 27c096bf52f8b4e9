//! Reads a batch's items from a file. What is wrong with one row fails that item. What is wrong
//! with the whole, or has two readings, is a message that names the cause.

mod delimited;
mod grid;
mod header;
mod item;
mod items;
mod lines;
mod remark;
mod template;
mod text;
mod totals;

use std::collections::BTreeMap;
use std::ops::Range;

use moratus_core::locale::Locale;
use moratus_core::output::Warning;
use moratus_core::problem::Problem;
use serde::{Deserialize, Serialize};

pub use delimited::Rows;
pub use grid::{Grid, GridCell};
pub use item::{Item, MAX_ITEMS, Typed};
pub use items::{MAX_ID_CHARS, MAX_INPUT_BYTES};
use remark::{Remark, Warnings, remark};
pub use template::Template;
pub use text::plain_lines;

pub const MAX_COLUMNS: usize = 256;
/// Of all cells and requests together.
pub const MAX_TEXT_BYTES: usize = 32 << 20;
/// Beside the items, room for titles and repeated headers.
pub const MAX_ROWS: usize = MAX_ITEMS + 1000;

#[derive(Default, Serialize, Deserialize)]
pub struct Sheet {
    pub columns: Vec<String>,
    /// None has a slot yet.
    pub items: Vec<Item>,
    pub warnings: Vec<Warning>,
}

/// How a file is to be read.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reading {
    pub template: Option<Template>,
    pub encoding: Option<String>,
    pub sheet: Option<String>,
    pub locale: Locale,
}

struct Table {
    columns: Vec<String>,
    rows: Vec<Row>,
}

/// One that is not empty.
#[derive(Default)]
pub struct Row {
    /// As a spreadsheet numbers it.
    pub number: usize,
    pub cells: Vec<String>,
    flaw: Option<Remark>,
    /// By column.
    typed: BTreeMap<usize, Typed>,
    /// The columns of each cell that is merged across.
    spans: Vec<Range<usize>>,
    /// The columns whose cell is merged down from above.
    inherited: Vec<usize>,
    /// A separator in it has a space after it, as a comma in prose has.
    is_spaced: bool,
}

impl Row {
    /// The cells that are its own, and not empty.
    fn own_cells(&self) -> impl Iterator<Item = &str> + Clone {
        let cells = self.cells.iter().enumerate();
        let own =
            cells.filter(|(column, cell)| !cell.is_empty() && !self.inherited.contains(column));
        own.map(|(_, cell)| cell.as_str())
    }
}

fn extension(file_name: &str) -> String {
    file_name
        .rsplit_once('.')
        .unwrap_or_default()
        .1
        .to_lowercase()
}

/// Such a file is for [`Reading::workbook`].
pub fn is_workbook(file_name: &str) -> bool {
    matches!(&*extension(file_name), "xlsx" | "xlsm" | "xls" | "ods")
}

impl Reading {
    pub fn text_file(&self, file_name: &str, bytes: &[u8]) -> Result<Sheet, Problem> {
        self.sheet_of(|wanted, warnings| {
            let extension = extension(file_name);
            if !matches!(
                &*extension,
                "csv" | "tsv" | "tab" | "jsonl" | "ndjson" | "json" | "txt" | ""
            ) {
                return Err(remark!(
                    "The file's name must end in .csv, .tsv, .xlsx, .xls, .ods, .jsonl or .txt.",
                    "Dosyanın adı .csv, .tsv, .xlsx, .xls, .ods, .jsonl ya da .txt ile bitmeli."
                ));
            }
            let text = text::decode(bytes, self.encoding.as_deref(), self.locale, warnings)?;
            match &*extension {
                "csv" => delimited::read(&text, b",;\t|", wanted, warnings),
                "tsv" | "tab" => delimited::read(&text, b"\t,;|", wanted, warnings),
                "jsonl" | "ndjson" | "json" => lines::of_json(&text, wanted),
                // Excel saves its "Unicode Text" table under this name.
                _ if delimited::is_tabbed(&text, wanted) => {
                    delimited::read(&text, b"\t", wanted, warnings)
                }
                _ => lines::of_text(&text, wanted),
            }
        })
    }

    pub fn workbook(&self, grids: Vec<Grid>) -> Result<Sheet, Problem> {
        self.sheet_of(|wanted, warnings| grid::read(grids, self.sheet.as_deref(), wanted, warnings))
    }

    fn sheet_of(
        &self,
        table: impl FnOnce(&[&str], &mut Warnings) -> Result<Table, Remark>,
    ) -> Result<Sheet, Problem> {
        let (template, mut warnings) = (self.template.as_ref(), Vec::new());
        let wanted = template.map_or_else(|| vec![item::INPUT], Template::columns);
        let sheet =
            table(&wanted, &mut warnings).and_then(|table| items::of(table, template, self.locale));
        let warnings = warnings
            .into_iter()
            .map(|(code, remark)| remark.warning(code, self.locale));
        Ok(Sheet {
            warnings: warnings.collect(),
            ..sheet.map_err(|remark| remark.problem(self.locale))?
        })
    }
}

fn empty() -> Remark {
    remark!("The file is empty.", "Dosya boş.")
}

fn too_many() -> Remark {
    remark!(
        "A batch may have at most {MAX_ITEMS} items. Split the file.",
        "Bir toplu işte en çok {MAX_ITEMS} satır olabilir. Dosyayı bölün."
    )
}

fn too_wide() -> Remark {
    remark!(
        "A table may have at most {MAX_COLUMNS} columns.",
        "Bir tabloda en çok {MAX_COLUMNS} sütun olabilir."
    )
}

fn too_much_text() -> Remark {
    let megabytes = MAX_TEXT_BYTES >> 20;
    remark!(
        "The items may hold at most {megabytes} MB of text in all.",
        "Satırlarda toplam en çok {megabytes} MB metin olabilir."
    )
}

/// Takes all of `rows`, but stops reading at the first one too many.
fn bounded(rows: impl Iterator<Item = Row>) -> Result<Vec<Row>, Remark> {
    let rows = Vec::from_iter(rows.take(MAX_ROWS + 1));
    (rows.len() <= MAX_ROWS)
        .then_some(rows)
        .ok_or_else(too_many)
}
