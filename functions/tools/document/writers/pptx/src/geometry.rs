//! Where things stand on our own 16:9 slide, in points.

#[derive(Clone, Copy, PartialEq)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

pub const fn area(x: f64, y: f64, width: f64, height: f64) -> Area {
    Area {
        x,
        y,
        width,
        height,
    }
}

impl Area {
    pub fn foot(self) -> f64 {
        self.y + self.height
    }

    /// Within margins at each side, and above and below.
    pub fn inset(self, side: f64, end: f64) -> Area {
        area(
            self.x + side,
            self.y + end,
            self.width - 2.0 * side,
            self.height - 2.0 * end,
        )
    }

    /// One of so many equal columns.
    pub fn column(self, index: usize, count: usize) -> Area {
        let gap = self.width * 0.025;
        let width = (self.width + gap) / count as f64 - gap;
        Area {
            x: self.x + (width + gap) * index as f64,
            width,
            ..self
        }
    }
}

pub const SLIDE: Area = area(0.0, 0.0, 960.0, 540.0);
pub const TITLE: Area = area(56.0, 22.0, 848.0, 62.0);
pub const BODY: Area = area(56.0, 114.0, 848.0, 378.0);
pub const FOOTER: Area = area(56.0, 506.0, 760.0, 18.0);
pub const SLIDE_NUMBER: Area = area(844.0, 506.0, 60.0, 18.0);
pub const COVER_TITLE: Area = area(56.0, 90.0, 848.0, 230.0);
pub const SUBTITLE: Area = area(56.0, 394.0, 848.0, 112.0);
pub const DIVIDER_TITLE: Area = area(56.0, 130.0, 848.0, 160.0);

const DIVIDER_TEXT: Area = area(56.0, 312.0, 848.0, 110.0);
const COLUMNS: [Area; 2] = [
    area(56.0, 114.0, 408.0, 378.0),
    area(496.0, 114.0, 408.0, 378.0),
];
/// Each heading, and then its text.
const COMPARED: [Area; 4] = [
    area(56.0, 114.0, 408.0, 40.0),
    area(56.0, 168.0, 408.0, 324.0),
    area(496.0, 114.0, 408.0, 40.0),
    area(496.0, 168.0, 408.0, 324.0),
];

pub const BODY_SIZE: f64 = 22.0;
pub const SUBTITLE_SIZE: f64 = 24.0;
/// The most that a title shrinks.
pub const LEAST_TITLE_SIZE: f64 = 18.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Cover,
    Content,
    Divider,
    TwoContent,
    TitleOnly,
    Comparison,
}

impl Layout {
    pub const ALL: [Self; 6] = [
        Self::Cover,
        Self::Content,
        Self::Divider,
        Self::TwoContent,
        Self::TitleOnly,
        Self::Comparison,
    ];

    /// Its title is the slide's subject, and not the head of its content.
    pub fn stands_apart(self) -> bool {
        matches!(self, Self::Cover | Self::Divider)
    }

    /// The title's place and its size.
    pub fn title(self) -> (Area, f64) {
        match self {
            Self::Cover => (COVER_TITLE, 46.0),
            Self::Divider => (DIVIDER_TITLE, 38.0),
            _ => (TITLE, 30.0),
        }
    }

    /// The placeholders for content, whose indexes count from one.
    pub fn bodies(self) -> &'static [Area] {
        match self {
            Self::Cover => &[SUBTITLE],
            Self::Content => &[BODY],
            Self::TwoContent => &COLUMNS,
            Self::Comparison => &COMPARED,
            Self::Divider => &[DIVIDER_TEXT],
            Self::TitleOnly => &[],
        }
    }
}

/// Type comes in half points.
pub fn rounded(size: f64) -> f64 {
    (size * 2.0).round() / 2.0
}
