//! A page or a file as Markdown, with the cells and values of its tables.
//!
//! The bytes are a stranger's, so hosts call [`parser::Parsers`], which reads them in a limited
//! child process.

mod document;
pub mod html;
mod input;
pub mod parser;
pub mod pdf;
mod table;

pub use document::Document;
pub use input::{Input, byte_limit};
pub use table::{Cell, Table, Value};
