//! OpenDocument keeps all formatting in named styles.

use std::collections::HashMap;

use crate::office::line::{Script, Style};
use crate::office::xml::Node;

/// How far a style's parents are followed, since they may run in a circle.
const MAX_ANCESTORS: usize = 12;

#[derive(Default)]
pub struct Styles<'a> {
    /// By family and name.
    styles: HashMap<(&'a str, &'a str), Node<'a>>,
    pub lists: HashMap<&'a str, Node<'a>>,
    /// Numbers the headings.
    pub outline: Option<Node<'a>>,
}

impl<'a> Styles<'a> {
    pub fn new(sources: [Option<Node<'a>>; 2]) -> Styles<'a> {
        let mut all = Styles::default();
        for style in sources.into_iter().flatten().flat_map(Node::children) {
            let name = style.attr("name").unwrap_or_default();
            match (style.name(), style.attr("family")) {
                ("style", Some(family)) => drop(all.styles.insert((family, name), style)),
                ("list-style", _) => drop(all.lists.insert(name, style)),
                ("outline-style", _) => all.outline = Some(style),
                _ => {}
            }
        }
        all
    }

    /// The element's style, and then those that it inherits from.
    pub fn ancestors<'b>(
        &'b self,
        node: Node<'b>,
        family: &'b str,
    ) -> impl Iterator<Item = Node<'b>> {
        let get = move |name: Option<&'b str>| self.styles.get(&(family, name?)).copied();
        let parent = move |style: &Node<'b>| get(style.attr("parent-style-name"));
        std::iter::successors(get(node.attr("style-name")), parent).take(MAX_ANCESTORS)
    }

    pub fn property<'b>(&'b self, node: Node<'b>, family: &'b str, name: &str) -> Option<&'b str> {
        let mut groups = self.ancestors(node, family).flat_map(Node::children);
        groups.find_map(|properties| properties.attr(name))
    }

    /// `None` for hidden text.
    pub fn text(&self, node: Node, family: &str, outer: &Style) -> Option<Style> {
        let property = |name| self.property(node, family, name);
        let mut style = outer.clone();
        if let Some(position) = property("text-position").and_then(|it| it.split([' ', '%']).next())
        {
            style.script = position
                .parse()
                .map_or(Script::of_name(position), Script::of_offset);
        }
        if let Some(stroke) = property("text-line-through-style") {
            style.struck = stroke != "none";
        }
        (property("display") != Some("none")).then_some(style)
    }
}
