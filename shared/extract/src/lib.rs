//! A page or a file as Markdown, with the cells and values of its tables.
//!
//! The bytes are a stranger's, so hosts call [`parser::Parsers`], which reads them in a limited
//! child process.

mod database;
mod delimited;
mod document;
mod format;
pub mod html;
mod input;
pub mod list;
mod office;
pub mod parser;
pub mod pdf;
mod table;

pub use document::Document;
pub use format::{SNIFFED_BYTES, byte_limit};
pub use input::Input;
pub use table::{Cell, Table, Value};
