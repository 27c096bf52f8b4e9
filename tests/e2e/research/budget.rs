use moratus_tests::model::{Trouble, fail};

use super::*;

/// Nobody stops before they are told to.
fn greedy(asked: &Asked) -> Say {
    match topic(asked) {
        Some(_) if asked.must_answer() => say("What I have."),
        Some(_) => call(
            "web_search",
            json!({"query": asked.number.to_string(), "max_results": 1}),
        ),
        None if asked.must_answer() => say(&report(asked)),
        None => {
            send_out(&Vec::from_iter((0..4).map(|it| format!("{}-{it}", asked.number))).join(" "))
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_family_passes_no_limit_by_more_than_a_step_each() {
    for (limit, most) in [
        ("max_tokens", 3000),
        ("max_tokens", 500),
        ("max_steps", 20),
        ("max_steps", 2),
        ("max_tool_calls", 16),
        ("max_tool_calls", 5),
    ] {
        let world = setup().start(greedy).await;
        let run = world
            .run(json!({"input": "Go", "depth": "deep", "limits": {limit: most}}))
            .await;
        let members = 1 + children(&world, &run).await.len() as u64;
        let steps = world.model.requests().len() as u64;
        let passed = tool_items(&run)
            .iter()
            .filter(|it| it["run_id"].is_string())
            .count()
            + world.web.requests("/search").len();
        assert_eq!(
            (text(&run["stop_reason"]), tokens(&run["usage"])),
            (limit, steps * STEP_TOKENS)
        );
        assert!(
            members > 1
                && list(&run["warnings"])
                    .iter()
                    .all(|it| it["code"] == "research_incomplete")
        );
        let (used, allowed) = match limit {
            "max_tokens" => (steps * STEP_TOKENS, most + members * STEP_TOKENS),
            "max_steps" => (steps, most + members),
            _ => (passed as u64, most),
        };
        assert!(used <= allowed, "{limit}: {used} of {most}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn greedy_researchers_still_give_notes_and_leave_room_for_the_document() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), _) => greedy(asked),
            (None, 0) => send_out("1 2 3"),
            (None, 1) => call(
                "create_document",
                json!({"title": "Report", "markdown": report(asked)}),
            ),
            _ => say("Done."),
        })
        .await;
    let run = world
        .run(json!({"input": "Go", "depth": "deep", "limits": {"max_tokens": 3000}}))
        .await;
    assert_eq!(
        (text(&run["stop_reason"]), outcomes(&run)),
        ("answered", vec!["done"; 4])
    );
    assert_eq!(result(&world, &run, 0).await["notes"], "What I have.");
    assert_eq!(
        each(&run["warnings"], "code"),
        json!(vec!["research_incomplete"; 3])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_run_sends_out_twenty_at_most() {
    let world = with_researcher(|_| say("Nothing to add.")).await;
    let run = world
        .run(request(
            &Vec::from_iter((1..=22).map(|it| it.to_string())).join(" "),
        ))
        .await;
    assert_eq!(
        outcomes(&run),
        [vec!["done"; 20], vec!["limit_reached"; 2]].concat()
    );
    assert_eq!(
        (text(&run["stop_reason"]), list(&run["warnings"]).len()),
        ("answered", 2)
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researchers_time_is_the_runs() {
    let world = setup()
        .start(|asked| match topic(asked) {
            Some(_) if asked.must_answer() => say("What I have."),
            Some(_) => greedy(asked).pause(500),
            None => greedy(asked),
        })
        .await;
    let run = world
        .run(
            json!({"input": "Go", "depth": "deep", "limits": {"max_seconds": 4, "max_steps": 100}}),
        )
        .await;
    assert_eq!(run["stop_reason"], "max_seconds");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researcher_with_no_room_is_named_and_is_no_outage() {
    let world = setup().start(script).await;
    for limits in [json!({"max_tool_calls": 1}), json!({"max_tokens": 300})] {
        let run = world
            .run(json!({"input": "Investigate 1 3", "depth": "deep", "limits": limits}))
            .await;
        assert_eq!(
            (outcomes(&run), list(&run["warnings"]).len()),
            (vec!["limit_reached"; 2], 2),
            "{limits}"
        );
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_slows_down_for_a_rate_limit_that_only_a_researcher_meets() {
    let world = with_researcher(|_| fail(Trouble::RateLimit)).await;
    let body = json!({"items": [{"input": "Investigate 1"}], "depth": "deep"});
    world.post("/v1/batches", body).await.expect(202);
    eventually("the researcher is refused", async || {
        world.model.requests().len() > 1
    })
    .await;
    world.aws.take();
    eventually("the batch changes its pace", async || {
        world
            .aws
            .take()
            .iter()
            .any(|it| it.function == "batch" && it.is_write())
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn three_greedy_rounds_leave_a_step_for_the_document() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), _) => greedy(asked),
            (None, round @ ..3) => {
                send_out(&format!("{round}a {round}b {round}c {round}d {round}e"))
            }
            (None, 3) => call(
                "create_document",
                json!({"title": "Report", "markdown": "Text."}),
            ),
            _ => say("Done."),
        })
        .await;
    let run = world
        .run(json!({"input": "Go", "depth": "deep", "limits": {"max_steps": 40}}))
        .await;
    assert_eq!(list(&run["files"]).len(), 1, "{:?}", outcomes(&run));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_small_window_gets_shorter_notes_with_their_sources_and_a_warning_if_they_are_cut() {
    let world = setup()
        .set("MORATUS_MODEL_CONTEXT", "16000")
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), 2) => {
                assert!(asked.mentions("about 160 words"));
                let source = &asked.results()[1]["pages"][0]["source"];
                let line = |nth| format!("Soket sayısı {}.123 oldu.[^{source}]\n\n", 40 + nth);
                Say::default().delta(json!({"content": String::from_iter((0..100).map(line))}))
            }
            _ => script(asked),
        })
        .await;
    let run = world.run(request("1 4 7 10 13")).await;
    let requests = world.model.requests();
    assert!(!requests.iter().any(Asked::is_summary));
    for (nth, seen) in requests.last().unwrap().results().iter().enumerate() {
        assert_eq!(seen["notes"], result(&world, &run, nth).await["notes"]);
        assert!(!list(&seen["sources"]).is_empty() && text(&seen["cut"]).contains("more warnings"));
    }
    assert_eq!(
        list(&run["warnings"])
            .iter()
            .filter(|it| it["code"] == "research_incomplete")
            .count(),
        5
    );
}
