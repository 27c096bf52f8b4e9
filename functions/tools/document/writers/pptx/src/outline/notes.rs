//! What the speaker says, and the audience does not see.

use moratus_markdown::model::{Block, SpeakerNote, plain_text};

/// A single `Note:` is a caveat, and stays on the slide.
const LABELS: [&str; 7] = [
    "notes",
    "speaker notes",
    "speaker note",
    "speaker's notes",
    "notlar",
    "konuşmacı notu",
    "konuşmacı notları",
];

/// The note that the blocks open with, and the blocks after it. A label alone takes the block that follows.
pub fn take(blocks: &[Block]) -> Option<(String, &[Block])> {
    let (text, rest) = match blocks {
        [Block::SpeakerNote(SpeakerNote { text, .. }), rest @ ..] => {
            return Some((unlabelled(text).unwrap_or(text).to_owned(), rest));
        }
        [first @ (Block::Paragraph(_) | Block::Quote(_)), rest @ ..] => (words(first)?, rest),
        _ => return None,
    };
    match (unlabelled(&text)?, rest) {
        ("", [next, rest @ ..]) => Some((words(next)?, rest)),
        (note, _) => Some((note.to_owned(), rest)),
    }
}

fn unlabelled(text: &str) -> Option<&str> {
    let (label, rest) = text.split_once(':')?;
    LABELS
        .contains(&label.to_lowercase().as_str())
        .then(|| rest.trim_start())
}

/// `None` unless it is all text.
fn words(block: &Block) -> Option<String> {
    let lines: Option<Vec<String>> = match block {
        Block::Paragraph(content) => return Some(plain_text(content)),
        Block::Quote(blocks) => blocks.iter().map(words).collect(),
        Block::List(list) => list
            .items
            .iter()
            .flat_map(|it| &it.blocks)
            .map(words)
            .collect(),
        _ => None,
    };
    Some(lines?.join("\n"))
}
