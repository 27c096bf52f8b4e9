//! What every function stands on: settings, storage, queues and the worker harness.

mod batches;
pub mod bucket;
mod calls;
mod cancel;
pub mod clock;
mod files;
pub mod lambda;
pub mod logs;
pub mod metrics;
mod objects;
mod observe;
pub mod queues;
pub mod random;
mod services;
pub mod settings;
pub mod store;
pub mod upload;
pub mod webhook_key;
pub mod worker;

pub use services::{Services, with_attempt_timeout, with_short_timeouts};
pub use settings::Settings;
