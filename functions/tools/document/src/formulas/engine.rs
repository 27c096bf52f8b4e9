//! The spreadsheet engine. A long chain of formulas can overflow its stack, so it runs in a child process.

use std::time::Duration;

use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;
use ironcalc_base::types::CellType;
use moratus_child::{Limits, ask_once};
use moratus_core::problem::{Code, Problem};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::runtime::Handle;

use super::Place;

const ARGUMENT: &str = "--formulas";
const LIMITS: Limits = Limits {
    time: Duration::from_secs(30),
    memory_bytes: 480 << 20,
};

#[derive(Serialize, Deserialize)]
pub struct Sheet {
    /// Numbers and texts, from the header down.
    pub rows: Vec<Vec<Value>>,
    pub formulas: Vec<(Place, String)>,
}

/// For each formula a number, a text or a truth value, or else what follows its name.
type Values = Vec<Result<Value, String>>;

pub fn evaluate(sheets: Vec<Sheet>) -> Result<Vec<Values>, Problem> {
    let body = serde_json::to_vec(&sheets).unwrap_or_default();
    match Handle::current().block_on(ask_once(ARGUMENT, LIMITS, &(), &body)) {
        Ok(Ok((values, _))) => Ok(values),
        Ok(Err(_)) => Err(Problem::new(
            Code::TooLarge,
            "The formulas take too long, or depend on each other too deeply.",
        )),
        Err(_) => Err(Problem::new(
            Code::Internal,
            "The formulas could not be worked out.",
        )),
    }
}

/// A program that hosts the tool calls this first. In a child, it does not return.
pub fn serve_if_asked() {
    if moratus_child::is_started_for(ARGUMENT) {
        moratus_child::serve(|(), body| {
            let sheets: Vec<Sheet> = serde_json::from_slice(&body).unwrap_or_default();
            let values = |sheet: &Sheet| {
                values(sheet).unwrap_or_else(|_| {
                    vec![Err("cannot be worked out".to_owned()); sheet.formulas.len()]
                })
            };
            (Vec::from_iter(sheets.iter().map(values)), Vec::new())
        });
    }
}

fn values(sheet: &Sheet) -> Result<Values, String> {
    let mut model = Model::new_empty("", "en", "UTC", "en")?;
    for (row, cells) in (1..).zip(&sheet.rows) {
        for (column, cell) in (1..).zip(cells) {
            match (cell.as_f64(), cell.as_str()) {
                (Some(number), _) => model.update_cell_with_number(0, row, column, number)?,
                (_, Some(text)) if !text.is_empty() => {
                    model.update_cell_with_text(0, row, column, text)?
                }
                _ => {}
            }
        }
    }
    let at = |(row, column): Place| (row as i32 + 2, column as i32 + 1);
    for (place, formula) in &sheet.formulas {
        // Outside brackets, the parser stops at what it cannot read and gives the value so far.
        model.update_cell_with_formula(0, at(*place).0, at(*place).1, format!("=({formula})"))?;
    }
    model.evaluate();
    let value = |(row, column)| match model.get_cell_value_by_index(0, row, column)? {
        CellValue::Number(number) if number.is_finite() => Ok(number.into()),
        CellValue::Boolean(truth) => Ok(truth.into()),
        CellValue::String(code) if model.get_cell_type(0, row, column)? == CellType::ErrorValue => {
            Err(match code.as_str() {
                "#DIV/0!" => "divides by zero".to_owned(),
                "#CIRC!" => "depends on its own value".to_owned(),
                "#VALUE!" => "calculates with text".to_owned(),
                "#ERROR!" => {
                    "cannot be read, or a function has the wrong number of arguments".to_owned()
                }
                _ => format!("gives {code}"),
            })
        }
        CellValue::String(text) => Ok(text.into()),
        CellValue::Number(_) | CellValue::None => Err("gives no value".to_owned()),
    };
    Ok(sheet.formulas.iter().map(|it| value(at(it.0))).collect())
}
