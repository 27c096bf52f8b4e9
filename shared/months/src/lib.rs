//! The months' names in lower case, for all that reads dates: pages, figures and cells.

#[rustfmt::skip]
pub const ENGLISH: [&str; 12] = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
];

#[rustfmt::skip]
pub const TURKISH: [&str; 12] = [
    "ocak", "şubat", "mart", "nisan", "mayıs", "haziran",
    "temmuz", "ağustos", "eylül", "ekim", "kasım", "aralık",
];
