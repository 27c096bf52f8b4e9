//! How a result is written: with the unit and the decimals of the cells that it comes from.

use std::collections::{BTreeMap, HashMap};

use moratus_core::time::Time;
use moratus_markdown::language::Language;
use moratus_writer_common::numbers::{decimals_for, grouped};
use moratus_writer_xlsx::{Reading, digits_format};
use serde_json::Value;

use super::{Checked, Grid, Place};

/// A header or a row's name with one of these calls for a percentage. A rate or a ratio may be either.
const SHARES: (&str, &str) = (
    "share growth change margin increase yoy cagr",
    "pay payı büyüme değişim marj marjı artış",
);
/// Excel's day for 1954, past which a result of dates is a date and not a number of days.
const LEAST_DATE: f64 = 20_000.0;
const DAYS_TO_1970: f64 = 25_569.0;

#[derive(Clone, Default, PartialEq)]
struct Notation {
    before: String,
    after: String,
    /// It is shown as a hundred times its number.
    is_percent: bool,
    is_date: bool,
    decimals: usize,
}

/// A result's text, and for a number its value and its number format.
type Shown = (String, Option<(f64, String)>);

pub fn show(
    grid: &Grid,
    formulas: &BTreeMap<Place, Checked>,
    results: &BTreeMap<Place, Value>,
    language: &Language,
) -> Vec<(Place, Shown)> {
    let numbers = Vec::from_iter(
        results
            .iter()
            .filter_map(|(place, it)| Some((*place, it.as_f64()?))),
    );
    let mut known = HashMap::new();
    // A total may stand above the formulas that it adds.
    for (place, number) in numbers.iter().chain(&numbers) {
        let notation = notation(grid, *place, &formulas[place], *number, &known, language);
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
    results.iter().map(shown).collect()
}

fn notation(
    grid: &Grid,
    place: Place,
    formula: &Checked,
    number: f64,
    known: &HashMap<Place, Notation>,
    language: &Language,
) -> Notation {
    // Enough to meet each unit, even in a long range.
    let inputs = Vec::from_iter(
        formula
            .cells()
            .filter(|it| {
                it.1 > 0 || grid.readings.len() == 1 || !formula.has_any("SUMIF SUMIFS AVERAGEIF")
            })
            .take(200)
            .filter_map(|it| known.get(&it).cloned().or_else(|| typed(grid, it))),
    );
    let is_unit = |it: &&Notation| !it.is_percent && it.unit() != ("", "");
    let units = Vec::from_iter(inputs.iter().filter(is_unit));
    let has_one_unit = units.iter().all(|it| it.unit() == units[0].unit());
    let plain = inputs.iter().filter(|it| !it.is_percent);
    let label = format!("{} {}", grid.title(place.1), grid.words((place.0, 0))).to_lowercase();
    let says = |list: &str| {
        label
            .split(|c: char| !c.is_alphanumeric())
            .any(|word| list.split(' ').any(|it| it == word))
    };
    let is_fraction = !formula.multiplies_by_hundred
        && (formula.divides
            || formula.has_any("IRR RATE")
            || (!inputs.is_empty() && plain.clone().next().is_none()));
    let is_ratio = is_fraction && (units.len() != 1 || inputs.len() == 1) && !says("per başına");
    let mut notation = match () {
        () if inputs.iter().any(|it| it.is_date) => Notation {
            is_date: number > LEAST_DATE,
            ..Notation::default()
        },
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
        () if is_ratio
            && (label.contains('%')
                || says(language.word(SHARES.0, SHARES.1))
                || formula.has_any("IRR RATE")) =>
        {
            Notation::percent(language)
        }
        () if !formula.divides
            && has_one_unit
            && !formula.has_any("COUNT COUNTA COUNTIF COUNTIFS RANK MATCH") =>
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
        let is_percent =
            is_fraction && format!("{}{}", written.before, written.after).contains('%');
        let decimals = if is_percent == notation.is_percent {
            notation.decimals
        } else {
            0
        };
        let unit = match (written.before.as_str(), written.after.as_str()) {
            ("", "%") => Notation::percent(language),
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
    let shown = number * if notation.is_percent { 100.0 } else { 1.0 };
    let is_share = notation.is_percent || formula.multiplies_by_hundred;
    // Never so few that a small result would read as nothing.
    let enough = (if is_share { 0.0 } else { 1.0 } - shown.abs().log10().floor()).clamp(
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
    Notation {
        decimals: rounded.unwrap_or(notation.decimals.max(usual)),
        ..notation
    }
}

/// That of a cell with no formula.
fn typed(grid: &Grid, place: Place) -> Option<Notation> {
    let value = match grid.reading(place) {
        Reading::Number(value) => value,
        Reading::Date(_) => {
            return Some(Notation {
                is_date: true,
                ..Notation::default()
            });
        }
        Reading::Ambiguous | Reading::Text => return None,
    };
    let (words, is_digit) = (grid.words(place), |c: char| c.is_ascii_digit());
    let unsigned = |it: &str| it.replace(['+', '-', '−', '–', '(', ')'], "");
    let fraction = value.format.split_once("0.").map_or("", |it| it.1);
    Some(Notation {
        before: unsigned(&words[..words.find(is_digit)?]),
        after: unsigned(&words[words.rfind(is_digit)? + 1..]),
        is_percent: value.is_percent(),
        is_date: false,
        decimals: fraction.bytes().take_while(|it| *it == b'0').count(),
    })
}

impl Notation {
    fn percent(language: &Language) -> Notation {
        Notation {
            before: language.word("", "%").to_owned(),
            after: language.word("%", "").to_owned(),
            is_percent: true,
            ..Notation::default()
        }
    }

    fn unit(&self) -> (&str, &str) {
        (self.before.trim(), self.after.trim())
    }

    fn write(&self, number: f64, language: &Language) -> Shown {
        if self.is_date {
            let time = Time(((number - DAYS_TO_1970).max(0.0) * 86_400_000.0) as _);
            return (
                time.to_string().chars().take(10).collect(),
                Some((number, "yyyy\\-mm\\-dd".to_owned())),
            );
        }
        // A spreadsheet rounds a half away from zero, and from 15 digits.
        let scaled =
            number * 10f64.powi(self.decimals as i32 + if self.is_percent { 2 } else { 0 });
        let rounded = format!("{scaled:.14e}").parse().unwrap_or(scaled).round()
            / 10f64.powi(self.decimals as i32);
        let text = format!(
            "{}{}{}{}",
            if rounded < 0.0 { "-" } else { "" },
            self.before,
            grouped(rounded.abs(), self.decimals, language),
            self.after
        );
        let literal = |unit: &str| match unit {
            "" => String::new(),
            _ if self.is_percent && unit.trim() == "%" => unit.replace(' ', "\\ "),
            _ if self.is_percent => format!("\"{}\"", unit.replacen('%', "\"%\"", 1)),
            _ => format!("\"{unit}\""),
        };
        (
            text,
            Some((
                number,
                format!(
                    "{}{}{}",
                    literal(&self.before),
                    digits_format(true, self.decimals),
                    literal(&self.after)
                ),
            )),
        )
    }
}
