//! XML as a tree that can be changed.

use ecow::EcoString;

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
}
