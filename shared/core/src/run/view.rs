//! The run as the API returns it: all that a phone needs to draw the turn.

use serde_json::{Value, json};

use super::{Message, Run};
use crate::output::File;

impl Run {
    pub fn view(&self) -> Value {
        let ending = self.ending.as_ref();
        let files: Vec<&File> = self.files().map(|(file, _)| file).collect();
        json!({
            "id": self.id.to_string(),
            "conversation_id": self.id.chat.to_string(),
            "status": self.status(),
            "cursor": self.cursor(),
            "input": self.input(),
            "items": self.item_views(),
            "sources": self.source_views(),
            "files": files,
            "output": self.output,
            "usage": self.usage,
            "stop_reason": ending.and_then(|ending| ending.stop_reason),
            "error": ending.and_then(|ending| ending.error.as_ref()),
            "created_at": self.created_at.to_string(),
            "finished_at": ending.map(|_| self.updated_at.to_string()),
            "metadata": self.options.metadata,
        })
    }

    fn item_views(&self) -> Vec<Value> {
        let text = |m: &Message| json!({"type": "text", "message_id": m.id, "text": m.text});
        let mut items = Vec::new();
        for step in &self.steps {
            items.extend(step.message.iter().map(text));
            items.extend(step.calls.iter().map(|call| json!(call.row)));
        }
        items.extend(self.speaking.iter().map(text));
        items
    }

    pub(crate) fn source_views(&self) -> Vec<Value> {
        let sources = self.sources.values();
        sources
            .map(|source| {
                json!({
                    "source": source.source,
                    "title": source.title,
                    "url": source.url,
                    "read": source.text.is_some(),
                    "cited": self.cited.contains(&source.source),
                })
            })
            .collect()
    }
}
