//! What differs between an item's output and the values that were last found for its request.

use std::collections::BTreeMap;

use moratus_core::json::pointer_to;
use moratus_markdown::find_citation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// What a model writes in place of null, as [`plain`] gives it.
const NOT_FOUND: [&str; 11] = [
    "",
    "-",
    "?",
    "n/a",
    "null",
    "unknown",
    "notfound",
    "notavailable",
    "bilinmiyor",
    "bulunamadi",
    "bilgiyok",
];
/// Longer lists are the same only if their items are, with no allowance for values that are missing.
const MAX_MATCHED: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Change {
    /// A JSON pointer into `output`.
    pub path: String,
    /// Null for a first value.
    pub before: Value,
    pub after: Value,
}

/// By path. A list is one value.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Values(BTreeMap<String, Value>);

impl Values {
    pub fn changes(&self, output: &Value) -> Vec<Change> {
        let change = |(path, after): (String, &Value)| {
            let before = self.0.get(&path).unwrap_or(&Value::Null);
            (!is_same(before, after)).then(|| Change {
                before: before.clone(),
                after: after.clone(),
                path,
            })
        };
        found_values(output, false)
            .into_iter()
            .filter_map(change)
            .collect()
    }

    pub fn update(&mut self, output: &Value) {
        for (path, after) in found_values(output, false) {
            // The earlier list may have values that this one lacks.
            if !(after.is_array() && self.0.get(&path).is_some_and(|it| is_same(it, after))) {
                self.0.insert(path, after.clone());
            }
        }
    }
}

/// Each with its path, in order.
pub fn found_values(output: &Value, enters_lists: bool) -> Vec<(String, &Value)> {
    let (mut found, mut left) = (Vec::new(), vec![(String::new(), output)]);
    while let Some((path, value)) = left.pop() {
        match value {
            Value::Object(fields) => left.extend(
                fields
                    .iter()
                    .rev()
                    .map(|(name, it)| (pointer_to(&path, name), it)),
            ),
            Value::Array(items) if enters_lists => left.extend(
                items
                    .iter()
                    .enumerate()
                    .rev()
                    .map(|(at, it)| (format!("{path}/{at}"), it)),
            ),
            Value::Array(items) if items.is_empty() || is_found(value) => found.push((path, value)),
            _ if is_found(value) => found.push((path, value)),
            _ => {}
        }
    }
    found
}

fn is_found(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !NOT_FOUND.contains(&plain(text).as_str()),
        Value::Array(items) => items.iter().any(is_found),
        Value::Object(fields) => fields.values().any(is_found),
        Value::Bool(_) | Value::Number(_) => true,
    }
}

fn is_same(before: &Value, after: &Value) -> bool {
    let (Value::Array(before), Value::Array(after)) = (before, after) else {
        return spelling(before) == spelling(after);
    };
    let [mut before, mut after] = [before, after].map(|items| {
        let mut items = Vec::from_iter(
            items
                .iter()
                .filter(|it| is_found(it))
                .map(|it| (spelling(it), it)),
        );
        items.sort_by(|one, other| one.0.cmp(&other.0));
        items
    });
    if before.len() != after.len() || after.len() > MAX_MATCHED {
        return before
            .iter()
            .map(|it| &it.0)
            .eq(after.iter().map(|it| &it.0));
    }
    // The fullest first, since it fits the fewest.
    after.sort_by_key(|it| std::cmp::Reverse(it.0.len()));
    after.iter().all(|(text, item)| {
        let has_no_news = |earlier: &Value| {
            let same = |(path, value): &(String, &Value)| {
                earlier
                    .pointer(path)
                    .is_some_and(|it| spelling(it) == spelling(value))
            };
            item.is_object() && found_values(item, false).iter().all(same)
        };
        let exact = before.iter().position(|it| it.0 == *text);
        let place = exact.or_else(|| before.iter().position(|it| has_no_news(it.1)));
        place.map(|place| before.remove(place)).is_some()
    })
}

/// Equal for two ways of writing one value. A list's order is such a way.
fn spelling(value: &Value) -> String {
    let joined = |mut parts: Vec<String>| {
        parts.sort();
        parts.join("\n")
    };
    match value {
        _ if !is_found(value) => String::new(),
        Value::String(text) => plain(text),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => joined(
            items
                .iter()
                .filter(|it| is_found(it))
                .map(spelling)
                .collect(),
        ),
        Value::Object(_) => joined(
            found_values(value, false)
                .iter()
                .map(|(path, it)| format!("{path} {}", spelling(it)))
                .collect(),
        ),
        other => other.to_string(),
    }
}

/// Without letter case, spacing, typography, citations or a last full stop.
fn plain(mut rest: &str) -> String {
    let mut text = String::new();
    while let Some((before, _, after)) = find_citation(rest) {
        text.push_str(before);
        rest = after;
    }
    text.push_str(rest);
    let letter = |c: char| match c {
        'ı' => Some('i'),
        '‘' | '’' | '“' | '”' | '"' => Some('\''),
        '‐'..='—' | '−' => Some('-'),
        // The dot that `İ` leaves.
        '\u{307}' | '\u{200b}' => None,
        _ => (!c.is_whitespace()).then_some(c),
    };
    let plain = String::from_iter(
        text.nfc()
            .flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase)
            .filter_map(letter),
    );
    plain.trim_end_matches('.').to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_another_value_is_a_change() {
        let person = |name, age: Value| json!({"name": name, "age": age});
        let people = json!([person("A", json!(1)), person("B", json!(2))]);
        for (before, after, is_change) in [
            (
                json!("İzmir  Işık A.Ş."),
                json!("IZMIR IŞIK a.ş[^2]"),
                false,
            ),
            (json!("Straße – O’Neil"), json!("STRASSE - O'Neil"), false),
            (json!(1200), json!(1200.0), false),
            (json!("Togg"), json!(null), false),
            (json!("Togg"), json!("Bulunamadı."), false),
            (json!(["a", "b"]), json!(["B", null, "A"]), false),
            (json!(["a"]), json!([null]), false),
            (json!(null), json!([]), false),
            (
                people.clone(),
                json!([person("B", json!(null)), person("a", json!(1))]),
                false,
            ),
            (
                people,
                json!([person("B", json!(1)), person("A", json!(2))]),
                true,
            ),
            (json!(null), json!(false), true),
            (json!("1.5"), json!("15"), true),
            (json!("kâr"), json!("kar"), true),
            (
                json!(9_007_199_254_740_993_u64),
                json!(9_007_199_254_740_992_u64),
                true,
            ),
            (json!(["a"]), json!([]), true),
            (json!(["a", "a"]), json!(["a", "b"]), true),
        ] {
            let mut values = Values::default();
            values.update(&json!({"a/b": {"c": before}}));
            let changes = values.changes(&json!({"a/b": {"c": after}}));
            let expected = is_change.then(|| Change {
                path: "/a~1b/c".into(),
                before,
                after,
            });
            assert_eq!(changes, Vec::from_iter(expected));
        }
    }
}
