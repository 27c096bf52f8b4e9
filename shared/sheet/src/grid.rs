//! A workbook's sheets, read as they look: the sheet in view, without its hidden rows.

use std::collections::BTreeMap;
use std::ops::Range;

use moratus_core::text::shorten;

use crate::header::{self, ROWS_SEARCHED, folded};
use crate::item::Typed;
use crate::remark::{Remark, Warnings, listed, remark};
use crate::{
    MAX_COLUMNS, MAX_TEXT_BYTES, Row, Table, bounded, empty, too_many, too_much_text, too_wide,
};

const MAX_NAME_CHARS: usize = 60;

/// One sheet. Rows and columns count from 0.
#[derive(Default)]
pub struct Grid {
    pub name: String,
    /// The workbook opens on it.
    pub is_active: bool,
    pub is_hidden: bool,
    /// It was too large to read to its end.
    pub is_cut: bool,
    /// Only what is filled.
    pub rows: BTreeMap<u32, Vec<GridCell>>,
    /// In order.
    pub hidden_rows: Vec<Range<u32>>,
    /// From a merged cell's first row and column to its last.
    pub merges: BTreeMap<(u32, u32), (u32, u32)>,
}

#[derive(Clone)]
pub struct GridCell {
    pub column: u32,
    pub text: String,
    pub typed: Option<Typed>,
}

pub fn read(
    mut grids: Vec<Grid>,
    named: Option<&str>,
    wanted: &[&str],
    warnings: &mut Warnings,
) -> Result<Table, Remark> {
    grids.retain(|grid| !grid.rows.is_empty());
    let names = |grids: &[Grid]| {
        let shown = grids.iter().filter(|grid| !grid.is_hidden);
        listed(shown.map(|grid| format!("\"{}\"", shorten(&grid.name, MAX_NAME_CHARS))))
    };
    let place = match named {
        None => chosen(&grids, wanted).ok_or_else(empty)?,
        Some(name) => {
            let exact = grids.iter().position(|grid| grid.name == name);
            let alike = || {
                grids
                    .iter()
                    .position(|grid| folded(&grid.name) == folded(name))
            };
            let (name, all) = (shorten(name, MAX_NAME_CHARS), names(&grids));
            exact.or_else(alike).ok_or_else(|| {
                remark!(
                    "No sheet with anything on it is called \"{name}\". The sheets are: {all}.",
                    "\"{name}\" adında dolu bir sayfa yok. Sayfalar: {all}."
                )
            })?
        }
    };
    let grid = grids.remove(place);
    let (name, others) = (shorten(&grid.name, MAX_NAME_CHARS), names(&grids));
    if !others.is_empty() {
        warnings.push((
            "sheets_skipped",
            remark!(
                "The sheet \"{name}\" was read, and not {others}. To read another, give `sheet`.",
                "\"{name}\" sayfası okundu. Okunmayan sayfalar: {others}."
            ),
        ));
    }
    if grid.is_cut {
        return Err(too_many());
    }
    let hidden = grid.rows.keys().filter(|row| grid.hides(**row));
    let (count, rows) = (
        hidden.clone().count(),
        listed(hidden.map(|row| (u64::from(*row) + 1).to_string())),
    );
    if count > 0 {
        warnings.push(("rows_hidden", remark!(
            "Rows that are hidden or filtered out are not run. There are {count} in all: row {rows}.",
            "Gizli ya da filtrelenmiş {count} satır çalıştırılmıyor. Satır numaraları: {rows}."
        )));
    }
    // A long cell that is merged down is there once for each row.
    let mut bytes = 0;
    let rows = bounded(grid.shown_rows().take_while(|row| {
        bytes += row.cells.iter().map(String::len).sum::<usize>();
        bytes <= MAX_TEXT_BYTES
    }))?;
    if bytes > MAX_TEXT_BYTES {
        return Err(too_much_text());
    }
    header::table(without_groups(rows, wanted, warnings), wanted, warnings)
}

/// The wanted columns count first, then being in view, and then coming first.
fn chosen(grids: &[Grid], wanted: &[&str]) -> Option<usize> {
    let rank = |grid: &Grid| {
        let top = without_groups(
            grid.shown_rows().take(ROWS_SEARCHED).collect(),
            wanted,
            &mut Vec::new(),
        );
        (header::find(&top, wanted).is_none(), !grid.is_active)
    };
    let shown = grids.iter().enumerate().filter(|(_, grid)| !grid.is_hidden);
    Some(shown.min_by_key(|(_, grid)| rank(grid))?.0)
}

impl Grid {
    fn hides(&self, row: u32) -> bool {
        let place = self.hidden_rows.partition_point(|rows| rows.end <= row);
        self.hidden_rows
            .get(place)
            .is_some_and(|rows| rows.contains(&row))
    }

    fn shown_rows(&self) -> impl Iterator<Item = Row> {
        // By column: the cell that is merged down, and its last row.
        let mut above = BTreeMap::<u32, (&GridCell, u32)>::new();
        self.rows.iter().filter_map(move |(&at, cells)| {
            above.retain(|_, (_, last)| *last >= at);
            let mut row = Row {
                number: at as usize + 1,
                ..Row::default()
            };
            let is_shown = !self.hides(at);
            for (cell, _) in above.values().filter(|_| is_shown) {
                row.inherited.push(cell.column as usize);
                row.put(cell);
            }
            // Some programs keep a value under a merged cell, where nobody sees it.
            for cell in Vec::from_iter(
                cells
                    .iter()
                    .filter(|cell| !above.contains_key(&cell.column)),
            ) {
                row.put(cell);
                let merge = self.merges.get(&(at, cell.column));
                if let Some(&(bottom, right)) =
                    merge.filter(|_| (cell.column as usize) < MAX_COLUMNS)
                {
                    above.insert(cell.column, (cell, bottom));
                    let columns = cell.column as usize..MAX_COLUMNS.min(right as usize + 1);
                    row.spans.extend((columns.len() > 1).then_some(columns));
                }
            }
            (is_shown && row.own_cells().next().is_some()).then_some(row)
        })
    }
}

impl Row {
    fn put(&mut self, cell: &GridCell) {
        let column = cell.column as usize;
        if column >= MAX_COLUMNS {
            self.flaw = Some(too_wide());
            return;
        }
        self.cells
            .resize(self.cells.len().max(column + 1), String::new());
        self.cells[column].clone_from(&cell.text);
        self.typed.extend(cell.typed.clone().map(|it| (column, it)));
    }

    fn has_own(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|it| !it.is_empty()) && !self.inherited.contains(&column)
    }

    /// Whether each wanted name is in a cell of it that is not merged at all.
    fn names_plainly(&self, wanted: &[&str], lower: &Row) -> bool {
        let is_plain = |column: &usize| {
            !lower.inherited.contains(column) && self.spans.iter().all(|it| it.start != *column)
        };
        let plain = Vec::from_iter(
            (0..self.cells.len())
                .filter(is_plain)
                .map(|it| folded(&self.cells[it])),
        );
        !wanted.is_empty() && wanted.iter().all(|name| plain.contains(&folded(name)))
    }

    /// Whether its cells stand over groups of the lower row's, or else over nothing.
    fn heads(&self, lower: &Row) -> bool {
        let is_group =
            |span: &Range<usize>| span.clone().filter(|at| lower.has_own(*at)).count() > 1;
        let is_free = |column: usize| {
            !self.has_own(column)
                || !lower.has_own(column)
                || self.spans.iter().any(|it| it.start == column)
        };
        self.spans.iter().any(is_group) && (0..self.cells.len()).all(is_free)
    }
}

/// A header of several levels becomes its lowest.
fn without_groups(mut rows: Vec<Row>, wanted: &[&str], warnings: &mut Warnings) -> Vec<Row> {
    let (mut at, mut headings) = (0, Vec::new());
    while at < ROWS_SEARCHED
        && let [upper, lower, ..] = &mut rows[at..]
    {
        let is_lone = upper.own_cells().count() == 1;
        if !upper.heads(lower) || upper.names_plainly(wanted, lower) {
            if !is_lone {
                break;
            }
            at += 1;
            continue;
        }
        let names = lower.cells.clone();
        lower
            .cells
            .resize(names.len().max(upper.cells.len()), String::new());
        for (column, name) in lower.cells.iter_mut().enumerate() {
            let group = upper.spans.iter().find(|it| it.contains(&column));
            match (group, upper.cells.get(column)) {
                (Some(group), _)
                    if !name.is_empty()
                        && !is_lone
                        && names.iter().filter(|it| *it == name).count() > 1 =>
                {
                    *name = format!("{} {name}", upper.cells[group.start]);
                }
                (None, Some(above)) if name.is_empty() => name.clone_from(above),
                _ => {}
            }
        }
        lower.inherited.clear();
        headings.push(upper.number.to_string());
        rows.remove(at);
    }
    let headings = listed(headings);
    if !headings.is_empty() {
        warnings.push((
            "header_guessed",
            remark!(
                "Taken for headings over the columns' names, and not run: row {headings}.",
                "Sütun adlarının üst başlığı sayıldığı için çalıştırılmıyor: satır {headings}."
            ),
        ));
    }
    rows
}
