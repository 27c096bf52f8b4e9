//! The paper, its margins and the page number.

use moratus_markdown::language::{Language, Paper};
use moratus_writer_ooxml::Xml;

use crate::density::Density;
use crate::runs::{field, run};

#[derive(Clone, Copy)]
pub struct Page {
    width: usize,
    height: usize,
    pub density: Density,
}

impl Page {
    pub fn new(language: &Language, density: Density) -> Self {
        let (width, height) = match language.paper() {
            Paper::A4 => (11906, 16838),
            Paper::Letter => (12240, 15840),
        };
        Self {
            width,
            height,
            density,
        }
    }

    pub fn text_width(self) -> usize {
        self.width - 2 * self.density.margin
    }

    pub fn text_height(self) -> usize {
        self.height - 2 * self.density.margin
    }

    pub fn write_section(self, xml: &mut Xml, footer: Option<&str>) {
        let margin = self.density.margin;
        let [width, height, margin, edge] =
            [self.width, self.height, margin, margin / 2].map(|twips| twips.to_string());
        xml.open("w:sectPr", &[]);
        if let Some(id) = footer {
            xml.empty("w:footerReference", &[("w:type", "default"), ("r:id", id)]);
        }
        xml.empty("w:pgSz", &[("w:w", &width), ("w:h", &height)]);
        xml.empty(
            "w:pgMar",
            &[
                ("w:top", &margin),
                ("w:right", &margin),
                ("w:bottom", &margin),
                ("w:left", &margin),
                ("w:header", &edge),
                ("w:footer", &edge),
                ("w:gutter", "0"),
            ],
        );
        xml.close("w:sectPr");
    }
}

/// "2 / 5", which reads the same in every language.
pub fn footer() -> String {
    let style = Some("PageNumber");
    let mut xml = Xml::word_part("w:ftr");
    xml.markup(r#"<w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr>"#);
    field(&mut xml, style, "PAGE", "1");
    run(&mut xml, style, |xml| {
        xml.markup(r#"<w:t xml:space="preserve"> / </w:t>"#);
    });
    field(&mut xml, style, "NUMPAGES", "1");
    xml.close("w:p");
    xml.finish()
}
