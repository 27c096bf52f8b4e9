//! The executor of apps' tools. They are not known before a run starts, and a call must tell what
//! was never sent from what may have had its effect.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use moratus_core::catalogue::{APP_QUEUE, APP_TIMEOUT, AppTool};
use moratus_core::decide::{Failure, Outcome, Parking};
use moratus_core::ids::Owner;
use moratus_core::problem::Problem;
use serde_json::{Map, Value};

use super::executor::{call_of, checked, in_time};
use super::{Attempt, Checked, Consumer, Job, Product, Setback, Worker, worker};
use crate::{Services, clock};

/// A call that could not be sent is tried again for this long.
const PATIENCE: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_secs(1);

pub type AppCall = Checked<Map<String, Value>>;

#[async_trait]
pub trait Courier: Send + Sync + 'static {
    /// An error that is worth a retry means that the call may have reached the app.
    async fn carry(
        &self,
        owner: &Owner,
        tool: &AppTool,
        call: AppCall,
        job: &Job,
    ) -> Result<Carried, Setback>;
}

pub enum Carried {
    Answered(Box<Product>),
    /// The app has certainly not acted on it, and may take it in a moment.
    NotSent(Problem),
}

pub fn courier(services: Services, courier: impl Courier) -> Arc<dyn Consumer> {
    worker(services, Carrying(courier))
}

struct Carrying<C>(C);

#[async_trait]
impl<C: Courier> Worker for Carrying<C> {
    fn queue(&self) -> &'static str {
        APP_QUEUE
    }

    async fn work(&self, attempt: &Attempt) -> Result<Outcome, Setback> {
        let (tool, call) = match prepared(attempt).await.map_err(Setback::from) {
            Ok(prepared) => prepared,
            Err(Setback(Failure::Final(problem) | Failure::Passing { problem, .. })) => {
                return put_off(attempt, problem);
            }
        };
        let (owner, job) = (attempt.run.id.chat.owner(), Job(attempt));
        let carrying = self.0.carry(owner, &tool, call, &job);
        match in_time(attempt, APP_TIMEOUT, tool.retry(), carrying).await? {
            Carried::Answered(product) => Ok(product.store(attempt).await?),
            Carried::NotSent(problem) => put_off(attempt, problem),
        }
    }
}

async fn prepared(attempt: &Attempt) -> anyhow::Result<(AppTool, AppCall)> {
    let name = &call_of(attempt)?.name;
    let tools = attempt.services.bucket.app_tools(&attempt.run).await?;
    let tool = tools.into_iter().find(|tool| tool.name == *name);
    let tool = tool.context("the run has no such tool")?;
    Ok((tool, checked(attempt).await?))
}

/// Parking tells the log that this attempt has had no effect.
fn put_off(attempt: &Attempt, problem: Problem) -> Result<Outcome, Setback> {
    let begun_at = call_of(attempt)?.begun_at.unwrap_or_default();
    if clock::now().since(begun_at) > PATIENCE {
        return Err(problem.into());
    }
    Ok(Outcome::Parked(Parking {
        ticket: None,
        progress: None,
        pause: PAUSE,
    }))
}
