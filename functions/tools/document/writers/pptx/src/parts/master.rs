//! The master and its layouts, which hold the deck's look.

use moratus_markdown::model::Document;
use moratus_writer_ooxml::{Package, Xml, emu};

use super::edges::own_footer;
use super::shapes::Shapes;
use super::{MASTER, MASTER_ID, THEME, hundredths, part, part_with};
use crate::design::{Design, Placeholder};
use crate::geometry::{Area, BODY, BODY_SIZE, FOOTER, Layout, SLIDE, SLIDE_NUMBER, area};
use crate::paragraph::{BULLET_HANG, LEVELS, level_scale, space_before};

pub const SAME_COLOURS: &str = "<p:clrMapOvr><a:masterClrMapping/></p:clrMapOvr>";

pub const COLOUR_MAP: &str = concat!(
    r#"<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" accent1="accent1" accent2="accent2" "#,
    r#"accent3="accent3" accent4="accent4" accent5="accent5" accent6="accent6" "#,
    r#"hlink="hlink" folHlink="folHlink"/>"#,
);
const LEVEL_NAMES: [&str; LEVELS] = [
    "a:lvl1pPr",
    "a:lvl2pPr",
    "a:lvl3pPr",
    "a:lvl4pPr",
    "a:lvl5pPr",
    "a:lvl6pPr",
    "a:lvl7pPr",
    "a:lvl8pPr",
    "a:lvl9pPr",
];
const BODY_FONT: &str =
    r#"<a:latin typeface="+mn-lt"/><a:ea typeface="+mn-ea"/><a:cs typeface="+mn-cs"/>"#;
const NO_MARGINS: (f64, f64) = (0.0, 0.0);
const COVER_BAND: f64 = 356.0;
const FOOT_SIZE: f64 = 11.0;

pub fn add(package: &mut Package, document: &Document, design: &Design) {
    let mut xml = part("p:sldMaster");
    xml.open("p:cSld", &[]);
    background(&mut xml, "bg1");
    let mut shapes = Shapes::new(xml, &document.language, design);
    let (title, title_size) = Layout::Content.title();
    shapes.bar(underline(title), "accent2");
    let body = Placeholder {
        kind: Some("body"),
        index: 1,
    };
    for (name, placeholder, area, anchor) in [
        (
            "Title",
            design.layout(Layout::Content).title.placeholder,
            title,
            "b",
        ),
        ("Text", body, BODY, "t"),
    ] {
        shapes.open_text(name, Some(placeholder), Some(area), None);
        shapes.body_properties(NO_MARGINS, anchor);
        shapes.xml.empty("a:lstStyle", &[]);
        prompt(&mut shapes, placeholder);
    }
    shapes.open_text("Footer", Some(Placeholder::FOOTER), Some(FOOTER), None);
    shapes.body_properties(NO_MARGINS, "ctr");
    first_level(&mut shapes.xml, "l", FOOT_SIZE, "accent6");
    shapes.plain_paragraph(&own_footer(document));
    shapes.close_text();
    shapes.open_text(
        "Slide Number",
        Some(Placeholder::NUMBER),
        Some(SLIDE_NUMBER),
        None,
    );
    shapes.body_properties(NO_MARGINS, "ctr");
    first_level(&mut shapes.xml, "r", FOOT_SIZE, "accent6");
    shapes.number("‹#›");
    shapes.close_text();

    let (mut xml, mut related) = shapes.finish();
    xml.markup(COLOUR_MAP);
    xml.open("p:sldLayoutIdLst", &[]);
    for (id, layout) in (MASTER_ID + 1..).zip(Layout::ALL) {
        add_layout(package, document, design, layout);
        let target = related.add("slideLayout", &format!("../{}", design.layout(layout).path));
        xml.empty(
            "p:sldLayoutId",
            &[("id", &id.to_string()), ("r:id", &target)],
        );
    }
    xml.markup(r#"</p:sldLayoutIdLst><p:hf hdr="0" dt="0"/>"#);
    xml.markup(r#"<p:txStyles><p:titleStyle><a:lvl1pPr algn="l"><a:buNone/>"#);
    xml.open("a:defRPr", &[("sz", &hundredths(title_size)), ("b", "1")]);
    xml.theme_fill("tx2", 0.0);
    xml.markup(r#"<a:latin typeface="+mj-lt"/><a:ea typeface="+mj-ea"/><a:cs typeface="+mj-cs"/>"#);
    xml.markup("</a:defRPr></a:lvl1pPr></p:titleStyle><p:bodyStyle>");
    levels(&mut xml, LEVELS, design.mark);
    xml.markup("</p:bodyStyle><p:otherStyle>");
    other_text(&mut xml, document);
    xml.markup("</p:otherStyle></p:txStyles>");
    related.add("theme", &format!("../{THEME}"));
    package.add_related(MASTER, "presentationml.slideMaster", xml.finish(), related);
}

/// The style of text outside placeholders, such as a table's.
pub fn other_text(xml: &mut Xml, document: &Document) {
    xml.open("a:defPPr", &[]);
    xml.empty("a:defRPr", &[("lang", document.language.tag())]);
    xml.markup(r#"</a:defPPr><a:lvl1pPr><a:defRPr sz="1800">"#);
    xml.theme_fill("tx1", 0.0);
    xml.markup(BODY_FONT);
    xml.markup("</a:defRPr></a:lvl1pPr>");
}

/// The first `count` levels of body text.
pub fn levels(xml: &mut Xml, count: usize, bullet_colour: &str) {
    for (level, name) in LEVEL_NAMES.into_iter().enumerate().take(count) {
        let size = BODY_SIZE * level_scale(level);
        xml.open(
            name,
            &[
                ("marL", &emu(indent(level))),
                ("indent", &emu(-BULLET_HANG)),
                ("algn", "l"),
            ],
        );
        xml.open("a:spcBef", &[]);
        xml.val("a:spcPts", hundredths(space_before(level, size)));
        xml.markup("</a:spcBef><a:buClr>");
        xml.val("a:schemeClr", bullet_colour);
        xml.markup(r#"</a:buClr><a:buFont typeface="Arial"/>"#);
        xml.empty(
            "a:buChar",
            &[("char", if level % 2 == 0 { "•" } else { "–" })],
        );
        xml.open("a:defRPr", &[("sz", &hundredths(size))]);
        xml.markup(concat!(
            r#"<a:solidFill><a:schemeClr val="tx1"><a:lumMod val="85000"/><a:lumOff val="15000"/>"#,
            "</a:schemeClr></a:solidFill>",
        ));
        xml.markup(BODY_FONT);
        xml.close("a:defRPr");
        xml.close(name);
    }
}

pub fn indent(level: usize) -> f64 {
    BULLET_HANG * (level + 1) as f64
}

fn add_layout(package: &mut Package, document: &Document, design: &Design, layout: Layout) {
    let (kind, english, turkish) = match layout {
        Layout::Cover => ("title", "Title Slide", "Başlık Slaydı"),
        Layout::Content => ("obj", "Title and Content", "Başlık ve İçerik"),
        Layout::Divider => ("secHead", "Section Header", "Bölüm Başlığı"),
        Layout::TwoContent => ("twoObj", "Two Content", "İki İçerik"),
        Layout::TitleOnly => ("titleOnly", "Title Only", "Yalnızca Başlık"),
        Layout::Comparison => ("twoTxTwoObj", "Comparison", "Karşılaştırma"),
    };
    let stands_apart = layout.stands_apart();
    let shows_master = if stands_apart { "0" } else { "1" };
    let mut xml = part_with(
        "p:sldLayout",
        &[
            ("showMasterSp", shows_master),
            ("type", kind),
            ("preserve", "1"),
        ],
    );
    xml.open(
        "p:cSld",
        &[("name", document.language.word(english, turkish))],
    );
    if layout == Layout::Divider {
        background(&mut xml, "bg2");
    }
    let mut shapes = Shapes::new(xml, &document.language, design);
    let placement = design.layout(layout);
    if layout == Layout::Cover {
        shapes.bar(
            Area {
                height: COVER_BAND,
                ..SLIDE
            },
            "tx2",
        );
        shapes.bar(area(0.0, COVER_BAND, SLIDE.width, 6.0), "accent2");
    } else if layout == Layout::Divider {
        shapes.bar(underline(placement.title.area), "accent2");
    }
    let bodies = placement.bodies.iter().map(|it| ("Content", it));
    for (name, slot) in [("Title", &placement.title)].into_iter().chain(bodies) {
        shapes.open_text(name, Some(slot.placeholder), Some(slot.area), None);
        shapes.xml.empty("a:bodyPr", &[]);
        match stands_apart {
            true => first_level(&mut shapes.xml, "l", slot.size, slot.colour),
            false => shapes.xml.empty("a:lstStyle", &[]),
        }
        prompt(&mut shapes, slot.placeholder);
    }
    shapes.foot(placement, document, "‹#›");
    let (mut xml, mut related) = shapes.finish();
    xml.markup(SAME_COLOURS);
    related.add("slideMaster", &format!("../{MASTER}"));
    package.add_related(
        &design.layout(layout).path,
        "presentationml.slideLayout",
        xml.finish(),
        related,
    );
}

/// Ends a placeholder with the words that stand in it until it is filled.
fn prompt(shapes: &mut Shapes, placeholder: Placeholder) {
    shapes.plain_paragraph(match placeholder.index {
        0 => shapes.language.word("Title", "Başlık"),
        _ => shapes.language.word("Text", "Metin"),
    });
    shapes.close_text();
}

fn first_level(xml: &mut Xml, alignment: &str, size: f64, colour: &str) {
    xml.open("a:lstStyle", &[]);
    xml.open(
        "a:lvl1pPr",
        &[("marL", "0"), ("indent", "0"), ("algn", alignment)],
    );
    xml.empty("a:buNone", &[]);
    xml.open("a:defRPr", &[("sz", &hundredths(size))]);
    xml.theme_fill(colour, 0.0);
    xml.markup("</a:defRPr></a:lvl1pPr></a:lstStyle>");
}

fn background(xml: &mut Xml, colour: &str) {
    xml.markup("<p:bg><p:bgPr>");
    xml.theme_fill(colour, 0.0);
    xml.markup("<a:effectLst/></p:bgPr></p:bg>");
}

fn underline(title: Area) -> Area {
    area(title.x, title.y + title.height + 7.0, 56.0, 3.0)
}
