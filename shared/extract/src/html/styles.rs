//! Turns the styles that change what a number means into `sup`, `sub` and `del` elements.

use std::collections::HashMap;

use super::dom::{Dom, ROOT, is_block};
use super::hidden::declarations;

/// Names whose style sheets are seldom in the page.
const USUAL_CLASSES: [(&str, &str); 8] = [
    ("align-sub", "sub"),
    ("align-super", "sup"),
    ("line-through", "del"),
    ("strikethrough", "del"),
    ("subscript", "sub"),
    ("sup", "sup"),
    ("superscript", "sup"),
    ("text-decoration-line-through", "del"),
];

pub fn mark(dom: &mut Dom) {
    let classes = styled_classes(dom);
    let tag_of = |id| {
        let mut names = dom.class(id).split_ascii_whitespace();
        let tag = dom.attr(id, "style").and_then(tag_for);
        tag.or_else(|| names.find_map(|name| classes.get(name).copied()))
    };
    let styled = dom.subtree(ROOT).filter_map(|id| {
        let row = dom.parent(id).filter(|up| dom.tag(*up) == "tr");
        let tag = tag_of(id).or_else(|| tag_of(row?))?;
        let fits = match dom.tag(id) {
            "" | "sup" | "sub" | "svg" | "img" | "math" => false,
            "td" | "th" | "p" | "div" | "li" => tag == "del",
            own => !is_block(own),
        };
        fits.then_some((id, tag))
    });
    for (id, tag) in Vec::from_iter(styled) {
        dom.wrap_children(id, tag);
    }
}

fn tag_for(style: &str) -> Option<&'static str> {
    declarations(&style.to_ascii_lowercase()).find_map(|declaration| match declaration {
        ("vertical-align", "super") | ("font-variant-position", "super") => Some("sup"),
        ("vertical-align", "sub") | ("font-variant-position", "sub") => Some("sub"),
        ("text-decoration" | "text-decoration-line", lines) if lines.contains("line-through") => {
            Some("del")
        }
        _ => None,
    })
}

/// Only rules for one class, such as `.note` or `span.note`, which hold wherever the class stands.
fn styled_classes(dom: &Dom) -> HashMap<String, &'static str> {
    let mut classes = HashMap::from(USUAL_CLASSES.map(|(name, tag)| (name.to_owned(), tag)));
    let sheets = dom.subtree(ROOT).filter(|&id| dom.tag(id) == "style");
    let sheets = sheets
        .flat_map(|id| dom.children(id))
        .filter_map(|id| dom.text(id));
    for rule in sheets.flat_map(|sheet| sheet.split('}')) {
        let Some((selectors, style)) = rule.split_once('{') else {
            continue;
        };
        let Some(tag) = tag_for(style) else { continue };
        for selector in selectors
            .rsplit("*/")
            .take(1)
            .flat_map(|list| list.split(','))
        {
            if let Some(("" | "span" | "a", name)) = selector.trim().split_once('.') {
                classes.insert(name.to_owned(), tag);
            }
        }
    }
    classes
}
