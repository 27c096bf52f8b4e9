//! A schema with its `$ref`s written out. It may allow more than the original, so it guides a
//! model or a repair, and never decides.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value, json};

/// Of what is copied in. Past it a `$ref` allows anything.
const MAX_COPIED_BYTES: usize = 64 * 1024;
const MAX_DEPTH: usize = 24;
const ABOUT_REFERENCES: [&str; 10] = [
    "$ref",
    "$dynamicRef",
    "$recursiveRef",
    "$schema",
    "$id",
    "$anchor",
    "$dynamicAnchor",
    "$recursiveAnchor",
    "$defs",
    "definitions",
];

pub fn inlined(schema: &Value) -> Value {
    let mut inliner = Inliner {
        root: schema,
        open: vec![schema],
        copied_bytes: 0,
    };
    inliner.write_out(schema, 0)
}

/// Where a reference leads, if it is a pointer into the same schema.
pub fn target<'a>(root: &'a Value, reference: &Value) -> Option<&'a Value> {
    let pointer = percent_decode_str(reference.as_str()?.strip_prefix('#')?);
    root.pointer(&pointer.decode_utf8().ok()?)
}

/// The schemas directly inside one, and not the look-alikes among its examples and constants.
pub fn parts(schema: &mut Map<String, Value>) -> Vec<&mut Value> {
    let mut parts = Vec::new();
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            (
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies",
                Value::Object(named),
            ) => parts.extend(named.values_mut()),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(listed)) => {
                parts.extend(listed);
            }
            (
                "items"
                | "additionalItems"
                | "unevaluatedItems"
                | "contains"
                | "propertyNames"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "not"
                | "if"
                | "then"
                | "else"
                | "contentSchema",
                single,
            ) => parts.push(single),
            _ => {}
        }
    }
    parts
}

struct Inliner<'a> {
    root: &'a Value,
    /// The targets that are being written out, which only a recursive `$ref` meets again.
    open: Vec<&'a Value>,
    copied_bytes: usize,
}

impl<'a> Inliner<'a> {
    fn write_out(&mut self, node: &Value, depth: usize) -> Value {
        let Some(fields) = node.as_object() else {
            return node.clone();
        };
        if depth > MAX_DEPTH {
            return json!({});
        }
        let kept = fields.iter();
        let kept = kept.filter(|(keyword, _)| !ABOUT_REFERENCES.contains(&keyword.as_str()));
        let mut own: Map<_, _> = kept
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect();
        for part in parts(&mut own) {
            *part = self.write_out(part, depth + 1);
        }
        let mut whole = self.referred(node, depth).unwrap_or_default();
        whole.extend(own);
        whole.into()
    }

    fn referred(&mut self, node: &Value, depth: usize) -> Option<Map<String, Value>> {
        let target: &'a Value = target(self.root, &node["$ref"])?;
        let is_open = self.open.iter().any(|open| std::ptr::eq(*open, target));
        if is_open || self.copied_bytes > MAX_COPIED_BYTES {
            return None;
        }
        self.copied_bytes += target.to_string().len();
        self.open.push(target);
        let written = self.write_out(target, depth + 1);
        self.open.pop();
        match written {
            Value::Object(fields) => Some(fields),
            _ => None,
        }
    }
}
