//! The daily caps, and what counts toward them.

use std::collections::HashMap;

use futures::future::join_all;
use moratus_tests::batches::{counts, echo, numbered};
use moratus_tests::client::{Client, eventually, list, outcomes, path, send};
use moratus_tests::engines::MockEngines;
use moratus_tests::issuer::{AUDIENCE, MockIssuer};
use moratus_tests::model::{Asked, Say, USAGE, call, say};
use moratus_tests::world::{Setup, setup};
use reqwest::Method;
use serde_json::{Value, json};

fn tireless(asked: &Asked) -> Say {
    call("web_search", json!({"query": asked.step().to_string()}))
}

async fn usage(client: &Client) -> Value {
    client.get("/v1/me").await.expect(200)["usage"].take()
}

async fn refusal(client: &Client) -> (u16, String) {
    let reply = client.post("/v1/runs", json!({"input": "a"})).await;
    assert!(reply.headers.contains_key("retry-after"));
    (reply.status, reply.refusal().1.to_owned())
}

fn over_quota() -> (u16, String) {
    (429, "quota_exceeded".into())
}

#[tokio::test(flavor = "multi_thread")]
async fn forty_runs_at_once_take_no_step_once_5000_tokens_are_spent() {
    let setup = setup().set("MORATUS_MAX_TOKENS_PER_DAY", "5000");
    let world = setup.start(|asked| tireless(asked).pause(1000)).await;
    let started = join_all((0..40).map(|_| world.start(json!({"input": "Go"})))).await;
    for run in join_all(started.iter().map(|run| world.finished(run))).await {
        assert_eq!(run["error"]["code"], "quota_exceeded");
    }
    let steps = world.model.requests().len() as u64;
    assert_eq!(usage(&world).await["input_tokens"], steps * USAGE.0);
    // The cap is reached with the 42nd step, when the 39 other runs may each be in one.
    assert!((42..=42 + 39).contains(&steps), "{steps}");
    assert_eq!(refusal(&world).await, over_quota());
    world.other_owner().start(json!({"input": "c"})).await;
}

#[tokio::test]
async fn replies_that_were_empty_broken_or_cancelled_count() {
    let script = |asked: &Asked| match (asked.question(), asked.number) {
        ("Fail", 0) => say(""),
        ("Fail", 1) => say("Half").break_off(),
        ("Fail", _) => say("Whole."),
        _ => say("").hang(),
    };
    let world = setup().start(script).await;
    let long = "word ".repeat(18_000);
    let run = world
        .run(json!({"input": "Fail", "instructions": long}))
        .await;
    let first = run["usage"]["input_tokens"].as_u64().unwrap();
    assert!((30_200..36_000).contains(&first), "{first}");

    let run = world
        .start(json!({"input": "Hang", "instructions": long}))
        .await;
    eventually("it is asked", async || world.model.requests().len() == 4).await;
    world.post(&path(&run, "/cancel"), json!({})).await;
    assert!(usage(&world).await["input_tokens"].as_u64() > Some(first + 30_000));
}

#[tokio::test]
async fn direct_calls_count_and_no_call_starts_past_the_cap() {
    let script = |_: &Asked| {
        (0..4).fold(say(""), |step, n| {
            step.call("web_search", json!({"query": n.to_string()}))
        })
    };
    let world = setup()
        .set("MORATUS_MAX_CALLS_PER_DAY", "3")
        .start(script)
        .await;
    world.call("web_search", json!({"query": "a"})).await;
    let run = world.run(json!({"input": "Go"})).await;
    assert_eq!(
        outcomes(&run),
        ["done", "done", "quota_exceeded", "quota_exceeded"]
    );
    assert_eq!(run["error"]["code"], "quota_exceeded");
    send(world.request(Method::DELETE, "/v1/me"))
        .await
        .expect(204);
    assert_eq!(usage(&world).await["calls"], 3);
    assert_eq!(refusal(&world).await, over_quota());
}

#[tokio::test]
async fn those_who_sign_in_have_lower_caps_and_the_deployment_has_its_own() {
    let (issuer, engines) = tokio::join!(MockIssuer::start(), MockEngines::start());
    let world = setup()
        .set("MORATUS_OIDC_ISSUER", &issuer.name)
        .set("MORATUS_OIDC_AUDIENCE", AUDIENCE)
        .set("MORATUS_USER_MAX_TOKENS_PER_DAY", "100")
        .set("MORATUS_TOTAL_TOKENS_PER_DAY", "300")
        .set("MORATUS_TOTAL_IMAGES_PER_DAY", "1")
        .engines(&engines, ["openai", "fal", "fal"])
        .start(|_| say("Hi"))
        .await;
    let user = Client::new(world.base.clone(), &issuer.token(json!({})));
    for (client, expected) in [
        (&user, [100, 1000, 10, 3]),
        (&world, [100_000_000, 50_000, 1000, 30]),
    ] {
        let limits = client.get("/v1/me").await.expect(200)["limits"].take();
        let names = [
            "/max_tokens_per_day",
            "/max_calls_per_day",
            "/max_active_runs",
            "/max_jobs_per_day/generate_video",
        ];
        assert_eq!(
            names.map(|name| limits.pointer(name).unwrap().clone()),
            expected
        );
    }
    let draw = async |client: &Client| client.call("generate_image", json!({"prompt": "a"})).await;
    assert_eq!(outcomes(&draw(&user).await), ["done"]);
    assert_eq!(outcomes(&draw(&world).await), ["quota_exceeded"]);

    user.run(json!({"input": "a"})).await;
    assert_eq!(refusal(&user).await, over_quota());
    for _ in 0..2 {
        world.run(json!({"input": "a"})).await;
    }
    assert_eq!(refusal(&world.other_owner()).await, over_quota());
}

#[tokio::test]
async fn a_batch_s_item_waits_from_nine_tenths_of_a_cap_and_goes_on_when_there_is_room() {
    let script = |asked: &Asked| match asked.step() {
        0 => tireless(asked),
        _ => echo(asked),
    };
    let world = setup()
        .set("MORATUS_MAX_TOKENS_PER_DAY", "130")
        .start(script)
        .await;
    let batch = world
        .start_batch(json!({"items": numbered(2), "concurrency": 1}))
        .await;
    eventually("an item starts", async || {
        world.items(&batch).await[0]["run_id"].is_string()
    })
    .await;
    let item = json!({"id": world.items(&batch).await[0]["run_id"]});
    world
        .until(&item, |run| run["waiting_until"].is_string())
        .await;
    assert_eq!(world.model.requests().len(), 1);
    world
        .run(json!({"input": "A chat has the last tenth"}))
        .await;
    let late = world.start_batch(json!({"items": numbered(1)})).await;

    let data = Some(world.stop());
    let world = Setup { data, ..setup() }.start(script).await;
    assert_eq!(counts(&world.ended(&batch).await), [2, 2, 0, 0]);
    assert_eq!(counts(&world.ended(&late).await), [1, 1, 0, 0]);
}

#[tokio::test]
async fn no_row_is_written_by_every_run_of_a_key() {
    let world = setup().start(|_| say("Hi")).await;
    join_all((0..40).map(|_| world.run(json!({"input": "a"})))).await;
    let mut writes = HashMap::<String, usize>::new();
    for call in world.aws.take() {
        for item in list(&call.body["TransactItems"])
            .iter()
            .filter(|it| it["Update"].is_object())
        {
            *writes.entry(item["Update"]["Key"].to_string()).or_default() += 1;
        }
    }
    assert!(
        writes.len() > 100 && writes.values().all(|count| *count < 25),
        "{writes:?}"
    );
    assert_eq!(usage(&world).await["active_runs"], 0);
}
