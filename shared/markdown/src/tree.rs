//! The syntax tree of a text in the dialect. Everything that reads Markdown starts here.

use std::collections::HashMap;

use comrak::nodes::{ListType, NodeMath, NodeValue};
use comrak::{Arena, Node, Options};

use crate::dialect::{DISPLAYED, EQUATION, FORMULA, Meant, as_meant, unmasked};
use crate::model::Numerals;

pub struct Tree<'a> {
    pub root: Node<'a>,
    pub(crate) meant: Meant,
    /// By the line and column at which the item starts.
    numbers: HashMap<(usize, usize), (Numerals, usize)>,
}

impl<'a> Tree<'a> {
    pub fn read(arena: &'a Arena<'a>, markdown: &str, is_source: &dyn Fn(u32) -> bool) -> Self {
        let meant = as_meant(markdown, is_source);
        let root = comrak::parse_document(arena, &meant.text, &options());
        let lines: Vec<&str> = meant.text.split('\n').collect();
        let mut numbers = HashMap::new();
        for node in root.descendants() {
            unmask(&mut node.data_mut().value);
            if let NodeValue::List(list) = &node.data().value
                && list.list_type == ListType::Ordered
            {
                numbers.extend(item_numbers(node, list.start, &lines, &meant));
            }
        }
        Self {
            root,
            meant,
            numbers,
        }
    }

    /// `None` unless the node is an item of an ordered list.
    pub fn number(&self, item: Node<'_>) -> Option<(Numerals, usize)> {
        let is_item = matches!(
            item.data().value,
            NodeValue::Item(_) | NodeValue::TaskItem(_)
        );
        self.numbers.get(&start(item)).copied().filter(|_| is_item)
    }
}

fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.table = true;
    options.extension.strikethrough = true;
    options.extension.tasklist = true;
    options.extension.autolink = true;
    options.extension.footnotes = true;
    options.parse.leave_footnote_definitions = true;
    // Keeps `\[^1]` in separate nodes, so that it is not taken for a citation.
    options.parse.escaped_char_spans = true;
    options
}

fn start(node: Node<'_>) -> (usize, usize) {
    let start = node.data().sourcepos.start;
    (start.line, start.column)
}

/// As they were written, but a list of nothing but ones counts up.
fn item_numbers(
    list: Node<'_>,
    first: usize,
    lines: &[&str],
    meant: &Meant,
) -> Vec<((usize, usize), (Numerals, usize))> {
    // The tree forgets the number of a task.
    let written = |(line, column): (usize, usize)| {
        let text = lines.get(line.checked_sub(1)?)?;
        let marker = text.get(column.checked_sub(1)?..)?;
        marker.split(['.', ')']).next()?.trim().parse().ok()
    };
    let items = list.children().map(start).zip(first..);
    let items = Vec::from_iter(items.map(|(at, counted)| (at, counted, written(at))));
    let counts_up = items.iter().all(|(.., written)| *written == Some(1));
    let numbered = items.into_iter().map(|(at, counted, written)| {
        let numerals = meant.lettered.get(&at.0).copied().unwrap_or_default();
        let is_counted = counts_up && numerals == Numerals::Digits;
        let number = written.filter(|_| !is_counted).unwrap_or(counted);
        (at, (numerals, number))
    });
    numbered.collect()
}

/// What the dialect set aside. A cell's formula is the only raw node.
fn special(code: &str) -> Option<NodeValue> {
    let mark = code
        .chars()
        .next()
        .filter(|it| [EQUATION, DISPLAYED, FORMULA].contains(it))?;
    let literal = unmasked(code)?;
    Some(match mark {
        FORMULA => NodeValue::Raw(format!("{{={literal}}}")),
        _ => NodeValue::Math(NodeMath::new(literal, mark == DISPLAYED)),
    })
}

fn unmask(value: &mut NodeValue) {
    if let NodeValue::Code(code) = value
        && let Some(special) = special(&code.literal)
    {
        *value = special;
        return;
    }
    let text = match value {
        NodeValue::Text(text) => {
            if let Some(shown) = unmasked(text) {
                *text = shown.into();
            }
            return;
        }
        NodeValue::Code(code) => &mut code.literal,
        NodeValue::CodeBlock(code) => &mut code.literal,
        NodeValue::HtmlBlock(html) => &mut html.literal,
        NodeValue::HtmlInline(html) => html,
        NodeValue::Link(link) | NodeValue::Image(link) => &mut link.url,
        NodeValue::FootnoteDefinition(note) => &mut note.name,
        NodeValue::FootnoteReference(note) => &mut note.name,
        _ => return,
    };
    if let Some(shown) = unmasked(text) {
        *text = shown;
    }
}
