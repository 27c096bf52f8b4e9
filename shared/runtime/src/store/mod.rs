//! Everything in DynamoDB. `docs/storage.md` describes the layout.

mod apps;
mod batches;
mod cache;
mod chats;
mod items;
mod keys;
mod leases;
mod log;
mod notices;
mod owners;
mod recalls;
mod sources;
mod start;
mod table;
mod write;

use aws_config::SdkConfig;

pub use apps::AppRow;
pub use batches::{BatchStarted, HeldBatch};
pub use chats::{Chat, Due};
pub use keys::ApiKey;
pub use log::Head;
pub use owners::{DAY, MINUTE, Receipt};
pub use recalls::Recall;
pub use start::{NewRun, Started};
pub use table::{INDEXES, Index, TTL_ATTRIBUTE};

use crate::bucket::Bucket;
use cache::RunCache;
use table::Table;

#[derive(Clone)]
pub struct Store {
    table: Table,
    bucket: Bucket,
    cache: RunCache,
}

impl Store {
    pub(crate) fn new(aws: &SdkConfig, table: &str, bucket: Bucket) -> Store {
        Store {
            table: Table::new(aws, table),
            bucket,
            cache: RunCache::new(),
        }
    }
}
