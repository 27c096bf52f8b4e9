//! A response's life.

use axum::http::HeaderMap;
use axum::routing::get;
use axum::{Json, Router};
use moratus_tests::engines::{MockEngines, PNG};
use moratus_tests::model::{Trouble, USAGE, fail};

use super::*;

async fn cancel(client: &Client, response: &Value) -> Value {
    client
        .post(&route(response, "/cancel"), json!({}))
        .await
        .expect(200)
}

#[tokio::test]
async fn the_demo_has_known_items_and_annotations_and_resumes_from_every_event() {
    let world = setup().start(scenes::script).await;
    let events = streamed(&world, RESPONSES, json!({"input": demo::QUESTION})).await;
    let response = checked(&world, &events).await;
    let kinds = [
        &["message"][..],
        &["web_search_call"; 7],
        &["mcp_call", "message"],
    ]
    .concat();
    assert_eq!(each(&response["output"], "type"), json!(kinds));
    assert_eq!(said(&response), [demo::PLAN, demo::ANSWER].concat());
    let (output, run) = (
        &response["output"],
        run_of(&world, &response).await.expect(200),
    );
    assert_eq!(list(&output[1]["action"]["sources"]).len(), 12);
    assert_eq!(
        output[2]["action"],
        json!({"type": "open_page", "url": run["sources"][0]["url"]})
    );
    assert_eq!(
        [&output[8]["server_label"], &output[8]["name"]],
        ["moratus", "create_document"]
    );
    assert_eq!(
        text(&output[8]["arguments"]).parse::<Value>().unwrap()["markdown"],
        demo::SUMMARY
    );
    let (end, source) = (demo::ANSWER.chars().count(), &run["sources"][0]);
    let annotations = json!([
        {"type": "url_citation", "url": source["url"], "title": source["title"], "start_index": end - 4, "end_index": end},
        {"type": "file_path", "file_id": run["files"][0]["id"], "index": end},
    ]);
    assert_eq!(output[9]["content"][0]["annotations"], annotations);
    assert_eq!(response["usage"]["input_tokens"], 4 * USAGE.0);
    assert_eq!(run["items"][1]["label"], "Web araması tamamlandı");
    for number in 0..events.len() {
        assert_eq!(
            replayed(&world, &response, &format!("&starting_after={number}")).await,
            events[number + 1..]
        );
    }

    let next = stream(&world, after(&response, json!("Recall"))).await;
    assert_eq!(
        next["output"][0]["content"][0]["annotations"][0]["url"],
        run["sources"][1]["url"]
    );
    assert_eq!(next["previous_response_id"], response["id"]);
}

#[tokio::test]
async fn a_citation_keeps_the_title_that_it_was_sent_with() {
    let search = async |headers: HeaderMap| {
        let url = format!("http://{}/haber/1", headers["host"].to_str().unwrap());
        Json(json!({"results": [{"url": url, "title": "Cut sh…", "content": "Text."}]}))
    };
    let world = setup()
        .web(Router::new().route("/search", get(search)))
        .start(|asked| match asked.step() {
            0 => call("web_search", json!({"query": "1", "max_results": 1})),
            1 => say("See.[^1] ").call(
                "read_webpage",
                json!({"urls": [asked.results()[0]["results"][0]["url"]]}),
            ),
            _ => say("Read.[^1]"),
        })
        .await;
    let response = stream(&world, json!({"input": "Hi"})).await;
    let titles = items(&response, "message")
        .into_iter()
        .map(|it| &it["content"][0]["annotations"][0]["title"]);
    assert_eq!(HashSet::<_>::from_iter(titles.map(text)).len(), 2);
}

#[tokio::test]
async fn media_are_items_and_an_image_has_its_bytes() {
    use base64::prelude::{BASE64_STANDARD, Engine};

    let engines = MockEngines::start().await;
    let world = setup()
        .engines(&engines, ["fal"; 3])
        .start(scenes::script)
        .await;
    let response = stream(
        &world,
        json!({"input": "Launch", "tools": [{"type": "image_generation"}]}),
    )
    .await;
    assert_eq!(
        items(&response, "image_generation_call")[0]["result"],
        BASE64_STANDARD.encode(PNG)
    );
    let names = HashSet::from_iter(
        items(&response, "mcp_call")
            .into_iter()
            .map(|it| text(&it["name"])),
    );
    assert_eq!(
        names,
        HashSet::from(["generate_video", "generate_music", "create_document"])
    );
    assert_eq!(
        list(&items(&response, "message")[1]["content"][0]["annotations"]).len(),
        4
    );
}

#[tokio::test]
async fn a_reply_that_broke_off_keeps_its_place_and_loses_its_text() {
    let world = setup()
        .start(|asked| match asked.number {
            0 => say("Half a ").pause(400).break_off(),
            _ => say("Whole."),
        })
        .await;
    let response = stream(&world, json!({"input": "Hi"})).await;
    assert_eq!(
        (said(&response).as_str(), items(&response, "message").len()),
        ("Whole.", 2)
    );
}

#[tokio::test]
async fn a_background_response_is_polled_and_cancelled() {
    let world = setup().start(scenes::script).await;
    let started = respond(&world, json!({"input": "Hang", "background": true})).await;
    assert_eq!(
        (text(&started["status"]), &started["usage"]),
        ("in_progress", &Value::Null)
    );
    let has_spoken =
        async || said(&world.get(&route(&started, "")).await.json) == "Starting to think. ";
    eventually("it has spoken", has_spoken).await;
    let early = world.post(RESPONSES, after(&started, json!("Look"))).await;
    assert_eq!(refusal(&early), (409, "previous_response_id"));
    let (events, cancelled) =
        tokio::join!(replayed(&world, &started, ""), cancel(&world, &started));
    assert_eq!(events.last().unwrap()["type"], "response.incomplete");
    assert_eq!(checked(&world, &events).await, cancelled);
    assert_eq!(
        [&cancelled["status"], &cancelled["output"][0]["status"]],
        ["cancelled", "incomplete"]
    );
    assert_eq!(cancel(&world, &started).await, cancelled);
}

#[tokio::test]
async fn a_failed_run_is_an_error_that_is_not_retried_and_a_failed_response() {
    let world = setup()
        .start(|asked| {
            fail(if asked.question() == "Long" {
                Trouble::Overflow
            } else {
                Trouble::Billing
            })
        })
        .await;
    for (input, status, code) in [
        ("Hi", 503, "model_billing"),
        ("Long", 400, "context_length_exceeded"),
    ] {
        let reply = world.post(RESPONSES, json!({"input": input})).await;
        assert_eq!(reply.refusal(), (status, code));
        assert_eq!(reply.headers["x-should-retry"], "false");
    }
    let response = stream(&world, json!({"input": "Hi"})).await;
    assert_eq!(
        [&response["status"], &response["error"]["code"]],
        ["failed", "server_error"]
    );
}

#[tokio::test]
async fn branches_see_only_their_ancestors_and_take_turns() {
    let world = setup()
        .start(|asked| scenes::script(asked).pause(300))
        .await;
    let input = json!([{"role": "developer", "content": "Be brief."}, {"role": "user", "content": "Repeat 1"}]);
    let first = respond(&world, json!({"input": input, "instructions": "Be kind."})).await;
    let branches =
        ["Repeat a", "Repeat b"].map(|input| respond(&world, after(&first, json!(input))));
    let heard = future::join_all(branches)
        .await
        .iter()
        .map(said)
        .collect::<Vec<_>>();
    assert_eq!(
        heard,
        ["Heard Repeat 1, Repeat a.", "Heard Repeat 1, Repeat b."]
    );
    let asked = world.model.requests();
    let told = |at: usize| ["Be kind.", "Be brief."].map(|it| asked[at].mentions(it));
    assert_eq!([told(0), told(2)], [[true, true], [false, true]]);
}

#[tokio::test]
async fn a_retry_joins_the_first_try_and_a_new_request_does_not() {
    let world = setup().start(scenes::script).await;
    let tried = async |path: &str, body: &Value, header: (&str, &str)| {
        let request = world.request(Method::POST, path).header(header.0, header.1);
        send(request.json(body)).await.expect(200)["id"].take()
    };
    let count = |count| ("x-stainless-retry-count", count);
    let (response, completion) = (
        json!({"input": "Look"}),
        json!({"messages": [{"role": "user", "content": "Look"}]}),
    );
    for (path, body) in [(RESPONSES, &response), (CHAT, &completion)] {
        let first = tried(path, body, count("0")).await;
        assert_eq!(tried(path, body, count("1")).await, first);
        let second = tried(path, body, count("0")).await;
        assert_ne!(second, first);
        assert_eq!(tried(path, body, count("2")).await, second);
    }
    let unseen = json!({"input": "Look again"});
    let (one, two) = tokio::join!(
        tried(RESPONSES, &unseen, count("1")),
        tried(RESPONSES, &unseen, count("2"))
    );
    assert_eq!(one, two);
    let key = ("idempotency-key", "once");
    assert_eq!(
        tried(RESPONSES, &response, key).await,
        tried(RESPONSES, &response, key).await
    );
    assert_eq!(world.model.requests().len(), 6);
}

#[tokio::test]
async fn deleting_a_response_spares_the_others_and_the_last_takes_the_chat() {
    let world = setup().start(scenes::script).await;
    let first = respond(&world, json!({"input": "Repeat secret"})).await;
    let second = respond(&world, after(&first, json!("Repeat 2"))).await;
    assert_eq!(
        world.other_owner().delete(&route(&first, "")).await.status,
        404
    );
    assert_eq!(
        world.delete(&route(&second, "")).await.expect(200)["deleted"],
        true
    );
    assert_eq!(world.get(&route(&second, "")).await.status, 404);
    assert_eq!(
        world
            .post(RESPONSES, after(&second, json!("Hi")))
            .await
            .refusal(),
        (404, "previous_response_not_found")
    );
    assert_eq!(world.get(&route(&first, "")).await.expect(200), first);
    world.delete(&route(&first, "")).await.expect(200);
    assert_eq!(chats(&world).await, 0);
    world
        .sweep()
        .sweep(clock::now() + moratus_store::DAY)
        .await
        .unwrap();
    assert!(!world.table().await.concat().contains("Repeat secret"));
}

#[tokio::test]
async fn input_items_are_paged_in_either_order() {
    let world = setup().start(scenes::script).await;
    let turn = |n| json!({"role": if n % 2 == 0 { "user" } else { "assistant" }, "content": format!("Repeat {n}[^1]")});
    let response = respond(&world, json!({"input": Value::from_iter((0..5).map(turn))})).await;
    let first = world
        .get(&route(&response, "/input_items?limit=3&order=asc"))
        .await
        .expect(200);
    let rest = route(
        &response,
        &format!("/input_items?order=asc&after={}", text(&first["last_id"])),
    );
    let rest = world.get(&rest).await.expect(200);
    assert_eq!([&first["has_more"], &rest["has_more"]], [true, false]);
    let mut all = [list(&first["data"]), list(&rest["data"])].concat();
    assert_eq!(all[3]["content"][0]["text"], "Repeat 3[^1]");
    all.reverse();
    assert_eq!(
        world.get(&route(&response, "/input_items")).await.json["data"],
        json!(all)
    );
    // In a new chat, that number would be another source's.
    assert_eq!(
        world.model.requests()[0].messages()[2]["content"],
        "Repeat 1"
    );
}

#[tokio::test]
async fn structured_output_fits_the_schema_as_it_was_given_and_is_the_only_text() {
    let world = setup().start(scenes::script).await;
    let properties = json!({"brand": {"type": "string"}, "sold": {"type": "integer"}});
    let schema = json!({"type": "object", "properties": properties, "required": ["brand", "sold"]});
    let format = json!({"type": "json_schema", "name": "sales", "schema": schema});
    let response = stream(
        &world,
        json!({"input": "Shape", "text": {"format": format}}),
    )
    .await;
    assert_eq!(said(&response), r#"{"brand":"Togg","sold":30093}"#);
    assert_eq!(
        (
            list(&response["output"]).len(),
            world.model.requests().len()
        ),
        (1, 2)
    );

    let input = json!([{"role": "user", "content": "Shape"}, {"id": response["output"][0]["id"]}, {"role": "user", "content": "Look"}]);
    respond(&world, json!({"input": input})).await;
    assert_eq!(
        world.model.requests()[2].messages()[2]["content"],
        said(&response)
    );
}
