//! The part that defines the styles.

use moratus_writer_common::fonts::OFFICE_FONT;
use moratus_writer_common::look::{CODE_FILL, INK, RULE};
use moratus_writer_ooxml::Xml;

use crate::design::{Named, Other};
use crate::numbering::{CHECKBOX_FONT, Kind, Numbering};
use crate::page::Page;
use crate::style::{Border, CODE_FONT, INLINE_CODE_WIDTH, Look, Style};
use crate::word::{WordXml, languages};

/// With a template, only those that it lacks.
pub fn part(page: Page, numbering: &Numbering) -> String {
    let mut xml = Xml::word_part("w:styles");
    if page.design.catalogue.is_none() {
        defaults(&mut xml, page);
    }
    for style in Style::all(page.design.top_level) {
        if open(
            &mut xml,
            "paragraph",
            page.design.named(style),
            style.is_custom(),
        ) {
            paragraph(&mut xml, style, page, numbering);
        }
    }
    for style in Other::ALL {
        let kind = if style == Other::Table {
            "table"
        } else {
            "character"
        };
        if open(&mut xml, kind, page.design.other(style), style.is_custom()) {
            match style {
                Other::Table => table(&mut xml, page),
                _ => character(&mut xml, style, page),
            }
        }
    }
    xml.finish()
}

fn defaults(xml: &mut Xml, page: Page) {
    xml.markup("<w:docDefaults><w:rPrDefault><w:rPr>");
    xml.font(OFFICE_FONT);
    xml.value("w:color", INK);
    size(xml, page.density.size);
    xml.empty("w:lang", &languages(&page.design.document.language));
    xml.markup(concat!(
        "</w:rPr></w:rPrDefault><w:pPrDefault/></w:docDefaults>",
        r#"<w:style w:type="paragraph" w:default="1" w:styleId="Normal">"#,
        r#"<w:name w:val="Normal"/><w:qFormat/><w:pPr><w:widowControl/></w:pPr></w:style>"#,
        r#"<w:style w:type="character" w:default="1" w:styleId="DefaultParagraphFont">"#,
        r#"<w:name w:val="Default Paragraph Font"/></w:style>"#,
        r#"<w:style w:type="table" w:default="1" w:styleId="TableNormal">"#,
        r#"<w:name w:val="Normal Table"/><w:tblPr><w:tblInd w:w="0" w:type="dxa"/></w:tblPr></w:style>"#,
    ));
}

/// Whether it is ours to define.
fn open(xml: &mut Xml, kind: &str, Named { id, own_name }: &Named, is_custom: bool) -> bool {
    let Some(name) = own_name else { return false };
    xml.open(
        "w:style",
        &[
            ("w:type", kind),
            ("w:customStyle", if is_custom { "1" } else { "0" }),
            ("w:styleId", id),
        ],
    );
    xml.value("w:name", name);
    true
}

fn paragraph(xml: &mut Xml, style: Style, page: Page, numbering: &Numbering) {
    use Style::*;
    let (look, body) = (page.look(style), &page.design.named(Body).id);
    let normal = page
        .design
        .catalogue
        .as_ref()
        .map_or(Some("Normal"), |it| it.normal);
    if let Some(parent) = if style.is_text() {
        Some(body.as_str())
    } else {
        normal
    } {
        xml.value("w:basedOn", parent);
    }
    if look.keeps || matches!(style, Quote | Rule | Gap | Figure) {
        xml.value("w:next", body);
    }
    xml.flag(
        "w:qFormat",
        style.is_text() || matches!(style, Body | Title | Subtitle | Heading(_) | Caption | Code),
    );
    paragraph_properties(xml, style, &look, page, numbering);
    xml.open("w:rPr", &[]);
    if style == Code {
        xml.font(CODE_FONT);
    }
    xml.emphasis(look.bold, look.italic);
    xml.flag("w:noProof", style == Code);
    if let Some(colour) = look.colour {
        xml.value("w:color", colour);
    }
    if look.size != page.density.size || page.design.catalogue.is_some() {
        size(xml, look.size);
    }
    xml.markup("</w:rPr></w:style>");
}

fn paragraph_properties(
    xml: &mut Xml,
    style: Style,
    look: &Look,
    page: Page,
    numbering: &Numbering,
) {
    xml.open("w:pPr", &[]);
    xml.flag("w:keepNext", look.keeps);
    xml.flag("w:keepLines", look.keeps);
    if let Style::ListBullet | Style::ListNumber = style {
        let kind = if style == Style::ListBullet {
            Kind::Bullet
        } else {
            Kind::Number
        };
        xml.open("w:numPr", &[]);
        xml.value("w:numId", numbering.base + kind as usize);
        xml.close("w:numPr");
    }
    if let Some(border) = look.border {
        borders(xml, "w:pBdr", border);
    }
    if style == Style::Code {
        shade(xml, CODE_FILL);
    }
    if let Style::Contents { .. } = style {
        xml.dotted_tab(page.text_width());
    }
    let spacing = look.spacing();
    xml.empty(
        "w:spacing",
        &Vec::from_iter(spacing.iter().map(|it| (it.0, it.1.as_str()))),
    );
    // A template's plain text may be indented and justified, which suits none of these.
    let stands_apart = page.design.catalogue.is_some() && !style.is_text();
    if look.left > 0 || stands_apart {
        let [left, right] = [look.left, look.right].map(|twips| twips.to_string());
        xml.empty(
            "w:ind",
            &[("w:left", &left), ("w:right", &right), ("w:firstLine", "0")],
        );
    }
    xml.flag("w:contextualSpacing", look.is_contextual);
    match style {
        Style::Figure => xml.value("w:jc", "center"),
        Style::Footer => xml.value("w:jc", "right"),
        _ if stands_apart => xml.value("w:jc", "left"),
        _ => {}
    }
    if let Style::Heading(level) = style {
        xml.value("w:outlineLvl", level - 1);
    }
    xml.close("w:pPr");
}

fn character(xml: &mut Xml, style: Other, page: Page) {
    let link = page.design.palette.link.as_str();
    xml.open("w:rPr", &[]);
    match style {
        Other::Link => {
            xml.value("w:color", link);
            xml.value("w:u", "single");
        }
        Other::NoteMark => xml.value("w:vertAlign", "superscript"),
        Other::Code => code(xml, None),
        Other::CodeLink => code(xml, Some(link)),
        Other::Checkbox => xml.font(CHECKBOX_FONT),
        Other::PageNumber | Other::Table => {
            let look = page.look(Style::Footer);
            xml.value("w:color", look.colour.unwrap_or(INK));
            size(xml, look.size);
        }
    }
    xml.markup("</w:rPr></w:style>");
}

fn code(xml: &mut Xml, link: Option<&str>) {
    xml.font(CODE_FONT);
    xml.empty("w:noProof", &[]);
    if let Some(colour) = link {
        xml.value("w:color", colour);
    }
    xml.value("w:w", INLINE_CODE_WIDTH);
    if link.is_some() {
        xml.value("w:u", "single");
    }
    shade(xml, CODE_FILL);
}

fn table(xml: &mut Xml, page: Page) {
    let rule = |sides, eighths, colour| Border {
        sides,
        eighths,
        points: 0,
        colour,
    };
    let palette = &page.design.palette;
    if page.design.catalogue.is_none() {
        xml.value("w:basedOn", "TableNormal");
    }
    xml.open("w:tblPr", &[]);
    borders(
        xml,
        "w:tblBorders",
        rule(&["w:top", "w:bottom", "w:insideH"], 4, RULE),
    );
    xml.cell_margins(page.density);
    xml.markup(r#"</w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr>"#);
    xml.emphasis(true, false);
    xml.value("w:color", &palette.accent);
    xml.markup("</w:rPr><w:tcPr>");
    borders(xml, "w:tcBorders", rule(&["w:bottom"], 8, &palette.accent));
    shade(xml, &palette.header_fill);
    xml.markup(r#"<w:vAlign w:val="bottom"/></w:tcPr></w:tblStylePr></w:style>"#);
}

fn size(xml: &mut Xml, twips: usize) {
    xml.value("w:sz", twips / 10);
    xml.value("w:szCs", twips / 10);
}

fn shade(xml: &mut Xml, fill: &str) {
    xml.empty(
        "w:shd",
        &[("w:val", "clear"), ("w:color", "auto"), ("w:fill", fill)],
    );
}

fn borders(xml: &mut Xml, name: &'static str, border: Border) {
    let [width, space] = [border.eighths, border.points].map(|number| number.to_string());
    xml.open(name, &[]);
    for &side in border.sides {
        xml.empty(
            side,
            &[
                ("w:val", "single"),
                ("w:sz", &width),
                ("w:space", &space),
                ("w:color", border.colour),
            ],
        );
    }
    xml.close(name);
}
