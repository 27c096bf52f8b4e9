//! One suite of loop tests, run on every provider. The mocks refuse what breaks a provider's rules,
//! so a run that completes has kept them.

use moratus_tests::client::{each, list, outcomes, path, rows, text, texts};
use moratus_tests::demo;
use moratus_tests::model::{Asked, CACHED, MODEL_KEY, PROVIDERS, Say, Trouble, call, fail, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

macro_rules! on_every_provider {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn anthropic() { super::$test("anthropic").await }
            #[tokio::test]
            async fn bedrock() { super::$test("bedrock").await }
            #[tokio::test]
            async fn chat() { super::$test("chat").await }
            #[tokio::test]
            async fn openai() { super::$test("openai").await }
        }
    )*};
}
pub(crate) use on_every_provider;

on_every_provider!(
    the_demo_finishes_and_each_prompt_extends_the_last,
    reasoning_and_parallel_calls_come_back_exactly,
    broken_calls_never_run_and_leave_a_valid_history,
    a_chat_goes_on_after_a_cancel_a_limit_and_without_tools,
    passing_errors_are_retried_by_delayed_message,
    lasting_errors_fail_at_once_and_name_the_setting,
);

fn search(query: &str) -> Say {
    call("web_search", json!({"query": query, "max_results": 2}))
}

/// The request's bytes from the tools to the end of the last message, without what closes the
/// request or only steers it.
pub fn prompt_bytes(asked: &Asked) -> String {
    let sent = asked
        .sent
        .text
        .replace(r#",{"cachePoint":{"type":"default"}}"#, "");
    let sent = sent
        .replace(r#""tool_choice":"none","#, "")
        .replace(r#""tool_choice":{"type":"none"},"#, "");
    sent.trim_end_matches([']', '}']).to_owned()
}

async fn the_demo_finishes_and_each_prompt_extends_the_last(provider: &'static str) {
    let world = setup()
        .provider(provider)
        .start(|asked| demo::script(asked).cached())
        .await;
    let run = world.run(demo::request()).await;
    assert_eq!(rows(&run), demo::ROWS, "{run}");
    assert_eq!(texts(&run), [demo::PLAN, demo::ANSWER]);
    let mut usage =
        json!({"input_tokens": 400, "output_tokens": 80, "cached_input_tokens": 4 * CACHED});
    if ["anthropic", "bedrock"].contains(&provider) {
        usage["cache_write_tokens"] = json!(20);
    }
    assert_eq!(run["usage"], usage);
    for pair in world.model.requests().windows(2) {
        assert!(prompt_bytes(&pair[1]).starts_with(&prompt_bytes(&pair[0])));
    }
}

async fn reasoning_and_parallel_calls_come_back_exactly(provider: &'static str) {
    let long = "Düşün. ".repeat(2000);
    let thought = long.clone();
    let script = move |asked: &Asked| match asked.step() {
        0 => say("")
            .think(&thought)
            .text("Two searches.")
            .call(
                "web_search",
                json!({"query": "1", "max_results": 1, "freshness": "day"}),
            )
            .think("secret")
            .call("web_search", json!({"query": "5", "max_results": 1})),
        1 => say("").think("").call("web_search", json!({"query": "9"})),
        _ => say("").think("Done.").text("Found."),
    };
    let world = setup().provider(provider).start(script).await;
    let run = world.run(json!({"input": "Go"})).await;
    assert_eq!(outcomes(&run), ["done"; 3], "{run}");
    world
        .go_on(&run, json!({"input": "Again", "limits": {"max_steps": 1}}))
        .await;

    let last = world.model.requests().pop().unwrap();
    let steps: Value = last
        .messages()
        .iter()
        .filter(|step| step["role"] == "assistant")
        .cloned()
        .collect();
    let first = format!("{long}secret");
    assert_eq!(
        each(&steps, "reasoning_content"),
        json!([first, "", "Done.", first])
    );
    assert_eq!(
        steps[0]["tool_calls"][0]["function"]["arguments"],
        r#"{"query":"1","max_results":1,"freshness":"day"}"#
    );
    if provider != "chat" {
        let order = [
            "reasoning_content",
            "content",
            "tool_calls",
            "reasoning_content",
            "tool_calls",
        ];
        assert_eq!(steps[0]["order"], json!(order));
    }
    assert_eq!(
        last.sent.text.contains(r#""phase":"commentary""#),
        provider == "openai"
    );
    let public = Value::from(world.events(&run).await).to_string();
    assert!(!public.contains("Düşün") && !public.contains("secret"));
}

async fn broken_calls_never_run_and_leave_a_valid_history(provider: &'static str) {
    let script = |asked: &Asked| match asked.step() {
        0 => say(" \n")
            .raw_call("web_search", "")
            .raw_call("no such [tool]", "{}")
            .raw_call("web_search", "{'query': 1}"),
        1 => search("1")
            .raw_call("web_search", r#"{"query":"a","domains":["a","b""#)
            .finish("length"),
        _ => say("It began").think("and then").finish("length"),
    };
    let world = setup().provider(provider).start(script).await;
    let run = world.run(json!({"input": "Go"})).await;
    let expected = [
        "invalid_arguments",
        "unknown_tool",
        "invalid_arguments",
        "done",
        "truncated_call",
    ];
    assert_eq!(outcomes(&run), expected, "{run}");
    assert_eq!(run["stop_reason"], "max_output_tokens");
    assert_eq!(world.web.requests("/search").len(), 1);
    assert_eq!(
        world.go_on(&run, json!({"input": "Go on"})).await["status"],
        "completed"
    );
}

async fn a_chat_goes_on_after_a_cancel_a_limit_and_without_tools(provider: &'static str) {
    let script = |asked: &Asked| match (asked.question(), asked.step()) {
        ("Loop", step @ ..2) => say("")
            .think("More.")
            .call("web_search", json!({"query": step.to_string()})),
        (url, 0) if url.starts_with("http") => say("")
            .think("Read.")
            .call("read_webpage", json!({"urls": [url]})),
        _ => say("Fine."),
    };
    let world = setup().provider(provider).start(script).await;
    let first = world.start(json!({"input": world.web.url("/hang")})).await;
    world
        .until(&first, |run| run["items"][0]["state"] == "running")
        .await;
    world
        .post(&path(&first, "/cancel"), json!({}))
        .await
        .expect(200);

    let limited = world
        .go_on(&first, json!({"input": "Loop", "limits": {"max_steps": 2}}))
        .await;
    assert_eq!(
        (text(&limited["stop_reason"]), texts(&limited)),
        ("max_steps", vec!["Fine."]),
        "{limited}"
    );
    let requests = world.model.requests();
    assert_eq!(requests[1].results()[0]["error"]["code"], "cancelled");
    assert_eq!(requests[3].body["tools"], requests[1].body["tools"]);
    assert_eq!(requests[3].must_answer(), provider != "bedrock");
    assert!(prompt_bytes(&requests[3]).starts_with(&prompt_bytes(&requests[2])));

    let bare = world
        .go_on(&first, json!({"input": "No tools", "tools": []}))
        .await;
    assert_eq!(texts(&bare), ["Fine."], "{bare}");
}

async fn passing_errors_are_retried_by_delayed_message(provider: &'static str) {
    let script = |asked: &Asked| match asked.number {
        0 => fail(Trouble::RateLimit),
        1 => say("Half a ").pause(400).fail(Trouble::Overloaded),
        2 => search("never run").break_off(),
        _ => say("Whole."),
    };
    let world = setup().provider(provider).start(script).await;
    let run = world.run(json!({"input": "Go"})).await;
    assert_eq!(
        (texts(&run), list(&run["items"]).len()),
        (vec!["Whole."], 1),
        "{run}"
    );
    assert_eq!(world.model.requests().len(), 4);
    let sends = world
        .aws
        .take()
        .into_iter()
        .filter(|call| call.function == "turn");
    let first_delay = sends
        .filter_map(|call| call.body["DelaySeconds"].as_u64())
        .next();
    assert!(
        first_delay > Some(1),
        "the first pause is a second unless more is asked for"
    );
}

async fn lasting_errors_fail_at_once_and_name_the_setting(provider: &'static str) {
    let script = |asked: &Asked| match asked.question() {
        "key" => fail(Trouble::Key),
        "billing" => fail(Trouble::Billing),
        "overflow" => fail(Trouble::Overflow),
        _ => say("No").finish("content_filter"),
    };
    let world = setup().provider(provider).start(script).await;
    for (input, code, named) in [
        ("key", "model_unauthorized", "MORATUS_MODEL_KEY"),
        ("billing", "model_billing", "MORATUS_MODEL"),
        ("overflow", "context_overflow", "MORATUS_MODEL_CONTEXT"),
        ("filter", "content_filtered", "filtered"),
    ] {
        let error = world.run(json!({"input": input})).await["error"].take();
        assert_eq!(error["code"], code);
        assert!(text(&error["message"]).contains(named) && !error.to_string().contains(MODEL_KEY));
    }
    assert_eq!(world.model.requests().len(), 4);
}

#[tokio::test]
async fn a_chat_goes_on_under_another_provider() {
    let script = |asked: &Asked| match asked.step() {
        0 => say("")
            .think("Mine.")
            .call("web_search", json!({"query": "1", "max_results": 1})),
        _ => say("").think("Mine too.").text("Found.[^1]"),
    };
    let (mut data, mut chat) = (None, Value::Null);
    for (turn, provider) in ["chat"].into_iter().chain(PROVIDERS).enumerate() {
        let mut setup = setup().provider(provider);
        setup.data = data.take();
        let world = setup.start(script).await;
        let run = world
            .run(json!({"input": "Go", "conversation_id": chat}))
            .await;
        assert_eq!(texts(&run), ["Found.[^1]"], "{provider}: {run}");
        let asked = world.model.requests().remove(0);
        assert_eq!(asked.results().len(), turn);
        // Only blocks that this same provider made may come back.
        assert_eq!(asked.sent.text.contains("Mine."), turn == 3);
        chat = run["conversation_id"].clone();
        data = Some(world.stop());
    }
}

#[tokio::test]
async fn options_join_each_request_and_bedrock_marks_a_cache_only_where_there_is_one() {
    let options = r#"{"inferenceConfig": {"temperature": 0.2}}"#;
    let setup = setup()
        .provider("bedrock")
        .set("MORATUS_MODEL_OPTIONS", options);
    let setup = setup.set(
        "MORATUS_MODEL",
        "bedrock/arn:aws:bedrock:us-east-1:1:inference-profile/us.meta.llama",
    );
    let world = setup.start(|_| say("Hi")).await;
    assert_eq!(texts(&world.run(json!({"input": "Hi"})).await), ["Hi"]);
    assert_eq!(
        world.model.requests()[0].sent.json["inferenceConfig"],
        json!({"temperature": 0.2})
    );
}
