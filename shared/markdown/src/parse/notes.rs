//! Citations and the author's own footnotes, numbered in the order that they are first used.

use std::collections::{BTreeMap, HashMap};

use comrak::Node;
use comrak::nodes::NodeValue;

use super::line::Line;
use super::{Parser, QUOTED, links};
use crate::Source;
use crate::language::Language;
use crate::model::{self, Block, Format};
use crate::text::excerpt;

/// Titles and addresses come from the web, and one of them must not fill a page.
const MAX_TITLE: usize = 200;
const MAX_ADDRESS: usize = 200;

/// Every map is keyed by the label in `[^label]`, in lower case.
pub struct Notes<'a> {
    sources: HashMap<String, &'a Source>,
    /// Definitions not yet used. None is for a source: what a tool returned beats the model's copy.
    definitions: BTreeMap<String, Node<'a>>,
    indexes: HashMap<String, usize>,
    cited: Vec<Note<'a>>,
    /// The note whose own text is being read.
    reading: Option<usize>,
}

#[derive(Clone, Copy)]
enum Note<'a> {
    Source(&'a Source),
    Defined(Node<'a>),
}

impl<'a> Notes<'a> {
    pub fn new(root: Node<'a>, sources: &'a [Source]) -> Self {
        let sources: HashMap<_, _> = sources.iter().map(|s| (s.number.to_string(), s)).collect();
        let mut definitions = BTreeMap::new();
        for node in root.descendants() {
            if let Some(label) = defined_label(node).filter(|label| !sources.contains_key(label)) {
                definitions.entry(label).or_insert(node);
            }
        }
        Self {
            sources,
            definitions,
            indexes: HashMap::new(),
            cited: Vec::new(),
            reading: None,
        }
    }

    pub fn is_source(&self, label: &str) -> bool {
        self.sources.contains_key(label)
    }

    pub fn source(&self, label: &str) -> Option<&'a Source> {
        self.sources.get(label).copied()
    }

    pub fn ends_with_source_list(&self, root: Node<'a>) -> bool {
        let mut closing = root.reverse_children().map_while(defined_label);
        closing.any(|label| self.is_source(&label))
    }

    /// Only the body can start a note, because footnotes cannot nest.
    fn index(&mut self, key: &str) -> Option<usize> {
        let known = self.indexes.get(key).copied();
        if known.is_some() || self.reading.is_some() {
            return known;
        }
        let note = match self.sources.get(key) {
            Some(source) => Note::Source(source),
            None => Note::Defined(self.definitions.remove(key)?),
        };
        let index = self.cited.len();
        self.indexes.insert(key.to_owned(), index);
        self.cited.push(note);
        Some(index)
    }
}

impl Parser<'_> {
    pub(super) fn cite(&mut self, label: &str, format: &Format, line: &mut Line) {
        let key = label.to_lowercase();
        if let Some(index) = self.notes.index(&key) {
            line.note(index);
        } else if let Some(index) = self.notes.reading
            && let Some(source) = self.notes.sources.get(&key)
        {
            // A source that only a note cites is printed inside that note.
            line.text(" (", format);
            describe(source, &self.language, line);
            line.text(")", format);
            self.notes.indexes.insert(key, index);
        } else {
            line.text(&format!("[^{label}]"), format);
            let label = excerpt(label, QUOTED);
            let message = format!("[^{label}] is not a known source, so it was left as text.");
            self.warnings.add("unknown_source", message);
        }
    }

    /// Called after the body is read, so that a note can refer to any other.
    pub(super) fn note_bodies(&mut self) -> Vec<model::Note> {
        for label in self.notes.definitions.keys() {
            let label = excerpt(label, QUOTED);
            let message = format!("The text never cites [^{label}], so that note was left out.");
            self.warnings.add("unused_footnote", message);
        }
        let cited = std::mem::take(&mut self.notes.cited);
        let bodies = cited
            .into_iter()
            .enumerate()
            .map(|(index, note)| match note {
                Note::Source(source) => {
                    let mut line = Line::default();
                    describe(source, &self.language, &mut line);
                    model::Note {
                        source: Some(source.number),
                        blocks: vec![Block::Paragraph(line.finish())],
                    }
                }
                Note::Defined(node) => {
                    self.notes.reading = Some(index);
                    model::Note {
                        source: None,
                        blocks: self.blocks(node),
                    }
                }
            });
        bodies.collect()
    }
}

/// Splits the text around its first `[^number]`: before, the number, after.
pub fn find_citation(text: &str) -> Option<(&str, &str, &str)> {
    text.match_indices("[^").find_map(|(start, opening)| {
        let rest = &text[start + opening.len()..];
        let (label, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        let after = rest.strip_prefix(']').filter(|_| !label.is_empty())?;
        Some((&text[..start], label, after))
    })
}

pub fn defined_label(node: Node<'_>) -> Option<String> {
    match &node.data().value {
        NodeValue::FootnoteDefinition(definition) => Some(definition.name.to_lowercase()),
        _ => None,
    }
}

/// "Title. Publisher, date. https://address", a file's name, or "Calculation: how. Inputs: their sources".
fn describe(source: &Source, language: &Language, line: &mut Line) {
    let (title, plain) = (excerpt(&source.title, MAX_TITLE), Format::default());
    if let Some(inputs) = &source.inputs {
        line.text(language.word("Calculation: ", "Hesaplama: "), &plain);
        line.text(&title, &plain);
        for (index, input) in inputs.iter().enumerate() {
            line.text(
                if index == 0 {
                    language.word(". Inputs: ", ". Girdiler: ")
                } else {
                    "; "
                },
                &plain,
            );
            describe(input, language, line);
        }
        return;
    }
    if source.url.is_empty() {
        return line.text(&title, &plain);
    }
    if !title.is_empty() && source.title != source.url {
        let closed = title.ends_with(['.', '!', '?', '…']);
        line.text(&title, &Format::default());
        line.text(if closed { " " } else { ". " }, &Format::default());
    }
    let date = source.published.as_deref().map(|day| language.date(day));
    let publisher = source.publisher.as_deref().map(|it| excerpt(it, MAX_TITLE));
    let credit = Vec::from_iter(publisher.into_iter().chain(date)).join(", ");
    if !credit.is_empty() {
        line.text(&format!("{}. ", credit.trim_end_matches('.')), &plain);
    }
    let linked = Format {
        link: links::target(&source.url),
        ..Format::default()
    };
    line.text(
        &excerpt(&links::readable(&source.url), MAX_ADDRESS),
        &linked,
    );
}
