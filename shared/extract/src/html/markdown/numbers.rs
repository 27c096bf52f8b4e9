//! Keeps apart the digits that a browser shows apart: raised, lowered, or in boxes of their own.

use super::Renderer;
use crate::html::dom::{Dom, Id, is_block};
use crate::html::hidden::declarations;
use crate::html::writer::{Gap, Writer};

/// Anything longer is small print, or a tag that was never closed.
const MAX_SCRIPT_NODES: usize = 100;
const MAX_SCRIPT_WORDS: usize = 12;
const SUFFIXES: [&str; 12] = [
    "st", "nd", "rd", "th", "er", "re", "ère", "ème", "º", "ª", "tm", "sm",
];

impl Renderer<'_> {
    /// A `sup` or a `sub`. Without a mark, 10<sup>6</sup> would read as 106.
    pub(super) fn script(&mut self, id: Id, out: &mut Writer) {
        let dom = self.dom;
        let is_small_print = dom.subtree(id).nth(MAX_SCRIPT_NODES).is_some()
            || dom.subtree(id).any(|part| is_block(dom.tag(part)))
            || dom.line(id).split(' ').nth(MAX_SCRIPT_WORDS).is_some();
        if is_small_print {
            out.gap(Gap::Space);
            self.children(id, out);
            return out.gap(Gap::Space);
        }
        let has_link = dom.subtree(id).any(|part| dom.tag(part) == "a");
        let mut inner = if has_link && !out.is_plain() && !out.is_in_link() {
            Writer::one_line()
        } else {
            Writer::plain()
        };
        self.children(id, &mut inner);
        let (inner, text) = (inner.finish(), dom.line(id));
        let mark = if dom.tag(id) == "sup" { "^" } else { "_" };
        let is_cents = text.starts_with(['.', ',']) && text.len() == 3 && out.ends_with_digit();
        let needs_no_mark = is_cents
            || inner.starts_with(mark)
            || SUFFIXES.contains(&&*text.to_lowercase())
            || !text.contains(|c: char| c.is_alphanumeric() || "+-−–".contains(c));
        if is_part_of_fraction(dom, id) {
            out.keep_digits_apart();
            out.verbatim(&inner);
        } else if needs_no_mark {
            out.verbatim(&inner);
        } else if text.contains(' ') {
            out.script(mark, &format!("({inner})"));
        } else if !inner.is_empty() {
            out.script(mark, &inner);
        }
        out.keep_digits_apart();
        let last = dom.subtree(id).filter_map(|part| dom.text(part)).last();
        if last.is_some_and(|text| text.ends_with(char::is_whitespace)) {
            out.gap(Gap::Space);
        }
    }
}

/// As in 3<sup>1</sup>/<sub>2</sub>.
fn is_part_of_fraction(dom: &Dom, id: Id) -> bool {
    let (step, other): (fn(&Dom, Id) -> Option<Id>, _) = match dom.tag(id) {
        "sup" => (Dom::next, "sub"),
        _ => (Dom::previous, "sup"),
    };
    let is_slash = |&slash: &Id| matches!(dom.text(slash), Some("/" | "⁄"));
    let beyond = step(dom, id)
        .filter(is_slash)
        .and_then(|slash| step(dom, slash));
    beyond.is_some_and(|beyond| dom.tag(beyond) == other)
}

/// Whether a style sheet probably places this element's children, as in a row of scores.
pub fn lays_out(dom: &Dom, id: Id) -> bool {
    dom.tag(id) != "p" && (!dom.class(id).is_empty() || is_box(dom, id))
}

/// Whether a number that starts in this element is a new one. Editors also split a number between
/// tags that change nothing, or only its weight, and that stays whole.
pub fn starts_a_number(dom: &Dom, id: Id, is_laid_out: bool) -> bool {
    let follows_element = || {
        dom.previous(id)
            .is_some_and(|before| dom.text(before).is_none())
    };
    !dom.tag(id).is_empty()
        && (ends_a_number(dom, id) || !dom.class(id).is_empty() || is_laid_out && follows_element())
}

pub fn ends_a_number(dom: &Dom, id: Id) -> bool {
    let only_formats = matches!(
        dom.tag(id),
        "" | "b" | "em" | "font" | "i" | "mark" | "nobr" | "span" | "strong" | "u" | "wbr"
    );
    !only_formats || is_box(dom, id)
}

fn is_box(dom: &Dom, id: Id) -> bool {
    declarations(dom.attr(id, "style").unwrap_or_default()).any(|(property, value)| {
        let has_room = property.starts_with("margin") || property.starts_with("padding");
        has_room && value.contains(|c| ('1'..='9').contains(&c))
            || matches!(
                property,
                "display" | "float" | "position" | "vertical-align"
            ) && !matches!(value, "inline" | "none" | "static" | "baseline")
    })
}
