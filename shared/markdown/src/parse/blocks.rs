//! Markdown blocks to model blocks.

use comrak::Node;
use comrak::nodes::NodeValue;

use super::{Parser, charts, tables};
use crate::model::{Block, Inline, Item, List};

impl<'a> Parser<'a> {
    pub(super) fn blocks(&mut self, parent: Node<'a>) -> Vec<Block> {
        let mut blocks = Vec::new();
        for node in parent.children() {
            match node.data().value {
                NodeValue::Paragraph => self.paragraph(node, &mut blocks),
                NodeValue::List(_) => blocks.extend(self.lists(node).into_iter().map(Block::List)),
                _ => blocks.extend(self.block(node)),
            }
        }
        blocks
    }

    /// A picture stands on its own, so it parts the paragraph that it is in.
    fn paragraph(&mut self, paragraph: Node<'a>, blocks: &mut Vec<Block>) {
        let mut words = Vec::new();
        for node in paragraph.children() {
            match self.image(node) {
                Some(image) => {
                    let before = self.inlines_of(words.drain(..));
                    blocks.extend(worded(before).map(Block::Paragraph));
                    blocks.push(Block::Image(image));
                }
                None => words.push(node),
            }
        }
        let is_whole = words.len() == paragraph.children().count();
        let rest = self.inlines_of(words);
        blocks.extend(if is_whole { filled(rest) } else { worded(rest) }.map(Block::Paragraph));
    }

    fn block(&mut self, node: Node<'a>) -> Option<Block> {
        match &node.data().value {
            NodeValue::HtmlBlock(html) => filled(self.html(&html.literal)).map(Block::Paragraph),
            NodeValue::Heading(heading) => {
                let level = heading.level;
                filled(self.inlines(node)).map(|content| Block::Heading { level, content })
            }
            NodeValue::BlockQuote => Some(Block::Quote(self.blocks(node))),
            NodeValue::CodeBlock(code) if charts::is_chart(code) => {
                charts::read(code).ok().map(Block::Chart)
            }
            NodeValue::CodeBlock(code) => Some(Block::Code(code.literal.trim_end().to_owned())),
            NodeValue::Table(table) => {
                let rows = node
                    .children()
                    .map(|row| row.children().map(|cell| self.inlines(cell)).collect());
                Some(Block::Table(tables::build(&table.alignments, rows)))
            }
            NodeValue::ThematicBreak(_) => Some(Block::Rule),
            // What is left is a footnote's definition, which is read with the notes.
            _ => None,
        }
    }

    fn lists(&mut self, node: Node<'a>) -> Vec<List> {
        let mut lists: Vec<List> = Vec::new();
        for child in node.children() {
            let (numerals, number) = self.tree.number(child).unzip();
            let numerals = numerals.unwrap_or_default();
            let item = Item {
                done: match &child.data().value {
                    NodeValue::TaskItem(task) => Some(task.symbol.is_some()),
                    _ => None,
                },
                blocks: self.blocks(child),
            };
            let next = |list: &List| list.start.map(|start| start + list.items.len());
            match lists.last_mut() {
                Some(list) if list.numerals == numerals && next(list) == number => {
                    list.items.push(item)
                }
                _ => lists.push(List {
                    start: number,
                    numerals,
                    items: vec![item],
                }),
            }
        }
        lists
    }
}

fn filled(content: Vec<Inline>) -> Option<Vec<Inline>> {
    (!content.is_empty()).then_some(content)
}

/// The space between two pictures is no paragraph.
fn worded(mut content: Vec<Inline>) -> Option<Vec<Inline>> {
    if let Some(Inline::Text(text, _)) = content.first_mut() {
        *text = text.trim_start().to_owned();
    }
    content.retain(|inline| !matches!(inline, Inline::Text(text, _) if text.is_empty()));
    filled(content)
}
