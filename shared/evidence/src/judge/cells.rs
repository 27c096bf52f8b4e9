//! Whether a table's cell is in the row and the column that a claim names.

use super::{Conflict, Fit};
use crate::meaning::terms::Terms;
use crate::meaning::{Label, Mention};
use crate::source::{Grid, Place, Row, Source};

/// What each word of a label that the claim lacks counts against it.
const LACKING: f64 = 0.3;
/// By how much another label must fit better.
const MARGIN: f64 = 0.5;
const MAX_COLUMNS: usize = 200;
const MAX_GRIDS: usize = 50;

/// How well a label fits a claim.
#[derive(Clone, Copy, Default)]
struct Score {
    shared: f64,
    lacking: f64,
    /// What its section adds.
    section: f64,
}

impl Score {
    fn of(label: &Label, claim: &Terms) -> Score {
        let terms = &label.subject.terms;
        let shared = terms.shared(claim);
        Score {
            shared: (shared + label.subject.codes.shared(claim)) as f64,
            lacking: (terms.len() - shared) as f64,
            section: 0.0,
        }
    }

    fn of_row(row: &Row, claim: &Terms) -> Score {
        let more = row
            .section
            .subject
            .terms
            .iter()
            .filter(|it| claim.has(*it) && !row.label.subject.terms.has(*it));
        Score {
            section: more.count() as f64,
            ..Score::of(&row.label, claim)
        }
    }

    fn total(self) -> f64 {
        self.shared + self.section - LACKING * self.lacking.min(5.0)
    }

    fn is_named(self) -> bool {
        self.shared > 0.0 && (self.shared >= self.lacking || self.shared >= 2.0)
    }
}

fn terms_of(figure: &Mention) -> Terms {
    figure.subject.terms.with(&figure.subject.codes)
}

pub fn fit<'a>(
    source: &'a Source,
    figure: &Mention,
    place: &Place,
    grid: &Grid,
    row: usize,
    column: usize,
) -> Fit<'a> {
    let (claim, row, theirs) = (terms_of(figure), &grid.rows[row], &place.mention);
    let cell = |row: &Row, column: usize| {
        let other = &source.places[(*row.cells.get(column)?)?];
        let is_same = other.mention.readings.first().map(|it| it.value)
            == theirs.readings.first().map(|it| it.value);
        (!is_same).then_some(other)
    };
    let beside =
        || (0..row.cells.len().min(MAX_COLUMNS)).filter_map(|it| Some((it, cell(row, it)?)));
    let is_timely = |it: &Place| !figure.period.differs(&it.mention.period);

    let is_other_time = figure.period.differs(&theirs.period);
    if is_other_time {
        let is_other_year = figure.period.is_other_year(&theirs.period);
        let is_dated = |it: &&Place| {
            is_timely(it)
                && if is_other_year {
                    figure.period.shares_year(&it.mention.period)
                } else {
                    figure.period.shares_part(&it.mention.period)
                }
        };
        let above = grid
            .rows
            .iter()
            .take(MAX_COLUMNS)
            .filter(|it| it.label.subject.terms == row.label.subject.terms)
            .filter_map(|it| cell(it, column));
        let rival = beside().map(|it| it.1).chain(above).find(is_dated);
        // A financial year may end early in the next.
        let is_stated =
            figure.period.is_ruled_out_by(&theirs.period) && theirs.period.months & 0b1110 == 0;
        if rival.is_some() || is_stated {
            return Fit::Contradicted(Conflict::Period, rival);
        }
    }

    // The row's own words say nothing about the column, nor the column's about the row.
    let without = |label: &Label| {
        claim
            .iter()
            .filter(|it| !label.subject.terms.has(*it))
            .collect::<Terms>()
    };
    let (own_column, own_row) = (
        Score::of(&grid.columns[column], &claim),
        Score::of_row(row, &claim),
    );
    let for_columns = without(&row.label);
    let of_column = |column: usize, place: &Place| {
        let score = Score::of(&grid.columns[column], &for_columns);
        let period = &place.mention.period;
        let dated = u8::from(figure.period.shares_year(period))
            + u8::from(figure.period.shares_part(period));
        Score {
            shared: score.shared + f64::from(dated),
            ..score
        }
    };
    let columns = beside()
        .filter(|it| is_timely(it.1) && it.1.mention.is_percent() == theirs.is_percent())
        .map(|(at, it)| (of_column(at, it), it));
    let columns = Vec::from_iter(columns);
    let rows = grid
        .rows_near(&claim)
        .filter_map(|it| Some((it, cell(it, column)?)));
    let rows = Vec::from_iter(
        rows.filter(|it| is_timely(it.1) && it.1.mention.is_percent() == theirs.is_percent()),
    );

    let own = of_column(column, place);
    let better = columns
        .iter()
        .filter(|it| it.0.shared > own.shared && it.0.total() >= own.total() + MARGIN);
    if let Some((_, rival)) = better.max_by(|a, b| a.0.total().total_cmp(&b.0.total())) {
        return Fit::Contradicted(Conflict::Subject, Some(rival));
    }
    let for_rows = without(&grid.columns[column]);
    let own = Score::of_row(row, &for_rows);
    let outdoes = |other: &Row| {
        let score = Score::of_row(other, &for_rows);
        // A claim may name two rows, as in "Togg passed Tesla Model Y".
        let is_named_too = own.lacking == 0.0
            && own.shared > 0.0
            && !row.label.is_total
            && row.label.subject.terms.shared(&other.label.subject.terms) == 0;
        let is_named = score.is_named()
            || (own.shared == 0.0
                && score.shared + score.section > own.section
                && other
                    .label
                    .subject
                    .terms
                    .iter()
                    .any(|it| claim.has(it) && grid.count_rows_with(it) == 1));
        is_named && !is_named_too && score.total() >= own.total() + MARGIN
    };
    let total = |it: &&(&Row, &Place)| (Score::of_row(it.0, &claim).total() * 100.0) as i32;
    if let Some((_, rival)) = rows.iter().filter(|it| outdoes(it.0)).max_by_key(total) {
        return Fit::Contradicted(Conflict::Subject, Some(rival));
    }

    let is_row_best = rows.iter().all(|it| {
        Score::of_row(it.0, &claim).total() < own_row.total()
            || !it.1.mention.period.shares_year(&figure.period)
                && theirs.period.shares_year(&figure.period)
    });
    let is_row_dated = row.label.period.shares_year(&figure.period)
        || row.label.period.shares_part(&figure.period);
    let is_row_named =
        (own_row.is_named() && is_row_best) || (is_row_dated && row.label.subject.terms.is_empty());
    let own = of_column(column, place);
    let is_column_named = columns
        .iter()
        .all(|it| it.0.total() < own.total() && own.shared > 0.0);
    if is_row_named && is_column_named && !is_other_time {
        Fit::Confirmed
    } else if own_row.shared + own_row.section + own_column.shared > 0.0
        || figure.period.shares_year(&theirs.period)
    {
        Fit::Unsure
    } else {
        Fit::Unrelated
    }
}

/// The cell that the claim names, if there is just one.
pub fn closest<'a>(source: &'a Source, figure: &Mention) -> Option<&'a Place> {
    let claim = terms_of(figure);
    let cells = source
        .grids
        .iter()
        .take(MAX_GRIDS)
        .filter(|_| figure.is_amount())
        .flat_map(|grid| {
            let row = grid
                .rows_near(&claim)
                .max_by_key(|it| (Score::of_row(it, &claim).total() * 100.0) as i32);
            let cells = row
                .into_iter()
                .flat_map(|it| it.cells.iter().take(MAX_COLUMNS).flatten());
            cells.map(|it| &source.places[*it])
        });
    let mut cells = cells.filter(|it| it.mention.is_percent() == figure.is_percent());
    cells.find(|place| match place.at {
        crate::source::At::Cell { grid, row, column } => matches!(
            fit(source, figure, place, &source.grids[grid], row, column),
            Fit::Confirmed
        ),
        crate::source::At::Sentence(_) => false,
    })
}

/// The amounts of the row that a claim names.
pub fn named_row<'a>(source: &'a Source, figure: &Mention) -> Option<Vec<&'a Place>> {
    let claim = terms_of(figure);
    let rows = source
        .grids
        .iter()
        .take(MAX_GRIDS)
        .flat_map(|it| it.rows_near(&claim))
        .filter(|it| Score::of_row(it, &claim).is_named());
    let row = rows.max_by_key(|it| (Score::of_row(it, &claim).total() * 100.0) as i32)?;
    let places = row.cells.iter().flatten().map(|it| &source.places[*it]);
    Some(
        places
            .filter(|it| it.mention.is_amount() && !it.mention.is_percent())
            .take(6)
            .collect(),
    )
}
