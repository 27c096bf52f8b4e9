//! One paragraph. Its look comes from its style; only what depends on its place is set directly.

use moratus_markdown::model::Inline;

use crate::numbering::{Marker, STEP};
use crate::runs::run;
use crate::story::Story;
use crate::style::Style;

#[derive(Clone, Copy)]
pub struct Paragraph {
    pub style: Style,
    pub keep_with_next: bool,
    pub opens_page: bool,
    pub marker: Option<Marker>,
    pub indent: usize,
    pub justification: Option<&'static str>,
    pub lead: Option<Lead>,
}

/// What stands before a paragraph's own text.
#[derive(Clone, Copy)]
pub enum Lead {
    NoteNumber,
    Checkbox(&'static str),
}

impl Paragraph {
    pub fn styled(style: Style) -> Self {
        Self {
            style,
            keep_with_next: false,
            opens_page: false,
            marker: None,
            indent: 0,
            justification: None,
            lead: None,
        }
    }
}

impl Story<'_> {
    pub fn paragraph(&mut self, paragraph: Paragraph, content: &[Inline]) {
        self.open_paragraph(paragraph);
        self.inlines(content);
        self.xml.close("w:p");
    }

    pub fn open_paragraph(&mut self, paragraph: Paragraph) {
        let xml = &mut self.xml;
        xml.markup("<w:p><w:pPr>");
        xml.value("w:pStyle", paragraph.style.id());
        xml.flag("w:keepNext", paragraph.keep_with_next);
        xml.flag("w:pageBreakBefore", paragraph.opens_page);
        if let Some(marker) = paragraph.marker {
            xml.open("w:numPr", &[]);
            xml.value("w:ilvl", marker.level);
            xml.value("w:numId", marker.id);
            xml.close("w:numPr");
        }
        // The indent is set only where the inherited one is wrong, so that restyling in Word works.
        let inherited = match paragraph.marker {
            Some(marker) => [STEP * (marker.level + 1), STEP],
            None => [paragraph.style.look(self.page.density).left, 0],
        };
        let wanted = [
            paragraph.indent,
            paragraph.marker.map_or(0, |marker| marker.width),
        ];
        if wanted != inherited {
            let [left, hanging] = wanted.map(|twips| twips.to_string());
            xml.empty("w:ind", &[("w:left", &left), ("w:hanging", &hanging)]);
        }
        if let Some(justification) = paragraph.justification {
            xml.value("w:jc", justification);
        }
        xml.close("w:pPr");

        if let Some(lead) = paragraph.lead {
            match lead {
                Lead::NoteNumber => run(xml, Some("FootnoteReference"), |xml| {
                    xml.markup("<w:footnoteRef/>")
                }),
                Lead::Checkbox(symbol) => {
                    run(xml, Some("Checkbox"), |xml| xml.text("w:t", &[], symbol))
                }
            }
            xml.markup(r#"<w:r><w:t xml:space="preserve"> </w:t></w:r>"#);
        }
    }
}
