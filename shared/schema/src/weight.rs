//! How many checks a schema makes of one value. Forty `$ref`s that each double it fit in 2 KB.

use std::collections::HashMap;
use std::ptr;

use serde_json::Value;

use crate::inline::target;

const MAX_CHECKS: u64 = 10_000;

pub fn is_too_heavy(schema: &Value) -> bool {
    let mut scale = Scale {
        root: schema,
        known: HashMap::new(),
    };
    scale.has_heavy_part(schema)
}

struct Scale<'a> {
    root: &'a Value,
    known: HashMap<*const Value, u64>,
}

impl<'a> Scale<'a> {
    fn has_heavy_part(&mut self, node: &'a Value) -> bool {
        match node {
            Value::Object(fields) => {
                self.weight(node) > MAX_CHECKS
                    || fields.values().any(|field| self.has_heavy_part(field))
            }
            Value::Array(items) => items.iter().any(|item| self.has_heavy_part(item)),
            _ => false,
        }
    }

    fn weight(&mut self, node: &'a Value) -> u64 {
        if let Some(&known) = self.known.get(&ptr::from_ref(node)) {
            return known;
        }
        // What a cycle meets. The checker stops there too.
        self.known.insert(node, 1);
        let listed = ["allOf", "anyOf", "oneOf"].into_iter();
        let listed = listed.filter_map(|keyword| node[keyword].as_array());
        let named = ["dependentSchemas", "dependencies"].into_iter();
        let named = named.filter_map(|keyword| node[keyword].as_object());
        let single = ["not", "if", "then", "else"].into_iter();
        let referred = ["$ref", "$dynamicRef"].map(|keyword| target(self.root, &node[keyword]));
        let weight = listed
            .flatten()
            .chain(named.flat_map(|schemas| schemas.values()))
            .chain(single.filter_map(|keyword| node.get(keyword)))
            .chain(referred.into_iter().flatten())
            .fold(1, |sum: u64, part| sum.saturating_add(self.weight(part)));
        self.known.insert(node, weight);
        weight
    }
}
