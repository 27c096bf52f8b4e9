//! Chat Completions. A script's deltas go out as they are, so a test can send any server's quirks.

use serde_json::{Value, json};

use super::protocol::{Frame, Protocol, Refusal, Rule};
use super::say::Piece;
use super::{CACHED, Say, Sent, Trouble, USAGE};

pub struct Chat;

impl Protocol for Chat {
    fn read(&self, sent: &Sent) -> Result<Value, Rule> {
        Ok(sent.json.clone())
    }

    fn invalid(&self, rule: Rule) -> Refusal {
        error(400, "invalid_request_error", "invalid_value", rule)
    }

    fn refusal(&self, trouble: Trouble) -> Refusal {
        match trouble {
            Trouble::Key => error(
                401,
                "invalid_request_error",
                "invalid_api_key",
                "Incorrect key: mock-model-key",
            ),
            Trouble::Billing => error(
                429,
                "insufficient_quota",
                "credit_balance_exhausted",
                "No credit.",
            ),
            Trouble::RateLimit => error(429, "tokens", "rate_limit_exceeded", "Slow down."),
            Trouble::Overflow => error(
                400,
                "invalid_request_error",
                "context_length_exceeded",
                "Too long.",
            ),
            Trouble::Overloaded => {
                error(503, "server_error", "server_is_overloaded", "Overloaded.")
            }
        }
    }

    fn frames(&self, _: &Sent, say: Say) -> Vec<Frame> {
        let pieces = say.pieces.into_iter().map(|piece| match piece {
            Piece::Delta(delta) => Frame::Bytes(chunk(delta, None)),
            Piece::Live(make) => {
                Frame::Live(Box::new(move || chunk(json!({"content": make()}), None)))
            }
            Piece::Pause(pause) => Frame::Pause(pause),
        });
        let reason = say
            .finish_reason
            .unwrap_or(if say.calls > 0 { "tool_calls" } else { "stop" });
        let usage = json!({
            "prompt_tokens": USAGE.0, "completion_tokens": USAGE.1, "total_tokens": USAGE.0 + USAGE.1,
            "prompt_tokens_details": {"cached_tokens": if say.is_cached { CACHED } else { 0 }},
        });
        let end = match say.trouble {
            Some(trouble) => vec![data(self.refusal(trouble).body)],
            None if say.breaks_off => Vec::new(),
            None => vec![
                chunk(json!({}), Some(reason)),
                data(json!({"choices": [], "usage": usage})),
                data("[DONE]"),
            ],
        };
        pieces.chain(end.into_iter().map(Frame::Bytes)).collect()
    }
}

fn error(status: u16, kind: &str, code: &str, message: &str) -> Refusal {
    let body = json!({"error": {"message": message, "type": kind, "param": null, "code": code}});
    Refusal {
        status,
        kind: "",
        body,
    }
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> Vec<u8> {
    data(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}))
}

fn data(data: impl std::fmt::Display) -> Vec<u8> {
    format!("data: {data}\n\n").into()
}
