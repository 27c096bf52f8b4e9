//! What the four protocols have in common.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde_json::{Value, json};

use super::say::Piece;
use super::{Say, Sent, Trouble};
use crate::client::{list, text};

pub type Rule = &'static str;

pub trait Protocol: Sync {
    /// The request in the shape of Chat Completions, or the provider's rule that it breaks.
    fn read(&self, sent: &Sent) -> Result<Value, Rule>;
    fn invalid(&self, rule: Rule) -> Refusal;
    fn refusal(&self, trouble: Trouble) -> Refusal;
    fn frames(&self, sent: &Sent, say: Say) -> Vec<Frame>;

    fn media_type(&self) -> &'static str {
        "text/event-stream"
    }
}

pub struct Refusal {
    pub status: u16,
    /// AWS names an error in a header.
    pub kind: &'static str,
    pub body: Value,
}

pub enum Frame {
    Bytes(Vec<u8>),
    Live(Box<dyn FnOnce() -> Vec<u8> + Send>),
    Pause(Duration),
}

pub fn named_event(event: Value) -> Frame {
    Frame::Bytes(format!("event: {}\ndata: {event}\n\n", text(&event["type"])).into())
}

pub fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    holds.then_some(()).ok_or(rule)
}

pub fn is_plain(name: &Value) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    (1..=64).contains(&text(name).len()) && text(name).chars().all(is_allowed)
}

pub fn only_fields(object: &Value, known: &str) -> Result<(), Rule> {
    let is_known = |name: &String| known.split(' ').any(|known| known == name);
    require(
        object.as_object().unwrap().keys().all(is_known),
        "extra inputs are not permitted",
    )
}

/// Binds a thought to the byte-exact prompt that it was made for.
pub fn signature(thought: &str, prefix: &Value) -> String {
    let mut hasher = DefaultHasher::new();
    (thought, prefix.to_string()).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

pub enum Block {
    Text(Vec<String>),
    Call {
        id: String,
        name: String,
        fragments: Vec<String>,
    },
    Thought(String),
    Pause(Duration),
}

/// A script's deltas as blocks. Ids are the provider's own, and unique.
pub fn blocks(pieces: Vec<Piece>, sent: &Sent) -> Vec<Block> {
    let mut blocks = Vec::new();
    for piece in pieces {
        let delta = match piece {
            Piece::Delta(delta) => delta,
            Piece::Live(make) => json!({"content": make()}),
            Piece::Pause(pause) => {
                blocks.push(Block::Pause(pause));
                continue;
            }
        };
        let function = &delta["tool_calls"][0]["function"];
        if let Some(thought) = delta["reasoning_content"].as_str() {
            blocks.push(Block::Thought(thought.to_owned()));
        } else if let Some(name) = function["name"].as_str() {
            let id = format!("toolu_{}_{}", signature("", &sent.json), blocks.len());
            blocks.push(Block::Call {
                id,
                name: name.to_owned(),
                fragments: Vec::new(),
            });
        } else if delta["content"].is_string() && !matches!(blocks.last(), Some(Block::Text(_))) {
            blocks.push(Block::Text(Vec::new()));
        }
        match blocks.last_mut() {
            Some(Block::Text(words)) => words.push(text(&delta["content"]).to_owned()),
            Some(Block::Call { fragments, .. }) => {
                fragments.push(text(&function["arguments"]).to_owned())
            }
            _ => {}
        }
    }
    blocks
}

/// Builds a request's twin in Chat Completions. `order` lists an assistant message's blocks.
pub struct Twin(Vec<Value>);

impl Twin {
    pub fn new(system: &Value) -> Twin {
        Twin(vec![json!({"role": "system", "content": system})])
    }

    pub fn say(&mut self, role: &str, words: &Value) -> Result<(), Rule> {
        require(!text(words).trim().is_empty(), "text must not be blank")?;
        match role {
            "user" => self.0.push(json!({"role": "user", "content": words})),
            _ => self.extend("content", words),
        }
        Ok(())
    }

    pub fn image(&mut self, media_type: &str, data: &Value) {
        let url = format!("data:{media_type};base64,{}", text(data));
        let part = json!({"type": "image_url", "image_url": {"url": url}});
        self.0.push(json!({"role": "user", "content": [part]}));
    }

    pub fn think(&mut self, thought: &Value) {
        self.extend("reasoning_content", thought);
    }

    pub fn call(&mut self, id: &Value, name: &Value, arguments: String) -> Result<(), Rule> {
        require(is_plain(id), "a call's id must match ^[a-zA-Z0-9_-]{1,64}$")?;
        let call = json!({"id": id, "function": {"name": name, "arguments": arguments}});
        let calls = &mut self.assistant("tool_calls")["tool_calls"];
        *calls = [list(calls), &[call]].concat().into();
        Ok(())
    }

    pub fn result(&mut self, id: &Value, content: &Value) -> Result<(), Rule> {
        self.0
            .push(json!({"role": "tool", "tool_call_id": id, "content": content}));
        require(
            !text(content).trim().is_empty(),
            "a result must not be blank",
        )
    }

    pub fn has_calls(&self) -> bool {
        self.0.iter().any(|message| message["role"] == "tool")
    }

    pub fn finish(self, tools: Vec<(&Value, &Value)>, may_call: bool) -> Result<Value, Rule> {
        let is_sound =
            |(name, schema): &(&Value, &Value)| is_plain(name) && schema["type"] == "object";
        require(
            tools.iter().all(is_sound),
            "a tool's name or schema is not allowed",
        )?;
        require(
            self.0.get(1).is_some_and(|first| first["role"] == "user"),
            "the user must speak first",
        )?;
        require(
            self.0[self.0.len() - 1]["role"] != "assistant",
            "this model has no prefill",
        )?;
        let thinks_last =
            |message: &Value| list(&message["order"]).last() == Some(&json!("reasoning_content"));
        require(
            !self.0.iter().any(thinks_last),
            "reasoning must be followed by text or a call",
        )?;
        let tools = tools
            .iter()
            .map(|(name, schema)| json!({"function": {"name": name, "parameters": schema}}));
        let choice = if may_call { "auto" } else { "none" };
        Ok(json!({"messages": self.0, "tools": Value::from_iter(tools), "tool_choice": choice}))
    }

    fn extend(&mut self, field: &str, more: &Value) {
        let held = &mut self.assistant(field)[field];
        *held = format!("{}{}", text(held), text(more)).into();
    }

    fn assistant(&mut self, block: &str) -> &mut Value {
        if self.0[self.0.len() - 1]["role"] != "assistant" {
            self.0.push(json!({"role": "assistant", "order": []}));
        }
        let message = self.0.last_mut().unwrap();
        message["order"].as_array_mut().unwrap().push(block.into());
        message
    }
}
