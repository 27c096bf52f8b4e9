//! Which of a template's layouts serves for each of ours. Their names differ, so their placeholders decide.

use std::cmp::Reverse;

use moratus_writer_common::look::{Palette, is_dark};
use moratus_writer_template::{Element, Part, Template, Unusable};

use super::slots::{Inherited, area_of, hex, placeholder_of, shapes};
use super::{Design, Margin, Placement, Slot};
use crate::geometry::{Area, Layout, SLIDE, area};
use crate::paragraph::BULLET_HANG;
use crate::text::Font;

/// In points: the sizes that PowerPoint allows, but for slides too small to hold text.
const SIDES: std::ops::RangeInclusive<f64> = 200.0..=4032.0;

struct Candidate<'a> {
    root: &'a Element,
    master: &'a Element,
    placement: Placement,
    /// Of each of the placement's bodies.
    texts: Vec<Inherited<'a>>,
    /// It has no place for a picture or the like, which would be left empty.
    is_plain: bool,
}

pub fn design(template: &Template) -> Result<Design<'_>, Unusable> {
    let size = template.main.root().and_then(|it| it.child("p:sldSz"));
    let side = |key| {
        size?
            .number(key)
            .map(|it| it / 12_700.0)
            .filter(|it| SIDES.contains(it))
    };
    let (width, height) = side("cx")
        .zip(side("cy"))
        .ok_or(Unusable::Lacks("usable slide size"))?;
    let (slide, unit) = (area(0.0, 0.0, width, height), height / SLIDE.height);
    let layouts = template.masters().flat_map(|master| {
        template
            .layouts(master)
            .filter_map(move |it| candidate(template, master, it, unit))
    });
    let mut all = Vec::from_iter(layouts);
    // Of several masters, the sample shows which is for the cover, and which for what follows it.
    let samples = template.sample_masters();
    let uses = |it: &Candidate, samples: &[&Element]| {
        Reverse(
            samples
                .iter()
                .filter(|master| std::ptr::eq(**master, it.master))
                .count(),
        )
    };
    let (opening, following) = samples.split_at(samples.len().min(1));
    all.sort_by_cached_key(|it| uses(it, following));
    let is_roomy = |it: &Slot| it.area.width >= 0.55 * width && it.area.height >= 0.35 * height;
    let heads_slide = |it: &Candidate| it.placement.title.area.foot() < 0.4 * height && it.is_plain;
    let content = choose(&all, &["obj", "tx"], |it| {
        heads_slide(it) && matches!(&it.placement.bodies[..], [only] if is_roomy(only))
    });
    let title_only = choose(&all, &["titleOnly"], |it| {
        heads_slide(it) && it.texts.is_empty()
    });
    let content = content
        .or(title_only)
        .ok_or(Unusable::Lacks("layout with a title above room for text"))?;
    let is_named = |it: &Candidate, words: &[&str]| {
        let name = it
            .root
            .child("p:cSld")
            .and_then(|it| it.get("name"))
            .unwrap_or_default()
            .to_lowercase();
        words.iter().any(|word| name.contains(word))
    };
    let is_cover = |it: &Candidate| {
        it.kind() == "title" || it.placement.title.placeholder.kind == Some("ctrTitle")
    };
    let covers = all.iter().filter(|it| is_cover(it));
    let cover = covers
        .min_by_key(|it| (uses(it, opening), it.kind() != "title"))
        .or(all.first())
        .unwrap_or(content);
    let divider = choose(&all, &["secHead"], |it| {
        it.kind() == "secHead" || is_named(it, &["section", "divider", "chapter", "bölüm"])
    });
    let same_master = |it: &Candidate| std::ptr::eq(it.master, content.master);
    let layouts = Layout::ALL.map(|layout| {
        let chosen = match layout {
            Layout::Cover => Some(cover),
            Layout::Divider => divider.or(Some(cover)),
            Layout::Content => None,
            Layout::TitleOnly => {
                title_only.filter(|it| same_master(it) && it.kind() == "titleOnly")
            }
            Layout::TwoContent => all
                .iter()
                .find(|it| same_master(it) && it.kind() == "twoObj" && it.texts.len() == 2),
            Layout::Comparison => all
                .iter()
                .find(|it| same_master(it) && it.kind() == "twoTxTwoObj" && it.texts.len() == 4),
        };
        let mut placement = chosen.unwrap_or(content).placement.clone();
        // A title keeps its place from slide to slide.
        if !layout.stands_apart() && placement.title.area != content.placement.title.area {
            placement.title = Slot {
                area: content.placement.title.area,
                is_moved: true,
                ..placement.title
            };
        }
        if chosen.is_none() && layout == Layout::Comparison {
            placement.bodies.clear();
        }
        placement
    });
    let (text, title, palette) = (
        content.texts.first(),
        content.placement.title,
        Palette::of(Some(template)),
    );
    let below_title = title.area.foot() + 16.0 * unit;
    let body = content.placement.bodies.first();
    let free = Area {
        y: below_title,
        height: 0.88 * height - below_title,
        ..title.area
    };
    let font = body.map_or(title.font.bold(false), |it| it.font);
    let is_light = |slot| !is_dark(hex(slot, content.master, &template.theme));
    let words = body.unwrap_or(&title).colour;
    let ink = if is_light(words) == is_light("tx1") {
        "tx1"
    } else {
        words
    };
    let stands_out = match is_light(ink) {
        true => is_light("accent1"),
        false => palette.accent == palette.series(0),
    };
    Ok(Design {
        ink,
        template: Some(template),
        slide,
        body: clear_of_pictures(body.map_or(free, |it| it.area), content, slide),
        // A text box does not inherit closer lines.
        font: Font {
            spacing: font.spacing.max(1.0),
            ..font
        },
        bullets: std::array::from_fn(|level| text.is_some_and(|it| it.has_bullet(level))),
        hang: text
            .and_then(Inherited::hang)
            .filter(|it| (10.0..=40.0).contains(it))
            .unwrap_or(BULLET_HANG * unit)
            .max(16.0 * unit),
        accent: if stands_out { "accent1" } else { ink },
        mark: "accent1",
        palette,
        layouts,
    })
}

impl Candidate<'_> {
    fn kind(&self) -> &str {
        self.root.get("type").unwrap_or_default()
    }
}

/// The first that fits, and for choice one that PowerPoint knows by one of these types.
fn choose<'a, 'b>(
    all: &'a [Candidate<'b>],
    kinds: &[&str],
    fits: impl Fn(&Candidate) -> bool,
) -> Option<&'a Candidate<'b>> {
    all.iter()
        .filter(|it| fits(it))
        .min_by_key(|it| !kinds.contains(&it.kind()))
}

/// `None` for a layout with no title.
fn candidate<'a>(
    template: &'a Template,
    master: &'a Part,
    layout: &'a Part,
    unit: f64,
) -> Option<Candidate<'a>> {
    let (root, master) = (layout.root()?, master.root()?);
    let all = || shapes(root).filter_map(|it| Inherited::new(it, master));
    let of_kind = |kind| all().find(|it| it.placeholder.kind == Some(kind));
    let heading = all().find(Inherited::is_title)?;
    let mut title = heading.slot(&template.theme)?;
    let mut texts = Vec::from_iter(
        all()
            .filter(Inherited::is_text)
            .filter_map(|it| Some((it.slot(&template.theme)?, it))),
    );
    // By column, then from the top.
    texts.sort_by_key(|(slot, _)| {
        (
            slot.placeholder.kind != Some("subTitle"),
            (slot.area.x / (60.0 * unit)).round() as i64,
            slot.area.y as i64,
        )
    });
    // A title that hangs from its top may grow down to what is under it.
    if let Some((below, _)) = texts
        .first()
        .filter(|it| it.0.area.y > title.area.foot() + 30.0 * unit)
        && heading.frame("anchor").is_none_or(|it| it == "t")
    {
        (title.area.height, title.is_moved) = (below.area.y - title.area.y - 8.0 * unit, true);
    }
    let (bodies, texts) = texts.into_iter().unzip();
    let placement = Placement {
        path: layout.path.clone(),
        title,
        bodies,
        footer: of_kind("ftr").map(|it| (it.fixture(&template.theme), it.text())),
        number: of_kind("sldNum").map(|it| it.fixture(&template.theme)),
        margins: Margin::both(title.area, unit * SLIDE.height, title.colour).map(|it| {
            ornaments(root, master).fold(it, |it, shape| it.minding(shape, master, &template.theme))
        }),
    };
    let is_plain = ["pic", "chart", "tbl", "media"]
        .into_iter()
        .all(|it| of_kind(it).is_none());
    Some(Candidate {
        root,
        master,
        placement,
        texts,
        is_plain,
    })
}

/// What every slide of that layout shows, from the back to the front.
fn ornaments<'a>(layout: &'a Element, master: &'a Element) -> impl Iterator<Item = &'a Element> {
    let shows_master = !matches!(layout.get("showMasterSp"), Some("0" | "false"));
    let all = shapes(master)
        .filter(move |_| shows_master)
        .chain(shapes(layout));
    all.filter(|it| placeholder_of(it).is_none())
}

/// A logo may stand in the foot of the layout's own place for text.
fn clear_of_pictures(body: Area, content: &Candidate, slide: Area) -> Area {
    let fixed = ornaments(content.root, content.master).filter_map(area_of);
    let in_foot = fixed.filter(|it| {
        it.y > body.y + 0.7 * body.height && it.x < body.x + body.width && it.x + it.width > body.x
    });
    let foot = in_foot
        .map(|it| it.y - 6.0)
        .fold(body.foot().min(slide.height), f64::min);
    Area {
        height: (foot - body.y).max(0.3 * slide.height),
        ..body
    }
}
