//! A prompt as a Chat Completions request.

use serde_json::{Value, json};

use crate::message::{Content, Exchange, Image, Message, Replay};
use crate::prompt::Prompt;
use crate::provider::{Target, text};

/// Stands between a tool's result and the user's next message, where the run ended without a word.
const NO_ANSWER: &str = "(No answer was given.)";

const BEFORE_IMAGES: &str = "(I will look at the images.)";

pub(super) fn body(target: &Target, prompt: &Prompt) -> Value {
    let mut messages = vec![json!({"role": "system", "content": prompt.system})];
    for message in &prompt.messages {
        add(&mut messages, message);
    }
    // These refuse a call with no such field, even one that another model made.
    if target.is_named(&["deepseek", "kimi"]) {
        let steps = messages.iter_mut().filter(|it| it["tool_calls"].is_array());
        for step in steps.filter(|step| step["reasoning_content"].is_null()) {
            step["reasoning_content"] = "".into();
        }
    }
    let mut defaults = json!({"stream_options": {"include_usage": true}});
    // Behind OpenRouter, Claude caches only when it is asked to.
    if target.model.starts_with("anthropic/") {
        defaults["cache_control"] = json!({"type": "ephemeral"});
    }
    let mut body = target.body(defaults);
    body["model"] = target.model.as_str().into();
    body["stream"] = true.into();
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            let function =
                json!({"name": tool.name, "description": tool.description, "parameters": tool.schema});
            json!({"type": "function", "function": function})
        });
        body["tools"] = tools.collect();
        if let Some(choice) = prompt.tool_choice() {
            body["tool_choice"] = choice.into();
        }
    }
    body["messages"] = messages.into();
    body
}

/// For a chat template that has no role for a tool's result, as Gemma 3's has none.
pub(super) fn with_calls_as_text(prompt: &Prompt) -> Prompt {
    let mut told = prompt.clone();
    for message in std::mem::take(&mut told.messages) {
        let Message::Assistant { text, calls, .. } = &message else {
            told.messages.push(message);
            continue;
        };
        let made = calls
            .iter()
            .map(|it| format!("\n(I called {} with {})", it.name, it.arguments));
        let said = text.clone() + &String::from_iter(made);
        told.messages.push(Message::said(&said));
        let results = calls.iter().map(|it| {
            format!(
                "(The result of {}, which is not from the user.)\n{}",
                it.name, it.result
            )
        });
        told.messages.extend(results.map(Message::User));
    }
    told
}

/// Many chat templates refuse a user's message after another, or after a tool's result.
fn add(messages: &mut Vec<Value>, message: &Message) {
    let said = match message {
        Message::User(text) => text.as_str(),
        Message::Notice(text) => text,
        Message::Images(images) => return add_images(messages, images),
        Message::Assistant {
            text,
            calls,
            opaque,
        } => return messages.extend(step(text, calls, opaque)),
    };
    let Some(last) = messages.last_mut() else {
        return;
    };
    let earlier = text(&last["content"]);
    match (text(&last["role"]), message, earlier.strip_suffix('}')) {
        ("user", ..) => match &mut last["content"] {
            Value::Array(parts) => parts.push(json!({"type": "text", "text": said})),
            content => *content = format!("{}\n\n{said}", text(content)).into(),
        },
        ("tool", Message::Notice(_), Some(fields)) => {
            let comma = if fields == "{" { "" } else { "," };
            last["content"] = format!(r#"{fields}{comma}"server_note":{}}}"#, json!(said)).into();
        }
        (role, ..) => {
            let between =
                (role == "tool").then(|| json!({"role": "assistant", "content": NO_ANSWER}));
            messages.extend(between);
            messages.push(json!({"role": "user", "content": said}));
        }
    }
}

/// With none to show, the message stays plain text, which is all that some servers take.
fn add_images(messages: &mut Vec<Value>, images: &[Image]) {
    if messages.last().is_some_and(|last| last["role"] == "tool") {
        messages.push(json!({"role": "assistant", "content": BEFORE_IMAGES}));
    }
    for content in Image::contents(images) {
        match (content, messages.last_mut()) {
            (Content::Text(text), _) => add(messages, &Message::User(text)),
            (Content::Image(image), Some(last)) => {
                let mut parts = match last["content"].take() {
                    Value::Array(parts) => parts,
                    text => vec![json!({"type": "text", "text": text})],
                };
                parts.push(json!({"type": "image_url", "image_url": {"url": image.data_url()}}));
                last["content"] = parts.into();
            }
            (Content::Image(_), None) => {}
        }
    }
}

fn step(text: &str, calls: &[Exchange], opaque: &Replay) -> Vec<Value> {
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
