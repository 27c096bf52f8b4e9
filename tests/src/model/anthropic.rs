//! Anthropic's Messages.

use serde_json::{Value, json};

use super::protocol::{
    Block, Frame, Protocol, Refusal, Rule, Twin, blocks, named_event, only_fields, require,
    signature,
};
use super::{CACHED, MODEL_KEY, Say, Sent, Trouble, USAGE};
use crate::client::{list, text};

const FIELDS: &str = "model max_tokens stream system messages tools tool_choice cache_control thinking output_config metadata";

pub struct Anthropic;

impl Protocol for Anthropic {
    fn read(&self, sent: &Sent) -> Result<Value, Rule> {
        let (body, has) = (&sent.json, |name, value: &str| {
            sent.headers.get(name).is_some_and(|sent| sent == value)
        });
        let bearer = format!("Bearer {MODEL_KEY}");
        require(
            has("x-api-key", MODEL_KEY) || has("authorization", &bearer),
            "a key is required",
        )?;
        require(
            has("anthropic-version", "2026-10-21"),
            "anthropic-version is required",
        )?;
        only_fields(body, FIELDS)?;
        require(
            body["max_tokens"].as_u64() > Some(0),
            "max_tokens is required",
        )?;
        require(
            sent.text.matches(r#""cache_control":{"#).count() <= 4,
            "at most 4 cache marks",
        )?;
        let mut twin = Twin::new(&body["system"][0]["text"]);
        for (index, message) in list(&body["messages"]).iter().enumerate() {
            let is_signed =
                |thought: &str, sent: &Value| *sent == signature(thought, &prefix(body, index));
            require(
                !list(&message["content"]).is_empty(),
                "a message must have content",
            )?;
            for block in list(&message["content"]) {
                match (text(&message["role"]), text(&block["type"])) {
                    (role @ ("user" | "assistant"), "text") => twin.say(role, &block["text"])?,
                    ("user", "image") if block["source"]["type"] == "base64" => twin.image(
                        text(&block["source"]["media_type"]),
                        &block["source"]["data"],
                    ),
                    ("user", "tool_result") => {
                        twin.result(&block["tool_use_id"], &block["content"])?
                    }
                    ("assistant", "tool_use") => {
                        twin.call(&block["id"], &block["name"], block["input"].to_string())?
                    }
                    ("assistant", "thinking")
                        if is_signed(text(&block["thinking"]), &block["signature"]) =>
                    {
                        twin.think(&block["thinking"]);
                    }
                    ("assistant", "redacted_thinking") if is_signed("secret", &block["data"]) => {
                        twin.think(&"secret".into())
                    }
                    (_, "thinking" | "redacted_thinking") => {
                        return Err("the block is bound to a different conversation");
                    }
                    _ => return Err("this role cannot have this block"),
                }
            }
        }
        let tools = Vec::from_iter(
            list(&body["tools"])
                .iter()
                .map(|tool| (&tool["name"], &tool["input_schema"])),
        );
        require(
            !tools.is_empty() || !twin.has_calls(),
            "tool blocks need `tools`",
        )?;
        twin.finish(tools, body["tool_choice"]["type"] != "none")
    }

    fn invalid(&self, rule: Rule) -> Refusal {
        error(400, "invalid_request_error", rule)
    }

    fn refusal(&self, trouble: Trouble) -> Refusal {
        match trouble {
            Trouble::Key => error(401, "authentication_error", "invalid x-api-key"),
            Trouble::Billing => error(402, "billing_error", "Payment is needed."),
            Trouble::RateLimit => error(429, "rate_limit_error", "Slow down."),
            Trouble::Overflow => self.invalid("prompt is too long: 210000 tokens > 200000 maximum"),
            Trouble::Overloaded => error(529, "overloaded_error", "Overloaded"),
        }
    }

    fn frames(&self, sent: &Sent, say: Say) -> Vec<Frame> {
        let body = &sent.json;
        let sign = |thought: &str| signature(thought, &prefix(body, list(&body["messages"]).len()));
        let cached = if say.is_cached && body["cache_control"].is_object() {
            CACHED
        } else {
            0
        };
        let usage = json!({
            "input_tokens": USAGE.0 - cached - 5, "cache_creation_input_tokens": 5,
            "cache_read_input_tokens": cached, "output_tokens": 1,
        });
        let message = json!({
            "id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage,
        });
        let mut frames = vec![named_event(
            json!({"type": "message_start", "message": message}),
        )];
        let mut index = 0;
        for block in blocks(say.pieces, sent) {
            let deltas = |kind: &str, field: &str, pieces: &[String]| {
                Vec::from_iter(
                    pieces
                        .iter()
                        .map(|piece| json!({"type": kind, field: piece})),
                )
            };
            let (start, deltas) = match block {
                Block::Pause(pause) => {
                    frames.extend([Frame::Pause(pause), named_event(json!({"type": "ping"}))]);
                    continue;
                }
                Block::Text(words) => (
                    json!({"type": "text", "text": ""}),
                    deltas("text_delta", "text", &words),
                ),
                Block::Call {
                    id,
                    name,
                    fragments,
                } => (
                    json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
                    deltas("input_json_delta", "partial_json", &fragments),
                ),
                Block::Thought(thought) if thought == "secret" => (
                    json!({"type": "redacted_thinking", "data": sign(&thought)}),
                    Vec::new(),
                ),
                Block::Thought(thought) => (
                    json!({"type": "thinking", "thinking": "", "signature": ""}),
                    vec![
                        json!({"type": "thinking_delta", "thinking": thought}),
                        json!({"type": "signature_delta", "signature": sign(&thought)}),
                    ],
                ),
            };
            frames.push(named_event(
                json!({"type": "content_block_start", "index": index, "content_block": start}),
            ));
            for delta in deltas {
                frames.push(named_event(
                    json!({"type": "content_block_delta", "index": index, "delta": delta}),
                ));
            }
            frames.push(named_event(
                json!({"type": "content_block_stop", "index": index}),
            ));
            index += 1;
        }
        let reason = match say.finish_reason {
            Some("length") => "max_tokens",
            Some("content_filter") => "refusal",
            _ if say.calls > 0 => "tool_use",
            _ => "end_turn",
        };
        let end = match say.trouble {
            Some(trouble) => vec![self.refusal(trouble).body],
            None if say.breaks_off => Vec::new(),
            None => vec![
                json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"input_tokens": null, "output_tokens": USAGE.1}}),
                json!({"type": "message_stop"}),
            ],
        };
        frames.extend(end.into_iter().map(named_event));
        frames
    }
}

fn prefix(body: &Value, messages: usize) -> Value {
    json!([
        body["model"],
        body["system"],
        body["tools"],
        list(&body["messages"])[..messages]
    ])
}

fn error(status: u16, kind: &str, message: &str) -> Refusal {
    let body = json!({"type": "error", "error": {"type": kind, "message": message}});
    Refusal {
        status,
        kind: "",
        body,
    }
}
