//! Finds the words for a table's cell that shows only an icon.

use super::dom::{Dom, Id, ROOT};
use super::hidden::{is_for_screen_readers, is_hidden, is_not_text};

/// The element whose `label` stands for a cell's icons. It holds no text, so that the pictures in
/// a table that only lays out a page count for nothing.
pub const ICON: &str = "icon-label";
/// Readers of the page do not see a label, so there is no room in it for instructions.
const MAX_LABEL_CHARS: usize = 60;
const MAX_NODES: usize = 60;

pub fn label_cells(dom: &mut Dom) {
    let cells = dom
        .subtree(ROOT)
        .filter(|&id| matches!(dom.tag(id), "td" | "th"));
    let labels = cells.filter_map(|cell| Some((cell, label(dom, cell)?)));
    for (cell, label) in Vec::from_iter(labels) {
        dom.prepend_empty(cell, ICON, ("label", &label));
    }
}

/// The kinds of label, best first. A cell often has the same words in several.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    ScreenReaderText,
    Name,
    Title,
    Glyph,
}

fn label(dom: &Dom, cell: Id) -> Option<String> {
    let mut found = Vec::new();
    if dom.subtree(cell).nth(MAX_NODES).is_some() || shows_text(dom, cell, &mut found) {
        return None;
    }
    found.retain(|(_, words)| !words.trim().is_empty());
    let best = found.iter().map(|(kind, _)| *kind).min()?;
    let words = found.iter().filter(|(kind, _)| *kind == best);
    let label = Vec::from_iter(words.map(|(_, words)| words.trim())).join(", ");
    (label.chars().count() <= MAX_LABEL_CHARS).then_some(label)
}

/// Gathers labels until it meets text that a reader sees.
fn shows_text(dom: &Dom, id: Id, found: &mut Vec<(Kind, String)>) -> bool {
    if let Some(text) = dom.text(id) {
        return !text.trim().is_empty();
    }
    let is_drawn = dom.attr(id, "aria-hidden") == Some("true");
    if is_for_screen_readers(dom, id) {
        found.push((Kind::ScreenReaderText, dom.line(id)));
        return false;
    }
    // A footnote's mark beside an icon is not the cell's value.
    if is_hidden(dom, id) && !is_drawn || dom.tag(id) == "sup" {
        return false;
    }
    let name = dom.attr(id, "aria-label").or(dom.attr(id, "alt"));
    found.extend(name.map(|name| (Kind::Name, name.to_owned())));
    found.extend(
        dom.attr(id, "title")
            .map(|title| (Kind::Title, title.to_owned())),
    );
    found.extend(font_icon(dom.class(id)).map(|glyph| (Kind::Glyph, glyph.to_owned())));
    if dom.tag(id) == "svg" {
        let title = dom.children(id).find(|&child| dom.tag(child) == "title");
        found.extend(
            title
                .filter(|_| name.is_none())
                .map(|title| (Kind::Name, dom.line(title))),
        );
    }
    if is_not_text(dom, id) {
        return false;
    }
    if is_drawn && is_hidden(dom, id) {
        // A sign, or its name in a font that draws names as icons.
        let glyph = dom.line(id);
        found.extend((!glyph.contains(' ')).then_some((Kind::Glyph, glyph)));
        return false;
    }
    dom.children(id).any(|child| shows_text(dom, child, found))
}

/// The tick and the cross of the common icon fonts.
fn font_icon(class: &str) -> Option<&'static str> {
    class.split_ascii_whitespace().find_map(|name| {
        let mut words = name.split('-');
        let is_font = matches!(
            words.next()?,
            "fa" | "bi" | "icon" | "glyphicon" | "mdi" | "lucide"
        );
        match words.next().filter(|_| is_font)? {
            "check" | "checkmark" | "tick" | "ok" => Some("✓"),
            "times" | "xmark" | "x" | "cross" | "close" => Some("✗"),
            _ => None,
        }
    })
}
