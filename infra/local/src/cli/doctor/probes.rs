//! One small request to each service, and what to do about its failure.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures::future::join_all;
use moratus_core::options::DEFAULT;
use moratus_core::problem::{Code, Problem};
use moratus_http::Oidc;
use moratus_store::Settings;
use moratus_tools::ENGINES;
use moratus_turn::NamedModel;
use tokio::time::timeout;
use url::Url;

/// A server on the operator's own machine may have to load its model first.
const TIME_FOR_MODEL: Duration = Duration::from_secs(120);
const TIME_FOR_APPS: Duration = Duration::from_secs(40);
/// A shorter one would be found in ordinary words.
const MIN_HIDDEN_BYTES: usize = 4;
pub const NO_CALL: &str = "it answered, but did not call the tool that it was asked to. Choose a MORATUS_MODEL that can, or switch tools on in its server";

pub struct Finding {
    pub service: String,
    pub outcome: Result<String>,
}

impl Finding {
    pub fn new(service: impl Into<String>, outcome: Result<String>) -> Finding {
        let service = service.into();
        Finding { service, outcome }
    }
}

pub fn is_built_in(settings: &Settings) -> bool {
    let name = settings.text("MORATUS_MODEL");
    name.is_none_or(|name| name.starts_with("local/"))
}

pub async fn models(settings: &Settings) -> Vec<Finding> {
    match NamedModel::all(settings) {
        Ok(all) => join_all(all.iter().map(model)).await,
        Err(error) => vec![Finding::new("model", Err(error))],
    }
}

async fn model(named: &NamedModel) -> Finding {
    let settings = &named.settings;
    let probe = async {
        if is_built_in(settings) {
            return Ok("the built-in one is not tried, since it takes minutes".to_owned());
        }
        match ask_model(settings).await? {
            Ok(true) => Ok(format!(
                "{} called a tool",
                settings.required("MORATUS_MODEL")?
            )),
            Ok(false) => bail!(NO_CALL),
            Err(problem) => bail!(problem.message),
        }
    };
    let outcome = probe
        .await
        .map_err(|error| anyhow!(named.reword(&format!("{error:#}"))));
    match &*named.name {
        DEFAULT => Finding::new("model", outcome),
        name => Finding::new(format!("model {name}"), outcome),
    }
}

/// Whether it called a tool.
pub async fn ask_model(settings: &Settings) -> Result<Result<bool, Problem>> {
    let late = "The model did not answer in two minutes. Check MORATUS_MODEL_URL.";
    let asked = timeout(TIME_FOR_MODEL, moratus_turn::probe(settings)).await;
    let asked = asked.unwrap_or_else(|_| Ok(Err(Problem::new(Code::Timeout, late))))?;
    let is_bedrock = settings.required("MORATUS_MODEL")?.starts_with("bedrock/");
    Ok(asked.map_err(|mut problem| {
        problem.message += match problem.code {
            Code::ModelUnauthorized if is_bedrock => {
                " Open the model once in Bedrock's console, as someone who may subscribe to it, or set another MORATUS_MODEL."
            }
            Code::ModelUnauthorized => " Give a current key of that provider.",
            Code::RateLimited => " Try again in a minute, or raise the quota.",
            _ if !problem.message.contains("MORATUS_") => " Try again, or check MORATUS_MODEL.",
            _ => "",
        };
        problem
    }))
}

pub async fn search(settings: &Settings) -> Finding {
    let name = settings.text("MORATUS_SEARCH").unwrap_or("wikipedia");
    let advice = "Check MORATUS_SEARCH, MORATUS_SEARCH_URL and MORATUS_SEARCH_KEY.";
    let probe = async {
        match moratus_web_search::probe(settings).await? {
            Ok(0) => bail!("{name} found nothing for a common word. {advice}"),
            Ok(hits) => Ok(format!("{name} found {hits} pages")),
            Err(Problem { message, .. }) => {
                let cause = message
                    .split_once(": ")
                    .map_or(&*message, |(_, cause)| cause);
                let advice = if cause.contains("MORATUS_") {
                    ""
                } else {
                    advice
                };
                bail!("{}", format!("{name} failed: {cause} {advice}").trim_end())
            }
        }
    };
    Finding::new("search", probe.await)
}

pub async fn issuers(settings: &Settings) -> Vec<Finding> {
    let oidc = match Oidc::from_settings(settings) {
        Ok(oidc) => oidc,
        Err(error) => return vec![Finding::new("issuer", Err(error))],
    };
    let advice = "MORATUS_OIDC_ISSUER must be exactly what its tokens have in `iss`.";
    let findings = oidc.probe().await.into_iter().map(|(name, keys)| {
        let outcome = match keys {
            Ok(0) => Err(anyhow!("it publishes no key that can be used. {advice}")),
            Ok(_) => Ok("its signing keys were fetched".to_owned()),
            Err(error) => Err(anyhow!("{error:#}. {advice}")),
        };
        Finding::new(format!("issuer {name}"), outcome)
    });
    findings.collect()
}

pub async fn apps(settings: &Settings) -> Vec<Finding> {
    let probed = timeout(TIME_FOR_APPS, moratus_apps::probe(settings)).await;
    let apps = match probed.unwrap_or_else(|_| bail!("one of MORATUS_APPS did not answer in time"))
    {
        Ok(apps) => apps,
        Err(error) => return vec![Finding::new("apps", Err(error))],
    };
    let findings = apps.into_iter().map(|(name, tools)| {
        let outcome = match tools {
            Ok(Some(tools)) => Ok(format!("it lists {tools} tools")),
            Ok(None) => Ok("it answers, and each person must sign in to it".to_owned()),
            Err(problem) if problem.code == Code::AppUnauthorized => {
                Err(anyhow!("it refused its token. Check MORATUS_APPS_KEY."))
            }
            Err(problem) => Err(anyhow!(
                "{} Check its `url` in MORATUS_APPS.",
                problem.message
            )),
        };
        Finding::new(format!("app {name}"), outcome)
    });
    findings.collect()
}

pub fn engines(settings: &Settings) -> Vec<Finding> {
    let findings = ENGINES.iter().filter_map(|engine| {
        let said = format!(
            "{} is set, and not tried, since a job is paid for",
            settings.text(engine.setting)?
        );
        Some(Finding::new(engine.tool.queue, Ok(said)))
    });
    findings.collect()
}

/// Services quote what they were sent.
pub fn without_secrets(text: &str, settings: &Settings) -> String {
    let mut secrets = Vec::new();
    for name in settings.names() {
        if name.ends_with("_KEY") || name.ends_with("_KEYS") {
            let parts = settings.list(name).flat_map(|part| part.split_once('='));
            let keys = settings
                .text(name)
                .into_iter()
                .chain(parts.map(|(_, key)| key));
            secrets.extend(keys.map(|key| key.trim().to_owned()));
        } else if let Some(url) = settings.text(name).and_then(|url| Url::parse(url).ok()) {
            secrets.extend(url.password().map(str::to_owned));
            secrets.extend(url.query_pairs().map(|(_, value)| value.into_owned()));
        }
    }
    secrets.retain(|secret| secret.len() >= MIN_HIDDEN_BYTES);
    secrets.sort_by_key(|secret| usize::MAX - secret.len());
    secrets.iter().fold(text.to_owned(), |text, secret| {
        text.replace(secret, "[hidden]")
    })
}
