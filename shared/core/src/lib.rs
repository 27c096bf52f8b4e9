//! What a run is and what may happen to it next.
//!
//! This crate does no I/O and has no clock, so any schedule of messages and crashes can be
//! replayed against it. The host passes in the time and stores the entries that come back.

pub mod batch;
pub mod catalogue;
pub mod decide;
pub mod draft;
pub mod event;
pub mod fact;
pub mod file_name;
pub mod ids;
pub mod json;
pub mod limits;
pub mod locale;
pub mod notice;
pub mod output;
pub mod problem;
pub mod run;
pub mod text;
pub mod time;
pub mod timeline;
pub mod work;
