//! The tree of shapes that a slide, a layout and the master each have.

use moratus_markdown::language::Language;
use moratus_writer_ooxml::{Attributes, Relationships, Xml, emu};

use crate::design::{Design, Placeholder};
use crate::geometry::Area;

pub const RECTANGLE: &str = r#"<a:prstGeom prst="rect"><a:avLst/></a:prstGeom>"#;

pub struct Shapes<'a> {
    pub xml: Xml,
    pub related: Relationships,
    pub language: &'a Language,
    pub design: &'a Design<'a>,
    last_id: usize,
}

impl<'a> Shapes<'a> {
    /// `xml` is open at `p:cSld`.
    pub fn new(mut xml: Xml, language: &'a Language, design: &'a Design) -> Self {
        xml.markup(concat!(
            r#"<p:spTree><p:nvGrpSpPr><p:cNvPr id="1" name=""/><p:cNvGrpSpPr/><p:nvPr/>"#,
            "</p:nvGrpSpPr><p:grpSpPr/>",
        ));
        Self {
            xml,
            related: Relationships::default(),
            language,
            design,
            last_id: 1,
        }
    }

    pub fn finish(mut self) -> (Xml, Relationships) {
        self.xml.markup("</p:spTree></p:cSld>");
        (self.xml, self.related)
    }

    /// `description` is what a screen reader says.
    pub fn identify(&mut self, name: &str, description: &str) {
        self.last_id += 1;
        let (id, name) = (
            self.last_id.to_string(),
            format!("{name} {}", self.last_id - 1),
        );
        let mut attributes = vec![("id", id.as_str()), ("name", &name)];
        attributes.extend((!description.is_empty()).then_some(("descr", description)));
        self.xml.empty("p:cNvPr", &attributes);
    }

    pub fn role(&mut self, placeholder: Option<Placeholder>) {
        self.xml.open("p:nvPr", &[]);
        if let Some(Placeholder { kind, index }) = placeholder {
            let number = index.to_string();
            let kind = kind.map(|kind| ("type", kind));
            let index = (index > 0).then_some(("idx", number.as_str()));
            self.xml
                .empty("p:ph", &Vec::from_iter(kind.into_iter().chain(index)));
        }
        self.xml.close("p:nvPr");
    }

    pub fn transform(&mut self, name: &'static str, area: Area) {
        self.xml.open(name, &[]);
        self.xml
            .empty("a:off", &[("x", &emu(area.x)), ("y", &emu(area.y))]);
        self.xml.empty(
            "a:ext",
            &[("cx", &emu(area.width)), ("cy", &emu(area.height))],
        );
        self.xml.close(name);
    }

    /// Opens a shape at its text's body. Without an area, it stands where its layout says.
    pub fn open_text(
        &mut self,
        name: &str,
        placeholder: Option<Placeholder>,
        area: Option<Area>,
        fill: Option<&str>,
    ) {
        self.xml.markup("<p:sp><p:nvSpPr>");
        self.identify(name, "");
        self.xml.markup(match placeholder {
            Some(_) => r#"<p:cNvSpPr><a:spLocks noGrp="1"/></p:cNvSpPr>"#,
            None => r#"<p:cNvSpPr txBox="1"/>"#,
        });
        self.role(placeholder);
        self.xml.close("p:nvSpPr");
        self.properties(area, fill);
        self.xml.open("p:txBody", &[]);
    }

    /// Text shrinks if someone who edits it adds more than fits.
    pub fn body_properties(&mut self, (side, end): (f64, f64), anchor: &str) {
        let (side, end) = (emu(side), emu(end));
        let attributes: Attributes = &[
            ("wrap", "square"),
            ("lIns", &side),
            ("tIns", &end),
            ("rIns", &side),
            ("bIns", &end),
            ("anchor", anchor),
        ];
        self.xml.open("a:bodyPr", attributes);
        self.xml.markup("<a:normAutofit/></a:bodyPr>");
    }

    /// For a placeholder that a slide has put elsewhere, since its area is that of its text.
    pub fn without_margins(&mut self) {
        self.xml
            .markup(r#"<a:bodyPr lIns="0" tIns="0" rIns="0" bIns="0"/><a:lstStyle/>"#);
    }

    pub fn close_text(&mut self) {
        self.xml.markup("</p:txBody></p:sp>");
    }

    /// A plain rectangle, in a colour of the theme.
    pub fn bar(&mut self, area: Area, colour: &str) {
        self.xml.markup("<p:sp><p:nvSpPr>");
        self.identify("Bar", "");
        self.xml.markup("<p:cNvSpPr/><p:nvPr/></p:nvSpPr>");
        self.properties(Some(area), Some(colour));
        self.xml.close("p:sp");
    }

    /// It lets the slide's ground through, so that it suits a dark one too.
    pub fn panel(&mut self, area: Area) {
        self.xml.markup("<p:sp><p:nvSpPr>");
        self.identify("Panel", "");
        self.xml.markup("<p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr>");
        self.transform("a:xfrm", area);
        self.xml.markup(RECTANGLE);
        self.xml.markup(concat!(
            r#"<a:solidFill><a:schemeClr val="accent1"><a:alpha val="8000"/></a:schemeClr></a:solidFill>"#,
            "<a:ln><a:noFill/></a:ln></p:spPr></p:sp>",
        ));
    }

    /// Opens the frame of a table or a chart, at its graphic.
    pub fn open_frame(
        &mut self,
        name: &str,
        description: &str,
        placeholder: Option<Placeholder>,
        area: Area,
    ) {
        self.xml.markup("<p:graphicFrame><p:nvGraphicFramePr>");
        self.identify(name, description);
        self.xml.markup(
            r#"<p:cNvGraphicFramePr><a:graphicFrameLocks noGrp="1"/></p:cNvGraphicFramePr>"#,
        );
        self.role(placeholder);
        self.xml.close("p:nvGraphicFramePr");
        self.transform("p:xfrm", area);
    }

    /// The field that shows a slide's number, as a paragraph.
    pub fn number(&mut self, shown: &str) {
        self.xml
            .markup(r#"<a:p><a:fld id="{5B0C6E7A-31D4-4F58-9A26-7C1E84D0B3F9}" type="slidenum">"#);
        self.xml.empty("a:rPr", &[("lang", self.language.tag())]);
        self.xml.text("a:t", &[], shown);
        self.xml.markup("</a:fld></a:p>");
    }

    fn properties(&mut self, area: Option<Area>, fill: Option<&str>) {
        self.xml.open("p:spPr", &[]);
        if let Some(area) = area {
            self.transform("a:xfrm", area);
            self.xml.markup(RECTANGLE);
        }
        if let Some(colour) = fill {
            self.xml.theme_fill(colour, 0.0);
            self.xml.markup("<a:ln><a:noFill/></a:ln>");
        }
        self.xml.close("p:spPr");
    }
}
