//! Tables that have rules: a full grid, or only a few level ones.

use kurbo::Rect;

use super::bands::{self, Band};
use super::frames::{self, Frame};
use super::sheet::Sheet;
use super::{Artwork, Found, fit};
use crate::pdf::geometry::{bounds, sort_by, x_overlap, y_overlap};
use crate::pdf::lines::{self, Line};
use crate::pdf::words::Word;

/// Returns the tables, and the words that are in none.
pub fn find<'a>(words: &'a [Word], art: &Artwork) -> (Vec<Found>, Vec<&'a Word>) {
    let (mut tables, mut free) = (Vec::<Found>::new(), Vec::from_iter(words));
    sort_by(&mut free, |word| word.rect.center().y);
    for frame in frames::of(&art.rules) {
        for (area, is_grid) in candidates(&frame, &free, &tables, art) {
            if let Some(table) = table(area, is_grid, &free, art) {
                free.retain(|word| !is_in(word, table.area));
                tables.push(table);
            }
        }
    }
    (tables, free)
}

fn is_in(word: &Word, area: Rect) -> bool {
    (area.y0..area.y1).contains(&word.rect.center().y) && x_overlap(word.rect, area) > 0.0
}

fn lines_in<'a>(free: &[&'a Word], area: Rect) -> Vec<Line<'a>> {
    let after = |y: f64| free.partition_point(|word| word.rect.center().y < y);
    lines::of(
        free[after(area.y0)..after(area.y1)]
            .iter()
            .copied()
            .filter(|word| is_in(word, area)),
    )
}

/// Each run of bands that look like a table's, and whether it is all a grid. If a run
/// is no table, the grids in it may still be.
fn candidates(frame: &Frame, free: &[&Word], tables: &[Found], art: &Artwork) -> Vec<(Rect, bool)> {
    let band = |cuts: &[f64]| {
        let area = Rect::new(frame.left, cuts[0], frame.right, cuts[1]);
        let lines = lines_in(free, area);
        let is_taken =
            |table: &Found| x_overlap(table.area, area) > 0.0 && y_overlap(table.area, area) > 3.0;
        match bands::judge(area, &lines, &art.rules) {
            Band::Grid => (area, Band::Grid, lines.is_empty()),
            _ if tables.iter().any(is_taken) => (area, Band::Other, false),
            band => (area, band, lines.is_empty()),
        }
    };
    let bands = Vec::from_iter(frame.cuts.windows(2).map(band));
    let candidate = |run: &[(Rect, Band, bool)]| {
        let counts = |(_, band, is_empty): &(Rect, Band, bool)| *band != Band::Filler && !is_empty;
        let run = &run[run.iter().position(counts)?..=run.iter().rposition(counts)?];
        let area = bounds(run.iter().map(|(area, ..)| *area));
        let share = |wanted: &dyn Fn(Band, bool) -> bool| {
            let chosen = run
                .iter()
                .filter(|(_, band, is_empty)| wanted(*band, *is_empty));
            chosen.map(|(area, ..)| area.height()).sum::<f64>() / area.height()
        };
        // A chart's grid has labels in few of its bands.
        (share(&|_, is_empty| is_empty) < 0.4)
            .then(|| (area, share(&|band, _| band == Band::Rows) == 0.0))
    };
    let runs = bands.split(|(_, band, _)| *band == Band::Other);
    let grids = bands.split(|(_, band, _)| matches!(band, Band::Other | Band::Rows));
    let mut candidates = Vec::from_iter(runs.filter_map(candidate));
    let alone = Vec::from_iter(
        grids
            .filter_map(candidate)
            .filter(|grid| !candidates.contains(grid)),
    );
    candidates.extend(alone);
    candidates
}

fn table(area: Rect, is_grid: bool, free: &[&Word], art: &Artwork) -> Option<Found> {
    let inner = Sheet::new(&lines_in(free, area), area, &art.rules)?;
    let whole = grown(&inner, is_grid, free, art);
    let sheet = match whole == area {
        true => inner,
        false => Sheet::new(&lines_in(free, whole), whole, &art.rules)?,
    };
    if fit::is_prose(&sheet)
        || art.is_chart(whole)
        || !is_grid && (!fit::is_aligned(&sheet) || art.has_bars(whole))
    {
        return None;
    }
    let table = sheet.into_table();
    match table.wide_rows() {
        1 if is_grid && table.rows.len() == 1 => table.into_fragment(&lines_in(free, whole)),
        0 | 1 => None,
        4.. if is_grid => (table.fullness() > 0.15).then_some(table),
        _ => (table.fullness() > 0.4).then_some(table),
    }
}

/// With the header above the first rule, the rows below the last, and labels left of the grid.
fn grown(sheet: &Sheet, is_grid: bool, free: &[&Word], art: &Artwork) -> Rect {
    const REACH: f64 = 800.0;
    let mut area = sheet.area;
    let is_within = |line: &Line| {
        line.rect.x0 > sheet.area.x0 - line.size && line.rect.x1 < sheet.area.x1 + line.size
    };
    let above = lines_in(
        free,
        Rect::new(area.x0, area.y0 - REACH / 8.0, area.x1, area.y0),
    );
    let mut ceiling = area.y0;
    for line in above.iter().rev() {
        let cells = bands::cells(line, &art.rules);
        let reach = if cells.len() > 1 { 1.6 } else { 1.0 } * line.size;
        if ceiling - line.rect.y1 > reach || !is_within(line) || bands::is_caption(line) {
            break;
        }
        // The heading of the first rows may stand between them and the header.
        let is_label = cells.len() == 1 && line.rect.x1 < sheet.columns[0].right;
        if fit::above(sheet, &cells) {
            area.y0 = line.rect.y0;
        } else if !is_label || ceiling < area.y0 || sheet.is_gridded() {
            break;
        }
        ceiling = line.rect.y0;
    }
    let below = lines_in(free, Rect::new(area.x0, area.y1, area.x1, area.y1 + REACH));
    let mut floor = area.y1;
    for line in &below {
        let cells = bands::cells(line, &art.rules);
        let is_open = !is_grid && sheet.lines.len() < 6 && bands::is_record(&cells)
            || floor > sheet.area.y1 && bands::is_record(&cells);
        let reach = if is_open {
            bands::MAX_BLANK
        } else if is_grid {
            0.7
        } else {
            1.6
        } * line.size;
        if line.rect.y0 - floor > reach
            || !is_within(line)
            || bands::is_caption(line)
            || !fit::inside(sheet, &cells)
        {
            break;
        }
        floor = line.rect.y1;
        if cells.iter().skip(1).any(Line::is_number) {
            area.y1 = floor;
        } else if is_grid || cells.len() > 1 {
            break;
        }
    }
    let beside = lines_in(free, Rect::new(area.x0 - REACH, area.y0, area.x0, area.y1));
    let labels = Vec::from_iter(
        beside
            .iter()
            .filter_map(|line| line.phrases(&art.rules).pop()),
    );
    if fit::on_the_left(sheet, &labels) {
        area.x0 = bounds(labels.iter().map(|label| label.rect)).x0;
    }
    area
}
