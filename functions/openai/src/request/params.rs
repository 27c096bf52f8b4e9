//! Takes a request's parameters one by one, so that any which is left can be refused by name.

use moratus_core::text::shorten;
use moratus_http::ApiError;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::invalid;

pub struct Params {
    json: Map<String, Value>,
    /// Empty for the body itself.
    pub path: String,
}

impl Params {
    /// A null counts as left out.
    pub fn new(value: Value, path: String) -> Result<Params, ApiError> {
        let Value::Object(mut json) = value else {
            return Err(invalid(&path, "must be an object"));
        };
        json.retain(|_, value| !value.is_null());
        Ok(Params { json, path })
    }

    /// The objects of the list at `path`.
    pub fn each(list: Vec<Value>, path: &str) -> Result<Vec<Params>, ApiError> {
        let items = list.into_iter().enumerate();
        items
            .map(|(index, it)| Params::new(it, format!("{path}[{index}]")))
            .collect()
    }

    pub fn path_of(&self, name: &str) -> String {
        match self.path.as_str() {
            "" => name.to_owned(),
            path => format!("{path}.{name}"),
        }
    }

    pub fn refusal(&self, name: &str, rule: impl Into<String>) -> ApiError {
        invalid(&self.path_of(name), rule)
    }

    pub fn peek(&self, name: &str) -> Option<&Value> {
        self.json.get(name)
    }

    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>, ApiError> {
        let value = self.json.shift_remove(name).map(serde_json::from_value);
        value.transpose().map_err(|error| {
            self.refusal(
                name,
                format!("is not valid: {}", shorten(&error.to_string(), 200)),
            )
        })
    }

    pub fn need<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, ApiError> {
        self.take(name)?
            .ok_or_else(|| self.refusal(name, "is required"))
    }

    pub fn object(&mut self, name: &str) -> Result<Option<Params>, ApiError> {
        let value = self.json.shift_remove(name);
        value
            .map(|it| Params::new(it, self.path_of(name)))
            .transpose()
    }

    /// Chat Completions nests under `name` what Responses has beside `type`.
    pub fn unnested(mut self, name: &str) -> Result<Params, ApiError> {
        Ok(self.object(name)?.unwrap_or(self))
    }

    pub fn objects(&mut self, name: &str) -> Result<Vec<Params>, ApiError> {
        Params::each(self.take(name)?.unwrap_or_default(), &self.path_of(name))
    }

    pub fn ignore(&mut self, names: &[&str]) {
        self.json.retain(|name, _| !names.contains(&name.as_str()));
    }

    /// For a parameter that is of no effect at these values, and cannot be honoured at others.
    pub fn only(&mut self, name: &str, harmless: &[Value]) -> Result<(), ApiError> {
        match self.json.shift_remove(name) {
            Some(value) if !harmless.contains(&value) => Err(self.refusal(
                name,
                format!("is not supported, other than as {}", harmless[0]),
            )),
            _ => Ok(()),
        }
    }

    pub fn finish(self) -> Result<(), ApiError> {
        match self.json.keys().next() {
            Some(name) => Err(self.refusal(name, "is not supported by this server")),
            None => Ok(()),
        }
    }
}
