//! The type, lines and number formats of a chart.

use moratus_markdown::language::Language;
use moratus_writer_common::look::Palette;

use crate::{Xml, emu};

pub const BARE: &str = "<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>";

#[derive(Clone, Copy)]
pub enum Paint<'a> {
    Fixed(&'a str),
    /// Its slot, and how much lighter.
    Theme(&'a str, f64),
}

impl Paint<'_> {
    pub fn series(index: usize) -> Self {
        let slot = [
            "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
        ][index % 6];
        Paint::Theme(slot, [0.0, 0.5, 0.25, 0.75][index / 6 % 4])
    }

    fn write(self, xml: &mut Xml) {
        match self {
            Paint::Fixed(colour) => xml.solid_fill(colour),
            Paint::Theme(slot, lighter) => xml.theme_fill(slot, lighter),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub language: &'a Language,
    pub palette: &'a Palette,
    /// The size of its labels. Its title and its lines are in proportion.
    pub text_points: f64,
    /// The theme's colour for its words, so that they can be read on a dark slide too.
    pub ink: &'a str,
}

impl Style<'_> {
    pub fn words(&self) -> Paint<'_> {
        Paint::Theme(self.ink, 0.15)
    }

    pub fn scale(&self) -> Paint<'_> {
        Paint::Theme(self.ink, 0.25)
    }

    pub fn font(&self, xml: &mut Xml, name: &'static str, colour: Paint, bold: bool) {
        let size = format!("{:.0}", (self.text_points * 2.0).round() * 50.0);
        let bold = if bold { "1" } else { "0" };
        xml.open(
            name,
            &[("lang", self.language.tag()), ("sz", &size), ("b", bold)],
        );
        colour.write(xml);
        xml.close(name);
    }

    /// Office takes the separators from the reader's system; LibreOffice heeds the locale's id.
    pub fn number_format(&self, xml: &mut Xml, code: &str) {
        let code = [self.language.word("", "[$-41F]"), code].concat();
        xml.empty("c:numFmt", &[("formatCode", &code), ("sourceLinked", "0")]);
    }

    pub fn text(&self, xml: &mut Xml, colour: Paint) {
        xml.markup("<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr>");
        self.font(xml, "a:defRPr", colour, false);
        xml.close("a:pPr");
        xml.empty("a:endParaRPr", &[("lang", self.language.tag())]);
        xml.markup("</a:p></c:txPr>");
    }

    /// `body` is its `a:bodyPr`.
    pub fn title(&self, xml: &mut Xml, title: &str, body: &'static str, bold: bool) {
        let colour = if bold { self.words() } else { self.scale() };
        xml.markup("<c:title><c:tx><c:rich>");
        xml.markup(body);
        xml.markup("<a:lstStyle/><a:p><a:pPr>");
        self.font(xml, "a:defRPr", colour, bold);
        xml.markup("</a:pPr><a:r>");
        self.font(xml, "a:rPr", colour, bold);
        xml.text("a:t", &[], title);
        xml.markup(r#"</a:r></a:p></c:rich></c:tx><c:overlay val="0"/></c:title>"#);
    }
}

pub fn shape(xml: &mut Xml, fill: Option<Paint>, line: Option<(f64, Paint)>) {
    xml.open("c:spPr", &[]);
    if let Some(colour) = fill {
        colour.write(xml);
    }
    match line {
        Some((points, colour)) => {
            xml.open("a:ln", &[("w", &emu(points)), ("cap", "rnd")]);
            colour.write(xml);
            xml.markup("<a:round/></a:ln>");
        }
        None => xml.markup("<a:ln><a:noFill/></a:ln>"),
    }
    xml.close("c:spPr");
}

pub fn value_format(decimals: usize) -> String {
    match decimals {
        0 => "#,##0".to_owned(),
        decimals => format!("#,##0.{}", "0".repeat(decimals)),
    }
}
