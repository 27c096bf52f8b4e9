//! The operator's limits and offer, and the start of a run, a batch or an upload. `api`, `openai` and
//! `intake` share it, so each behaves alike whichever way it came in.

mod again;
mod allowance;
mod assistants;
mod batch;
mod dry_run;
mod fields;
mod functions;
pub mod idempotency;
mod limits;
mod listed;
mod offer;
mod options;
mod place;
mod request;
mod source;
mod start;
mod uploads;

use std::sync::Arc;

use moratus_apps::Apps;
use moratus_batches::Batches;
use moratus_egress::Guard;
use moratus_store::{Services, Settings};

pub use allowance::Allowance;
pub use assistants::{Assistant, AssistantFields, Assistants, MAX_NAME_BYTES, is_name};
pub use batch::{BatchFields, BatchRequest, BatchStart, ItemFields, key_conflict};
pub use dry_run::DryRun;
pub use source::{FileFields, MAX_LIST_BYTES, Source};

pub use offer::Offer;
pub use options::{Admitted, RequestContext};
pub use place::{Place, Placing};
pub use request::RunOptions;
pub use start::{Attachment, MAX_ATTACHMENTS, Question, RunStart};
pub use uploads::NewUpload;

#[derive(Clone)]
pub struct Admission {
    pub allowance: Allowance,
    pub offer: Arc<Offer>,
    pub apps: Apps,
    pub assistants: Assistants,
    batches: Batches,
    services: Services,
    guard: Guard,
    has_event_bus: bool,
}

impl Admission {
    pub fn new(services: &Services, settings: &Settings) -> anyhow::Result<Admission> {
        Ok(Admission {
            allowance: Allowance::from_settings(settings)?,
            offer: Arc::new(Offer::from_settings(settings)?),
            apps: Apps::new(services, settings)?,
            assistants: Assistants::new(services, settings),
            batches: Batches::new(services),
            services: services.clone(),
            guard: settings
                .parsed("MORATUS_SERVICE_ALLOW")?
                .unwrap_or_default(),
            has_event_bus: settings.text("MORATUS_EVENT_BUS").is_some(),
        })
    }
}
