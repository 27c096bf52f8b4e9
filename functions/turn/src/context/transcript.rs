//! Parts of a chat as one text to summarise. With no tool blocks, every provider accepts it.

use moratus_core::text::whole_words;
use serde_json::json;

use super::part::Part;
use crate::message::Message;

/// One JSON line for each thing said, so that no page can pose as the user. The longest texts are
/// cut until all fit in `bytes`.
pub fn of(earlier_notes: &str, parts: &[&Part], bytes: usize) -> String {
    let mut lines: Vec<(&str, String)> = Vec::new();
    for message in parts.iter().flat_map(|part| &part.messages) {
        lines.push(match message {
            Message::User(text) => ("user", text.clone()),
            Message::Notice(text) => ("user", text.to_string()),
            Message::Images(_) => continue,
            Message::Assistant { text, .. } => ("assistant", text.clone()),
        });
        for call in message.calls() {
            lines.push(("call", format!("{} {}", call.name, call.arguments)));
            lines.push(("result", call.result.to_string()));
        }
    }
    // The notes hold the most for their length, so they are cut last.
    let notes = whole_words(earlier_notes, bytes / 2);
    let sizes = lines.iter().map(|(_, text)| text.len()).collect();
    let longest = fair_share(sizes, bytes - notes.len());
    let cut = lines
        .iter()
        .map(|(kind, text)| (*kind, whole_words(text, longest)));
    let lines = [("earlier_notes", notes)]
        .into_iter()
        .chain(cut)
        .filter(|(_, text)| !text.is_empty());
    lines
        .map(|(kind, text)| format!("{}\n", json!({kind: text})))
        .collect()
}

/// The largest length at which texts of these sizes, each cut to it, fit in `room`.
fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (index, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - index);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_texts_stay_whole_and_long_ones_share_the_rest() {
        assert_eq!(fair_share(vec![500, 10, 900, 30], 240), 100);
        assert_eq!(fair_share(vec![10, 30], 40), usize::MAX);
    }
}
