//! The document tools. `moratus_markdown` builds one model, and a crate in `writers` writes it.

mod figures;
mod formats;
mod formulas;
mod pictures;
mod sources;
mod templates;
mod tools;
mod writing;

use std::sync::Arc;

use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, CreateDocument};
use moratus_worker::{Consumer, executor};

pub use formats::write;
pub use formulas::serve_if_asked;
pub use moratus_markdown::{Request, Source, Warning};

pub fn consumer(services: Services, _: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    Ok(executor(
        services,
        CreateDocument::SPEC.queue,
        tools::Documents,
    ))
}
