//! Replies that are a list of blocks: text, calls and reasoning, which must come back in order.
//!
//! The log already holds a step's text and calls, so its opaque value is only their layout, with
//! the provider's own blocks in their places.

use std::collections::BTreeMap;

use moratus_core::decide::Failure;
use moratus_core::limits::Usage;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Completion, MAX_STREAMED_CALLS, RawCall, errors};
use crate::message::{Content, Exchange, Image, Message};

pub enum Block {
    /// `label` is what the provider wants to be told about this text later.
    Text {
        text: String,
        label: Option<Value>,
    },
    Call(RawCall),
    Own(Value),
}

impl Block {
    pub fn empty_text() -> Block {
        Block::Text {
            text: String::new(),
            label: None,
        }
    }

    pub fn call(id: &str, name: &str) -> Block {
        let (id, name) = (id.to_owned(), name.to_owned());
        Block::Call(RawCall {
            id,
            name,
            ..RawCall::default()
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Slot {
    Text { bytes: usize, label: Option<Value> },
    Call,
    Own(Value),
}

/// A reply's blocks, by the index that its stream gives them.
#[derive(Default)]
pub struct Blocks {
    pub by_index: BTreeMap<u64, Block>,
    /// Of all that was streamed into them.
    pub bytes: usize,
}

impl Blocks {
    /// Returns the text to show. A blank line parts it from an earlier block's.
    pub fn say(&mut self, index: u64, more: &str) -> String {
        self.bytes += more.len();
        let has_text =
            |block: &Block| matches!(block, Block::Text { text, .. } if !text.is_empty());
        let starts_block = !more.is_empty() && !self.by_index.get(&index).is_some_and(has_text);
        let parting = if starts_block && self.by_index.values().any(has_text) {
            PARTING
        } else {
            ""
        };
        match self.by_index.entry(index).or_insert_with(Block::empty_text) {
            Block::Text { text, .. } => text.push_str(more),
            _ => return String::new(),
        }
        format!("{parting}{more}")
    }

    pub fn add_arguments(&mut self, index: u64, more: &str) {
        self.bytes += more.len();
        if let Some(Block::Call(call)) = self.by_index.get_mut(&index) {
            call.arguments.push_str(more);
        }
    }

    /// Appends to the string at `pointer` in one of the provider's own blocks.
    pub fn extend_own(&mut self, index: u64, pointer: &str, more: &str) {
        self.bytes += more.len();
        if let Some(Block::Own(block)) = self.by_index.get_mut(&index)
            && let Some(Value::String(text)) = block.pointer_mut(pointer)
        {
            text.push_str(more);
        }
    }

    /// `is_whole` tells the provider's own blocks that it would take back from those it would not.
    pub fn finish(
        self,
        usage: Option<Usage>,
        cut_off: bool,
        is_whole: fn(&Value) -> bool,
    ) -> Result<Completion, Failure> {
        let (mut texts, mut calls, mut layout) = (Vec::new(), Vec::new(), Vec::new());
        for block in self.by_index.into_values() {
            match block {
                Block::Text { text, label } if !text.is_empty() => {
                    layout.push(Slot::Text {
                        bytes: text.len(),
                        label,
                    });
                    texts.push(text);
                }
                Block::Call(call) => {
                    layout.push(Slot::Call);
                    calls.push(call);
                }
                Block::Own(block) if is_whole(&block) => layout.push(Slot::Own(block)),
                Block::Text { .. } | Block::Own(_) => {}
            }
        }
        if calls.len() > MAX_STREAMED_CALLS {
            return Err(errors::too_many_calls());
        }
        let is_plain = |slot: &Slot| matches!(slot, Slot::Call | Slot::Text { label: None, .. });
        Ok(Completion {
            opaque: (!layout.iter().all(is_plain)).then(|| json!(layout)),
            text: texts.join(PARTING),
            calls,
            usage,
            cut_off,
        })
    }
}

const PARTING: &str = "\n\n";

/// One block of an earlier step.
pub enum Said<'a> {
    Text { text: &'a str, label: Option<Value> },
    Call(&'a Exchange),
    Own(Value),
}

/// A step's blocks in their first order, without the blank text and the trailing reasoning that
/// providers refuse.
pub fn replay<'a>(
    mut text: &'a str,
    calls: &'a [Exchange],
    opaque: Option<&Value>,
) -> Vec<Said<'a>> {
    let layout = opaque.and_then(|layout| Vec::<Slot>::deserialize(layout).ok());
    let (mut said, mut calls) = (Vec::new(), calls.iter());
    for slot in layout.unwrap_or_default() {
        match slot {
            Slot::Text { bytes, label } => {
                let (own, rest) = text.split_at(text.floor_char_boundary(bytes));
                said.push(Said::Text { text: own, label });
                text = rest.strip_prefix(PARTING).unwrap_or(rest);
            }
            Slot::Call => said.extend(calls.next().map(Said::Call)),
            Slot::Own(block) => said.push(Said::Own(block)),
        }
    }
    said.push(Said::Text { text, label: None });
    said.extend(calls.map(Said::Call));
    said.retain(|block| !matches!(block, Said::Text { text, .. } if text.trim().is_empty()));
    while said.pop_if(|block| matches!(block, Said::Own(_))).is_some() {}
    said
}

/// How a provider spells the blocks of a message.
pub struct Spelling {
    pub text: fn(&str) -> Value,
    pub image: fn(&Image) -> Value,
    pub call: fn(&Exchange) -> Value,
    pub result: fn(&Exchange) -> Value,
}

/// Messages whose roles alternate, with a step's results at the start of the next user message.
pub fn alternating(messages: &[Message], spelling: &Spelling) -> Vec<Value> {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut add = |role, blocks: Vec<Value>| match turns.last_mut() {
        Some((last, earlier)) if *last == role => earlier.extend(blocks),
        _ if blocks.is_empty() => {}
        _ => turns.push((role, blocks)),
    };
    for message in messages {
        match message {
            Message::User(text) => add("user", vec![(spelling.text)(text)]),
            Message::Notice(text) => add("user", vec![(spelling.text)(text)]),
            Message::Images(images) => {
                let blocks = Image::contents(images).map(|content| match content {
                    Content::Text(text) => (spelling.text)(&text),
                    Content::Image(image) => (spelling.image)(image),
                });
                add("user", blocks.collect());
            }
            Message::Assistant {
                text,
                calls,
                opaque,
            } => {
                let said = replay(text, calls, opaque.value.as_ref()).into_iter();
                let blocks = said.map(|block| match block {
                    Said::Text { text, .. } => (spelling.text)(text),
                    Said::Call(call) => (spelling.call)(call),
                    Said::Own(block) => block,
                });
                add("assistant", blocks.collect());
                add("user", calls.iter().map(spelling.result).collect());
            }
        }
    }
    turns
        .into_iter()
        .map(|(role, content)| json!({"role": role, "content": content}))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_come_back_in_order_without_what_would_be_refused() {
        let mut blocks = Blocks::default();
        let mut shown = String::new();
        for (index, piece) in [(1, "İlk "), (1, "söz"), (3, " "), (5, "Son")] {
            shown += &blocks.say(index, piece);
        }
        for (index, block) in [(0, "a"), (2, "unsigned"), (4, "b"), (6, "trailing")] {
            blocks.by_index.insert(index, Block::Own(json!(block)));
        }
        let reply = blocks
            .finish(None, false, |block| block != "unsigned")
            .unwrap();
        assert_eq!(reply.text, shown);
        let said = replay(&reply.text, &[], reply.opaque.as_ref()).into_iter();
        let said = said.map(|block| match block {
            Said::Text { text, .. } => json!(text),
            Said::Own(block) => block,
            Said::Call(_) => unreachable!(),
        });
        assert_eq!(Value::from_iter(said), json!(["a", "İlk söz", "b", "Son"]));
    }
}
