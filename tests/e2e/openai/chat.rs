//! Chat Completions, and the chats that are not kept.

use std::time::Duration;

use moratus_core::time::Time;

use super::*;

fn asking(question: &str) -> Value {
    json!({"model": "default", "messages": [{"role": "user", "content": question}]})
}

fn content(completion: &Value) -> &str {
    text(&completion["choices"][0]["message"]["content"])
}

fn joined(chunks: &[Value]) -> String {
    chunks
        .iter()
        .map(|it| text(&it["choices"][0]["delta"]["content"]))
        .collect()
}

#[tokio::test]
async fn the_demo_is_text_with_links_and_its_chat_goes_when_they_expire() {
    let world = setup().start(scenes::script).await;
    let completion = world.post(CHAT, asking(demo::QUESTION)).await.expect(200);
    assert_eq!(completion["choices"][0]["message"].get("tool_calls"), None);
    let paragraphs = Vec::from_iter(content(&completion).split("\n\n"));
    let source = run_of(&world, &completion).await.json["sources"][0].take();
    let note = format!(
        "[^1]: [{}]({}) · 127.0.0.1",
        text(&source["title"]),
        text(&source["url"])
    );
    assert_eq!(
        [paragraphs[0], paragraphs[1], paragraphs[3]],
        [demo::PLAN, demo::ANSWER, &note]
    );
    let link = paragraphs[2]
        .strip_prefix("[EV pazarı özeti.docx](")
        .unwrap()
        .trim_end_matches(')');
    let status = async || world.http.get(link).send().await.unwrap().status();

    let unstored = respond(
        &world,
        json!({"input": "Look at Zonguldak", "store": false}),
    )
    .await;
    assert_eq!(world.get(&route(&unstored, "")).await.status, 404);
    assert_eq!(
        world
            .post(RESPONSES, after(&unstored, json!("Hi")))
            .await
            .status,
        404
    );
    assert_eq!(
        (chats(&world).await, world.all_pages("/v1/files", 9).await),
        (0, json!([]))
    );
    // As at a restart.
    world.sweep().purge(Time(u64::MAX)).await.unwrap();
    assert_eq!(status().await, 200);
    for minutes in [16, 21] {
        world
            .sweep()
            .sweep(clock::now() + Duration::from_secs(60 * minutes))
            .await
            .unwrap();
    }
    assert_eq!(status().await, 404);
    let table = world.table().await.concat();
    assert!(!table.contains("Zonguldak") && !table.contains("elektrikli"));
}

#[tokio::test]
async fn erasure_reaches_a_chat_that_is_in_no_list() {
    let world = setup().start(scenes::script).await;
    let user = world.user("u");
    let completion = user.post(CHAT, asking("Look")).await.expect(200);
    assert_eq!(run_of(&user, &completion).await.status, 200);
    assert_eq!(world.delete("/v1/me").await.status, 204);
    assert_eq!(run_of(&user, &completion).await.status, 404);
}

#[tokio::test]
async fn a_doubtful_figure_is_told_in_the_text_in_the_users_language() {
    let world = setup().start(scenes::script).await;
    let completion = world
        .post(
            CHAT,
            asking("Markalar için bir özet yaz ve bu tabloyu da ekle"),
        )
        .await
        .expect(200);
    assert!(
        content(&completion).contains("\n\n> ⚠ ") && content(&completion).contains("kaynak"),
        "{completion}"
    );
    assert!(
        content(&completion)
            .split("⚠")
            .skip(1)
            .any(|it| it.contains("62.000")),
        "{completion}"
    );
}

#[tokio::test]
async fn a_function_round_trip_is_streamed_and_can_be_made_again() {
    let world = setup()
        .start(|asked| {
            if asked.results().is_empty() {
                scenes::script(asked)
            } else {
                say("Shipped.")
            }
        })
        .await;
    let function = json!({"name": "find_order", "parameters": find_order()["parameters"]});
    let mut body = with(
        asking("Where is it?"),
        json!({"tools": [{"type": "function", "function": function}], "stream_options": {"include_usage": true}}),
    );
    let chunks = streamed(&world, CHAT, body.clone()).await;
    let [.., made, finish, usage, done] = &chunks[..] else {
        panic!()
    };
    assert_eq!(
        [&finish["choices"][0]["finish_reason"], done],
        ["tool_calls", "[DONE]"]
    );
    assert_eq!(
        (&usage["choices"], &usage["usage"]["total_tokens"]),
        (&json!([]), &json!(120))
    );
    let made = &made["choices"][0]["delta"]["tool_calls"][0];
    body["messages"].as_array_mut().unwrap().extend([
        json!({"role": "assistant", "content": joined(&chunks), "tool_calls": [made]}),
        json!({"role": "tool", "tool_call_id": made["id"], "content": "Gone."}),
    ]);
    let (first, again) = (
        world.post(CHAT, body.clone()).await.json,
        world.post(CHAT, body).await.json,
    );
    assert_eq!([content(&first), content(&again)], ["Shipped."; 2]);
    assert_ne!(first["moratus"]["run_id"], again["moratus"]["run_id"]);
    assert_eq!(
        Vec::from_iter(world.model.requests().iter().map(|it| it.step())),
        [0, 1, 0]
    );
}

#[tokio::test]
async fn discarded_text_ends_a_stream_with_an_error_and_is_not_in_a_plain_reply() {
    let world = setup()
        .start(|asked| match asked.number {
            0 | 2 => say("Half a ").pause(1500).break_off(),
            _ => say("Whole."),
        })
        .await;
    assert_eq!(
        content(&world.post(CHAT, asking("Hi")).await.expect(200)),
        "Whole."
    );
    let chunks = streamed(&world, CHAT, asking("Hi")).await;
    assert_eq!(
        (
            joined(&chunks).as_str(),
            text(&chunks.last().unwrap()["error"]["type"])
        ),
        ("Half a ", "server_error")
    );
}
