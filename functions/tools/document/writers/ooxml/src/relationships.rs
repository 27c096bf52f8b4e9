//! What one part refers to.

use std::collections::HashMap;

use crate::{RELATIONSHIP_NAMESPACE, Xml};

const NAMESPACE: &str = "http://schemas.openxmlformats.org/package/2006/relationships";

/// Each target is stored once, so asking again gives the same id.
pub struct Relationships {
    xml: Xml,
    ids: HashMap<String, String>,
}

impl Default for Relationships {
    fn default() -> Self {
        Self {
            xml: Xml::part("Relationships", &[("xmlns", NAMESPACE)]),
            ids: HashMap::new(),
        }
    }
}

impl Relationships {
    /// The id of another part. `kind` is such as `styles` or `chart`, and `target` is relative
    /// to this part's folder.
    pub fn add(&mut self, kind: &str, target: &str) -> String {
        self.insert(&format!("{RELATIONSHIP_NAMESPACE}/{kind}"), target, None)
    }

    /// Under the id that a template's part has for it.
    pub fn add_as(&mut self, id: &str, kind: &str, target: &str) {
        let kind = format!("{RELATIONSHIP_NAMESPACE}/{kind}");
        self.xml.empty(
            "Relationship",
            &[("Id", id), ("Type", &kind), ("Target", target)],
        );
        self.ids.insert(target.to_owned(), id.to_owned());
    }

    /// The id of a link to an address.
    pub fn link(&mut self, url: &str) -> String {
        let kind = format!("{RELATIONSHIP_NAMESPACE}/hyperlink");
        self.insert(&kind, url, Some("External"))
    }

    pub(crate) fn add_core_properties(&mut self, target: &str) {
        let kind = format!("{NAMESPACE}/metadata/core-properties");
        self.insert(&kind, target, None);
    }

    /// `None` if the part refers to nothing.
    pub(crate) fn finish(self) -> Option<String> {
        (!self.ids.is_empty()).then(|| self.xml.finish())
    }

    fn insert(&mut self, kind: &str, target: &str, mode: Option<&str>) -> String {
        if let Some(id) = self.ids.get(target) {
            return id.clone();
        }
        let id = format!("rId{}", self.ids.len() + 1);
        let mut attributes = vec![("Id", id.as_str()), ("Type", kind), ("Target", target)];
        attributes.extend(mode.map(|mode| ("TargetMode", mode)));
        self.xml.empty("Relationship", &attributes);
        self.ids.insert(target.to_owned(), id.clone());
        id
    }
}
