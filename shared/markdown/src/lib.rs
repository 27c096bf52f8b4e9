//! Markdown as one format-neutral document.
//!
//! Whatever reads a citation does so through this crate, so that what is checked is what is
//! printed. It does no I/O and knows no file format.

mod dialect;
mod error;
pub mod language;
pub mod math;
pub mod model;
mod parse;
mod request;
mod scripts;
pub mod text;
mod tree;
mod warning;

pub use dialect::{fence_mark, keep_bare_citations, renumbered, unpacked, with_plain_citations};
pub use error::DocumentError;
pub use parse::{References, find_citation, is_break, parse, references};
pub use request::{Picture, PictureFormat, Request, Source};
pub use tree::Tree;
pub use warning::{WARNING_CODES, Warning, Warnings};
