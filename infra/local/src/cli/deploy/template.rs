//! What CloudFormation and Lambda would refuse, or SAM ignore, of `template.yaml`'s parameters.

use std::fs;

use anyhow::{Context, Result, bail, ensure};
use regex_lite::Regex;
use serde_json::{Map, Value};

use crate::account::Pairs;

pub const FILE: &str = "template.yaml";
const MAX_ENVIRONMENT_BYTES: usize = 4096;
/// Beside the stack's name, in the longest queue's URL or secret's ARN.
const MAX_GENERATED_BYTES: usize = 100;

/// The parser drops CloudFormation's tags, so `!Ref Model` reads `Model`.
pub struct Template(Value);

impl Template {
    pub fn read() -> Result<Template> {
        let text = fs::read_to_string(FILE).ok();
        let text =
            text.context("template.yaml is not here: run this at the root of Moratus's source")?;
        Ok(Template(
            serde_saphyr::from_str(&text).context("template.yaml cannot be read")?,
        ))
    }

    pub fn defaults(&self) -> Pairs {
        let parameters = fields(&self.0["Parameters"]);
        parameters
            .map(|(name, rules)| (name.clone(), as_text(&rules["Default"])))
            .collect()
    }

    /// A complaint never quotes the value, which may be a key given by mistake.
    pub fn check(&self, name: &str, value: &str) -> Result<()> {
        let Some(rules) = self.0["Parameters"].get(name) else {
            bail!(
                "{name} is not a parameter of {FILE}: {}",
                self.suggestion(name)
            );
        };
        if let Some(allowed) = rules["AllowedValues"].as_array() {
            let is_allowed = allowed.iter().any(|it| as_text(it) == value);
            ensure!(
                is_allowed,
                "{name} must be one of {}",
                rules["AllowedValues"]
            );
        }
        if let Some(pattern) = rules["AllowedPattern"].as_str() {
            let rule = match rules["ConstraintDescription"].as_str() {
                Some(rule) => rule.to_owned(),
                None if pattern == "[0-9]*" => "must be a whole number, in digits alone".to_owned(),
                None => format!("must match {pattern}"),
            };
            ensure!(
                Regex::new(&format!("^(?:{pattern})$"))?.is_match(value),
                "{name} {rule}"
            );
        }
        if let Some(least) = rules["MinValue"].as_u64() {
            let most = rules["MaxValue"].as_u64().unwrap_or(1_000_000_000_000);
            ensure!(
                value
                    .parse()
                    .is_ok_and(|number| (least..=most).contains(&number)),
                "{name} must be a whole number from {least} to {most}"
            );
        }
        Ok(())
    }

    fn suggestion(&self, name: &str) -> String {
        let plain = name
            .to_lowercase()
            .replace("moratus", "")
            .replace(['_', '-'], "");
        let known = fields(&self.0["Parameters"]).map(|(known, _)| known);
        let scored =
            known.map(|known| (strsim::jaro_winkler(&plain, &known.to_lowercase()), known));
        match scored.max_by(|one, other| one.0.total_cmp(&other.0)) {
            Some((0.8.., nearest)) => format!("did you mean {nearest}?"),
            _ => "see its `Parameters`".to_owned(),
        }
    }

    pub fn check_environments(&self, parameters: &Pairs, stack: &str) -> Result<()> {
        let generated = "x".repeat(MAX_GENERATED_BYTES + stack.len());
        for (function, resource) in fields(&self.0["Resources"]) {
            let places = [&self.0["Globals"]["Function"], &resource["Properties"]];
            let variables = places.map(|place| fields(&place["Environment"]["Variables"]));
            let variables = Vec::from_iter(variables.into_iter().flatten());
            let value_of = |source: &Value| parameters.get(source.as_str()?);
            // Lambda measures them as JSON.
            let whole = Map::from_iter(variables.iter().map(|(name, source)| {
                (
                    (*name).clone(),
                    value_of(source).unwrap_or(&generated).as_str().into(),
                )
            }));
            let excess = Value::from(whole)
                .to_string()
                .len()
                .saturating_sub(MAX_ENVIRONMENT_BYTES);
            let sources = variables.iter().map(|(_, source)| *source);
            let longest = sources.max_by_key(|source| value_of(source).map(String::len));
            if let Some(longest) =
                longest.filter(|_| excess > 0 && resource["Type"] == "AWS::Serverless::Function")
            {
                bail!(
                    "the settings of {function} do not fit in Lambda's 4 KB: shorten {} by {excess} bytes",
                    as_text(longest)
                );
            }
        }
        Ok(())
    }
}

fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn as_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
