//! Writes workbooks and reads them back.

mod limits;
mod read;
mod sheets;
mod values;
