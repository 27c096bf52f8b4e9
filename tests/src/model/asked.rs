//! What the model was sent.

use std::collections::HashSet;

use axum::http::HeaderMap;
use serde_json::Value;

use crate::client::{list, text};
use base64::prelude::{BASE64_STANDARD, Engine};

/// A request as it arrived.
#[derive(Clone)]
pub struct Sent {
    pub path: String,
    pub headers: HeaderMap,
    pub text: String,
    pub json: Value,
}

/// One request to the model.
#[derive(Clone)]
pub struct Asked {
    /// In the shape of Chat Completions, whatever the provider.
    pub body: Value,
    pub sent: Sent,
    /// Its place among all requests, from 0.
    pub number: usize,
}

impl Asked {
    pub fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().unwrap()
    }

    pub fn roles(&self) -> Vec<&str> {
        self.messages()
            .iter()
            .map(|message| message["role"].as_str().unwrap())
            .collect()
    }

    pub fn question(&self) -> &str {
        let last = self
            .messages()
            .iter()
            .rfind(|message| message["role"] == "user");
        // A notice or a summary may be joined to its start.
        let content = &last.unwrap()["content"];
        let joined = text(list(content).last().map_or(content, |part| &part["text"]));
        let starts =
            [".)\n\n", "]}\n\n"].map(|end| joined.rfind(end).map_or(0, |at| at + end.len()));
        &joined[starts[0].max(starts[1])..]
    }

    /// How many steps the model has taken since the user last spoke.
    pub fn step(&self) -> usize {
        let roles = self
            .roles()
            .into_iter()
            .rev()
            .take_while(|role| *role != "user");
        roles.filter(|role| *role == "assistant").count()
    }

    pub fn results(&self) -> Vec<Value> {
        let results = self
            .messages()
            .iter()
            .filter(|message| message["role"] == "tool");
        results
            .map(|result| serde_json::from_str(result["content"].as_str().unwrap()).unwrap())
            .collect()
    }

    /// Each one's media type and bytes.
    pub fn images(&self) -> Vec<(&str, Vec<u8>)> {
        let parts = self.messages().iter().flat_map(|it| list(&it["content"]));
        let urls = parts.filter_map(|part| {
            text(&part["image_url"]["url"])
                .strip_prefix("data:")?
                .split_once(";base64,")
        });
        urls.map(|(media_type, data)| (media_type, BASE64_STANDARD.decode(data).unwrap()))
            .collect()
    }

    pub fn mentions(&self, words: &str) -> bool {
        self.body["messages"].to_string().contains(words)
    }

    pub fn is_summary(&self) -> bool {
        text(&self.messages()[0]["content"]).contains("replaced by your notes")
    }

    /// The size of the texts, which is what a window holds.
    pub fn bytes(&self) -> usize {
        let size = |message: &Value| {
            text(&message["content"]).len() + message["tool_calls"].to_string().len()
        };
        self.messages().iter().map(size).sum::<usize>() + self.body["tools"].to_string().len()
    }

    pub fn must_answer(&self) -> bool {
        self.body["tool_choice"] == "none"
    }

    pub(super) fn broken_rule(&self) -> Option<&'static str> {
        if self.sent.path.ends_with("/chat/completions") {
            let is_refused =
                |pair: &[&str]| pair[1] == "user" && ["user", "tool"].contains(&pair[0]);
            if self.roles().windows(2).any(is_refused) {
                return Some("a user's message follows another, or a tool's result");
            }
        }
        let images = self.images();
        let is_labelled = |(media_type, bytes): &(&str, Vec<u8>)| {
            image::guess_format(bytes).is_ok_and(|it| it.to_mime_type() == *media_type)
        };
        if images.len() > 20
            || !images
                .iter()
                .all(|it| is_labelled(it) && it.1.len() <= 3_750_000)
        {
            return Some("there are too many images, or one is too large or not of its type");
        }
        let (mut open, mut seen) = (Vec::new(), HashSet::new());
        for message in self.messages() {
            if message["role"] == "tool" {
                if open.is_empty() || open.remove(0) != &message["tool_call_id"] {
                    return Some("a result does not follow its call");
                }
                continue;
            }
            if !open.is_empty() {
                return Some("a call has no result");
            }
            for call in message["tool_calls"].as_array().into_iter().flatten() {
                let (name, arguments) = (&call["function"]["name"], &call["function"]["arguments"]);
                let is_legal = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
                if !name.as_str().is_some_and(|name| {
                    (1..=64).contains(&name.len()) && name.chars().all(is_legal)
                }) {
                    return Some("a tool's name is not legal");
                }
                if !arguments
                    .as_str()
                    .unwrap()
                    .parse()
                    .is_ok_and(|json: Value| json.is_object())
                {
                    return Some("a call's arguments are not a JSON object");
                }
                if call["id"] == "" || !seen.insert(call["id"].to_string()) {
                    return Some("a call's id is empty or repeated");
                }
                open.push(&call["id"]);
            }
        }
        (!open.is_empty()).then_some("a call has no result")
    }
}
