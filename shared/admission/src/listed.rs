//! A batch's items, given as JSON.

use std::collections::HashSet;

use moratus_batches::{Item, MAX_ITEMS};
use moratus_core::problem::Detail;
use moratus_http::ApiError;
use moratus_sheet::{MAX_ID_CHARS, MAX_INPUT_BYTES, Sheet};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

const MAX_PROBLEMS: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Listed {
    /// Its place, from 1, by default.
    #[serde(default)]
    #[schemars(extend("type" = ["string", "number", "null"]))]
    id: Value,
    #[schemars(length(min = 1))]
    input: String,
}

pub fn sheet(listed: Vec<Listed>) -> Result<Sheet, ApiError> {
    if !(1..=MAX_ITEMS).contains(&listed.len()) {
        let rule = format!("must have 1 to {MAX_ITEMS} items");
        return Err(ApiError::invalid_fields(vec![Detail::new("/items", rule)]));
    }
    let (mut items, mut ids, mut problems) = (Vec::new(), HashSet::new(), Vec::new());
    for (index, Listed { id, input }) in listed.into_iter().enumerate() {
        let mut refuse = |field, rule: String| {
            problems.push(Detail::new(format!("/items/{index}/{field}"), rule))
        };
        let id = match id {
            Value::Null => (index + 1).to_string(),
            Value::Number(number) => number.to_string(),
            Value::String(id) => id,
            _ => String::new(),
        };
        if !(1..=MAX_ID_CHARS).contains(&id.chars().count()) {
            refuse(
                "id",
                format!("must be a string of 1 to {MAX_ID_CHARS} characters"),
            );
        } else if !ids.insert(id.clone()) {
            refuse("id", "is that of an earlier item".to_owned());
        }
        if input.trim().is_empty() || input.len() > MAX_INPUT_BYTES {
            refuse(
                "input",
                format!("must have 1 to {MAX_INPUT_BYTES} bytes, and not be blank"),
            );
        }
        items.push(Item {
            cells: vec![id.clone(), input.clone()],
            id,
            input,
            ..Item::default()
        });
    }
    if !problems.is_empty() {
        problems.truncate(MAX_PROBLEMS);
        return Err(ApiError::invalid_fields(problems));
    }
    let columns = vec!["id".to_owned(), "input".to_owned()];
    Ok(Sheet {
        columns,
        items,
        warnings: Vec::new(),
    })
}
