//! The `after` and `limit` of every list.

use std::fmt::Display;
use std::num::NonZeroUsize;

use axum::Json;
use moratus_core::time::Time;
use moratus_http::ApiError;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT_ITEMS: usize = 20;
const MAX_ITEMS: usize = 100;
/// A page ends early at this size, well inside Lambda's 6 MB and kind to a phone.
const PAGE_BYTES: usize = 1 << 20;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "{T}List")]
pub struct List<T> {
    items: Vec<T>,
    /// The `after` of the next page, or null on the last.
    next: Option<String>,
}

#[derive(Deserialize)]
pub struct Paging {
    after: Option<String>,
    limit: Option<NonZeroUsize>,
}

impl Paging {
    pub fn limit(&self) -> usize {
        self.limit
            .map_or(DEFAULT_ITEMS, NonZeroUsize::get)
            .min(MAX_ITEMS)
    }

    pub fn after<T>(&self, read: impl Fn(&str) -> Option<T>) -> Result<Option<T>, ApiError> {
        let invalid = || ApiError::invalid("`after` must be the `next` of an earlier page.");
        let cursor = self.after.as_deref().filter(|cursor| !cursor.is_empty());
        cursor
            .map(|cursor| read(cursor).ok_or_else(invalid))
            .transpose()
    }

    /// For a list that is ordered by time: the time and id of the last item that was sent.
    pub fn after_time<Id>(
        &self,
        read_id: impl Fn(&str) -> Option<Id>,
    ) -> Result<Option<(Time, Id)>, ApiError> {
        self.after(|cursor| {
            let (time, id) = cursor.split_once('-')?;
            Some((Time(time.parse().ok()?), read_id(id)?))
        })
    }

    /// Of a whole list, in the order of its names.
    pub fn page_by_name<T: Serialize>(
        &self,
        all: impl Iterator<Item = T>,
        name: fn(&T) -> &String,
    ) -> Json<List<T>> {
        let rest = Vec::from_iter(all.filter(|it| Some(name(it)) > self.after.as_ref()));
        let count = rest.len();
        let items = Vec::from_iter(rest.into_iter().take(self.limit()).take_while(fits()));
        let next = items
            .last()
            .filter(|_| items.len() < count)
            .map(|it| name(it).clone());
        page(items, next)
    }

    /// `found` has one more than the limit if there is a next page.
    pub fn page_by_time<T, View, Id: Display>(
        &self,
        found: &[T],
        view: fn(&T) -> View,
        place: fn(&T) -> (Time, &Id),
    ) -> Json<List<View>> {
        let (items, more) = found.split_at(self.limit().min(found.len()));
        let last = items.last().filter(|_| !more.is_empty());
        let next = last.map(place).map(|(time, id)| time_cursor(time, id));
        page(items.iter().map(view).collect(), next)
    }
}

pub fn time_cursor(time: Time, id: &impl Display) -> String {
    format!("{}-{id}", time.0)
}

pub fn page<T>(items: Vec<T>, next: Option<String>) -> Json<List<T>> {
    Json(List { items, next })
}

/// Given a page's items in turn, says whether each still fits. The first always does.
pub fn fits<T: Serialize>() -> impl FnMut(&T) -> bool {
    let mut bytes = 0;
    move |item| {
        let is_first = bytes == 0;
        bytes += serde_json::to_vec(item).map_or(0, |json| json.len());
        is_first || bytes <= PAGE_BYTES
    }
}
