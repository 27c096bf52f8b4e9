use std::collections::BTreeSet;

use moratus_tests::client::send;
use reqwest::Method;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn researchers_share_one_numbering_and_the_parent_gets_only_their_notes() {
    let world = setup().start(script).await;
    let run = world.run(request("1 3 5 7 9")).await;
    assert_eq!(
        (outcomes(&run), &run["depth"]),
        (vec!["done"; 5], &json!("deep"))
    );
    let sources = list(&run["sources"]);
    assert_eq!(
        each(&run["sources"], "source"),
        json!(Vec::from_iter(1..=11))
    );
    assert_eq!(
        BTreeSet::from_iter(sources.iter().map(|it| text(&it["url"]))).len(),
        11
    );
    assert!(sources.iter().all(|it| it["read"] == true));

    for (nth, child) in children(&world, &run).await.iter().enumerate() {
        let (row, first) = (tool_items(&run)[nth], nth * 2 + 1);
        assert_eq!(
            [&child["parent_run_id"], &child["parent_call_id"]],
            [&run["id"], &row["call_id"]]
        );
        assert_eq!(child["input"], format!("Topic {first}\n\nFor the board."));
        assert_eq!(row["detail"], format!("Topic {first}"));
        world.finished(child).await;
        let same = |own: &Value| {
            sources
                .iter()
                .find(|it| it["source"] == own["source"])
                .unwrap()["url"]
                == own["url"]
        };
        assert!(list(&child["sources"]).iter().all(same));
        let url = world.web.url(&format!("/haber/{first}"));
        let number = &sources.iter().find(|it| it["url"] == url).unwrap()["source"];
        assert_eq!(
            result(&world, &run, nth).await["notes"],
            format!("{FINDING}[^{number}]")
        );
    }
    let figures = world.get(&path(&run, "/figures")).await.json;
    assert_eq!(
        each(&figures["items"], "status"),
        json!(vec!["supported"; 5])
    );
    let requests = world.model.requests();
    let of_parent = Vec::from_iter(requests.iter().filter(|it| topic(it).is_none()));
    assert!(
        of_parent.len() == 2
            && !of_parent[1].mentions("105.315")
            && !of_parent[1].mentions("satışları arttı")
    );

    // Each token and call is counted once, and the run's usage is its family's.
    let me = world.get("/v1/me").await.json;
    assert_eq!(
        [tokens(&run["usage"]), tokens(&me["usage"])],
        [17 * STEP_TOKENS; 2]
    );
    assert_eq!(
        [&me["usage"]["calls"], &me["usage"]["active_runs"]],
        [15, 0]
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_child_is_in_no_list_and_nothing_goes_on_from_it() {
    let world = setup().start(script).await;
    let run = world.run(request("1")).await;
    let child = children(&world, &run).await.remove(0);
    let runs = format!("/v1/conversations/{}/runs", text(&run["conversation_id"]));
    assert_eq!(
        each(&world.all_pages(&runs, 9).await, "id"),
        json!([run["id"]])
    );
    assert_eq!(
        each(
            &world.all_pages("/v1/conversations", 9).await,
            "latest_run_id"
        ),
        json!([run["id"]])
    );
    for field in ["parent_run_id", "replaces"] {
        let refused = world
            .post("/v1/runs", json!({"input": "More", field: child["id"]}))
            .await;
        assert_eq!(refused.refusal(), (404, "not_found"));
    }
    assert_eq!(
        world
            .get(&format!("{runs}?branch={}", text(&child["id"])))
            .await
            .status,
        404
    );
    assert_eq!(world.other_owner().get(&path(&child, "")).await.status, 404);
    let as_response = format!(
        "/openai/v1/responses/{}_0",
        text(&child["id"]).replace("run", "resp")
    );
    assert_eq!(
        send(world.request(Method::GET, &as_response)).await.status,
        404
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn only_a_deep_run_has_the_tool_and_a_child_only_those_that_read() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), 0) => call("create_document", json!({"title": "A", "markdown": "B"}))
                .call("research", json!({"question": "Topic 2"})),
            (None, 0) => send_out("1"),
            _ => say("Done."),
        })
        .await;
    let plain = world.run(json!({"input": "Hi"})).await;
    assert_eq!(
        (outcomes(&plain), &plain["depth"]),
        (vec!["unknown_tool"], &json!("normal"))
    );
    assert!(!world.model.requests()[0].mentions("researcher"));

    let function =
        json!([{"name": "find_order", "description": "", "input_schema": {"type": "object"}}]);
    for (more, expected) in [
        (
            json!({"functions": function}),
            vec![
                "web_search",
                "read_webpage",
                "read_file",
                "calculate",
                "query_table",
            ],
        ),
        (
            json!({"tools": ["create_document", "read_webpage"]}),
            vec!["read_webpage"],
        ),
        (
            json!({"tools": ["research", "calculate"]}),
            vec!["calculate"],
        ),
    ] {
        let mut body = request("1");
        body.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        let run = world.run(body).await;
        assert_eq!(
            outcomes(&children(&world, &run).await[0]),
            ["unknown_tool"; 2]
        );
        let requests = world.model.requests();
        assert_eq!(
            offered(requests.iter().rfind(|it| topic(it).is_some()).unwrap()),
            expected
        );
        assert!(requests.last().unwrap().mentions("state your plan"));
    }
    let refused = world
        .post("/v1/runs", json!({"input": "Hi", "depth": "deeper"}))
        .await;
    assert_eq!(refused.json["error"]["details"][0]["path"], "/depth");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_assistant_gives_its_depth_to_a_token_and_to_the_openai_api() {
    let world = setup().start(script).await;
    let fields = json!({"depth": "deep", "tools": ["web_search", "read_webpage"], "instructions": "Official sources only."});
    assert!(
        world
            .put_json("/v1/assistants/analyst", fields)
            .await
            .status
            < 300
    );
    let token = world
        .token(json!({"user": "u1", "assistant": "analyst"}))
        .await;
    assert_eq!(token.post("/v1/runs", request("1")).await.status, 403);
    let run = token.run(json!({"input": "Investigate 1"})).await;
    let child = format!("/v1/runs/{}", text(&tool_items(&run)[0]["run_id"]));
    assert_eq!(token.get(&child).await.json["status"], "completed");
    assert!(
        world
            .model
            .requests()
            .iter()
            .all(|it| it.mentions("Official sources only."))
    );

    let body = json!({"model": "analyst", "input": "Investigate 1 3"});
    let response = world.post("/openai/v1/responses", body).await.expect(200);
    assert_eq!(
        each(&response["output"], "type"),
        json!(["message", "mcp_call", "mcp_call", "message"])
    );
    assert_eq!(
        list(&response["output"][3]["content"][0]["annotations"]).len(),
        2
    );
    assert_eq!(response["usage"]["total_tokens"], 8 * STEP_TOKENS);
}

#[tokio::test(flavor = "multi_thread")]
async fn five_work_at_once_and_the_rest_wait_while_nothing_runs_for_the_parent() {
    let world = setup().start(script).await;
    let run = world.start(request("hang hang hang hang hang 1 3")).await;
    eventually("five are thinking", async || {
        world.model.open_streams() == 5 && world.model.requests().len() == 11
    })
    .await;
    let run = world.get(&path(&run, "")).await.json;
    assert_eq!(run["status"], "running");
    assert_eq!(
        outcomes(&run),
        [vec!["running"; 5], vec!["queued"; 2]].concat()
    );
    world.aws.take();
    tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    assert!(
        world
            .aws
            .take()
            .iter()
            .all(|it| it.function == "sweep" || !it.mentions("log#0000000001#"))
    );

    let first = children(&world, &run).await.remove(0);
    world
        .post(&path(&first, "/cancel"), json!({}))
        .await
        .expect(200);
    let run = world.until(&run, |run| outcomes(run)[6] == "done").await;
    assert_eq!(
        outcomes(&run),
        [vec!["cancelled"], vec!["running"; 4], vec!["done"; 2]].concat()
    );
    for child in &children(&world, &run).await[1..5] {
        world
            .post(&path(child, "/cancel"), json!({}))
            .await
            .expect(200);
    }
    assert_eq!(world.finished(&run).await["stop_reason"], "answered");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_later_researcher_takes_the_stored_page_and_a_later_run_goes_on_numbering() {
    let world = setup()
        .start(
            |asked| match (topic(asked), asked.question(), asked.step()) {
                (Some("again"), _, 0) => call(
                    "read_webpage",
                    json!({"urls": [asked.question().lines().last()]}),
                ),
                (Some("again"), _, 1) => call(
                    "calculate",
                    json!({"formulas": [{"label": "Fark", "formula": "30093-11534"}]}),
                ),
                (Some("again"), ..) => say(&format!(
                    "Fark 18.559 adet.[^{}]",
                    asked.results()[1]["source"]
                )),
                (None, "More", 0) => call("web_search", json!({"query": "3", "max_results": 2})),
                (None, "More", _) => say(&format!("{FINDING}[^1]")),
                (None, _, 1) => {
                    let url = &asked.results()[0]["sources"][0]["url"];
                    call(
                        "research",
                        json!({"question": "Topic again", "context": url}),
                    )
                }
                _ => script(asked),
            },
        )
        .await;
    let run = world.run(request("1")).await;
    assert_eq!(
        texts(&run)[1],
        format!("{FINDING}[^1]\n\nFark 18.559 adet.[^4]")
    );
    assert_eq!(world.web.requests("/haber/1").len(), 1);
    assert_eq!(
        (&run["sources"][3]["url"], &run["warnings"]),
        (&json!("calculation:4"), &json!([]))
    );
    let figures = world.get(&path(&run, "/figures")).await.json;
    assert_eq!(
        each(&figures["items"], "status"),
        json!(["supported", "calculated"])
    );

    let later = world.go_on(&run, json!({"input": "More"})).await;
    assert_eq!(each(&later["sources"], "source"), json!([1, 3, 5]));
    assert_eq!(
        world.get(&path(&later, "/figures")).await.json["items"][0]["status"],
        "supported"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_function_beside_a_researcher_is_shown_once_that_has_ended_however_long_it_takes() {
    let world = setup()
        .short_lease()
        .set("MORATUS_APPROVAL_SECONDS", "1")
        .start(|asked| match (topic(asked), asked.step()) {
            (None, 0) => send_out("1").call("find_order", json!({})),
            _ => script(asked).pause(2000),
        })
        .await;
    let tools =
        json!([{"type": "function", "name": "find_order", "parameters": {"type": "object"}}]);
    world
        .put_json("/v1/assistants/analyst", json!({"depth": "deep"}))
        .await;
    let body = json!({"model": "analyst", "input": "Investigate 1", "tools": tools});
    let response = world.post("/openai/v1/responses", body).await.expect(200);
    let research = list(&response["output"])
        .iter()
        .find(|it| it["type"] == "mcp_call")
        .unwrap();
    assert_eq!([&response["status"], &research["status"]], ["completed"; 2]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_page_of_an_earlier_run_is_fetched_again_once() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.step()) {
            (None, 0 | 1) => send_out("1"),
            _ => script(asked),
        })
        .await;
    let run = world.run(request("1")).await;
    world.go_on(&run, request("1")).await;
    assert_eq!(world.web.requests("/haber/1").len(), 2);
}
