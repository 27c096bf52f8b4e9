//! Clears the chosen element of what its shape, rather than its name, gives away as clutter.

use super::dom::{Dom, Id, PerNode, is_block, is_heading};
use super::kind::Kind;
use super::measure::{Size, share};
use super::roles::{Role, is_main};

pub fn article(dom: &mut Dom, sizes: &PerNode<Size>, roles: &PerNode<Role>, top: Id, title: &str) {
    // Page builders call every block of text a widget, so names that cover much mean nothing.
    let is_minor = |id: Id| share(sizes[id].prose, sizes[top].prose) <= 0.4;
    let named = dom.outermost(top, |id| {
        roles[id] == Role::Trimming
            && is_minor(id)
            && dom.subtree(id).take(20).any(|part| dom.tag(part) == "p")
            && !dom.subtree(id).any(|part| dom.tag(part) == "img")
    });
    let trust_names = share(
        named.iter().map(|&id| sizes[id].prose).sum(),
        sizes[top].prose,
    ) < 0.3;
    let clutter = |dom: &Dom, id: Id| {
        let (tag, size) = (dom.tag(id), sizes[id]);
        if size.text == 0 || !is_minor(id) || roles[id] == Role::Data {
            return false;
        }
        let has = |wanted: &[&str]| {
            dom.subtree(id)
                .take(200)
                .any(|node| wanted.contains(&dom.tag(node)))
        };
        let named = trust_names && roles[id] == Role::Trimming && !is_in_sentence(dom, id);
        match tag {
            "h1" | "h2" if dom.line(id) == title => true,
            _ if named || tag == "figure" => !has(&["table", "pre", "blockquote"]),
            "div" | "section" | "article" | "ul" | "ol"
                if !has(&["table", "pre", "blockquote"]) =>
            {
                let captioned = tag == "div"
                    && size.text < 200
                    && has(&["img"])
                    && !has(&["p", "h2", "h3", "li"]);
                captioned || size.link_share() > if tag == "div" { 0.6 } else { 0.8 }
            }
            "p" => is_pointer(dom, id, size),
            _ => false,
        }
    };
    dom.remove_where(top, clutter);
    drop_last_headings(dom, top);
}

/// Removes boxes of links to other pages that only their heading gives away.
pub fn suggestions(dom: &mut Dom, sizes: &PerNode<Size>, top: Id) {
    let leads = [
        "related ",
        "you may also",
        "you might also",
        "customers also",
        "customers who",
        "similar ",
        "recently viewed",
        "more from",
        "recommended for you",
        "ilgili ",
        "benzer ",
    ];
    for heading in dom.outermost(top, |id| is_heading(dom.tag(id)) && dom.tag(id) != "h1") {
        let text = dom.line(heading).replace('İ', "i").to_lowercase();
        if !leads.iter().any(|lead| text.starts_with(lead)) {
            continue;
        }
        let found = dom
            .lineage(heading)
            .take(4)
            .find(|&id| sizes[id].text > sizes[heading].text);
        let is_box = |&id: &Id| {
            share(sizes[id].text, sizes[top].text) < 0.6
                && sizes[id].link_share() > 0.3
                && dom
                    .subtree(id)
                    .take(20)
                    .find(|&part| is_heading(dom.tag(part)) || dom.tag(part) == "p")
                    == Some(heading)
        };
        if let Some(id) = found.filter(is_box) {
            dom.remove(id);
        }
    }
}

pub fn page(dom: &mut Dom, sizes: &PerNode<Size>, top: Id, kind: Kind) {
    dom.remove_where(top, |dom, id| {
        sizes[id].text < 20 && sizes[id].text * 10 < sizes[top].text && is_button(dom, id, kind)
    });
    // Where links are most of the page, they are what it lists.
    if sizes[top].link_share() > 0.4 || dom.lineage(top).any(|id| is_main(dom, id)) {
        return;
    }
    dom.remove_where(top, |dom, id| {
        let size = sizes[id];
        if !matches!(dom.tag(id), "div" | "ul")
            || size.link_share() < 0.9
            || share(size.text, sizes[top].text) > 0.2
        {
            return false;
        }
        let links = dom.subtree(id).filter(|&node| dom.tag(node) == "a").count() as u32;
        let is_menu = links >= 3 && size.link < 16 * links;
        is_menu
            && !dom
                .subtree(id)
                .any(|node| matches!(dom.tag(node), "code" | "pre" | "table"))
    });
}

/// A link like "Reply" or "Add to cart".
fn is_button(dom: &Dom, id: Id, kind: Kind) -> bool {
    let Some(href) = dom.attr(id, "href") else {
        return false;
    };
    let styled = || {
        dom.class(id)
            .split([' ', '-', '_'])
            .any(|word| matches!(word, "btn" | "button"))
    };
    (href == "#"
        || href.starts_with("javascript:")
        || matches!(kind, Kind::Thread | Kind::Catalogue) && styled())
        && dom
            .parent(id)
            .is_some_and(|parent| matches!(dom.tag(parent), "div" | "li"))
        && !is_in_sentence(dom, id)
}

fn is_in_sentence(dom: &Dom, id: Id) -> bool {
    let has_words = |node| dom.text(node).is_some_and(|text| text.trim().len() > 20);
    !is_block(dom.tag(id))
        && dom
            .parent(id)
            .is_some_and(|parent| dom.children(parent).take(20).any(has_words))
}

/// A paragraph like "Read more: <another story>".
fn is_pointer(dom: &Dom, id: Id, size: Size) -> bool {
    let label = dom
        .subtree(id)
        .filter_map(|node| dom.text(node))
        .find(|text| !text.trim().is_empty());
    size.link_share() > 0.7 && label.is_some_and(|label| label.trim().ends_with(':'))
}

/// Headings left at the end once their sections have gone.
fn drop_last_headings(dom: &mut Dom, top: Id) {
    let has_words = |id| dom.text(id).is_some_and(|text| !text.trim().is_empty());
    let mut parts = dom.outermost(top, |id| is_heading(dom.tag(id)) || has_words(id));
    if parts.iter().all(|&id| is_heading(dom.tag(id))) {
        return;
    }
    while let Some(last) = parts.pop_if(|id| is_heading(dom.tag(*id))) {
        dom.detach(last);
    }
}
