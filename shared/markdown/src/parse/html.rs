//! The little of HTML that is read: comments, breaks, and pairs of tags that format text.

use std::collections::HashMap;

use super::Parser;
use super::line::Line;
use crate::model::{Format, Inline};
use crate::scripts::{lowered, raised};

const READ: [&str; 13] = [
    "b", "strong", "i", "em", "s", "del", "u", "code", "sub", "sup", "ul", "ol", "li",
];

/// Whether a piece of raw HTML is `<br>`.
pub fn is_break(html: &str) -> bool {
    let name = html.strip_prefix('<').and_then(|tag| tag.strip_suffix('>'));
    name.is_some_and(|name| name.trim_end_matches(['/', ' ']).eq_ignore_ascii_case("br"))
}

pub fn is_page_break_tag(tag: &str) -> bool {
    let tag = tag.to_ascii_lowercase().replace(' ', "");
    let marks = [
        "break-after:always",
        "break-before:always",
        "break-after:page",
        "break-before:page",
        "=\"page-break\"",
        "=\"pagebreak\"",
    ];
    tag.starts_with('<') && marks.iter().any(|it| tag.contains(it))
}

/// What its comments say, and the rest. One that is never closed is no comment.
pub fn comments(html: &str) -> (Vec<String>, String) {
    let (mut found, mut shown, mut rest) = (Vec::new(), String::new(), html);
    while let Some((before, opened)) = rest.split_once("<!--")
        && let Some((comment, after)) = opened.split_once("-->")
    {
        found.push(Vec::from_iter(comment.trim().lines().map(str::trim)).join("\n"));
        shown += before;
        rest = after;
    }
    (found, shown + rest)
}

/// Its name, and whether it closes.
fn tag(html: &str) -> Option<(&'static str, bool)> {
    let inside = html.strip_prefix('<')?.strip_suffix('>')?.trim_end();
    let name = inside.strip_prefix('/').unwrap_or(inside);
    let known = READ.iter().find(|it| it.eq_ignore_ascii_case(name))?;
    Some((known, name.len() < inside.len()))
}

/// The tags that are open along one run of text.
#[derive(Default)]
pub struct Tags {
    open: HashMap<&'static str, usize>,
    /// How many closing ones are still to come. A tag with none is being spoken of.
    closing: HashMap<&'static str, usize>,
    /// Of the numbered list that is open.
    count: Option<usize>,
}

impl Tags {
    pub fn expect(&mut self, html: &str) {
        if let Some((name, true)) = tag(html) {
            *self.closing.entry(name).or_default() += 1;
        }
    }

    fn has(&self, names: &[&str]) -> bool {
        names
            .iter()
            .any(|it| self.open.get(it).is_some_and(|count| *count > 0))
    }

    pub fn format(&self, outer: &Format) -> Format {
        Format {
            bold: outer.bold || self.has(&["b", "strong"]),
            italic: outer.italic || self.has(&["i", "em"]),
            struck: outer.struck || self.has(&["s", "del"]),
            code: outer.code || self.has(&["code"]),
            link: outer.link.clone(),
        }
    }

    /// `None` outside a script.
    pub fn scripted(&self, text: &str) -> Option<String> {
        match () {
            () if text.contains("[^") => None,
            () if self.has(&["sup"]) => Some(raised(text)),
            () => self.has(&["sub"]).then(|| lowered(text)),
        }
    }

    /// Whether it was read.
    pub fn read(&mut self, html: &str, format: &Format, line: &mut Line) -> bool {
        if is_break(html) {
            line.line_break();
            return true;
        }
        let Some((name, closes)) = tag(html) else {
            return comments(html).1.is_empty();
        };
        let (open, closing) = (
            self.open.entry(name).or_default(),
            self.closing.entry(name).or_default(),
        );
        *closing -= usize::from(closes && *closing > 0);
        match closes {
            true if *open > 0 => *open -= 1,
            false if *closing > *open => *open += 1,
            _ => return false,
        }
        match (name, closes) {
            ("ol" | "ul", _) => {
                self.count = (name == "ol" && !closes).then_some(0);
                line.end_line();
            }
            ("li", false) => {
                self.count = self.count.map(|it| it + 1);
                line.end_line();
                line.text(
                    &self.count.map_or("• ".to_owned(), |it| format!("{it}. ")),
                    format,
                );
            }
            _ => {}
        }
        true
    }
}

impl Parser<'_> {
    /// A block of raw HTML. What is not read of it is shown as it was typed.
    pub(super) fn html(&mut self, html: &str) -> Vec<Inline> {
        let (mut line, mut tags, plain) = (Line::default(), Tags::default(), Format::default());
        let split = |piece| str::split_at(piece, str::rfind(piece, '<').unwrap_or(str::len(piece)));
        html.split_inclusive('>')
            .for_each(|piece| tags.expect(split(piece).1));
        for row in html.lines() {
            let mut is_read = false;
            for (text, tag) in row.split_inclusive('>').map(split) {
                self.text(
                    tags.scripted(text).as_deref().unwrap_or(text),
                    &tags.format(&plain),
                    &mut line,
                );
                is_read = tags.read(tag, &plain, &mut line) && !tag.is_empty();
                if !is_read {
                    self.warn_of_tag(tag);
                    self.text(tag, &tags.format(&plain), &mut line);
                }
            }
            if is_read {
                line.end_line()
            } else {
                line.line_break()
            }
        }
        line.finish()
    }
}
