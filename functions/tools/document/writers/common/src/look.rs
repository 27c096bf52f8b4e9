//! The colours of every format, as `RRGGBB`. A template changes those of the palette.

use moratus_writer_template::Template;

pub const INK: &str = "1F2328";
/// Quotes and footnotes.
pub const SOFT_INK: &str = "444C57";
/// Captions, axes and page numbers.
pub const MUTED: &str = "5B6470";
pub const RULE: &str = "C9D1DB";
pub const GRID: &str = "E3E8EE";
pub const CODE_FILL: &str = "F3F5F8";

/// The first six are the Office theme's accents.
const SERIES: [&str; 12] = [
    "1F3A5F", "2F8F9D", "D9902F", "7A9BC2", "A6494F", "5B6470", "6FA86B", "6B4E9B", "E3C567",
    "8FCFD1", "D59AA0", "A9B1BC",
];

const WHITE: &str = "FFFFFF";
/// What small text needs against its ground.
const LEAST_CONTRAST: f64 = 4.5;

pub struct Palette {
    /// Titles, headings and the rule under a table's header.
    pub accent: String,
    pub link: String,
    pub header_fill: String,
    series: [String; 12],
}

impl Palette {
    pub fn of(template: Option<&Template>) -> Palette {
        let slot = |name: &str| template?.theme.colour(name);
        let series = std::array::from_fn(|index| match slot(&format!("accent{}", index % 6 + 1)) {
            Some(colour) if index < 6 => colour.to_owned(),
            Some(colour) => mixed(colour, WHITE, 0.5),
            None => SERIES[index].to_owned(),
        });
        Palette {
            accent: legible(&series[0]),
            link: legible(slot("hlink").unwrap_or("1D5FA8")),
            header_fill: slot("accent1").map_or("E9EEF5".to_owned(), |it| mixed(it, WHITE, 0.9)),
            series,
        }
    }

    pub fn series(&self, index: usize) -> &str {
        &self.series[index % self.series.len()]
    }

    /// For a label on a bar of that series.
    pub fn ink_on(&self, index: usize) -> &'static str {
        if is_dark(self.series(index)) {
            WHITE
        } else {
            INK
        }
    }
}

/// Whether words on it should be white.
pub fn is_dark(colour: &str) -> bool {
    contrast_with_white(colour) >= 3.0
}

fn channels(colour: &str) -> [f64; 3] {
    let [_, red, green, blue] = u32::from_str_radix(colour, 16).unwrap_or(0).to_be_bytes();
    [red, green, blue].map(f64::from)
}

fn mixed(colour: &str, other: &str, share: f64) -> String {
    let pairs = channels(colour).into_iter().zip(channels(other));
    pairs
        .map(|(own, other)| format!("{:02X}", (own + (other - own) * share).round() as u8))
        .collect()
}

/// As WCAG has it.
fn contrast_with_white(colour: &str) -> f64 {
    let [red, green, blue] = channels(colour).map(|it| ((it / 255.0 + 0.055) / 1.055).powf(2.4));
    1.05 / (0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
}

/// Darkened until it can be read on white.
fn legible(colour: &str) -> String {
    let mut shades = (0..10).map(|step| mixed(colour, "000000", f64::from(step) / 10.0));
    shades
        .find(|it| contrast_with_white(it) >= LEAST_CONTRAST)
        .unwrap_or(INK.to_owned())
}
