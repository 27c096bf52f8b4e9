//! Schedules.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use moratus_batches::Batches;
use moratus_core::ids::Owner;
use moratus_store::{DAY, clock};
use moratus_tests::aws::Fault;
use moratus_tests::model::say;

use super::*;

const WEEKLY: &str = "/v1/schedules/weekly";

/// Three days off, so that it never falls due during a test. Day 0 was a Thursday.
static CRON: LazyLock<String> = LazyLock::new(|| {
    let day = clock::now().seconds() / DAY.as_secs() + 3;
    let names = ["THU", "FRI", "SAT", "SUN", "MON", "TUE", "WED"];
    format!("0 7 * * {}", names[(day % 7) as usize])
});

fn weekly(batch: &Value) -> Value {
    json!({"batch_id": batch["id"], "cron": *CRON, "timezone": "Europe/Istanbul"})
}

/// As if nothing had run for so many days.
async fn make_due(world: &World, days: u32) {
    let (batches, due) = (Batches::new(&world.services()), clock::now() - DAY * days);
    let change = |all: &mut std::collections::BTreeMap<_, moratus_batches::Schedule>| {
        all.values_mut().for_each(|it| it.next_at = due)
    };
    batches
        .change_schedules(&Owner::of_key("first"), change)
        .await
        .unwrap();
}

async fn fired(world: &World, after: &Value) -> Value {
    eventually("it fires", async || {
        world.sweep().sweep(clock::now()).await.unwrap();
        world.get(WEEKLY).await.json["latest_batch_id"] != after["id"]
    })
    .await;
    json!({"id": world.get(WEEKLY).await.json["latest_batch_id"]})
}

async fn batch_count(world: &World) -> usize {
    list(&world.get("/v1/batches").await.json["items"]).len()
}

#[tokio::test]
async fn a_missed_repeated_or_broken_firing_starts_one_batch() {
    let world = unswept().start(echo).await;
    let mut last = world.batch(json!({"items": numbered(2)})).await;
    let made = world.put_json(WEEKLY, weekly(&last)).await.expect(200);
    assert!(text(&made["next_at"]).contains("T04:00:00"), "{made}");
    for (round, fault) in (2..).zip([Fault::Doubled, Fault::CrashBefore, Fault::ReplyLost]) {
        make_due(&world, 30).await;
        let mut is_broken = false;
        world.aws.plan(move |call| match call.function {
            "sweep" if call.operation == "SendMessage" => Some(Fault::Doubled),
            "intake" if call.operation == "PutItem" && !std::mem::replace(&mut is_broken, true) => {
                Some(fault)
            }
            _ => None,
        });
        let batch = world.ended(&fired(&world, &last).await).await;
        assert_eq!(
            (&batch["previous_id"], counts(&batch)),
            (&last["id"], [2, 2, 0, 0])
        );
        assert_eq!(
            (
                batch_count(&world).await,
                &world.get(WEEKLY).await.json["next_at"]
            ),
            (round, &made["next_at"])
        );
        last = batch;
    }
    assert_eq!(
        world
            .put_json(WEEKLY, weekly(&json!({"id": made["batch_id"]})))
            .await
            .expect(200)["latest_batch_id"],
        last["id"]
    );
}

#[tokio::test]
async fn it_waits_for_its_last_batch_which_retention_spares_and_says_when_that_is_deleted() {
    let hangs = Arc::new(AtomicBool::new(true));
    let seen = hangs.clone();
    let setup = unswept().set("MORATUS_RETENTION_DAYS", "1");
    let world = setup
        .start(move |asked| {
            if seen.load(Ordering::SeqCst) {
                say("").hang()
            } else {
                echo(asked)
            }
        })
        .await;
    let first = world.start_batch(json!({"items": numbered(1)})).await;
    world.put_json(WEEKLY, weekly(&first)).await.expect(200);
    make_due(&world, 1).await;
    world.sweep().sweep(clock::now()).await.unwrap();
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    assert_eq!(batch_count(&world).await, 1);

    world
        .post(&route(&first, "/cancel"), json!({}))
        .await
        .expect(200);
    hangs.store(false, Ordering::SeqCst);
    let second = world.ended(&fired(&world, &first).await).await;
    world.sweep().sweep(clock::now() + DAY * 3).await.unwrap();
    assert_eq!(
        each(&world.get("/v1/batches").await.json["items"], "id"),
        json!([second["id"]])
    );

    world.delete(&route(&second, "")).await.expect(204);
    make_due(&world, 2).await;
    world.sweep().sweep(clock::now()).await.unwrap();
    eventually("it says why", async || {
        world.get(WEEKLY).await.json["error"]["code"] == "not_found"
    })
    .await;
}

#[tokio::test]
async fn schedules_are_checked_limited_private_and_erased() {
    let world = unswept().start(echo).await;
    let batch = world.batch(json!({"items": numbered(1)})).await;
    for (name, value) in [
        ("cron", "*/5 * * * *"),
        ("cron", "weekly"),
        ("timezone", "Turkey/Bursa"),
    ] {
        let mut body = weekly(&batch);
        body[name] = value.into();
        assert_eq!(
            world.put_json(WEEKLY, body).await.expect(400)["error"]["details"][0]["path"],
            format!("/{name}")
        );
    }
    world
        .other_owner()
        .put_json(WEEKLY, weekly(&batch))
        .await
        .expect(404);
    world
        .token(json!({"user": "u"}))
        .await
        .get("/v1/schedules")
        .await
        .expect(403);
    for number in 1..=21 {
        let reply = world
            .put_json(&format!("{WEEKLY}{number}"), weekly(&batch))
            .await;
        reply.expect(if number > 20 { 400 } else { 200 });
    }
    world
        .other_owner()
        .delete(&format!("{WEEKLY}1"))
        .await
        .expect(404);
    world.delete(&format!("{WEEKLY}1")).await.expect(204);
    assert_eq!(list(&world.all_pages("/v1/schedules", 7).await).len(), 19);
    world.delete("/v1/me").await.expect(204);
    assert_eq!(world.get("/v1/schedules").await.json["items"], json!([]));
}
