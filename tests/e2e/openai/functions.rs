//! Responses that end in the caller's functions, or in an approval.

use moratus_store::DAY;
use moratus_tests::apps::{Access, MockApp, Revision, TOKEN};
use moratus_tests::model::USAGE;

use super::*;
use crate::providers::on_every_provider;

on_every_provider!(a_history_with_calls_from_elsewhere_goes_on);

fn asking() -> Value {
    json!({"input": "Where is it?", "tools": [find_order()]})
}

fn answering(response: &Value, output: &str) -> Value {
    let outputs = items(response, "function_call")
        .into_iter()
        .map(|it| output_for(it, output));
    with(asking(), after(response, outputs.collect()))
}

#[tokio::test]
async fn each_round_of_calls_is_a_response_of_one_run() {
    let world = setup()
        .start(|asked| match asked.step() {
            0 => say("Looking. ")
                .call("find_order", json!({"number": "A"}))
                .call("web_search", json!({"query": "1", "max_results": 1}))
                .call("find_order", json!({}))
                .call("find_order", json!({"number": "B"})),
            1 => call("find_order", json!({"number": "C"})),
            _ => say("Done.[^1]"),
        })
        .await;
    let first = stream(&world, asking()).await;
    assert_eq!(
        each(&first["output"], "type"),
        json!([
            "message",
            "web_search_call",
            "function_call",
            "function_call"
        ])
    );
    assert_eq!(
        [&first["status"], &first["output"][3]["arguments"]],
        ["completed", r#"{"number":"B"}"#]
    );

    let one = output_for(&first["output"][2], "x");
    let stray = output_for(&json!({"call_id": "call_1"}), "x");
    for input in [
        json!([one]),
        json!("Never mind"),
        json!([one, output_for(&first["output"][3], "x"), stray]),
    ] {
        assert_eq!(
            refusal(&world.post(RESPONSES, after(&first, input)).await),
            (400, "input")
        );
    }
    let long = "Shipped. ".repeat(1000);
    let second = stream(
        &world,
        with(
            answering(&first, &long),
            json!({"metadata": {"round": "2"}}),
        ),
    )
    .await;
    assert_eq!(each(&second["output"], "type"), json!(["function_call"]));
    assert_eq!(
        [
            &second["previous_response_id"],
            &second["metadata"]["round"]
        ],
        [&first["id"], &json!("2")]
    );
    let third = stream(&world, answering(&second, "Lost.")).await;
    assert_eq!(
        third["output"][0]["content"][0]["annotations"][0]["type"],
        "url_citation"
    );
    assert_eq!(
        HashSet::from([&first, &second, &third].map(|it| text(&it["moratus"]["run_id"]))).len(),
        1
    );
    for response in [&first, &second, &third] {
        assert_eq!(response["usage"]["input_tokens"], USAGE.0);
        assert_eq!(
            checked(&world, &replayed(&world, response, "").await).await,
            *response
        );
    }

    assert_eq!(respond(&world, answering(&first, &long)).await, second);
    let other = world.post(RESPONSES, answering(&first, "Other.")).await;
    assert_eq!(
        (refusal(&other), &other.headers["x-should-retry"]),
        ((409, "input"), &"false".parse().unwrap())
    );
    assert_eq!(world.model.requests().len(), 3);
}

#[tokio::test]
async fn a_client_that_sends_its_whole_chat_keeps_its_run_unless_it_has_changed_the_chat() {
    let world = setup().start(scenes::script).await;
    let whole = |question: &str, first: &Value| {
        let (question, output) = (
            json!({"role": "user", "content": question}),
            output_for(&first["output"][1], "Shipped."),
        );
        with(
            asking(),
            json!({"input": [question, {"type": "item_reference", "id": first["output"][0]["id"]}, first["output"][1], output]}),
        )
    };
    let first = respond(&world, asking()).await;
    let second = respond(&world, whole("Where is it?", &first)).await;
    assert_eq!(
        (said(&second).as_str(), &second["moratus"]["run_id"]),
        ("Shipped.", &first["moratus"]["run_id"])
    );

    let first = respond(&world, asking()).await;
    respond(
        &world,
        with(
            whole("Where is [hidden]?", &first),
            json!({"max_output_tokens": 1}),
        ),
    )
    .await;
    let asked = world.model.requests().pop().unwrap();
    assert!(
        asked.mentions("[hidden]")
            && asked.mentions("Let me look.")
            && !asked.mentions("Where is it?")
    );
    assert_eq!(run_of(&world, &first).await.json["status"], "cancelled");
}

async fn a_history_with_calls_from_elsewhere_goes_on(provider: &'static str) {
    let world = setup()
        .provider(provider)
        .start(|asked| {
            say(&format!(
                "{:?}",
                Vec::from_iter(
                    asked
                        .results()
                        .iter()
                        .map(|it| text(&it["content"][0]["text"]))
                )
            ))
        })
        .await;
    let made = |id: &str| json!({"type": "function_call", "call_id": id, "name": "find.order", "arguments": "{"});
    let given = |id: &str, output: &str| output_for(&made(id), output);
    let user = json!({"role": "user", "content": "Hi"});
    let input = json!([
        user,
        made("a"),
        made("b"),
        given("b", "2"),
        given("a", "1"),
        user,
        made("a"),
        given("a", "3")
    ]);
    assert_eq!(
        said(&respond(&world, json!({"input": input})).await),
        r#"["1", "2", "3"]"#
    );
    for broken in [
        json!([user, made("a"), user]),
        json!([user, given("a", "1")]),
    ] {
        assert_eq!(
            refusal(&world.post(RESPONSES, json!({"input": broken})).await),
            (400, "input")
        );
    }
}

#[tokio::test]
async fn the_next_request_may_bring_other_instructions_and_tools_or_a_new_message() {
    let world = setup().start(scenes::script).await;
    let first = respond(
        &world,
        with(asking(), json!({"instructions": "You are triage."})),
    )
    .await;
    let refunds = json!({"instructions": "You do refunds.", "tools": [{"type": "function", "name": "refund"}]});
    let second = respond(&world, with(answering(&first, "Shipped."), refunds)).await;
    let (asked, tools) = (world.model.requests().pop().unwrap(), offered(&world));
    assert!(asked.mentions("You do refunds.") && !asked.mentions("triage"));
    assert!(
        list(&tools).contains(&json!("refund")) && !list(&tools).contains(&json!("find_order"))
    );
    assert_eq!(second["instructions"], "You do refunds.");
    assert_eq!(world.get(&route(&first, "")).await.json, first);

    let first = respond(&world, asking()).await;
    let input = json!([output_for(&first["output"][1], "Lost."), {"role": "user", "content": "Repeat that"}]);
    let wrong = world
        .post(
            RESPONSES,
            with(after(&first, input.clone()), json!({"model": "none"})),
        )
        .await;
    assert_eq!(wrong.refusal(), (404, "model_not_found"));
    let second = stream(&world, after(&first, input)).await;
    assert_eq!(said(&second), "Heard Where is it?, Repeat that.");
    assert!(world.model.requests().pop().unwrap().mentions("Lost."));
}

#[tokio::test]
async fn a_function_takes_the_place_of_a_built_in_tool_of_its_name() {
    let world = setup().start(scenes::script).await;
    let file = json!({"type": "input_file", "filename": "a.txt", "file_data": "SGVsbG8="});
    let input = json!([{"role": "user", "content": [file, {"type": "input_text", "text": r#"Use read_file {"path": "a"}"#}]}]);
    let response = stream(
        &world,
        json!({"input": input, "tools": [{"type": "function", "name": "read_file"}]}),
    )
    .await;
    assert_eq!(
        each(&response["output"], "type"),
        json!(["mcp_call", "function_call"])
    );
    assert_eq!(response["output"][0]["status"], "completed");
    assert_eq!(
        list(&offered(&world))
            .iter()
            .filter(|it| *it == "read_file")
            .count(),
        1
    );
}

#[tokio::test]
async fn calls_that_nobody_answers_hold_no_place_and_cost_nothing_more() {
    let world = setup()
        .set("MORATUS_MAX_ACTIVE_RUNS", "1")
        .set("MORATUS_APPROVAL_SECONDS", "3")
        .start(scenes::script)
        .await;
    let (first, second) = (
        respond(&world, asking()).await,
        respond(&world, asking()).await,
    );
    let has_ended = async || {
        world.sweep().sweep(clock::now()).await.unwrap();
        run_of(&world, &second).await.json["status"] == "cancelled"
    };
    eventually("the wait has expired", has_ended).await;
    assert_eq!(
        refusal(&world.post(RESPONSES, answering(&first, "Late.")).await),
        (409, "input")
    );
    assert_eq!(
        (
            world.get(&route(&first, "")).await.json,
            world.model.requests().len()
        ),
        (first.clone(), 2)
    );
    assert_eq!(
        respond(&world, after(&first, json!("Look"))).await["status"],
        "completed"
    );
    world.sweep().sweep(clock::now() + DAY).await.unwrap();
    let owner = moratus_core::ids::Owner::of_key("first");
    assert_eq!(world.services().store.active_runs(&owner).await.unwrap(), 0);
}

#[tokio::test]
async fn going_back_to_an_earlier_response_gives_up_a_branch_that_waits() {
    let world = setup().start(scenes::script).await;
    let first = respond(&world, json!({"input": "Repeat 1"})).await;
    let waiting = respond(&world, with(asking(), after(&first, json!("Where is it?")))).await;
    assert_eq!(
        said(&respond(&world, after(&first, json!("Repeat 2"))).await),
        "Heard Repeat 1, Repeat 2."
    );
    assert_eq!(run_of(&world, &waiting).await.json["status"], "cancelled");
}

#[tokio::test]
async fn an_apps_call_is_approved_or_denied_and_never_loosened() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    let world = setup()
        .set("MORATUS_SERVICE_ALLOW", &app.server.address.to_string())
        .start(scenes::script)
        .await;
    world
        .put_json("/v1/apps/mail", json!({"url": app.url(), "token": TOKEN}))
        .await
        .expect(200);
    let answer = |asked: &Value, approve: bool| {
        let id = &items(asked, "mcp_approval_request")[0]["id"];
        after(
            asked,
            json!([{"type": "mcp_approval_response", "approval_request_id": id, "approve": approve}]),
        )
    };
    let asked = stream(&world, json!({"input": "Mail"})).await;
    assert_eq!(
        [
            &asked["output"][1]["server_label"],
            &asked["output"][1]["name"]
        ],
        ["mail", "send"]
    );
    let denied = stream(&world, answer(&asked, false)).await;
    assert_eq!(
        (said(&denied).as_str(), list(&denied["output"]).len()),
        ("It was not sent.", 1)
    );
    assert_eq!(
        world.post(RESPONSES, answer(&asked, true)).await.status,
        409
    );

    let completion = world
        .post(
            CHAT,
            json!({"messages": [{"role": "user", "content": "Mail"}]}),
        )
        .await
        .expect(200);
    assert!(text(&completion["choices"][0]["message"]["content"]).ends_with("It was not sent."));
    let mail = |more: Value| json!({"input": "Mail", "tools": [with(json!({"type": "mcp", "server_label": "mail"}), more)]});
    for (name, value) in [
        ("require_approval", json!("never")),
        ("server_url", json!(app.url())),
        ("headers", json!({})),
    ] {
        let reply = world.post(RESPONSES, mail(json!({name: value}))).await;
        assert_eq!(refusal(&reply), (400, &*format!("tools[0].{name}")));
    }
    respond(&world, mail(json!({"allowed_tools": []}))).await;
    assert!(!offered(&world).to_string().contains("mail__") && app.acted().is_empty());

    world
        .put_json(
            "/v1/apps/mail",
            json!({"url": app.url(), "token": TOKEN, "approval": "never"}),
        )
        .await
        .expect(200);
    let asked = stream(&world, mail(json!({"require_approval": "always"}))).await;
    assert!(app.acted().is_empty());
    let sent = stream(&world, answer(&asked, true)).await;
    assert_eq!(
        sent["output"][0]["approval_request_id"],
        asked["output"][1]["id"]
    );
    assert_eq!(respond(&world, answer(&asked, true)).await, sent);
    assert_eq!((said(&sent).as_str(), app.acted().len()), ("Sent.", 1));
}
