//! Links, with absolute addresses.

use super::Renderer;
use crate::html::dom::{Id, is_heading};
use crate::html::writer::Writer;

impl Renderer<'_> {
    pub(super) fn link(&mut self, id: Id, out: &mut Writer) {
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
        let to = if out.is_plain() {
            None
        } else {
            self.destination(id)
        };
        match to {
            Some(to) if out.is_one_line() || !has_heading() => {
                self.marked(id, "[", format!("]({to})"), out)
            }
            _ => self.children(id, out),
        }
    }

    /// An absolute address that needs no escapes in Markdown.
    pub(super) fn destination(&mut self, id: Id) -> Option<String> {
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
}
