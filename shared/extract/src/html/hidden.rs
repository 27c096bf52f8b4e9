//! Removes what a reader of the page would not see as text.

use super::dom::{Dom, Id, ROOT};
use super::roles::is_furniture;

const SCREEN_READER_CLASSES: [&str; 8] = [
    "sr-only",
    "visually-hidden",
    "visuallyhidden",
    "screen-reader-text",
    "screen-reader-only",
    "show-for-sr",
    "element-invisible",
    "u-srOnly",
];

/// Each changes the number beside it.
const SIGNS: &str = "- − – + / ⁄ ▼ ▲ ↓ ↑ % K k M m B bn";

/// Returns how many bytes of text were hidden, outside links, menus and dialogs.
pub fn remove(dom: &mut Dom) -> usize {
    let mut hidden_bytes = 0;
    for id in dom.outermost(ROOT, |id| is_not_text(dom, id) || is_hidden(dom, id)) {
        let bytes = text_bytes(dom, id);
        // A short text is a label, and not worth a look at all that is around it.
        if bytes > 25 && !dom.lineage(id).any(|up| is_furniture(dom, up)) {
            hidden_bytes += bytes;
        }
        match dom.tag(id) {
            "td" | "th" if takes_no_room(dom, id) => dom.detach(id),
            "td" | "th" => dom.clear(id),
            _ => dom.remove(id),
        }
    }
    hidden_bytes
}

fn text_bytes(dom: &Dom, id: Id) -> usize {
    match dom.text(id) {
        Some(text) => text.trim().len(),
        None if dom.tag(id) == "a" || is_not_text(dom, id) || is_furniture(dom, id) => 0,
        None => dom.children(id).map(|child| text_bytes(dom, child)).sum(),
    }
}

/// The cells after such a one move up a column.
fn takes_no_room(dom: &Dom, id: Id) -> bool {
    let style = dom
        .attr(id, "style")
        .unwrap_or_default()
        .to_ascii_lowercase();
    let mut names = dom.class(id).split_ascii_whitespace();
    dom.attr(id, "hidden").is_some()
        || declarations(&style).any(|declaration| declaration == ("display", "none"))
        || names.any(|name| matches!(name, "hidden" | "hide" | "d-none" | "is-hidden"))
}

pub fn is_for_screen_readers(dom: &Dom, id: Id) -> bool {
    let mut names = dom.class(id).split_ascii_whitespace();
    names.any(|name| SCREEN_READER_CLASSES.contains(&name))
}

/// A price or a score that is drawn for the eye, beside its words for the ear.
fn is_drawn_figure(dom: &Dom, id: Id) -> bool {
    let mut beside = [dom.previous(id), dom.next(id)].into_iter().flatten();
    beside.any(|other| is_for_screen_readers(dom, other)) && dom.subtree(id).nth(30).is_none() && {
        let text = dom.line(id);
        text.len() <= 40 && (text.contains(char::is_numeric) || is_sign(&text))
    }
}

/// A sign for the ear, where the eye gets a picture or a border.
fn is_spoken_sign(dom: &Dom, id: Id) -> bool {
    let mut beside = [dom.previous(id), dom.next(id)].into_iter().flatten();
    let is_drawn = |it| dom.attr(it, "aria-hidden") == Some("true") && is_drawn_figure(dom, it);
    is_for_screen_readers(dom, id)
        && dom.subtree(id).nth(2).is_none()
        && is_sign(&dom.line(id))
        && !beside.any(is_drawn)
}

fn is_sign(text: &str) -> bool {
    SIGNS.split(' ').any(|it| it == text)
}

pub fn is_not_text(dom: &Dom, id: Id) -> bool {
    match dom.tag(id) {
        "annotation" | "audio" | "canvas" | "datalist" | "head" | "iframe" | "noembed"
        | "noframes" | "object" | "rp" | "script" | "select" | "style" | "svg" | "textarea"
        | "title" | "video" => true,
        "template" => dom.attr(id, "shadowrootmode").is_none(),
        "dialog" => dom.attr(id, "open").is_none(),
        _ => false,
    }
}

pub fn is_hidden(dom: &Dom, id: Id) -> bool {
    // Pages hide their body until it has loaded, and a closed tab is one click away.
    if matches!(dom.tag(id), "" | "html" | "body") || dom.attr(id, "role") == Some("tabpanel") {
        return false;
    }
    // React streams the visible parts of a page in hidden elements named `S:0`, `S:1` and so on.
    let streamed = || {
        dom.attr(id, "id")
            .is_some_and(|name| name.starts_with("S:"))
    };
    dom.attr(id, "hidden").is_some_and(|how| how != "until-found" && !streamed())
        || dom.attr(id, "style").is_some_and(style_hides)
        || class_hides(dom.class(id)) && !is_spoken_sign(dom, id)
        || is_shrunk_or_clear(dom, id)
        // An open dialog marks the whole page behind it in this way.
        || dom.attr(id, "aria-hidden") == Some("true")
            && !dom.subtree(id).any(|part| matches!(dom.tag(part), "main" | "h1" | "article"))
            && !is_drawn_figure(dom, id)
}

/// Both also have honest uses: to close gaps between boxes, and to fade a section in.
fn is_shrunk_or_clear(dom: &Dom, id: Id) -> bool {
    let Some(style) = dom.attr(id, "style") else {
        return false;
    };
    let is_zero = |name| {
        declarations(style).any(|(property, value)| {
            property.eq_ignore_ascii_case(name) && number(value) == Some(0.0)
        })
    };
    let resizes = |part| {
        dom.attr(part, "style")
            .is_some_and(|style| style.contains("font-size"))
    };
    is_zero("font-size") && !dom.subtree(id).skip(1).any(resizes)
        || is_zero("opacity") && !style.contains("trans") && !dom.has_data_attr(id)
}

pub fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
    let rules = style.split(';').filter_map(|rule| rule.split_once(':'));
    rules.map(|(property, value)| {
        (
            property.trim(),
            value.split('!').next().unwrap_or_default().trim(),
        )
    })
}

fn number(value: &str) -> Option<f32> {
    value.trim_end_matches(char::is_alphabetic).parse().ok()
}

pub fn style_hides(style: &str) -> bool {
    declarations(&style.to_ascii_lowercase()).any(|(property, value)| match property {
        "display" => value == "none",
        "visibility" => matches!(value, "hidden" | "collapse"),
        "left" | "top" | "text-indent" => number(value).is_some_and(|offset| offset <= -999.0),
        _ => false,
    })
}

pub fn class_hides(class: &str) -> bool {
    let hides = |name: &str| {
        matches!(
            name,
            "hidden" | "hide" | "d-none" | "is-hidden" | "invisible"
        ) || SCREEN_READER_CLASSES.contains(&name)
    };
    let shows_when_wide = |name: &str| {
        [
            "sm:", "md:", "lg:", "xl:", "d-sm-", "d-md-", "d-lg-", "d-xl-",
        ]
        .iter()
        .any(|width| {
            name.strip_prefix(width).is_some_and(|how| {
                ["block", "flex", "grid", "inline", "table"]
                    .iter()
                    .any(|shown| how.starts_with(shown))
            })
        })
    };
    class.split_ascii_whitespace().any(hides)
        && !class.split_ascii_whitespace().any(shows_when_wide)
}
