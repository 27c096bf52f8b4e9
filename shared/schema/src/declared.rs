//! An app's schema as a model is shown it. Providers refuse a whole request over one odd tool, so
//! this keeps to what they all take. The gate still checks against the original.

use std::collections::{HashMap, HashSet};

use deunicode::deunicode;
use serde_json::{Map, Value, json};

use crate::inline::{inlined, parts};

const MAX_KEY_CHARS: usize = 64;

pub fn declared(schema: &Value) -> Value {
    let (schema, mut properties, mut required) = flattened(schema);
    let odd = properties.iter().filter(|(key, _)| !is_plain_key(key));
    let odd: Map<_, _> = odd
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    properties.retain(|key, _| is_plain_key(key));
    required.retain(|key| properties.contains_key(key));
    let mut root = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        root["required"] = required.into();
    }
    if !odd.is_empty() {
        root["description"] = format!("It also takes these properties: {}", json!(odd)).into();
    } else if let Some(others) = schema.get("additionalProperties") {
        root["additionalProperties"] = others.clone();
    }
    root
}

/// A result's properties are often named in the user's language, which providers refuse as keys.
/// Each such one is declared under an alias, and [`without_aliases`] gives its name back.
pub fn declared_with_aliases(schema: &Value) -> Value {
    let (schema, properties, required) = flattened(schema);
    let aliases = aliases(&properties);
    let alias = |key: String| aliases.get(&key).cloned().unwrap_or(key);
    let properties = properties.into_iter().map(|(key, mut property)| {
        if aliases.contains_key(&key) && property.is_object() {
            let said = property["description"].as_str().unwrap_or_default();
            property["description"] = format!("{key}. {said}").trim_end().into();
        }
        (alias(key), property)
    });
    let mut root = json!({"properties": Map::from_iter(properties)});
    root["required"] = required.into_iter().map(alias).collect();
    if let Some(others) = schema.get("additionalProperties") {
        root["additionalProperties"] = others.clone();
    }
    declared(&root)
}

pub fn without_aliases(schema: &Value, arguments: Map<String, Value>) -> Map<String, Value> {
    let aliases = aliases(&properties_of(schema));
    let keys = HashMap::<_, _>::from_iter(aliases.into_iter().map(|(key, alias)| (alias, key)));
    let named = |(alias, value)| (keys.get(&alias).cloned().unwrap_or(alias), value);
    arguments.into_iter().map(named).collect()
}

/// Those at its top, of all its shapes together, with no references.
pub fn properties_of(schema: &Value) -> Map<String, Value> {
    flattened(schema).1
}

/// With its properties, and the keys that it requires.
fn flattened(schema: &Value) -> (Value, Map<String, Value>, Vec<String>) {
    let mut schema = inlined(schema);
    tidy(&mut schema);
    with_plain_strings(&mut schema);
    let (mut properties, mut required) = (Map::new(), Vec::new());
    gather(&schema, true, &mut properties, &mut required);
    (schema, properties, required)
}

/// By key.
fn aliases(properties: &Map<String, Value>) -> HashMap<String, String> {
    let mut taken = HashSet::<String>::from_iter(properties.keys().cloned());
    let odd = properties
        .keys()
        .enumerate()
        .filter(|(_, key)| !is_plain_key(key));
    let alias = |(place, key): (usize, &String)| {
        let mut alias = deunicode(key).replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        alias.truncate(MAX_KEY_CHARS - 10);
        while alias.is_empty() || !taken.insert(alias.clone()) {
            alias = format!("{alias}_{place}");
        }
        (key.clone(), alias)
    };
    odd.map(alias).collect()
}

/// Servers that decode under a grammar refuse most patterns or read them as anchored, and xgrammar
/// allows no line break or quotation mark in a string that has a length. So both are told in words.
pub fn with_plain_strings(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    let mut told = Vec::new();
    if let Some(least) = fields
        .shift_remove("minLength")
        .filter(|it| it.as_u64() > Some(1))
    {
        told.push(format!("At least {least} characters."));
    }
    if let Some(most) = fields.shift_remove("maxLength") {
        told.push(format!("At most {most} characters."));
    }
    if let Some(Value::String(pattern)) = fields.shift_remove("pattern")
        && pattern != r"\S"
    {
        told.push(format!("Must match {pattern}"));
    }
    if !told.is_empty() {
        let said = fields.get("description").and_then(Value::as_str);
        let whole = format!("{} {}", said.unwrap_or_default(), told.join(" "));
        fields.insert("description".into(), whole.trim_start().into());
    }
    parts(fields).into_iter().for_each(with_plain_strings);
}

/// No provider takes a choice of shapes at the top, so all their properties are offered together.
fn gather(
    schema: &Value,
    is_binding: bool,
    properties: &mut Map<String, Value>,
    required: &mut Vec<String>,
) {
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let known = properties.entry(key).or_insert_with(|| property.clone());
        if known != property && !is_binding {
            *known = json!({"anyOf": [known, property]});
        }
    }
    let names = schema["required"].as_array().filter(|_| is_binding);
    for name in names.into_iter().flatten().filter_map(Value::as_str) {
        if !required.iter().any(|known| known == name) {
            required.push(name.to_owned());
        }
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for shape in schema[keyword].as_array().into_iter().flatten() {
            gather(
                shape,
                is_binding && keyword == "allOf",
                properties,
                required,
            );
        }
    }
}

/// Rewrites the forms of older drafts, and those that some provider refuses.
fn tidy(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    for (exclusive, bound) in [
        ("exclusiveMinimum", "minimum"),
        ("exclusiveMaximum", "maximum"),
    ] {
        if fields.get(exclusive).is_some_and(Value::is_boolean)
            && fields.shift_remove(exclusive) == Some(true.into())
            && let Some(bound) = fields.shift_remove(bound)
        {
            fields.insert(exclusive.into(), bound);
        }
    }
    let types = fields.get("type").unwrap_or(&Value::Null);
    let is_array = types == "array"
        || types
            .as_array()
            .is_some_and(|t| t.contains(&"array".into()));
    match fields.get_mut("items") {
        Some(Value::Object(_)) => {}
        Some(items) if items.as_array().is_some_and(|tuple| !tuple.is_empty()) => {
            *items = json!({"anyOf": items});
        }
        Some(items) => *items = json!({}),
        None if is_array => drop(fields.insert("items".into(), json!({}))),
        None => {}
    }
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        properties.retain(|_, property| property != false);
        for property in properties.values_mut().filter(|any| any.is_boolean()) {
            *property = json!({});
        }
    }
    parts(fields).into_iter().for_each(tidy);
}

fn is_plain_key(key: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    (1..=MAX_KEY_CHARS).contains(&key.len()) && key.chars().all(is_plain)
}
