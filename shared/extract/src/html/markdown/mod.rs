//! Turns an element into Markdown.

mod links;
mod lists;
mod numbers;

use url::Url;

use super::dom::{Dom, Id, is_block, is_heading};
use super::icons::ICON;
use super::math::FORMULA;
use super::writer::{Gap, Writer};
use super::{code, table};
use crate::{Cell, Table};

/// Bytes of link destinations: a long `<base>` is repeated in every one.
const LINK_BUDGET: usize = 8 << 20;

#[derive(Default)]
pub struct Rendered {
    pub markdown: String,
    pub tables: Vec<Table>,
}

pub fn render(dom: &Dom, top: Id, base: &Url) -> Rendered {
    let mut out = Writer::default();
    let mut renderer = Renderer {
        dom,
        base,
        link_budget: LINK_BUDGET,
        tables: Vec::new(),
    };
    renderer.node(top, &mut out);
    Rendered {
        markdown: out.finish(),
        tables: renderer.tables,
    }
}

struct Renderer<'a> {
    dom: &'a Dom,
    base: &'a Url,
    link_budget: usize,
    tables: Vec<Table>,
}

impl Renderer<'_> {
    fn node(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        if let Some(text) = dom.text(id) {
            return out.text(text);
        }
        match dom.tag(id) {
            "br" => out.line_break(),
            "a" => self.link(id, out),
            "b" | "strong" => self.marked(id, "**", "**".into(), out),
            "i" | "em" => self.marked(id, "*", "*".into(), out),
            "del" | "s" | "strike" => self.marked(id, "~~", "~~".into(), out),
            "pre" if !out.is_one_line() => code::fenced(dom, id)
                .iter()
                .for_each(|block| out.block(block)),
            "code" | "kbd" | "samp" | "tt" | "pre" if !self.has_structure(id) => {
                code::inline(dom, id, out)
            }
            "sup" | "sub" => self.script(id, out),
            FORMULA => out.verbatim(&dom.line(id)),
            tag if is_block(tag) => {
                out.gap(Gap::Paragraph);
                self.block(id, out);
                out.gap(Gap::Paragraph);
            }
            _ => self.children(id, out),
        }
    }

    fn block(&mut self, id: Id, out: &mut Writer) {
        match self.dom.tag(id) {
            _ if out.is_one_line() => self.children(id, out),
            "ul" | "ol" | "menu" => self.list(id, out),
            "blockquote" => {
                out.indent("> ".into(), "> ".into());
                self.children(id, out);
                out.dedent();
            }
            "table" => self.table(id, out),
            tag if is_heading(tag) => self.heading(id, tag[1..].parse().unwrap_or(1), out),
            _ => self.children(id, out),
        }
    }

    fn children(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        let mut after_label = false;
        let is_laid_out = numbers::lays_out(dom, id);
        for child in dom.children(id) {
            // Style sheets set apart the links and named spans that touch in the source.
            let label = dom.tag(child) == "a"
                || dom.tag(child) == "span"
                    && matches!(dom.tag(id), "a" | "dd" | "div" | "dt" | "li" | "td")
                    && !dom.class(child).is_empty();
            let continues = || {
                dom.subtree(child)
                    .find_map(|part| dom.text(part))
                    .is_some_and(|text| text.starts_with(['.', ',']))
            };
            if label && after_label && !continues() && !out.ends_with_decimal_mark() {
                out.gap(Gap::Space);
            }
            after_label = label;
            if numbers::starts_a_number(dom, child, is_laid_out) {
                out.keep_digits_apart();
            }
            self.node(child, out);
            if numbers::ends_a_number(dom, child) {
                out.keep_digits_apart();
            }
        }
    }

    fn has_structure(&self, id: Id) -> bool {
        self.dom
            .subtree(id)
            .skip(1)
            .take(50)
            .any(|part| matches!(self.dom.tag(part), "pre" | "a"))
    }

    fn cell(&mut self, id: Id) -> Cell {
        let [text, markdown] = [Writer::plain(), Writer::one_line()].map(|mut line| {
            let icon = self
                .dom
                .children(id)
                .next()
                .filter(|&first| self.dom.tag(first) == ICON);
            line.text(
                icon.and_then(|icon| self.dom.attr(icon, "label"))
                    .unwrap_or_default(),
            );
            self.children(id, &mut line);
            line.finish()
        });
        Cell {
            markdown: (markdown != text).then(|| markdown.into()),
            ..Cell::new(&text)
        }
    }

    fn heading(&mut self, id: Id, level: usize, out: &mut Writer) {
        let mut line = Writer::one_line();
        // A card's link goes on its heading.
        let link = self
            .dom
            .lineage(id)
            .take(5)
            .find(|&up| self.dom.tag(up) == "a");
        match link.and_then(|link| self.destination(link)) {
            Some(to) => self.marked(id, "[", format!("]({to})"), &mut line),
            None => self.children(id, &mut line),
        }
        let line = line.finish();
        if !line.is_empty() {
            out.block(&format!("{} {line}", "#".repeat(level)));
        }
    }

    fn marked(&mut self, id: Id, open: &'static str, close: String, out: &mut Writer) {
        let opened = out.open(open, close);
        self.children(id, out);
        if opened {
            out.close();
        }
    }

    fn table(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        if !table::holds_data(dom, id) {
            return self.children(id, out);
        }
        for caption in dom
            .children(id)
            .filter(|&child| dom.tag(child) == "caption")
        {
            self.node(caption, out);
        }
        let table = table::read(dom, id, |cell| self.cell(cell));
        if !table.rows.is_empty() {
            out.block(&table.to_markdown());
            self.tables.push(table);
        }
    }
}
