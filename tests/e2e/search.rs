use axum::extract::RawQuery;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::{any, get};
use axum::{Json, Router};
use moratus_tests::client::{each, text};
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

fn answering(path: &str, reply: Value) -> Router {
    Router::new().route(path, get(async move || Json(reply)))
}

#[tokio::test]
async fn searxng_gets_the_query_as_text_with_its_filters() {
    let world = setup().start_without_script().await;
    let arguments = json!({"query": "a&format=x", "freshness": "week", "domains": ["a.org"]});
    let run = world
        .run(json!({"locale": "tr", "tool_call": {"name": "web_search", "arguments": arguments}}))
        .await;
    assert_eq!(
        world.web.requests(""),
        ["/search?q=a%26format%3Dx+site%3Aa.org&format=json&language=tr&time_range=week"]
    );
    assert_eq!(
        (text(&run["status"]), text(&run["items"][0]["detail"])),
        ("completed", "0 kaynak")
    );
}

#[tokio::test]
async fn searxng_s_outage_is_told_apart_from_no_hits_with_one_engine_down() {
    let search = async |down: &[&str]| {
        let down = Value::from_iter(down.iter().map(|name| json!([name, "timeout"])));
        let web = answering(
            "/search",
            json!({"results": [], "unresponsive_engines": down}),
        );
        let world = setup().web(web).start_without_script().await;
        let run = world.call("web_search", json!({"query": "a"})).await;
        (run, world.web.requests("/search").len())
    };
    let (run, requests) = search(&["google"]).await;
    assert_eq!((text(&run["status"]), requests), ("completed", 1));
    assert!(text(&run["items"][0]["warnings"][0]["message"]).contains("google"));
    let (run, requests) = search(&["google", "bing", "brave"]).await;
    assert!(run["error"]["code"] == "provider_error" && requests > 1);
}

#[tokio::test]
async fn a_refusal_gives_its_reason_and_a_request_the_operator_s_contact() {
    let refusing = async |headers: HeaderMap| {
        let reason = format!("No `q` from {:?} with the-key", headers["user-agent"]);
        (
            StatusCode::UNPROCESSABLE_ENTITY,
            Json(json!({"error": {"detail": reason}})),
        )
    };
    let world = setup()
        .set("MORATUS_SEARCH", "brave")
        .set("MORATUS_SEARCH_KEY", "the-key")
        .set("MORATUS_CONTACT", "ops@example.org")
        .web(Router::new().route("/{*any}", get(refusing)))
        .start_without_script()
        .await;
    let run = world.call("web_search", json!({"query": "a"})).await;
    let message = text(&run["error"]["message"]);
    assert!(
        message.ends_with(r#" (ops@example.org)" with [hidden])."#),
        "{message}"
    );
}

#[tokio::test]
async fn wikipedia_hits_get_an_address_and_a_plain_snippet() {
    let article = json!({"title": "AC/DC nedir?", "timestamp": "2020-01-01T00:00:00Z",
        "snippet": "<span class=\"searchmatch\">Rock</span> &amp; roll"});
    let web = answering("/w/api.php", json!({"query": {"search": [article]}}));
    let world = setup()
        .set("MORATUS_SEARCH", "wikipedia")
        .web(web)
        .start_without_script()
        .await;
    let run = world.call("web_search", json!({"query": "rock"})).await;
    assert_eq!(
        world.last_result(&run).await["results"],
        json!([{"source": 1, "title": "AC/DC nedir?", "url": world.web.url("/wiki/AC/DC_nedir%3F"), "snippet": "Rock & roll", "updated": "2020-01-01"}])
    );
    let run = world
        .call("web_search", json!({"query": "rock", "freshness": "year"}))
        .await;
    assert_eq!(world.last_result(&run).await["results"], json!([]));
}

/// A hosted engine that wants its key in `header`, and puts what it was asked in the one hit's title.
fn echoing(path: &str, header: &'static str, wrap: fn(Value) -> Value) -> Router {
    let answer = async move |headers: HeaderMap, RawQuery(query): RawQuery, body: String| {
        assert!(headers[header].to_str().unwrap().ends_with("the-key"));
        let hit = |url: &str, snippet: &str| {
            let title = query.clone().unwrap_or(body.clone()).replace('&', " ");
            json!({"url": url, "title": title, "description": snippet, "content": snippet})
        };
        Json(wrap(json!([
            hit("https://a.org/x", "One."),
            hit("https://www.a.org/x/?utm_source=b", "Two."),
            hit("https://c.org/", "")
        ])))
    };
    Router::new().route(path, any(answer))
}

#[tokio::test]
async fn brave_and_tavily_get_freshness_domains_and_language_and_duplicates_are_merged() {
    let brave = echoing(
        "/res/v1/web/search",
        "x-subscription-token",
        |hits| json!({"web": {"results": hits}}),
    );
    let tavily = echoing("/search", "authorization", |hits| json!({"results": hits}));
    for (engine, web, asked) in [
        (
            "brave",
            brave,
            "q=togg+site%3Aa.org+OR+site%3Ab.org count=20 search_lang=tr text_decorations=false result_filter=web country=TR freshness=pm",
        ),
        (
            "tavily",
            tavily,
            r#"{"query":"togg","max_results":8,"search_depth":"basic","time_range":"month","include_domains":["a.org","b.org"],"country":"turkey","language":"tr","include_published_date":true}"#,
        ),
    ] {
        let setup = setup()
            .set("MORATUS_SEARCH", engine)
            .set("MORATUS_SEARCH_KEY", "the-key");
        let world = setup.web(web).start_without_script().await;
        let arguments =
            json!({"query": "togg", "freshness": "month", "domains": ["a.org", "b.org"]});
        let run = world.run(json!({"locale": "tr", "tool_call": {"name": "web_search", "arguments": arguments}})).await;
        let results = &world.last_result(&run).await["results"];
        assert_eq!(
            (each(results, "title"), each(results, "snippet")),
            (json!([asked]), json!(["One. Two."]))
        );
    }
}

#[tokio::test]
async fn no_hits_is_a_result_and_only_a_passing_failure_is_retried() {
    for (engine, status, reply, error, requests) in [
        ("brave", 200, json!({"type": "search"}), Value::Null, 1),
        ("tavily", 200, json!({"results": []}), Value::Null, 1),
        ("brave", 422, json!({}), json!("provider_error"), 1),
        ("tavily", 432, json!({}), json!("provider_error"), 1),
        ("tavily", 429, json!({}), json!("provider_error"), 2),
    ] {
        let answer = any(async move || (StatusCode::from_u16(status).unwrap(), Json(reply)));
        let setup = setup()
            .set("MORATUS_SEARCH", engine)
            .set("MORATUS_SEARCH_KEY", "the-key");
        let world = setup
            .web(Router::new().route("/{*any}", answer))
            .start_without_script()
            .await;
        let run = world.call("web_search", json!({"query": "a"})).await;
        assert_eq!(
            (&run["error"]["code"], world.web.requests("").len().min(2)),
            (&error, requests),
            "{engine} {status}"
        );
    }
}

#[tokio::test]
async fn a_search_in_another_language_than_the_runs_is_made_in_that_one() {
    for (engine, language, asked, not_asked) in [
        ("searxng", "en-GB", "language=en", "=tr"),
        ("brave", "ja", "search_lang=jp", "country"),
        ("brave", "sw", "count=20", "search_lang"),
        ("tavily", "DE", r#""language":"de""#, "country"),
    ] {
        let web = match engine {
            "brave" => echoing(
                "/res/v1/web/search",
                "x-subscription-token",
                |hits| json!({"web": {"results": hits}}),
            ),
            _ => echoing("/search", "authorization", |hits| json!({"results": hits})),
        };
        let setup = setup()
            .set("MORATUS_SEARCH", engine)
            .set("MORATUS_SEARCH_KEY", "the-key");
        let world = setup.web(web).start_without_script().await;
        let call =
            json!({"name": "web_search", "arguments": {"query": "tea", "language": language}});
        let run = world.run(json!({"locale": "tr", "tool_call": call})).await;
        let result = world.last_result(&run).await;
        let request = text(&result["results"][0]["title"]);
        assert!(
            request.contains(asked) && !request.contains(not_asked),
            "{request}"
        );
    }
}

#[tokio::test]
async fn the_model_sees_each_services_dates_and_a_bad_language_is_refused() {
    let hits = |field: &str, date: &str| json!([{"url": "https://a.org/", field: date}, {"url": "https://b.org/", field: null}]);
    for (engine, reply) in [
        (
            "searxng",
            json!({"results": hits("publishedDate", "2025-03-11T09:00:00")}),
        ),
        (
            "tavily",
            json!({"results": hits("published_date", "Tue, 11 Mar 2025 17:00:00 GMT")}),
        ),
        (
            "brave",
            json!({"web": {"results": hits("page_age", "2025-03-11T00:00:00")}}),
        ),
    ] {
        let web = Router::new().route("/{*any}", any(async move || Json(reply)));
        let setup = setup()
            .set("MORATUS_SEARCH", engine)
            .set("MORATUS_SEARCH_KEY", "the-key");
        let world = setup
            .web(web)
            .start(|asked| match asked.results().len() {
                0 => call("web_search", json!({"query": "tea", "language": "a.org/"})),
                1 => call("web_search", json!({"query": "tea"})),
                _ => say("Done."),
            })
            .await;
        world.run(json!({"input": "Any news?"})).await;
        let results = world.model.requests().pop().unwrap().results();
        assert_eq!(results[0]["error"]["details"][0]["path"], "/language");
        assert_eq!(
            each(&results[1]["results"], "published"),
            json!(["2025-03-11", null])
        );
        assert_eq!(world.web.requests("").len(), 1);
    }
}
