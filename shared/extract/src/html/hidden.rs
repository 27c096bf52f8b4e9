//! Removes what a reader of the page would not see as text.

use super::dom::{Dom, Id, ROOT};

pub fn remove(dom: &mut Dom) {
    dom.remove_where(ROOT, |dom, id| is_not_text(dom, id) || is_hidden(dom, id));
}

fn is_not_text(dom: &Dom, id: Id) -> bool {
    match dom.tag(id) {
        "annotation" | "audio" | "canvas" | "datalist" | "head" | "iframe" | "noembed"
        | "noframes" | "object" | "rp" | "script" | "select" | "style" | "svg" | "textarea"
        | "title" | "video" => true,
        "template" => dom.attr(id, "shadowrootmode").is_none(),
        "dialog" => dom.attr(id, "open").is_none(),
        _ => false,
    }
}

fn is_hidden(dom: &Dom, id: Id) -> bool {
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
        || class_hides(dom.class(id))
        || is_shrunk_or_clear(dom, id)
        // An open dialog marks the whole page behind it in this way.
        || dom.attr(id, "aria-hidden") == Some("true")
            && !dom.subtree(id).any(|part| matches!(dom.tag(part), "main" | "h1" | "article"))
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

fn declarations(style: &str) -> impl Iterator<Item = (&str, &str)> {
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
            "hidden"
                | "hide"
                | "d-none"
                | "is-hidden"
                | "invisible"
                | "sr-only"
                | "visually-hidden"
                | "visuallyhidden"
                | "screen-reader-text"
                | "element-invisible"
                | "u-srOnly"
        )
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
