//! CSV and its kin. The separator is the one that makes a header of the wanted names.

use csv::{ReaderBuilder, StringRecord};

use crate::header::{self, ROWS_SEARCHED};
use crate::remark::{Remark, Warnings, remark};
use crate::{MAX_COLUMNS, Row, Table, bounded, too_wide};

/// For one column, whose commas Excel leaves unquoted wherever it would write semicolons.
const NO_SEPARATOR: u8 = 0x1f;

pub fn read(
    text: &str,
    separators: &[u8],
    wanted: &[&str],
    warnings: &mut Warnings,
) -> Result<Table, Remark> {
    let scored = separators
        .iter()
        .rev()
        .map(|&each| (fit(text, each, wanted), each));
    let separator = match scored.max_by_key(|(fit, _)| *fit) {
        Some(((_, 2..), separator)) => separator,
        _ => NO_SEPARATOR,
    };
    let mut rows = bounded(Rows::new(text, separator, MAX_COLUMNS))?;
    if let Some(place) = header::find(&rows, wanted).or_else(|| header::guess(&rows)) {
        let (width, is_spaced) = (rows[place].cells.len(), rows[place].is_spaced);
        let named = rows[place]
            .cells
            .iter()
            .rposition(|it| !it.is_empty())
            .map_or(0, |at| at + 1);
        let body = &mut rows[place + 1..];
        let mostly_wider =
            body.iter().filter(|row| row.cells.len() > width).count() * 2 > body.len();
        // An empty cell too many is harmless, unless it may have been pushed out by a separator in a name.
        let is_pushed = |row: &Row| (row.is_spaced && !is_spaced) || !mostly_wider;
        let overflows = |row: &&mut Row| match row.cells.get(width - 1..) {
            Some([last, extra @ ..])
                if !extra.is_empty()
                    && (named == width || extra.iter().any(|it| !it.is_empty())) =>
            {
                extra.iter().any(|cell| !cell.is_empty()) || (!last.is_empty() && is_pushed(row))
            }
            // A header that is padded hides the cell too many.
            _ => {
                row.is_spaced && !is_spaced && row.cells.iter().skip(named).any(|it| !it.is_empty())
            }
        };
        for row in body.iter_mut().filter(overflows) {
            row.flaw.get_or_insert_with(|| remark!(
                "it has more cells than the header. Put quotes around a cell that holds the separator.",
                "başlıktan daha fazla hücresi var. Ayırıcı içeren hücreyi tırnak içine alın."
            ));
        }
    }
    header::table(rows, wanted, warnings)
}

pub fn is_tabbed(text: &str, wanted: &[&str]) -> bool {
    fit(text, b'\t', wanted).0
}

/// Whether it finds the wanted names, and how many columns it makes.
fn fit(text: &str, separator: u8, wanted: &[&str]) -> (bool, usize) {
    let rows = Vec::from_iter(Rows::new(text, separator, MAX_COLUMNS).take(ROWS_SEARCHED));
    if let Some(place) = header::find(&rows, wanted) {
        return (true, rows[place].cells.len());
    }
    let width = header::guess(&rows).and_then(|place| {
        let (width, below) = (rows[place].cells.len(), &rows[place + 1..]);
        let alike = below.iter().filter(|row| row.cells.len() == width).count();
        (alike * 2 > below.len() || place == 0).then_some(width)
    });
    (false, width.unwrap_or(0))
}

/// Reads on after a stray quote, which a CSV reader alone would let swallow the rows below it.
pub struct Rows<'a> {
    rest: &'a str,
    reader: csv::Reader<&'a [u8]>,
    separator: u8,
    max_columns: usize,
    number: usize,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true);
    builder.from_reader(text.as_bytes())
}

impl<'a> Rows<'a> {
    /// Lines must end in `\n` alone.
    pub fn new(text: &'a str, separator: u8, max_columns: usize) -> Rows<'a> {
        // Excel's own hint, which it does not show as a row.
        let hinted = text
            .split_once('\n')
            .filter(|(first, _)| first.starts_with("sep="));
        let rest = hinted
            .map_or(text, |(_, rest)| rest)
            .trim_start_matches('\u{feff}');
        Rows {
            rest,
            reader: reader(rest, separator),
            separator,
            max_columns,
            number: 0,
        }
    }

    fn record(&mut self) -> Option<(StringRecord, Option<Remark>)> {
        let (mut record, from) = (StringRecord::new(), self.reader.position().byte());
        self.reader
            .read_record(&mut record)
            .ok()
            .filter(|has_one| *has_one)?;
        let (raw, after) = self
            .rest
            .split_at((self.reader.position().byte() - from) as usize);
        let written = raw.trim_start_matches('\n');
        self.number += 1 + raw.len() - written.len();
        if is_sound(written, &record, self.separator) {
            self.rest = after;
            return Some((record, None));
        }
        let from_here = self.rest.trim_start_matches('\n');
        let (line, rest) = from_here.split_once('\n').unwrap_or((from_here, ""));
        if !std::ptr::eq(rest, after) {
            self.reader = reader(rest, self.separator);
        }
        self.rest = rest;
        Some(mended(line, self.separator))
    }
}

/// Whether the text is what writing these cells would give, each with or without quotes.
fn is_sound(mut written: &str, record: &StringRecord, separator: u8) -> bool {
    record.iter().all(|cell| {
        let rest = match written.starts_with('"') {
            true => written.strip_prefix(&format!("\"{}\"", cell.replace('"', "\"\""))),
            false if cell.trim_start().starts_with('"') => None,
            false => written.strip_prefix(cell),
        };
        rest.map(|rest| written = rest.strip_prefix(separator as char).unwrap_or(rest))
            .is_some()
    })
}

/// One line whose quotes are not as CSV has them: spaced off, part of the text, or left open.
fn mended(line: &str, separator: u8) -> (StringRecord, Option<Remark>) {
    let mark = separator as char;
    let tight = line
        .trim_matches(' ')
        .replace(&format!("{mark} \""), &format!("{mark}\""));
    let tight = tight.replace(&format!("\" {mark}"), &format!("\"{mark}"));
    let record = reader(&tight, separator)
        .into_records()
        .next()
        .and_then(Result::ok);
    if let Some(record) = record.filter(|record| is_sound(&tight, record, separator)) {
        return (record, None);
    }
    let is_open =
        |cell: &str| cell.trim_start().starts_with('"') && cell.matches('"').count() % 2 == 1;
    let flaw = line.split(mark).any(is_open).then(|| {
        remark!(
            "a quote is opened and not closed.",
            "bir tırnak açılmış ve kapatılmamış."
        )
    });
    (line.split(mark).collect(), flaw)
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        loop {
            let (record, flaw) = self.record()?;
            let cells = record.iter().map(|cell| cell.trim_matches(is_blank));
            if cells.clone().all(str::is_empty) {
                continue;
            }
            let is_too_wide = cells
                .clone()
                .skip(self.max_columns)
                .any(|cell| !cell.is_empty());
            return Some(Row {
                number: self.number,
                cells: cells.take(self.max_columns).map(str::to_owned).collect(),
                flaw: flaw.or_else(|| is_too_wide.then(too_wide)),
                is_spaced: record.iter().skip(1).any(|cell| cell.starts_with(' ')),
                ..Row::default()
            });
        }
    }
}

/// With what joined files and old programs leave: a byte-order mark, a space of no width, Ctrl-Z.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}
