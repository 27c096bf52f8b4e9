//! The Word engine, tested through the parts of the files that it writes.

mod blocks;
mod citations;
mod contents;
mod docx;
mod figures;
mod hostile;
mod package;
mod page_limit;
mod tables;
