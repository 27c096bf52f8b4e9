//! What is honoured, ignored and refused.

use moratus_tests::model::{Trouble, fail};

use super::*;

#[tokio::test]
async fn what_cannot_be_honoured_is_refused_by_name_and_starts_nothing() {
    let world = setup().start_without_script().await;
    let user = |part: Value| json!([{"role": "user", "content": [part]}]);
    let function = |more: Value| json!([with(find_order(), more)]);
    let of_responses = [
        ("conversation", json!({"conversation": "conv_1"})),
        ("prompt", json!({"prompt": {"id": "p"}})),
        ("novelty", json!({"novelty": 1})),
        ("top_logprobs", json!({"top_logprobs": 2})),
        (
            "include",
            json!({"include": ["message.output_text.logprobs"]}),
        ),
        ("stream", json!({"stream": "yes"})),
        (
            "store",
            json!({"store": false, "previous_response_id": "resp_1"}),
        ),
        ("max_output_tokens", json!({"max_output_tokens": 0})),
        ("instructions", json!({"instructions": "a".repeat(100_001)})),
        (
            "tools[0].type",
            json!({"tools": [{"type": "code_interpreter"}]}),
        ),
        (
            "tools[0].filters",
            json!({"tools": [{"type": "web_search", "filters": {"allowed_domains": ["a.example"]}}]}),
        ),
        ("tools", json!({"tools": [{"type": "image_generation"}]})),
        (
            "tools",
            json!({"tools": [{"type": "mcp", "server_label": "none"}]}),
        ),
        ("tools", json!({"tools": function(json!({"name": "a b"}))})),
        (
            "tools",
            json!({"tools": function(json!({"parameters": {"type": "array"}}))}),
        ),
        ("tool_choice", json!({"tool_choice": "required"})),
        (
            "tool_choice",
            json!({"tool_choice": {"type": "web_search"}}),
        ),
        (
            "tool_choice",
            json!({"tools": [find_order()], "tool_choice": {"type": "function", "name": "other"}}),
        ),
        (
            "text.format",
            json!({"text": {"format": {"type": "json_schema", "schema": {"type": "array"}}}}),
        ),
        ("text", json!({"text": "json"})),
        ("input", json!({"input": " "})),
        ("input", json!({"input": []})),
        (
            "input",
            json!({"input": [{"role": "user", "content": "Hi"}, {"role": "user", "content": " "}]}),
        ),
        ("input[0]", json!({"input": [7]})),
        (
            "input[0].type",
            json!({"input": [{"type": "computer_call_output"}]}),
        ),
        (
            "input[0].content[0].type",
            json!({"input": user(json!({"type": "input_audio"}))}),
        ),
        (
            "input[0].content[0].file_data",
            json!({"input": user(json!({"type": "input_file", "file_data": "§§"}))}),
        ),
    ];
    for (param, more) in of_responses {
        let reply = world
            .post(RESPONSES, with(json!({"input": "Hi"}), more))
            .await;
        assert_eq!(refusal(&reply), (400, param), "{}", reply.json);
        assert!(text(&reply.json["error"]["message"]).starts_with(&format!("`{param}` ")));
    }
    for (param, value) in [
        ("n", json!(2)),
        ("stop", json!(["END"])),
        ("logprobs", json!(true)),
        ("audio", json!({})),
        ("functions", json!([])),
        ("messages", json!([])),
    ] {
        let body = with(
            json!({"messages": [{"role": "user", "content": "Hi"}]}),
            json!({param: value}),
        );
        assert_eq!(refusal(&world.post(CHAT, body).await), (400, param));
    }
    assert_eq!(
        refusal(&world.get("/openai/v1/embeddings").await),
        (404, "")
    );
    assert_eq!(refusal(&world.get(CHAT).await), (405, ""));
    assert_eq!(
        Client::new(world.base.clone(), "wrong")
            .get("/openai/v1/models")
            .await
            .refusal(),
        (401, "invalid_api_key")
    );
    assert_eq!(world.get("/v1/other").await.json["error"].get("type"), None);
    assert_eq!(chats(&world).await, 0);
}

#[tokio::test]
async fn tool_choice_and_parallel_tool_calls_are_enforced_whatever_the_model_does() {
    let world = setup()
        .start(|asked| match asked.number {
            1 => say("I would rather not."),
            2 => say("Both. ")
                .call("find_order", json!({"number": "A"}))
                .call("find_order", json!({"number": "B"})),
            _ => say("Hello."),
        })
        .await;
    let asking = |choice: Value| json!({"input": "Hi", "tools": [find_order(), {"type": "function", "name": "other"}], "tool_choice": choice, "parallel_tool_calls": false});
    respond(&world, asking(json!("none"))).await;
    assert_eq!(offered(&world), json!([]));

    let forced = stream(
        &world,
        asking(json!({"type": "function", "name": "find_order"})),
    )
    .await;
    assert_eq!(
        each(&forced["output"], "arguments"),
        json!([r#"{"number":"A"}"#])
    );
    assert_eq!(
        (
            offered(&world),
            &world.model.requests()[2].body["tool_choice"]
        ),
        (json!(["find_order"]), &json!("required"))
    );

    let allowed = json!({"type": "allowed_tools", "mode": "auto", "tools": [{"type": "function", "name": "other"}]});
    let next = respond(
        &world,
        with(
            asking(allowed),
            after(&forced, json!([output_for(&forced["output"][0], "x")])),
        ),
    )
    .await;
    assert_eq!(
        (said(&next).as_str(), offered(&world)),
        ("Hello.", json!(["other"]))
    );
}

#[tokio::test]
async fn a_reply_is_cut_at_max_output_tokens() {
    let world = setup().start(|_| say(&"word ".repeat(500))).await;
    let response = stream(
        &world,
        json!({"input": "Hi", "max_output_tokens": 20, "temperature": 0}),
    )
    .await;
    assert_eq!(
        [
            &response["status"],
            &response["incomplete_details"]["reason"]
        ],
        ["incomplete", "max_output_tokens"]
    );
    assert!((60..100).contains(&said(&response).len()));
    let body = json!({"messages": [{"role": "user", "content": "Hi"}], "max_tokens": 20, "n": 1, "stop": null});
    assert_eq!(
        world.post(CHAT, body).await.json["choices"][0]["finish_reason"],
        "length"
    );
}

#[tokio::test]
async fn with_truncation_disabled_a_long_chat_fails_and_is_not_summarised() {
    let world = setup().start(|_| fail(Trouble::Overflow)).await;
    let turn = |role: &str| json!({"role": role, "content": "Word. ".repeat(5000)});
    let input = ["user", "assistant", "user"].map(turn);
    let reply = world
        .post(RESPONSES, json!({"input": input, "truncation": "disabled"}))
        .await;
    assert_eq!(
        (reply.refusal(), world.model.requests().len()),
        ((400, "context_length_exceeded"), 1)
    );
}
