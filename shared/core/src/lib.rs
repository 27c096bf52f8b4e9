//! What a run is and what may happen to it next.
//!
//! This crate does no I/O, has no clock and knows no tool, so any schedule of messages and crashes
//! can be replayed against it. The caller passes in the time and stores the entries that come back.

pub mod decide;
pub mod event;
pub mod fact;
pub mod file_name;
pub mod ids;
pub mod json;
pub mod limits;
pub mod locale;
pub mod message;
pub mod next;
pub mod notice;
pub mod options;
pub mod output;
pub mod price;
pub mod problem;
pub mod run;
pub mod text;
pub mod time;
mod user_message;
pub mod work;
