//! How much room text takes in the font that an Office file names.

use std::sync::LazyLock;

use crate::fonts::{self, LINE_HEIGHT, Metrics};

/// In thousandths of an em, from the space to the tilde, regular and bold.
#[rustfmt::skip]
const ARIAL: [[u16; 95]; 2] = [
    [
        278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
        556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
        611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
        667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
        222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
    ],
    [
        278, 333, 474, 556, 556, 889, 722, 238, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
        556, 556, 556, 556, 556, 556, 556, 333, 333, 584, 584, 584, 611, 975, 722, 722, 722, 722, 667,
        611, 778, 722, 278, 556, 722, 611, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
        667, 611, 333, 278, 333, 584, 556, 333, 556, 611, 556, 611, 556, 333, 611, 611, 278, 278, 556,
        278, 889, 611, 611, 611, 611, 389, 556, 333, 611, 556, 778, 556, 556, 500, 389, 280, 389, 584,
    ],
];
#[rustfmt::skip]
const TIMES: [[u16; 95]; 2] = [
    [
        250, 333, 408, 500, 500, 833, 778, 180, 333, 333, 500, 564, 250, 333, 250, 278, 500, 500, 500,
        500, 500, 500, 500, 500, 500, 500, 278, 278, 564, 564, 564, 444, 921, 722, 667, 667, 722, 611,
        556, 722, 722, 333, 389, 722, 611, 889, 722, 722, 556, 722, 667, 556, 611, 722, 722, 944, 722,
        722, 611, 333, 278, 333, 469, 500, 333, 444, 500, 444, 500, 444, 333, 500, 500, 278, 278, 500,
        278, 778, 500, 500, 500, 500, 333, 389, 278, 500, 500, 722, 500, 500, 444, 480, 200, 480, 541,
    ],
    [
        250, 333, 555, 500, 500, 1000, 833, 278, 333, 333, 500, 570, 250, 333, 250, 278, 500, 500, 500,
        500, 500, 500, 500, 500, 500, 500, 333, 333, 570, 570, 570, 500, 930, 722, 667, 722, 722, 667,
        611, 778, 778, 389, 500, 778, 667, 944, 722, 778, 611, 778, 722, 556, 667, 722, 722, 1000, 722,
        722, 667, 333, 278, 333, 581, 500, 333, 500, 556, 444, 556, 444, 333, 500, 556, 278, 333, 556,
        278, 833, 556, 500, 556, 556, 444, 389, 333, 556, 500, 722, 500, 500, 444, 394, 220, 394, 520,
    ],
];

static DEJAVU: LazyLock<[Metrics; 2]> =
    LazyLock::new(|| [2, 3].map(|it| Metrics::new(fonts::dejavu()[it])));

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Typeface {
    #[default]
    Calibri,
    Arial,
    Times,
    /// Taken to be DejaVu Sans, which is as wide as any, and which LibreOffice uses for a font that it lacks.
    Other,
}

impl Typeface {
    pub fn named(name: &str) -> Typeface {
        match name.to_lowercase().as_str() {
            "calibri" | "carlito" => Typeface::Calibri,
            "arial" | "helvetica" | "liberation sans" | "arimo" => Typeface::Arial,
            "times new roman" | "times" | "liberation serif" | "tinos" => Typeface::Times,
            _ => Typeface::Other,
        }
    }

    /// A single line, as a multiple of the font's size.
    pub fn line_height(self) -> f64 {
        match self {
            Typeface::Calibri => LINE_HEIGHT,
            Typeface::Arial | Typeface::Times => 1.15,
            Typeface::Other => 1.17,
        }
    }

    /// In ems.
    #[inline]
    pub fn advance(self, c: char, bold: bool, italic: bool) -> f64 {
        let calibri = || fonts::carlito(bold, italic).ems(c);
        // Other letters are measured by how much wider than Calibri's they are on average.
        let is_latin = c < '\u{370}';
        let (table, ratios) = match self {
            Typeface::Calibri => return calibri(),
            Typeface::Other => return DEJAVU[usize::from(bold)].ems(c),
            Typeface::Arial if is_latin => (&ARIAL, [1.15, 1.18]),
            Typeface::Arial => (&ARIAL, [1.085, 1.14]),
            Typeface::Times => (&TIMES, [1.0, 1.04]),
        };
        let listed = (c as usize)
            .checked_sub(32)
            .and_then(|it| table[usize::from(bold)].get(it));
        listed.map_or_else(
            || ratios[usize::from(bold)] * calibri(),
            |it| f64::from(*it) / 1000.0,
        )
    }
}
