//! What every slide has at its top and its foot.

use moratus_markdown::Warnings;
use moratus_markdown::model::Document;
use moratus_markdown::text::excerpt;
use moratus_writer_template::{is_prompt, renewed};

use super::runs::Look;
use super::shapes::Shapes;
use crate::design::{Margin, Placement};
use crate::geometry::Layout;
use crate::text::Text;

/// So many characters fit the footer in any script.
const MAX_TITLE: usize = 68;
const SIZE: f64 = 11.0;
const LEAST_SIZE: f64 = 8.0;

pub fn own_footer(document: &Document) -> String {
    let title = || excerpt(&document.title, MAX_TITLE);
    document.footer.clone().unwrap_or_else(title)
}

/// `theirs` is what the layout has.
pub fn footer_text(document: &Document, theirs: &str, warnings: &mut Warnings) -> String {
    let is_blank =
        theirs.trim().is_empty() || is_prompt(theirs) || theirs.to_lowercase().contains("footer");
    match is_blank || document.footer.is_some() {
        true => own_footer(document),
        false => renewed(theirs, None, "footer", warnings),
    }
}

impl Shapes<'_> {
    /// The footer and the number of a slide or a layout, where the layout has places for them.
    pub fn foot(&mut self, placement: &Placement, document: &Document, number: &str) {
        let footer = placement.footer.as_ref().map(|(place, theirs)| {
            (
                *place,
                footer_text(document, theirs, &mut Warnings::default()),
            )
        });
        if let Some((place, text)) = footer.filter(|it| !it.1.is_empty()) {
            self.open_text("Footer", Some(place.placeholder), place.area, None);
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
            let text = Text::plain(&text);
            // A second line would run off the slide.
            let size = place.text.and_then(|it| {
                let fitting = (it.area.width / text.extent(it.font).1).floor();
                (fitting < it.size).then_some(fitting.max(LEAST_SIZE))
            });
            self.line(
                &text,
                None,
                Look {
                    size,
                    ..Look::default()
                },
            );
            self.close_text();
        }
        if let Some(place) = placement.number {
            self.open_text("Slide Number", Some(place.placeholder), place.area, None);
            self.xml.markup("<a:bodyPr/><a:lstStyle/>");
            self.number(number);
            self.close_text();
        }
    }

    /// A slide has no place for a header, and some have none for a footer, so each gets a box.
    pub fn boxed_edges(&mut self, layout: Layout, document: &Document) {
        let (design, placement) = (self.design, self.design.layout(layout));
        let (size, [top, foot]) = (design.scaled(SIZE), placement.margins);
        let footer = document
            .footer
            .as_ref()
            .filter(|_| placement.footer.is_none());
        for (name, line, Margin { area, colour }, alignment) in [
            ("Header", document.header.as_ref(), top, "r"),
            ("Footer", footer, foot, "l"),
        ] {
            let Some(line) = line else { continue };
            self.open_text(name, None, Some(area), None);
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
