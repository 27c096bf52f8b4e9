//! Bedrock's ConverseStream, in AWS's binary event stream.

use aws_smithy_eventstream::frame::write_message_to;
use aws_smithy_types::event_stream::{Header, HeaderValue, Message};
use serde_json::{Value, json};

use super::protocol::{
    Block, Frame, Protocol, Refusal, Rule, Twin, blocks, only_fields, require, signature,
};
use super::{CACHED, MODEL_KEY, Say, Sent, Trouble, USAGE};
use crate::client::{list, text};

const FIELDS: &str =
    "system messages toolConfig inferenceConfig additionalModelRequestFields guardrailConfig";

pub struct Bedrock;

impl Protocol for Bedrock {
    fn read(&self, sent: &Sent) -> Result<Value, Rule> {
        let body = &sent.json;
        let credential = sent
            .headers
            .get("authorization")
            .map_or("", |value| value.to_str().unwrap());
        let is_signed =
            credential.starts_with("AWS4-HMAC-SHA256 ") && credential.contains("/bedrock/");
        require(
            is_signed || credential == format!("Bearer {MODEL_KEY}"),
            "a signature or key is required",
        )?;
        only_fields(body, FIELDS)?;
        let has_cache = sent.path.contains("anthropic") || sent.path.contains("nova");
        require(
            marks(sent) <= if has_cache { 4 } else { 0 },
            "too many cache points for this model",
        )?;
        let mut twin = Twin::new(&body["system"][0]["text"]);
        for (index, message) in list(&body["messages"]).iter().enumerate() {
            let role = ["user", "assistant"][index % 2];
            require(
                message["role"] == role,
                "roles must alternate, from the user",
            )?;
            require(
                !list(&message["content"]).is_empty(),
                "a message must have content",
            )?;
            for block in list(&message["content"]) {
                let (kind, block) = block.as_object().unwrap().iter().next().unwrap();
                match (role, kind.as_str()) {
                    (_, "cachePoint") => {}
                    (_, "text") => twin.say(role, block)?,
                    ("user", "image") => twin.image(
                        &format!("image/{}", text(&block["format"])),
                        &block["source"]["bytes"],
                    ),
                    ("user", "toolResult") => {
                        twin.result(&block["toolUseId"], &block["content"][0]["text"])?
                    }
                    ("assistant", "toolUse") => twin.call(
                        &block["toolUseId"],
                        &block["name"],
                        block["input"].to_string(),
                    )?,
                    ("assistant", "reasoningContent") => {
                        let thought = block["reasoningText"]["text"].as_str().unwrap_or("secret");
                        let proof = block
                            .get("redactedContent")
                            .unwrap_or(&block["reasoningText"]["signature"]);
                        let is_bound = text(proof) == signature(thought, &prefix(sent, index));
                        require(is_bound, "the block is bound to a different conversation")?;
                        twin.think(&thought.into());
                    }
                    _ => return Err("this role cannot have this block"),
                }
            }
        }
        let tools = list(&body["toolConfig"]["tools"])
            .iter()
            .map(|tool| &tool["toolSpec"]);
        require(
            tools.clone().all(|tool| tool["description"] != ""),
            "a description must not be empty",
        )?;
        let tools = Vec::from_iter(tools.map(|tool| (&tool["name"], &tool["inputSchema"]["json"])));
        let needs_tools = twin.has_calls() || !body["toolConfig"].is_null();
        require(
            !tools.is_empty() || !needs_tools,
            "toolConfig must have tools when there are tool blocks",
        )?;
        require(
            body["toolConfig"]["toolChoice"]["none"].is_null(),
            "toolChoice has no `none`",
        )?;
        twin.finish(tools, true)
    }

    fn invalid(&self, rule: Rule) -> Refusal {
        error(400, "ValidationException", rule)
    }

    fn refusal(&self, trouble: Trouble) -> Refusal {
        match trouble {
            Trouble::Key => error(403, "AccessDeniedException", "Authentication failed."),
            Trouble::Billing => error(
                403,
                "AccessDeniedException",
                "Model access is denied due to INVALID_PAYMENT_INSTRUMENT.",
            ),
            Trouble::RateLimit => error(
                429,
                "ThrottlingException",
                "Too many tokens, please wait before trying again.",
            ),
            Trouble::Overflow => self.invalid("Input is too long for requested model."),
            Trouble::Overloaded => error(503, "ServiceUnavailableException", "Overloaded."),
        }
    }

    fn media_type(&self) -> &'static str {
        "application/vnd.amazon.eventstream"
    }

    fn frames(&self, sent: &Sent, say: Say) -> Vec<Frame> {
        // Sixteen hex digits are also base64, as a redacted block must be.
        let sign =
            |thought: &str| signature(thought, &prefix(sent, list(&sent.json["messages"]).len()));
        let (mut frames, mut index) =
            (vec![event("messageStart", json!({"role": "assistant"}))], 0);
        for block in blocks(say.pieces, sent) {
            let deltas = match block {
                Block::Pause(pause) => {
                    frames.push(Frame::Pause(pause));
                    continue;
                }
                Block::Text(words) => {
                    Vec::from_iter(words.iter().map(|word| json!({"text": word})))
                }
                Block::Call {
                    id,
                    name,
                    fragments,
                } => {
                    let start = json!({"toolUse": {"toolUseId": id, "name": name}});
                    frames.push(event(
                        "contentBlockStart",
                        json!({"contentBlockIndex": index, "start": start}),
                    ));
                    fragments
                        .iter()
                        .map(|piece| json!({"toolUse": {"input": piece}}))
                        .collect()
                }
                Block::Thought(thought) if thought == "secret" => {
                    vec![json!({"reasoningContent": {"redactedContent": sign(&thought)}})]
                }
                Block::Thought(thought) => vec![
                    json!({"reasoningContent": {"text": thought}}),
                    json!({"reasoningContent": {"signature": sign(&thought)}}),
                ],
            };
            for delta in deltas {
                frames.push(event(
                    "contentBlockDelta",
                    json!({"contentBlockIndex": index, "delta": delta}),
                ));
            }
            frames.push(event(
                "contentBlockStop",
                json!({"contentBlockIndex": index}),
            ));
            index += 1;
        }
        let reason = match say.finish_reason {
            Some("length") => "max_tokens",
            Some("content_filter") => "content_filtered",
            _ if say.calls > 0 => "tool_use",
            _ => "end_turn",
        };
        let cached = if say.is_cached && marks(sent) > 1 {
            CACHED
        } else {
            0
        };
        let usage = json!({
            "inputTokens": USAGE.0 - cached - 5, "cacheWriteInputTokens": 5, "cacheReadInputTokens": cached,
            "outputTokens": USAGE.1, "totalTokens": USAGE.0 + USAGE.1,
        });
        if let Some(trouble) = say.trouble {
            frames.push(frame(
                "exception",
                "serviceUnavailableException",
                self.refusal(trouble).body,
            ));
        } else if !say.breaks_off {
            frames.push(event("messageStop", json!({"stopReason": reason})));
            frames.push(event(
                "metadata",
                json!({"usage": usage, "metrics": {"latencyMs": 1}}),
            ));
        }
        frames
    }
}

fn marks(sent: &Sent) -> usize {
    sent.text.matches(r#"{"cachePoint""#).count()
}

fn prefix(sent: &Sent, messages: usize) -> Value {
    let mut messages = list(&sent.json["messages"])[..messages].to_vec();
    for message in &mut messages {
        message["content"]
            .as_array_mut()
            .unwrap()
            .retain(|block| block["cachePoint"].is_null());
    }
    json!([
        sent.path,
        sent.json["system"],
        sent.json["toolConfig"],
        messages
    ])
}

fn event(name: &'static str, payload: Value) -> Frame {
    frame("event", name, payload)
}

fn frame(kind: &'static str, name: &'static str, payload: Value) -> Frame {
    let header =
        |name: String, value: &'static str| Header::new(name, HeaderValue::String(value.into()));
    let message = Message::new(payload.to_string())
        .add_header(header(":message-type".into(), kind))
        .add_header(header(format!(":{kind}-type"), name))
        .add_header(header(":content-type".into(), "application/json"));
    let mut bytes = Vec::new();
    write_message_to(&message, &mut bytes).unwrap();
    Frame::Bytes(bytes)
}

fn error(status: u16, kind: &'static str, message: &str) -> Refusal {
    Refusal {
        status,
        kind,
        body: json!({"message": message}),
    }
}
