//! Lists, with the numbers that a browser draws.

use super::Renderer;
use crate::html::dom::Id;
use crate::html::writer::{Gap, Writer};

impl Renderer<'_> {
    pub(super) fn list(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        let stated = |id, name| dom.attr(id, name)?.trim().parse::<i64>().ok();
        let items = dom.children(id).filter(|&child| dom.tag(child) == "li");
        let (first, step) = match dom.attr(id, "reversed") {
            Some(_) => (items.count() as i64, -1),
            None => (1, 1),
        };
        let mut number = stated(id, "start").unwrap_or(first);
        for child in dom.children(id) {
            if dom.tag(child) != "li" {
                self.node(child, out);
                continue;
            }
            number = stated(child, "value").unwrap_or(number);
            let marker = match (dom.tag(id), dom.attr(id, "type")) {
                ("ol", Some(first @ ("a" | "A"))) if (1..=26).contains(&number) => {
                    format!("- {}. ", char::from(first.as_bytes()[0] + number as u8 - 1))
                }
                ("ol", _) => format!("{number}. "),
                _ => "- ".into(),
            };
            number = number.saturating_add(step);
            let rest = " ".repeat(marker.len());
            out.gap(Gap::Line);
            out.indent(marker, rest);
            self.children(child, out);
            out.dedent();
            out.gap(Gap::Line);
        }
    }
}
