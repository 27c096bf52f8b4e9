//! A compact tree: 5 MB of tiny elements has to fit in the reader's memory limit.

mod edit;
mod tags;

use std::iter::successors;
use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};

use html5ever::LocalName;
use html5ever::tendril::StrTendril;

pub use tags::{is_block, is_heading};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(NonZeroU32);

pub const ROOT: Id = Id(NonZeroU32::MIN);

/// One value for each node of a tree.
pub struct PerNode<T>(Vec<T>);

impl<T> Index<Id> for PerNode<T> {
    type Output = T;
    fn index(&self, id: Id) -> &T {
        &self.0[id.0.get() as usize - 1]
    }
}

impl<T> IndexMut<Id> for PerNode<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.0.get() as usize - 1]
    }
}

pub enum Data {
    Element(LocalName, Box<[(LocalName, StrTendril)]>),
    Text(StrTendril),
    Other,
}

struct Node {
    data: Data,
    parent: Option<Id>,
    first: Option<Id>,
    last: Option<Id>,
    previous: Option<Id>,
    next: Option<Id>,
}

pub struct Dom(PerNode<Node>);

impl Dom {
    pub fn new() -> Self {
        let mut dom = Self(PerNode(Vec::new()));
        dom.create(Data::Other);
        dom
    }

    pub fn size(&self) -> usize {
        self.0.0.len()
    }

    pub fn per_node<T: Clone + Default>(&self) -> PerNode<T> {
        PerNode(vec![T::default(); self.size()])
    }

    pub fn create(&mut self, data: Data) -> Id {
        let id = Id(NonZeroU32::MIN.saturating_add(self.size() as u32));
        self.0.0.push(Node {
            data,
            parent: None,
            first: None,
            last: None,
            previous: None,
            next: None,
        });
        id
    }

    pub fn detach(&mut self, id: Id) {
        let node = &mut self.0[id];
        let Some(parent) = node.parent.take() else {
            return;
        };
        let (previous, next) = (node.previous.take(), node.next.take());
        self.join(parent, previous, next);
    }

    /// Puts `id` under `parent`, in front of `before` or else last.
    pub fn insert(&mut self, parent: Id, before: Option<Id>, id: Id) {
        self.detach(id);
        let previous = self.in_front_of(parent, before);
        self.0[id].parent = Some(parent);
        self.join(parent, previous, Some(id));
        self.join(parent, Some(id), before);
    }

    pub fn insert_text(&mut self, parent: Id, before: Option<Id>, text: StrTendril) {
        if let Some(previous) = self.in_front_of(parent, before)
            && let Data::Text(earlier) = &mut self.0[previous].data
        {
            return earlier.push_tendril(&text);
        }
        let id = self.create(Data::Text(text));
        self.insert(parent, before, id);
    }

    fn in_front_of(&self, parent: Id, before: Option<Id>) -> Option<Id> {
        before.map_or(self.0[parent].last, |next| self.0[next].previous)
    }

    fn join(&mut self, parent: Id, left: Option<Id>, right: Option<Id>) {
        match left {
            Some(left) => self.0[left].next = right,
            None => self.0[parent].first = right,
        }
        match right {
            Some(right) => self.0[right].previous = left,
            None => self.0[parent].last = left,
        }
    }

    /// The tag's name, or nothing for text.
    pub fn tag(&self, id: Id) -> &str {
        match &self.0[id].data {
            Data::Element(name, _) => name,
            _ => "",
        }
    }

    pub fn attr(&self, id: Id, name: &str) -> Option<&str> {
        let Data::Element(_, attrs) = &self.0[id].data else {
            return None;
        };
        attrs
            .iter()
            .find(|(key, _)| &**key == name)
            .map(|(_, value)| &**value)
    }

    pub fn has_data_attr(&self, id: Id) -> bool {
        let Data::Element(_, attrs) = &self.0[id].data else {
            return false;
        };
        attrs.iter().any(|(key, _)| key.starts_with("data-"))
    }

    pub fn class(&self, id: Id) -> &str {
        self.attr(id, "class").unwrap_or_default()
    }

    pub fn text(&self, id: Id) -> Option<&str> {
        match &self.0[id].data {
            Data::Text(text) => Some(text),
            _ => None,
        }
    }

    /// All the text under `id`, with its white space collapsed.
    pub fn line(&self, id: Id) -> String {
        let text: String = self
            .subtree(id)
            .filter_map(|node| self.text(node).or((self.tag(node) == "br").then_some(" ")))
            .collect();
        collapse(&text)
    }

    pub fn parent(&self, id: Id) -> Option<Id> {
        self.0[id].parent
    }

    /// The next sibling that is not white space.
    pub fn next(&self, id: Id) -> Option<Id> {
        successors(self.0[id].next, |&id| self.0[id].next).find(|&id| !self.is_blank(id))
    }

    /// The previous sibling that is not white space.
    pub fn previous(&self, id: Id) -> Option<Id> {
        successors(self.0[id].previous, |&id| self.0[id].previous).find(|&id| !self.is_blank(id))
    }

    fn is_blank(&self, id: Id) -> bool {
        self.text(id)
            .is_some_and(|text| text.trim_start().is_empty())
    }

    /// `id`, then its ancestors.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        successors(Some(id), |&id| self.parent(id))
    }

    pub fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        successors(self.0[id].first, |&id| self.0[id].next)
    }

    /// `top`, then its descendants in document order.
    pub fn subtree(&self, top: Id) -> impl Iterator<Item = Id> {
        successors(Some(top), move |&id| {
            self.0[id].first.or_else(|| self.after(id, top))
        })
    }

    /// The outermost descendants of `top` that match.
    pub fn outermost(&self, top: Id, mut matches: impl FnMut(Id) -> bool) -> Vec<Id> {
        let mut found = Vec::new();
        let mut at = self.0[top].first;
        while let Some(id) = at {
            at = if matches(id) {
                found.push(id);
                self.after(id, top)
            } else {
                self.0[id].first.or_else(|| self.after(id, top))
            };
        }
        found
    }

    fn after(&self, id: Id, top: Id) -> Option<Id> {
        self.lineage(id)
            .take_while(|&id| id != top)
            .find_map(|id| self.0[id].next)
    }
}

pub fn collapse(text: &str) -> String {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}
