//! The part that defines the styles.

use moratus_markdown::language::Language;
use moratus_writer_common::fonts::OFFICE_FONT;
use moratus_writer_common::look::{ACCENT, CODE_FILL, HEADER_FILL, INK, LINK, RULE};
use moratus_writer_ooxml::Xml;

use crate::numbering::{CHECKBOX_FONT, Kind};
use crate::page::Page;
use crate::rows::{SIDE_PADDING, padding};
use crate::style::{Border, CODE_FONT, INLINE_CODE_WIDTH, Look, Style, THIN_LINE};
use crate::word::WordXml;

const PARAGRAPHS: [Style; 15] = [
    Style::Body,
    Style::Title,
    Style::ListBullet,
    Style::ListNumber,
    Style::ListContinue,
    Style::Quote,
    Style::Code,
    Style::Rule,
    Style::Gap,
    Style::Figure,
    Style::TableText,
    Style::TableTextSmall,
    Style::Footnote,
    Style::Footer,
    Style::ContentsHeading,
];

/// `top_level` is that of the document's highest headings.
pub fn part(language: &Language, page: Page, top_level: u8) -> String {
    let mut xml = Xml::word_part("w:styles");
    defaults(&mut xml, language, page);
    let contents = |level| Style::Contents {
        level,
        is_top: level <= top_level,
    };
    let levelled = (1..=6).map(Style::Heading).chain((1..=6).map(contents));
    for style in PARAGRAPHS.into_iter().chain(levelled) {
        paragraph(&mut xml, style, page);
    }
    characters(&mut xml, page);
    table(&mut xml, page);
    xml.finish()
}

fn defaults(xml: &mut Xml, language: &Language, page: Page) {
    xml.markup("<w:docDefaults><w:rPrDefault><w:rPr>");
    xml.font(OFFICE_FONT);
    xml.value("w:color", INK);
    size(xml, page.density.size);
    // Word keeps a language for each of three groups of scripts.
    let tag = language.tag();
    let script = match language.primary().as_str() {
        "zh" | "ja" | "ko" => Some(("w:eastAsia", tag)),
        "ar" | "fa" | "he" | "hi" | "th" | "ur" => Some(("w:bidi", tag)),
        _ => None,
    };
    let attributes: Vec<_> = [("w:val", tag)].into_iter().chain(script).collect();
    xml.empty("w:lang", &attributes);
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

fn open(xml: &mut Xml, kind: &str, (id, name): (&str, &str), is_custom: bool) {
    let custom = if is_custom { "1" } else { "0" };
    xml.open(
        "w:style",
        &[
            ("w:type", kind),
            ("w:customStyle", custom),
            ("w:styleId", id),
        ],
    );
    xml.value("w:name", name);
}

fn paragraph(xml: &mut Xml, style: Style, page: Page) {
    use Style::*;
    let look = style.look(page.density);
    let is_custom = matches!(
        style,
        Code | Rule | Gap | Figure | TableText | TableTextSmall
    );
    let is_text = matches!(style, ListBullet | ListNumber | ListContinue | Quote);
    open(xml, "paragraph", style.id_and_name(), is_custom);
    xml.value("w:basedOn", if is_text { Body.id() } else { "Normal" });
    if look.keeps || matches!(style, Quote | Rule | Gap | Figure) {
        xml.value("w:next", Body.id());
    }
    xml.flag(
        "w:qFormat",
        is_text || matches!(style, Body | Title | Heading(_) | Code),
    );
    paragraph_properties(xml, style, &look, page);

    xml.open("w:rPr", &[]);
    if style == Code {
        xml.font(CODE_FONT);
    }
    xml.emphasis(look.bold, look.italic);
    xml.flag("w:noProof", style == Code);
    if let Some(colour) = look.colour {
        xml.value("w:color", colour);
    }
    if look.size != page.density.size {
        size(xml, look.size);
    }
    xml.markup("</w:rPr></w:style>");
}

fn paragraph_properties(xml: &mut Xml, style: Style, look: &Look, page: Page) {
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
        xml.value("w:numId", kind as usize);
        xml.close("w:numPr");
    }
    if let Some(border) = look.border {
        borders(xml, "w:pBdr", border);
    }
    if style == Style::Code {
        shade(xml, CODE_FILL);
    }
    if let Style::Contents { .. } = style {
        let end = page.text_width().to_string();
        xml.open("w:tabs", &[]);
        xml.empty(
            "w:tab",
            &[("w:val", "right"), ("w:leader", "dot"), ("w:pos", &end)],
        );
        xml.close("w:tabs");
    }
    let (line, rule) = if style.is_thin() {
        (THIN_LINE, "exact")
    } else {
        (look.line, "auto")
    };
    let [before, after, line, left, right] =
        [look.before, look.after, line, look.left, look.right].map(|twips| twips.to_string());
    xml.empty(
        "w:spacing",
        &[
            ("w:before", &before),
            ("w:after", &after),
            ("w:line", &line),
            ("w:lineRule", rule),
        ],
    );
    if look.left > 0 {
        xml.empty("w:ind", &[("w:left", &left), ("w:right", &right)]);
    }
    match style {
        Style::Code => xml.empty("w:contextualSpacing", &[]),
        Style::Figure => xml.value("w:jc", "center"),
        Style::Footer => xml.value("w:jc", "right"),
        Style::Heading(level) => xml.value("w:outlineLvl", level - 1),
        _ => {}
    }
    xml.close("w:pPr");
}

fn characters(xml: &mut Xml, page: Page) {
    let mut define = |names, is_custom, properties: &dyn Fn(&mut Xml)| {
        open(xml, "character", names, is_custom);
        xml.open("w:rPr", &[]);
        properties(xml);
        xml.markup("</w:rPr></w:style>");
    };
    define(("Hyperlink", "Hyperlink"), false, &|xml| {
        xml.value("w:color", LINK);
        xml.value("w:u", "single");
    });
    define(("FootnoteReference", "footnote reference"), false, &|xml| {
        xml.value("w:vertAlign", "superscript");
    });
    define(("InlineCode", "Inline Code"), true, &|xml| code(xml, false));
    define(("CodeLink", "Code Link"), true, &|xml| code(xml, true));
    define(("Checkbox", "Checkbox"), true, &|xml| {
        xml.font(CHECKBOX_FONT)
    });
    define(("PageNumber", "page number"), false, &|xml| {
        let look = Style::Footer.look(page.density);
        xml.value("w:color", look.colour.unwrap_or(INK));
        size(xml, look.size);
    });
}

fn code(xml: &mut Xml, is_link: bool) {
    xml.font(CODE_FONT);
    xml.empty("w:noProof", &[]);
    if is_link {
        xml.value("w:color", LINK);
    }
    xml.value("w:w", INLINE_CODE_WIDTH);
    if is_link {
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
    open(xml, "table", ("Table", "Table"), true);
    xml.markup(r#"<w:basedOn w:val="TableNormal"/><w:tblPr>"#);
    borders(
        xml,
        "w:tblBorders",
        rule(&["w:top", "w:bottom", "w:insideH"], 4, RULE),
    );
    xml.open("w:tblCellMar", &[]);
    for (level, upright) in [("w:top", "w:left"), ("w:bottom", "w:right")] {
        xml.length(level, padding(page.density));
        xml.length(upright, SIDE_PADDING);
    }
    xml.markup(r#"</w:tblCellMar></w:tblPr><w:tblStylePr w:type="firstRow"><w:rPr>"#);
    xml.emphasis(true, false);
    xml.value("w:color", ACCENT);
    xml.markup("</w:rPr><w:tcPr>");
    borders(xml, "w:tcBorders", rule(&["w:bottom"], 8, ACCENT));
    shade(xml, HEADER_FILL);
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
