//! Builds a [`Dom`] for html5ever, and keeps count of how deep it is working.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, ExpandedName, LocalName, Namespace, QualName};

use super::dom::{Data, Dom, Id, ROOT};
use super::math::is_tex_script;

#[derive(Clone)]
pub struct Handle {
    id: Id,
    ns: Namespace,
    name: LocalName,
}

impl Handle {
    fn unnamed(id: Id) -> Self {
        Self {
            id,
            ns: Namespace::default(),
            name: LocalName::default(),
        }
    }
}

pub struct Sink {
    pub dom: RefCell<Dom>,
    /// The depth of the latest insertion.
    pub depth: Cell<usize>,
    pub attributes: Cell<usize>,
}

impl Sink {
    fn insert(&self, parent: Id, before: Option<Id>, child: NodeOrText<Handle>) {
        let mut dom = self.dom.borrow_mut();
        match child {
            // Comments are given the root's id, and not kept.
            NodeOrText::AppendNode(node) if node.id == ROOT => {}
            NodeOrText::AppendNode(node) => {
                dom.insert(parent, before, node.id);
                self.depth.set(dom.lineage(parent).count());
            }
            NodeOrText::AppendText(text) => {
                let is_json = |kind: &str| kind.contains("ld+json");
                let wanted = dom.tag(parent) != "script"
                    || dom.attr(parent, "type").is_some_and(is_json)
                    || is_tex_script(&dom, parent);
                if wanted {
                    dom.insert_text(parent, before, text);
                }
            }
        }
    }
}

impl TreeSink for Sink {
    type Handle = Handle;
    type Output = Dom;
    type ElemName<'a> = ExpandedName<'a>;

    fn finish(self) -> Dom {
        self.dom.into_inner()
    }

    fn get_document(&self) -> Handle {
        Handle::unnamed(ROOT)
    }

    fn elem_name<'a>(&'a self, target: &'a Handle) -> ExpandedName<'a> {
        ExpandedName {
            ns: &target.ns,
            local: &target.name,
        }
    }

    fn create_element(&self, name: QualName, attrs: Vec<Attribute>, _: ElementFlags) -> Handle {
        self.attributes.set(self.attributes.get() + attrs.len());
        let attrs = attrs
            .iter()
            .map(|attr| (attr.name.local.clone(), attr.value.clone()))
            .collect();
        let id = self
            .dom
            .borrow_mut()
            .create(Data::Element(name.local.clone(), attrs));
        Handle {
            id,
            ns: name.ns,
            name: name.local,
        }
    }

    fn create_comment(&self, _: StrTendril) -> Handle {
        Handle::unnamed(ROOT)
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> Handle {
        Handle::unnamed(ROOT)
    }

    fn append(&self, parent: &Handle, child: NodeOrText<Handle>) {
        self.insert(parent.id, None, child);
    }

    fn append_before_sibling(&self, sibling: &Handle, child: NodeOrText<Handle>) {
        self.append_based_on_parent_node(sibling, &Handle::unnamed(ROOT), child);
    }

    fn append_based_on_parent_node(
        &self,
        sibling: &Handle,
        other: &Handle,
        child: NodeOrText<Handle>,
    ) {
        let parent = self.dom.borrow().parent(sibling.id);
        self.insert(
            parent.unwrap_or(other.id),
            parent.map(|_| sibling.id),
            child,
        );
    }

    fn get_template_contents(&self, target: &Handle) -> Handle {
        target.clone()
    }

    fn same_node(&self, x: &Handle, y: &Handle) -> bool {
        x.id == y.id
    }

    fn remove_from_parent(&self, target: &Handle) {
        self.dom.borrow_mut().detach(target.id);
    }

    fn reparent_children(&self, node: &Handle, new_parent: &Handle) {
        let mut dom = self.dom.borrow_mut();
        for child in dom.outermost(node.id, |_| true) {
            dom.insert(new_parent.id, None, child);
        }
    }

    fn allow_declarative_shadow_roots(&self, _: &Handle) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &Handle, _: Vec<Attribute>) {}
}
