//! SQL functions that work as a spreadsheet's do, in place of SQLite's own or beside them.

use rusqlite::functions::{Aggregate, Context, FunctionFlags, WindowAggregate};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use crate::letters::{compare, is_like};
use crate::stored::{json, json_number};

type Math = fn(f64) -> f64;

const MATH: [(&str, Math); 7] = [
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("sqrt", f64::sqrt),
    ("ln", f64::ln),
    ("log10", f64::log10),
    ("exp", f64::exp),
];

pub fn add_to(database: &Connection) -> Result<()> {
    let pure = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    database.create_collation("folded", compare)?;
    for (name, sum) in [
        ("sum", Sum::Plain),
        ("total", Sum::Total),
        ("avg", Sum::Mean),
    ] {
        database.create_window_function(name, 1, pure, sum)?;
    }
    database.create_aggregate_function("median", 1, pure, Median)?;
    for (name, function) in MATH {
        database.create_scalar_function(name, 1, pure, move |call| {
            Ok(value(number(call, 0)?.map(function)))
        })?;
    }
    for name in ["pow", "power"] {
        database.create_scalar_function(name, 2, pure, |call| {
            Ok(value(
                number(call, 0)?
                    .zip(number(call, 1)?)
                    .map(|(base, power)| base.powf(power)),
            ))
        })?;
    }
    database.create_scalar_function("round", 1, pure, round)?;
    database.create_scalar_function("round", 2, pure, round)?;
    database.create_scalar_function("like", 2, pure, like)?;
    database.create_scalar_function("like", 3, pure, like)?;
    database.create_scalar_function("upper", 1, pure, |call| {
        Ok(text(call, 0).map(|it| it.to_uppercase()))
    })?;
    database.create_scalar_function("lower", 1, pure, |call| {
        Ok(text(call, 0).map(|it| it.replace('İ', "i").to_lowercase()))
    })
}

/// SQLite would take whatever number a text starts with, or zero.
fn number(call: &Context, at: usize) -> Result<Option<f64>> {
    match call.get_raw(at) {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(whole) => Ok(Some(whole as f64)),
        ValueRef::Real(number) => Ok(Some(number)),
        other => {
            let digits = other.as_str().ok().and_then(|it| it.parse::<i64>().ok());
            let refusal = || {
                Error::UserFunctionError(
                    format!(
                        "{} is text, and no number to calculate with",
                        json(other, 60)
                    )
                    .into(),
                )
            };
            digits.map(|it| Some(it as f64)).ok_or_else(refusal)
        }
    }
}

fn text(call: &Context, at: usize) -> Option<String> {
    match call.get_raw(at) {
        ValueRef::Null => None,
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            Some(String::from_utf8_lossy(bytes).into_owned())
        }
        number => Some(json(number, 0).to_string()),
    }
}

fn value(number: Option<f64>) -> Value {
    match number {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => Value::Integer(whole as i64),
        number => number.into(),
    }
}

/// 2.675 is stored as a little less, and still rounds up.
fn round(call: &Context) -> Result<Value> {
    let digits = if call.len() > 1 {
        number(call, 1)?
    } else {
        None
    };
    let scale = 10_f64.powi(digits.unwrap_or(0.0).clamp(-15.0, 15.0) as i32);
    let shifted = number(call, 0)?.and_then(|it| json_number(it * scale).as_f64());
    Ok(value(shifted.map(|it| it.round() / scale)))
}

fn like(call: &Context) -> Result<Option<bool>> {
    let escape = if call.len() > 2 { text(call, 2) } else { None };
    let escape = escape.and_then(|it| it.chars().next());
    Ok(text(call, 0)
        .zip(text(call, 1))
        .map(|(pattern, text)| is_like(&pattern, &text, escape)))
}

enum Sum {
    Plain,
    Total,
    Mean,
}

/// Neumaier's sum, which keeps what each addition rounds away.
#[derive(Default)]
struct Running {
    sum: f64,
    lost: f64,
    count: f64,
}

impl Running {
    fn add(&mut self, number: Option<f64>, sign: f64) {
        if let Some(number) = number.map(|it| it * sign) {
            let (large, small) = if self.sum.abs() >= number.abs() {
                (self.sum, number)
            } else {
                (number, self.sum)
            };
            self.sum += number;
            self.lost += (large - self.sum) + small;
            self.count += sign;
        }
    }
}

impl Aggregate<Running, Value> for Sum {
    fn init(&self, _: &mut Context) -> Result<Running> {
        Ok(Running::default())
    }

    fn step(&self, call: &mut Context, running: &mut Running) -> Result<()> {
        number(call, 0).map(|number| running.add(number, 1.0))
    }

    fn finalize(&self, _: &mut Context, mut running: Option<Running>) -> Result<Value> {
        self.value(running.as_mut())
    }
}

impl WindowAggregate<Running, Value> for Sum {
    fn value(&self, running: Option<&mut Running>) -> Result<Value> {
        let sum = running
            .filter(|it| it.count > 0.0)
            .map(|it| (it.sum + it.lost, it.count));
        Ok(value(match self {
            Sum::Plain => sum.map(|(sum, _)| sum),
            Sum::Total => Some(sum.map_or(0.0, |(sum, _)| sum)),
            Sum::Mean => sum.map(|(sum, count)| sum / count),
        }))
    }

    fn inverse(&self, call: &mut Context, running: &mut Running) -> Result<()> {
        number(call, 0).map(|number| running.add(number, -1.0))
    }
}

struct Median;

impl Aggregate<Vec<f64>, Value> for Median {
    fn init(&self, _: &mut Context) -> Result<Vec<f64>> {
        Ok(Vec::new())
    }

    fn step(&self, call: &mut Context, numbers: &mut Vec<f64>) -> Result<()> {
        number(call, 0).map(|number| numbers.extend(number))
    }

    fn finalize(&self, _: &mut Context, numbers: Option<Vec<f64>>) -> Result<Value> {
        let mut numbers = numbers.unwrap_or_default();
        numbers.sort_by(f64::total_cmp);
        let upper = numbers.get(numbers.len() / 2);
        Ok(value(upper.map(|upper| {
            upper.midpoint(numbers[(numbers.len() - 1) / 2])
        })))
    }
}
