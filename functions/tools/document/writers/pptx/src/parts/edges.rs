//! What every slide has at its top and its foot.

use moratus_markdown::model::Document;
use moratus_markdown::text::excerpt;
use moratus_writer_template::is_prompt;

use super::runs::Look;
use super::shapes::Shapes;
use crate::design::Placement;
use crate::geometry::{Area, Layout};
use crate::text::Text;

/// So many characters fit the footer in any script.
const MAX_TITLE: usize = 68;
const SIZE: f64 = 11.0;

/// `theirs` is what the layout has.
pub fn footer_text(document: &Document, theirs: &str) -> String {
    match &document.footer {
        Some(footer) => footer.clone(),
        None if theirs.trim().is_empty()
            || is_prompt(theirs)
            || theirs.to_lowercase().contains("footer") =>
        {
            excerpt(&document.title, MAX_TITLE)
        }
        None => theirs.to_owned(),
    }
}

impl Shapes<'_> {
    /// The footer and the number of a slide or a layout, where the layout has places for them.
    pub fn foot(&mut self, placement: &Placement, document: &Document, number: &str) {
        let footer = placement
            .footer
            .as_ref()
            .map(|(placeholder, theirs)| (*placeholder, footer_text(document, theirs)));
        if let Some((placeholder, text)) = footer.filter(|it| !it.1.is_empty()) {
            self.open_text("Footer", Some(placeholder), None, None);
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
            self.plain_paragraph(&text);
            self.close_text();
        }
        if let Some(placeholder) = placement.number {
            self.open_text("Slide Number", Some(placeholder), None, None);
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
            self.number(number);
            self.close_text();
        }
    }

    /// A slide has no place for a header, and some have none for a footer, so each gets a box.
    pub fn boxed_edges(&mut self, layout: Layout, document: &Document) {
        let (design, placement) = (self.design, self.design.layout(layout));
        let (size, height) = (design.scaled(SIZE), design.scaled(16.0));
        let on_ground = if layout.stands_apart() {
            placement.title.colour
        } else {
            "tx1"
        };
        let is_banded = design.template.is_none();
        let footer = document
            .footer
            .as_ref()
            .filter(|_| placement.footer.is_none());
        for (name, line, y, alignment, colour) in [
            (
                "Header",
                document.header.as_ref(),
                design.scaled(4.0),
                "r",
                on_ground,
            ),
            (
                "Footer",
                footer,
                design.slide.height - design.scaled(30.0),
                "l",
                if is_banded { "accent6" } else { on_ground },
            ),
        ] {
            let Some(line) = line else { continue };
            self.open_text(
                name,
                None,
                Some(Area {
                    y,
                    height,
                    ..design.body
                }),
                None,
            );
            self.body_properties((0.0, 0.0), "ctr");
            self.xml.empty("a:lstStyle", &[]);
            self.line(
                &Text::plain(line),
                Some(alignment),
                Look {
                    size: Some(size),
                    colour: Some(colour),
                    ..Look::default()
                },
            );
            self.close_text();
        }
    }
}
