//! Recognises a page whose text only arrives with JavaScript.

use super::dom::{Dom, ROOT};
use super::measure::measure;

/// No notice about JavaScript is longer than this.
const NOTICE: usize = 400;

pub fn has_scripts(dom: &Dom) -> bool {
    let runs = |id| {
        dom.attr(id, "type")
            .is_none_or(|kind| kind == "module" || kind.contains("script"))
    };
    dom.subtree(ROOT)
        .any(|id| dom.tag(id) == "script" && runs(id))
}

/// Keeps a `<noscript>` only where it stands in for the page. Returns whether any asked for
/// JavaScript.
pub fn settle_noscript(dom: &mut Dom) -> bool {
    let fallbacks = dom.outermost(ROOT, |id| dom.tag(id) == "noscript");
    if fallbacks.is_empty() {
        return false;
    }
    let sizes = measure(dom);
    let mut asked = false;
    for id in fallbacks {
        let asks = asks_for_javascript(&dom.line(id));
        asked |= asks;
        if asks || sizes[id].text * 3 < sizes[ROOT].text {
            dom.detach(id);
        }
    }
    asked
}

pub const NOTE: &str = "[This page may show more text with JavaScript, which is not run.]";

/// A title, and perhaps a subtitle, with nothing under them.
pub fn is_only_a_heading(markdown: &str) -> bool {
    let mut lines = markdown.lines().filter(|line| !line.is_empty());
    lines.clone().count() <= 3 && lines.all(|line| line.starts_with('#'))
}

/// Whether `text` only stands where the page will be.
pub fn is_placeholder(text: &str) -> bool {
    let words = text.trim_matches(|c: char| !c.is_alphanumeric());
    let waits = |start: &&str| words.len() < 30 && words.to_lowercase().starts_with(start);
    words.is_empty()
        || asks_for_javascript(text)
        || text.ends_with(['.', '…']) && ["loading", "please wait"].iter().any(waits)
        || ["loading", "yükleniyor"]
            .iter()
            .any(|word| words.len() == word.len() && waits(word))
}

fn asks_for_javascript(text: &str) -> bool {
    if text.len() > NOTICE {
        return false;
    }
    let text = text.to_lowercase();
    let pleas = [
        "enable",
        "disabled",
        "turn on",
        "requires javascript",
        "javascript is required",
        "without javascript",
        "etkinleştir",
        "aktivier",
        "activer",
    ];
    text.contains("javascript") && pleas.iter().any(|plea| text.contains(plea))
}
