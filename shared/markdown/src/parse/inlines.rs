//! Nested Markdown inlines to flat, formatted text.

use comrak::Node;
use comrak::nodes::NodeValue;

use super::html::Tags;
use super::line::Line;
use super::notes::find_citation;
use super::{Parser, QUOTED, links};
use crate::math::{self, Equation};
use crate::model::{Format, Inline};
use crate::text::excerpt;

impl<'a> Parser<'a> {
    pub(super) fn inlines(&mut self, parent: Node<'a>) -> Vec<Inline> {
        self.inlines_of(parent.children())
    }

    pub(super) fn inlines_of(&mut self, nodes: impl IntoIterator<Item = Node<'a>>) -> Vec<Inline> {
        let mut line = Line::default();
        self.siblings(&Vec::from_iter(nodes), &Format::default(), &mut line);
        line.finish()
    }

    fn children(&mut self, parent: Node<'a>, format: &Format, line: &mut Line) {
        self.siblings(&Vec::from_iter(parent.children()), format, line);
    }

    fn siblings(&mut self, nodes: &[Node<'a>], outer: &Format, line: &mut Line) {
        let mut tags = Tags::default();
        for node in nodes {
            if let NodeValue::HtmlInline(html) = &node.data().value {
                tags.expect(html);
            }
        }
        for node in nodes {
            let format = tags.format(outer);
            match &node.data().value {
                NodeValue::HtmlInline(html) if tags.read(html, &format, line) => {}
                NodeValue::Text(text) => self.text(
                    tags.scripted(text).as_deref().unwrap_or(text),
                    &format,
                    line,
                ),
                _ => self.inline(node, format, line),
            }
        }
    }

    /// `None`, and a warning, if it cannot be read.
    pub(super) fn equation(&mut self, latex: &str) -> Option<Equation> {
        let warn = |cause: &String| {
            let message = format!(
                "The equation \"{}\" is printed as it was typed: {}.",
                excerpt(latex, QUOTED),
                excerpt(cause, QUOTED)
            );
            self.warnings.add("unread_markup", message);
        };
        math::read(latex).inspect_err(warn).ok()
    }

    fn inline(&mut self, node: Node<'a>, mut format: Format, line: &mut Line) {
        let value = &node.data().value;
        format.bold |= matches!(value, NodeValue::Strong(_));
        format.italic |= matches!(value, NodeValue::Emph(_) | NodeValue::Image(_));
        format.struck |= matches!(value, NodeValue::Strikethrough(_));
        format.code |= matches!(value, NodeValue::Code(_));
        match value {
            NodeValue::Math(math) => match self.equation(&math.literal) {
                // A figure on its own is checked, and typed in a cell, like any other.
                Some(equation) if is_figure(&equation.text) => line.text(&equation.text, &format),
                Some(equation) => line.equation(equation),
                None => line.text(
                    &math.literal,
                    &Format {
                        code: true,
                        ..format
                    },
                ),
            },
            NodeValue::Raw(formula) => {
                self.warn_of_stray_formula(node, formula);
                line.text(formula, &format);
            }
            NodeValue::Code(code) => line.text(&code.literal, &format),
            NodeValue::SoftBreak if parts_lines(node) => line.line_break(),
            NodeValue::SoftBreak => line.text(" ", &format),
            NodeValue::LineBreak => line.line_break(),
            NodeValue::HtmlInline(html) => {
                self.warn_of_tag(html);
                line.text(html, &format);
            }
            NodeValue::FootnoteReference(note) => self.cite(&note.name, &format, line),
            NodeValue::Link(link) => self.link(node, &link.url, &format, line),
            NodeValue::Image(image) => {
                self.omit_image(&image.url);
                self.children(node, &format, line);
            }
            _ => self.children(node, &format, line),
        }
    }

    /// Citations have no definitions, so the Markdown parser leaves them in the text.
    pub(super) fn text(&mut self, mut text: &str, format: &Format, line: &mut Line) {
        self.warn_of_markup(text);
        while let Some((before, label, after)) = find_citation(text) {
            line.text(before, format);
            self.cite(label, format, line);
            text = after;
        }
        line.text(text, format);
    }

    fn link(&mut self, node: Node<'a>, url: &str, format: &Format, line: &mut Line) {
        let text = only_text(node).unwrap_or_default();
        // `[^1](…)` parses as a link, but is a citation and then its address or an aside.
        if let Some(label) = text.strip_prefix('^')
            && self.notes.is_source(label)
        {
            self.cite(label, format, line);
            if !url.is_empty() && links::target(url).is_none() {
                line.text(&format!(" ({url})"), format);
            }
        // A bare address swallows the citations that follow it.
        } else if let Some((address, ..)) = find_citation(&text)
            && let Some(scheme) = url.strip_suffix(&text)
        {
            let address = address.trim_end_matches(links::CLOSING);
            let linked = self.linked(&format!("{scheme}{address}"), format);
            line.text(address, &linked);
            self.text(&text[address.len()..], format, line);
        } else {
            let linked = self.linked(url, format);
            if node.first_child().is_none() {
                line.text(url, &linked);
            }
            self.children(node, &linked, line);
        }
    }

    fn linked(&mut self, url: &str, format: &Format) -> Format {
        let link = links::target(url);
        if link.is_none() {
            let url = excerpt(url, QUOTED);
            let message =
                format!("\"{url}\" is not a usable http, https or mailto link; its text is kept.");
            self.warnings.add("link_removed", message);
        }
        Format {
            link,
            ..format.clone()
        }
    }
}

pub(super) fn only_text(node: Node<'_>) -> Option<String> {
    let child = node.first_child().filter(|c| c.next_sibling().is_none())?;
    child.data().value.text().map(str::to_owned)
}

/// Markdown joins a paragraph's lines, which would make `12 345` of two figures, or a range of a
/// figure and a negative one.
fn parts_lines(soft_break: Node<'_>) -> bool {
    let Some(next) = soft_break.next_sibling() else {
        return false;
    };
    let text = |node: Node<'_>| node.data().value.text().map(str::to_owned);
    let after = next.descendants().find_map(text).unwrap_or_default();
    let previous = soft_break.previous_sibling();
    let before = previous.and_then(|node| node.descendants().filter_map(text).last());
    let is_digit = |c: char| c.is_ascii_digit();
    let word = after.split(' ').next().unwrap_or_default();
    let is_marker = word.strip_suffix(['.', ')']).is_some_and(|label| {
        label.chars().all(is_digit) || label.trim_start_matches('(').chars().count() == 1
    });
    let is_section = word.starts_with(is_digit)
        && word.contains('.')
        && word.chars().all(|c| is_digit(c) || c == '.');
    is_label(next)
        || is_section
        || (is_marker && word.len() > 1)
        || after.starts_with(['+', '-', '−', '=', '>', '≤', '≥'])
        || (after.strip_prefix('<')).is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        || (after.starts_with(is_digit) && before.is_some_and(|text| text.ends_with(is_digit)))
}

/// Lines that each open with a `**Label:**` are meant to stay apart, though Markdown joins them.
fn is_label(node: Node<'_>) -> bool {
    matches!(node.data().value, NodeValue::Strong(_))
        && only_text(node).is_some_and(|text| text.ends_with(':'))
}

fn is_figure(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_digit() || " .,%$€£₺+−≈".contains(c))
}
