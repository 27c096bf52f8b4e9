//! The layouts that a deck is made on: our own, or a template's.

mod borrowed;
mod margins;
mod slots;

use moratus_writer_common::WriteError;
use moratus_writer_common::look::Palette;
use moratus_writer_template::Template;

use crate::geometry::{
    Area, BODY, BODY_SIZE, LEAST_TITLE_SIZE, Layout, SLIDE, SUBTITLE_SIZE, rounded,
};
use crate::paragraph::{BULLET_HANG, LEVELS, TextStyle};
use crate::text::Font;
pub use margins::Margin;
pub use slots::{area_of, placeholder_of};

pub struct Design<'a> {
    pub template: Option<&'a Template>,
    pub palette: Palette,
    pub slide: Area,
    /// Where the content goes, on any layout.
    pub body: Area,
    /// Of body text.
    pub font: Font,
    /// Whether each level of body text has a bullet of its own.
    pub bullets: [bool; LEVELS],
    pub hang: f64,
    /// The theme's colours for plain words, for those that stand out, and for bars.
    pub ink: &'static str,
    pub accent: &'static str,
    pub mark: &'static str,
    /// In the order of [`Layout::ALL`].
    layouts: [Placement; 6],
}

#[derive(Clone)]
pub struct Placement {
    pub path: String,
    pub title: Slot,
    pub bodies: Vec<Slot>,
    /// With the words that the layout has in it.
    pub footer: Option<(Fixture, String)>,
    pub number: Option<Fixture>,
    /// For a header, and for a footer that has no placeholder.
    pub margins: [Margin; 2],
}

/// The place of a footer or a slide's number.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub placeholder: Placeholder,
    /// A template's. Unless a slide repeats it, LibreOffice sets the words in a font of its own.
    pub area: Option<Area>,
    pub text: Option<Slot>,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub placeholder: Placeholder,
    /// Within its margins.
    pub area: Area,
    /// `area` is not the layout's, so a slide must state it.
    pub is_moved: bool,
    pub size: f64,
    pub font: Font,
    pub colour: &'static str,
    /// A slide gets its size and colour without stating them. LibreOffice saves layouts that pass on neither.
    pub is_styled: bool,
}

#[derive(Clone, Copy)]
pub struct Placeholder {
    /// `None` takes any content.
    pub kind: Option<&'static str>,
    pub index: usize,
}

impl Placeholder {
    pub const FOOTER: Self = Self {
        kind: Some("ftr"),
        index: 11,
    };
    pub const NUMBER: Self = Self {
        kind: Some("sldNum"),
        index: 12,
    };
}

impl<'a> Design<'a> {
    pub fn new(template: Option<&'a Template>) -> Result<Self, WriteError> {
        template.map_or_else(
            || Ok(Design::own()),
            |it| borrowed::design(it).map_err(WriteError::Template),
        )
    }

    fn own() -> Self {
        Design {
            template: None,
            palette: Palette::of(None),
            slide: SLIDE,
            body: BODY,
            font: Font::default(),
            bullets: [true; LEVELS],
            hang: BULLET_HANG,
            ink: "tx1",
            accent: "tx2",
            mark: "accent2",
            layouts: Layout::ALL.map(own_placement),
        }
    }

    pub fn layout(&self, layout: Layout) -> &Placement {
        &self.layouts[layout as usize]
    }

    /// A length or a size of our own slide, on this one.
    pub fn scaled(&self, points: f64) -> f64 {
        rounded(points * self.slide.height / SLIDE.height)
    }

    pub fn least_title_size(&self) -> f64 {
        self.scaled(LEAST_TITLE_SIZE)
            .min(self.layout(Layout::Content).title.size)
    }

    /// For words outside a placeholder, which would not get a template's light text by themselves.
    pub fn stated_ink(&self) -> Option<&'static str> {
        (self.ink != "tx1").then_some(self.ink)
    }

    /// Of text that is in no list or quote.
    pub fn top(&self) -> TextStyle {
        TextStyle {
            font: self.font,
            ..TextStyle::default()
        }
    }

    /// Text beside a chart or a picture, and that figure.
    pub fn beside(&self) -> [Area; 2] {
        let Area { x, width, .. } = self.body;
        [
            Area {
                width: width * 0.377,
                ..self.body
            },
            Area {
                x: x + width * 0.415,
                width: width * 0.585,
                ..self.body
            },
        ]
    }
}

fn own_placement(layout: Layout) -> Placement {
    let ((area, size), is_cover) = (layout.title(), layout == Layout::Cover);
    let title = Slot {
        placeholder: Placeholder {
            kind: Some(if is_cover { "ctrTitle" } else { "title" }),
            index: 0,
        },
        area,
        is_moved: false,
        is_styled: true,
        size,
        font: Font::default().bold(true),
        colour: if is_cover { "bg1" } else { "tx2" },
    };
    let body = |(index, area): (usize, &Area)| {
        let kind = match layout {
            Layout::Cover => Some("subTitle"),
            Layout::Divider => Some("body"),
            _ => (layout == Layout::Comparison && index % 2 == 1).then_some("body"),
        };
        let size = if layout.stands_apart() {
            SUBTITLE_SIZE
        } else {
            BODY_SIZE
        };
        Slot {
            placeholder: Placeholder { kind, index },
            area: *area,
            size,
            font: Font::default(),
            colour: "accent6",
            ..title
        }
    };
    let fixture = |placeholder| {
        (!is_cover).then_some(Fixture {
            placeholder,
            area: None,
            text: None,
        })
    };
    let [top, foot] = Margin::both(BODY, SLIDE.height, if is_cover { "bg1" } else { "accent6" });
    Placement {
        path: format!("slideLayouts/slideLayout{}.xml", layout as usize + 1),
        title,
        bodies: (1..).zip(layout.bodies()).map(body).collect(),
        footer: fixture(Placeholder::FOOTER).map(|it| (it, String::new())),
        number: fixture(Placeholder::NUMBER),
        margins: [
            top,
            Margin {
                colour: "accent6",
                ..foot
            },
        ],
    }
}
