//! The deployment's models by name, and which takes over from which.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use moratus_core::fact::ModelUsed;
use moratus_core::options::DEFAULT;
use moratus_core::price::Price;
use moratus_core::run::Run;
use moratus_store::Settings;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::provider::Model;

const MAX_NAME_BYTES: usize = 64;
/// What Claude charges to write a token to its five-minute cache, as a multiple of the input's price.
const CLAUDE_CACHE_WRITE: f64 = 1.25;

/// One entry of `MORATUS_MODELS`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    model: Option<String>,
    url: Option<String>,
    context: Option<u64>,
    options: Option<Map<String, Value>>,
    vision: Option<bool>,
    fallback: Option<String>,
    price: Option<Dollars>,
}

/// For a million tokens.
#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
struct Dollars {
    input: f64,
    cached_input: Option<f64>,
    cache_write: Option<f64>,
    output: f64,
}

/// One model, described by the settings that a deployment with only that one would have.
pub struct NamedModel {
    pub name: String,
    pub settings: Settings,
    /// Whether it is the one of `MORATUS_MODEL`.
    is_own: bool,
    fallback: Option<String>,
    price: Option<Price>,
}

impl NamedModel {
    /// `default` is always the first.
    pub fn all(settings: &Settings) -> Result<Vec<NamedModel>> {
        let json = settings.text("MORATUS_MODELS").unwrap_or("{}");
        let mut entries: BTreeMap<String, Entry> = serde_json::from_str(json).map_err(|error| {
            anyhow!(
                r#"MORATUS_MODELS must be JSON such as {{"strong": {{"model": "PROVIDER/MODEL"}}}}, with `url`, `context`, `options`, `vision`, `fallback` and `price` if needed, and `input` and `output` in a price; see line {}, column {}"#,
                error.line(),
                error.column()
            )
        })?;
        let default = (
            DEFAULT.to_owned(),
            entries.remove(DEFAULT).unwrap_or_default(),
        );
        let all = [default].into_iter().chain(entries);
        let mut all: Vec<NamedModel> = all
            .map(|(name, entry)| NamedModel::of(name, entry, settings))
            .collect::<Result<_>>()?;
        for pair in settings.list("MORATUS_MODELS_KEY") {
            let found = pair.split_once('=').and_then(|(name, key)| {
                Some((all.iter_mut().find(|it| it.name == name.trim())?, key))
            });
            let (model, key) = found.context(
                "MORATUS_MODELS_KEY must list `name=key` pairs for models of MORATUS_MODELS",
            )?;
            model.settings.set("MORATUS_MODEL_KEY", key);
        }
        for NamedModel { name, fallback, .. } in &all {
            let is_other = |it: &String| it != name && all.iter().any(|other| other.name == *it);
            ensure!(
                fallback.as_ref().is_none_or(is_other),
                "MORATUS_MODELS: the `fallback` of {name} must name another of the models"
            );
        }
        Ok(all)
    }

    fn of(name: String, entry: Entry, settings: &Settings) -> Result<NamedModel> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "._:/-".contains(c);
        ensure!(
            (1..=MAX_NAME_BYTES).contains(&name.len()) && name.chars().all(is_plain),
            "MORATUS_MODELS: the name {name:?} must have 1 to {MAX_NAME_BYTES} letters, digits or `._:/-`"
        );
        // An entry for another model or address gets nothing of `MORATUS_MODEL`'s, least of all its key.
        let agrees = |given: &Option<String>, setting| {
            given.is_none() || given.as_deref() == settings.text(setting)
        };
        let is_own = name == DEFAULT
            && agrees(&entry.model, "MORATUS_MODEL")
            && agrees(&entry.url, "MORATUS_MODEL_URL");
        ensure!(
            is_own || entry.model.as_ref().is_some_and(|it| !it.trim().is_empty()),
            "MORATUS_MODELS: {name} needs a `model`"
        );
        let mut settings = settings.clone();
        for (setting, value) in [
            ("MORATUS_MODEL", entry.model),
            ("MORATUS_MODEL_URL", entry.url),
            ("MORATUS_MODEL_KEY", None),
            (
                "MORATUS_MODEL_CONTEXT",
                entry.context.map(|it| it.to_string()),
            ),
            (
                "MORATUS_MODEL_OPTIONS",
                entry.options.map(|it| Value::from(it).to_string()),
            ),
            (
                "MORATUS_MODEL_VISION",
                entry.vision.map(|it| it.to_string()),
            ),
        ] {
            if value.is_some() || !is_own {
                settings.set(setting, value.unwrap_or_default());
            }
        }
        let is_claude = settings
            .text("MORATUS_MODEL")
            .is_some_and(|it| it.contains("claude"));
        let premium = if is_claude { CLAUDE_CACHE_WRITE } else { 1.0 };
        let dollars = entry.price.map(|it| {
            let cache_write = it.cache_write.unwrap_or(it.input * premium);
            [
                it.input,
                it.cached_input.unwrap_or(it.input),
                cache_write,
                it.output,
            ]
        });
        ensure!(
            dollars.iter().flatten().all(|it| *it >= 0.0),
            "MORATUS_MODELS: the `price` of {name} must not be negative"
        );
        Ok(NamedModel {
            name,
            settings,
            is_own,
            fallback: entry.fallback,
            price: dollars.map(Price::per_million),
        })
    }

    /// A provider's message names the settings of a lone model, and this puts the right ones there.
    pub fn reword(&self, message: &str) -> String {
        if self.is_own {
            return message.to_owned();
        }
        let field = |field: &str| format!("`{}.{field}` of the setting MORATUS_MODELS", self.name);
        let mut parts = message.split("MORATUS_MODEL");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |said, part| {
            let (suffix, rest) = part.split_at(
                part.find(|c: char| c != '_' && !c.is_ascii_uppercase())
                    .unwrap_or(part.len()),
            );
            let setting = match suffix {
                "" => field("model"),
                "_KEY" => format!("the key of {} in MORATUS_MODELS_KEY", self.name),
                other => field(&other[1..].to_lowercase()),
            };
            format!("{said}{setting}{rest}")
        })
    }
}

pub struct Models(BTreeMap<String, (NamedModel, Model)>);

impl Models {
    pub fn from_settings(settings: &Settings) -> Result<Models> {
        let mut models = BTreeMap::new();
        for named in NamedModel::all(settings)? {
            let model = Model::from_settings(&named.settings);
            let model = model.map_err(|error| anyhow!(named.reword(&format!("{error:#}"))))?;
            if let Some(model) = model {
                let used = ModelUsed {
                    name: named.name.clone(),
                    price: named.price,
                };
                models.insert(named.name.clone(), (named, Model { used, ..model }));
            }
        }
        Ok(Models(models))
    }

    /// The run's model and its fallbacks, each once, with the one that last answered at the front.
    pub fn chain(&self, run: &Run) -> Vec<&(NamedModel, Model)> {
        let (name, first) = (
            run.options.model_name(),
            run.answered_by.as_ref().map(|it| &*it.name),
        );
        let (mut chain, mut next) = (Vec::<&(NamedModel, Model)>::new(), self.0.get(name));
        while let Some(model) = next.filter(|it| chain.iter().all(|seen| seen.0.name != it.0.name))
        {
            chain.push(model);
            next = model.0.fallback.as_ref().and_then(|it| self.0.get(it));
        }
        chain.sort_by_key(|it| Some(&*it.0.name) != first);
        chain
    }
}
