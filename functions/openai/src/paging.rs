//! OpenAI's lists.

use std::num::NonZeroUsize;

use axum::Json;
use serde::Deserialize;
use serde_json::{Value, json};

const MAX_ITEMS: usize = 100;

#[derive(Deserialize)]
pub struct Paging {
    /// The id of the last item that the client has.
    pub after: Option<String>,
    limit: Option<NonZeroUsize>,
    #[serde(default)]
    pub order: Order,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    Asc,
    #[default]
    Desc,
}

impl Paging {
    pub fn limit(&self, default: usize) -> usize {
        self.limit.map_or(default, NonZeroUsize::get).min(MAX_ITEMS)
    }
}

pub fn page(data: Vec<Value>, has_more: bool) -> Json<Value> {
    let id = |item: Option<&Value>| item.map_or(json!(""), |it| it["id"].clone());
    let (first_id, last_id) = (id(data.first()), id(data.last()));
    Json(
        json!({"object": "list", "data": data, "first_id": first_id, "last_id": last_id, "has_more": has_more}),
    )
}
