//! A line such as `Table 2: Sales`, beside what it names.

use std::collections::{HashMap, VecDeque};

use crate::model::{Block, Caption, Inline, plain_text};

const TABLE_WORDS: [&str; 6] = ["table", "tablo", "çizelge", "tabelle", "tableau", "tabla"];
const FIGURE_WORDS: [&str; 10] = [
    "figure",
    "chart",
    "graph",
    "exhibit",
    "şekil",
    "grafik",
    "resim",
    "görsel",
    "abbildung",
    "figura",
];
const SEPARATORS: [char; 6] = [':', '.', '–', '—', '-', '|'];
/// In bytes. A longer paragraph is prose.
const MAX_LENGTH: usize = 400;

/// The last number given, by the word.
#[derive(Default)]
pub struct Counts(HashMap<String, u32>);

struct Label {
    word: String,
    number: String,
    /// In bytes of the line.
    length: usize,
}

impl Counts {
    /// Sets each caption before its exhibit. One between two exhibits is for the second, unless that has its own below.
    pub fn find(&mut self, blocks: Vec<Block>) -> Vec<Block> {
        let mut found: Vec<Block> = Vec::with_capacity(blocks.len());
        let mut blocks = VecDeque::from(blocks);
        while let Some(block) = blocks.pop_front() {
            let Block::Paragraph(content) = block else {
                found.push(block);
                continue;
            };
            let above = found
                .iter()
                .rposition(|it| !it.names_source())
                .filter(|at| found.len() - at <= 2);
            let above = above.filter(|at| !matches!(found[..*at].last(), Some(Block::Caption(_))));
            let (of_next, of_last) = (
                label(&content, blocks.front()),
                label(&content, above.map(|at| &found[at])),
            );
            let has_own = || matches!(blocks.get(1), Some(Block::Paragraph(line)) if label(line, blocks.front()).is_some());
            match (of_next, of_last.zip(above)) {
                (Some(label), last) if last.is_none() || !has_own() => {
                    found.push(self.caption(label, content))
                }
                (_, Some((label, at))) => {
                    let caption = self.caption(label, content);
                    found.insert(at, caption);
                }
                _ => found.push(Block::Paragraph(content)),
            }
        }
        found
    }

    fn caption(
        &mut self,
        Label {
            word,
            number,
            mut length,
        }: Label,
        mut content: Vec<Inline>,
    ) -> Block {
        let last = self.0.entry(word.to_lowercase()).or_default();
        *last = number.parse().unwrap_or(last.saturating_add(1));
        // The caption's style says how it looks.
        let is_plain = |it: &Inline| matches!(it, Inline::Text(text, format) if !format.bold && !format.italic && text.len() > length);
        let keeps_emphasis = content.iter().any(is_plain);
        for inline in &mut content {
            if let Inline::Text(text, format) = inline {
                let cut = length.min(text.len());
                text.drain(..cut);
                length -= cut;
                (format.bold, format.italic) = (
                    format.bold && keeps_emphasis,
                    format.italic && keeps_emphasis,
                );
            }
        }
        content.retain(|it| !matches!(it, Inline::Text(text, _) if text.is_empty()));
        let number = if number.is_empty() {
            last.to_string()
        } else {
            number
        };
        Block::Caption(Caption {
            word,
            number,
            content,
        })
    }
}

fn label(content: &[Inline], exhibit: Option<&Block>) -> Option<Label> {
    let words: &[&str] = match exhibit? {
        Block::Table(_) => &TABLE_WORDS,
        Block::Chart(_) | Block::Image(_) => &FIGURE_WORDS,
        _ => return None,
    };
    let texts = content
        .iter()
        .take_while(|it| matches!(it, Inline::Text(..)))
        .count();
    let line = Some(plain_text(&content[..texts])).filter(|it| it.len() <= MAX_LENGTH)?;
    let rest = line.trim_start_matches(char::is_alphabetic);
    let word = &line[..line.len() - rest.len()];
    let folded = word.to_lowercase().replace('\u{307}', "");
    let token = rest
        .trim_start()
        .split([' ', ':', '–', '—', '|'])
        .next()?
        .trim_end_matches('.');
    let is_number = token.ends_with(|c: char| c.is_ascii_digit())
        && token.len() <= 6
        && token
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    let number = if is_number { token } else { "" };
    let rest = rest.trim_start()[number.len()..]
        .trim_start()
        .strip_prefix(SEPARATORS)?
        .trim_start();
    words.contains(&folded.as_str()).then(|| Label {
        word: word.to_owned(),
        number: number.to_owned(),
        length: line.len() - rest.len(),
    })
}
