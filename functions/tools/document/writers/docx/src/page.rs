//! The paper and its margins, at one density and one way up.

use moratus_markdown::language::Paper;
use moratus_writer_ooxml::Xml;
use moratus_writer_template::Element;

use crate::density::Density;
use crate::design::Design;
use crate::edges::Edges;
use crate::style::{Look, Style};

/// A template that leaves less for the text is given this much.
const LEAST_ROOM: usize = 2000;
const SIDES: [&str; 7] = [
    "w:top", "w:right", "w:bottom", "w:left", "w:header", "w:footer", "w:gutter",
];

#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub design: &'a Design<'a>,
    pub edges: &'a Edges<'a>,
    pub density: Density,
    /// It lies on its side.
    pub is_turned: bool,
    size: [usize; 2],
    /// In the order of `SIDES`.
    margins: [usize; 7],
}

impl<'a> Page<'a> {
    pub fn new(design: &'a Design, edges: &'a Edges, density: Density) -> Self {
        let theirs =
            |name, key| Some(edges.section?.child(name)?.number(key)?.abs().min(31_680.0) as usize);
        let usual = match design.document.language.paper() {
            Paper::A4 => [11906, 16838],
            Paper::Letter => [12240, 15840],
        };
        let size = theirs("w:pgSz", "w:w")
            .zip(theirs("w:pgSz", "w:h"))
            .map(<[usize; 2]>::from);
        let margin = density.margin;
        let own = [margin, margin, margin, margin, margin / 2, margin / 2, 0];
        let margins =
            std::array::from_fn(|side| theirs("w:pgMar", SIDES[side]).unwrap_or(own[side]));
        Page {
            design,
            edges,
            density,
            is_turned: false,
            size: size.unwrap_or(usual),
            margins,
        }
    }

    pub fn turned(self, is_turned: bool) -> Self {
        Page { is_turned, ..self }
    }

    pub fn is_upright(self) -> bool {
        self.size()[0] <= self.size()[1]
    }

    pub fn look(self, style: Style) -> Look<'a> {
        self.design.look(style, self.density)
    }

    pub fn text_width(self) -> usize {
        let [_, right, _, left, .., gutter] = self.margins;
        self.size()[0]
            .saturating_sub(left + right + gutter)
            .max(LEAST_ROOM)
    }

    /// A header or a footer that is taller than its margin pushes the text away.
    pub fn text_height(self, is_first: bool) -> usize {
        let [top, _, bottom, _, header, footer, _] = self.margins;
        let [above, below] = self.edges.heights(self, is_first);
        self.size()[1]
            .saturating_sub(top.max(header + above) + bottom.max(footer + below))
            .max(LEAST_ROOM)
    }

    /// Of a header's top, from the page's.
    pub fn header_distance(self) -> usize {
        self.margins[4]
    }

    fn size(self) -> [usize; 2] {
        if self.is_turned {
            [self.size[1], self.size[0]]
        } else {
            self.size
        }
    }

    /// `ids` has the relationship to each of the edges.
    pub fn write_section(self, xml: &mut Xml, ids: &[String], is_first: bool) {
        xml.open("w:sectPr", &[]);
        for (edge, id) in self.edges.all.iter().zip(ids) {
            let name = if edge.kind == "header" {
                "w:headerReference"
            } else {
                "w:footerReference"
            };
            xml.empty(name, &[("w:type", edge.pages), ("r:id", id)]);
        }
        let [width, height] = self.size().map(|twips| twips.to_string());
        let turn = (!self.is_upright()).then_some(("w:orient", "landscape"));
        xml.empty(
            "w:pgSz",
            &Vec::from_iter(
                [("w:w", width.as_str()), ("w:h", &height)]
                    .into_iter()
                    .chain(turn),
            ),
        );
        let margins = self.margins.map(|twips| twips.to_string());
        xml.empty(
            "w:pgMar",
            &Vec::from_iter(SIDES.into_iter().zip(margins.iter().map(String::as_str))),
        );
        let is_plain = |it: &Element| {
            it.attributes.iter().all(|it| it.0.starts_with("w:"))
                && it.name.starts_with("w:")
                && it.elements().all(|it| it.children.is_empty())
        };
        if let Some(borders) = self
            .edges
            .section
            .and_then(|it| it.child("w:pgBorders"))
            .filter(|it| is_plain(it) && it.elements().all(is_plain))
        {
            xml.element(borders);
        }
        xml.flag("w:titlePg", is_first && self.edges.has_own_first_page);
        xml.flag("w:bidi", self.design.document.language.is_right_to_left());
        xml.close("w:sectPr");
    }
}
