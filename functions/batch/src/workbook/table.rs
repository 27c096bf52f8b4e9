//! One sheet: a header, and rows of typed cells that fit their columns.
//!
//! Text is always written as a string, so nothing that starts with `=` becomes a formula.

use anyhow::Result;
use moratus_core::locale::Locale;
use rust_xlsxwriter::{
    Color, ExcelDateTime, Format, FormatAlign, FormatBorder, IgnoreError, Worksheet,
};

/// Excel's own limit, which it counts in UTF-16.
const MAX_CELL_UNITS: usize = 32_767;
/// Past this a number in Excel loses digits.
const MAX_DIGITS: usize = 15;
/// The most that a number format shows.
const MAX_DECIMALS: usize = 30;
const WIDTHS: (usize, usize) = (8, 60);
const MAX_LINES_SHOWN: usize = 8;
const LINE_POINTS: f64 = 15.0;

#[derive(Default)]
pub struct Cell {
    /// As it looks, and what is written if it has no type that Excel can hold.
    pub text: String,
    pub kind: Kind,
    pub mark: Option<Mark>,
}

#[derive(Default)]
pub enum Kind {
    #[default]
    Text,
    /// With its format, if it has its own.
    Number(f64, Option<String>),
    /// In the order of ISO 8601.
    Date,
    Boolean(bool),
}

#[derive(Clone, Copy)]
pub enum Mark {
    Doubt,
    Failure,
}

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Cell {
        Cell {
            text: text.into(),
            ..Cell::default()
        }
    }
}

impl Cell {
    pub fn marked(self, mark: Option<Mark>) -> Cell {
        Cell { mark, ..self }
    }
}

pub struct Table {
    pub sheet: Worksheet,
    /// The last one that is written.
    pub row: u32,
    locale: Locale,
    /// The longest line of each column so far.
    widths: Vec<usize>,
}

impl Table {
    pub fn new<'a>(
        name: &str,
        titles: impl IntoIterator<Item = &'a str>,
        locale: Locale,
    ) -> Result<Table> {
        let mut table = Table {
            sheet: Worksheet::new(),
            row: 0,
            locale,
            widths: Vec::new(),
        };
        table.sheet.set_name(name)?;
        titles
            .into_iter()
            .try_for_each(|title| table.add_column(title))?;
        Ok(table)
    }

    pub fn width(&self) -> usize {
        self.widths.len()
    }

    pub fn add_column(&mut self, title: &str) -> Result<()> {
        let head = Format::new()
            .set_indent(1)
            .set_bold()
            .set_font_color(Color::White)
            .set_background_color(0x1F5F5B);
        self.sheet
            .write_string_with_format(0, self.widths.len() as u16, fitted(title), &head)?;
        // With room for the filter's button.
        self.widths.push(title.chars().count() + 3);
        Ok(())
    }

    pub fn add_row(&mut self, cells: impl IntoIterator<Item = Cell>) -> Result<()> {
        self.row += 1;
        let mut lines = 1;
        for (column, cell) in (0..).zip(cells) {
            let extra = self.write(column, &cell)?;
            let lengths = cell.text.lines().map(|line| line.chars().count() + extra);
            lines = lines.max(lengths.clone().map(|length| length / WIDTHS.1 + 1).sum());
            let width = &mut self.widths[column as usize];
            *width = lengths.fold(*width, usize::max);
        }
        self.sheet.set_row_height(
            self.row,
            LINE_POINTS * lines.min(MAX_LINES_SHOWN) as f64 + 3.0,
        )?;
        Ok(())
    }

    /// Gives how much wider than its text it may be shown.
    fn write(&mut self, column: u16, Cell { text, kind, mark }: &Cell) -> Result<usize> {
        let (sheet, row) = (&mut self.sheet, self.row);
        let style = Format::new().set_text_wrap().set_align(FormatAlign::Top);
        let style = style.set_align(FormatAlign::Right).set_indent(1);
        let style = style
            .set_border_bottom(FormatBorder::Thin)
            .set_border_bottom_color(0xD9D9D9);
        let style = match mark {
            Some(Mark::Doubt) => style
                .set_background_color(0xFFF2CC)
                .set_font_color(0x7F6000),
            Some(Mark::Failure) => style
                .set_background_color(0xFCE4E4)
                .set_font_color(0x9C0006),
            None => style,
        };
        match kind {
            Kind::Boolean(truth) => {
                // Without a format, LibreOffice shows 1 or 0.
                let words = self
                    .locale
                    .pick(r#""TRUE";"TRUE";"FALSE""#, r#""DOĞRU";"DOĞRU";"YANLIŞ""#);
                sheet.write_boolean_with_format(
                    row,
                    column,
                    *truth,
                    &style.set_num_format(words),
                )?;
            }
            Kind::Number(number, own)
                if let Some(code) = own.clone().or_else(|| number_format(*number)) =>
            {
                sheet.write_number_with_format(
                    row,
                    column,
                    *number,
                    &style.set_num_format(code),
                )?;
            }
            Kind::Date if let Ok(date) = ExcelDateTime::parse_from_str(text) => {
                let day = self.locale.pick("yyyy-mm-dd", "dd.mm.yyyy");
                let code = match (text.contains('-'), text.contains(':')) {
                    (true, true) => format!("{day} hh:mm:ss"),
                    (true, false) => day.to_owned(),
                    (false, _) => "hh:mm:ss".to_owned(),
                };
                sheet.write_datetime_with_format(row, column, date, &style.set_num_format(code))?;
            }
            _ => {
                sheet.write_string_with_format(
                    row,
                    column,
                    fitted(text),
                    &style.set_align(FormatAlign::Left),
                )?;
                return Ok(1);
            }
        }
        Ok(text.len() / 3 + 3)
    }

    pub fn finish(mut self) -> Result<Worksheet> {
        let (sheet, last) = (&mut self.sheet, self.widths.len() as u16 - 1);
        for (column, width) in (0..).zip(&self.widths) {
            sheet.set_column_width(column, (*width).clamp(WIDTHS.0, WIDTHS.1) as f64 + 2.0)?;
        }
        sheet
            .set_freeze_panes(1, 0)?
            .autofilter(0, 0, self.row, last)?;
        sheet.ignore_error_range(0, 0, self.row, last, IgnoreError::NumberStoredAsText)?;
        sheet
            .set_landscape()
            .set_print_fit_to_pages(1, 0)
            .set_repeat_rows(0, 0)?;
        Ok(self.sheet)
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
