//! Markdown blocks to model blocks.

use comrak::Node;
use comrak::nodes::NodeValue;

use super::html::{comments, is_page_break_tag};
use super::inlines::only_text;
use super::{Parser, charts};
use crate::dialect::is_page_break;
use crate::model::{Block, Inline, Item, List, SpeakerNote};

impl<'a> Parser<'a> {
    pub(super) fn blocks(&mut self, parent: Node<'a>) -> Vec<Block> {
        let mut blocks = Vec::new();
        for node in parent.children() {
            let is_top = matches!(parent.data().value, NodeValue::Document);
            match &node.data().value {
                _ if breaks_page(node) => blocks.extend(is_top.then_some(Block::PageBreak)),
                NodeValue::Paragraph => self.paragraph(node, &mut blocks),
                NodeValue::List(_) => blocks.extend(self.lists(node).into_iter().map(Block::List)),
                NodeValue::HtmlBlock(html) => self.html_block(&html.literal, is_top, &mut blocks),
                _ => blocks.extend(self.block(node)),
            }
            if is_top {
                blocks.extend(self.speaker_notes(node));
            }
        }
        self.captions.find(blocks)
    }

    fn html_block(&mut self, html: &str, is_top: bool, blocks: &mut Vec<Block>) {
        let shown = comments(html).1;
        let first = shown
            .trim_start()
            .split_inclusive('>')
            .next()
            .filter(|it| is_page_break_tag(it));
        let rest = match first {
            Some(tag) => shown.trim_start()[tag.len()..]
                .trim_start()
                .trim_start_matches("</div>")
                .trim_start_matches("</p>"),
            None => &shown,
        };
        blocks.extend(first.filter(|_| is_top).map(|_| Block::PageBreak));
        blocks.extend(filled(self.html(rest.trim())).map(Block::Paragraph));
    }

    /// The comments anywhere in a block. A citation in one names its source, as no note is printed for it.
    fn speaker_notes(&self, block: Node<'a>) -> Vec<Block> {
        let found = block
            .descendants()
            .flat_map(|node| match &node.data().value {
                NodeValue::HtmlBlock(html) => comments(&html.literal).0,
                NodeValue::HtmlInline(html) => comments(html).0,
                _ => Vec::new(),
            });
        let note = |comment: String| {
            let (mut text, mut words, mut citations) = (String::new(), String::new(), Vec::new());
            let mut rest = comment.as_str();
            while let Some((before, label, after)) = super::find_citation(rest) {
                text += before;
                words += before;
                if let Some(source) = self.notes.source(label) {
                    text += &format!(" ({})", source.title);
                    citations.push((words.len(), source.number));
                }
                rest = after;
            }
            Block::SpeakerNote(SpeakerNote {
                text: text + rest,
                words: words + rest,
                citations,
            })
        };
        found
            .filter(|it| !it.is_empty() && !names_page_break(it))
            .map(note)
            .collect()
    }

    /// A picture stands on its own, so it parts the paragraph that it is in.
    fn paragraph(&mut self, paragraph: Node<'a>, blocks: &mut Vec<Block>) {
        if let Some(only) = paragraph
            .first_child()
            .filter(|it| it.next_sibling().is_none())
            && let NodeValue::Math(math) = &only.data().value
            && math.display_math
        {
            return blocks.push(self.displayed(&math.literal));
        }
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
            NodeValue::Heading(heading) => {
                let level = heading.level;
                filled(self.inlines(node)).map(|content| Block::Heading { level, content })
            }
            NodeValue::BlockQuote => Some(Block::Quote(self.blocks(node))),
            NodeValue::CodeBlock(code) if charts::is_chart(code) => {
                let (chart, ignored) = charts::read(code).ok()?;
                for flaw in ignored {
                    self.warnings.add(
                        "unread_markup",
                        format!("A chart {flaw}, so that was ignored."),
                    );
                }
                Some(Block::Chart(chart))
            }
            NodeValue::CodeBlock(code) if code.info.trim() == "math" => {
                Some(self.displayed(&code.literal))
            }
            NodeValue::CodeBlock(code) => {
                self.warn_of_diagram(&code.info);
                Some(Block::Code(code.literal.trim_end().to_owned()))
            }
            NodeValue::Table(table) => Some(Block::Table(self.table(node, &table.alignments))),
            NodeValue::ThematicBreak(_) => Some(Block::Rule),
            // What is left is a footnote's definition, which is read with the notes.
            _ => None,
        }
    }

    fn displayed(&mut self, latex: &str) -> Block {
        self.equation(latex)
            .map_or_else(|| Block::Code(latex.trim().to_owned()), Block::Equation)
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

fn breaks_page(node: Node<'_>) -> bool {
    match &node.data().value {
        NodeValue::Paragraph => only_text(node).is_some_and(|it| is_page_break(&it)),
        NodeValue::HtmlBlock(html) => {
            matches!(comments(&html.literal), (all, rest) if rest.trim().is_empty() && all.iter().any(|it| names_page_break(it)))
        }
        _ => false,
    }
}

fn names_page_break(comment: &str) -> bool {
    ["pagebreak", "newpage"].contains(
        &comment
            .to_lowercase()
            .replace([' ', '-', '_', '\\'], "")
            .as_str(),
    )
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
