//! An item's answer, sources and values, as the text of a cell.

use comrak::nodes::{AstNode, ListType, NodeValue};
use comrak::{Arena, Options, parse_document};
use moratus_markdown::{as_meant, find_citation};
use serde_json::Value;

/// Where the answer cites and read nothing.
const MAX_FOUND_SOURCES: usize = 5;
const CITATION: &str = "[^";
/// Or `[^1]: …` would be read as a link's definition, and vanish.
const ESCAPED: &str = r"\[^";

/// Markdown without its marks. A citation `[^3]` becomes `[3]`.
pub fn plain(markdown: &str) -> String {
    let (arena, mut options, mut text) = (Arena::new(), Options::default(), String::new());
    (options.extension.table, options.extension.strikethrough) = (true, true);
    let markdown = as_meant(markdown).replace(CITATION, ESCAPED);
    let root = parse_document(&arena, &markdown, &options);
    for edge in root.traverse() {
        match edge {
            comrak::arena_tree::NodeEdge::Start(node) => open(node, &mut text),
            comrak::arena_tree::NodeEdge::End(node) => close(node, &mut text),
        }
    }
    text.trim_end().to_owned()
}

fn open<'a>(node: &'a AstNode<'a>, text: &mut String) {
    match &node.data().value {
        NodeValue::Text(words) => push_prose(words, text),
        NodeValue::Code(code) => text.push_str(&as_written(&code.literal)),
        NodeValue::CodeBlock(code) => text.push_str(&as_written(&code.literal)),
        NodeValue::HtmlInline(html) => text.push_str(&as_written(html)),
        NodeValue::HtmlBlock(html) => text.push_str(&as_written(&html.literal)),
        NodeValue::SoftBreak | NodeValue::LineBreak => text.push('\n'),
        NodeValue::Item(item) if item.list_type == ListType::Ordered => {
            text.push_str(&format!("{}. ", item.start));
        }
        NodeValue::Item(_) => text.push_str("• "),
        NodeValue::TableCell if node.previous_sibling().is_some() => text.push_str(" | "),
        _ => {}
    }
}

fn close<'a>(node: &'a AstNode<'a>, text: &mut String) {
    match &node.data().value {
        NodeValue::Link(link) if !text.ends_with(&link.url) => {
            text.push_str(&format!(" ({})", link.url))
        }
        NodeValue::Paragraph | NodeValue::Heading(_) | NodeValue::TableRow(_) => text.push('\n'),
        _ => {}
    }
}

fn as_written(literal: &str) -> String {
    literal.replace(ESCAPED, CITATION)
}

fn push_prose(mut words: &str, text: &mut String) {
    while let Some((before, number, after)) = find_citation(words) {
        text.extend([before, "[", number, "]"]);
        words = after;
    }
    text.push_str(words);
}

/// Those that were cited or read, or else the first that were found.
pub fn sources(all: &[Value]) -> String {
    let mut used = Vec::from_iter(
        all.iter()
            .filter(|it| it["cited"] == true || it["read"] == true),
    );
    if used.is_empty() {
        used.extend(all.iter().take(MAX_FOUND_SOURCES));
    }
    let line = |it: &Value| {
        format!(
            "[{}] {} {}",
            it["source"],
            written(&it["title"]),
            written(&it["url"])
        )
    };
    Vec::from_iter(used.into_iter().map(line)).join("\n")
}

pub fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) if !items.iter().any(|item| item.is_object() || item.is_array()) => {
            Vec::from_iter(items.iter().map(written)).join("; ")
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_loses_its_marks_and_keeps_its_words() {
        let markdown = "## Togg\n\nSold **30,093** cars.[^2] See [the list](https://a.example).\n\n3. One\n4. `Two`\n\n| a | b |\n|---|---|\n| 1 | <i>2 |";
        let text = "Togg\nSold 30,093 cars.[2] See the list (https://a.example).\n3. One\n4. Two\na | b\n1 | <i>2";
        assert_eq!(plain(markdown), text);
    }

    #[test]
    fn only_a_citation_loses_its_caret() {
        let markdown = "Use `[^1-9]` or [^a-z].[^1][^2]\n\n```\n\\[^x] [^3]\n```\n\n[^1]: Togg";
        let text = "Use [^1-9] or [^a-z].[1][2]\n\\[^x] [^3]\n[1]: Togg";
        assert_eq!(plain(markdown), text);
    }

    #[test]
    fn a_group_of_citations_is_read_as_in_a_document() {
        let markdown = "Sold.[^1, ^2] Grew.[^3-5] Not [^0-9], [^1-999] or [^1a].";
        let text = "Sold.[1][2] Grew.[3][4][5] Not [^0-9], [^1-999] or [^1a].";
        assert_eq!(plain(markdown), text);
    }
}
