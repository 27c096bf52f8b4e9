//! What a Word template gives to a new file.

mod catalogue;
mod merging;

pub use catalogue::Catalogue;
pub use merging::{numbering, styles};
