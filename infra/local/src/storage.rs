//! A data folder's table and bucket, with no function running.

use anyhow::Result;
use moratus_store::{Services, Settings};
use tokio_util::sync::DropGuard;

use crate::DataDir;
use crate::embedded::{self, BUCKET, TABLE};
use crate::tasks::Tasks;

/// Open until it is dropped.
pub struct Storage {
    pub services: Services,
    _stop: DropGuard,
    _data: DataDir,
}

impl Storage {
    pub async fn open(data: DataDir) -> Result<Storage> {
        let (tasks, mut settings) = (Tasks::default(), Settings::default());
        let stop = tasks.until_dropped();
        let (aws, _) = embedded::start(&data, &tasks).await?;
        embedded::create_table(&aws).await?;
        settings.set("MORATUS_TABLE", TABLE);
        settings.set("MORATUS_BUCKET", BUCKET);
        Ok(Storage {
            services: Services::new(&aws, &settings)?,
            _stop: stop,
            _data: data,
        })
    }
}
