//! Batches.

mod crashes;
mod intake;
mod pace;
mod results;
mod starting;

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
