//! Null, as the way to say that a value was not found.

use serde_json::{Value, json};

/// Lets every property be null, at any depth, so that a model need never invent a value.
pub fn with_nulls(schema: &mut Value) {
    for (keyword, value) in schema.as_object_mut().into_iter().flatten() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => {
                for property in properties.values_mut() {
                    with_nulls(property);
                    allow_null(property);
                }
            }
            ("$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(with_nulls)
            }
            ("allOf" | "anyOf" | "prefixItems", Value::Array(all)) => {
                all.iter_mut().for_each(with_nulls)
            }
            ("items", items) => with_nulls(items),
            _ => {}
        }
    }
}

fn allow_null(schema: &mut Value) {
    let binding = ["$ref", "const", "allOf", "oneOf", "not", "if"];
    if binding.iter().any(|keyword| schema.get(keyword).is_some()) {
        *schema = json!({"anyOf": [schema, {"type": "null"}]});
        return;
    }
    if let Some(one) = schema.get_mut("type").filter(|types| types.is_string()) {
        *one = json!([one]);
    }
    let nulls = [
        ("type", json!("null")),
        ("enum", Value::Null),
        ("anyOf", json!({"type": "null"})),
    ];
    for (keyword, null) in nulls {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword)
            && !choices.contains(&null)
        {
            choices.push(null);
        }
    }
}

/// The one type that a schema allows beside null, and the part of it that says so.
pub fn sole_type(schema: &Value) -> Option<(&str, &Value)> {
    fn sole<'a>(mut all: impl Iterator<Item = &'a Value>) -> Option<&'a Value> {
        all.next().filter(|_| all.next().is_none())
    }
    match &schema["type"] {
        Value::String(name) => Some((name, schema)),
        Value::Array(names) => Some((
            sole(names.iter().filter(|it| *it != "null"))?.as_str()?,
            schema,
        )),
        _ => sole_type(sole(
            schema["anyOf"]
                .as_array()?
                .iter()
                .filter(|it| it["type"] != "null"),
        )?),
    }
}
