//! Takes out of a part all that runs, fetches, is hidden or tells of its authors.

use std::collections::HashSet;

use crate::{Element, Node, Relation, fields};

const DROPPED: &[&str] = &[
    // Comments, notes and what was deleted.
    "w:commentRangeStart",
    "w:commentRangeEnd",
    "w:commentReference",
    "w:footnoteReference",
    "w:endnoteReference",
    "w:del",
    "w:moveFrom",
    "w:moveFromRangeStart",
    "w:moveFromRangeEnd",
    "w:moveToRangeStart",
    "w:moveToRangeEnd",
    "w:cellIns",
    "w:cellDel",
    "w:cellMerge",
    "w:delText",
    "w:delInstrText",
    // Marks that name a place or a person.
    "w:bookmarkStart",
    "w:bookmarkEnd",
    "w:permStart",
    "w:permEnd",
    "w:proofErr",
    "w:rsid",
    "w:customXmlPr",
    "w:smartTagPr",
    "w:sdtEndPr",
    // Other documents, and controls.
    "w:altChunk",
    "w:subDoc",
    "w:control",
    "w:objectEmbed",
    "w:objectLink",
    "w:movie",
    "o:OLEObject",
    "p:controls",
    "p:custDataLst",
    "w:embedRegular",
    "w:embedBold",
    "w:embedItalic",
    "w:embedBoldItalic",
    // A click can run a program, and a transition can play a sound.
    "a:hlinkClick",
    "a:hlinkHover",
    "a:hlinkMouseOver",
    "p:timing",
    "p:transition",
    "a:videoFile",
    "a:audioFile",
    "a:wavAudioFile",
    "a:quickTimeFile",
];
const UNWRAPPED: &[&str] = &[
    "w:ins",
    "w:moveTo",
    "w:hyperlink",
    "w:customXml",
    "w:smartTag",
];
/// Each goes as a whole if something in it refers to a part that is left out.
const WHOLES: &[&str] = &[
    "w:drawing",
    "w:pict",
    "p:pic",
    "p:graphicFrame",
    "p:sp",
    "p:bg",
    "a:ext",
    "p:ext",
    "a:buBlip",
    "w:numPicBullet",
    "p:sldLayoutId",
];
/// In VML these can hold an address.
const ADDRESSES: &[&str] = &[
    "src",
    "href",
    "o:href",
    "o:althref",
    "r:link",
    "r:href",
    "o:ole",
    "macro",
];

/// Gives the ids of the relationships that it still uses.
pub fn clean(root: &mut Element, relations: &[Relation]) -> HashSet<String> {
    let kept = HashSet::from_iter(relations.iter().map(|it| it.id.as_str()));
    prune(root, &kept);
    root.change_all("w:p", &mut fields::simplify);
    drop_stray_fields(root, false);
    let mut used = HashSet::new();
    note_ids(root, &mut used);
    used
}

/// Any that stood where `simplify` does not look.
fn drop_stray_fields(element: &mut Element, is_paragraph: bool) {
    element.children.retain_mut(|node| {
        let Node::Element(child) = node else {
            return true;
        };
        drop_stray_fields(child, child.name == "w:p");
        let is_stray = matches!(child.name.as_str(), "w:fldChar" | "w:instrText")
            || (child.name == "w:fldSimple" && !is_paragraph);
        !is_stray
    });
}

fn is_reference(key: &str) -> bool {
    key.starts_with("r:") || key == "o:relid"
}

fn note_ids(element: &Element, used: &mut HashSet<String>) {
    used.extend(
        element
            .attributes
            .iter()
            .filter(|it| is_reference(&it.0))
            .map(|it| it.1.to_string()),
    );
    element.elements().for_each(|it| note_ids(it, used));
}

/// Whether it refers to a part that is left out.
fn prune(element: &mut Element, kept: &HashSet<&str>) -> bool {
    let is_linked_only = element.get("r:link").is_some() && element.get("r:embed").is_none();
    element
        .attributes
        .retain(|(key, _)| !ADDRESSES.contains(&key.as_str()) && !key.starts_with("w:rsid"));
    let mut is_broken = is_linked_only
        || element
            .attributes
            .iter()
            .any(|(key, id)| is_reference(key) && !kept.contains(id.as_str()));
    element.replace_children(|mut child| {
        if is_dropped(&child) {
            return Vec::new();
        }
        // What is left of an embedded object is the picture of it, which is often a logo.
        if child.name == "w:object" {
            (child.name, child.attributes) = ("w:pict".into(), Vec::new());
        }
        let is_unwrapped = UNWRAPPED.contains(&child.name.as_str());
        if is_unwrapped {
            child.attributes.clear();
        }
        if prune(&mut child, kept) {
            is_broken |= !WHOLES.contains(&child.name.as_str());
            return Vec::new();
        }
        match child.name.as_str() {
            "w:sdt" => fields::content_of_control(child),
            _ if is_unwrapped => child.into_elements().collect(),
            _ => vec![child],
        }
    });
    is_broken
}

fn is_dropped(element: &Element) -> bool {
    let is_hidden = match element.name.as_str() {
        "w:r" => {
            element.child("w:rPr/w:vanish").is_some_and(Element::is_on)
                && element.child("w:fldChar").is_none()
        }
        "w:tr" => element.child("w:trPr/w:del").is_some(),
        "p:sp" | "p:pic" | "p:grpSp" | "p:graphicFrame" | "p:cxnSp" => {
            let identity = element.elements().next().and_then(|it| it.child("p:cNvPr"));
            matches!(identity.and_then(|it| it.get("hidden")), Some("1" | "true"))
        }
        _ => false,
    };
    is_hidden
        || DROPPED.contains(&element.name.as_str())
        || (element.name.starts_with("w:") && element.name.ends_with("Change"))
}

/// Takes out the text that is hidden by one of `styles`.
pub fn drop_styled_as_hidden(root: &mut Element, styles: &Element) {
    let hidden = styles
        .elements()
        .filter(|it| it.child("w:rPr/w:vanish").is_some_and(Element::is_on));
    let hidden = HashSet::<_>::from_iter(hidden.filter_map(|it| it.get("w:styleId")));
    let is_hidden = |it: &Element, path| it.value(path).is_some_and(|id| hidden.contains(id));
    root.change_all("w:p", &mut |paragraph| {
        let is_all = is_hidden(paragraph, "w:pPr/w:pStyle");
        paragraph.replace_children(|it| {
            (it.child("w:t").is_none() || !(is_all || is_hidden(&it, "w:rPr/w:rStyle")))
                .then_some(it)
        });
    });
}
