//! Decides whether a page is an article, and where the article ends.

use super::dom::{Dom, Id, PerNode, ROOT, is_block, is_heading};
use super::kind::Kind;
use super::measure::{Size, share};

/// The article that `core` is part of, if that is what `region` is for.
pub fn around(dom: &Dom, sizes: &PerNode<Size>, core: Id, region: Id, kind: Kind) -> Option<Id> {
    if !matches!(kind, Kind::Article | Kind::Unknown) || dom.lineage(core).last() != Some(ROOT) {
        return None;
    }
    if kind == Kind::Unknown && is_post(dom, core) {
        return None;
    }
    let article = grow(dom, sizes, core, kind);
    let size = sizes[article];
    let mass = |id: Id| sizes[id].prose + (sizes[id].text - sizes[id].prose) / 4;
    let dominance = share(mass(article), mass(region));
    let is_article = if kind == Kind::Article {
        // Publishing tools call every page an article, landing pages and indexes too.
        size.prose >= 150
            && dominance >= 0.25
            && (dominance > 0.75 || sections_outside(dom, sizes, region, article) < 3)
            && !is_index(dom, sizes, article)
    } else {
        size.prose >= 500
            && dominance >= 0.7
            && share(size.prose, size.text) > 0.6
            && !is_series(dom, sizes, article)
            && sections_outside(dom, sizes, region, article) < 2
            && !is_index(dom, sizes, article)
    };
    let stands_alone =
        |&id: &Id| is_block(dom.tag(id)) && !matches!(dom.tag(id), "tr" | "tbody" | "li");
    dom.lineage(article)
        .find(stands_alone)
        .filter(|_| is_article)
}

/// An article is often cut into like parts, between advertisements or as sections.
fn grow(dom: &Dom, sizes: &PerNode<Size>, core: Id, kind: Kind) -> Id {
    let mut article = dom
        .lineage(core)
        .find(|&id| is_block(dom.tag(id)))
        .unwrap_or(core);
    let mut path = vec![core];
    for (below, up) in dom.lineage(core).zip(dom.lineage(core).skip(1)).take(8) {
        // A second whole article is the next story.
        if kind == Kind::Article && dom.tag(below) == "article" && sizes[below].prose > 500 {
            break;
        }
        let alike: u32 = like_parts(dom, up, &path)
            .into_iter()
            .map(|id| sizes[id].prose)
            .sum();
        let paragraphs = dom
            .children(up)
            .filter(|&id| id != below && dom.tag(id) == "p");
        let beside: u32 = paragraphs.map(|id| sizes[id].prose).sum();
        if share(alike, sizes[article].prose) > 0.1 || share(beside, sizes[article].prose) > 0.2 {
            article = up;
        }
        path.push(up);
    }
    while let Some(up) = dom
        .lineage(article)
        .skip(1)
        .find(|&up| is_block(dom.tag(up)))
        && was_left_open(dom, sizes, up, article)
    {
        article = up;
    }
    article
}

/// Whether `inner` would be next to `outer`, rather than in it, but for a missing end tag.
pub fn was_left_open(dom: &Dom, sizes: &PerNode<Size>, outer: Id, inner: Id) -> bool {
    sizes[outer].own_prose > 0 && look_alike(dom, outer, inner)
}

/// Whether `core` is the text of one post among others, however short they are.
fn is_post(dom: &Dom, core: Id) -> bool {
    let path: Vec<Id> = dom.lineage(core).take(10).collect();
    let is_named = |id| {
        let names = [dom.class(id), dom.attr(id, "id").unwrap_or_default()];
        let mut words = names
            .into_iter()
            .flat_map(|name| name.split(|c: char| !c.is_alphabetic()));
        words.any(|word| {
            ["post", "message", "reply", "answer"]
                .iter()
                .any(|name| word.eq_ignore_ascii_case(name))
        })
    };
    (2..path.len())
        .any(|up| is_named(path[up - 1]) && !like_parts(dom, path[up], &path[..up]).is_empty())
}

/// The elements under `top` that are reached by the same kind of path as the core, which is first
/// in `path`.
fn like_parts(dom: &Dom, top: Id, path: &[Id]) -> Vec<Id> {
    let mut level = vec![top];
    for &step in path.iter().rev() {
        let children = level.iter().flat_map(|&id| dom.children(id));
        level = children
            .filter(|&id| id != step && look_alike(dom, id, step))
            .collect();
    }
    level
}

pub fn look_alike(dom: &Dom, one: Id, other: Id) -> bool {
    let first_class = |id| dom.class(id).split_ascii_whitespace().next();
    dom.tag(one) == dom.tag(other) && first_class(one) == first_class(other)
}

/// How many unlinked headings with prose under them the article leaves out.
fn sections_outside(dom: &Dom, sizes: &PerNode<Size>, region: Id, article: Id) -> usize {
    if dom.lineage(region).any(|id| id == article) {
        return 0;
    }
    let is_part = |id| {
        id == article || is_heading(dom.tag(id)) || dom.tag(id) == "p" || sizes[id].own_prose >= 50
    };
    let parts = dom.outermost(region, is_part);
    let is_section = |pair: &&[Id]| {
        matches!(**pair, [heading, text] if is_heading(dom.tag(heading)) && dom.tag(heading) != "h1"
            && sizes[heading].link == 0 && text != article && sizes[text].prose >= 50)
    };
    parts.windows(2).filter(is_section).count()
}

/// Whether `id` is mostly short summaries under linked headings.
fn is_index(dom: &Dom, sizes: &PerNode<Size>, id: Id) -> bool {
    let linked = dom
        .subtree(id)
        .filter(|&part| is_heading(dom.tag(part)) && sizes[part].link_share() > 0.8)
        .count() as u32;
    linked >= 3 && sizes[id].prose < 350 * linked
}

/// Whether `id` is mostly a run of posts or cards, rather than of paragraphs.
fn is_series(dom: &Dom, sizes: &PerNode<Size>, id: Id) -> bool {
    let is_item = |&child: &Id| {
        matches!(dom.tag(child), "div" | "article" | "section" | "li")
            && dom
                .subtree(child)
                .filter(|&part| {
                    sizes[part].own_prose > 0 || sizes[part].link > 0 && is_block(dom.tag(part))
                })
                .nth(1)
                .is_some()
    };
    let items: Vec<u32> = dom
        .children(id)
        .filter(is_item)
        .map(|item| sizes[item].text)
        .collect();
    items.len() >= 3 && share(items.iter().sum(), sizes[id].text) > 0.7
}
