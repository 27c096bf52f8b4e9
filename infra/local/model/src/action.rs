//! What the model writes when it has tools: one JSON object, which is a call or the reply.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Value, json};

const REPLY: &str = "reply";
const REPLY_START: &str = r#"{"name": "reply", "arguments": {"text": ""#;

#[derive(Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    description: String,
    parameters: Value,
}

impl Tool {
    pub fn reply() -> Tool {
        let text = json!({"type": "string", "minLength": 1});
        Tool {
            description: "Give the user your final answer, once the work is done.".to_owned(),
            ..Tool::taking(REPLY, json!({"text": text}))
        }
    }

    pub fn taking(name: &str, required_arguments: Value) -> Tool {
        Tool {
            name: name.to_owned(),
            description: String::new(),
            parameters: object(required_arguments),
        }
    }

    /// Far shorter than the schema, which the decoding enforces anyway.
    pub fn signature(&self) -> String {
        let required = self.parameters["required"].as_array();
        let properties = self.parameters["properties"]
            .as_object()
            .into_iter()
            .flatten();
        let names = properties.map(|(name, _)| {
            match required.is_some_and(|required| required.contains(&json!(name))) {
                true => name.clone(),
                false => format!("{name}?"),
            }
        });
        format!(
            "{}({}): {}",
            self.name,
            Vec::from_iter(names).join(", "),
            self.description
        )
    }
}

pub fn schema<'a>(tools: impl Iterator<Item = &'a Tool>) -> Value {
    let call =
        |tool: &Tool| object(json!({"name": {"const": tool.name}, "arguments": tool.parameters}));
    let spelling = json!({
        "item_separator": ", ", "key_separator": ": ", "whitespace_flexible": false, "lenient": true
    });
    json!({"anyOf": Value::from_iter(tools.map(call)), "x-guidance": spelling})
}

/// An app's schema may ask what no grammar can say. That tool alone then takes any object.
pub fn loosened(mut schema: Value, can_hold: impl Fn(Value) -> bool) -> Value {
    let spelling = schema["x-guidance"].clone();
    for call in schema["anyOf"].as_array_mut().into_iter().flatten() {
        if !can_hold(json!({"anyOf": [call], "x-guidance": spelling})) {
            call["properties"]["arguments"] = json!({"type": "object"});
        }
    }
    schema
}

fn object(properties: Value) -> Value {
    let names = properties
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.keys().cloned());
    let required = Value::from_iter(names);
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// An earlier call, spelled as the model must spell it, so that the cache still fits.
pub fn call(name: &str, arguments: Value) -> String {
    let mut bytes = Vec::new();
    let action = json!({"name": name, "arguments": arguments});
    action
        .serialize(&mut Serializer::with_formatter(&mut bytes, Spaced))
        .ok();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn reply(text: &str) -> String {
    call(REPLY, json!({"text": text}))
}

/// The reply's text so far. `None` for a call, and in the middle of an escape.
pub fn reply_so_far(written: &str) -> Option<String> {
    let rest = written.strip_prefix(REPLY_START)?;
    let closed = format!("\"{rest}\"");
    String::deserialize(&mut serde_json::Deserializer::from_str(&closed)).ok()
}

/// A call's name and arguments, which are cut off if the model was.
pub fn call_in(written: &str, is_complete: bool) -> Option<(&str, &str)> {
    let (name, rest) = written
        .strip_prefix(r#"{"name": ""#)?
        .split_once(r#"", "arguments": "#)?;
    let arguments = if is_complete {
        rest.strip_suffix('}')?
    } else {
        rest
    };
    (name != REPLY).then_some((name, arguments))
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        first: bool,
    ) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tool_that_no_grammar_can_hold_is_loosened() {
        let tools = ["plain", "odd"].map(|name| Tool::taking(name, json!({"a": {}})));
        let whole = schema(tools.iter());
        let loose = loosened(whole.clone(), |part| !part.to_string().contains("odd"));
        assert_eq!(loose["anyOf"][0], whole["anyOf"][0]);
        assert_eq!(
            loose["anyOf"][1]["properties"]["arguments"],
            json!({"type": "object"})
        );
    }

    #[test]
    fn a_reply_only_grows_as_it_is_written() {
        let text = "Şarj \"ağı\"\n\\ \u{1}}";
        let (written, mut shown) = (reply(text), String::new());
        for (end, _) in written.char_indices() {
            if let Some(so_far) = reply_so_far(&written[..end]) {
                assert!(so_far.starts_with(&shown));
                shown = so_far;
            }
        }
        assert_eq!((shown.as_str(), call_in(&written, true)), (text, None));
    }

    #[test]
    fn a_call_is_passed_on_as_written() {
        let written = call("f", json!({"a": [1, 2], "b": "c"}));
        assert_eq!(
            call_in(&written, true),
            Some(("f", r#"{"a": [1, 2], "b": "c"}"#))
        );
        assert_eq!(call_in(&written[..34], false), Some(("f", r#"{"a": ["#)));
        assert_eq!(reply_so_far(&written), None);
    }
}
