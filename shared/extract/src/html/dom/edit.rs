//! Changes to a tree that has been parsed.

use super::{Data, Dom, Id, is_block};

impl Dom {
    pub fn remove_where(&mut self, top: Id, matches: impl Fn(&Self, Id) -> bool) {
        for id in self.outermost(top, |id| matches(self, id)) {
            self.remove(id);
        }
    }

    /// A block leaves an empty one behind, so that the words on either side stay apart. So does a
    /// picture, for the digits on either side.
    pub fn remove(&mut self, id: Id) {
        match self.tag(id) {
            "svg" => self.replace(id, "img", ""),
            tag if is_block(tag) => self.replace(id, "div", ""),
            _ => self.detach(id),
        }
    }

    pub fn clear(&mut self, id: Id) {
        while let Some(child) = self.0[id].first {
            self.detach(child);
        }
    }

    /// Makes `id` an element with no attributes and only this text.
    pub fn replace(&mut self, id: Id, tag: &str, text: &str) {
        self.clear(id);
        self.0[id].data = Data::Element(tag.into(), Box::default());
        if !text.is_empty() {
            self.insert_text(id, None, text.into());
        }
    }

    pub fn rename(&mut self, id: Id, tag: &str) {
        if let Data::Element(name, _) = &mut self.0[id].data {
            *name = tag.into();
        }
    }

    pub fn wrap_children(&mut self, id: Id, tag: &str) {
        let wrapper = self.create(Data::Element(tag.into(), Box::default()));
        while let Some(child) = self.0[id].first {
            self.insert(wrapper, None, child);
        }
        self.insert(id, None, wrapper);
    }

    pub fn prepend_empty(&mut self, parent: Id, tag: &str, (name, value): (&str, &str)) {
        let id = self.create(Data::Element(
            tag.into(),
            [(name.into(), value.into())].into(),
        ));
        self.insert(parent, self.0[parent].first, id);
    }
}
