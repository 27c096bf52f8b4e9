//! XML as a tree that can be changed. A namespace that we know always has its usual prefix.

use ecow::{EcoString, eco_format};
use moratus_markdown::text::printable;
use quick_xml::escape::{escape, resolve_predefined_entity};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::Unusable;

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

/// Nearly all names and values are short enough to need no allocation as an `EcoString`.
#[derive(Clone, Debug, Default)]
pub struct Element {
    pub name: EcoString,
    pub attributes: Vec<(EcoString, EcoString)>,
    pub children: Vec<Node>,
}

#[derive(Clone, Debug)]
pub enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    pub fn new(name: &str, attributes: &[(&str, &str)]) -> Element {
        let attributes = attributes
            .iter()
            .map(|(key, value)| ((*key).into(), (*value).into()));
        Element {
            name: name.into(),
            attributes: attributes.collect(),
            children: Vec::new(),
        }
    }

    pub fn with(mut self, children: impl IntoIterator<Item = Element>) -> Element {
        self.children
            .extend(children.into_iter().map(Node::Element));
        self
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|it| it.0 == key)
            .map(|it| it.1.as_str())
    }

    /// Bounded, so that sums of such numbers cannot overflow.
    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(key)?
            .parse()
            .ok()
            .filter(|it: &f64| it.abs() < 1e10)
    }

    pub fn set(&mut self, key: &str, value: impl ToString) {
        self.attributes.retain(|it| it.0 != key);
        self.attributes.push((key.into(), value.to_string().into()));
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Element> + Clone {
        self.children.iter().filter_map(|it| match it {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn elements_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut Element> {
        self.children.iter_mut().filter_map(|it| match it {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// `path` is one name, or several with `/` between.
    pub fn child(&self, path: &str) -> Option<&Element> {
        path.split('/').try_fold(self, |parent, name| {
            parent.elements().find(|it| it.name == name)
        })
    }

    /// The `w:val` of a child.
    pub fn value(&self, path: &str) -> Option<&str> {
        self.child(path)?.get("w:val")
    }

    /// Of a Word property that is switched on by being there.
    pub fn is_on(&self) -> bool {
        !matches!(self.get("w:val"), Some("0" | "false" | "off"))
    }

    /// The outermost ones of that name, at any depth.
    pub fn all(&self, name: &str) -> Vec<&Element> {
        let mut found = Vec::new();
        self.gather(name, &mut found);
        found
    }

    fn gather<'a>(&'a self, name: &str, found: &mut Vec<&'a Element>) {
        for child in self.elements() {
            match child.name == name {
                true => found.push(child),
                false => child.gather(name, found),
            }
        }
    }

    /// Every one of that name, the innermost first.
    pub fn change_all(&mut self, name: &str, change: &mut dyn FnMut(&mut Element)) {
        self.elements_mut()
            .for_each(|it| it.change_all(name, change));
        if self.name == name {
            change(self);
        }
    }

    /// Puts what `replace` gives in the place of each child.
    pub fn replace_children<I: IntoIterator<Item = Element>>(
        &mut self,
        mut replace: impl FnMut(Element) -> I,
    ) {
        let room = Vec::with_capacity(self.children.len());
        for node in std::mem::replace(&mut self.children, room) {
            match node {
                Node::Element(element) => self
                    .children
                    .extend(replace(element).into_iter().map(Node::Element)),
                text => self.children.push(text),
            }
        }
    }

    pub fn into_elements(self) -> impl Iterator<Item = Element> {
        self.children.into_iter().filter_map(|it| match it {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    /// What a reader sees of it, but for what stands in a drawing of its own.
    pub fn text(&self) -> String {
        let mut text = String::new();
        self.push_text(&mut text);
        text
    }

    fn push_text(&self, all: &mut String) {
        for node in &self.children {
            match node {
                Node::Text(text) if self.name == "w:t" || self.name == "a:t" => all.push_str(text),
                Node::Element(it) if it.name == "w:tab" && self.name == "w:r" => all.push('\t'),
                Node::Element(it) if !it.is_drawing() => it.push_text(all),
                _ => {}
            }
        }
    }

    /// The text that it holds itself.
    pub fn content(&self) -> &str {
        match self.children.first() {
            Some(Node::Text(text)) => text,
            _ => "",
        }
    }

    pub fn is_drawing(&self) -> bool {
        ["w:drawing", "w:pict", "mc:AlternateContent"].contains(&self.name.as_str())
    }

    pub fn set_text(&mut self, text: &str) {
        self.children = vec![Node::Text(text.to_owned())];
    }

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
