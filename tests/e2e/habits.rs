//! What single providers want, beyond their protocol.

use moratus_tests::client::{list, text, texts};
use moratus_tests::model::{Asked, Trouble, call, fail, refuse, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

#[tokio::test]
async fn openrouter_s_reasoning_comes_back_merged_and_only_after_the_same_history() {
    let script = |asked: &Asked| {
        let fragment = |field: &str, value: &str| json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, field: value}]});
        let thinking = say("")
            .delta(fragment("text", "Let me "))
            .delta(fragment("text", "look."));
        match asked.number {
            0 => thinking
                .delta(fragment("signature", "c2ln"))
                .call("web_search", json!({"query": "1"})),
            _ => say("Done."),
        }
    };
    let world = setup()
        .set("MORATUS_MODEL", "chat/anthropic/claude-x")
        .start(script)
        .await;
    let run = world.run(json!({"input": "Go."})).await;
    world
        .go_on(&run, json!({"input": "More.", "locale": "tr"}))
        .await;
    let [_, same, changed] = &world.model.requests()[..] else {
        panic!("three requests were expected");
    };
    let whole =
        json!({"type": "reasoning.text", "index": 0, "text": "Let me look.", "signature": "c2ln"});
    assert_eq!(same.messages()[2]["reasoning_details"], json!([whole]));
    assert_eq!(changed.messages()[2]["reasoning_details"], Value::Null);
    assert_eq!(same.body["cache_control"]["type"], "ephemeral");
}

#[tokio::test]
async fn deepseek_gets_its_field_and_mistral_its_ids_on_calls_that_are_not_theirs() {
    let history = async |model| {
        let script = |asked: &Asked| match asked.number {
            0 => call("web_search", json!({"query": "1"})),
            _ => say("Done."),
        };
        let world = setup().set("MORATUS_MODEL", model).start(script).await;
        world.run(json!({"input": "Go."})).await;
        world.model.requests()[1].messages()[2].clone()
    };
    assert_eq!(history("chat/deepseek-chat").await["reasoning_content"], "");
    let step = history("chat/Devstral-2").await;
    let id = text(&step["tool_calls"][0]["id"]);
    assert!(id.len() == 9 && id.chars().all(|c| c.is_ascii_alphanumeric()));
}

#[tokio::test]
async fn an_openai_model_that_does_not_reason_is_not_asked_for_its_reasoning_again() {
    let script = |asked: &Asked| match asked.sent.json.get("include") {
        Some(_) => refuse(
            400,
            json!({"message": "Encrypted content is not supported with this model."}),
        ),
        None => say("Hi."),
    };
    let world = setup().provider("openai").start(script).await;
    for _ in 0..2 {
        assert_eq!(texts(&world.run(json!({"input": "Hi"})).await), ["Hi."]);
    }
    assert_eq!(world.model.requests().len(), 3);
}

#[tokio::test]
async fn bedrock_s_profile_is_treated_as_the_family_that_it_turns_out_to_be() {
    // The mock takes cache points only for an id that has a caching family's name somewhere.
    for (id, marks) in [("anthropic", 2), ("a1b2", 0)] {
        let arn = format!("bedrock/arn:aws:bedrock:us-east-1:1:application-inference-profile/{id}");
        let setup = setup().provider("bedrock").set("MORATUS_MODEL", &arn);
        let world = setup.start(|_| say("Hi.")).await;
        assert_eq!(texts(&world.run(json!({"input": "Hi"})).await), ["Hi."]);
        let sent = world.model.requests().pop().unwrap().sent;
        assert_eq!(sent.text.matches("cachePoint").count(), marks);
        let betas = &sent.json["additionalModelRequestFields"]["anthropic_beta"];
        assert_eq!(
            (sent.json["inferenceConfig"].is_object(), list(betas).len()),
            (marks > 0, marks / 2)
        );
    }
}

#[tokio::test]
async fn a_null_option_removes_a_field_and_bedrock_s_refusal_has_its_reason() {
    let options =
        r#"{"additionalModelRequestFields": null, "inferenceConfig": {"temperature": 0}}"#;
    let setup = setup()
        .provider("bedrock")
        .set("MORATUS_MODEL_OPTIONS", options);
    let world = setup.start(|_| fail(Trouble::Key)).await;
    let run = world.run(json!({"input": "Hi"})).await;
    assert!(text(&run["error"]["message"]).contains("Authentication failed"));
    let sent = world.model.requests().pop().unwrap().sent.json;
    assert_eq!(sent.get("additionalModelRequestFields"), None);
    assert_eq!(
        sent["inferenceConfig"],
        json!({"maxTokens": 32_000, "temperature": 0})
    );
}

#[tokio::test]
async fn a_template_with_no_role_for_tools_gets_earlier_calls_as_text() {
    let script = |asked: &Asked| match asked.roles().contains(&"tool") {
        true => refuse(400, json!({"message": "Conversation roles must alternate"})),
        false => say("Found."),
    };
    let world = setup().start(script).await;
    let searched = world.call("web_search", json!({"query": "1"})).await;
    assert_eq!(
        texts(&world.go_on(&searched, json!({"input": "So?"})).await),
        ["Found."]
    );
    let asked = world.model.requests().pop().unwrap();
    assert_eq!(asked.roles(), ["system", "user", "assistant", "user"]);
    assert!(text(&asked.messages()[3]["content"]).contains("haber/1"));
}
