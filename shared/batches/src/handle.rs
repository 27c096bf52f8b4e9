//! The handle on stored batches.

use moratus_store::bucket::Bucket;
use moratus_store::{Services, Store};

#[derive(Clone)]
pub struct Batches {
    pub(crate) store: Store,
    pub(crate) bucket: Bucket,
}

impl Batches {
    pub fn new(services: &Services) -> Batches {
        Batches {
            store: services.store.clone(),
            bucket: services.bucket.clone(),
        }
    }
}
