//! The type, lines and number formats of a chart.

use moratus_markdown::language::Language;
use moratus_markdown::model::Chart;
use moratus_writer_common::numbers::decimals_for;

use crate::{Xml, emu};

pub const BARE: &str = "<c:spPr><a:noFill/><a:ln><a:noFill/></a:ln></c:spPr>";

pub struct Style<'a> {
    pub language: &'a Language,
    pub text_points: f64,
}

impl Style<'_> {
    pub fn font(&self, xml: &mut Xml, name: &'static str, colour: &str, bold: bool) {
        let size = format!("{:.0}", (self.text_points * 2.0).round() * 50.0);
        let bold = if bold { "1" } else { "0" };
        xml.open(
            name,
            &[("lang", self.language.tag()), ("sz", &size), ("b", bold)],
        );
        xml.solid_fill(colour);
        xml.close(name);
    }

    /// Office takes the separators from the reader's system; LibreOffice heeds the locale's id.
    pub fn number_format(&self, xml: &mut Xml, code: &str) {
        let code = [self.language.word("", "[$-41F]"), code].concat();
        xml.empty("c:numFmt", &[("formatCode", &code), ("sourceLinked", "0")]);
    }

    pub fn text(&self, xml: &mut Xml, colour: &str) {
        xml.markup("<c:txPr><a:bodyPr/><a:lstStyle/><a:p><a:pPr>");
        self.font(xml, "a:defRPr", colour, false);
        xml.close("a:pPr");
        xml.empty("a:endParaRPr", &[("lang", self.language.tag())]);
        xml.markup("</a:p></c:txPr>");
    }
}

pub fn shape(xml: &mut Xml, fill: Option<&str>, line: Option<(f64, &str)>) {
    xml.open("c:spPr", &[]);
    if let Some(colour) = fill {
        xml.solid_fill(colour);
    }
    match line {
        Some((points, colour)) => {
            xml.open("a:ln", &[("w", &emu(points)), ("cap", "rnd")]);
            xml.solid_fill(colour);
            xml.markup("<a:round/></a:ln>");
        }
        None => xml.markup("<a:ln><a:noFill/></a:ln>"),
    }
    xml.close("c:spPr");
}

pub fn values(chart: &Chart) -> impl Iterator<Item = f64> {
    chart
        .series
        .iter()
        .flat_map(|series| series.values.iter().flatten().copied())
}

/// Shows every value exactly.
pub fn value_format(chart: &Chart) -> String {
    match decimals_for(values(chart)) {
        0 => "#,##0".to_owned(),
        decimals => format!("#,##0.{}", "0".repeat(decimals)),
    }
}
