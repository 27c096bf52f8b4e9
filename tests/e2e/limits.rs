use moratus_tests::client::{outcomes, path, send, text, texts};
use moratus_tests::model::{Asked, PROVIDERS, Say, call, say};
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

fn tireless(asked: &Asked) -> Say {
    if asked.must_answer() {
        return say("What I have.");
    }
    call(
        "web_search",
        json!({"query": format!("try {}", asked.step())}),
    )
}

#[tokio::test]
async fn at_a_limit_the_model_answers_with_its_tools_still_declared() {
    let world = setup().start(tireless).await;
    for (limit, value, expected) in [
        ("max_steps", 2, vec!["done", "done"]),
        ("max_tool_calls", 1, vec!["done", "limit_reached"]),
        ("max_tokens", 300, vec!["done", "done", "done"]),
    ] {
        let run = world
            .run(json!({"input": "Go.", "limits": {limit: value}}))
            .await;
        assert_eq!(
            (text(&run["status"]), text(&run["stop_reason"])),
            ("completed", limit)
        );
        assert_eq!(
            (outcomes(&run), texts(&run)),
            (expected, vec!["What I have."])
        );
        let requests = world.model.requests();
        assert_eq!(
            requests.last().unwrap().body["tools"],
            requests[0].body["tools"]
        );
    }
}

#[tokio::test]
async fn the_time_limit_stops_a_running_tool() {
    let world = setup()
        .start(|asked| {
            if asked.must_answer() {
                say("Late.")
            } else {
                call("read_webpage", json!({"urls": [asked.question()]}))
            }
        })
        .await;
    let run = world
        .run(json!({"input": world.web.url("/hang"), "limits": {"max_seconds": 2}}))
        .await;
    assert_eq!(
        (text(&run["stop_reason"]), texts(&run)),
        ("max_seconds", vec!["Late."])
    );
    assert!(world.model.requests().len() <= 2);
}

#[tokio::test]
async fn the_time_limit_breaks_off_a_reply_that_never_ends() {
    let world = setup()
        .start(|asked| {
            if asked.must_answer() {
                say("Late.")
            } else {
                say("And").hang()
            }
        })
        .await;
    let run = world
        .run(json!({"input": "Go.", "limits": {"max_seconds": 2}}))
        .await;
    assert_eq!(
        (text(&run["stop_reason"]), texts(&run)),
        ("max_seconds", vec!["Late."])
    );
}

#[tokio::test]
async fn a_run_cannot_raise_the_ceiling_and_calls_past_it_are_refused() {
    let setup = setup().set("MORATUS_MAX_STEPS", "1");
    let world = setup
        .start(|asked| call("web_search", json!({"query": asked.number.to_string()})))
        .await;
    let run = world
        .run(json!({"input": "Go.", "limits": {"max_steps": 50}}))
        .await;
    assert_eq!(
        (text(&run["stop_reason"]), outcomes(&run)),
        ("max_steps", vec!["done", "limit_reached"])
    );
    assert_eq!(
        (
            world.model.requests().len(),
            world.web.requests("/search").len()
        ),
        (2, 1)
    );

    let next = world
        .run(json!({"input": "More.", "conversation_id": run["conversation_id"]}))
        .await;
    assert_eq!(next["status"], "completed");
}

#[tokio::test]
async fn a_model_that_repeats_one_call_is_told_and_then_made_to_answer() {
    let world = setup()
        .start(|asked| {
            if asked.must_answer() {
                say("Enough.")
            } else {
                call("web_search", json!({"query": "same"}))
            }
        })
        .await;
    let run = world.run(json!({"input": "Go."})).await;
    assert_eq!(
        outcomes(&run),
        ["done", "done", "repeated_call", "repeated_call"]
    );
    assert_eq!(
        (text(&run["stop_reason"]), texts(&run)),
        ("max_repeats", vec!["Enough."])
    );
}

#[tokio::test]
async fn active_runs_are_limited_for_each_owner_and_freed_as_they_end() {
    let world = setup()
        .set("MORATUS_MAX_ACTIVE_RUNS", "3")
        .start(|_| say("").hang())
        .await;
    let replies =
        futures::future::join_all((0..10).map(|_| world.post("/v1/runs", json!({"input": "a"}))))
            .await;
    let (started, refused): (Vec<_>, Vec<_>) =
        replies.iter().partition(|reply| reply.status == 202);
    assert_eq!(started.len(), 3);
    assert!(
        refused
            .iter()
            .all(|reply| reply.refusal() == (429, "rate_limited")
                && reply.headers.contains_key("retry-after"))
    );
    world.other_owner().start(json!({"input": "a"})).await;
    world
        .post(&path(&started[0].json, "/cancel"), json!({}))
        .await
        .expect(200);
    world.start(json!({"input": "a"})).await;
}

#[tokio::test]
async fn writes_are_limited_but_reading_and_stopping_are_not() {
    let world = setup()
        .set("MORATUS_MAX_WRITES_PER_MINUTE", "2")
        .start(|_| say("").hang())
        .await;
    let run = world.start(json!({"input": "a"})).await;
    let chat = format!("/v1/conversations/{}", text(&run["conversation_id"]));
    // Enough of each to be refused even if a new minute begins on the way.
    let mut refusals = Vec::new();
    for (method, route, field) in [
        (Method::POST, "/v1/runs", "input"),
        (Method::PATCH, &chat, "title"),
    ] {
        let writes = (0..5).map(|_| {
            send(
                world
                    .request(method.clone(), route)
                    .json(&json!({field: "a"})),
            )
        });
        refusals.extend(
            futures::future::join_all(writes)
                .await
                .into_iter()
                .find(|reply| reply.status >= 400),
        );
    }
    assert_eq!(
        Vec::from_iter(refusals.iter().map(|reply| reply.refusal())),
        [(429, "rate_limited"); 2]
    );
    assert!(
        (1..=60).contains(
            &refusals[0].headers["retry-after"]
                .to_str()
                .unwrap()
                .parse()
                .unwrap()
        )
    );
    world
        .post(&path(&run, "/cancel"), json!({}))
        .await
        .expect(200);
}

#[tokio::test]
async fn a_model_that_hangs_or_trickles_at_every_step_is_stopped_by_the_run_s_time() {
    let script = |asked: &Asked| match asked.body.to_string().contains("Hang") {
        true => say("").hang(),
        false => (0..5000).fold(say(""), |say, _| say.text("and ").pause(200)),
    };
    let world = setup().start(script).await;
    let runs = ["Hang", "Trickle"].map(async |input| {
        let run = world
            .run(json!({"input": input, "limits": {"max_seconds": 1}}))
            .await;
        assert_eq!(
            (text(&run["error"]["code"]), texts(&run)),
            ("timeout", vec![])
        );
        assert!(run["usage"]["input_tokens"].as_u64() > Some(1000));
    });
    futures::future::join_all(runs).await;
}

#[tokio::test]
async fn a_reply_that_never_ends_is_cut_off_at_the_run_s_tokens() {
    for provider in PROVIDERS {
        let endless = |_: &Asked| say(&"again ".repeat(2000)).hang();
        let world = setup().provider(provider).start(endless).await;
        let run = world
            .run(json!({"input": "Go", "limits": {"max_tokens": 1000}}))
            .await;
        assert_eq!(run["stop_reason"], "max_tokens", "{provider}");
        let written = run["usage"]["output_tokens"].as_u64().unwrap();
        assert!((1000..1400).contains(&written), "{provider}: {written}");
    }
}
