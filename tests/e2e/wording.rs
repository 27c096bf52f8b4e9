//! The user's language and day.

use moratus_tests::client::{send, text};
use moratus_tests::model::say;
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::json;

#[tokio::test]
async fn an_error_is_worded_in_the_run_s_locale_or_else_the_caller_s() {
    let world = setup().start_without_script().await;
    for (language, body, said) in [
        ("tr-TR", json!({}), "İstek anlaşılamadı."),
        ("en", json!({"locale": "tr"}), "İstek anlaşılamadı."),
        (
            "tr",
            json!({"locale": "en"}),
            "The request could not be understood.",
        ),
        ("de", json!({}), "The request could not be understood."),
    ] {
        for route in ["/v1/runs", "/v1/batches"] {
            let request = world.request(Method::POST, route).json(&body);
            let reply = send(request.header("accept-language", language)).await;
            assert_eq!(reply.expect(400)["error"]["user_message"], said);
        }
    }
    let call = json!({"name": "read_webpage", "arguments": {"urls": [world.web.url("/gone")]}});
    let run = world.run(json!({"locale": "tr", "tool_call": call})).await;
    let page = &world.last_result(&run).await["pages"][0];
    for failed in [&run, &run["items"][0], page] {
        assert_eq!(
            failed["error"]["user_message"],
            "Sayfaya ya da dosyaya ulaşılamadı."
        );
    }
}

#[tokio::test]
async fn a_timezone_sets_the_model_s_today() {
    let world = setup().start(|_| say("Hi")).await;
    let mut days = Vec::new();
    // These are 25 hours apart, so they never share a day.
    for timezone in ["Pacific/Pago_Pago", "Pacific/Kiritimati"] {
        world
            .run(json!({"input": "Hi", "timezone": timezone}))
            .await;
        let asked = world.model.requests().pop().unwrap();
        let (_, rest) = text(&asked.messages()[0]["content"])
            .split_once("Today is ")
            .unwrap();
        days.push(rest[..10].to_owned());
    }
    assert!(days[0] < days[1], "{days:?}");
    for timezone in ["Istanbul", "+03:00", "../../etc/passwd", "Etc/Unknown"] {
        let reply = world
            .post("/v1/runs", json!({"input": "Hi", "timezone": timezone}))
            .await;
        assert_eq!(
            reply.expect(400)["error"]["details"][0]["path"],
            "/timezone"
        );
    }
}
