//! Batches.

mod crashes;
mod intake;
mod pace;
mod reruns;
mod results;
mod schedules;
mod starting;
mod truth;

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use moratus_tests::batches::{counts, echo, numbered, route};
use moratus_tests::client::{each, eventually, list, send, text};
use moratus_tests::world::{Setup, World, setup};
use reqwest::Method;
use serde_json::{Value, json};

/// No sweep comes to its help, so the batch's own messages must carry it.
fn unswept() -> Setup {
    setup().set("MORATUS_LEASE_SECONDS", "900")
}

async fn object(world: &World, key: &str) -> Vec<u8> {
    let bucket = world.services().bucket;
    eventually(key, async || bucket.size_of(key).await.unwrap().is_some()).await;
    bucket
        .stream(key)
        .await
        .unwrap()
        .collect()
        .await
        .unwrap()
        .to_vec()
}

/// Each sheet's name and rows.
async fn sheets(world: &World, batch: &Value) -> Vec<(String, Vec<Vec<Data>>)> {
    let mut workbook = Xlsx::new(Cursor::new(world.result(batch, "workbook").await)).unwrap();
    let sheets = workbook.worksheets().into_iter();
    sheets
        .map(|(name, cells)| (name, cells.rows().map(<[Data]>::to_vec).collect()))
        .collect()
}

fn line(row: &[Data]) -> String {
    Vec::from_iter(row.iter().map(Data::to_string)).join("|")
}

fn companies(numbers: impl IntoIterator<Item = u32>) -> Value {
    let items = numbers
        .into_iter()
        .map(|n| json!({"input": format!("Company {n}")}));
    json!({"items": Value::from_iter(items), "fields": moratus_tests::companies::fields()})
}
