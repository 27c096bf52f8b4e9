//! The export of the largest batch, with a file for each item, when every AWS call is slow.
//! The items' results are stored directly, since only the export is timed.

use std::time::{Duration, Instant};

use futures::{StreamExt, stream};
use moratus_batches::{Batch, Batches, ItemResult, MAX_ITEMS};
use moratus_core::decide::{self, Prompt};
use moratus_core::event::Status;
use moratus_core::ids::{BatchId, Owner};
use moratus_core::message::Outgoing;
use moratus_core::options::{Options, Origin};
use moratus_core::output::File;
use moratus_store::{Services, clock};
use moratus_tests::aws::Fault;
use moratus_tests::batches::numbered;
use moratus_tests::client::text;
use moratus_tests::world::setup;
use serde_json::json;

const DELAY_MILLIS: u64 = 50;
const FILE_BYTES: usize = 20_000;
const LIMIT: Duration = Duration::from_secs(900);

#[tokio::main]
pub async fn run() {
    let world = setup()
        .set("MORATUS_LEASE_SECONDS", "900")
        .start_without_script()
        .await;
    world
        .aws
        .plan(|call| (call.operation == "SendMessage").then_some(Fault::Dropped));
    let started = world
        .start_batch(json!({"items": numbered(MAX_ITEMS)}))
        .await;
    let (services, id) = (
        world.services(),
        BatchId::parse(&Owner::of_key("first"), text(&started["id"])).unwrap(),
    );
    let batches = Batches::new(&services);
    let mut held = batches.hold(&id).await.unwrap().unwrap();
    let items =
        stream::iter(0..held.batch.slots).map(|slot| store_item(&services, &held.batch, slot));
    items.buffer_unordered(16).count().await;
    batches
        .change(&mut held, |it| {
            (it.next, it.counts.completed) = (it.slots, it.slots)
        })
        .await
        .unwrap();

    world.aws.take();
    world
        .aws
        .plan(|call| (call.function == "batch").then_some(Fault::Slow(DELAY_MILLIS)));
    let (began, mut workbook_after) = (Instant::now(), None);
    services
        .queues
        .send_one(Outgoing::whole_batch(&id))
        .await
        .unwrap();
    let batch = loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let batch = world.batch_now(&started).await;
        workbook_after = workbook_after.or(batch["results"]["workbook"]
            .is_object()
            .then(|| began.elapsed()));
        if batch["status"] != "running" {
            break batch;
        }
    };
    let (took, calls) = (
        began.elapsed(),
        world
            .aws
            .take()
            .iter()
            .filter(|it| it.function == "batch")
            .count(),
    );
    assert!(
        batch["results"]["archive"]["size"].as_u64() > Some((MAX_ITEMS * FILE_BYTES) as u64),
        "{batch}"
    );
    println!(
        "{MAX_ITEMS} items with a file each, with {DELAY_MILLIS} ms added to each of {calls} AWS calls: the workbook after {:.0?}, all after {took:.0?}, which is {:.2} of a function's limit and {:.2} of those calls' delays in a row",
        workbook_after.unwrap(),
        took.as_secs_f64() / LIMIT.as_secs_f64(),
        took.as_millis() as f64 / (calls as u64 * DELAY_MILLIS) as f64,
    );
}

async fn store_item(services: &Services, batch: &Batch, slot: u32) {
    let (run, origin) = (
        batch.run_of(slot),
        Origin::Batch {
            id: batch.id.clone(),
            slot,
        },
    );
    let key = services
        .bucket
        .put(&run.chat, vec![7; FILE_BYTES].into())
        .await
        .unwrap();
    let opening = decide::open(
        run,
        Options {
            origin,
            ..Options::default()
        },
        &Prompt::Input("Item".into()),
        clock::now(),
    );
    services
        .store
        .start_item(opening, "Item".into())
        .await
        .unwrap();
    let file = File {
        name: "Brief.docx".into(),
        size: FILE_BYTES as u64,
        ..File::default()
    };
    let result = ItemResult {
        text: Some("An answer. ".repeat(50)),
        files: vec![(file, key)],
        ..ItemResult::bare(Status::Completed, None)
    };
    Batches::new(services)
        .keep_result(&batch.id, slot, &result)
        .await
        .unwrap();
}
