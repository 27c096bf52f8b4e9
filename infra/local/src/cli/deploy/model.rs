//! Chooses the default model's profile, and makes the account's first call to the model. On Bedrock
//! that call subscribes the account, which the operator may do and no function may.

use anyhow::{Result, bail};
use moratus_core::problem::Code;
use moratus_store::Settings;

use super::Plan;
use crate::doctor::probes::{NO_CALL, ask_model};
use crate::stack::in_parameters;

const MODEL: &str = "Model";
const ANYWHERE: &str = "bedrock/global.";
/// The start of a Region's name, and the profile that keeps its prompts near.
const GEOGRAPHIES: [(&str, &str); 8] = [
    ("us-gov-", "us-gov"),
    ("us-", "us"),
    ("eu-", "eu"),
    ("ap-northeast-1", "jp"),
    ("ap-northeast-3", "jp"),
    ("ap-southeast-2", "au"),
    ("ap-southeast-4", "au"),
    ("ap-southeast-6", "au"),
];

/// The default model's profile for this Region, unless a model has been chosen.
fn nearby(region: &str, plan: &Plan) -> Option<String> {
    let (_, geography) = GEOGRAPHIES
        .iter()
        .find(|(start, _)| region.starts_with(start))?;
    let model = plan
        .value(MODEL)
        .replace(ANYWHERE, &format!("bedrock/{geography}."));
    (!plan.is_chosen(MODEL)).then_some(model)
}

pub fn choose_unasked(region: &str, plan: &mut Plan) {
    let nearby = nearby(region, plan);
    plan.given
        .extend(nearby.map(|model| (MODEL.to_owned(), model)));
}

pub async fn choose(region: &str, plan: &mut Plan, settings: &Settings) -> Result<()> {
    let ask = async |model: &str| {
        let mut settings = settings.clone();
        settings.set("MORATUS_MODEL", model);
        ask_model(&settings).await
    };
    let (nearby, usual) = (nearby(region, plan), plan.value(MODEL));
    // With no model, direct tool calls still work.
    if usual.is_empty() {
        return Ok(());
    }
    let mut model = nearby.clone().unwrap_or(usual.clone());
    let mut answer = ask(&model).await?;
    let is_unknown = answer
        .as_ref()
        .is_err_and(|it| it.message.contains("model identifier is invalid"));
    if nearby.is_some() && is_unknown {
        (answer, model) = (ask(&usual).await?, usual);
    }
    let note = match answer {
        Ok(true) => "it called a tool".to_owned(),
        Ok(false) => in_parameters(NO_CALL, &plan.all()),
        Err(problem) if problem.code == Code::RateLimited => {
            "it is rate-limited just now".to_owned()
        }
        Err(problem) => bail!("the model {model} cannot be used. {}", problem.message),
    };
    eprintln!("Model: {model}: {note}.");
    if !plan.is_chosen(MODEL) {
        if model.starts_with(ANYWHERE) {
            eprintln!(
                "It has no profile for {region}'s geography, so prompts may go to any Region."
            );
        }
        plan.given.insert(MODEL.to_owned(), model);
    }
    Ok(())
}
