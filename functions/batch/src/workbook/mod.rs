//! The results as a workbook: what changed, a row for each item, and the evidence for each value.

mod columns;
mod table;
mod text;

use std::fs::File;

use anyhow::Result;
use moratus_batches::{Basis, Batch, ItemResult, ItemState, Plan};
use moratus_core::event::Status;
use moratus_core::limits::StopReason;
use moratus_core::locale::Locale;
use moratus_core::text::first_chars;
use moratus_evidence::Status as Check;
use moratus_sheet::Item;
use rust_xlsxwriter::Note;
use serde_json::Value;

use columns::{Columns, is_within};
use table::{Cell, Mark, Table};

const MAX_NOTE_CHARS: usize = 4000;
/// Of changes and of evidence, so that the workbook fits in memory.
const MAX_ROWS: u32 = 150_000;

pub struct Workbook {
    locale: Locale,
    columns: Columns,
    changes: Option<Table>,
    results: Table,
    evidence: Table,
    /// How many items failed or were cancelled.
    unfinished: u32,
}

impl Workbook {
    pub fn new(batch: &Batch, plan: &Plan) -> Result<Workbook> {
        let (locale, columns) = (
            plan.options.locale,
            Columns::of(plan.options.output_schema.as_ref()),
        );
        let titles = plan
            .columns
            .iter()
            .map(String::as_str)
            .chain(locale.pick(["Status", "Answer"], ["Durum", "Yanıt"]))
            .chain(columns.0.iter().map(|it| it.title.as_str()))
            .chain(locale.pick(
                ["Sources", "Files", "Error"],
                ["Kaynaklar", "Dosyalar", "Hata"],
            ));
        let of_values = |name, values: &[&'static str]| {
            let titles = locale
                .pick(["id", "Item", "Field"], ["id", "Satır", "Alan"])
                .into_iter()
                .chain(values.iter().copied());
            Table::new(
                name,
                titles.chain(locale.pick(
                    ["Check", "Quote", "Source"],
                    ["Denetim", "Alıntı", "Kaynak"],
                )),
                locale,
            )
        };
        let changes = || {
            of_values(
                locale.pick("Changes", "Değişiklikler"),
                &locale.pick(["Before", "Now"], ["Önceki", "Şimdiki"]),
            )
        };
        Ok(Workbook {
            changes: batch.lineage.previous.is_some().then(changes).transpose()?,
            results: Table::new(locale.pick("Results", "Sonuçlar"), titles, locale)?,
            evidence: of_values(
                locale.pick("Evidence", "Kanıtlar"),
                &[locale.pick("Value", "Değer")],
            )?,
            unfinished: 0,
            locale,
            columns,
        })
    }

    /// `paths` are those of its files in the archive.
    pub fn add(
        &mut self,
        ItemState { item, result, .. }: &ItemState,
        paths: &[String],
    ) -> Result<()> {
        let Some(result) = result else {
            return self.results.add_row(columns::of_list(item));
        };
        self.unfinished += u32::from(result.status != Status::Completed);
        self.add_result(item, result, paths)?;
        let (locale, columns) = (self.locale, &self.columns);
        let name = name_of(item);
        let row = |path: &str, values: &[&Value], basis: Option<&Basis>| {
            let start = [item.id.clone(), name.clone(), columns.title(path)].map(Cell::from);
            let values = values.iter().map(|it| columns.cell(path, it));
            Vec::from_iter(
                start
                    .into_iter()
                    .chain(values)
                    .chain(basis_cells(basis, locale)),
            )
        };
        let output = result.output.as_ref().unwrap_or(&Value::Null);
        for basis in &result.evidence {
            let value = output.pointer(&basis.path).unwrap_or(&Value::Null);
            add_bounded(
                &mut self.evidence,
                row(&basis.path, &[value], Some(basis)),
                locale,
            )?;
        }
        for change in &result.changes {
            // Of a list, the evidence for what is new in it.
            let is_old = |it: &Basis| {
                let before = change.before.as_array().zip(output.pointer(&it.path));
                before.is_some_and(|(items, value)| items.contains(value))
            };
            let bases = result
                .evidence
                .iter()
                .filter(|it| is_within(&it.path, &change.path));
            let basis = bases.min_by_key(|it| (is_old(it), !it.status.is_doubtful()));
            if let Some(changes) = &mut self.changes {
                add_bounded(
                    changes,
                    row(&change.path, &[&change.before, &change.after], basis),
                    locale,
                )?;
            }
        }
        Ok(())
    }

    fn add_result(&mut self, item: &Item, result: &ItemResult, paths: &[String]) -> Result<()> {
        let (locale, output) = (self.locale, result.output.as_ref().unwrap_or(&Value::Null));
        let answer = text::plain(result.text.as_deref().unwrap_or_default(), &result.sources);
        let values = self.columns.0.iter().map(|column| {
            let is_doubtful = result
                .evidence
                .iter()
                .any(|it| it.status.is_doubtful() && column.holds(&it.path));
            let value = output.pointer(&column.path).unwrap_or(&Value::Null);
            self.columns
                .cell(&column.path, value)
                .marked(is_doubtful.then_some(Mark::Doubt))
        });
        let error = result
            .error
            .as_ref()
            .map(|it| locale.pick(&it.message, &it.user_message).clone());
        let rest = [
            text::sources(&result.sources),
            paths.join("\n"),
            error.unwrap_or_default(),
        ];
        let mut cells = Vec::from_iter(
            columns::of_list(item)
                .chain([status(result, locale), answer.into()])
                .chain(values)
                .chain(rest.map(Cell::from)),
        );
        let warnings =
            Vec::from_iter(result.warnings.iter().map(|it| it.user_message.as_str())).join("\n");
        if !warnings.is_empty() {
            if self.results.width() == cells.len() {
                self.results
                    .add_column(locale.pick("Warnings", "Uyarılar"))?;
            }
            let note = Note::new(first_chars(&warnings, MAX_NOTE_CHARS))
                .add_author_prefix(false)
                .set_width(420)
                .set_height(200);
            self.results
                .sheet
                .insert_note(self.results.row + 1, item.cells.len() as u16, &note)?;
            cells.push(Cell::from(warnings).marked(Some(Mark::Doubt)));
        }
        self.results.add_row(cells)
    }

    pub fn finish(mut self) -> Result<File> {
        let (locale, count) = (self.locale, self.unfinished);
        if let Some(changes) = &mut self.changes {
            if changes.row == 0 {
                changes.add_row(
                    ["", locale.pick("Nothing changed.", "Değişiklik yok.")].map(Cell::from),
                )?;
            }
            if count > 0 {
                let words = locale.pick(
                    format!("Rows that did not complete, and were not compared: {count}"),
                    format!("Tamamlanmadığı için karşılaştırılamayan satır sayısı: {count}"),
                );
                changes.add_row(["".into(), Cell::from(words).marked(Some(Mark::Failure))])?;
            }
        }
        let evidence = Some(self.evidence).filter(|it| it.row > 0);
        let (mut workbook, mut file) = (rust_xlsxwriter::Workbook::new(), tempfile::tempfile()?);
        for table in [self.changes, Some(self.results), evidence]
            .into_iter()
            .flatten()
        {
            workbook.push_worksheet(table.finish()?);
        }
        workbook.save_to_writer(&mut file)?;
        Ok(file)
    }
}

fn add_bounded(table: &mut Table, cells: Vec<Cell>, locale: Locale) -> Result<()> {
    match table.row {
        ..MAX_ROWS => table.add_row(cells),
        MAX_ROWS => table.add_row(
            [
                "",
                locale.pick(
                    "The rest is in the JSONL file.",
                    "Geri kalanı JSONL dosyasında.",
                ),
            ]
            .map(Cell::from),
        ),
        _ => Ok(()),
    }
}

/// What its request says of it, without the words that all requests share.
fn name_of(item: &Item) -> String {
    let request = first_chars(&item.input, 2000);
    let is_used = |cell: &&String| !cell.is_empty() && **cell != item.id && request.contains(*cell);
    let used = Vec::from_iter(item.cells.iter().filter(is_used).map(String::as_str));
    let name = if used.is_empty() {
        request.to_owned()
    } else {
        used.join(", ")
    };
    moratus_core::text::one_line(&name, 200)
}

fn status(result: &ItemResult, locale: Locale) -> Cell {
    let is_cut = result
        .stop_reason
        .is_some_and(|it| it != StopReason::Answered);
    let (english, turkish, mark) = match result.status {
        Status::Failed => ("failed", "başarısız", Some(Mark::Failure)),
        Status::Cancelled => ("cancelled", "iptal edildi", Some(Mark::Failure)),
        _ if is_cut => ("cut short", "yarıda kaldı", Some(Mark::Doubt)),
        _ if !result.warnings.is_empty() => (
            "completed with warnings",
            "uyarıyla tamamlandı",
            Some(Mark::Doubt),
        ),
        _ => ("completed", "tamamlandı", None),
    };
    Cell::from(locale.pick(english, turkish)).marked(mark)
}

fn basis_cells(basis: Option<&Basis>, locale: Locale) -> Vec<Cell> {
    let Some(basis) = basis else {
        return vec!["".into(), "".into(), "".into()];
    };
    let (english, turkish) = match basis.status {
        Check::Supported => ("the source gives it", "kaynak doğruluyor"),
        Check::Calculated => ("calculated", "hesaplandı"),
        Check::Misplaced => ("given for something else", "kaynakta başka bir şey için"),
        Check::Unsupported => ("in no source", "hiçbir kaynakta yok"),
        Check::Found | Check::Uncited if basis.quote.is_some() => {
            ("the quote is in the source", "alıntı kaynakta var")
        }
        Check::Found | Check::Uncited => ("no quote was found", "alıntı bulunamadı"),
    };
    let is_weak = basis.status.is_doubtful() || basis.quote.is_none();
    vec![
        Cell::from(locale.pick(english, turkish)).marked(is_weak.then_some(Mark::Doubt)),
        basis.quote.clone().unwrap_or_default().into(),
        basis.url.clone().unwrap_or_default().into(),
    ]
}
