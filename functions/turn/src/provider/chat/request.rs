//! A prompt as a Chat Completions request.

use serde_json::{Value, json};

use crate::message::{Exchange, Message};
use crate::prompt::Prompt;
use crate::provider::Target;

pub(super) fn body(target: &Target, prompt: &Prompt) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    messages.extend(prompt.messages.iter().flat_map(wire_messages));
    let mut body = target.body(json!({"stream_options": {"include_usage": true}}));
    body["model"] = target.model.as_str().into();
    body["stream"] = true.into();
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            let function =
                json!({"name": tool.name, "description": tool.description, "parameters": tool.schema});
            json!({"type": "function", "function": function})
        });
        body["tools"] = tools.collect();
        if prompt.must_answer {
            body["tool_choice"] = "none".into();
        }
    }
    body["messages"] = messages.into();
    body
}

fn wire_messages(message: &Message) -> Vec<Value> {
    let (text, calls, opaque) = match message {
        Message::User(text) => return vec![json!({"role": "user", "content": text})],
        Message::Assistant {
            text,
            calls,
            opaque,
        } => (text, calls, opaque),
    };
    let content = Some(text).filter(|text| !text.is_empty());
    let mut assistant = json!({"role": "assistant", "content": content});
    if !calls.is_empty() {
        assistant["tool_calls"] = calls.iter().map(wire_call).collect();
    }
    for (name, value) in opaque.value.iter().filter_map(Value::as_object).flatten() {
        assistant[name] = value.clone();
    }
    let results = calls
        .iter()
        .map(|call| json!({"role": "tool", "tool_call_id": call.id, "content": call.result}));
    [assistant].into_iter().chain(results).collect()
}

fn wire_call(call: &Exchange) -> Value {
    let function = json!({"name": call.name, "arguments": call.arguments.to_string()});
    let mut wire = json!({"id": call.id, "type": "function", "function": function});
    if let Some(opaque) = &call.opaque.value {
        wire["extra_content"] = opaque.clone();
    }
    wire
}
