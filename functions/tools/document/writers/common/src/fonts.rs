//! The fonts, and the widths of text in them.
//!
//! Office files name Calibri, which Office has. Carlito has the same widths, so it is what PDFs
//! embed and what Office layouts are measured with.

use std::sync::LazyLock;

use ttf_parser::Face;

pub const OFFICE_FONT: &str = "Calibri";
/// Calibri's single line, as a multiple of the font's size.
pub const LINE_HEIGHT: f64 = 1.2207;

/// Regular, bold, italic, bold italic.
pub static CARLITO: [&[u8]; 4] = [
    include_bytes!("../fonts/Carlito-Regular.ttf"),
    include_bytes!("../fonts/Carlito-Bold.ttf"),
    include_bytes!("../fonts/Carlito-Italic.ttf"),
    include_bytes!("../fonts/Carlito-BoldItalic.ttf"),
];

/// DejaVu Sans Mono for code, and DejaVu Sans for what Carlito lacks: each regular and bold.
pub fn dejavu() -> [&'static [u8]; 4] {
    use dejavu::{sans, sans_mono};
    [
        sans_mono::regular(),
        sans_mono::bold(),
        sans::regular(),
        sans::bold(),
    ]
}

/// For a PDF's equations, its emoji, and Chinese, Japanese and Korean.
pub static SPECIAL: [&[u8]; 3] = [
    include_bytes!("../fonts/DejaVuMathTeXGyre.ttf"),
    include_bytes!("../fonts/NotoEmoji-Regular.ttf"),
    include_bytes!("../fonts/wqy-microhei.ttc"),
];

/// Latin, with Turkish, is looked up once.
const TABLED: u32 = 0x250;

pub(crate) struct Metrics {
    face: Face<'static>,
    tabled: Vec<f64>,
}

static METRICS: LazyLock<[Metrics; 4]> = LazyLock::new(|| CARLITO.map(Metrics::new));

impl Metrics {
    pub fn new(file: &'static [u8]) -> Metrics {
        let face = Face::parse(file, 0).expect("the embedded fonts are valid");
        let tabled = (0..TABLED)
            .filter_map(char::from_u32)
            .map(|c| advance(&face, c))
            .collect();
        Metrics { face, tabled }
    }

    #[inline]
    pub fn ems(&self, c: char) -> f64 {
        self.tabled
            .get(c as usize)
            .copied()
            .unwrap_or_else(|| advance(&self.face, c))
    }
}

/// A character from another font is taken to be as wide as the widest usually are.
fn advance(face: &Face, c: char) -> f64 {
    let units = face
        .glyph_index(c)
        .and_then(|glyph| face.glyph_hor_advance(glyph));
    units.map_or(1.0, |units| {
        f64::from(units) / f64::from(face.units_per_em())
    })
}

#[inline]
pub(crate) fn carlito(bold: bool, italic: bool) -> &'static Metrics {
    &METRICS[usize::from(bold) + 2 * usize::from(italic)]
}

/// The width of text on one line, without kerning, in the unit of `size`.
pub fn width(text: &str, size: f64, bold: bool, italic: bool) -> f64 {
    let metrics = carlito(bold, italic);
    size * text.chars().map(|c| metrics.ems(c)).sum::<f64>()
}
