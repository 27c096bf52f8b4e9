//! Which lines of a table's body make one row.

use super::sheet::{Part, Sheet, SheetLine};
use crate::pdf::geometry::median;
use crate::pdf::lines::is_bullet;

pub type Row<'s, 'a> = &'s [SheetLine<'a>];

pub fn of<'s, 'a>(sheet: &Sheet, body: &'s [SheetLine<'a>]) -> Vec<Row<'s, 'a>> {
    let bands = Vec::from_iter(body.chunk_by(|_, line| !line.is_ruled()));
    let longest = bands.iter().map(|band| band.len()).max().unwrap_or(0);
    let rules_each_row = match sheet.is_gridded() {
        true => bands.len() > 1 || body.len() <= 3,
        false => bands.len() > 2 && longest * 3 <= body.len() * 2,
    };
    let pitches = body
        .windows(2)
        .filter(|pair| pair[1].has_values() && pair[1].at(0).is_some());
    let pitch = median(pitches.map(|pair| pair[1].baseline - pair[0].baseline));
    let rows = Rows { sheet, pitch };
    let has_several_rows =
        |band: Row| has_several_records(band) || band.len() * 2 > body.len() && is_list(band);
    let split = |band: Row<'s, 'a>| match rules_each_row && !has_several_rows(band) {
        true => vec![band],
        false => rows.split(band),
    };
    bands.into_iter().flat_map(split).collect()
}

/// A rule after every fifth row, or none but around the body.
fn has_several_records(band: &[SheetLine]) -> bool {
    let is_record = |line: &&SheetLine| {
        line.values()
            .any(|value| line.parts[0].columns.end <= value.columns.start)
    };
    let records = Vec::from_iter(band.iter().filter(is_record));
    let has_label = |line: &SheetLine| {
        line.at(0)
            .is_some_and(|label| !label.phrase.starts_in_lower_case())
            || !line.parts[0].is_number && !line.parts[0].phrase.starts_in_lower_case()
    };
    let labels = records.iter().filter(|line| has_label(line)).count();
    let figures = band.iter().filter(|line| line.values().count() > 1).count();
    records
        .windows(2)
        .any(|pair| share_a_column(pair[0], pair[1]))
        && (labels > 1 || figures > 2)
}

/// Most of its lines begin a new text in each of their cells.
fn is_list(band: &[SheetLine]) -> bool {
    let begins =
        |part: &Part| !part.phrase.starts_in_lower_case() && !is_bullet(&part.phrase.words[0].text);
    let entries = band
        .iter()
        .filter(|line| line.at(0).is_some() && !line.is_label() && line.parts.iter().all(begins));
    entries.count() * 5 >= band.len().max(5) * 3
}

fn share_a_column(a: &SheetLine, b: &SheetLine) -> bool {
    a.values().any(|value| {
        b.at(value.columns.start)
            .is_some_and(|other| other.is_number)
    })
}

fn is_aside(part: &Part) -> bool {
    part.phrase.words[0].text.starts_with('(')
}

/// Such as `million`, and not `n/a`.
fn is_unit(part: &Part) -> bool {
    part.phrase.starts_in_lower_case()
        && part
            .phrase
            .text()
            .chars()
            .filter(|c| c.is_alphabetic())
            .count()
            > 3
}

struct Rows<'s, 'a> {
    sheet: &'s Sheet<'a>,
    /// The usual distance of a row of figures from the line above it.
    pitch: Option<f64>,
}

impl Rows<'_, '_> {
    fn split<'s, 'a>(&self, band: Row<'s, 'a>) -> Vec<Row<'s, 'a>> {
        let (mut rows, mut start) = (Vec::new(), 0);
        for index in 1..band.len() {
            if !self.goes_on(
                &band[start.max(index.saturating_sub(30))..index],
                &band[index],
                band.get(index + 1),
            ) {
                rows.push(&band[start..index]);
                start = index;
            }
        }
        rows.push(&band[start..]);
        rows
    }

    fn goes_on(&self, row: &[SheetLine], line: &SheetLine, next: Option<&SheetLine>) -> bool {
        let above = &row[row.len() - 1];
        let distance = line.baseline - above.baseline;
        if row.iter().any(|earlier| share_a_column(earlier, line)) {
            return false;
        }
        // Cells that are centred in their row stand half a line apart.
        if distance < 0.8 * line.size {
            return true;
        }
        let begins_centred_row =
            next.is_some_and(|next| next.baseline - line.baseline < 0.8 * line.size);
        if distance > 1.7 * line.size
            || begins_centred_row && row.iter().any(|line| line.parts.len() > 1)
        {
            return false;
        }
        let has_figures = row.iter().any(SheetLine::has_values);
        let cell_above = |column: usize| row.iter().rev().find_map(|line| line.at(column));
        let extends_its_cell = |part: &Part| match cell_above(part.columns.start) {
            Some(cell) if cell.is_number => is_aside(part) || is_unit(part),
            Some(cell) => !part.is_number || cell.phrase.words.len() > 1,
            None => !(part.is_number && has_figures),
        };
        let mut cells = line.parts.iter().filter(|part| part.columns.start > 0);
        let cells_go_on = cells.all(extends_its_cell);
        match (cell_above(0), line.at(0)) {
            (Some(label), Some(more)) if line.is_label() || row.iter().all(SheetLine::is_label) => {
                self.wraps(label, more, distance, line.is_label(), next)
            }
            (Some(label), Some(more)) => {
                let is_sentence = !label.phrase.starts_in_lower_case() && !line.has_values();
                cells_go_on
                    && more.phrase.starts_in_lower_case()
                    && (is_sentence
                        || !has_figures
                            && self.is_full(label, more)
                            && label.phrase.words.len() > 1)
            }
            (None, Some(_)) => !has_figures && line.is_label(),
            (_, None) => {
                let first = &line.parts[0];
                let is_flush = cell_above(first.columns.start)
                    .is_some_and(|cell| (cell.phrase.rect.x0 - first.phrase.rect.x0).abs() < 1.0);
                let is_heading = line.parts.len() == 1 && first.columns.len() > 1 && !is_flush;
                cells_go_on && !is_heading
            }
        }
    }

    /// The next line's first word had no room on this one.
    fn is_full(&self, above: &Part, part: &Part) -> bool {
        let column = &self.sheet.columns[above.columns.end - 1];
        above.phrase.rect.x1 + part.phrase.words[0].rect.width() + 0.3 * part.phrase.size
            > column.to
    }

    /// Whether a label goes on in the next line. One of the two lines has nothing else.
    fn wraps(
        &self,
        above: &Part,
        part: &Part,
        distance: f64,
        is_last_bare: bool,
        next: Option<&SheetLine>,
    ) -> bool {
        let (first, second) = (&above.phrase, &part.phrase);
        let text = first.text();
        if first.font() != second.font() && !second.starts_in_lower_case()
            || text.ends_with(':')
            || is_bullet(&second.words[0].text)
        {
            return false;
        }
        let is_unfinished =
            text.ends_with([',', '-', '/', '&']) || second.starts_in_lower_case() || is_aside(part);
        let is_tight = self.pitch.is_some_and(|pitch| distance < 0.88 * pitch);
        let indent = second.rect.x0 - first.rect.x0;
        // A heading is followed by more rows at the same indent, and a wrapped label is not.
        let next_label = next
            .and_then(|next| next.at(0))
            .map(|next| next.phrase.rect.x0 - second.rect.x0);
        let hangs = indent > 0.3 * first.size && next_label.is_none_or(|shift| shift < -1.0);
        let is_long = self.is_full(above, part) && first.words.len() > 1;
        is_unfinished
            || is_long
                && (is_tight || hangs || !is_last_bare && indent.abs() < 1.0 && first.is_prose())
    }
}
