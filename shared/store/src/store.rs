//! The handle on the loop's rows. Each kind of row adds its methods in a file of its own.

use aws_config::SdkConfig;

use crate::bucket::Bucket;
use crate::cache::{AppendLocks, RunCache};
use crate::table::Table;

#[derive(Clone)]
pub struct Store {
    pub table: Table,
    pub(crate) bucket: Bucket,
    pub(crate) runs: RunCache,
    pub(crate) digests: RunCache,
    pub(crate) appending: AppendLocks,
}

impl Store {
    pub(crate) fn new(aws: &SdkConfig, table: &str, bucket: Bucket) -> Store {
        Store {
            table: Table::new(aws, table),
            bucket,
            runs: RunCache::new(),
            digests: RunCache::new(),
            appending: AppendLocks::new(),
        }
    }
}
