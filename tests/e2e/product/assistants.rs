//! Assistants.

use moratus_tests::listener::Listener;
use moratus_tools::TOOLS;

use super::users::is_signed_by;
use super::*;
use crate::board;

const SHOP: &str = "/v1/assistants/shop";

fn system(asked: &Asked) -> &str {
    text(&asked.messages()[0]["content"])
}

#[tokio::test]
async fn a_chat_keeps_its_assistant_whose_tools_and_limits_are_ceilings() {
    let world = setup()
        .start(|asked| match asked.question() {
            "Loop" => call(
                "calculate",
                json!({"formulas": [{"label": "a", "formula": asked.number.to_string()}]}),
            ),
            _ => say("Hi"),
        })
        .await;
    let shop = json!({"title": "Shop", "instructions": "Sell bikes.", "tools": ["calculate", "web_search"], "limits": {"max_steps": 2}, "functions": [find_order()]});
    let stored = world.put_json(SHOP, shop).await.expect(200);
    assert_eq!(
        world.put_json(SHOP, stored.clone()).await.expect(200),
        stored
    );
    let last = || world.model.requests().pop().unwrap();

    let first = world.run(json!({"input": "Hi", "assistant": "shop", "instructions": "Be brief.", "tools": ["calculate", "read_file"]})).await;
    assert!(system(&last()).ends_with("Sell bikes.\n\nBe brief."));
    assert_eq!(tool_names(&last()), ["calculate", "find_order"]);
    let next = world
        .go_on(
            &first,
            json!({"input": "Loop", "limits": {"max_steps": 50}}),
        )
        .await;
    assert_eq!(
        [&next["assistant"], &next["stop_reason"]],
        ["shop", "max_steps"]
    );
    assert_eq!(
        tool_names(&last()),
        ["web_search", "calculate", "find_order"]
    );
    let direct = json!({"tool_call": {"name": "create_document", "arguments": {"title": "a", "markdown": "b"}}});
    assert_eq!(
        outcomes(&world.go_on(&first, direct).await),
        ["unknown_tool"]
    );
    assert_eq!(
        world.run(json!({"replaces": first["id"]})).await["assistant"],
        "shop"
    );

    world.delete(SHOP).await.expect(204);
    let more = json!({"input": "Hi", "conversation_id": first["conversation_id"]});
    assert_eq!(
        first_detail(world.post("/v1/runs", more).await, 404),
        "/assistant"
    );
}

#[tokio::test]
async fn users_see_only_the_title_and_the_operator_s_are_everyone_s() {
    let listener = Listener::start(&[]).await;
    let setup = setup().set("MORATUS_OPERATOR", "second").set(
        "MORATUS_SERVICE_ALLOW",
        &listener.server.address.to_string(),
    );
    let world = setup.start(|_| say("Hi")).await;
    let (operator, hi) = (world.other_owner(), || json!({"input": "Hi"}));
    let of_operator = json!({"title": "House", "greeting": "Welcome", "instructions": "House rules.", "webhook_url": listener.url()});
    operator
        .put_json("/v1/assistants/default", of_operator.clone())
        .await
        .expect(200);
    operator.put_json(SHOP, of_operator).await.expect(200);
    world
        .put_json(SHOP, json!({"instructions": "Own rules."}))
        .await
        .expect(200);
    let cards = json!([{"name": "default", "title": "House", "greeting": "Welcome"}, {"name": "shop", "title": null, "greeting": null}]);
    let free = world.token(json!({"user": "ada"})).await;
    for user in [&free, &world.user("ada")] {
        assert_eq!(user.all_pages("/v1/assistants", 1).await, cards);
        assert_eq!(user.get(SHOP).await.expect(200), cards[1]);
        user.put_json(SHOP, json!({})).await.expect(403);
        user.delete(SHOP).await.expect(403);
    }
    assert_eq!(
        world.get("/v1/assistants/default").await.expect(200),
        cards[0]
    );
    world.delete("/v1/assistants/default").await.expect(403);

    let chat = free.run(hi()).await;
    assert!(system(&world.model.requests()[0]).ends_with("House rules."));
    let heard = listener.heard(1).await.remove(0);
    assert!(is_signed_by(&operator, &heard).await);
    assert_eq!(
        [&heard.1["data"]["owner"], &heard.1["data"]["user"]],
        ["first", "ada"]
    );
    let bound = world
        .token(json!({"user": "ada", "assistant": "shop"}))
        .await;
    assert_eq!(
        bound.all_pages("/v1/assistants", 9).await,
        json!([cards[1]])
    );
    bound.go_on(&chat, hi()).await;
    assert!(system(&world.model.requests()[1]).ends_with("Own rules."));
    world
        .post("/v1/tokens", json!({"user": "ada", "assistant": "none"}))
        .await
        .expect(404);
}

#[tokio::test]
async fn an_assistant_s_template_serves_its_users_who_cannot_read_it() {
    let world = setup().start(scenes::script).await;
    let template = board::template(&world, "docx", "Harbour Ltd").await;
    world
        .put_json(SHOP, json!({"templates": [template]}))
        .await
        .expect(200);
    let token = world
        .token(json!({"user": "ada", "assistant": "shop"}))
        .await;
    let run = token
        .run(json!({"input": r#"Use create_document {"title": "a", "markdown": "b"}"#}))
        .await;
    assert!(
        board::content(&token, &run["files"][0])
            .await
            .contains("Harbour Ltd")
    );
    token
        .get(&format!("/v1/files/{}", text(&template)))
        .await
        .expect(404);
    let read = format!("Use read_file {}", json!({"file_id": template}));
    assert_eq!(
        outcomes(&token.go_on(&run, json!({"input": read})).await),
        ["not_found"]
    );
    world
        .other_owner()
        .put_json(SHOP, json!({"templates": [template]}))
        .await
        .expect(404);
}

#[tokio::test]
async fn a_faulty_assistant_is_refused_at_its_field() {
    let world = setup().start_without_script().await;
    for (body, field) in [
        (json!({"model": "strong"}), "/model"),
        (json!({"tools": ["crm__find", "search"]}), "/tools/1"),
        (json!({"title": "a".repeat(201)}), "/title"),
        (json!({"limits": {"max_steps": 0}}), "/limits/max_steps"),
        (
            json!({"functions": [{"name": "web_search"}]}),
            "/functions/0/name",
        ),
    ] {
        assert_eq!(first_detail(world.put_json(SHOP, body).await, 400), field);
    }
    let inside = json!({"webhook_url": "http://10.0.0.1/"});
    assert_eq!(
        world.put_json(SHOP, inside).await.refusal(),
        (400, "blocked_address")
    );
    world
        .put_json("/v1/assistants/a%20b", json!({}))
        .await
        .expect(400);
    assert_eq!(world.get("/v1/assistants").await.json["items"], json!([]));
}

#[tokio::test]
async fn the_system_prompt_speaks_only_of_the_tools_on_offer() {
    let names = Vec::from_iter(
        TOOLS
            .iter()
            .map(|it| it.name)
            .filter(|it| !it.starts_with("generate") && *it != "research"),
    );
    for context in ["8000", "128000"] {
        let world = setup()
            .set("MORATUS_MODEL_CONTEXT", context)
            .start(|_| say("Hi"))
            .await;
        for offered in names.chunks(1).chain([&names[..0], &names[..]]) {
            world.run(json!({"input": "Hi", "tools": offered})).await;
            let asked = world.model.requests().pop().unwrap();
            let prompt = system(&asked);
            for absent in names
                .iter()
                .filter(|it| !offered.contains(it))
                .chain(&["APP__", "<<", ">>", "#."])
            {
                assert!(!prompt.contains(absent), "{absent} in {prompt}");
            }
            assert_eq!(
                prompt.contains("query_table"),
                offered.contains(&"query_table")
            );
            assert!(
                offered.contains(&"web_search") || !prompt.contains(" search"),
                "{prompt}"
            );
        }
    }
}
