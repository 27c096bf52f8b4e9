//! The table, the bucket and the queues. `docs/storage.md` describes what is stored where.
//!
//! The loop's own rows are here: logs, leases, chats and counters. A feature keeps its rows in its
//! own crate, on the operations of [`table`] and [`write`].

pub mod bucket;
mod cache;
mod calls;
mod chats;
mod children;
pub mod clock;
mod counters;
mod digests;
mod echoes;
mod file_list;
mod files;
mod history;
mod jobs;
mod keys;
mod leases;
pub mod links;
mod log;
pub mod logs;
pub mod metrics;
pub mod news;
mod notices;
mod objects;
mod observe;
mod orphans;
mod outage;
mod owners;
pub mod payload;
pub mod queues;
mod quota;
pub mod random;
mod results;
pub mod seen;
mod services;
pub mod settings;
mod sources;
mod start;
mod store;
pub mod streaming;
pub mod table;
pub mod timeline;
pub mod uploads;
pub mod usage;
mod users;
pub mod webhook_key;
pub mod write;

pub use chats::{Chat, Due, WORKER_LIFETIME};
pub use file_list::ListedFile;
pub use files::no_such_file;
pub use jobs::{JobCaps, PendingCancel};
pub use keys::ApiKey;
pub use log::Head;
pub use notices::put_notice;
pub use outage::{DISK_FULL, is_disk_full};
pub use owners::{DAY, MINUTE, NewReceipt, Receipt};
pub use quota::{DailyCaps, Quota};
pub use results::{Home, MAX_LOGGED_CONTENT_BYTES, StoredPage, deleted};
pub use services::{Services, with_attempt_timeout, with_short_timeouts};
pub use settings::Settings;
pub use start::{NewRun, Started};
pub use store::Store;
pub use table::{INDEXES, Index, TTL_ATTRIBUTE};
pub use users::Token;
