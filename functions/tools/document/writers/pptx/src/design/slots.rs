//! A template's placeholder, with all that it inherits from its master.

use moratus_writer_common::look::is_dark;
use moratus_writer_common::typeface::Typeface;
use moratus_writer_template::{Element, Theme};

use super::{Fixture, Placeholder, Slot};
use crate::geometry::{Area, area};
use crate::text::Font;

const EMU_PER_POINT: f64 = 12_700.0;
const KINDS: [&str; 11] = [
    "title", "ctrTitle", "subTitle", "body", "ftr", "sldNum", "dt", "pic", "chart", "tbl", "media",
];
const COLOURS: [&str; 10] = [
    "tx1", "tx2", "bg1", "bg2", "accent1", "accent2", "accent3", "accent4", "accent5", "accent6",
];

pub struct Inherited<'a> {
    pub placeholder: Placeholder,
    /// The layout's shape, and the master's.
    shapes: Vec<&'a Element>,
    /// The master's style for this kind of text.
    style: Option<&'a Element>,
    master: &'a Element,
}

/// As `RRGGBB`, what the `val` of a colour means on that master.
pub fn hex<'a>(value: &'a str, master: &Element, theme: &'a Theme) -> &'a str {
    let slot = master.child("p:clrMap").and_then(|it| it.get(value));
    match value {
        "white" => "FFFFFF",
        _ => theme.colour(slot.unwrap_or(value)).unwrap_or(value),
    }
}

pub fn placeholder_of(shape: &Element) -> Option<Placeholder> {
    let mark = shape.child("p:nvSpPr/p:nvPr/p:ph")?;
    let kind = match mark.get("type") {
        None | Some("obj") => None,
        Some(kind) => Some(*KINDS.iter().find(|it| **it == kind)?),
    };
    Some(Placeholder {
        kind,
        index: mark.number("idx").unwrap_or(0.0) as usize,
    })
}

/// Where a shape, a picture or a group stands.
pub fn area_of(shape: &Element) -> Option<Area> {
    let transform = shape
        .child("p:spPr/a:xfrm")
        .or(shape.child("p:grpSpPr/a:xfrm"))?;
    let points = |name, key| Some(transform.child(name)?.number(key)? / EMU_PER_POINT);
    Some(area(
        points("a:off", "x")?,
        points("a:off", "y")?,
        points("a:ext", "cx")?,
        points("a:ext", "cy")?,
    ))
}

pub fn shapes(root: &Element) -> impl Iterator<Item = &Element> + Clone {
    root.child("p:cSld/p:spTree")
        .into_iter()
        .flat_map(Element::elements)
}

/// Which of the master's placeholders it takes after.
fn family(placeholder: Placeholder) -> &'static str {
    match placeholder.kind {
        Some("title" | "ctrTitle") => "title",
        Some(kind @ ("ftr" | "sldNum" | "dt")) => kind,
        _ => "body",
    }
}

impl<'a> Inherited<'a> {
    pub fn new(shape: &'a Element, master: &'a Element) -> Option<Self> {
        let placeholder = placeholder_of(shape)?;
        let parent =
            shapes(master).find(|it| placeholder_of(it).map(family) == Some(family(placeholder)));
        let style = master.child(if family(placeholder) == "title" {
            "p:txStyles/p:titleStyle"
        } else {
            "p:txStyles/p:bodyStyle"
        });
        let mut shapes = Vec::from_iter([shape].into_iter().chain(parent));
        // LibreOffice, which saves no styles, gives the layouts of every master the places of one.
        if style.is_none() {
            shapes.reverse();
        }
        Some(Inherited {
            placeholder,
            shapes,
            master,
            style,
        })
    }

    pub fn is_title(&self) -> bool {
        family(self.placeholder) == "title"
    }

    pub fn is_text(&self) -> bool {
        matches!(self.placeholder.kind, None | Some("body" | "subTitle"))
            && self.frame("vert").is_none_or(|it| it == "horz")
    }

    pub fn text(&self) -> String {
        self.shapes[0].text()
    }

    /// An attribute of its text's frame.
    pub fn frame(&self, key: &str) -> Option<&'a str> {
        self.shapes
            .iter()
            .find_map(|it| it.child("p:txBody/a:bodyPr")?.get(key))
    }

    /// The properties of a level of its text, the nearest first.
    fn level(&self, level: usize) -> impl Iterator<Item = &'a Element> {
        let lists = self
            .shapes
            .iter()
            .filter_map(|it| it.child("p:txBody/a:lstStyle"))
            .chain(self.style);
        lists.filter_map(move |it| it.child(&format!("a:lvl{}pPr", level + 1)))
    }

    pub fn has_bullet(&self, level: usize) -> bool {
        let mut choices = self
            .level(level)
            .flat_map(Element::elements)
            .map(|it| it.name.as_str());
        matches!(
            choices.find(|it| ["a:buNone", "a:buChar", "a:buBlip", "a:buAutoNum"].contains(it)),
            Some("a:buChar" | "a:buBlip")
        )
    }

    pub fn hang(&self) -> Option<f64> {
        self.level(0)
            .find_map(|it| it.number("indent"))
            .map(|it| -it / EMU_PER_POINT)
    }

    pub fn fixture(&self, theme: &Theme) -> Fixture {
        Fixture {
            placeholder: self.placeholder,
            area: self.area(),
            text: self.slot(theme),
        }
    }

    fn area(&self) -> Option<Area> {
        self.shapes.iter().find_map(|it| area_of(it))
    }

    pub fn slot(&self, theme: &Theme) -> Option<Slot> {
        let outer = self.area()?;
        let inset = |key, usual: f64| {
            self.frame(key)
                .and_then(|it| it.parse::<u32>().ok())
                .map_or(usual, |it| f64::from(it) / EMU_PER_POINT)
        };
        let [left, right, top, bottom] = [
            inset("lIns", 7.2),
            inset("rIns", 7.2),
            inset("tIns", 3.6),
            inset("bIns", 3.6),
        ];
        let typed = self.shapes.iter().filter(|_| self.style.is_none());
        let typed = typed.filter_map(|it| {
            it.child("p:txBody/a:p/a:r/a:rPr")
                .or(it.child("p:txBody/a:p/a:endParaRPr"))
        });
        let runs = || {
            self.level(0)
                .filter_map(|it| it.child("a:defRPr"))
                .chain(typed.clone())
        };
        let typeface = match runs().find_map(|it| it.child("a:latin")?.get("typeface")) {
            Some("+mj-lt") => &theme.heading_font,
            Some("+mn-lt") | None => &theme.body_font,
            Some(name) => name,
        };
        let spacing = self
            .level(0)
            .find_map(|it| it.child("a:lnSpc/a:spcPct")?.number("val"));
        let colour = runs().find_map(|it| it.child("a:solidFill")?.elements().next()?.get("val"));
        // A colour that is not the theme's gives way to whichever of these is as dark or light.
        let is_light = |value| !is_dark(hex(value, self.master, theme));
        let nearest = match colour.is_some_and(|it| is_light(it) != is_light("tx1")) {
            true => "bg1",
            false => "tx1",
        };
        let inner = area(
            outer.x + left,
            outer.y + top,
            outer.width - left - right,
            outer.height - top - bottom,
        );
        (inner.width > 20.0 && inner.height > 0.0).then(|| Slot {
            placeholder: self.placeholder,
            area: inner,
            is_moved: self.style.is_none(),
            size: runs()
                .find_map(|it| it.number("sz"))
                .map_or(18.0, |it| (it / 100.0).clamp(6.0, 200.0)),
            font: Font {
                typeface: Typeface::named(typeface),
                spacing: spacing.map_or(1.0, |it| (it / 1e5).clamp(0.7, 2.0)),
                is_bold: matches!(runs().find_map(|it| it.get("b")), Some("1" | "true")),
                is_in_capitals: runs().find_map(|it| it.get("cap")) == Some("all"),
            },
            colour: COLOURS
                .into_iter()
                .find(|it| Some(*it) == colour)
                .unwrap_or(nearest),
            is_styled: self.style.is_some(),
        })
    }
}
