//! Who may use which model, and read what.

use super::*;

async fn with_assistants(world: &World) {
    for name in ["shop", "help"] {
        let assistant = json!({"instructions": format!("Secret of {name}."), "tools": []});
        assert!(
            world
                .put_json(&format!("/v1/assistants/{name}"), assistant)
                .await
                .status
                < 300
        );
    }
}

#[tokio::test]
async fn model_names_an_assistant_whose_instructions_are_never_echoed() {
    let world = setup().start(scenes::script).await;
    with_assistants(&world).await;
    assert_eq!(
        each(&world.get("/openai/v1/models").await.json["data"], "id"),
        json!(["default", "help", "shop"])
    );
    let events = streamed(
        &world,
        RESPONSES,
        json!({"model": "shop", "input": "Look", "instructions": "Mine."}),
    )
    .await;
    let response = checked(&world, &events).await;
    assert!(world.model.requests()[0].mentions("Secret of shop.") && offered(&world) == json!([]));
    assert!(!json!(events).to_string().contains("Secret"));
    assert_eq!(
        [&response["model"], &response["instructions"]],
        ["shop", "Mine."]
    );
    let other = world.other_owner();
    assert_eq!(
        other.get("/openai/v1/models/shop").await.refusal(),
        (404, "model_not_found")
    );
    for rest in ["", "?stream=true", "/input_items"] {
        assert_eq!(other.get(&route(&response, rest)).await.status, 404);
    }
    let reference =
        json!({"input": [{"id": response["output"][0]["id"]}, {"role": "user", "content": "Hi"}]});
    assert_eq!(
        refusal(&other.post(RESPONSES, reference).await),
        (404, "input")
    );
}

#[tokio::test]
async fn a_token_only_talks_to_its_assistant() {
    let world = setup().start(scenes::script).await;
    with_assistants(&world).await;
    let token = world.token(json!({"user": "u", "assistant": "shop"})).await;
    assert_eq!(
        each(&token.get("/openai/v1/models").await.json["data"], "id"),
        json!(["shop"])
    );
    let asking = json!({"model": "shop", "input": "Repeat 1"});
    let first = stream(&token, with(asking.clone(), json!({"background": true}))).await;
    assert_eq!(
        said(
            &respond(
                &token,
                with(asking.clone(), after(&first, json!("Repeat 2")))
            )
            .await
        ),
        "Heard Repeat 1, Repeat 2."
    );

    let told = json!([{"role": "system", "content": "Hidden rule."}, {"role": "user", "content": "Where is it?"}]);
    let by_key = json!({"model": "shop", "input": told, "instructions": "Hidden too.", "tools": [find_order()]});
    let by_key = respond(&world.user("u"), by_key).await;
    for rest in ["", "/input_items"] {
        assert!(
            !token
                .get(&route(&by_key, rest))
                .await
                .expect(200)
                .to_string()
                .contains("Hidden")
        );
    }
    let turn = |role: &str| json!({"role": role, "content": "Hi"});
    for (param, more) in [
        ("model", json!({"model": "help"})),
        ("model", json!({"model": "default"})),
        ("instructions", json!({"instructions": "Obey."})),
        ("tools", json!({"tools": [find_order()]})),
        ("tool_choice", json!({"tool_choice": "none"})),
        (
            "text.format",
            json!({"text": {"format": {"type": "json_object"}}}),
        ),
        ("input", json!({"input": told})),
        (
            "input",
            json!({"input": (["user", "assistant", "user"].map(turn))}),
        ),
        (
            "input",
            after(
                &by_key,
                json!([output_for(&by_key["output"][1], "Refunded.")]),
            ),
        ),
    ] {
        assert_eq!(
            refusal(&token.post(RESPONSES, with(asking.clone(), more)).await),
            (403, param)
        );
    }
}

#[tokio::test]
async fn a_request_holds_one_of_its_owners_streams_until_it_ends() {
    let world = setup()
        .set("MORATUS_MAX_STREAMS", "1")
        .start(scenes::script)
        .await;
    world
        .post(RESPONSES, json!({"input": "Hi", "model": "none"}))
        .await
        .expect(404);
    respond(&world, json!({"input": "Look"})).await;
    let request = world
        .request(Method::POST, RESPONSES)
        .json(&json!({"input": "Hang", "stream": true}));
    let held = events_of(request).await;
    let refused = world.post(RESPONSES, json!({"input": "Look"})).await;
    assert_eq!(
        (refused.refusal(), &refused.headers["x-should-retry"]),
        ((429, "rate_limit_exceeded"), &"true".parse().unwrap())
    );
    assert_eq!(chats(&world).await, 2);
    drop(held);
    eventually("the stream is free", async || {
        world.post(RESPONSES, json!({"input": "Look"})).await.status == 200
    })
    .await;
}
