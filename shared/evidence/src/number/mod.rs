//! Where the numbers of a text are, and what each is worth.

mod context;
pub mod digits;
pub mod rounding;
mod scan;
pub mod spelled;

pub use scan::{Kind, Number, numbers};
