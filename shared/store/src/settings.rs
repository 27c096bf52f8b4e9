//! The operator's settings. Every error names the setting that caused it.

use std::collections::HashMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use url::Url;

use crate::DAY;

#[derive(Clone, Default, PartialEq)]
pub struct Settings(HashMap<String, String>);

impl Settings {
    pub fn from_environment() -> Settings {
        let variables = std::env::vars_os().map(|(name, value)| {
            let text = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
            (text(name), text(value))
        });
        Settings(
            variables
                .filter(|(name, _)| name.starts_with("MORATUS_"))
                .collect(),
        )
    }

    pub fn set(&mut self, name: impl Into<String>, value: impl Into<String>) {
        self.0.insert(name.into(), value.into());
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// An empty value counts as unset, which is how a template leaves a parameter out.
    pub fn text(&self, name: &str) -> Option<&str> {
        let value = self.0.get(name)?.trim();
        (!value.is_empty()).then_some(value)
    }

    /// The parts of a comma-separated value.
    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        let parts = self.text(name).unwrap_or_default().split(',');
        parts.map(str::trim).filter(|part| !part.is_empty())
    }

    pub fn required(&self, name: &str) -> Result<&str> {
        self.text(name)
            .with_context(|| format!("{name} is not set"))
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let value = self.text(name).map(str::parse).transpose();
        value.map_err(|error| anyhow!("{name} is not valid: {error}"))
    }

    pub fn number(&self, name: &str, default: u64, range: RangeInclusive<u64>) -> Result<u64> {
        match self.text(name).map(str::parse) {
            None => Ok(default),
            Some(Ok(number)) if range.contains(&number) => Ok(number),
            Some(_) => {
                let (least, most) = range.into_inner();
                bail!("{name} must be a whole number from {least} to {most}")
            }
        }
    }

    pub fn limit(&self, name: &str, default: u64) -> Result<u64> {
        self.number(name, default, 1..=1_000_000_000_000)
    }

    /// How long a call waits for approval.
    pub fn approval_wait(&self) -> Result<Duration> {
        let day = DAY.as_secs();
        let seconds = self.number("MORATUS_APPROVAL_SECONDS", 7 * day, 1..=90 * day)?;
        Ok(Duration::from_secs(seconds))
    }

    /// How long a step waits for a model that is rate-limited or down.
    pub fn patience(&self) -> Result<Duration> {
        let seconds = self.number("MORATUS_WAIT_SECONDS", 180, 0..=3600)?;
        Ok(Duration::from_secs(seconds))
    }

    /// A service's base address, with `path` added to it.
    pub fn endpoint(&self, name: &str, path: &str) -> Result<Option<Url>> {
        let Some(base) = self.text(name) else {
            return Ok(None);
        };
        let mut url = Url::parse(base)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .with_context(|| format!("{name} must be an http or https address"))?;
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        Ok(Some(url))
    }

    /// A key, or another value that is sent in a header.
    pub fn key(&self, name: &str) -> Result<Option<String>> {
        match self.text(name) {
            Some(key) if !key.bytes().all(|byte| byte.is_ascii_graphic()) => {
                bail!("{name} must consist of visible ASCII characters")
            }
            key => Ok(key.map(str::to_owned)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(value: &str) -> Settings {
        let mut settings = Settings::default();
        settings.set("MORATUS_X", value);
        settings
    }

    #[test]
    fn a_bad_value_names_its_setting() {
        let errors = [
            with("1").number("MORATUS_X", 30, 2..=60).unwrap_err(),
            with("ten").number("MORATUS_X", 30, 2..=60).unwrap_err(),
            with("localhost:80").endpoint("MORATUS_X", "a").unwrap_err(),
            with("a\nb").key("MORATUS_X").unwrap_err(),
            with(" ").required("MORATUS_X").unwrap_err(),
        ];
        for error in errors {
            assert!(error.to_string().starts_with("MORATUS_X "), "{error}");
        }
    }

    #[test]
    fn an_endpoint_keeps_the_base_path_and_query() {
        for base in ["http://h/v1?v=2", "http://h/v1/?v=2"] {
            let url = with(base).endpoint("MORATUS_X", "chat/completions");
            assert_eq!(
                url.unwrap().unwrap().as_str(),
                "http://h/v1/chat/completions?v=2"
            );
        }
    }
}
