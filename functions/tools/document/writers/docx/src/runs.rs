//! Runs of formatted text, and fields.

use moratus_markdown::model::Format;
use moratus_writer_ooxml::Xml;

use crate::word::WordXml;

pub fn formatted(xml: &mut Xml, text: &str, format: &Format) {
    xml.open("w:r", &[]);
    if *format != Format::default() {
        xml.open("w:rPr", &[]);
        match (format.code, &format.link) {
            (true, Some(_)) => xml.value("w:rStyle", "CodeLink"),
            (true, None) => xml.value("w:rStyle", "InlineCode"),
            (false, Some(_)) => xml.value("w:rStyle", "Hyperlink"),
            (false, None) => {}
        }
        xml.emphasis(format.bold, format.italic);
        xml.flag("w:strike", format.struck);
        xml.close("w:rPr");
    }
    for (index, piece) in text.split('\t').enumerate() {
        xml.flag("w:tab", index > 0);
        let piece = piece.replace(['\n', '\r'], " ");
        xml.text("w:t", &[("xml:space", "preserve")], &piece);
    }
    xml.close("w:r");
}

/// A run, perhaps in a character style.
pub fn run(xml: &mut Xml, style: Option<&str>, content: impl FnOnce(&mut Xml)) {
    xml.open("w:r", &[]);
    if let Some(style) = style {
        xml.open("w:rPr", &[]);
        xml.value("w:rStyle", style);
        xml.close("w:rPr");
    }
    content(xml);
    xml.close("w:r");
}

/// A value that Word computes. `shown` stands in until it does.
pub fn field(xml: &mut Xml, style: Option<&str>, instruction: &str, shown: &str) {
    begin_field(xml, style, instruction);
    run(xml, style, |xml| xml.text("w:t", &[], shown));
    end_field(xml, style);
}

pub fn begin_field(xml: &mut Xml, style: Option<&str>, instruction: &str) {
    field_mark(xml, style, "begin");
    run(xml, style, |xml| xml.text("w:instrText", &[], instruction));
    field_mark(xml, style, "separate");
}

pub fn end_field(xml: &mut Xml, style: Option<&str>) {
    field_mark(xml, style, "end");
}

fn field_mark(xml: &mut Xml, style: Option<&str>, kind: &str) {
    run(xml, style, |xml| {
        xml.empty("w:fldChar", &[("w:fldCharType", kind)])
    });
}
