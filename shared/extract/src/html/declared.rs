//! What a page states for machines: `<meta>` tags, JSON-LD and microdata types.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::dom::{Dom, ROOT, collapse};

/// Parsed JSON takes many times the room of its text.
const JSON_BUDGET: usize = 512 * 1024;

#[derive(Default)]
pub struct Declared {
    meta: HashMap<String, String>,
    types: HashSet<String>,
    things: Vec<Value>,
}

impl Declared {
    pub fn read(dom: &Dom) -> Self {
        let mut declared = Self::default();
        let mut budget = JSON_BUDGET;
        for id in dom.subtree(ROOT) {
            if let Some(name) = dom
                .attr(id, "itemtype")
                .and_then(|kind| kind.rsplit('/').next())
            {
                declared.types.insert(name.to_owned());
            }
            if dom.tag(id) == "meta"
                && let Some(content) = dom
                    .attr(id, "content")
                    .filter(|text| !text.trim().is_empty())
            {
                for key in ["property", "name", "itemprop"]
                    .into_iter()
                    .filter_map(|key| dom.attr(id, key))
                {
                    declared
                        .meta
                        .entry(key.to_ascii_lowercase())
                        .or_insert_with(|| collapse(content));
                }
            } else if dom.tag(id) == "script" {
                // As one line, since sites leave raw line breaks in their strings.
                let json = dom.line(id);
                if let Some(left) = budget.checked_sub(json.len()) {
                    budget = left;
                    declared.add(serde_json::from_str(&json).unwrap_or_default());
                }
            }
        }
        declared
    }

    fn add(&mut self, value: Value) {
        match value {
            Value::Array(things) => things.into_iter().for_each(|thing| self.add(thing)),
            Value::Object(mut thing) => {
                let inner = ["@graph", "mainEntity"].map(|key| thing.remove(key));
                let thing = Value::Object(thing);
                self.types.extend(
                    each(&thing["@type"])
                        .filter_map(Value::as_str)
                        .map(str::to_owned),
                );
                self.things.push(thing);
                inner
                    .into_iter()
                    .flatten()
                    .for_each(|thing| self.add(thing));
            }
            _ => {}
        }
    }

    pub fn has_type(&self, name: &str) -> bool {
        self.types.contains(name)
    }

    /// The first of these `<meta>` tags that the page has.
    pub fn meta(&self, keys: &[&str]) -> Option<&str> {
        keys.iter()
            .find_map(|key| self.meta.get(*key))
            .map(String::as_str)
    }

    pub fn json_text(&self, key: &str) -> Option<&str> {
        self.things.iter().find_map(|thing| thing[key].as_str())
    }

    pub fn names(&self, role: &str) -> Vec<&str> {
        let authors = self
            .things
            .iter()
            .map(|thing| &thing[role])
            .find(|author| !author.is_null());
        authors
            .into_iter()
            .flat_map(each)
            .take(10)
            .filter_map(|author| self.name_of(author))
            .collect()
    }

    fn name_of<'a>(&'a self, author: &'a Value) -> Option<&'a str> {
        author.as_str().or(author["name"].as_str()).or_else(|| {
            let id = author.get("@id")?;
            self.things.iter().find(|thing| thing["@id"] == *id)?["name"].as_str()
        })
    }
}

/// JSON-LD allows one value wherever it allows a list.
fn each(value: &Value) -> std::slice::Iter<'_, Value> {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
        .iter()
}
