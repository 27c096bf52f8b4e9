//! What every function stands on: settings, storage, queues and the worker harness.

pub mod bucket;
mod calls;
pub mod clock;
mod files;
pub mod lambda;
pub mod logs;
pub mod metrics;
mod observe;
pub mod queues;
pub mod random;
mod services;
pub mod settings;
pub mod store;
mod upload;
pub mod worker;

pub use services::{Services, with_attempt_timeout, with_short_timeouts};
pub use settings::Settings;
