//! Several models, and fallbacks.

use moratus_tests::files::{asking, picture};
use moratus_tests::model::{MODEL_KEY, MockModel, PROVIDERS, Trouble, fail, refuse};
use moratus_tests::world::Setup;

use super::*;
use crate::providers::on_every_provider;

on_every_provider!(a_fallback_takes_a_step_that_keeps_failing_and_keeps_the_run);

pub fn entry(model: &MockModel, provider: &str) -> Value {
    let [(_, name), (_, url), _] = model.settings(provider);
    json!({"model": name, "url": url})
}

pub fn with_models(models: &Value) -> Setup {
    let names = models.as_object().unwrap().keys();
    let keys = Vec::from_iter(names.map(|name| format!("{name}={MODEL_KEY}"))).join(",");
    setup()
        .set("MORATUS_MODELS", &models.to_string())
        .set("MORATUS_MODELS_KEY", &keys)
}

fn search_once(asked: &Asked) -> Say {
    match asked.step() {
        0 => say("Looking.")
            .think("Search first.")
            .call("web_search", json!({"query": "1", "max_results": 1})),
        _ => say("").think("Done.").text("Found."),
    }
}

#[tokio::test]
async fn a_chat_goes_from_each_provider_to_each_other_and_keeps_the_last_named() {
    let other = MockModel::start(search_once).await;
    let models = Value::from_iter(PROVIDERS.map(|it| (it, entry(&other, it))));
    let world = with_models(&models).start(search_once).await;
    let listed = world.all_pages("/v1/models", 2).await;
    assert_eq!(
        each(&listed, "name"),
        json!(["anthropic", "bedrock", "chat", "default", "openai"])
    );
    let first = world.run(json!({"input": "Hi"})).await;
    assert_eq!(first["model"], "default");
    for at in [0, 1, 0, 2, 0, 3, 1, 2, 1, 3, 2, 3, 0] {
        let run = world
            .go_on(&first, json!({"input": "More", "model": PROVIDERS[at]}))
            .await;
        assert_eq!(
            [&run["status"], &run["model"]],
            ["completed", PROVIDERS[at]],
            "{run}"
        );
    }
    assert_eq!(
        world.go_on(&first, json!({"input": "More"})).await["model"],
        "anthropic"
    );
    assert_eq!(
        (world.model.requests().len(), other.requests().len()),
        (2, 28)
    );

    world
        .put_json("/v1/assistants/cheap", json!({"model": "chat"}))
        .await
        .expect(200);
    assert_eq!(
        world
            .go_on(&first, json!({"input": "More", "assistant": "cheap"}))
            .await["model"],
        "chat"
    );
    let unknown = world
        .post("/v1/runs", json!({"input": "Hi", "model": "gpt"}))
        .await;
    assert_eq!(first_detail(unknown, 400), "/model");
}

#[tokio::test]
async fn a_key_goes_only_to_the_model_that_it_names() {
    let other = MockModel::start(|_| say("Hi")).await;
    for name in ["keyless", "default"] {
        let models = json!({name: entry(&other, "chat"), "keyed": entry(&other, "chat")});
        let setup = setup()
            .set("MORATUS_MODELS", &models.to_string())
            .set("MORATUS_MODELS_KEY", "keyed=its-own");
        let world = setup.start_without_script().await;
        for model in [name, "keyed"] {
            world.run(json!({"input": "Hi", "model": model})).await;
        }
    }
    let sent = other.requests();
    let keys = sent.iter().map(|it| {
        it.sent
            .headers
            .get("authorization")
            .map(|it| it.to_str().unwrap())
    });
    assert_eq!(
        Vec::from_iter(keys),
        [None, Some("Bearer its-own")].repeat(2)
    );
}

async fn a_fallback_takes_a_step_that_keeps_failing_and_keeps_the_run(provider: &'static str) {
    let spare = MockModel::start(|asked| match asked.question() {
        "Both" => fail(Trouble::Billing),
        _ => search_once(asked),
    })
    .await;
    let mut models = json!({"default": {"fallback": "spare"}, "spare": entry(&spare, provider)});
    models["spare"]["fallback"] = "default".into();
    let world = with_models(&models)
        .provider(provider)
        .start(|asked| match asked.question() {
            "Hiccup" if asked.number == 0 => say("Half").fail(Trouble::Overloaded),
            "Hiccup" => say("Own."),
            "Down" => say("Half ").pause(200).fail(Trouble::Overloaded),
            "Bad" => refuse(400, json!({"message": "Not this."})),
            _ => fail(Trouble::Billing),
        })
        .await;
    for (question, model, said, tries) in [
        ("Hiccup", "default", vec!["Own."], 2),
        ("Down", "spare", vec!["Looking.", "Found."], 2),
        ("Unpaid", "spare", vec!["Looking.", "Found."], 1),
        ("Bad", "default", vec![], 1),
        ("Both", "default", vec![], 1),
    ] {
        let before = world.model.requests().len();
        let run = world.run(json!({"input": question})).await;
        let made = world.model.requests().len() - before;
        assert_eq!(
            (text(&run["model"]), texts(&run), made),
            (model, said, tries),
            "{run}"
        );
    }
    assert_eq!(spare.requests().len(), 5);
    let failed = world.run(json!({"input": "Both", "model": "spare"})).await;
    assert!(
        text(&failed["error"]["message"]).contains("MORATUS_MODELS"),
        "{failed}"
    );
}

#[tokio::test]
async fn a_faulty_list_of_models_stops_the_start_and_names_the_cause() {
    for (models, keys, cause) in [
        ("[]", "", "JSON"),
        (
            r#"{"a": {"model": "chat/x", "key": "sk-secret"}}"#,
            "",
            "line 1",
        ),
        (r#"{"a": {}}"#, "", "a needs a `model`"),
        (r#"{"a b": {"model": "chat/x"}}"#, "", "the name"),
        (r#"{"a": {"model": "chat/x"}}"#, "", "`a.url`"),
        (
            r#"{"a": {"model": "anthropic/x"}}"#,
            "",
            "the key of a in MORATUS_MODELS_KEY",
        ),
        (
            r#"{"a": {"model": "anthropic/x"}}"#,
            "b=sk-secret",
            "MORATUS_MODELS_KEY",
        ),
        (
            r#"{"a": {"model": "chat/x", "fallback": "b"}}"#,
            "",
            "`fallback`",
        ),
        (
            r#"{"default": {"price": {"input": -1, "output": 1}}}"#,
            "",
            "negative",
        ),
    ] {
        let mut settings = moratus_store::Settings::default();
        settings.set("MORATUS_MODELS", models);
        settings.set("MORATUS_MODELS_KEY", keys);
        let said = format!("{:#}", moratus::wiring::check(&settings).unwrap_err());
        assert!(
            said.contains(cause) && !said.contains("sk-secret"),
            "{said}"
        );
    }
}

#[tokio::test]
async fn a_fallback_answers_for_a_model_that_hangs_and_hides_no_picture_for_good() {
    let spare = MockModel::start(|_| say("Spare.")).await;
    let mut models = json!({"default": {"fallback": "spare"}, "spare": entry(&spare, "chat")});
    models["spare"]["vision"] = false.into();
    let world = with_models(&models)
        .start(|asked| match asked.number {
            0 => fail(Trouble::Billing),
            1 => say("Own."),
            _ => say("").hang(),
        })
        .await;
    let photo = world
        .file("a.png", picture(8, 8, 0, image::ImageFormat::Png))
        .await;
    let first = world.run(asking("Look", &[&photo])).await;
    assert!(first["model"] == "spare" && spare.requests()[0].images().is_empty());
    world.go_on(&first, json!({"input": "Again"})).await;
    assert_eq!(world.model.requests()[1].images().len(), 1);

    let late = world
        .run(json!({"input": "Hi", "limits": {"max_seconds": 4}}))
        .await;
    assert_eq!(texts(&late), ["Spare."], "{late}");
}
