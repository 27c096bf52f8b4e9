//! Runs of formatted text, and fields.

use moratus_markdown::model::Format;
use moratus_markdown::text::is_right_to_left_letter;
use moratus_writer_ooxml::Xml;

use crate::design::Other;
use crate::story::Story;
use crate::word::WordXml;

impl Story<'_> {
    pub fn formatted(&mut self, text: &str, format: &Format) {
        let style = match (format.code, &format.link) {
            (true, Some(_)) => Some(Other::CodeLink),
            (true, None) => Some(Other::Code),
            (false, link) => link.as_ref().map(|_| Other::Link),
        };
        let xml = &mut self.xml;
        for (text, is_right_to_left) in by_direction(text, self.is_right_to_left) {
            xml.open("w:r", &[]);
            if *format != Format::default() || is_right_to_left {
                xml.open("w:rPr", &[]);
                if let Some(style) = style {
                    xml.value("w:rStyle", &self.page.design.other(style).id);
                }
                xml.emphasis(format.bold, format.italic);
                xml.flag("w:strike", format.struck);
                xml.flag("w:rtl", is_right_to_left);
                xml.close("w:rPr");
            }
            for (index, piece) in text.split('\t').enumerate() {
                xml.flag("w:tab", index > 0);
                xml.text(
                    "w:t",
                    &[("xml:space", "preserve")],
                    &piece.replace(['\n', '\r'], " "),
                );
            }
            xml.close("w:r");
        }
    }

    /// A run, perhaps in a character style.
    pub fn run(&mut self, style: Option<Other>, content: impl FnOnce(&mut Xml)) {
        self.xml.open("w:r", &[]);
        if let Some(style) = style {
            self.xml.open("w:rPr", &[]);
            self.xml
                .value("w:rStyle", &self.page.design.other(style).id);
            self.xml.close("w:rPr");
        }
        content(&mut self.xml);
        self.xml.close("w:r");
    }

    /// A value that Word computes. `shown` stands in until it does.
    pub fn field(&mut self, style: Option<Other>, instruction: &str, shown: &str) {
        self.begin_field(style, instruction);
        self.run(style, |xml| xml.text("w:t", &[], shown));
        self.field_mark(style, "end");
    }

    pub fn begin_field(&mut self, style: Option<Other>, instruction: &str) {
        self.field_mark(style, "begin");
        self.run(style, |xml| xml.text("w:instrText", &[], instruction));
        self.field_mark(style, "separate");
    }

    pub fn field_mark(&mut self, style: Option<Other>, kind: &str) {
        self.run(style, |xml| {
            xml.empty("w:fldChar", &[("w:fldCharType", kind)])
        });
    }
}

/// Word orders a line by its runs' marks, and not by their letters. What lies between two
/// words of the other direction goes with them, and all else with the paragraph.
fn by_direction(text: &str, is_right_to_left: bool) -> Vec<(&str, bool)> {
    if !is_right_to_left && !text.contains(is_right_to_left_letter) {
        return vec![(text, false)];
    }
    let is_own = |c: char| c.is_alphabetic() && is_right_to_left_letter(c) == is_right_to_left;
    let is_foreign = |c: char| c.is_alphabetic() && !is_own(c);
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find(is_foreign) {
        let stretch = rest[start..].split(is_own).next().unwrap_or_default();
        let foreign = stretch.trim_end_matches(|c: char| !c.is_alphanumeric());
        pieces.extend([
            (&rest[..start], is_right_to_left),
            (foreign, !is_right_to_left),
        ]);
        rest = &rest[start + foreign.len()..];
    }
    pieces.push((rest, is_right_to_left));
    pieces.retain(|it| !it.0.is_empty());
    pieces
}
