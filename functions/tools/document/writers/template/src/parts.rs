//! Which parts are read, and the names that they get.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::archive::{Archive, Link};
use crate::{Element, Kind, Unusable, clean};

const MAX_PARTS: usize = 1000;
/// So many slides are enough to show which layouts are in use.
const MAX_SAMPLES: usize = 30;
/// What each kind of part may bring with it.
const FOLLOWED: [(&str, &[&str]); 8] = [
    (
        "document",
        &[
            "styles",
            "numbering",
            "theme",
            "fontTable",
            "settings",
            "header",
            "footer",
        ],
    ),
    ("presentation", &["slideMaster"]),
    ("slideMaster", &["slideLayout", "theme", "image"]),
    ("slideLayout", &["image"]),
    ("header", &["image"]),
    ("footer", &["image"]),
    ("numbering", &["image"]),
    ("theme", &["image"]),
];
/// SVG is not among them, since it can name other files. Office stores a bitmap beside each.
const PICTURES: [(&str, &str); 9] = [
    ("png", "image/png"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("gif", "image/gif"),
    ("bmp", "image/bmp"),
    ("tif", "image/tiff"),
    ("tiff", "image/tiff"),
    ("emf", "image/x-emf"),
    ("wmf", "image/x-wmf"),
];

pub struct Part {
    /// The last word of the type of a relationship to it.
    pub kind: &'static str,
    /// Of our making, within the folder of the main part.
    pub path: String,
    pub content: Content,
    pub relations: Vec<Relation>,
}

pub enum Content {
    Xml(Element),
    Picture {
        media_type: &'static str,
        bytes: Arc<[u8]>,
    },
}

pub struct Relation {
    pub id: String,
    pub kind: &'static str,
    /// An index into the template's parts.
    pub part: usize,
}

impl Part {
    pub fn root(&self) -> Option<&Element> {
        match &self.content {
            Content::Xml(root) => Some(root),
            Content::Picture { .. } => None,
        }
    }
}

struct Reader<'a> {
    archive: Archive<'a>,
    parts: Vec<Part>,
    /// By kind, and path in the archive.
    known: HashMap<(&'static str, String), Option<usize>>,
}

/// The main part, and all others.
pub fn read(mut archive: Archive) -> Result<(Kind, Part, Vec<Part>), Unusable> {
    let links = archive.links("")?;
    let main = links
        .iter()
        .find(|it| it.kind == "officeDocument")
        .ok_or(Unusable::OtherKind)?;
    let root = archive
        .xml(&main.path)?
        .ok_or_else(|| Unusable::Damaged("its main part is missing".to_owned()))?;
    let (kind, name) = match root.name.as_str() {
        "w:document" => (Kind::Word, "document"),
        "p:presentation" => (Kind::Slides, "presentation"),
        _ => return Err(Unusable::OtherKind),
    };
    let mut reader = Reader {
        archive,
        parts: Vec::new(),
        known: HashMap::new(),
    };
    let mut relations = reader.relations(name, &main.path)?;
    relations.extend(reader.sample_layouts(&root, &main.path)?);
    let (styles, others): (Vec<_>, Vec<_>) =
        reader.parts.iter_mut().partition(|it| it.kind == "styles");
    for part in others
        .into_iter()
        .filter(|it| matches!(it.kind, "header" | "footer"))
    {
        if let (Content::Xml(root), Some(styles)) =
            (&mut part.content, styles.first().and_then(|it| it.root()))
        {
            clean::drop_styled_as_hidden(root, styles);
        }
    }
    let main = Part {
        kind: name,
        path: format!("{name}.xml"),
        content: Content::Xml(root),
        relations,
    };
    Ok((kind, main, reader.parts))
}

impl Reader<'_> {
    fn relations(&mut self, kind: &str, path: &str) -> Result<Vec<Relation>, Unusable> {
        let Some((_, followed)) = FOLLOWED.iter().find(|it| it.0 == kind) else {
            return Ok(Vec::new());
        };
        let (mut relations, mut ids) = (Vec::new(), HashSet::new());
        for Link { id, kind, path } in self.archive.links(path)? {
            let Some(&kind) = followed
                .iter()
                .find(|it| **it == kind)
                .filter(|_| ids.insert(id.clone()))
            else {
                continue;
            };
            if ids.len() > MAX_PARTS || self.known.len() > MAX_PARTS {
                return Err(Unusable::TooLarge(format!(
                    "it has more than {MAX_PARTS} layouts, headers and pictures"
                )));
            }
            let part = match self.known.get(&(kind, path.clone())) {
                Some(known) => *known,
                None => {
                    let part = self.part(kind, &path)?;
                    self.known.insert((kind, path), part);
                    part
                }
            };
            relations.extend(part.map(|part| Relation { id, kind, part }));
        }
        Ok(relations)
    }

    /// The layout of each slide, in order. The slides themselves are not read.
    fn sample_layouts(&mut self, root: &Element, path: &str) -> Result<Vec<Relation>, Unusable> {
        let Some(slides) = root.child("p:sldIdLst") else {
            return Ok(Vec::new());
        };
        let (links, mut layouts) = (self.archive.links(path)?, Vec::new());
        for id in slides
            .elements()
            .take(MAX_SAMPLES)
            .filter_map(|it| it.get("r:id"))
        {
            let Some(slide) = links.iter().find(|it| it.id == id) else {
                continue;
            };
            let mut used = self.archive.links(&slide.path)?.into_iter();
            let part = used.find_map(|it| *self.known.get(&("slideLayout", it.path))?);
            layouts.extend(part.map(|part| Relation {
                id: id.to_owned(),
                kind: "slideLayout",
                part,
            }));
        }
        Ok(layouts)
    }

    fn part(&mut self, kind: &'static str, path: &str) -> Result<Option<usize>, Unusable> {
        let (mut relations, mut extension) = (Vec::new(), "xml");
        let content = if kind == "image" {
            let Some(&(ending, media_type)) = PICTURES
                .iter()
                .find(|it| path.rsplit('.').next() == Some(it.0))
            else {
                return Ok(None);
            };
            extension = ending;
            self.archive.bytes(path)?.map(|bytes| Content::Picture {
                media_type,
                bytes: bytes.into(),
            })
        } else if let Some(mut root) = self.archive.xml(path)? {
            relations = self.relations(kind, path)?;
            let used = clean::clean(&mut root, &relations);
            relations.retain(|it| it.kind != "image" || used.contains(&it.id));
            Some(Content::Xml(root))
        } else {
            None
        };
        let Some(content) = content else {
            return Ok(None);
        };
        let number = self.parts.iter().filter(|it| it.kind == kind).count() + 1;
        let path = match kind {
            "image" => format!("media/template{number}.{extension}"),
            "slideMaster" | "slideLayout" => format!("{kind}s/{kind}{number}.xml"),
            "theme" => format!("theme/theme{number}.xml"),
            "header" | "footer" => format!("{kind}{number}.xml"),
            _ => format!("{kind}.xml"),
        };
        self.parts.push(Part {
            kind,
            path,
            content,
            relations,
        });
        Ok(Some(self.parts.len() - 1))
    }
}
