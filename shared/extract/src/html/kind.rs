//! What kind of page this says that it is.

use url::Url;

use super::declared::Declared;
use super::dom::{Dom, ROOT};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Article,
    /// A forum thread, or a question and its answers.
    Thread,
    /// A product, or a list of things.
    Catalogue,
    Manual,
    Unknown,
}

pub fn of(dom: &Dom, declared: &Declared, url: &Url) -> Kind {
    let has_type = |names: &[&str]| names.iter().any(|name| declared.has_type(name));
    let path = url.path().to_ascii_lowercase();
    let place = url
        .host_str()
        .unwrap_or_default()
        .split('.')
        .take(1)
        .chain(path.split(['/', '.']));
    let place: Vec<&str> = place.collect();
    let at = |names: &[&str]| names.iter().any(|name| place.contains(name));
    let open_graph = declared.meta(&["og:type"]).unwrap_or_default();
    let story = has_type(&["NewsArticle", "BlogPosting", "ReportageNewsArticle"]);
    let forum = [
        "forum",
        "forums",
        "thread",
        "threads",
        "viewtopic",
        "showthread",
        "questions",
        "comments",
        "discussion",
        "discussions",
        "topic",
        "t",
        "konu",
    ];

    if has_type(&["DiscussionForumPosting", "QAPage"]) || !story && at(&forum) {
        Kind::Thread
    } else if open_graph.contains("product") || !story && has_type(&["CollectionPage"]) {
        Kind::Catalogue
    } else if !story
        && (at(&[
            "docs",
            "doc",
            "documentation",
            "manual",
            "reference",
            "wiki",
        ]) || has_much_code(dom))
    {
        Kind::Manual
    } else if story
        || has_type(&["Article"])
        || open_graph == "article" && declared.meta(&["article:published_time"]).is_some()
    {
        Kind::Article
    } else if has_type(&["Product", "ProductGroup"]) && !has_type(&["Review"])
        || at(&["product", "products", "collections"])
    {
        Kind::Catalogue
    } else {
        Kind::Unknown
    }
}

fn has_much_code(dom: &Dom) -> bool {
    dom.subtree(ROOT)
        .filter(|&id| dom.tag(id) == "pre")
        .nth(2)
        .is_some()
}
