//! A source's tables as typed SQL tables, and queries over them.
//!
//! [`load`] turns cells, as people write them, into one SQLite image, which is stored with the
//! source. [`query`] runs one `SELECT` on that image. Both meet a stranger's input, so hosts run them
//! in a child process.

mod columns;
mod filling;
mod groups;
mod header;
mod letters;
mod load;
pub mod notation;
mod query;
mod reading;
mod stored;
mod survey;
mod totals;

pub use load::{Loaded, load};
pub use query::{Answer, query};
pub use stored::json_number;

#[derive(Clone, Copy, Default)]
pub struct Cell<'a> {
    /// On one line, with no space at its ends.
    pub text: &'a str,
    /// What a workbook stores for it, which leaves nothing to guess.
    pub number: Option<f64>,
    /// It is the cell above it, which is merged down over this row.
    pub is_from_above: bool,
}

/// Visits each row, as long as the visitor returns true. All are of the table's width.
pub type Rows<'a> = dyn Fn(&mut dyn FnMut(&[Cell<'_>]) -> bool) + 'a;

pub struct Table<'a> {
    pub title: String,
    pub width: usize,
    /// How many of the first rows name the columns, by the file's own layout.
    pub header_rows: usize,
    pub rows: Box<Rows<'a>>,
    /// The file goes on past these rows, so no sum of them would be right.
    pub is_cut: bool,
    /// It comes from a file parted by commas, where `1.234` is a little over one.
    pub has_decimal_point: bool,
}
