//! A template's styles and numbering, with what a new file adds to them.

use std::collections::{HashMap, HashSet};

use moratus_markdown::language::Language;
use moratus_writer_template::{Element, Node};

use crate::page::Page;
use crate::word::languages;

/// For each parent, what the schema has after the children that are put into it here.
const FOLLOWING: [(&str, &[&str]); 6] = [
    (
        "w:pPr",
        &["w:rPr", "w:tblPr", "w:trPr", "w:tcPr", "w:tblStylePr"],
    ),
    ("w:rPr", &["w:tblPr", "w:trPr", "w:tcPr", "w:tblStylePr"]),
    (
        "w:spacing",
        &[
            "w:ind",
            "w:contextualSpacing",
            "w:mirrorIndents",
            "w:suppressOverlap",
            "w:jc",
            "w:textDirection",
            "w:textAlignment",
            "w:textboxTightWrap",
            "w:outlineLvl",
            "w:divId",
            "w:cnfStyle",
        ],
    ),
    (
        "w:sz",
        &[
            "w:szCs",
            "w:highlight",
            "w:u",
            "w:effect",
            "w:bdr",
            "w:shd",
            "w:fitText",
            "w:vertAlign",
            "w:rtl",
            "w:cs",
            "w:em",
            "w:lang",
            "w:eastAsianLayout",
            "w:specVanish",
            "w:oMath",
        ],
    ),
    ("w:lang", &["w:eastAsianLayout", "w:specVanish", "w:oMath"]),
    ("w:rPrDefault", &["w:pPrDefault"]),
];

/// `own` has the styles that the template lacks.
pub fn styles(template: &Element, own: Element, page: Page) -> Element {
    let mut root = template.clone();
    set_language(&mut root, &page.design.document.language);
    if !page.density.is_loosest() {
        tighten(&mut root, page);
    }
    drop_dead_links(&mut root);
    root.with(own.into_elements())
}

/// To styles that it lacks. One of ours might have that id.
fn drop_dead_links(root: &mut Element) {
    let ids = root.elements().filter_map(|it| it.get("w:styleId"));
    let ids = HashSet::<_>::from_iter(ids.map(str::to_owned));
    for style in root.elements_mut() {
        style.replace_children(|it| {
            let is_link = matches!(it.name.as_str(), "w:basedOn" | "w:next" | "w:link");
            (!is_link || it.get("w:val").is_some_and(|id| ids.contains(id))).then_some(it)
        });
    }
}

/// Or a Turkish report would be proofed in the template's German.
fn set_language(root: &mut Element, language: &Language) {
    if let Some(defaults) = root.elements_mut().find(|it| it.name == "w:docDefaults") {
        ensured(
            ensured(ensured(defaults, "w:rPrDefault"), "w:rPr"),
            "w:lang",
        );
    }
    root.change_all("w:lang", &mut |it| {
        languages(language)
            .into_iter()
            .for_each(|(key, tag)| it.set(key, tag))
    });
}

fn tighten(root: &mut Element, page: Page) {
    let looks = HashMap::<_, _>::from_iter(
        page.design
            .borrowed()
            .map(|(style, id)| (id, page.look(style))),
    );
    for style in root.elements_mut() {
        if !page.density.is_roomy() {
            style.change_all("w:pPr", &mut |it| {
                it.replace_children(|it| {
                    (!matches!(it.name.as_str(), "w:pageBreakBefore" | "w:framePr")).then_some(it)
                })
            });
        }
        if let Some(look) = style.get("w:styleId").and_then(|id| looks.get(id)) {
            ensured(ensured(style, "w:pPr"), "w:spacing").attributes = Vec::from(
                look.spacing()
                    .map(|(key, value)| (key.into(), value.into())),
            );
            ensured(ensured(style, "w:rPr"), "w:sz").set("w:val", look.size / 10);
        }
    }
}

/// The child of that name, which is added at its place if there is none.
fn ensured<'a>(parent: &'a mut Element, name: &str) -> &'a mut Element {
    if parent.child(name).is_none() {
        let following = FOLLOWING
            .iter()
            .find(|it| it.0 == name)
            .map_or(&[][..], |it| it.1);
        let follows = |it: &Node| matches!(it, Node::Element(it) if following.contains(&it.name.as_str()) || !it.name.starts_with("w:"));
        let at = parent
            .children
            .iter()
            .position(follows)
            .unwrap_or(parent.children.len());
        parent
            .children
            .insert(at, Node::Element(Element::new(name, &[])));
    }
    parent
        .elements_mut()
        .find(|it| it.name == name)
        .expect("it was just added")
}

/// All definitions come before all instances. Our first is that of bullets, which take the template's sign.
pub fn numbering(template: &Element, mut own: Element, page: Page) -> Element {
    let bullet = page
        .design
        .catalogue
        .as_ref()
        .and_then(|it| it.bullet(template));
    if let Some((theirs, definition)) = bullet.zip(own.elements_mut().next()) {
        let level = ensured(definition, "w:lvl");
        ensured(level, "w:lvlText").set("w:val", theirs.value("w:lvlText").unwrap_or("•"));
        *level = std::mem::take(level).with(theirs.child("w:rPr").cloned());
    }
    let rank = |it: &Element| {
        ["w:numPicBullet", "w:abstractNum", "w:num"]
            .iter()
            .position(|name| *name == it.name)
    };
    let mut all = Vec::from_iter(
        template
            .elements()
            .cloned()
            .chain(own.into_elements())
            .filter(|it| rank(it).is_some()),
    );
    all.sort_by_key(rank);
    Element {
        name: template.name.clone(),
        attributes: template.attributes.clone(),
        children: Vec::new(),
    }
    .with(all)
}
