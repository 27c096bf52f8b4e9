//! An item's answer, sources and values, as the text of a cell.

use std::collections::HashSet;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use comrak::{Arena, Node};
use moratus_markdown::{Tree, find_citation, is_break};
use serde_json::Value;

/// Where the answer cites and read nothing.
const MAX_FOUND_SOURCES: usize = 5;
/// Deeper items share the last indent.
const MAX_LEVELS: usize = 8;

/// Markdown without its marks. A citation `[^3]` becomes `[3]`.
pub fn plain(markdown: &str, sources: &[Value]) -> String {
    let numbers: HashSet<u64> = sources
        .iter()
        .filter_map(|it| it["source"].as_u64())
        .collect();
    let (arena, mut text, mut lists) = (Arena::new(), String::new(), 0);
    let tree = Tree::read(&arena, markdown, &|it| numbers.contains(&it.into()));
    let is_list = |node: Node<'_>| matches!(node.data().value, NodeValue::List(_));
    for edge in tree.root.traverse() {
        match edge {
            NodeEdge::Start(node) if is_list(node) => lists += 1,
            NodeEdge::End(node) if is_list(node) => lists -= 1,
            NodeEdge::Start(node) if node.parent().is_some_and(is_list) => {
                text.push_str(&"  ".repeat(MAX_LEVELS.min(lists) - 1));
                text.push_str(&marker(&tree, node));
            }
            NodeEdge::Start(node) => open(node, &mut text),
            NodeEdge::End(node) => close(node, &mut text),
        }
    }
    text.trim_end().to_owned()
}

fn marker(tree: &Tree, item: Node<'_>) -> String {
    let number = tree.number(item);
    let number = number.map(|(numerals, number)| format!("{}. ", numerals.label(number)));
    match &item.data().value {
        NodeValue::TaskItem(task) => {
            number.unwrap_or_default()
                + if task.symbol.is_some() {
                    "☑ "
                } else {
                    "☐ "
                }
        }
        _ => number.unwrap_or_else(|| "• ".to_owned()),
    }
}

fn open(node: Node<'_>, text: &mut String) {
    match &node.data().value {
        NodeValue::Text(words) => push_prose(words, text),
        NodeValue::Code(code) => text.push_str(&code.literal),
        NodeValue::Math(math) => text.push_str(&math.literal),
        NodeValue::Raw(formula) => text.push_str(formula),
        NodeValue::CodeBlock(code) => text.push_str(&code.literal),
        NodeValue::HtmlInline(html) if is_break(html) => text.push('\n'),
        NodeValue::HtmlInline(html) => text.push_str(html),
        NodeValue::HtmlBlock(html) => push_prose(&html.literal, text),
        NodeValue::SoftBreak | NodeValue::LineBreak => text.push('\n'),
        NodeValue::FootnoteReference(note) => text.extend(["[", &note.name, "]"]),
        NodeValue::FootnoteDefinition(note) => text.extend(["[", &note.name, "]: "]),
        // Without its marks, a figure that was struck out would stand.
        NodeValue::Strikethrough(_) => text.push_str("~~"),
        NodeValue::TableCell if node.previous_sibling().is_some() => text.push_str(" | "),
        _ => {}
    }
}

fn close(node: Node<'_>, text: &mut String) {
    match &node.data().value {
        NodeValue::Link(link) if !shows_address(node, &link.url) => {
            text.push_str(&format!(" ({})", link.url))
        }
        NodeValue::Strikethrough(_) => text.push_str("~~"),
        NodeValue::Paragraph | NodeValue::Heading(_) | NodeValue::TableRow(_) => text.push('\n'),
        NodeValue::Item(_) | NodeValue::TaskItem(_) if !text.ends_with('\n') => text.push('\n'),
        _ => {}
    }
}

/// A bare address, to which the parser may have added a scheme.
fn shows_address(link: Node<'_>, url: &str) -> bool {
    let scheme = link
        .first_child()
        .and_then(|child| url.strip_suffix(child.data().value.text()?));
    matches!(scheme, Some("" | "http://" | "mailto:"))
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

/// A value as a person would write it: no JSON, and `[1]` for a citation.
pub fn written(value: &Value) -> String {
    let filled = |parts: &mut dyn Iterator<Item = String>, between| {
        Vec::from_iter(parts.filter(|it| !it.is_empty())).join(between)
    };
    match value {
        Value::Null => String::new(),
        Value::String(words) => {
            let mut text = String::new();
            push_prose(words, &mut text);
            text
        }
        Value::Array(items) => {
            let is_nested = items.iter().any(|it| it.is_object() || it.is_array());
            filled(
                &mut items.iter().map(written),
                if is_nested { "\n" } else { "; " },
            )
        }
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(_, it)| !it.is_null());
            filled(
                &mut fields.map(|(name, it)| format!("{name}: {}", written(it))),
                ", ",
            )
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
        assert_eq!(plain(markdown, &[]), text);
    }

    #[test]
    fn only_a_citation_loses_its_caret() {
        let markdown = "Use `[^1-9]` or [^a-z].[^1][^2]\n\n```\n\\[^x] [^3]\n```\n\n[^1]: Togg";
        let text = "Use [^1-9] or [^a-z].[1][2]\n\\[^x] [^3]\n[1]: Togg";
        assert_eq!(plain(markdown, &[]), text);
    }

    #[test]
    fn a_group_of_citations_is_read_as_in_a_document() {
        let markdown = "Sold.[^1, ^2] Grew.[^3-5] Not [^0-9], [^1-999] or [^1a].";
        let text = "Sold.[1][2] Grew.[3][4][5] Not [^0-9], [^1-999] or [^1a].";
        assert_eq!(plain(markdown, &[]), text);
    }

    #[test]
    fn figures_keep_their_digits_and_signs() {
        let markdown = "4~6 h【1】【2】, 4*25*12, ~~5~~ 6<br>7\n\n3. a\n  - [x] b\n1. c\n   a. d\n\n>10\n\n[1]: 5";
        let text = "4~6 h[1]【2】, 4*25*12, ~~5~~ 6\n7\n3. a\n  ☑ b\n1. c\n  a. d\n>10\n[1]: 5";
        assert_eq!(plain(markdown, &[serde_json::json!({"source": 1})]), text);
    }
}
