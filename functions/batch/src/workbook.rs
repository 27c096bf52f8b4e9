//! The results as one sheet: the input's columns, and then what came of each item.
//!
//! Text is always written as a string, so nothing that starts with `=` becomes a formula.

use std::fs::File;

use anyhow::Result;
use moratus_batches::{ItemResult, ItemState, Plan};
use moratus_core::event::Status;
use moratus_core::limits::StopReason;
use moratus_core::locale::Locale;
use moratus_core::text::first_chars;
use moratus_schema::{declared, sole_type};
use rust_xlsxwriter::{
    Color, ExcelDateTime, Format, FormatAlign, FormatBorder, IgnoreError, Note, Workbook, Worksheet,
};
use serde_json::Value;

use crate::cells;

/// Excel's own limit, which it counts in UTF-16.
const MAX_CELL_UNITS: usize = 32_767;
/// Past this a number in Excel loses digits.
const MAX_DIGITS: usize = 15;
/// The most that a number format shows.
const MAX_DECIMALS: usize = 30;
const MAX_PROPERTIES: usize = 500;
const WIDTHS: (usize, usize) = (10, 70);
const MAX_NOTE_CHARS: usize = 4000;
const MAX_LINES_SHOWN: usize = 8;
const LINE_POINTS: f64 = 15.0;

pub struct ResultSheet {
    sheet: Worksheet,
    locale: Locale,
    /// Of `output`, each with whether it is a date.
    properties: Vec<(String, bool)>,
    /// The longest line of each column so far.
    widths: Vec<usize>,
    row: u32,
    body: Format,
}

impl ResultSheet {
    pub fn new(plan: &Plan) -> Result<ResultSheet> {
        let (locale, schema) = (
            plan.options.locale,
            plan.options.output_schema.as_ref().map(declared),
        );
        let properties = schema
            .iter()
            .filter_map(|it| it["properties"].as_object())
            .flatten();
        let is_date = |property| sole_type(property).is_some_and(|(_, it)| it["format"] == "date");
        let properties = properties
            .take(MAX_PROPERTIES)
            .map(|(name, it)| (name.clone(), is_date(it)));
        let properties = Vec::from_iter(properties);
        let titles = plan.columns.iter().map(String::as_str);
        let titles = titles
            .chain(locale.pick(["Status", "Answer"], ["Durum", "Yanıt"]))
            .chain(properties.iter().map(|(name, _)| name.as_str()))
            .chain(locale.pick(
                ["Sources", "Files", "Error"],
                ["Kaynaklar", "Dosyalar", "Hata"],
            ));
        let (mut sheet, mut widths) = (Worksheet::new(), Vec::new());
        let head = Format::new()
            .set_bold()
            .set_font_color(Color::White)
            .set_background_color(0x1F5F5B);
        for (column, title) in (0..).zip(titles) {
            sheet.write_string_with_format(0, column, fitted(title), &head)?;
            // With room for the filter's button.
            widths.push(title.chars().count() + 3);
        }
        sheet.set_name(locale.pick("Results", "Sonuçlar"))?;
        let body = Format::new().set_text_wrap().set_align(FormatAlign::Top);
        let body = body
            .set_border_bottom(FormatBorder::Thin)
            .set_border_bottom_color(0xD9D9D9);
        Ok(ResultSheet {
            sheet,
            locale,
            properties,
            widths,
            row: 0,
            body,
        })
    }

    /// `paths` are those of its files in the archive.
    pub fn add(&mut self, state: &ItemState, paths: &[String]) -> Result<()> {
        self.row += 1;
        let cells = state
            .item
            .cells
            .iter()
            .map(|cell| (Value::from(cell.as_str()), false));
        let outcome = state
            .result
            .iter()
            .flat_map(|result| self.outcome(result, paths));
        let mut lines = 1;
        for (column, (value, is_date)) in (0..).zip(Vec::from_iter(cells.chain(outcome))) {
            let text = cells::written(&value);
            self.write(column, &value, &text, is_date)?;
            let lengths = text.lines().map(|line| line.chars().count());
            lines = lines.max(lengths.clone().map(|length| length / WIDTHS.1 + 1).sum());
            let width = &mut self.widths[column as usize];
            *width = lengths.fold(*width, usize::max);
        }
        let warnings = state.result.iter().flat_map(|it| &it.warnings);
        let warnings = Vec::from_iter(warnings.map(|it| it.user_message.as_str())).join("\n");
        if !warnings.is_empty() {
            let note = Note::new(first_chars(&warnings, MAX_NOTE_CHARS))
                .add_author_prefix(false)
                .set_width(420)
                .set_height(200);
            self.sheet
                .insert_note(self.row, state.item.cells.len() as u16, &note)?;
        }
        self.sheet.set_row_height(
            self.row,
            LINE_POINTS * lines.min(MAX_LINES_SHOWN) as f64 + 3.0,
        )?;
        Ok(())
    }

    fn outcome(&self, result: &ItemResult, paths: &[String]) -> Vec<(Value, bool)> {
        let status = match result.status {
            Status::Failed => self.locale.pick("failed", "başarısız"),
            Status::Cancelled => self.locale.pick("cancelled", "iptal edildi"),
            _ if result
                .stop_reason
                .is_some_and(|it| it != StopReason::Answered) =>
            {
                self.locale.pick("cut short", "yarıda kaldı")
            }
            _ => self.locale.pick("completed", "tamamlandı"),
        };
        let text = |text: String| (Value::from(text), false);
        let output = result.output.as_ref().unwrap_or(&Value::Null);
        let answer = cells::plain(result.text.as_deref().unwrap_or_default(), &result.sources);
        let error = result.error.as_ref().map(|error| match self.locale {
            Locale::En => error.message.clone(),
            Locale::Tr => format!("{} ({})", error.user_message, error.message),
        });
        let values = self
            .properties
            .iter()
            .map(|(name, is_date)| (output[name].clone(), *is_date));
        let rest = [
            cells::sources(&result.sources),
            paths.join("\n"),
            error.unwrap_or_default(),
        ];
        [status.to_owned(), answer]
            .map(text)
            .into_iter()
            .chain(values)
            .chain(rest.map(text))
            .collect()
    }

    fn write(&mut self, column: u16, value: &Value, text: &str, is_date: bool) -> Result<()> {
        let (sheet, row, body) = (&mut self.sheet, self.row, &self.body);
        let date = is_date
            .then(|| ExcelDateTime::parse_from_str(text).ok())
            .flatten();
        let number = value
            .as_f64()
            .and_then(|number| Some((number, number_format(number)?)));
        match (value.as_bool(), number, date) {
            // Without a format, LibreOffice shows 1 or 0.
            (Some(truth), ..) => sheet.write_boolean_with_format(
                row,
                column,
                truth,
                &body.clone().set_num_format(r#""TRUE";"TRUE";"FALSE""#),
            )?,
            (_, Some((number, digits)), _) => {
                self.widths[column as usize] =
                    self.widths[column as usize].max(text.len() * 4 / 3 + 3);
                sheet.write_number_with_format(
                    row,
                    column,
                    number,
                    &body.clone().set_num_format(digits),
                )?
            }
            (.., Some(date)) => sheet.write_datetime_with_format(
                row,
                column,
                date,
                &body.clone().set_num_format("yyyy-mm-dd"),
            )?,
            _ => sheet.write_string_with_format(row, column, fitted(text), body)?,
        };
        Ok(())
    }

    pub fn finish(mut self) -> Result<File> {
        let (sheet, last) = (&mut self.sheet, self.widths.len() as u16 - 1);
        for (column, width) in (0..).zip(&self.widths) {
            sheet.set_column_width(column, (*width).clamp(WIDTHS.0, WIDTHS.1) as f64 + 2.0)?;
        }
        sheet
            .set_freeze_panes(1, 0)?
            .autofilter(0, 0, self.row, last)?;
        sheet.ignore_error_range(1, 0, self.row, last, IgnoreError::NumberStoredAsText)?;
        sheet
            .set_landscape()
            .set_print_fit_to_pages(1, 0)
            .set_repeat_rows(0, 0)?;
        let (mut workbook, mut file) = (Workbook::new(), tempfile::tempfile()?);
        workbook.push_worksheet(self.sheet);
        workbook.save_to_writer(&mut file)?;
        Ok(file)
    }
}

/// Shows every digit, where General would round or give `1.2E+11`. `None` if Excel cannot.
fn number_format(number: f64) -> Option<String> {
    let text = number.abs().to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let digits = format!("{whole}{fraction}").trim_start_matches('0').len();
    // A year is not grouped.
    let whole = if whole.len() > 4 { "#,##0" } else { "0" };
    let point = if fraction.is_empty() { "" } else { "." };
    (digits <= MAX_DIGITS && fraction.len() <= MAX_DECIMALS)
        .then(|| format!("{whole}{point}{}", "0".repeat(fraction.len())))
}

/// What is cut is whole in the JSONL file.
fn fitted(text: &str) -> String {
    let mut units = 0;
    let past_limit = text.char_indices().find(|(_, c)| {
        units += c.len_utf16();
        units >= MAX_CELL_UNITS
    });
    let kept = past_limit.map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]));
    // XML has no way to write these two.
    kept.replace(['\u{fffe}', '\u{ffff}'], "")
}

#[cfg(test)]
mod tests {
    use super::number_format;

    #[test]
    fn a_number_shows_all_its_digits_or_stays_text() {
        for (number, format) in [
            (2024.0, Some("0")),
            (-12_345.678, Some("#,##0.000")),
            (0.000_000_123_456_7, Some("0.0000000000000")),
            (999_999_999_999_999.0, Some("#,##0")),
            (1e15, None),
            (0.123_456_789_012_345_6, None),
        ] {
            assert_eq!(number_format(number).as_deref(), format, "{number}");
        }
    }
}
