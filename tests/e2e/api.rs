//! Credentials, owners and bad requests.

use moratus_tests::client::{Client, path, send, text};
use moratus_tests::demo;
use moratus_tests::model::say;
use moratus_tests::world::{KEY, setup};
use reqwest::Method;
use serde_json::{Value, json};

#[tokio::test]
async fn no_route_gives_anything_to_a_stranger_or_another_owner() {
    let world = setup().start(demo::script).await;
    let run = world.run(demo::request()).await;
    let chat = format!("/v1/conversations/{}", text(&run["conversation_id"]));
    let routes = [
        (Method::GET, path(&run, "")),
        (Method::GET, path(&run, "/events")),
        (Method::GET, path(&run, "/stream")),
        (Method::GET, path(&run, "/calls/call_1_1")),
        (Method::POST, path(&run, "/cancel")),
        (
            Method::GET,
            format!("/v1/files/{}", text(&run["files"][0]["id"])),
        ),
        (Method::GET, format!("{chat}/runs")),
        (Method::GET, chat.clone()),
        (Method::PATCH, chat.clone()),
        (Method::DELETE, chat),
    ];
    let (other, stranger) = (
        world.other_owner(),
        Client::new(world.base.clone(), "not-a-key-of-anyone"),
    );
    for (method, route) in routes {
        let request = |client: &Client| {
            client
                .request(method.clone(), &route)
                .json(&json!({"title": "x"}))
        };
        let anonymous = world
            .http
            .request(method.clone(), format!("{}{route}", world.base));
        assert_eq!(
            send(anonymous).await.refusal(),
            (401, "unauthorized"),
            "{route}"
        );
        assert_eq!(
            send(request(&stranger)).await.refusal(),
            (401, "unauthorized"),
            "{route}"
        );
        let as_other = request(&other).header("if-none-match", "*");
        assert_eq!(
            send(as_other).await.refusal(),
            (404, "not_found"),
            "{route}"
        );
        assert!(send(request(&world)).await.status < 300, "{route}");
    }
    for route in ["/v1/tools", "/v1/me", "/v1/conversations"] {
        assert_eq!(stranger.get(route).await.refusal(), (401, "unauthorized"));
    }
    assert_eq!(
        stranger.post("/v1/runs", demo::request()).await.refusal(),
        (401, "unauthorized")
    );
}

#[tokio::test]
async fn keys_are_stored_hashed_and_the_embedded_services_want_a_signature() {
    let world = setup().start_without_script().await;
    let table = world.table().await;
    assert!(table.len() == 2 && !table.concat().contains(KEY));

    let endpoint = world.deployment.aws.endpoint_url().unwrap();
    for target in ["DynamoDB_20120810.Scan", "AmazonSQS.ListQueues"] {
        let request = world.http.post(endpoint).header("x-amz-target", target);
        assert!(
            send(request.json(&json!({"TableName": "moratus"})))
                .await
                .status
                >= 400
        );
    }
    assert_eq!(
        send(world.http.get(format!("{endpoint}/moratus")))
            .await
            .status,
        403
    );
}

#[tokio::test]
async fn a_file_s_link_needs_no_key_and_supports_ranges() {
    let world = setup().start_without_script().await;
    let run = world
        .call("create_document", json!({"title": "a", "markdown": "b"}))
        .await;
    let file = world
        .get(&format!("/v1/files/{}", text(&run["files"][0]["id"])))
        .await
        .expect(200);
    assert!(text(&file["url_expires_at"]) > text(&run["finished_at"]));
    let part = world
        .http
        .get(text(&file["url"]))
        .header("range", "bytes=0-1")
        .send()
        .await
        .unwrap();
    assert_eq!(
        (part.status().as_u16(), &part.bytes().await.unwrap()[..]),
        (206, &b"PK"[..])
    );
}

#[tokio::test]
async fn the_catalogue_pages_like_any_list() {
    let world = setup().start_without_script().await;
    let first = world.get("/v1/tools?limit=3").await.expect(200);
    let rest = world
        .get(&format!("/v1/tools?after={}", text(&first["next"])))
        .await
        .expect(200);
    assert_eq!(
        json!([first["items"][3], rest["items"][0]["name"], rest["next"]]),
        json!([null, "calculate", null])
    );
}

#[tokio::test]
async fn a_bad_request_names_its_field() {
    let world = setup().start_without_script().await;
    for (body, at) in [
        (json!({}), "/input"),
        (json!({"input": " "}), "/input"),
        (json!({"input": 5}), "/input"),
        (
            json!({"input": "a", "tool_call": {"name": "web_search"}}),
            "/input",
        ),
        (json!({"input": "a", "inptu": 1}), "/inptu"),
        (json!({"input": "a", "locale": "de"}), "/locale"),
        (
            json!({"input": "a", "tools": ["web_search", "x"]}),
            "/tools/1",
        ),
        (
            json!({"input": "a", "limits": {"max_steps": 0}}),
            "/limits/max_steps",
        ),
        (
            json!({"input": "a", "metadata": {"a": "b".repeat(70_000)}}),
            "/metadata",
        ),
        (
            json!({"tool_call": {"name": "web_search", "arguments": []}}),
            "/tool_call/arguments",
        ),
    ] {
        let reply = world.post("/v1/runs", body).await;
        assert_eq!(reply.refusal(), (400, "invalid_request"));
        assert_eq!(reply.json["error"]["details"][0]["path"], at);
    }
    assert_eq!(world.get("/v1/nothing").await.refusal(), (404, "not_found"));
    assert_eq!(
        world.get("/v1/runs/%ff").await.refusal(),
        (404, "not_found")
    );
    assert_eq!(
        world.get("/v1/runs").await.refusal(),
        (405, "method_not_allowed")
    );
    assert_eq!(
        world.get("/v1/conversations?limit=0").await.refusal(),
        (400, "invalid_request")
    );
    assert_eq!(
        world.get("/v1/conversations?after=x").await.refusal(),
        (400, "invalid_request")
    );
}

#[tokio::test]
async fn a_body_is_refused_past_its_limits_and_kept_whole_below_them() {
    let world = setup().start(|_| say("Read.")).await;
    let nested = |depth: usize| {
        format!(
            r#"{{"input": "a", "metadata": {}1.1{}}}"#,
            "{\"a\":".repeat(depth),
            "}".repeat(depth)
        )
    };
    let post = async |body: String| send(world.request(Method::POST, "/v1/runs").body(body)).await;
    for body in [
        String::new(),
        "[]".into(),
        "{\"input\": \"a\"".into(),
        nested(64),
        "[".repeat(100_000),
    ] {
        assert_eq!(post(body).await.refusal(), (400, "invalid_request"));
    }
    assert_eq!(
        post(json!({"input": "a".repeat(4 << 20)}).to_string())
            .await
            .refusal(),
        (413, "too_large")
    );

    let deep = world.finished(&post(nested(63)).await.expect(202)).await;
    assert_eq!(
        deep["metadata"],
        nested(63).parse::<Value>().unwrap()["metadata"]
    );
    let input = "ğ\u{0}".repeat(400_000);
    assert!(world.run(json!({"input": input})).await["input"] == input);
    assert!(world.model.requests()[1].question() == input);
}
