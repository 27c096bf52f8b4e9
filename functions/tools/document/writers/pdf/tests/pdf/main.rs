//! PDFs written from Markdown, and read back by another library.

mod content;
mod glyphs;
mod limits;
mod read;
