//! A prompt as a ConverseStream request.

use serde_json::{Value, json};

use crate::prompt::Prompt;
use crate::provider::Target;
use crate::provider::blocks::{Spelling, alternating};

/// A result has no `status`, which only some models take; its JSON says whether it failed.
const SPELLING: Spelling = Spelling {
    text: |text| json!({"text": text}),
    call: |call| json!({"toolUse": {"toolUseId": call.id, "name": call.name, "input": call.arguments}}),
    result: |call| json!({"toolResult": {"toolUseId": call.id, "content": [{"text": call.result}]}}),
};

/// Bedrock has no way to forbid calls. At a limit the model is only told, and the run refuses them.
pub(super) fn body(target: &Target, prompt: &Prompt) -> Value {
    let is_claude = target.model.contains("anthropic.");
    // Claude's default cap would cut a document short, and other models refuse one this high.
    let mut body = target.body(match is_claude {
        true => json!({"inferenceConfig": {"maxTokens": target.reply_tokens}}),
        false => json!({}),
    });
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
    if is_claude || target.model.contains("amazon.nova") {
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
