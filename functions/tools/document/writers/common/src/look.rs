//! The one look of every format. Colours are `RRGGBB`.

pub const INK: &str = "1F2328";
/// Titles, headings and the rule under a table's header.
pub const ACCENT: &str = "1F3A5F";
/// Quotes and footnotes.
pub const SOFT_INK: &str = "444C57";
/// Captions, axes and page numbers.
pub const MUTED: &str = "5B6470";
pub const LINK: &str = "1D5FA8";
pub const RULE: &str = "C9D1DB";
pub const GRID: &str = "E3E8EE";
pub const HEADER_FILL: &str = "E9EEF5";
pub const CODE_FILL: &str = "F3F5F8";

/// The first six are the Office theme's accents.
const SERIES: [&str; 12] = [
    "1F3A5F", "2F8F9D", "D9902F", "7A9BC2", "A6494F", "5B6470", "6FA86B", "6B4E9B", "E3C567",
    "8FCFD1", "D59AA0", "A9B1BC",
];

pub fn series_colour(index: usize) -> &'static str {
    SERIES[index % SERIES.len()]
}
