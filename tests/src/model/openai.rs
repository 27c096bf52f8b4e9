//! OpenAI's Responses, for a client that stores nothing.

use serde_json::{Value, json};

use super::chat::Chat;
use super::protocol::{
    Block, Frame, Protocol, Refusal, Rule, Twin, blocks, named_event, only_fields, require,
    signature,
};
use super::{CACHED, MODEL_KEY, Say, Sent, Trouble, USAGE};
use crate::client::{list, text};

const FIELDS: &str = "model stream store include instructions input tools tool_choice prompt_cache_key reasoning max_output_tokens";

pub struct OpenAi;

impl Protocol for OpenAi {
    fn read(&self, sent: &Sent) -> Result<Value, Rule> {
        let body = &sent.json;
        let key = sent.headers.get("authorization");
        require(
            key.is_some_and(|key| *key == format!("Bearer {MODEL_KEY}")),
            "a key is required",
        )?;
        only_fields(body, FIELDS)?;
        require(
            text(&body["prompt_cache_key"]).len() <= 64,
            "prompt_cache_key is too long",
        )?;
        let mut twin = Twin::new(&body["instructions"]);
        for item in list(&body["input"]) {
            match item["type"].as_str().unwrap_or("message") {
                "message" if item["content"].is_array() => {
                    for part in list(&item["content"]) {
                        let image = text(&part["image_url"])
                            .strip_prefix("data:")
                            .and_then(|it| it.split_once(";base64,"));
                        match (text(&part["type"]), image) {
                            ("input_text", _) => twin.say("user", &part["text"])?,
                            ("input_image", Some((media_type, data))) => {
                                twin.image(media_type, &data.into())
                            }
                            _ => return Err("a part has an unknown type"),
                        }
                    }
                }
                "message" => twin.say(text(&item["role"]), &item["content"])?,
                "function_call" => twin.call(
                    &item["call_id"],
                    &item["name"],
                    text(&item["arguments"]).to_owned(),
                )?,
                "function_call_output" => twin.result(&item["call_id"], &item["output"])?,
                "reasoning" => {
                    let thought = &item["summary"][0]["text"];
                    let is_ours =
                        item["encrypted_content"] == signature(text(thought), &body["model"]);
                    require(is_ours, "the encrypted content could not be verified")?;
                    twin.think(thought);
                }
                _ => return Err("an item has an unknown type"),
            }
        }
        let tools = list(&body["tools"]).iter();
        require(
            tools.clone().all(|tool| tool["strict"] == false),
            "a strict schema must require every property",
        )?;
        twin.finish(
            tools
                .map(|tool| (&tool["name"], &tool["parameters"]))
                .collect(),
            body["tool_choice"] != "none",
        )
    }

    fn invalid(&self, rule: Rule) -> Refusal {
        Chat.invalid(rule)
    }

    fn refusal(&self, trouble: Trouble) -> Refusal {
        Chat.refusal(trouble)
    }

    fn frames(&self, sent: &Sent, say: Say) -> Vec<Frame> {
        let mut response =
            json!({"id": "resp_1", "object": "response", "status": "in_progress", "output": []});
        let mut frames = vec![named_event(
            json!({"type": "response.created", "response": response}),
        )];
        let mut output = Vec::new();
        for block in blocks(say.pieces, sent) {
            let (id, index) = (format!("item_{}", output.len()), output.len());
            let event = |kind: &str, field: &str, value: Value| {
                let kind = format!("response.{kind}");
                named_event(
                    json!({"type": kind, "output_index": index, "item_id": id, "content_index": 0, field: value}),
                )
            };
            let part =
                |words: String| json!({"type": "output_text", "text": words, "annotations": []});
            // The finished item, the field that is incomplete at its start, and its events.
            let (item, (field, empty), events): (_, _, Vec<Frame>) = match block {
                Block::Pause(pause) => {
                    frames.push(Frame::Pause(pause));
                    continue;
                }
                Block::Text(words) => (
                    json!({"type": "message", "id": id, "role": "assistant", "phase": "commentary", "content": [part(words.concat())]}),
                    ("content", json!([])),
                    [event("content_part.added", "part", part(String::new()))]
                        .into_iter()
                        .chain(
                            words
                                .iter()
                                .map(|word| event("output_text.delta", "delta", json!(word))),
                        )
                        .collect(),
                ),
                Block::Call {
                    id: call_id,
                    name,
                    fragments,
                } => (
                    json!({"type": "function_call", "id": id, "call_id": call_id, "name": name, "arguments": fragments.concat()}),
                    ("arguments", json!("")),
                    fragments
                        .iter()
                        .map(|piece| event("function_call_arguments.delta", "delta", json!(piece)))
                        .collect(),
                ),
                Block::Thought(thought) => (
                    json!({
                        "type": "reasoning", "id": id, "summary": [{"type": "summary_text", "text": thought}],
                        "encrypted_content": signature(&thought, &sent.json["model"]),
                    }),
                    ("encrypted_content", json!("incomplete")),
                    Vec::new(),
                ),
            };
            let mut started = item.clone();
            started[field] = empty;
            frames.push(event("output_item.added", "item", started));
            frames.extend(events);
            frames.push(event("output_item.done", "item", item.clone()));
            output.push(item);
        }
        let cached = if say.is_cached && sent.json["prompt_cache_key"].is_string() {
            CACHED
        } else {
            0
        };
        response["output"] = output.into();
        response["usage"] = json!({
            "input_tokens": USAGE.0, "output_tokens": USAGE.1, "input_tokens_details": {"cached_tokens": cached},
        });
        let status = match (say.trouble, say.finish_reason) {
            (Some(_), _) => {
                response["error"] = json!({"code": "server_error", "message": "Overloaded."});
                "failed"
            }
            (_, Some(reason @ ("length" | "content_filter"))) => {
                response["incomplete_details"] =
                    json!({"reason": reason.replace("length", "max_output_tokens")});
                "incomplete"
            }
            _ => "completed",
        };
        response["status"] = status.into();
        if !say.breaks_off {
            frames.push(named_event(
                json!({"type": format!("response.{status}"), "response": response}),
            ));
        }
        frames
    }
}
