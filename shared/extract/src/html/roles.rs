//! What an element's tag, ARIA role and names say that it is for.

use super::dom::{Dom, Id, PerNode, ROOT, is_heading};
use super::table;

/// Ordered so that the strongest reason to leave an element out wins.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    #[default]
    Plain,
    /// In a table of data, where a name such as `date` or `sorting` does not make a cell clutter.
    Data,
    /// Named as the body of an article.
    Body,
    /// Clutter around an article, but content in a listing or a thread: bylines, captions, cards.
    Trimming,
    /// The site's own furniture: menus, footers, banners, buttons.
    Chrome,
    Comments,
}

pub fn assign(dom: &Dom) -> PerNode<Role> {
    let mut roles = dom.per_node();
    visit(dom, ROOT, false, &mut roles);
    roles
}

pub fn is_main(dom: &Dom, id: Id) -> bool {
    dom.tag(id) == "main" || dom.attr(id, "role") == Some("main")
}

pub fn is_furniture(dom: &Dom, id: Id) -> bool {
    !matches!(dom.tag(id), "html" | "body" | "main")
        && by_markup(dom, id, true).max(by_names(dom, id, true)) >= Role::Chrome
}

fn visit(dom: &Dom, id: Id, in_content: bool, roles: &mut PerNode<Role>) {
    let tag = dom.tag(id);
    // A highlighter's classes (`comment`, `meta`, `tag`) describe the code, not the page.
    if matches!(tag, "pre" | "code") {
        return;
    }
    if !matches!(tag, "" | "html" | "body" | "main") && !is_accordion_title(dom, id) {
        roles[id] = by_markup(dom, id, in_content).max(by_names(dom, id, in_content));
    }
    if tag == "table" && table::holds_data(dom, id) && table::is_brief(dom, id) {
        return dom
            .subtree(id)
            .skip(1)
            .for_each(|part| roles[part] = Role::Data);
    }
    let in_content = in_content || matches!(tag, "article" | "section") || is_main(dom, id);
    for child in dom.children(id) {
        visit(dom, child, in_content, roles);
    }
}

fn by_markup(dom: &Dom, id: Id, in_content: bool) -> Role {
    let role = dom.attr(id, "role").unwrap_or_default();
    if matches!(
        role,
        "alertdialog"
            | "banner"
            | "complementary"
            | "contentinfo"
            | "dialog"
            | "menu"
            | "menubar"
            | "navigation"
            | "search"
            | "tablist"
            | "toolbar"
            | "tooltip"
    ) {
        return Role::Chrome;
    }
    let note = || {
        role.contains("note")
            || ["note", "callout", "admonition", "quote"]
                .iter()
                .any(|word| dom.class(id).contains(word))
    };
    match dom.tag(id) {
        "aside" if note() => Role::Trimming,
        "aside" | "button" | "label" | "nav" => Role::Chrome,
        "footer"
            if dom
                .parent(id)
                .is_some_and(|parent| dom.tag(parent) == "blockquote") =>
        {
            Role::Plain
        }
        "footer" => Role::Chrome,
        "header" if !in_content && !leads_with_title(dom, id) => Role::Chrome,
        "figcaption" | "form" | "header" => Role::Trimming,
        _ => match dom.attr(id, "itemprop") {
            Some("articleBody") => Role::Body,
            Some("author" | "datePublished" | "dateModified" | "caption") => Role::Trimming,
            _ => Role::Plain,
        },
    }
}

fn is_accordion_title(dom: &Dom, id: Id) -> bool {
    matches!(dom.tag(id), "button" | "label")
        && (dom.parent(id).is_some_and(|parent| {
            is_heading(dom.tag(parent))
                && dom.children(parent).nth(3).is_none()
                && dom.line(parent) == dom.line(id)
        }) || dom.class(id).contains("accordion")
            || dom.attr(id, "aria-expanded").is_some() && dom.line(id).ends_with('?'))
}

/// A hero section, as against a masthead.
fn leads_with_title(dom: &Dom, id: Id) -> bool {
    let has = |tag| dom.subtree(id).take(100).any(|node| dom.tag(node) == tag);
    has("h1") && has("p") && !has("nav")
}

fn by_names(dom: &Dom, id: Id, in_content: bool) -> Role {
    // The id of a heading or a section of documentation is made from its words.
    let tag = dom.tag(id);
    let titled =
        is_heading(tag) || matches!(tag, "dt" | "span" | "a") || starts_with_own_name(dom, id);
    let own_id = dom
        .attr(id, "id")
        .filter(|name| !titled && !name.contains('.'));
    let names = dom.class(id).split_ascii_whitespace().chain(own_id);
    names
        .map(|name| by_name(name, in_content))
        .max()
        .unwrap_or_default()
}

fn starts_with_own_name(dom: &Dom, id: Id) -> bool {
    (dom.tag(id) == "section" && dom.class(id).is_empty() || dom.class(id) == "section")
        && dom
            .children(id)
            .take(4)
            .any(|child| is_heading(dom.tag(child)))
        && dom.attr(id, "id") != Some("comments")
}

fn by_name(name: &str, in_content: bool) -> Role {
    if name.contains([':', '[']) {
        return Role::Plain;
    }
    let spaced = split_words(name);
    let words: Vec<&str> = spaced.split_ascii_whitespace().collect();
    match words[..] {
        // These describe the subject or the state of what they mark.
        [
            "tag" | "category" | "has" | "no" | "is" | "with" | "format" | "type",
            _,
            ..,
        ]
        | ["product", "cat" | "tag", ..] => return Role::Plain,
        ["widget", "area"]
        | ["secondary"]
        | ["back" | "scroll", "to", "top"]
        | ["side", "bar" | "column"]
        | [
            ..,
            "user" | "member" | "poster",
            "extras" | "stats" | "title" | "banner" | "rank",
        ]
        | [.., "action", "bar"]
        | ["similar" | "recent", "threads" | "topics" | "posts"]
        | ["quick", "reply" | "add" | "view"]
        | ["recently", "viewed", ..] => return Role::Chrome,
        ["header"] | ["site" | "global" | "main" | "top", "header" | "bar", ..] if !in_content => {
            return Role::Chrome;
        }
        [
            ..,
            "article" | "entry" | "post" | "story",
            "body" | "content" | "text",
        ] if words.iter().all(|word| by_word(word) == Role::Plain) => return Role::Body,
        _ => {}
    }
    let named = words
        .iter()
        .take_while(|word| !matches!(**word, "with" | "has" | "no" | "without"));
    named.map(|word| by_word(word)).max().unwrap_or_default()
}

/// `relatedPosts__item` becomes `related posts  item`.
fn split_words(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len() + 4);
    let mut after_lower = false;
    for c in name.chars() {
        if after_lower && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        after_lower = c.is_ascii_lowercase();
        spaced.push(if c.is_ascii_alphabetic() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    spaced
}

fn by_word(word: &str) -> Role {
    match word {
        "comment" | "comments" | "commentlist" | "disqus" | "yorumlar" => Role::Comments,
        "ad" | "ads" | "adsbygoogle" | "advert" | "advertisement" | "advertising" | "reklam"
        | "sponsored" | "outbrain" | "taboola" | "nav" | "navbar" | "navbox" | "navigation"
        | "menu" | "submenu" | "megamenu" | "topbar" | "breadcrumb" | "breadcrumbs"
        | "pagination" | "pager" | "toolbar" | "toc" | "skip" | "sidebar" | "sphinxsidebar"
        | "footer" | "copyright" | "masthead" | "dropdown" | "cookie" | "cookies" | "consent"
        | "gdpr" | "modal" | "popup" | "drawer" | "offcanvas" | "share" | "sharing"
        | "sharedaddy" | "addthis" | "newsletter" | "subscribe" | "signup" | "login"
        | "related" | "relatedposts" | "recommended" | "recommendations" | "upsells"
        | "respond" | "signature" | "postprofile" | "buttons" | "controls" | "reactions"
        | "actions" | "voting" | "votecell" | "badges" | "jumpbox" | "sort" | "sorting"
        | "ordering" | "wishlist" | "minicart" | "catlinks" | "printfooter" | "hovercard"
        | "filters" | "facets" | "editsection" | "headerlink" | "noprint" | "nocontent" => {
            Role::Chrome
        }
        "author" | "bio" | "byline" | "caption" | "credit" | "credits" | "date" | "timestamp"
        | "meta" | "tags" | "social" | "promo" | "teaser" | "banner" | "cta" | "popular"
        | "trending" | "gallery" | "slideshow" | "carousel" | "subscription" | "disclaimer"
        | "print" | "rail" | "more" | "prev" | "next" | "btn" | "button" | "rating" | "widget" => {
            Role::Trimming
        }
        _ => Role::Plain,
    }
}
