//! Writing cells within Excel's limits, and what every sheet has in common.

use std::collections::HashSet;

use moratus_markdown::Warnings;
use moratus_markdown::language::Paper;
use moratus_markdown::model::{self, Document};
use moratus_markdown::text::excerpt;
use moratus_writer_common::look::{MUTED, Palette};
use rust_xlsxwriter::utility::row_col_to_cell;
use rust_xlsxwriter::{Format, Formula, IgnoreError, Url, Worksheet, XlsxError};

use crate::style::Style;
use crate::text::Text;
use crate::values::Value;

const MAX_CELL_UNITS: usize = 32_767;
const MAX_LINKS: usize = 65_530;
const MAX_LINK_BYTES: usize = 2_079;
const MAX_NUMBER_FORMATS: usize = 200;
/// In pixels, as are the widths.
const MAX_ROW_HEIGHT: f64 = 545.0;
const PORTRAIT_WIDTH: f64 = 760.0;
/// Wider than this, one page across would be too small to read.
const PAGE_WIDTH: f64 = 2_000.0;

/// What the sheets of one workbook share.
pub struct Book<'a> {
    pub document: &'a Document,
    /// The name of the sheet of sources.
    pub sources: &'a str,
    pub palette: Palette,
    pub warnings: Warnings,
    number_formats: HashSet<String>,
}

impl<'a> Book<'a> {
    pub fn new(document: &'a Document, sources: &'a str, palette: Palette) -> Self {
        Self {
            document,
            sources,
            palette,
            warnings: Warnings::default(),
            number_formats: HashSet::new(),
        }
    }
}

pub struct Sheet<'a, 'b> {
    pub book: &'a mut Book<'b>,
    pub grid: Worksheet,
    columns: u16,
    links: usize,
    /// The row whose text last ran on past the columns, and the next free column there.
    overflow: (u32, u16),
}

impl<'a, 'b> Sheet<'a, 'b> {
    pub fn new(book: &'a mut Book<'b>, name: &str, widths: &[f64]) -> Result<Self, XlsxError> {
        let mut grid = Worksheet::new();
        grid.set_name(name)?.set_screen_gridlines(false);
        for (column, width) in (0..).zip(widths) {
            grid.set_column_width_pixels(column, width.ceil() as u32)?;
        }
        let width: f64 = widths.iter().sum();
        if width > PORTRAIT_WIDTH {
            grid.set_landscape();
        }
        grid.set_paper_size(match book.document.language.paper() {
            Paper::Letter => 1,
            Paper::A4 => 9,
        });
        grid.set_print_fit_to_pages((width / PAGE_WIDTH).ceil().max(1.0) as u16, 0);
        let document = book.document;
        let footer = document.footer.as_deref().map_or("&A".to_owned(), printed);
        grid.set_footer(format!("&L&9&K{MUTED}{footer}&R&9&K{MUTED}&P / &N"));
        if let Some(header) = document.header.as_deref().map(printed) {
            grid.set_header(format!("&L&9&K{MUTED}{header}"));
        }
        grid.set_right_to_left(document.language.is_right_to_left());
        let columns = widths.len() as u16;
        Ok(Self {
            book,
            grid,
            columns,
            links: 0,
            overflow: (0, columns),
        })
    }

    /// Keeps row 1 in sight, on screen and on paper.
    pub fn fix_header(&mut self) -> Result<(), XlsxError> {
        self.grid
            .set_freeze_panes(1, 0)?
            .set_repeat_rows(0, 0)
            .map(drop)
    }

    /// Codes are text on purpose, so Excel should not offer to convert them.
    pub fn trust_text(&mut self, last_row: u32) -> Result<(), XlsxError> {
        let last_column = self.columns.saturating_sub(1);
        self.grid
            .ignore_error_range(0, 0, last_row, last_column, IgnoreError::NumberStoredAsText)
            .map(drop)
    }

    pub fn set_height(&mut self, row: u32, pixels: f64) -> Result<(), XlsxError> {
        if pixels > MAX_ROW_HEIGHT {
            let message = format!(
                "Row {} of \"{}\" has more text than Excel's tallest row shows. The rest appears when the cell is opened.",
                row + 1,
                self.grid.name()
            );
            self.book.warnings.add("row_too_tall", message);
        }
        self.grid
            .set_row_height_pixels(row, pixels.min(MAX_ROW_HEIGHT).ceil() as u32)
            .map(drop)
    }

    pub fn text(
        &mut self,
        row: u32,
        column: u16,
        text: Text,
        style: &Style,
    ) -> Result<(), XlsxError> {
        self.cell(row, column, text, None, style)
    }

    /// Writes the value if there is one and Excel can hold it with its link, or else the text.
    pub fn cell(
        &mut self,
        row: u32,
        column: u16,
        mut text: Text,
        mut value: Option<&Value>,
        style: &Style,
    ) -> Result<(), XlsxError> {
        if let Some(link) = text.link()
            && !self.link(row, column, &link)
        {
            let message = format!(
                "A sheet holds {MAX_LINKS} links of up to {MAX_LINK_BYTES} characters. On \"{}\", those past that are written as text.",
                self.grid.name()
            );
            self.book.warnings.add("link_as_text", message);
            (text, value) = (text.spell_links(), None);
        }
        if let Some(value) = value.filter(|value| self.admits(&value.format)) {
            let format = apart(
                style
                    .cell(&text.format(), &self.book.palette)
                    .set_num_format(&value.format),
                column,
            );
            return self
                .grid
                .write_number_with_format(row, column, value.number, &format)
                .map(drop);
        }
        for (index, piece) in text.split(MAX_CELL_UNITS, usize::MAX).iter().enumerate() {
            let column = if index == 0 {
                column
            } else {
                self.run_on(row, column)
            };
            self.string(row, column, piece, style)?;
        }
        Ok(())
    }

    /// With the value that was worked out, for a reader that does not calculate.
    pub fn formula(
        &mut self,
        row: u32,
        column: u16,
        formula: &model::Formula,
        text: &Text,
        style: &Style,
    ) -> Result<(), XlsxError> {
        let mut format = style.cell(&text.format(), &self.book.palette);
        let result = match formula.result.as_ref().and_then(|it| it.number.as_ref()) {
            Some((number, code)) => {
                format = if self.admits(code) {
                    format.set_num_format(code)
                } else {
                    format
                };
                number.to_string()
            }
            None => text.words(),
        };
        let live = Formula::new(&formula.text).set_result(result);
        self.grid
            .write_formula_with_format(row, column, live, &apart(format, column))
            .map(drop)
    }

    /// Makes a cell lead to a row of another sheet. It must come before the cell's text.
    pub fn jump(&mut self, row: u32, column: u16, sheet: &str, to_row: usize) {
        let target = format!("internal:'{}'!A{}", sheet.replace('\'', "''"), to_row + 1);
        self.link(row, column, &target);
    }

    fn link(&mut self, row: u32, column: u16, target: &str) -> bool {
        let url = Url::new(target).set_text(" ");
        let is_linked = self.links < MAX_LINKS
            && target.len() <= MAX_LINK_BYTES
            && self
                .grid
                .write_url_with_format(row, column, url, &Format::new())
                .is_ok();
        self.links += usize::from(is_linked);
        is_linked
    }

    fn admits(&mut self, format: &str) -> bool {
        let known = &mut self.book.number_formats;
        let admits = known.contains(format)
            || (known.len() < MAX_NUMBER_FORMATS && known.insert(format.to_owned()));
        if !admits {
            let message = format!(
                "A workbook holds {MAX_NUMBER_FORMATS} number formats, so values in further ones stay text."
            );
            self.book.warnings.add("too_many_formats", message);
        }
        admits
    }

    fn run_on(&mut self, row: u32, from: u16) -> u16 {
        let message = format!(
            "Cell {} of \"{}\" has more than Excel's {MAX_CELL_UNITS} characters. It goes on to the right of the table.",
            row_col_to_cell(row, from),
            self.grid.name()
        );
        self.book.warnings.add("cell_split", message);
        let column = if self.overflow.0 == row {
            self.overflow.1
        } else {
            self.columns
        };
        self.overflow = (row, column.saturating_add(1));
        column
    }

    fn string(
        &mut self,
        row: u32,
        column: u16,
        text: &Text,
        style: &Style,
    ) -> Result<(), XlsxError> {
        let words = text.words();
        let mut format = style
            .cell(&text.format(), &self.book.palette)
            .set_text_wrap();
        // Or editing the cell would turn it into a formula or a number.
        if words.starts_with(|c: char| "=+-@".contains(c) || c.is_ascii_digit()) {
            format = format.set_quote_prefix();
        }
        if text.runs.len() > 1 {
            let fonts: Vec<Format> = text
                .runs
                .iter()
                .map(|(_, run)| style.font(run, &self.book.palette))
                .collect();
            let runs: Vec<_> = fonts
                .iter()
                .zip(text.runs.iter().map(|(words, _)| words.as_str()))
                .collect();
            // The markup counts towards the cell's limit; without it, the words still fit.
            if self
                .grid
                .write_rich_string_with_format(row, column, &runs, &format)
                .is_ok()
            {
                return Ok(());
            }
        }
        self.grid
            .write_string_with_format(row, column, words, &format)
            .map(drop)
    }
}

/// LibreOffice drops the indent of a cell that differs from its neighbour only in number format.
/// The font's family, a mere hint for fallback, makes them differ.
fn apart(format: Format, column: u16) -> Format {
    if column % 2 == 1 {
        format.set_font_family(0)
    } else {
        format
    }
}

/// In a header `&` begins a code, and all of it may have 255 characters.
fn printed(line: &str) -> String {
    excerpt(line, if line.contains('&') { 100 } else { 200 })
        .replace('&', "&&")
        .replace("&[", "&(")
}
