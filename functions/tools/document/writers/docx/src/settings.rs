//! The small parts: settings, and the table of fonts.

use moratus_writer_common::fonts::OFFICE_FONT;
use moratus_writer_ooxml::Xml;

use crate::style::CODE_FONT;

/// Names the footnote separators, and keeps Word out of compatibility mode.
pub fn settings(has_own_even_pages: bool, has_contents: bool) -> String {
    let mut xml = Xml::word_part("w:settings");
    xml.flag("w:evenAndOddHeaders", has_own_even_pages);
    // The contents' page numbers are only estimates.
    if has_contents {
        xml.value("w:updateFields", "true");
    }
    xml.markup(concat!(
        r#"<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>"#,
        r#"<w:compat><w:compatSetting w:name="compatibilityMode" "#,
        r#"w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat>"#,
    ));
    xml.finish()
}

/// Lets a reader that lacks a font pick one of the same kind.
pub fn fonts() -> String {
    let mut xml = Xml::word_part("w:fonts");
    for (name, family, pitch) in [
        (OFFICE_FONT, "swiss", "variable"),
        (CODE_FONT, "modern", "fixed"),
    ] {
        xml.open("w:font", &[("w:name", name)]);
        xml.value("w:family", family);
        xml.value("w:pitch", pitch);
        xml.close("w:font");
    }
    xml.finish()
}
