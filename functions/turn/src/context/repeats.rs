//! Keeps a text that the model still has from being sent to it again.
//!
//! What a result shows depends only on those before it in view. So the history only grows, and a
//! page comes back once its first reading has been summarised away.

use std::collections::{HashMap, HashSet};

use moratus_core::output::{ReadPage, StoredText, TableInfo};
use moratus_core::text::whole_words;
use moratus_tools::ReadWebpage;

const SAME_TEXT: &str =
    "[Not repeated: this text is unchanged, and is in an earlier result for this source.]";
const SAME_PASSAGE: &str =
    "[Not repeated: all of this passage is in an earlier result for this source.]";
/// Below this, the note would save next to nothing.
const MIN_BYTES: usize = 400;
/// How much of a passage's last line is kept, to say which passage is meant.
const POINTER_BYTES: usize = 80;

#[derive(Default)]
pub struct Shown {
    /// Only for the sources that are read more than once, since it holds a copy of each text.
    earlier: HashMap<u32, Vec<Reading>>,
    /// What has been left out so far.
    pub saved_bytes: usize,
}

struct Reading {
    text: String,
    tables: Vec<TableInfo>,
    /// The whole text that it is a part of.
    copy: StoredText,
}

impl Shown {
    /// `read` has the source of each reading in view.
    pub fn among(read: impl Iterator<Item = u32>) -> Shown {
        let mut seen = HashSet::new();
        let repeated = read.filter(|source| !seen.insert(*source));
        Shown {
            earlier: repeated.map(|source| (source, Vec::new())).collect(),
            saved_bytes: 0,
        }
    }

    /// For a page that has been cut to fit.
    pub fn leave_out_repeats(&mut self, page: &mut ReadPage, copy: &StoredText) {
        let Some((text, earlier)) = page.text.as_mut().zip(self.earlier.get_mut(&page.source))
        else {
            return;
        };
        let reading = Reading {
            text: text.clone(),
            tables: page.tables.clone(),
            copy: copy.clone(),
        };
        // The start of an earlier text is a repeat, unless the page now ends there.
        let is_same = |old: &Reading| {
            old.text == *text || (page.next_offset.is_some() && old.text.starts_with(&*text))
        };
        let is_repeat = earlier.iter().any(is_same);
        if !is_repeat {
            // The page may have changed, and if it changes back the model must hear of that too.
            earlier.retain(|old| old.copy == *copy);
        }
        if earlier.iter().any(|old| old.tables == page.tables) {
            page.tables.clear();
        }
        if is_repeat && text.len() >= MIN_BYTES {
            *text = SAME_TEXT.to_owned();
        } else if let Some(passages) = text.strip_prefix(ReadWebpage::PASSAGE_MARK) {
            let passages = passages.split(ReadWebpage::PASSAGE_MARK);
            *text = passages.map(|it| passage(it, earlier)).collect();
        }
        self.saved_bytes += reading.text.len().saturating_sub(text.len());
        earlier.push(reading);
    }
}

/// `marked` follows a passage's mark.
fn passage(marked: &str, earlier: &[Reading]) -> String {
    let (offset, lines) = marked.split_once('\n').unwrap_or((marked, ""));
    // Its heading and its table's header come from further up, so the lines need not be adjacent.
    let has_lines = |old: &str| {
        let mut lines = lines.lines();
        lines
            .try_fold(old, |rest, line| Some(rest.split_once(line)?.1))
            .is_some()
    };
    let mark = ReadWebpage::PASSAGE_MARK;
    if lines.len() < MIN_BYTES || !earlier.iter().any(|old| has_lines(&old.text)) {
        return format!("{mark}{marked}");
    }
    let last = lines.trim_end().lines().last().unwrap_or_default();
    format!(
        "{mark}{offset}\n{SAME_PASSAGE} Its last line begins: {}\n\n",
        whole_words(last, POINTER_BYTES)
    )
}
