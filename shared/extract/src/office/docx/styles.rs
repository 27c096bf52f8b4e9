//! What a paragraph or a run is, by its own properties and those of its style.

use std::collections::HashMap;

use crate::office::line::{Script, Style};
use crate::office::numbering::LEVELS;
use crate::office::xml::Node;

/// How far `basedOn` is followed, since it may run in a circle.
const MAX_ANCESTORS: usize = 12;

pub struct Styles<'a>(HashMap<&'a str, Node<'a>>);

pub fn is_on(property: Node) -> bool {
    !matches!(property.attr("val"), Some("0" | "false" | "off"))
}

impl<'a> Styles<'a> {
    pub fn new(root: Option<Node<'a>>) -> Styles<'a> {
        let styles = root.into_iter().flat_map(|root| root.all("style"));
        Styles(
            styles
                .filter_map(|it| Some((it.attr("styleId")?, it)))
                .collect(),
        )
    }

    fn ancestors(&self, id: Option<&str>) -> impl Iterator<Item = Node<'a>> {
        let first = id.and_then(|id| self.0.get(id).copied());
        std::iter::successors(first, |style| self.0.get(style.val("basedOn")?).copied())
            .take(MAX_ANCESTORS)
    }

    /// Its level as a heading, and its list's id with its level there.
    pub fn paragraph(&self, own: Option<Node>) -> (Option<usize>, Option<(u32, usize)>) {
        let styles = || self.ancestors(own.and_then(|it| it.val("pStyle")));
        let number = |path: &[&str]| {
            let of = |properties: Node| properties.path(path)?.number::<u32>("val");
            own.and_then(of)
                .or_else(|| styles().find_map(|it| of(it.child("pPr")?)))
        };
        let named = || {
            styles().find_map(|style| match style.val("name")?.to_lowercase().as_str() {
                "title" => Some(1),
                name => name.strip_prefix("heading ")?.parse().ok(),
            })
        };
        let heading = match number(&["outlineLvl"]) {
            Some(level) => (level < 9).then_some(level as usize + 1),
            None => named(),
        };
        let level = || (number(&["numPr", "ilvl"]).unwrap_or(0) as usize).min(LEVELS - 1);
        (heading, number(&["numPr", "numId"]).map(|id| (id, level())))
    }

    /// What a paragraph's style gives its runs.
    pub fn of_runs(&self, paragraph: Option<Node>) -> Vec<Node<'a>> {
        let styles = self.ancestors(paragraph.and_then(|it| it.val("pStyle")));
        styles.filter_map(|it| it.child("rPr")).collect()
    }

    /// Its style and its font, or `None` for hidden text.
    pub fn run<'b>(
        &self,
        own: Option<Node<'b>>,
        of_paragraph: &[Node<'b>],
        outer: &Style,
    ) -> Option<(Style, &'b str)>
    where
        'a: 'b,
    {
        let styles = self
            .ancestors(own.and_then(|it| it.val("rStyle")))
            .filter_map(|it| it.child("rPr"));
        let mut all = Vec::from_iter(own);
        styles.for_each(|it| all.push(it));
        let property = |name| all.iter().find_map(|it| it.child(name));
        let inherited = |name| all.iter().chain(of_paragraph).find_map(|it| it.child(name));
        if inherited("vanish").is_some_and(is_on) {
            return None;
        }
        let script = property("vertAlign").and_then(|it| it.attr("val"));
        let offset: i32 = property("position")
            .and_then(|it| it.number("val"))
            .unwrap_or(0);
        // Small type stands clear of the line sooner.
        let size = property("sz").and_then(|it| it.number::<u32>("val"));
        let is_clear = size.is_some_and(|it| offset.unsigned_abs() >= it.div_ceil(4));
        let script = match script.map(Script::of_name) {
            None | Some(Script::Baseline) if is_clear => Script::of_offset(offset.into()),
            None | Some(Script::Baseline) => Script::of_half_points(offset),
            Some(script) => script,
        };
        let style = Style {
            script,
            struck: inherited("strike")
                .or(inherited("dstrike"))
                .is_some_and(is_on),
            link: outer.link.clone(),
        };
        let font = inherited("rFonts").and_then(|it| it.attr("ascii"));
        Some((style, font.unwrap_or_default()))
    }
}
