//! Mends the slips of small models, but only where a value has exactly one reading.
//!
//! Nothing is ever invented: what cannot be mended is left for the schema to refuse.

use moratus_core::json::parse;
use serde_json::{Map, Value};

use crate::sole_type;

/// Above this a float no longer says which integer was meant.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;

pub fn mend(value: &mut Value, schema: &Value) {
    let (wanted, schema) = sole_type(schema).unwrap_or(("", schema));
    if let Some(mended) = reading(value, wanted, schema) {
        *value = mended;
    }
    match value {
        Value::Object(fields) => mend_fields(fields, schema),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| mend(item, &schema["items"])),
        Value::String(text) => {
            if let Some(choice) = only_choice(text, schema) {
                *text = choice.to_owned();
            }
        }
        _ => {}
    }
}

/// The value as the type that is wanted, where it is another type that plainly means the same.
fn reading(value: &Value, wanted: &str, schema: &Value) -> Option<Value> {
    let parsed = || parse(value.as_str()?.as_bytes()).ok();
    match (wanted, value) {
        ("integer", Value::String(_)) => whole(&parsed()?),
        ("integer", Value::Number(number)) if number.is_f64() => whole(value),
        ("number", Value::String(_)) => parsed().filter(Value::is_number),
        ("boolean", Value::String(_)) => parsed().filter(Value::is_boolean),
        ("object", Value::String(_)) => parsed().filter(Value::is_object),
        ("array", Value::String(text)) if text.trim_start().starts_with('[') => parsed(),
        ("array", Value::String(_)) if schema["items"]["type"] == "string" => {
            Some(Value::Array(vec![value.clone()]))
        }
        ("array", Value::Object(_)) if schema["items"]["type"] == "object" => {
            Some(Value::Array(vec![value.clone()]))
        }
        _ => None,
    }
}

fn whole(value: &Value) -> Option<Value> {
    let number = value.as_f64()?;
    (number.fract() == 0.0 && number.abs() < MAX_EXACT_INTEGER).then(|| (number as i64).into())
}

fn mend_fields(fields: &mut Map<String, Value>, schema: &Value) {
    let required = schema["required"].as_array();
    fields.retain(|name, value| {
        let field = &schema["properties"][name];
        let is_optional = !required.is_some_and(|names| names.iter().any(|other| other == name));
        let forbids_null = field["type"]
            .as_str()
            .is_some_and(|wanted| wanted != "null");
        mend(value, field);
        !(value.is_null() && is_optional && forbids_null)
    });
}

/// The one allowed value that differs from this text only in letter case.
fn only_choice<'a>(text: &str, schema: &'a Value) -> Option<&'a str> {
    let choices = schema["enum"].as_array()?.iter().filter_map(Value::as_str);
    let mut matches = choices.filter(|choice| choice.eq_ignore_ascii_case(text));
    matches.next().filter(|_| matches.next().is_none())
}
