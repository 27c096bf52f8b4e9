//! How a result is written: with the unit and the decimals of the cells that it comes from.

use std::collections::{BTreeMap, HashMap};

use moratus_markdown::language::Language;
use moratus_writer_common::numbers::decimals_for;
use moratus_writer_xlsx::Reading;
use serde_json::Value;

use super::dimension::{self, Dimension, Kind};
use super::percentages::{has_percent_sign, is_fraction, names_percentage, says};
use super::shown::{Notation, Shown};
use super::{Checked, Grid, Place};

/// Excel's day for 1954, past which a result of dates is a date and not a number of days.
const LEAST_DATE: f64 = 20_000.0;
const YEARS: std::ops::Range<f64> = 1900.0..2200.0;
/// A label with one of these names the currency of its cells.
const CURRENCIES: [&str; 4] = ["$ usd", "€ eur", "£ gbp", "₺ tl try"];

/// The error names a formula that would mislead, and its flaw.
pub fn show(
    grid: &Grid,
    formulas: &BTreeMap<Place, Checked>,
    results: &BTreeMap<Place, Value>,
    language: &Language,
) -> Result<Vec<(Place, Shown)>, (Place, String)> {
    let numbers = Vec::from_iter(
        results
            .iter()
            .filter_map(|(place, it)| Some((*place, it.as_f64()?))),
    );
    let mut known = HashMap::new();
    // A total may stand above the formulas that it adds.
    for (place, number) in numbers.iter().chain(&numbers) {
        let notation = notation(grid, *place, &formulas[place], *number, &known, language)
            .map_err(|flaw| (*place, flaw))?;
        known.insert(*place, notation);
    }
    // Results of one kind line up down a column.
    let kind = |place: &Place, it: &Notation| {
        (
            place.1,
            it.before.clone(),
            it.after.clone(),
            formulas[place].keeps_unit(),
        )
    };
    let mut decimals = HashMap::new();
    for (place, it) in known
        .iter()
        .filter(|it| !formulas[it.0].keeps_unit() && formulas[it.0].decimals.is_none())
    {
        let most: &mut usize = decimals.entry(kind(place, it)).or_default();
        *most = it.decimals.max(*most);
    }
    let shown = |(place, value): (&Place, &Value)| match (
        value.as_f64().zip(known.get(place)),
        value.as_bool(),
    ) {
        (Some((number, it)), _) => {
            let decimals = formulas[place]
                .decimals
                .is_none()
                .then(|| decimals.get(&kind(place, it)))
                .flatten();
            (
                *place,
                Notation {
                    decimals: *decimals.unwrap_or(&it.decimals),
                    ..it.clone()
                }
                .write(number, language),
            )
        }
        (None, Some(truth)) => (
            *place,
            (if truth { "TRUE" } else { "FALSE" }.to_owned(), None),
        ),
        (None, None) => (
            *place,
            (value.as_str().unwrap_or_default().to_owned(), None),
        ),
    };
    Ok(results.iter().map(shown).collect())
}

fn notation(
    grid: &Grid,
    place: Place,
    formula: &Checked,
    number: f64,
    known: &HashMap<Place, Notation>,
    language: &Language,
) -> Result<Notation, String> {
    let cell = |it| known.get(&it).cloned().or_else(|| typed(grid, it));
    let mut dimension = dimension::of(formula, &|it| cell(it).unwrap_or_default().dimension)?;
    // Enough to meet each unit, even in a long range.
    let mut inputs = Vec::from_iter(
        formula
            .cells()
            .filter(|it| {
                it.1 > 0
                    || grid.readings.len() == 1
                    || !formula.has_any("SUMIF SUMIFS AVERAGEIF AVERAGEIFS")
            })
            .take(200)
            .filter_map(cell),
    );
    let is_of_dates = match formula.has_any("VLOOKUP INDEX") {
        true => inputs.iter().any(|it| it.is_date) && !has_number(grid, formula, number),
        false => dimension.has_date,
    };
    inputs.retain(|it| !it.is_date);
    let is_unit = |it: &&Notation| !it.is_percent && it.unit() != ("", "");
    let units = Vec::from_iter(inputs.iter().filter(is_unit));
    let has_one_unit = units.iter().all(|it| it.unit() == units[0].unit());
    let plain = inputs.iter().filter(|it| !it.is_percent);
    let label = format!("{} {}", grid.title(place.1), grid.words((place.0, 0))).to_lowercase();
    let is_ratio = dimension.is_fraction()
        && dimension.kind == Kind::Ratio
        && (units.len() != 1 || inputs.len() == 1)
        && !says(&label, "per başına");
    let is_converted = units
        .first()
        .is_some_and(|it| names_other_currency(&label, &it.dimension.currency));
    let mut notation = match () {
        () if is_of_dates => Notation {
            is_date: number > LEAST_DATE,
            ..Notation::default()
        },
        () if is_converted => Notation::default(),
        () if formula.keeps_unit() && has_one_unit => {
            let model = units
                .first()
                .copied()
                .or(plain.clone().next())
                .or(inputs.first())
                .cloned()
                .unwrap_or_default();
            Notation {
                decimals: inputs
                    .iter()
                    .filter(|it| it.is_percent == model.is_percent)
                    .map(|it| it.decimals)
                    .max()
                    .unwrap_or(0),
                ..model
            }
        }
        () if dimension.is_percentage()
            || (is_ratio
                && (has_percent_sign(&label)
                    || names_percentage(&label, formula, place.1, number, language))) =>
        {
            Notation::percent(language)
        }
        () if !formula.divides
            && has_one_unit
            && !formula.has_any("COUNT COUNTA COUNTIF COUNTIFS RANK MATCH NPER") =>
        {
            Notation {
                decimals: 0,
                ..units.first().copied().cloned().unwrap_or_default()
            }
        }
        () => Notation::default(),
    };
    let written = &grid.table.formulas[&place];
    if !(written.before.is_empty() && written.after.is_empty()) {
        let sign = format!("{}{}", written.before, written.after);
        if dimension.is_percentage() && sign.contains(char::is_alphabetic) && !sign.contains('%') {
            return Err(format!(
                "is a fraction, such as 0.015 for 1.5%. To give it in {}, multiply it",
                sign.trim()
            ));
        }
        // A cell that is passed on keeps its own form.
        let is_percent = (sign.contains('%') || sign == "+") && notation.is_percent
            || sign.contains('%') && is_fraction(&dimension, formula)?;
        if sign.contains('%') {
            dimension = Dimension::percentage(is_percent);
        }
        let decimals = if is_percent == notation.is_percent {
            notation.decimals
        } else {
            0
        };
        let unit = match (written.before.as_str(), written.after.as_str()) {
            ("", "%") => Notation::percent(language),
            ("+", "") => Notation {
                before: format!("+{}", notation.before),
                ..notation
            },
            (before, after) => Notation {
                before: before.to_owned(),
                after: after.to_owned(),
                ..Notation::default()
            },
        };
        notation = Notation {
            is_percent,
            decimals,
            ..unit
        };
    }
    if notation.is_percent {
        dimension = Dimension::percentage(true);
    }
    let shown = number * if notation.is_percent { 100.0 } else { 1.0 };
    let is_share = notation.is_percent || formula.multiplies_by_hundred;
    // Never so few that a small result would read as nothing.
    let enough = (1.0 - shown.abs().log10().floor()).clamp(
        if is_share || shown.abs() >= 1000.0 {
            1.0
        } else {
            2.0
        },
        8.0,
    ) as usize;
    let exact = decimals_for(format!("{shown:.11e}").parse().ok());
    let usual = if is_share && !formula.keeps_unit() {
        enough.min(exact.max(1))
    } else if exact <= 2 {
        exact
    } else {
        enough
    };
    let rounded = formula
        .decimals
        .map(|it| it.saturating_sub(if notation.is_percent { 2 } else { 0 }));
    let decimals = match notation.decimals.max(usual) {
        1 if notation.decimals == 0 && !notation.currency().is_empty() => 2,
        other => other,
    };
    Ok(Notation {
        decimals: rounded.unwrap_or(decimals),
        is_year: is_year(number) && inputs.iter().any(|it| it.is_year),
        dimension: Dimension {
            currency: notation.currency(),
            has_date: notation.is_date,
            ..dimension
        },
        ..notation
    })
}

fn is_year(number: f64) -> bool {
    YEARS.contains(&number) && number.fract() == 0.0
}

/// Whether one of the cells that it reads is that number.
fn has_number(grid: &Grid, formula: &Checked, number: f64) -> bool {
    let mut cells = formula.cells();
    cells.any(|it| matches!(grid.reading(it), Reading::Number(it) if it.number == number))
}

fn names_other_currency(label: &str, own: &str) -> bool {
    let has = |text: &str, names: &str| {
        let mut words = text.split([' ', '(', ')', ',', '/']);
        words.any(|word| names.split(' ').any(|it| it == word))
    };
    let own = own.to_lowercase();
    CURRENCIES.iter().any(|it| has(label, it))
        && !CURRENCIES.iter().any(|it| has(label, it) && has(&own, it))
}

/// That of a cell with no formula.
fn typed(grid: &Grid, place: Place) -> Option<Notation> {
    let value = match grid.reading(place) {
        Reading::Number(value) => value,
        Reading::Date(_) => {
            return Some(Notation {
                is_date: true,
                dimension: Dimension {
                    has_date: true,
                    ..Dimension::of(Kind::Amount)
                },
                ..Notation::default()
            });
        }
        Reading::Ambiguous | Reading::Text => return None,
    };
    let (words, is_digit) = (grid.words(place), |c: char| c.is_ascii_digit());
    let unsigned = |it: &str| it.replace(['+', '-', '−', '–', '(', ')'], "");
    let fraction = value.format.split_once("0.").map_or("", |it| it.1);
    let is_in_points = || {
        [grid.title(place.1), grid.words((place.0, 0))]
            .iter()
            .any(|it| has_percent_sign(it))
    };
    let mut notation = Notation {
        before: unsigned(&words[..words.find(is_digit)?]),
        after: unsigned(&words[words.rfind(is_digit)? + 1..]),
        is_percent: value.is_percent(),
        is_date: false,
        is_year: words.len() == 4 && is_year(value.number),
        decimals: fraction.bytes().take_while(|it| *it == b'0').count(),
        dimension: Dimension::of(Kind::Amount),
    };
    notation.dimension.currency = notation.currency();
    if notation.is_percent || (notation.unit() == ("", "") && is_in_points()) {
        notation.dimension = Dimension::percentage(notation.is_percent);
    }
    Some(notation)
}
