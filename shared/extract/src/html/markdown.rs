//! Turns an element into Markdown.

use url::Url;

use super::dom::{Dom, Id, is_block, is_heading};
use super::writer::{Gap, Writer};
use super::{code, table};

/// Bytes of link destinations: a long `<base>` is repeated in every one.
const LINK_BUDGET: usize = 8 << 20;

pub fn render(dom: &Dom, top: Id, base: &Url) -> String {
    let mut out = Writer::default();
    Renderer {
        dom,
        base,
        link_budget: LINK_BUDGET,
    }
    .node(top, &mut out);
    out.finish()
}

struct Renderer<'a> {
    dom: &'a Dom,
    base: &'a Url,
    link_budget: usize,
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
            // Without a mark, 10<sup>6</sup> would read as 106.
            "sup" if self.is_number(id) => out.raw(&format!("^{}", dom.line(id))),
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
            if label && after_label && !continues() {
                out.gap(Gap::Space);
            }
            after_label = label;
            self.node(child, out);
        }
    }

    /// Also one inside a link, as a footnote's mark is.
    fn is_number(&self, id: Id) -> bool {
        self.dom.subtree(id).nth(6).is_none() && self.dom.line(id).parse::<i32>().is_ok()
    }

    fn has_structure(&self, id: Id) -> bool {
        self.dom
            .subtree(id)
            .skip(1)
            .take(50)
            .any(|part| matches!(self.dom.tag(part), "pre" | "a"))
    }

    fn line(&mut self, id: Id) -> String {
        let mut line = Writer::one_line();
        self.children(id, &mut line);
        line.finish()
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

    fn link(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        if dom
            .attr(id, "href")
            .is_some_and(|href| href.starts_with('#'))
            && matches!(&*dom.line(id), "#" | "¶" | "§" | "↩" | "^")
        {
            return;
        }
        let has_heading = || {
            dom.subtree(id).take(50).any(|part| {
                is_heading(dom.tag(part)) && dom.lineage(part).take(5).any(|up| up == id)
            })
        };
        match self.destination(id) {
            Some(to) if out.is_one_line() || !has_heading() => {
                self.marked(id, "[", format!("]({to})"), out)
            }
            _ => self.children(id, out),
        }
    }

    /// An absolute address that needs no escapes in Markdown.
    fn destination(&mut self, id: Id) -> Option<String> {
        let href = self.dom.attr(id, "href")?.trim();
        if href.is_empty() || href.starts_with('#') || self.link_budget == 0 {
            return None;
        }
        let url = self
            .base
            .join(href)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))?;
        self.link_budget = self.link_budget.saturating_sub(url.as_str().len());
        let to = url
            .as_str()
            .replace('\\', "%5C")
            .replace('|', "%7C")
            .replace('`', "%60");
        let depth = to.chars().try_fold(0_u32, |depth, c| match c {
            '(' => (depth == 0).then_some(1),
            ')' => depth.checked_sub(1),
            _ => Some(depth),
        });
        Some(if depth == Some(0) {
            to
        } else {
            to.replace('(', "%28").replace(')', "%29")
        })
    }

    fn list(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        let mut number: u32 = dom
            .attr(id, "start")
            .and_then(|start| start.parse().ok())
            .unwrap_or(1);
        for child in dom.children(id) {
            if dom.tag(child) != "li" {
                self.node(child, out);
                continue;
            }
            let marker = if dom.tag(id) == "ol" {
                format!("{number}. ")
            } else {
                "- ".into()
            };
            number = number.saturating_add(1);
            let rest = " ".repeat(marker.len());
            out.gap(Gap::Line);
            out.indent(marker, rest);
            self.children(child, out);
            out.dedent();
            out.gap(Gap::Line);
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
        if let Some(table) = table::render(dom, id, |cell| self.line(cell)) {
            out.block(&table);
        }
    }
}
