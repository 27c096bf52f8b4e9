//! Every route that the OpenAPI file lists, against every credential that must get nothing.

use std::collections::BTreeSet;

use jsonwebtoken::{EncodingKey, Header, encode, get_current_timestamp};
use moratus_core::ids::Owner;
use moratus_tests::client::{Client, Reply, send, text};
use moratus_tests::issuer::{AUDIENCE, MockIssuer, SigningKey};
use moratus_tests::model::say;
use moratus_tests::world::{KEY, World, setup};
use reqwest::Method;
use serde_json::{Value, json};

const SECRET_TITLE: &str = "Merger plans";

async fn operations(world: &World) -> Vec<(Method, String)> {
    let description = send(world.http.get(format!("{}/openapi.json", world.base))).await;
    let mut operations = Vec::new();
    for (path, item) in description.expect(200)["paths"].as_object().unwrap() {
        let methods = item.as_object().unwrap().keys();
        for method in methods.filter(|key| *key != "parameters" && path != "/health") {
            operations.push((method.to_uppercase().parse().unwrap(), path.clone()));
        }
    }
    operations
}

/// A request that would succeed for the owner of `run`.
async fn ask(world: &World, (method, path): &(Method, String), run: &Value, key: &str) -> Reply {
    let id = match path.split('/').nth(2).unwrap() {
        "conversations" => &run["conversation_id"],
        "files" => &run["files"][0]["id"],
        "batches" => run.get("batch_id").unwrap_or(&run["id"]),
        _ => &run["id"],
    };
    let url = format!("{}{path}", world.base)
        .replace("{id}", text(id))
        .replace("{name}", "mail")
        .replace("{call_id}", text(&run["items"][0]["call_id"]));
    let mut request = world.http.request(method.clone(), url);
    if !key.is_empty() {
        request = request.bearer_auth(key);
    }
    send(match (method.as_str(), path.as_str()) {
        ("POST", "/v1/runs") => {
            request.json(&json!({"input": "Hi", "conversation_id": run["conversation_id"]}))
        }
        ("POST", "/v1/batches") => request.json(&json!({"items": [{"input": "Hi"}]})),
        ("POST", "/v1/files") => request.json(&json!({"name": "a.txt", "size": 1})),
        ("PATCH", _) => request.json(&json!({"title": "Mine now"})),
        (_, "/v1/runs/{id}/calls/{call_id}/approval") => request.json(&json!({"approve": true})),
        _ => request,
    })
    .await
}

async fn start() -> (World, MockIssuer, MockIssuer) {
    let (issuer, second) = (MockIssuer::start().await, MockIssuer::start().await);
    let issuers = format!("{}, {}", issuer.name, second.name);
    let world = setup()
        .set("MORATUS_OIDC_ISSUER", &issuers)
        .set("MORATUS_OIDC_AUDIENCE", AUDIENCE);
    (world.start(|_| say("Hello")).await, issuer, second)
}

async fn make_document(client: &Client) -> Value {
    let arguments = json!({"title": SECRET_TITLE, "markdown": "Tell no one."});
    client.call("create_document", arguments).await
}

#[tokio::test]
async fn the_openapi_file_lists_exactly_the_routers_routes() {
    let sources = [
        include_str!("../../functions/api/src/lib.rs"),
        include_str!("../../functions/stream/src/lib.rs"),
    ];
    let literals = sources.iter().flat_map(|source| source.split('"'));
    let routed = BTreeSet::from_iter(literals.filter(|text| text.starts_with("/v1/")));
    let world = setup().start_without_script().await;
    let listed = operations(&world).await;
    assert_eq!(routed, listed.iter().map(|(_, path)| &**path).collect());
    for path in routed {
        for method in ["GET", "POST", "PUT", "PATCH", "DELETE"] {
            let operation = (method.parse().unwrap(), path.to_owned());
            let url = format!("{}{path}", world.base);
            let reply = send(world.http.request(method.parse().unwrap(), url)).await;
            let expected = if listed.contains(&operation) {
                401
            } else {
                405
            };
            assert_eq!(reply.status, expected, "{operation:?}");
        }
    }
}

#[tokio::test]
async fn no_route_takes_a_missing_revoked_or_faulty_credential() {
    let (world, issuer, second) = start().await;
    let owner = Client::new(world.base.clone(), &issuer.token(json!({})));
    let run = make_document(&owner).await;

    let store = world.services().store;
    let revoked = "a-key-of-the-same-owner";
    let key = store.add_key(Owner::of_token(&issuer.name, "one"), revoked);
    let key = key.await.unwrap();
    let holder = Client::new(world.base.clone(), revoked);
    assert_eq!(holder.finished(&run).await, run);
    store.revoke_key(&key).await.unwrap();

    let (now, good) = (get_current_timestamp(), issuer.token(json!({})));
    let (claims, stranger) = (issuer.claims(json!({})), MockIssuer::start().await);
    let parts = Vec::from_iter(good.split('.'));
    let others = issuer.token(json!({"sub": "two"}));
    let public_as_secret = EncodingKey::from_secret(issuer.key.public().to_string().as_bytes());
    let public_as_secret = encode(&Header::default(), &claims, &public_as_secret.unwrap());
    let token = |changes| issuer.token(changes);
    let credentials = [
        ("none", String::new()),
        ("unknown key", "no-one-has-this-key".into()),
        ("revoked key", revoked.into()),
        ("a key's id", key.id().into()),
        ("expired", token(json!({"exp": now - 2}))),
        ("no expiry", token(json!({"exp": null}))),
        ("not valid yet", token(json!({"nbf": now + 300}))),
        ("another audience", token(json!({"aud": "other-app"}))),
        ("other audiences", token(json!({"aud": ["a", "b"]}))),
        ("no audience", token(json!({"aud": null}))),
        (
            "another client",
            token(json!({"aud": null, "client_id": "other-app"})),
        ),
        (
            "our client, for another API",
            token(json!({"aud": "api", "client_id": AUDIENCE})),
        ),
        ("no subject", token(json!({"sub": null}))),
        ("empty subject", token(json!({"sub": ""}))),
        ("unknown issuer", stranger.token(json!({}))),
        ("another issuer's key", second.key.sign(&claims)),
        ("unknown signing key", SigningKey::new("new").sign(&claims)),
        ("alg none", format!("eyJhbGciOiJub25lIn0.{}.", parts[1])),
        ("no signature", format!("{}.{}.", parts[0], parts[1])),
        (
            "swapped claims",
            others.replace(others.split('.').nth(1).unwrap(), parts[1]),
        ),
        ("HMAC with the public key", public_as_secret.unwrap()),
    ];
    for operation in operations(&world).await {
        for (kind, credential) in &credentials {
            let reply = ask(&world, &operation, &run, credential).await;
            let refusal = reply.refusal();
            assert_eq!(refusal, (401, "unauthorized"), "{operation:?}: {kind}");
        }
    }
    assert_eq!(stranger.published.lock().unwrap().fetches, 0);
    assert_eq!(owner.finished(&run).await, run);
}

#[tokio::test]
async fn no_route_shows_or_changes_what_another_owner_has() {
    let (world, issuer, second) = start().await;
    let named_alike = "a-key-named-like-the-token";
    let name = Owner::of_token(&issuer.name, "one").to_string();
    let store = world.services().store;
    let added = store.add_key(Owner::of_key(&name), named_alike);
    added.await.unwrap();
    let credentials = [
        KEY.to_owned(),
        world.other_owner().key,
        named_alike.to_owned(),
        issuer.token(json!({})),
        issuer.token(json!({"sub": "first"})),
        second.token(json!({})),
    ];
    let mut operations = operations(&world).await;
    // An app has a name and no id: each owner has their own of that name, as `apps` tests.
    operations.retain(|(_, path)| !path.contains("{name}"));
    for own in [&credentials[0], &credentials[3]] {
        let owner = Client::new(world.base.clone(), own);
        let document = make_document(&owner).await;
        let batch = owner.batch(json!({"items": [{"input": "Hi"}]})).await;
        let mut run = document.clone();
        run["batch_id"] = batch["id"].clone();
        for other in credentials.iter().filter(|other| *other != own) {
            for operation in &operations {
                let reply = ask(&world, operation, &run, other).await;
                if operation.1.contains('{') || operation.1 == "/v1/runs" {
                    assert_eq!(reply.refusal(), (404, "not_found"), "{operation:?}");
                }
                let seen = reply.json.to_string();
                assert!(!seen.contains(text(&run["conversation_id"])), "{seen}");
                assert!(!seen.contains(text(&batch["id"])), "{seen}");
            }
        }
        assert_eq!(owner.finished(&run).await, document);

        // The same requests are good ones, as their owner shows.
        operations.sort_by_key(|(method, _)| *method == Method::DELETE);
        for operation in &operations {
            if operation.0 == Method::DELETE && operation.1 == "/v1/files/{id}" {
                run["files"][0] = owner.file("a.txt", "a").await;
            }
            let reply = ask(&world, operation, &run, own).await;
            let is_found = reply.status < 300 || reply.status == 409;
            assert!(is_found, "{operation:?}: {reply:?}");
        }
    }
}

#[tokio::test]
async fn erasing_removes_every_chat_of_the_owner_and_no_one_else_s() {
    let world = setup().start(|_| say("Thinking").hang()).await;
    let kept = make_document(&world.other_owner()).await;
    let document = make_document(&world).await;
    for _ in 0..55 {
        world.start(json!({"input": "Hi"})).await;
    }
    send(world.request(Method::DELETE, "/v1/me"))
        .await
        .expect(204);

    let chats = world.get("/v1/conversations").await.expect(200);
    assert_eq!(chats["items"], json!([]));
    let file = format!("/v1/files/{}", text(&document["files"][0]["id"]));
    world.get(&file).await.expect(404);
    let me = world.get("/v1/me").await.expect(200);
    assert_eq!(me["usage"]["active_runs"], 0);
    assert_eq!(world.other_owner().finished(&kept).await, kept);
}
