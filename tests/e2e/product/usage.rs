//! Usage and cost by day, user and model.

use moratus_store::{DAY, clock};
use moratus_tests::model::{CACHED, MockModel, Trouble, USAGE, fail};

use super::models::{entry, with_models};
use super::*;
use crate::providers::on_every_provider;

on_every_provider!(usage_is_what_the_providers_billed_through_retries_fallbacks_and_cancels);

fn lines(items: &Value, fields: &[&str]) -> Value {
    list(items)
        .iter()
        .map(|item| Value::from_iter(fields.iter().map(|it| item[it].clone())))
        .collect()
}

fn dollars(items: &Value) -> f64 {
    list(items)
        .iter()
        .map(|it| it["cost"].as_f64().unwrap())
        .sum()
}

/// The mocks bill the same for every reply that they finish, an empty one too, and nothing for a refusal.
async fn usage_is_what_the_providers_billed_through_retries_fallbacks_and_cancels(
    provider: &'static str,
) {
    let spare = MockModel::start(|_| say("Spare.").cached()).await;
    let mut models = json!({"default": {"fallback": "spare", "price": {"input": 3, "output": 15}}, "spare": entry(&spare, provider)});
    models["spare"]["price"] = json!({"input": 0.25, "cached_input": 0.025, "output": 1.25});
    let world = with_models(&models)
        .provider(provider)
        .start(|asked| match (asked.question(), asked.number) {
            ("Retry", 0) | ("Empty", _) => say(""),
            ("Retry", 1) => call("web_search", json!({"query": "1"})),
            ("Unpaid", _) => fail(Trouble::Billing),
            ("Stop", _) => say("So far").hang(),
            _ => say("Done."),
        })
        .await;
    let (ada, mut runs) = (world.user("ada"), Vec::new());
    for (client, question) in [(&*world, "Retry"), (&ada, "Empty"), (&ada, "Unpaid")] {
        runs.push(client.run(json!({"input": question})).await["usage"].take());
    }
    assert_eq!(
        (world.model.requests().len(), spare.requests().len()),
        (6, 2)
    );
    let (input, output) = USAGE;
    let items = world.all_pages("/v1/usage", 1).await;
    let fields = [
        "user",
        "model",
        "input_tokens",
        "output_tokens",
        "cached_input_tokens",
        "calls",
        "cost",
    ];
    // Claude's mocks write 5 tokens of each prompt to the cache, which costs a quarter more.
    let costs = match provider {
        "anthropic" | "bedrock" => [0.00181125, 0.0012075, 0.000073625],
        _ => [0.0018, 0.0012, 0.000073],
    };
    let billed = json!([
        [null, "default", 3 * input, 3 * output, 0, 1, costs[0]],
        ["ada", "default", 2 * input, 2 * output, 0, 0, costs[1]],
        [
            "ada",
            "spare",
            2 * input,
            2 * output,
            2 * CACHED,
            0,
            costs[2]
        ],
    ]);
    assert_eq!(lines(&items, &fields), billed);
    assert!((dollars(&json!(runs)) - dollars(&items)).abs() < 1e-12);

    let bob = world.user("bob");
    let run = bob.start(json!({"input": "Stop"})).await;
    bob.until(&run, |run| texts(run) == ["So far"]).await;
    let stopped = bob
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200)["usage"]
        .take();
    let fields = ["input_tokens", "output_tokens", "cost"];
    assert_eq!(
        lines(&bob.all_pages("/v1/usage", 9).await, &fields),
        lines(&json!([stopped]), &fields)
    );
    // Only Anthropic says what it has read before the reply's end. For the others it is estimated.
    let counted = stopped["input_tokens"].as_u64().unwrap();
    let sent = world.model.requests().pop().unwrap().bytes() as u64;
    match provider {
        "anthropic" => assert_eq!(counted, input),
        _ => assert!(
            (sent / 4..sent / 2).contains(&counted),
            "{counted} of {sent} bytes"
        ),
    }
}

#[tokio::test]
async fn each_sees_only_their_own_days_and_an_unknown_price_gives_no_cost() {
    let spare = MockModel::start(|_| say("Spare.")).await;
    let models = json!({"default": {"fallback": "free", "price": {"input": 1, "output": 1}}, "free": entry(&spare, "chat")});
    let world = with_models(&models)
        .start(|asked| {
            say(if asked.question() == "Empty" {
                ""
            } else {
                "Hi"
            })
        })
        .await;
    let ids = ["a", "a!", "a#default", "a~b"];
    for id in ids {
        world.user(id).run(json!({"input": "Hi"})).await;
    }
    let mixed = world.run(json!({"input": "Empty"})).await;
    assert!(mixed["usage"].get("cost").is_none(), "{mixed}");
    world.call("web_search", json!({"query": "1"})).await;

    let items = world.all_pages("/v1/usage", 2).await;
    let own = json!([
        [null, null, 0.0],
        [null, "default", 0.00024],
        [null, "free", null]
    ]);
    let of_users = ids.map(|id| json!([id, "default", 0.00012]));
    assert_eq!(
        lines(&items, &["user", "model", "cost"]),
        json!([list(&own), &of_users].concat())
    );
    let (today, earlier) = (text(&items[0]["date"]), (clock::now() - DAY * 2).date());
    for id in ids {
        let reply = world
            .user(id)
            .get(&format!("/v1/usage?from={earlier}&to=2999-01-01"))
            .await;
        assert_eq!(
            lines(&reply.expect(200)["items"], &["date", "user"]),
            json!([[today, id]])
        );
    }
    assert_eq!(
        world.other_owner().all_pages("/v1/usage", 9).await,
        json!([])
    );
    for (client, users) in [
        (&*world, json!(["a!"])),
        (&world.user("a!"), json!(["a!"])),
        (&world.user("a"), json!([])),
    ] {
        let reply = client.get("/v1/usage?user=a!").await;
        assert_eq!(each(&reply.expect(200)["items"], "user"), users);
    }
    world.get("/v1/usage?user=").await.expect(400);
    for (days, count) in [
        (format!("to={earlier}"), 0),
        (format!("from=1970-01-01&to={today}"), 7),
    ] {
        assert_eq!(
            list(&world.get(&format!("/v1/usage?{days}")).await.expect(200)["items"]).len(),
            count
        );
    }
    for days in [
        "from=today",
        "to=2026-02-30",
        "from=2026-02-02&to=2026-02-01",
    ] {
        world.get(&format!("/v1/usage?{days}")).await.expect(400);
    }
}
