//! Reads and writes an [`Element`]. A namespace that we know always has its usual prefix.

use ecow::{EcoString, eco_format};
use moratus_markdown::text::printable;
use quick_xml::escape::{escape, resolve_predefined_entity};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::Unusable;
use crate::element::{Element, Node};

/// So that whatever walks the tree may recurse.
const MAX_DEPTH: usize = 64;
const MAX_NAMESPACES: usize = 200;
const PREFIXES: [(&str, &str); 11] = [
    (
        "w",
        "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    ),
    (
        "r",
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    ),
    ("a", "http://schemas.openxmlformats.org/drawingml/2006/main"),
    (
        "p",
        "http://schemas.openxmlformats.org/presentationml/2006/main",
    ),
    (
        "m",
        "http://schemas.openxmlformats.org/officeDocument/2006/math",
    ),
    (
        "mc",
        "http://schemas.openxmlformats.org/markup-compatibility/2006",
    ),
    (
        "wp",
        "http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing",
    ),
    (
        "pic",
        "http://schemas.openxmlformats.org/drawingml/2006/picture",
    ),
    ("v", "urn:schemas-microsoft-com:vml"),
    ("o", "urn:schemas-microsoft-com:office:office"),
    ("xml", "http://www.w3.org/XML/1998/namespace"),
];

impl Element {
    pub fn parse(xml: &str) -> Result<Element, Unusable> {
        let damaged = |error: &dyn ToString| Unusable::Damaged(error.to_string());
        let mut reader = Reader::from_str(xml);
        reader.config_mut().expand_empty_elements = true;
        // With each open element, how many namespaces were in scope outside it.
        let (mut open, mut scope) = (Vec::<(Element, usize)>::new(), Vec::new());
        loop {
            let text = match reader.read_event().map_err(|it| damaged(&it))? {
                Event::Start(_) if open.len() == MAX_DEPTH => {
                    return Err(damaged(&"its XML is nested too deeply"));
                }
                Event::Start(start) => {
                    let outside = scope.len();
                    open.push((opened(&start, &mut scope)?, outside));
                    continue;
                }
                Event::End(_) => {
                    let (mut element, outside) =
                        open.pop().ok_or_else(|| damaged(&"a tag closes nothing"))?;
                    scope.truncate(outside);
                    if element.elements().next().is_some() {
                        element.children.retain(|it| matches!(it, Node::Element(_)));
                    }
                    element.children.shrink_to_fit();
                    match open.last_mut() {
                        Some((parent, _)) => parent.children.push(Node::Element(element)),
                        None => return Ok(element),
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content().into_owned(),
                Event::CData(text) => text.xml10_content().into_owned(),
                Event::GeneralRef(name) => {
                    match name.resolve_char_ref().map_err(|it| damaged(&it))? {
                        Some(c) => c.to_string(),
                        None => resolve_predefined_entity(&name)
                            .unwrap_or_default()
                            .to_owned(),
                    }
                }
                Event::Eof => return Err(damaged(&"its XML is cut short")),
                _ => continue,
            };
            if let Some((element, _)) = open.last_mut() {
                match element.children.last_mut() {
                    Some(Node::Text(last)) => *last += &text,
                    _ => element.children.push(Node::Text(text)),
                }
            }
        }
    }

    /// As a whole part.
    pub fn to_xml(&self) -> String {
        let mut xml = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#.to_owned();
        let known = PREFIXES.iter().filter(|it| it.0 != "xml");
        self.write(
            &mut xml,
            &String::from_iter(known.map(|(prefix, name)| format!(r#" xmlns:{prefix}="{name}""#))),
        );
        xml
    }

    /// `namespaces` is markup, with a space before each.
    pub fn write(&self, xml: &mut String, namespaces: &str) {
        xml.extend(["<", &self.name, namespaces]);
        for (key, value) in &self.attributes {
            xml.extend([" ", key, "=\"", &escape(printable(value)), "\""]);
        }
        if self.children.is_empty() {
            return xml.push_str("/>");
        }
        xml.push('>');
        for child in &self.children {
            match child {
                Node::Element(element) => element.write(xml, ""),
                Node::Text(text) => xml.push_str(&escape(printable(text))),
            }
        }
        xml.extend(["</", &self.name, ">"]);
    }
}

/// `scope` has each declared prefix with the one that stands for it here, from the first that differs.
fn opened(start: &BytesStart, scope: &mut Vec<(String, String)>) -> Result<Element, Unusable> {
    let damaged = |error: &dyn ToString| Unusable::Damaged(error.to_string());
    let (mut declarations, mut attributes) = (Vec::new(), Vec::new());
    for attribute in start.attributes() {
        let attribute = attribute.map_err(|it| damaged(&it))?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0);
        let value = EcoString::from(value.map_err(|it| damaged(&it))?);
        let key: &str = attribute.key.as_ref();
        let Some(prefix) = key
            .strip_prefix("xmlns:")
            .or((key == "xmlns").then_some(""))
        else {
            attributes.push((EcoString::from(key), value));
            continue;
        };
        if value.starts_with("http://purl.oclc.org/ooxml/") {
            return Err(Unusable::Strict);
        }
        let usual = match PREFIXES.iter().find(|it| it.1 == value) {
            Some(known) => known.0.to_owned(),
            None if prefix.is_empty() => {
                declarations.push((EcoString::from(key), value));
                String::new()
            }
            None => {
                let is_taken = PREFIXES.iter().any(|it| it.0 == prefix);
                let own = format!("{prefix}{}", if is_taken { "-other" } else { "" });
                declarations.push((eco_format!("xmlns:{own}"), value));
                own
            }
        };
        if usual != prefix || !scope.is_empty() {
            scope.push((prefix.to_owned(), usual));
        }
        if scope.len().max(declarations.len()).max(attributes.len()) > MAX_NAMESPACES {
            return Err(damaged(&"its XML has too many namespaces"));
        }
    }
    let renamed = |name: &str| {
        let (prefix, local) = name.split_once(':').unwrap_or(("", name));
        match scope.iter().rfind(|it| it.0 == prefix) {
            Some((_, usual)) if usual != prefix => eco_format!("{usual}:{local}"),
            _ => name.into(),
        }
    };
    for (key, _) in attributes
        .iter_mut()
        .filter(|it| !scope.is_empty() && it.0.contains(':'))
    {
        *key = renamed(key);
    }
    attributes.splice(..0, declarations);
    attributes.shrink_to_fit();
    Ok(Element {
        name: renamed(start.name().as_ref()),
        attributes,
        children: Vec::new(),
    })
}
