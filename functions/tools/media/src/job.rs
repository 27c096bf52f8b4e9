//! A paid job at a provider. Each invocation submits it or looks at it once, and then waits for a
//! delayed message.

use std::marker::PhantomData;
use std::time::Duration;

use anyhow::anyhow;
use async_trait::async_trait;
use moratus_core::decide::Progress;
use moratus_core::locale::Locale;
use moratus_core::problem::{Code, Problem};
use moratus_egress::Client;
use moratus_store::JobCaps;
use moratus_worker::{Checked, Tool, ToolContext, ToolOutput, ToolResult, WorkError};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::inputs::Inputs;
use crate::kinds::Medium;
use crate::providers::{Fault, JobStatus, Provider, Started, Ticket};
use crate::saving;

const MIN_PAUSE: Duration = Duration::from_secs(2);
const MAX_PAUSE: Duration = Duration::from_secs(30);
/// How long a job that the provider turns away is submitted again. A user is waiting.
const SUBMIT_FOR: Duration = Duration::from_secs(45);

pub struct MediaTool<M> {
    /// With no provider named, it only answers the calls that are left from when one was.
    pub generator: Option<Generator>,
    pub caps: JobCaps,
    pub job_time: Duration,
    pub medium: PhantomData<M>,
}

pub struct Generator {
    pub provider: Box<dyn Provider>,
    pub inputs: Inputs,
    /// Fetches the results, through the guard and with no key.
    pub web: Client,
}

#[async_trait]
impl<M: Medium> Tool for MediaTool<M> {
    type Arguments = M;

    async fn run(&self, call: Checked<M>, context: &ToolContext) -> Result<ToolResult, WorkError> {
        let arguments = json!(*call);
        match context.ticket() {
            None => self.submit(&arguments, context).await,
            Some(ticket) => self.follow(&arguments, ticket, context).await,
        }
    }

    async fn cancel_job(&self, ticket: &Value) -> anyhow::Result<()> {
        let generator = self.generator().map_err(|it| anyhow!(it.message))?;
        match generator
            .provider
            .cancel(&Ticket::deserialize(ticket)?)
            .await
        {
            // A refusal means that the job is over, and would be the same next time.
            Ok(()) | Err(Fault::Final(_)) => Ok(()),
            Err(_) => Err(anyhow!("the provider did not answer")),
        }
    }

    fn wait_for_ticket(&self) -> Duration {
        let generator = self.generator.as_ref();
        generator.map_or(Duration::ZERO, |it| it.provider.wait_for_ticket())
    }
}

impl<M: Medium> MediaTool<M> {
    async fn submit(
        &self,
        arguments: &Value,
        context: &ToolContext<'_>,
    ) -> Result<ToolResult, WorkError> {
        let age = context.age();
        match context.count_job(self.caps).await {
            Ok(counted) => counted?,
            Err(error) => return context.put_off(&error),
        }
        let generator = self.generator()?;
        match generator
            .provider
            .submit(generator.inputs.fill(arguments))
            .await
        {
            Ok(Started::Queued(ticket, ahead)) => Ok(ToolResult::Wait {
                ticket: Some(json!(ticket)),
                progress: Some(in_queue(ahead, context.locale())),
                pause: MIN_PAUSE,
            }),
            Ok(Started::Done(urls)) => self.save(arguments, &urls, context).await,
            Err(Fault::Untaken(problem, wait)) => {
                let pause = pause_at(age).max(wait);
                if pause > SUBMIT_FOR.min(self.job_time).saturating_sub(age) {
                    return Err(problem.into());
                }
                Ok(ToolResult::NotSent { pause })
            }
            Err(fault) => Err(fault.into()),
        }
    }

    /// It looks before it checks the time, so a job that ended while we were down is still saved.
    async fn follow(
        &self,
        arguments: &Value,
        ticket: &Value,
        context: &ToolContext<'_>,
    ) -> Result<ToolResult, WorkError> {
        let age = context.age();
        let job = Ticket::deserialize(ticket).map_err(anyhow::Error::from)?;
        let (progress, wait) = match self.generator()?.provider.look(&job).await {
            Ok(JobStatus::Done(urls)) => return self.save(arguments, &urls, context).await,
            Ok(JobStatus::Queued(ahead)) => {
                (Some(in_queue(ahead, context.locale())), Duration::ZERO)
            }
            Ok(JobStatus::Running(fraction)) => {
                let detail = String::new();
                (Some(Progress { fraction, detail }), Duration::ZERO)
            }
            Err(Fault::Untaken(_, wait) | Fault::Unanswered(_, wait)) => (None, wait),
            Err(Fault::Final(problem)) => return Err(problem.into()),
        };
        let Some(left) = self.job_time.checked_sub(age) else {
            if let Err(error) = self.cancel_job(ticket).await {
                tracing::warn!(error = format!("{error:#}"), "a job was not cancelled");
            }
            let seconds = self.job_time.as_secs();
            let message =
                format!("The job was not ready within {seconds} seconds, and was given up.");
            return Err(Problem::new(Code::Timeout, message).into());
        };
        Ok(ToolResult::Wait {
            ticket: None,
            progress,
            pause: pause_at(age).max(wait).min(left),
        })
    }

    async fn save(
        &self,
        arguments: &Value,
        urls: &[String],
        context: &ToolContext<'_>,
    ) -> Result<ToolResult, WorkError> {
        let Generator { inputs, web, .. } = self.generator()?;
        let saving = context.locale().pick("Saving", "Kaydediliyor");
        context.progress(None, saving.to_owned()).await;
        let mut saved = ToolOutput {
            uploads: saving::save_all(web, M::KIND, arguments, urls, context).await?,
            ..ToolOutput::default()
        };
        saved.output.warnings = inputs.warnings(arguments);
        Ok(ToolResult::Done(saved))
    }

    fn generator(&self) -> Result<&Generator, Problem> {
        self.generator.as_ref().ok_or_else(|| {
            let message = format!("{} is no longer set.", M::KIND.engine.setting);
            Problem::new(Code::ProviderError, message)
        })
    }
}

/// A result is seen at most a quarter late, and a long job is seldom looked at.
fn pause_at(age: Duration) -> Duration {
    (age / 4).clamp(MIN_PAUSE, MAX_PAUSE)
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
