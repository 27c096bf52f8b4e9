//! A prompt as a ConverseStream request.

use serde_json::{Value, json};

use crate::prompt::Prompt;
use crate::provider::Target;
use crate::provider::blocks::{Spelling, alternating};

/// A result has no `status`, which only some models take; its JSON says whether it failed.
const SPELLING: Spelling = Spelling {
    text: |text| json!({"text": text}),
    image: |image| json!({"image": {"format": image.stored.media_type.trim_start_matches("image/"), "source": {"bytes": image.data}}}),
    call: |call| json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}}),
    result: |call| json!({"toolResult": {"toolUseId": call.id, "content": [{"text": call.result}]}}),
};

/// What a request may ask for beyond the common fields. Models refuse what they lack.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Family {
    Claude,
    Nova,
    Other,
}

impl Family {
    /// The ARN of an application's inference profile does not say, so each is tried in turn.
    pub fn candidates(model: &str) -> &'static [Family] {
        match model {
            _ if model.contains("anthropic.") => &[Family::Claude],
            _ if model.contains("amazon.nova") => &[Family::Nova],
            _ if model.contains(":application-inference-profile/") => {
                &[Family::Claude, Family::Nova, Family::Other]
            }
            _ => &[Family::Other],
        }
    }
}

/// Bedrock has no way to forbid calls. At a limit the model is only told, and the run refuses them.
pub(super) fn body(target: &Target, prompt: &Prompt, family: Family) -> Value {
    let (is_claude, mut defaults) = (family == Family::Claude, json!({}));
    // Claude's default cap would cut a document short, and other models refuse one this high.
    if is_claude {
        defaults["inferenceConfig"] = json!({"maxTokens": target.reply_tokens});
    }
    // Otherwise a long argument is held back until it is whole, and the silent stream times out.
    if is_claude && !prompt.tools.is_empty() && !target.is_named(&["claude-3"]) {
        defaults["additionalModelRequestFields"] =
            json!({"anthropic_beta": ["fine-grained-tool-streaming-2025-05-14"]});
    }
    let mut body = target.body(defaults);
    if !prompt.tools.is_empty() {
        let tools = prompt.tools.iter().map(|tool| {
            let schema = json!({"json": tool.schema});
            json!({"toolSpec": {"name": tool.name, "description": tool.description, "inputSchema": schema}})
        });
        body["toolConfig"] = json!({"tools": Value::from_iter(tools)});
    }
    let mut system = vec![json!({"text": prompt.system})];
    let mut messages = alternating(&prompt.messages, &SPELLING);
    // Models without a cache refuse the mark.
    if family != Family::Other {
        let mark = json!({"cachePoint": {"type": "default"}});
        system.push(mark.clone());
        let last = messages
            .last_mut()
            .and_then(|last| last["content"].as_array_mut());
        // Nova takes a mark only after text.
        if let Some(last) = last
            .filter(|last| is_claude || last.last().is_some_and(|block| block["text"].is_string()))
        {
            last.push(mark);
        }
    }
    body["system"] = system.into();
    body["messages"] = messages.into();
    body
}
