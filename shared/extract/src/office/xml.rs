//! Reads XML a piece at a time, so that a long part is never held whole. Prefixes are ignored.

use std::io::{self, BufReader, Read, Take};
use std::ops::Range;

use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Error, Result};

/// The readers recurse over elements.
const MAX_DEPTH: usize = 200;
/// Of one tag or run of text.
const MAX_EVENT_BYTES: u64 = 8 << 20;
const MAX_TREE_BYTES: usize = 48 << 20;

pub struct Xml<'a> {
    reader: Reader<Take<BufReader<Box<dyn Read + 'a>>>>,
    buffer: Vec<u8>,
    depth: usize,
}

/// An element and all that is in it, in document order.
#[derive(Default)]
pub struct Tree {
    items: Vec<Item>,
    strings: String,
}

/// An element has no value, text has no name, and an attribute's name starts with `@`.
struct Item {
    name: Range<u32>,
    value: Range<u32>,
    /// The first item after what this one holds.
    end: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    tree: &'a Tree,
    index: usize,
}

impl<'a> Xml<'a> {
    pub fn new(source: impl Read + 'a) -> Xml<'a> {
        let source: Box<dyn Read> = Box::new(source);
        let mut reader = Reader::from_reader(BufReader::new(source).take(0));
        reader.config_mut().expand_empty_elements = true;
        Xml {
            reader,
            buffer: Vec::new(),
            depth: 0,
        }
    }

    /// The next element named in `whole` (`*` for any), or in `bare` with its attributes only.
    pub fn next(&mut self, whole: &[&str], bare: &[&str]) -> Result<Option<Tree>> {
        let (mut tree, mut open) = (Tree::default(), Vec::new());
        loop {
            self.buffer.clear();
            self.reader.get_mut().set_limit(MAX_EVENT_BYTES);
            let event = self.reader.read_event_into(&mut self.buffer);
            if self.reader.get_ref().limit() == 0
                || self.depth > MAX_DEPTH
                || tree.strings.len() + tree.items.len() * size_of::<Item>() > MAX_TREE_BYTES
            {
                return Err(Error::TooLarge);
            }
            match event? {
                Event::Start(start) => {
                    self.depth += 1;
                    let name = local(start.name().0);
                    if !open.is_empty() || whole.contains(&name) || whole == ["*"] {
                        open.push(tree.items.len());
                        tree.push_element(&start)?;
                    } else if bare.contains(&name) {
                        tree.push_element(&start)?;
                        return Ok(Some(tree));
                    }
                }
                Event::End(_) => {
                    self.depth = self.depth.saturating_sub(1);
                    if let Some(index) = open.pop() {
                        tree.items[index].end = tree.items.len() as u32;
                        if open.is_empty() {
                            return Ok(Some(tree));
                        }
                    }
                }
                Event::Eof if self.depth > 0 => return Err(Error::Damaged),
                Event::Eof => return Ok(None),
                _ if open.is_empty() => {}
                Event::Text(text) => tree.push("", "", &text),
                Event::CData(text) => tree.push("", "", &text),
                Event::GeneralRef(name) => match name.resolve_char_ref()? {
                    Some(c) => tree.push("", "", c.encode_utf8(&mut [0; 4])),
                    None => tree.push(
                        "",
                        "",
                        resolve_predefined_entity(&name).unwrap_or("\u{fffd}"),
                    ),
                },
                _ => {}
            }
        }
    }

    /// The last bytes of the part, unparsed.
    pub fn tail(self, bytes: usize) -> Result<Vec<u8>> {
        let (mut rest, mut tail) = (self.reader.into_inner().into_inner(), Vec::new());
        while rest.by_ref().take(bytes as u64).read_to_end(&mut tail)? > 0 {
            tail.drain(..tail.len().saturating_sub(bytes));
        }
        Ok(tail)
    }
}

fn local(name: &str) -> &str {
    let colon = name.bytes().position(|byte| byte == b':');
    colon.map_or(name, |colon| &name[colon + 1..])
}

impl Tree {
    pub fn root(&self) -> Node<'_> {
        Node {
            tree: self,
            index: 0,
        }
    }

    fn push(&mut self, mark: &str, name: &str, value: &str) {
        let start = self.strings.len() as u32;
        self.strings.push_str(mark);
        self.strings.push_str(name);
        let middle = self.strings.len() as u32;
        self.strings.push_str(value);
        self.items.push(Item {
            name: start..middle,
            value: middle..self.strings.len() as u32,
            end: self.items.len() as u32 + 1,
        });
    }

    fn push_element(&mut self, start: &BytesStart) -> Result<()> {
        let index = self.items.len();
        self.push("", local(start.name().0), "");
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(|_| Error::Damaged)?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            // A slide has both an `id` and a relationship's `r:id`.
            let name = attribute.key.0;
            self.push("@", if name == "r:id" { name } else { local(name) }, &value);
        }
        self.items[index].end = self.items.len() as u32;
        Ok(())
    }

    fn slice(&self, range: &Range<u32>) -> &str {
        &self.strings[range.start as usize..range.end as usize]
    }
}

impl<'a> Node<'a> {
    /// Empty for text.
    pub fn name(self) -> &'a str {
        self.tree.slice(&self.tree.items[self.index].name)
    }

    /// Of a text node.
    pub fn value(self) -> &'a str {
        self.tree.slice(&self.tree.items[self.index].value)
    }

    fn end(self) -> usize {
        self.tree.items[self.index].end as usize
    }

    fn inside(self) -> impl Iterator<Item = Node<'a>> {
        (self.index + 1..self.end()).map(move |index| Node { index, ..self })
    }

    pub fn attr(self, name: &str) -> Option<&'a str> {
        let mut attributes = self.inside().take_while(|it| it.name().starts_with('@'));
        attributes
            .find(|it| &it.name()[1..] == name)
            .map(Node::value)
    }

    pub fn number<T: std::str::FromStr>(self, attribute: &str) -> Option<T> {
        self.attr(attribute)?.parse().ok()
    }

    pub fn is_true(self, attribute: &str) -> bool {
        matches!(self.attr(attribute), Some("1" | "true"))
    }

    /// Elements and text.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        let at = move |index| (index < self.end()).then_some(Node { index, ..self });
        std::iter::successors(at(self.index + 1), move |node| at(node.end()))
            .filter(|node| !node.name().starts_with('@'))
    }

    pub fn all(self, name: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |node| node.name() == name)
    }

    pub fn child(self, name: &str) -> Option<Node<'a>> {
        self.children().find(|node| node.name() == name)
    }

    pub fn path(self, names: &[&str]) -> Option<Node<'a>> {
        names.iter().try_fold(self, |node, name| node.child(name))
    }

    /// The `val` attribute of a child, which is how Office Open XML writes most properties.
    pub fn val(self, name: &str) -> Option<&'a str> {
        self.child(name)?.attr("val")
    }

    pub fn descendants(self, name: &'a str) -> impl Iterator<Item = Node<'a>> {
        self.inside().filter(move |node| node.name() == name)
    }

    pub fn find(self, name: &str) -> Option<Node<'a>> {
        self.inside().find(|node| node.name() == name)
    }

    pub fn text(self) -> String {
        self.descendants("").map(Node::value).collect()
    }

    pub fn text_of(self, descendant: &str) -> String {
        self.find(descendant).map(Node::text).unwrap_or_default()
    }
}

impl From<quick_xml::Error> for Error {
    fn from(error: quick_xml::Error) -> Error {
        match error {
            quick_xml::Error::Io(error) => of_unpacking(&error),
            _ => Error::Damaged,
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        of_unpacking(&error)
    }
}

/// Only its words tell `zip`'s error for an understated size from that for a wrong checksum.
fn of_unpacking(error: &io::Error) -> Error {
    match error.to_string().contains("larger than its declared") {
        true => Error::TooLarge,
        false => Error::Damaged,
    }
}
