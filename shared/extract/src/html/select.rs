//! Finds the element that holds the page's content, and clears it of the rest.
//!
//! A page with one dominant run of prose is an article, and is cut close. Any other page keeps all
//! that is not the site's furniture.

use std::collections::HashSet;

use super::dom::{Dom, Id, PerNode, ROOT, is_heading};
use super::kind::Kind;
use super::measure::{Size, measure, share};
use super::roles::{self, Role, is_main};
use super::{article, tidy};

/// Returns `None`, with the tree untouched, if the page is all furniture.
pub fn content(dom: &mut Dom, kind: Kind, title: &str) -> Option<Id> {
    let mut roles = roles::assign(dom);
    let sizes = measure(dom);
    let threaded = comments_are_content(dom, &sizes, &roles, kind);
    let core = core(dom, &sizes, &roles, threaded);
    spare_wrappers(dom, &sizes, &mut roles, core);
    let furniture = |id| roles[id] == Role::Chrome || roles[id] == Role::Comments && !threaded;
    let furniture = dom.outermost(ROOT, furniture);
    if furniture.iter().map(|&id| sizes[id].text).sum::<u32>() == sizes[ROOT].text {
        return None;
    }
    drop(sizes);
    for id in furniture {
        dom.remove(id);
    }

    let sizes = measure(dom);
    let region = region(dom, &sizes);
    let article = core
        .filter(|_| !threaded)
        .and_then(|core| article::around(dom, &sizes, core, region, kind));
    tidy::suggestions(dom, &sizes, article.unwrap_or(region));
    match article {
        Some(article) => tidy::article(dom, &sizes, &roles, article, title),
        None => tidy::page(dom, &sizes, region, kind),
    }
    article.or(Some(region))
}

/// Whether the comments are what the page is for, as in a thread.
fn comments_are_content(
    dom: &Dom,
    sizes: &PerNode<Size>,
    roles: &PerNode<Role>,
    kind: Kind,
) -> bool {
    if kind != Kind::Unknown {
        return kind == Kind::Thread;
    }
    let (mut comments, mut chrome) = (0, 0);
    for id in dom.outermost(ROOT, |id| roles[id] >= Role::Chrome) {
        if roles[id] == Role::Comments && counts_answers(dom, id) {
            return true;
        }
        *(if roles[id] == Role::Comments {
            &mut comments
        } else {
            &mut chrome
        }) += sizes[id].prose;
    }
    let rest = sizes[ROOT].prose - comments - chrome;
    rest < 150 && comments > 3 * rest
}

/// Whether it opens with a heading such as "3 answers".
fn counts_answers(dom: &Dom, id: Id) -> bool {
    let heading = dom
        .subtree(id)
        .take(10)
        .find(|&part| is_heading(dom.tag(part)));
    let words = heading
        .map(|heading| dom.line(heading).to_lowercase())
        .unwrap_or_default();
    words.contains(|c: char| c.is_ascii_digit())
        && ["answer", "cevap"].iter().any(|word| words.contains(word))
}

/// The element whose own paragraphs hold the most prose.
fn core(dom: &Dom, sizes: &PerNode<Size>, roles: &PerNode<Role>, threaded: bool) -> Option<Id> {
    let mut credit = dom.per_node::<f32>();
    for id in dom.subtree(ROOT).filter(|&id| sizes[id].own_prose > 0) {
        // Lists, quotations and wrappers of one paragraph belong to the text around them.
        let holds_more = |&up: &Id| {
            let part = matches!(
                dom.tag(up),
                "p" | "li" | "ul" | "ol" | "blockquote" | "tr" | "tbody" | "pre"
            );
            let lines = || up == id && dom.children(up).any(|child| dom.tag(child) == "br");
            roles[up] >= Role::Body || !part && (sizes[up].text > sizes[id].text || lines())
        };
        let has_blocks = sizes[id].prose > sizes[id].own_prose && dom.tag(id) != "li";
        let holder = if has_blocks {
            Some(id)
        } else {
            dom.lineage(id).take(12).find(holds_more)
        };
        credit[holder.unwrap_or(id)] += sizes[id].own_prose as f32;
    }
    let mut best = (0.0, None);
    let mut pending = vec![(ROOT, 1.0_f32, 1.0_f32)];
    while let Some((id, doubt, favour)) = pending.pop() {
        let (doubt, favour) = match roles[id] {
            Role::Comments if !threaded => (doubt * 0.05, favour),
            Role::Chrome if matches!(dom.tag(id), "footer" | "nav" | "aside") => {
                (doubt * 0.05, favour)
            }
            // Something around the whole page is a wrapper, whatever its name.
            _ if share(sizes[id].text, sizes[ROOT].text) > 0.7 && roles[id] != Role::Body => {
                (doubt, favour)
            }
            Role::Chrome => (doubt * 0.2, favour),
            Role::Trimming => (doubt * 0.6, favour),
            Role::Body => (doubt, 2.0),
            _ if dom.tag(id) == "article" || is_main(dom, id) => (doubt, favour.max(1.4)),
            _ => (doubt, favour),
        };
        let score = credit[id] * doubt * favour * (1.0 - sizes[id].link_share());
        if score > best.0 {
            best = (score, Some(id));
        }
        let holders = dom.children(id).filter(|&child| sizes[child].prose > 0);
        pending.extend(holders.map(|child| (child, doubt, favour)));
    }
    best.1
}

/// Names like `sidebar-layout` also turn up on the elements around the content.
fn spare_wrappers(dom: &Dom, sizes: &PerNode<Size>, roles: &mut PerNode<Role>, core: Option<Id>) {
    let main = main_element(dom, sizes);
    // On a page of little prose, the longest passage may well be a cookie notice.
    let core = core.filter(|&core| {
        let outside = |main| !dom.lineage(core).any(|up| up == main);
        sizes[core].prose > 600 || !main.is_some_and(outside)
    });
    let mut around: Vec<Id> = core
        .into_iter()
        .chain(main)
        .flat_map(|id| dom.lineage(id))
        .collect();
    around.retain(|&id| {
        let marks_content =
            |part| dom.tag(part) == "h1" || is_main(dom, part) || roles[part] == Role::Body;
        match dom.tag(id) {
            _ if roles[id] <= Role::Body => false,
            "footer" | "nav" => sizes[id].prose > 1000,
            _ => {
                roles[id] != Role::Chrome
                    || sizes[id].prose > 400
                    || dom.subtree(id).any(marks_content)
            }
        }
    });
    // What the name got wrong here, it gets wrong on the other posts or sections too.
    let classes: HashSet<&str> = around
        .iter()
        .map(|&id| dom.class(id))
        .filter(|class| !class.is_empty())
        .collect();
    for id in dom
        .subtree(ROOT)
        .filter(|&id| classes.contains(dom.class(id)))
        .chain(around)
    {
        roles[id] = Role::Plain;
    }
}

fn main_element(dom: &Dom, sizes: &PerNode<Size>) -> Option<Id> {
    let marked = dom.outermost(ROOT, |id| is_main(dom, id));
    marked
        .into_iter()
        .filter(|&id| sizes[id].text > 0)
        .max_by_key(|&id| sizes[id].text)
}

/// The smallest element that holds nearly all that is left of the page.
fn region(dom: &Dom, sizes: &PerNode<Size>) -> Id {
    let mass = |id: Id| sizes[id].prose + sizes[id].text / 4;
    if let Some(main) = main_element(dom, sizes).filter(|&main| share(mass(main), mass(ROOT)) > 0.3)
    {
        return main;
    }
    let title = dom
        .subtree(ROOT)
        .find(|&id| dom.tag(id) == "h1" && sizes[id].text > sizes[id].link);
    let titled: Vec<Id> = title
        .into_iter()
        .flat_map(|id| dom.lineage(id).skip(1))
        .collect();
    let mut region = ROOT;
    while let Some(child) = dom.children(region).max_by_key(|&child| mass(child))
        && share(mass(child), mass(ROOT)) > if titled.contains(&child) { 0.75 } else { 0.9 }
        && (titled.is_empty() || titled.contains(&child))
        && is_container(dom, child)
        && !has_twin(dom, sizes, child)
        && !article::was_left_open(dom, sizes, region, child)
    {
        region = child;
    }
    region
}

fn is_container(dom: &Dom, id: Id) -> bool {
    matches!(
        dom.tag(id),
        "html" | "body" | "div" | "main" | "article" | "section" | "form" | "center"
    )
}

fn has_twin(dom: &Dom, sizes: &PerNode<Size>, id: Id) -> bool {
    let mut siblings = dom
        .parent(id)
        .into_iter()
        .flat_map(|parent| dom.children(parent));
    !dom.class(id).is_empty()
        && siblings.any(|other| {
            other != id && sizes[other].prose > 0 && article::look_alike(dom, id, other)
        })
}
