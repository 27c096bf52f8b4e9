//! The `generate_image`, `generate_video` and `generate_music` tools: one function, deployed three
//! times.

mod framing;
mod inputs;
mod job;
mod kinds;
mod providers;
mod saving;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use moratus_egress::Client;
use moratus_store::{JobCaps, Services, Settings};
use moratus_worker::{Consumer, executor};

pub use inputs::OPTION_IGNORED;
pub use kinds::Medium;

use inputs::Inputs;
use job::{Generator, MediaTool};

pub fn consumer<M: Medium>(
    services: Services,
    settings: &Settings,
) -> anyhow::Result<Arc<dyn Consumer>> {
    let job_time =
        Duration::from_secs(settings.number("MORATUS_MEDIA_SECONDS", 3600, 1..=86_400)?);
    let guard = settings
        .parsed("MORATUS_SERVICE_ALLOW")?
        .unwrap_or_default();
    let generator = match providers::from_settings(settings, M::KIND, job_time)? {
        None => None,
        Some(provider) => Some(Generator {
            inputs: Inputs::new(provider.usual_inputs(), settings, M::KIND)?,
            provider,
            web: Client::new(guard)?,
        }),
    };
    let tool = MediaTool::<M> {
        generator,
        caps: JobCaps::from_settings(settings, M::KIND.engine)?,
        job_time,
        medium: PhantomData,
    };
    Ok(executor(services, M::SPEC.queue, tool))
}
