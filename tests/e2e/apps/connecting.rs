//! Connecting, listing and removing apps, and their tools in the catalogue.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Redirect;
use axum::routing::any;
use moratus_tests::apps::{Mishap, read_only};
use moratus_tests::client::{each, list, outcomes};
use moratus_tests::model::PROVIDERS;
use moratus_tests::server::Server;

use super::*;

/// A server that is not on the allow list, and how many requests it got.
pub async fn forbidden() -> (Server, Arc<AtomicUsize>) {
    let hits = Arc::new(AtomicUsize::new(0));
    let counter = hits.clone();
    let count = move || async move { counter.fetch_add(1, Ordering::SeqCst).to_string() };
    (Server::start(Router::new().fallback(count)).await, hits)
}

async fn tool_names(client: &Client) -> Vec<String> {
    let tools = client.get("/v1/tools?limit=100").await.expect(200);
    let names = list(&tools["items"])
        .iter()
        .map(|tool| text(&tool["name"]).to_owned());
    names.filter(|name| name.contains("__")).collect()
}

#[tokio::test]
async fn both_revisions_list_and_call() {
    for revision in [Revision::Stateless, Revision::Handshake] {
        let app = MockApp::start(revision, Access::Token).await;
        let world = connect(allowing(&app), &app).await;
        let names = ["send", "read", "reply", "slow", "leak"].map(|tool| format!("mail__{tool}"));
        assert_eq!(tool_names(&world).await, names);
        assert_eq!(
            outcomes(&world.run(using("mail__read", json!({"q": 1}))).await),
            ["done"]
        );
        assert_eq!(app.acted(), [json!({"q": 1})]);
        let state = app.state();
        let shook_hands = state.methods.contains(&"initialize".to_owned());
        assert_eq!(shook_hands, revision == Revision::Handshake);
    }
}

#[tokio::test]
async fn a_token_is_kept_until_the_address_changes_and_is_seen_nowhere() {
    let (world, app) = connected().await;
    let kept = put(
        &world,
        "mail",
        json!({"url": app.url(), "approval": "never"}),
    )
    .await
    .expect(200);
    assert_eq!(
        [&kept["auth"], &kept["status"], &kept["approval"]],
        ["token", "connected", "never"]
    );
    let mut seen = vec![kept, listed(&world).await];
    for arguments in [json!({}), json!({"fail": true})] {
        let run = world.run(using("mail__leak", arguments)).await;
        assert!(run.to_string().contains("[hidden]"), "{run}");
        seen.extend(world.events(&run).await);
    }
    seen.extend(world.model.requests().into_iter().map(|asked| asked.body));
    let stored = world.table().await.concat();
    assert!(stored.contains("credential") && !(stored + &json!(seen).to_string()).contains(TOKEN));

    let moved = put(&world, "mail", json!({"url": app.url() + "?v=2"}))
        .await
        .expect(200);
    assert_eq!(
        [&moved["auth"], &moved["status"]],
        ["none", "sign_in_needed"]
    );
    assert_eq!(moved["tools"], json!([]));
    let pasted = put(
        &world,
        "mail",
        json!({"token": format!(" bearer {TOKEN}\n")}),
    )
    .await;
    assert_eq!(pasted.expect(200)["status"], "connected");
}

#[tokio::test]
async fn an_app_is_its_owners_alone_and_can_be_removed_or_erased() {
    let (world, app) = connected().await;
    let other = world.other_owner();
    assert_eq!(listed(&other).await, json!([]));
    assert_eq!(
        outcomes(&other.call("mail__read", json!({})).await),
        ["unknown_tool"]
    );
    assert_eq!(delete(&other, "/v1/apps/mail").await.status, 404);
    put(&world, "notes", json!({"url": app.url()}))
        .await
        .expect(200);
    let first = world.get("/v1/apps?limit=1").await.expect(200);
    let second = world.get("/v1/apps?limit=1&after=mail").await.expect(200);
    assert_eq!(
        json!([first["next"], second["items"][0]["name"], second["next"]]),
        json!(["mail", "notes", null])
    );
    delete(&world, "/v1/apps/notes").await.expect(204);
    assert_eq!(each(&listed(&world).await, "name"), json!(["mail"]));
    delete(&world, "/v1/me").await.expect(204);
    assert!(!world.table().await.concat().contains("apps#"));
}

#[tokio::test]
async fn bad_requests_and_addresses_are_refused() {
    let (server, hits) = forbidden().await;
    let inward = server.url("/mcp");
    let target = inward.clone();
    let redirect = any(move || async move { Redirect::temporary(&target) });
    let redirecting = Server::start(Router::new().route("/mcp", redirect)).await;
    let allowed = setup().set("MORATUS_SERVICE_ALLOW", &redirecting.address.to_string());
    let (world, url) = (
        allowed.start_without_script().await,
        redirecting.url("/mcp"),
    );
    for (name, body, code) in [
        ("a__b", json!({"url": url}), "invalid_request"),
        ("app", json!({}), "invalid_request"),
        (
            "app",
            json!({"url": url, "approval": "often"}),
            "invalid_request",
        ),
        (
            "app",
            json!({"url": url, "token": "a\r\nb: c"}),
            "invalid_request",
        ),
        ("app", json!({"url": inward}), "blocked_address"),
        (
            "app",
            json!({"url": world.web.url("/mcp")}),
            "blocked_address",
        ),
        (
            "app",
            json!({"url": "file:///etc/hosts"}),
            "blocked_address",
        ),
    ] {
        assert_eq!(
            put(&world, name, body.clone()).await.refusal(),
            (400, code),
            "{body}"
        );
    }
    assert_eq!(listed(&world).await, json!([]));
    for number in 0..20 {
        let view = put(&world, &format!("app{number}"), json!({"url": url}))
            .await
            .expect(200);
        assert_eq!(view["status"], "unreachable");
    }
    assert_eq!(put(&world, "more", json!({"url": url})).await.status, 400);
    assert_eq!(hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn an_odd_schema_or_a_dead_app_costs_only_its_own_tools() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    let (outside, hits) = forbidden().await;
    let dead = MockApp::start(Revision::Handshake, Access::Open).await;
    dead.state().is_down = true;
    app.state().tools.extend([
        read_only(
            "remote",
            json!({"properties": {"a": {"$ref": outside.url("/schema")}}}),
        ),
        read_only(
            "broken",
            json!({"type": "object", "properties": {"a": {"type": "text"}}}),
        ),
        read_only("read", json!({})),
        read_only(
            "files/find ağ",
            json!({"anyOf": [{"properties": {"$a": {"type": "array"}}}]}),
        ),
        read_only(&"long".repeat(30), json!({})),
    ]);
    let allow = format!("{},{}", app.server.address, dead.server.address);
    for provider in PROVIDERS {
        let world = connect(
            setup()
                .provider(provider)
                .set("MORATUS_SERVICE_ALLOW", &allow),
            &app,
        )
        .await;
        let view = put(&world, "dead", json!({"url": dead.url()}))
            .await
            .expect(200);
        assert_eq!(
            [&view["status"], &view["error"]["code"]],
            ["unreachable", "provider_error"]
        );
        assert_eq!(
            each(&listed(&world).await[1]["skipped"], "name"),
            json!(["remote", "broken", "read"])
        );
        let names = tool_names(&world).await;
        assert_eq!(names.len(), 7);
        assert_eq!(
            outcomes(&world.run(using(&names[5], json!({}))).await),
            ["done"],
            "{provider}"
        );
        assert_eq!(app.state().acted.pop().unwrap().0, "files/find ağ");
    }
    assert_eq!(hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn calls_pass_the_gate_and_a_run_keeps_the_tools_that_it_began_with() {
    let (world, app) = connected().await;
    let refused = world.call("mail__send", json!({"cc": "x"})).await;
    assert_eq!(
        each(&refused["error"]["details"], "path")
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let mut only_read = using("mail__reply", json!({}));
    only_read["tools"] = json!(["mail__read"]);
    assert_eq!(outcomes(&world.run(only_read).await), ["unknown_tool"]);
    let unknown = world
        .post("/v1/runs", json!({"input": "x", "tools": ["mail__none"]}))
        .await;
    assert_eq!(unknown.refusal(), (400, "invalid_request"));
    assert!(app.acted().is_empty());

    let run = waiting(&world, mail()).await;
    app.state().tools = (0..130)
        .map(|n| read_only(&format!("t{n}"), json!({})))
        .collect();
    put(&world, "mail", json!({})).await.expect(200);
    answer(&world, &run, json!({"approve": true}))
        .await
        .expect(200);
    assert_eq!(outcomes(&world.finished(&run).await), ["done"]);
    let asked = world.model.requests();
    assert_eq!(
        asked[asked.len() - 1].body["tools"],
        asked[asked.len() - 2].body["tools"]
    );

    let too_many = world.post("/v1/runs", json!({"input": "x"})).await;
    assert_eq!(too_many.json["error"]["details"][0]["path"], "/tools");
    assert!(
        too_many.json["error"]["user_message"]
            .to_string()
            .contains("too many tools")
    );
    assert_eq!(
        outcomes(&world.call("mail__t129", json!({})).await),
        ["done"]
    );
}

#[tokio::test]
async fn the_operator_offers_an_app_to_everyone() {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    let world = setup()
        .set(
            "MORATUS_APPS",
            &json!({"mail": {"url": app.url(), "approval": "always"}}).to_string(),
        )
        .set("MORATUS_APPS_KEY", &format!("mail={TOKEN}"))
        .start(scenes::script)
        .await;
    let other = world.other_owner();
    let view = &listed(&other).await[0];
    assert_eq!(
        json!([view["offered"], view["removable"], view["url"]]),
        json!([true, false, null])
    );
    assert_eq!(
        delete(&other, "/v1/apps/mail").await.refusal(),
        (403, "forbidden")
    );
    // The operator's trust in the address, and the token, are not the owner's to reuse.
    assert_eq!(
        put(&other, "mail", json!({"url": app.url()}))
            .await
            .refusal(),
        (400, "blocked_address")
    );
    put(&world, "mail", json!({"approval": "never"}))
        .await
        .expect(200);
    assert_eq!(outcomes(&world.run(mail()).await), ["done"]);
    assert_eq!(
        outcomes(&approved(&other, using("mail__read", json!({}))).await),
        ["done"]
    );
    delete(&world, "/v1/apps/mail").await.expect(204);
    assert_eq!(listed(&world).await[0]["approval"], "always");
}

#[tokio::test]
async fn an_app_that_wants_more_scope_says_so_also_after_a_read() {
    let (world, app) = connected().await;
    app.state().mishaps.push_back(Mishap::WantsScope);
    assert_eq!(
        outcomes(&approved(&world, mail()).await),
        ["app_unauthorized"]
    );
    assert_eq!(
        outcomes(&world.call("mail__read", json!({})).await),
        ["done"]
    );
    let apps = world.get("/v1/apps").await.expect(200);
    assert_eq!(apps["items"][0]["status"], "sign_in_needed");
}
