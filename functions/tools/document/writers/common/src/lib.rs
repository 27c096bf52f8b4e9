//! What every document writer shares: the look, the fonts and their measures, and the outcome.
//!
//! A writer does no I/O and reads no clock, so the same document always gives the same file.

pub mod chart;
pub mod columns;
pub mod evidence;
pub mod fonts;
pub mod landscape;
pub mod look;
pub mod numbers;
mod outcome;
pub mod typeface;

pub use outcome::{Options, WriteError, Written};
