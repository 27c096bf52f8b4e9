//! The cells that a chart is drawn from.

use moratus_markdown::language::Language;
use moratus_markdown::model::{Chart, Series, Table, plain_text};
use moratus_writer_common::chart::axes;
use moratus_writer_common::numbers::decimals_for;

use crate::cells::{first_row, readings};
use crate::names::key;
use crate::values::Reading;

/// The first row and column, and the last.
pub type Cells = (u32, u16, u32, u16);

pub struct Binding {
    pub labels: Cells,
    pub series: Vec<Bound>,
}

pub struct Bound {
    /// `None` unless a cell says just what the series is called.
    pub name: Option<(u32, u16)>,
    pub values: Cells,
    /// The cells hold 0.18 where the chart has 18.
    pub is_percent: bool,
}

impl Binding {
    /// Labels go down column A, and each series has a column with its name on top.
    pub fn own(chart: &Chart) -> Binding {
        let last = chart.labels.len() as u32;
        let bound = |column| Bound {
            name: Some((0, column)),
            values: (1, column, last, column),
            is_percent: false,
        };
        Binding {
            labels: (1, 0, last, 0),
            series: (1..=chart.series.len() as u16).map(bound).collect(),
        }
    }

    /// Not so if 0.18 would stand on one axis with numbers that are no percentages.
    pub fn keeps_scale(&self, chart: &Chart) -> bool {
        axes(chart).all(|axis| {
            let mut kinds = axis.series().map(|it| self.series[it.0].is_percent);
            kinds.next().is_none_or(|first| kinds.all(|it| it == first))
        })
    }

    /// If the table has the chart's labels and every one of its values, down its columns or along its rows.
    pub fn find(chart: &Chart, table: &Table, language: &Language) -> Option<Binding> {
        let (width, first, count) = (table.alignments.len(), first_row(table), chart.labels.len());
        let word = |cell: &Vec<_>| key(plain_text(cell).trim());
        let wanted = Vec::from_iter(chart.labels.iter().map(|it| key(it)));
        let start_in = |words: Vec<String>| words.windows(count).position(|it| it == wanted);
        let header = Vec::from_iter(table.header.iter().flatten().map(word));
        let down = (0..width.min(2)).find_map(|column| {
            Some((
                column,
                start_in(table.rows.iter().map(|row| word(&row[column])).collect())?,
            ))
        });
        let along = start_in(header.clone());
        down.map(drop).or(along.map(drop))?;
        let columns = Vec::from_iter((0..width).map(|column| readings(table, column, language)));
        if let Some((labels, start)) = down {
            let cells = |column: usize| {
                (
                    first + start as u32,
                    column as u16,
                    first + (start + count - 1) as u32,
                    column as u16,
                )
            };
            let bound = |series: &Series| {
                let is_named = |column: &usize| header.get(*column) == Some(&key(&series.name));
                let fitting = (0..width).filter_map(|column| {
                    Some((column, scale(series, columns[column][start..].iter())?))
                });
                let (column, is_percent) = fitting.min_by_key(|it| !is_named(&it.0))?;
                Some(Bound {
                    name: is_named(&column).then_some((0, column as u16)),
                    values: cells(column),
                    is_percent,
                })
            };
            return Some(Binding {
                labels: cells(labels),
                series: chart.series.iter().map(bound).collect::<Option<_>>()?,
            });
        }
        let start = along?;
        let cells = |row: u32| (row, start as u16, row, (start + count - 1) as u16);
        let bound = |series: &Series| {
            let is_named = |row: &usize| word(&table.rows[*row][0]) == key(&series.name);
            let fitting = (0..table.rows.len()).filter_map(|row| {
                Some((
                    row,
                    scale(series, columns[start..].iter().map(|it| &it[row]))?,
                ))
            });
            let (row, is_percent) = fitting.min_by_key(|it| !is_named(&it.0))?;
            Some(Bound {
                name: is_named(&row).then_some((first + row as u32, 0)),
                values: cells(first + row as u32),
                is_percent,
            })
        };
        Some(Binding {
            labels: cells(0),
            series: chart.series.iter().map(bound).collect::<Option<_>>()?,
        })
    }
}

/// Whether the cells are percentages, if they hold the series' values to the digits that it gives.
fn scale<'a>(series: &Series, cells: impl Iterator<Item = &'a Reading> + Clone) -> Option<bool> {
    let slack =
        || 0.5001 / 10f64.powi(decimals_for(series.values.iter().flatten().copied()) as i32);
    let mut known = None;
    [false, true].into_iter().find(|is_percent| {
        series
            .values
            .iter()
            .zip(cells.clone())
            .all(|pair| match pair {
                (Some(value), Reading::Number(cell)) if cell.is_percent() == *is_percent => {
                    let gap = (cell.number * if *is_percent { 100.0 } else { 1.0 } - value).abs();
                    gap <= 0.05 * value.abs() && gap <= *known.get_or_insert_with(slack)
                }
                (value, cell) => value.is_none() && cell.value().is_none(),
            })
    })
}
