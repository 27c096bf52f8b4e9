//! `fields`: the shape of a result, for people who do not write JSON Schema.

use std::collections::HashSet;

use moratus_core::options::QUOTES;
use moratus_http::ApiError;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

const MAX_FIELDS: usize = 100;
const MAX_NAME_CHARS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Field {
    /// Its key in `output`, and its column's title.
    #[schemars(length(min = 1, max = MAX_NAME_CHARS))]
    name: String,
    #[serde(default, rename = "type")]
    kind: Kind,
    description: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Kind {
    #[default]
    Text,
    Number,
    Date,
    Boolean,
}

pub fn schema(fields: Vec<Field>) -> Result<Value, ApiError> {
    if !(1..=MAX_FIELDS).contains(&fields.len()) {
        return Err(ApiError::invalid_field(
            "/fields",
            format!("must have 1 to {MAX_FIELDS} fields"),
        ));
    }
    let (mut properties, mut names) = (Map::new(), HashSet::from([QUOTES.to_owned()]));
    for (
        index,
        Field {
            name,
            kind,
            description,
        },
    ) in fields.into_iter().enumerate()
    {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count())
            || !names.insert(name.to_lowercase())
        {
            let rule =
                format!("must have 1 to {MAX_NAME_CHARS} characters, and be no other field's");
            return Err(ApiError::invalid_field(
                &format!("/fields/{index}/name"),
                rule,
            ));
        }
        let mut property = match kind {
            Kind::Text => json!({"type": "string"}),
            Kind::Number => json!({"type": "number"}),
            Kind::Date => json!({"type": "string", "format": "date"}),
            Kind::Boolean => json!({"type": "boolean"}),
        };
        if let Some(description) = description.filter(|it| !it.trim().is_empty()) {
            property["description"] = description.into();
        }
        properties.insert(name.to_owned(), property);
    }
    let required = Vec::from_iter(properties.keys().cloned());
    Ok(
        json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
    )
}
