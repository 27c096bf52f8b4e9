//! The document tools. `moratus_markdown` builds one model, and a crate in `writers` writes it.

mod figures;
mod formats;
mod pictures;
mod tools;
mod writing;

use std::sync::Arc;

use moratus_runtime::worker::{Consumer, executors};
use moratus_runtime::{Services, Settings};

pub use figures::check_figures;
pub use formats::write;
pub use moratus_markdown::{Request, Source, Warning};

pub fn consumer(services: Services, _: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(executors(services, tools::Create, tools::Edit))
}
