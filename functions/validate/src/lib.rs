//! The gate. It alone can start an executor, and only for a call that it has logged as passed.

mod addresses;
mod apps;
mod documents;
mod files;
mod foreign;
mod functions;
mod gate;
mod mended;
mod output;
mod provenance;
mod urls;
mod waiting;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use moratus_core::decide::{Outcome, Verdict};
use moratus_core::fact::{Permit, Retry};
use moratus_core::message::VALIDATE_QUEUE;
use moratus_core::options::RESULT_TOOL;
use moratus_core::run::Call;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, Function, ReadFile, ReadWebpage, app_of};
use moratus_worker::{Attempt, Consumer, WorkError, Worker, worker};
use serde::Deserialize;

use gate::{Gate, Passed};
use mended::mended;
use urls::UrlPolicy;

pub fn consumer(services: Services, settings: &Settings) -> anyhow::Result<Arc<dyn Consumer>> {
    let urls = UrlPolicy {
        guard: settings.parsed("MORATUS_WEB_ALLOW")?.unwrap_or_default(),
        opens_any: settings.parsed("MORATUS_WEB_ANY_URL")?.unwrap_or(false),
    };
    Ok(worker(
        services,
        Validator {
            gate: Gate::new()?,
            urls,
            approval_wait: settings.approval_wait()?,
        },
    ))
}

struct Validator {
    gate: Gate,
    urls: UrlPolicy,
    approval_wait: Duration,
}

#[async_trait]
impl Worker for Validator {
    fn queue(&self) -> &'static str {
        VALIDATE_QUEUE
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, WorkError> {
        let (functions, mut verdicts) = (attempt.functions().await?, Vec::new());
        for call in attempt.run.open_calls() {
            verdicts.push((
                call.id.clone(),
                self.judge(attempt, call, &functions).await?,
            ));
        }
        if attempt.run.options.reply_rules.one_function_at_a_time {
            functions::refuse_all_but_first(verdicts.iter_mut().map(|it| &mut it.1));
        }
        Ok(Outcome::Verdicts(verdicts))
    }
}

impl Validator {
    async fn judge(
        &self,
        attempt: &Attempt,
        call: &Call,
        functions: &[Function],
    ) -> anyhow::Result<Verdict> {
        if let Some(flaw) = &call.details.flaw {
            return Ok(Verdict::Refuse(flaw.clone().into()));
        }
        let (run, bucket) = (&attempt.run, &attempt.services.bucket);
        let sent = bucket.whole_arguments(call).await?;
        if let (RESULT_TOOL, Some(schema)) = (call.name.as_str(), &run.options.output_schema) {
            return output::judge(attempt, schema, sent).await;
        }

        if let Some(function) = functions
            .iter()
            .find(|it| it.name == call.name && !call.details.is_by_server)
        {
            return functions::judge(attempt, function, sent, self.approval_wait).await;
        }
        if app_of(&call.name).is_some() && run.options.tools.contains(&call.name) {
            return apps::judge(attempt, &call.name, sent, self.approval_wait).await;
        }
        let offered = match call.details.is_by_server {
            true => std::slice::from_ref(&call.name),
            false => &run.options.tools,
        };
        let Passed { tool, arguments } = match self.gate.check(&call.name, sent.clone(), offered) {
            Ok(passed) => passed,
            Err(problem) => return Ok(Verdict::Refuse(problem.into())),
        };
        let mut excluded = Vec::new();
        if tool.name == ReadWebpage::SPEC.name {
            let urls = ReadWebpage::deserialize(&arguments)?.urls;
            excluded = self.urls.exclusions(attempt, &urls).await?;
            if excluded.len() == urls.len() {
                return Ok(Verdict::Refuse(urls::nothing_to_read(urls, excluded)));
            }
        } else if tool.name == ReadFile::SPEC.name {
            if let Some(problem) = files::objection(
                attempt,
                "/file_id",
                &ReadFile::deserialize(&arguments)?.file_id,
            )
            .await?
            {
                return Ok(Verdict::Refuse(problem.into()));
            }
        } else if let Some(problem) = documents::objection(attempt, tool, &arguments).await? {
            return Ok(Verdict::Refuse(problem.into()));
        }
        let permit = Permit {
            queue: Some(tool.queue.to_owned()),
            retry: tool.retry,
            is_short: tool.is_short && tool.retry == Retry::Redo,
            mended: mended(attempt, &sent, &arguments).await?,
            excluded,
        };
        Ok(match waiting::may_repeat(run, tool.name, &permit) {
            true => waiting::wait(permit, arguments, self.approval_wait),
            false => Verdict::Pass(permit),
        })
    }
}
