//! Which log lines are written.

use anyhow::Result;
use tracing::Metadata;
use tracing_subscriber::filter::{EnvFilter, filter_fn};
use tracing_subscriber::layer::{Layer, SubscriberExt};
use tracing_subscriber::registry::Registry;
use tracing_subscriber::util::SubscriberInitExt;

use crate::Settings;

pub fn start(
    settings: &Settings,
    default_filter: &str,
    format: impl Layer<Registry> + Send + Sync,
) -> Result<()> {
    let logs = Registry::default()
        .with(format)
        .with(filter(settings, default_filter)?)
        .with(filter_fn(is_ours));
    Ok(logs.try_init()?)
}

pub fn filter(settings: &Settings, default: &str) -> Result<EnvFilter> {
    let filter = settings.parsed("MORATUS_LOG")?;
    Ok(filter.unwrap_or_else(|| default.into()))
}

/// Libraries log headers, requests and pages, so no setting lets their lines through. Lambda's
/// span only adds the request's id to ours.
fn is_ours(metadata: &Metadata) -> bool {
    metadata.target().starts_with("moratus")
        || metadata.is_span() && metadata.target().starts_with("lambda_runtime")
}
