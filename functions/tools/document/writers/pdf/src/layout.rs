//! The layouts that `max_pages` chooses from. Lengths are in points.

pub struct Layout {
    pub margin: f64,
    /// The size of body text. All other type is in proportion.
    pub text: f64,
    /// What is added between lines, in ems.
    pub leading: f64,
    /// Scales the space between blocks.
    pub gaps: f64,
    /// Scales charts and pictures.
    pub figures: f64,
    /// For contents, a list of sources, and a wide table on a page of its own.
    pub has_room_for_extras: bool,
}

const USUAL: Layout = Layout {
    margin: 65.2,
    text: 11.0,
    leading: 0.12,
    gaps: 1.0,
    figures: 1.0,
    has_room_for_extras: true,
};

/// From the loosest, which is Word's, to the tightest that is still pleasant to read.
pub const LAYOUTS: [Layout; 5] = [
    USUAL,
    Layout {
        margin: 56.7,
        leading: 0.06,
        gaps: 0.8,
        figures: 0.92,
        ..USUAL
    },
    Layout {
        margin: 51.0,
        text: 10.5,
        leading: 0.03,
        gaps: 0.7,
        figures: 0.85,
        has_room_for_extras: false,
    },
    Layout {
        margin: 48.0,
        text: 10.0,
        leading: 0.0,
        gaps: 0.6,
        figures: 0.78,
        has_room_for_extras: false,
    },
    Layout {
        margin: 42.5,
        text: 9.5,
        leading: 0.0,
        gaps: 0.5,
        figures: 0.72,
        has_room_for_extras: false,
    },
];

impl Layout {
    /// The size here of type that usually has this size.
    pub fn scaled(&self, size: f64) -> f64 {
        size * self.text / USUAL.text
    }
}

/// Where blocks are set.
#[derive(Clone, Copy)]
pub struct Region {
    pub width: f64,
    /// The size of the type.
    pub size: f64,
    /// How many lists and quotes are around it.
    pub depth: usize,
}

/// As in Word. It also keeps within Typst's own limits on nesting.
const MAX_DEPTH: usize = 9;
const MIN_WIDTH: f64 = 200.0;

impl Region {
    /// `None` if there is no room to indent any further.
    pub fn indented(self, by: f64) -> Option<Region> {
        let (width, depth) = (self.width - by, self.depth + 1);
        (depth <= MAX_DEPTH && width >= MIN_WIDTH).then_some(Region {
            width,
            depth,
            ..self
        })
    }
}
