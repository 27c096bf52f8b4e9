use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use moratus_store::{DAY, clock};
use moratus_tests::aws::Fault;
use moratus_tests::client::{outcomes, try_send};
use moratus_tests::files::asking;
use moratus_tests::model::say;
use moratus_tests::world::{World, setup};
use reqwest::Method;
use serde_json::json;

use super::is_stored;

const FILE: &str = "Name,Pay\nzq-secret,10\nother,20\n";

/// Crashes a function after its write of this number. Tells whether it came to that.
fn crash_after(world: &World, function: &'static str, mut writes: usize) -> Arc<AtomicBool> {
    let crashed = Arc::<AtomicBool>::default();
    let told = crashed.clone();
    world.aws.plan(move |call| {
        let is_counted = call.function == function && call.is_write() && writes > 0;
        writes -= usize::from(is_counted);
        (is_counted && writes == 0 && !told.swap(true, Ordering::SeqCst))
            .then_some(Fault::CrashAfter)
    });
    crashed
}

async fn erase(world: &World) {
    world.aws.plan(|_| None);
    world.delete("/v1/me").await.expect(204);
    for _ in 0..2 {
        world.sweep().sweep(clock::now() + DAY).await.unwrap();
    }
    assert!(
        !is_stored(world, "zq-").await && !world.table().await.concat().contains("file_upload_")
    );
    assert_eq!(world.get("/v1/me").await.json["usage"]["upload_bytes"], 0);
}

#[tokio::test]
async fn a_crash_at_any_write_of_an_upload_leaves_nothing_after_erasure() {
    let world = setup().start(|_| say("Read.")).await;
    for writes in 1.. {
        let crashed = crash_after(&world, "api", writes);
        try_send(world.form("zq-name.csv", FILE)).await.ok();
        let announce = world.request(Method::POST, "/v1/files");
        if let Ok(reply) =
            try_send(announce.json(&json!({"name": "zq-name.csv", "size": FILE.len()}))).await
        {
            world.put(&reply.json, FILE).await;
            let start = world
                .request(Method::POST, "/v1/runs")
                .json(&asking("Read", &[&reply.json]));
            try_send(start).await.ok();
        }
        if !crashed.load(Ordering::SeqCst) {
            assert!(writes > 8 && is_stored(&world, "zq-secret").await);
            break;
        }
    }
    erase(&world).await;
}

#[tokio::test]
async fn a_crash_at_any_write_of_a_read_is_made_good_and_leaves_nothing_after_erasure() {
    let world = setup().short_lease().start(|_| say("Read.")).await;
    for writes in 1.. {
        let crashed = crash_after(&world, "read-webpage", writes);
        let run = world
            .run(asking("Read", &[&world.file("zq-name.csv", FILE).await]))
            .await;
        assert_eq!(outcomes(&run), ["done"]);
        if !crashed.load(Ordering::SeqCst) {
            assert!(writes > 4);
            break;
        }
    }
    erase(&world).await;
}

#[tokio::test]
async fn bytes_that_arrive_after_erasure_are_removed_too_even_after_a_restart() {
    let world = setup().start_without_script().await;
    let mut file = world.announce("a.csv", FILE.len()).await.expect(201);
    world.delete("/v1/me").await.expect(204);
    let (old, mut again) = (world.base.clone(), setup());
    again.data = Some(world.stop());
    let world = again.start_without_script().await;
    file["upload_url"] = file["upload_url"]
        .as_str()
        .unwrap()
        .replace(&old, &world.base)
        .into();
    assert_eq!(world.put(&file, FILE).await, 200);
    erase(&world).await;
}
