//! One small request, for an operator who wants to know that the model works.

use anyhow::{Context, Result};
use moratus_core::problem::Problem;
use moratus_store::Settings;
use moratus_tools::TOOLS;

use crate::context::opening::declared;
use crate::message::Message;
use crate::prompt::Prompt;
use crate::provider::{Model, Sink};

const REQUEST: &str = "Call web_search once, with the query: Ankara";
/// Leaves room for reasoning.
const MAX_REPLY_BYTES: usize = 16_000;

/// Whether the model made the call that it was asked for, which is not run. It is sent the real
/// tools, since a server may refuse their schemas.
pub async fn probe(settings: &Settings) -> Result<Result<bool, Problem>> {
    let model = Model::from_settings(settings)?.context("MORATUS_MODEL is not set")?;
    let prompt = Prompt {
        system: "You are an assistant with tools.".to_owned(),
        tools: TOOLS.iter().map(|tool| declared(tool, &model)).collect(),
        messages: vec![Message::User(REQUEST.to_owned())],
        cache_key: "probe".to_owned(),
        ..Prompt::default()
    };
    let mut sink = Sink {
        max_bytes: MAX_REPLY_BYTES,
        ..Sink::default()
    };
    Ok(match model.provider.complete(&prompt, &mut sink).await {
        Ok(completion) => Ok(!completion.calls.is_empty()),
        Err(failure) => Err(failure.into_problem()),
    })
}
