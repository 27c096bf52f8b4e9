//! The section of a Word template that a new document's text goes into.

use std::collections::BTreeMap;

use crate::{Element, Part, Template};

pub struct Section<'a> {
    /// Its `w:sectPr`.
    pub properties: Option<&'a Element>,
    /// By kind and type, such as `header` and `first`. Only those that a page shows.
    pub edges: BTreeMap<(&'static str, &'static str), &'a Part>,
    pub has_own_first_page: bool,
    pub has_own_even_pages: bool,
}

impl Template {
    /// The one with the most text, and not a cover, a wide annex or a back page.
    pub fn section(&self) -> Section<'_> {
        let settings = self.related(&self.main, "settings").find_map(Part::root);
        let has_own_even_pages = is_on(settings, "w:evenAndOddHeaders");
        let body = self.main.root().and_then(|it| it.child("w:body"));
        let (mut sections, mut edges, mut length) = (Vec::new(), BTreeMap::new(), 0);
        for block in body.into_iter().flat_map(Element::elements) {
            length += block.text().len();
            for properties in if block.name == "w:sectPr" {
                vec![block]
            } else {
                block.all("w:sectPr")
            } {
                // A section inherits those that it does not name.
                for reference in properties.elements() {
                    let kind = ["header", "footer"]
                        .into_iter()
                        .find(|it| reference.name == format!("w:{it}Reference"));
                    let pages = ["default", "first", "even"]
                        .into_iter()
                        .find(|it| reference.get("w:type") == Some(it));
                    let part = reference
                        .get("r:id")
                        .and_then(|id| self.named(&self.main, id));
                    edges.extend(kind.zip(pages).zip(part.filter(|it| Some(it.kind) == kind)));
                }
                let has_own_first_page = is_on(Some(properties), "w:titlePg");
                let section = Section {
                    properties: Some(properties),
                    edges: edges.clone(),
                    has_own_first_page,
                    has_own_even_pages,
                };
                sections.push((std::mem::take(&mut length), section));
            }
        }
        let opening = sections
            .first()
            .map(|(_, it)| ["header", "footer"].map(|kind| it.on_first_page(kind)));
        let longest = sections
            .into_iter()
            .enumerate()
            .max_by_key(|(_, (length, it))| (!it.is_landscape(), *length));
        let Some((index, (_, mut section))) = longest else {
            return Section {
                properties: None,
                edges,
                has_own_first_page: false,
                has_own_even_pages,
            };
        };
        // The letterhead may be on the first page of an earlier section.
        let has_picture = |part: &Option<&Part>| part.is_some_and(|it| !it.relations.is_empty());
        if let Some(opening) = opening.filter(|it| index > 0 && it.iter().any(has_picture)) {
            section.has_own_first_page = true;
            for (kind, part) in ["header", "footer"].into_iter().zip(opening) {
                section.edges.remove(&(kind, "first"));
                section.edges.extend(part.map(|it| ((kind, "first"), it)));
            }
        }
        let has_own_first_page = section.has_own_first_page;
        section.edges.retain(|(_, pages), _| {
            *pages == "default"
                || if *pages == "first" {
                    has_own_first_page
                } else {
                    has_own_even_pages
                }
        });
        section
    }
}

impl<'a> Section<'a> {
    pub fn on_first_page(&self, kind: &'static str) -> Option<&'a Part> {
        self.edges
            .get(&(
                kind,
                if self.has_own_first_page {
                    "first"
                } else {
                    "default"
                },
            ))
            .copied()
    }

    fn is_landscape(&self) -> bool {
        let size = self.properties.and_then(|it| it.child("w:pgSz"));
        size.is_some_and(|it| it.number("w:w") > it.number("w:h"))
    }
}

fn is_on(parent: Option<&Element>, name: &str) -> bool {
    parent
        .and_then(|it| it.child(name))
        .is_some_and(Element::is_on)
}
