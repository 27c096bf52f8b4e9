//! The reasoning and signatures that servers stream beside the text, and want back.

use serde_json::{Map, Value};

const DETAILS: &str = "reasoning_details";
const FIELDS: [&str; 4] = ["reasoning_content", "reasoning", DETAILS, "extra_content"];

#[derive(Default)]
pub struct Reasoning(pub Map<String, Value>);

impl Reasoning {
    /// Returns how many bytes of reasoning the model wrote in this delta.
    pub fn add(&mut self, delta: &Value) -> usize {
        for field in FIELDS.into_iter().filter(|field| !delta[field].is_null()) {
            let piece = &delta[field];
            match (self.0.entry(field).or_insert(Value::Null), piece) {
                (Value::String(text), Value::String(more)) => text.push_str(more),
                (kept, Value::Array(fragments)) if field == DETAILS => {
                    let mut details = kept.as_array_mut().map(std::mem::take).unwrap_or_default();
                    fragments.iter().for_each(|it| add_detail(&mut details, it));
                    *kept = details.into();
                }
                (kept, _) => kept.clone_from(piece),
            }
        }
        // Some servers send the same words in several fields.
        let places = [
            &delta[FIELDS[0]],
            &delta[FIELDS[1]],
            &delta[DETAILS][0]["text"],
        ];
        let lengths = places.map(|text| text.as_str().map_or(0, str::len));
        lengths.into_iter().max().unwrap_or(0)
    }
}

/// OpenRouter streams one block in many fragments, the last with the signature of the whole.
fn add_detail(details: &mut Vec<Value>, fragment: &Value) {
    let is_continued = |block: &&mut Value| {
        let is_signed = block["signature"].as_str().is_some_and(|it| !it.is_empty());
        let is_alike = ["type", "index"].iter().all(|it| block[it] == fragment[it]);
        is_alike && !is_signed && fragment["type"] != "reasoning.encrypted"
    };
    let open = details
        .iter_mut()
        .rfind(is_continued)
        .and_then(Value::as_object_mut);
    let (Some(block), Some(fields)) = (open, fragment.as_object()) else {
        return details.push(fragment.clone());
    };
    for (name, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        match (block.get_mut(name), value, name.as_str()) {
            (Some(Value::String(text)), Value::String(more), "text" | "summary") => {
                text.push_str(more)
            }
            _ => drop(block.insert(name.clone(), value.clone())),
        }
    }
}

/// Claude refuses a signed block after any change before it. DeepSeek and Gemini refuse a call that
/// has lost its reasoning or signature, whatever has changed.
pub fn without_signed_blocks(mut opaque: Value) -> Option<Value> {
    if let Some(fields) = opaque.as_object_mut() {
        let is_geminis = |block: &Value| {
            block["format"]
                .as_str()
                .is_some_and(|it| it.starts_with("google"))
        };
        if fields
            .get(DETAILS)
            .is_some_and(|details| !is_geminis(&details[0]))
        {
            fields.retain(|name, _| name != DETAILS && name != "reasoning");
        }
    }
    Some(opaque)
}
