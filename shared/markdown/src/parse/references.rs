//! What a text cites and links to, read before its sources are known.
//!
//! Nothing here recurses, so it needs none of the limits on nesting.

use std::collections::{BTreeSet, HashSet};

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use comrak::{Arena, Node};
use url::Url;

use super::inlines::only_text;
use super::limits::MAX_BYTES;
use super::notes::{defined_label, find_citation};
use super::{charts, images, links};
use crate::Tree;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct References {
    /// Every number that is cited outside code.
    pub cited: BTreeSet<u32>,
    /// Those of `cited` that never have a caret, as in `[1]`. They are text if there is no such source.
    pub loosely_cited: BTreeSet<u32>,
    /// The numbers that the text gives a `[^n]: …` of its own, cited or not.
    pub defined: BTreeSet<u32>,
    /// Each distinct http(s) address that a reader could follow or would see as one, in order and
    /// in a browser's normal form. A `www.` host gets `http://`. An image's address is left out.
    pub links: Vec<String>,
    /// The id in each `![alt](file:ID)`.
    pub files: BTreeSet<String>,
    /// What is wrong with each chart that cannot be drawn, worded to follow "A chart".
    pub chart_problems: Vec<String>,
    /// The same for what a chart that can be drawn asks for in vain.
    pub ignored_in_charts: Vec<String>,
}

/// Reads as much of the Markdown as a document may hold.
pub fn references(markdown: &str) -> References {
    let markdown = &markdown[..markdown.floor_char_boundary(MAX_BYTES)];
    let arena = Arena::new();
    let tree = Tree::read(&arena, markdown, &|_| true);
    let mut reader = Reader::default();
    reader.found.loosely_cited = tree.meant.loosely_cited;
    for edge in tree.root.traverse() {
        match edge {
            NodeEdge::Start(node) => reader.enter(node),
            NodeEdge::End(node) if !joins_text(node) => reader.end_text(),
            NodeEdge::End(_) => {}
        }
    }
    reader.found
}

#[derive(Default)]
struct Reader {
    found: References,
    known: HashSet<String>,
    /// The text as a reader sees it, since escapes and emphasis split an address into nodes.
    shown: String,
    /// The next text is a bare address, which has been noted as a link already.
    in_autolink: bool,
}

impl Reader {
    fn enter(&mut self, node: Node<'_>) {
        if !joins_text(node) {
            self.end_text();
        }
        match &node.data().value {
            NodeValue::Text(text) => self.text(text),
            NodeValue::HtmlBlock(html) => self.text(&html.literal),
            NodeValue::HtmlInline(html) => self.shown.push_str(html),
            NodeValue::FootnoteReference(note) => self.found.cited.extend(number(&note.name)),
            NodeValue::Image(image) => self
                .found
                .files
                .extend(images::file_id(&image.url).map(Into::into)),
            NodeValue::CodeBlock(code) if charts::is_chart(code) => match charts::read(code) {
                Ok((_, ignored)) => self.found.ignored_in_charts.extend(ignored),
                Err(problem) => self.found.chart_problems.push(problem),
            },
            NodeValue::Link(link) => self.link(node, &link.url),
            _ => (self.found.defined).extend(defined_label(node).as_deref().and_then(number)),
        }
    }

    fn text(&mut self, mut text: &str) {
        while let Some((before, label, after)) = find_citation(text) {
            self.show(before);
            self.end_text();
            self.found.cited.extend(number(label));
            text = after;
        }
        self.show(text);
    }

    fn show(&mut self, text: &str) {
        if !std::mem::take(&mut self.in_autolink) {
            self.shown.push_str(text);
        }
    }

    /// Follows `Parser::link`.
    fn link(&mut self, node: Node<'_>, url: &str) {
        let text = only_text(node).unwrap_or_default();
        (self.found.cited).extend(text.strip_prefix('^').and_then(number));
        let scheme = url.strip_suffix(&text);
        match scheme.zip(find_citation(&text)) {
            Some((scheme, (address, ..))) => {
                let address = address.trim_end_matches(links::CLOSING);
                self.address(&format!("{scheme}{address}"));
            }
            None => self.address(url),
        }
        self.in_autolink = !text.is_empty() && matches!(scheme, Some("" | "http://"));
        self.in_autolink &= links::target(url).is_some() && !text.contains(char::is_whitespace);
    }

    fn end_text(&mut self) {
        let shown = std::mem::take(&mut self.shown);
        let words = shown.split(|c: char| c.is_whitespace() || "<>\"“”«»".contains(c));
        for address in words.filter_map(links::bare_address) {
            self.address(&address);
        }
    }

    fn address(&mut self, address: &str) {
        if let Ok(url) = Url::parse(address)
            && matches!(url.scheme(), "http" | "https")
            && self.known.insert(url.to_string())
        {
            self.found.links.push(url.into());
        }
    }
}

fn joins_text(node: Node<'_>) -> bool {
    matches!(
        node.data().value,
        NodeValue::Text(_)
            | NodeValue::Escaped
            | NodeValue::HtmlInline(_)
            | NodeValue::Emph(_)
            | NodeValue::Strong(_)
            | NodeValue::Strikethrough(_)
    )
}

/// `[^01]` names no source, because the writer matches labels as text.
fn number(label: &str) -> Option<u32> {
    (label.parse().ok()).filter(|number: &u32| number.to_string() == label)
}
