//! The `generate_image`, `generate_video` and `generate_music` tools: one function, deployed three
//! times.

mod inputs;
mod kinds;
mod providers;
mod saving;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use async_trait::async_trait;
use moratus_core::decide::Progress;
use moratus_core::locale::Locale;
use moratus_core::problem::{Code, Problem};
use moratus_egress::Client;
use moratus_runtime::worker::{
    Checked, Consumer, Contractor, Job, Product, Seen, Setback, Submitted, Terms, contractor,
};
use moratus_runtime::{Services, Settings};
use serde::Deserialize;
use serde_json::{Value, json};

pub use inputs::OPTION_IGNORED;
pub use kinds::Medium;

use inputs::Inputs;
use providers::{Fault, Provider, Standing, Started, Ticket};

pub fn consumer<M: Medium>(
    services: Services,
    settings: &Settings,
) -> anyhow::Result<Arc<dyn Consumer>> {
    let job_time =
        Duration::from_secs(settings.number("MORATUS_MEDIA_SECONDS", 3600, 1..=86_400)?);
    let guard = settings
        .parsed("MORATUS_SERVICE_ALLOW")?
        .unwrap_or_default();
    let studio = match providers::from_settings(settings, M::KIND, job_time)? {
        None => None,
        Some(provider) => Some(Studio {
            inputs: Inputs::new(provider.usual_inputs(), settings, M::KIND)?,
            provider,
            web: Client::new(guard)?,
        }),
    };
    let terms = Terms {
        jobs_per_day: settings.jobs_per_day(M::KIND.engine)?,
        job_time,
        wait_for_ticket: studio
            .as_ref()
            .map_or(Duration::ZERO, |studio| studio.provider.wait_for_ticket()),
    };
    Ok(contractor(services, Maker::<M>(studio, PhantomData), terms))
}

/// With no provider named, it only answers the calls that are left from when one was.
struct Maker<M>(Option<Studio>, PhantomData<M>);

struct Studio {
    provider: Box<dyn Provider>,
    inputs: Inputs,
    /// Fetches the results, through the guard and with no key.
    web: Client,
}

impl<M: Medium> Maker<M> {
    fn studio(&self) -> Result<&Studio, Problem> {
        self.0.as_ref().ok_or_else(|| {
            let message = format!("{} is no longer set.", M::KIND.engine.setting);
            Problem::new(Code::ProviderError, message)
        })
    }

    async fn product(
        &self,
        call: &M,
        urls: &[String],
        job: &Job<'_>,
    ) -> Result<Box<Product>, Setback> {
        let (studio, arguments) = (self.studio()?, json!(call));
        let saving = job.locale().pick("Saving", "Kaydediliyor");
        job.progress(None, saving.to_owned()).await;
        let mut product = Box::<Product>::default();
        product.uploads = saving::save_all(&studio.web, M::KIND, &arguments, urls, job).await?;
        product.output.warnings = studio.inputs.warnings(&arguments);
        Ok(product)
    }
}

#[async_trait]
impl<M: Medium> Contractor for Maker<M> {
    type Arguments = M;

    async fn submit(&self, call: &Checked<M>, job: &Job) -> Result<Submitted, Setback> {
        let studio = self.studio()?;
        let input = studio.inputs.fill(&json!(**call));
        Ok(match studio.provider.submit(input).await {
            Ok(Started::Queued(ticket, ahead)) => {
                Submitted::Taken(json!(ticket), in_queue(ahead, job.locale()))
            }
            Ok(Started::Done(urls)) => Submitted::Done(self.product(call, &urls, job).await?),
            Err(Fault::Untaken(problem, wait)) => Submitted::NotTaken(problem, wait),
            Err(fault) => return Err(fault.into()),
        })
    }

    async fn look(&self, call: &Checked<M>, ticket: &Value, job: &Job) -> Result<Seen, Setback> {
        let ticket = Ticket::deserialize(ticket).map_err(anyhow::Error::from)?;
        Ok(match self.studio()?.provider.look(&ticket).await {
            Ok(Standing::Queued(ahead)) => Seen::Unfinished(in_queue(ahead, job.locale())),
            Ok(Standing::Running(fraction)) => Seen::Unfinished(Progress {
                fraction,
                ..Progress::default()
            }),
            Ok(Standing::Done(urls)) => Seen::Done(self.product(call, &urls, job).await?),
            Err(Fault::Untaken(_, wait) | Fault::Unanswered(_, wait)) => Seen::Nothing(wait),
            Err(Fault::Final(problem)) => return Err(problem.into()),
        })
    }

    async fn recall(&self, ticket: &Value) -> anyhow::Result<()> {
        let studio = self.studio().map_err(|problem| anyhow!(problem.message))?;
        match studio.provider.cancel(&Ticket::deserialize(ticket)?).await {
            // A refusal means that the job is over, and would be the same next time.
            Ok(()) | Err(Fault::Final(_)) => Ok(()),
            Err(_) => Err(anyhow!("the provider did not answer")),
        }
    }
}

fn in_queue(ahead: Option<u64>, locale: Locale) -> Progress {
    let detail = match ahead {
        None => locale.pick("In the queue", "Sırada").to_owned(),
        Some(0) => locale
            .pick("Next in the queue", "Sıranın başında")
            .to_owned(),
        Some(count) => locale.pick(
            format!("In the queue, {count} ahead"),
            format!("Sırada, önünde {count} iş var"),
        ),
    };
    Progress {
        fraction: None,
        detail,
    }
}
