//! Every route that the OpenAPI file lists, against every credential that must get nothing.

use std::collections::BTreeSet;

use jsonwebtoken::{EncodingKey, Header, encode, get_current_timestamp};
use moratus_core::ids::Owner;
use moratus_tests::client::{Client, Reply, eventually, send, text};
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
async fn ask(client: &Client, (method, path): &(Method, String), run: &Value) -> Reply {
    let id = match path.split('/').nth(2).unwrap() {
        "conversations" => &run["conversation_id"],
        "files" => &run["files"][0]["id"],
        "batches" => run.get("batch_id").unwrap_or(&run["id"]),
        _ => &run["id"],
    };
    let url = format!("{}{path}", client.base)
        .replace("{id}", text(id))
        .replace("{name}", "mail")
        .replace("{call_id}", text(&run["items"][0]["call_id"]));
    let mut request = client.http.request(method.clone(), url);
    if !client.key.is_empty() {
        request = request.bearer_auth(&client.key);
    }
    send(match (method.as_str(), path.as_str()) {
        ("POST", "/v1/runs") => {
            request.json(&json!({"input": "Hi", "conversation_id": run["conversation_id"]}))
        }
        ("POST", "/v1/batches") => request.json(&json!({"items": [{"input": "Hi"}]})),
        ("POST", "/v1/files") => request.json(&json!({"name": "a.txt", "size": 1})),
        ("PATCH", _) => request.json(&json!({"title": "Mine now"})),
        (_, "/v1/runs/{id}/calls/{call_id}/approval") => request.json(&json!({"approve": true})),
        (_, "/v1/runs/{id}/calls/{call_id}/result") => request.json(&json!({"content": "Mine"})),
        (_, "/v1/tokens") => request.json(&json!({"user": "someone"})),
        _ => request,
    })
    .await
}

fn is_for_tokens((method, path): &(Method, String)) -> bool {
    match path.split('/').nth(2).unwrap() {
        "conversations" | "files" | "apps" => true,
        "runs" => !path.ends_with("/result"),
        "me" | "assistants" => *method == Method::GET,
        _ => false,
    }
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
    let of_revoked_key = {
        let key = store
            .add_key(Owner::of_key("first"), "a-second-key-of-the-first")
            .await
            .unwrap();
        let token = Client::new(world.base.clone(), "a-second-key-of-the-first")
            .token(json!({"user": "a"}))
            .await;
        token.get("/v1/me").await.expect(200);
        store.revoke_key(&key).await.unwrap();
        token.key
    };
    let of_erased_user = world.token(json!({"user": "b"})).await.key;
    world.user("b").delete("/v1/me").await.expect(204);
    let alive = world.token(json!({"user": "b"})).await.key;
    let expired = world.token(json!({"user": "c", "expires_in": 1})).await;
    eventually("it expires", async || {
        expired.get("/v1/me").await.status == 401
    })
    .await;
    let token = |changes| issuer.token(changes);
    let credentials = [
        ("none", String::new()),
        ("unknown key", "no-one-has-this-key".into()),
        ("revoked key", revoked.into()),
        ("a key's id", key.id().into()),
        ("a revoked key's token", of_revoked_key),
        ("an erased user's token", of_erased_user),
        ("an expired user's token", expired.key),
        (
            "a forged user's token",
            format!("{}x", &alive[..alive.len() - 1]),
        ),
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
    let clients = credentials.map(|(kind, key)| (kind, Client::new(world.base.clone(), &key)));
    for operation in operations(&world).await {
        for (kind, client) in &clients {
            let reply = ask(client, &operation, &run).await;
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
    let mut clients = Vec::from(credentials.map(|key| Client::new(world.base.clone(), &key)));
    clients.extend([
        world.user("ada"),
        world.user("Ada"),
        world.other_owner().user("ada"),
    ]);
    let mut operations = operations(&world).await;
    // An app or an assistant has a name and no id: each owner has their own, as their tests show.
    operations.retain(|(_, path)| !path.contains("{name}"));
    for own in [0, 3, 6] {
        let owner = &clients[own];
        // They ask first, since the erasures among the others' requests end them.
        let tokens = [
            world.token(json!({"user": "bob"})).await,
            world.other_owner().token(json!({"user": "ada"})).await,
        ];
        let others = clients
            .iter()
            .enumerate()
            .filter(|(at, _)| *at != own)
            .map(|it| it.1);
        let document = make_document(owner).await;
        let batch = owner.batch(json!({"items": [{"input": "Hi"}]})).await;
        let mut run = document.clone();
        run["batch_id"] = batch["id"].clone();
        for other in tokens.iter().chain(others) {
            for operation in &operations {
                // That erases the key's users too.
                if other.key == KEY && own == 6 && *operation == (Method::DELETE, "/v1/me".into()) {
                    continue;
                }
                let reply = ask(other, operation, &run).await;
                let is_token = other.key.starts_with("mut_");
                if is_token && !is_for_tokens(operation) {
                    assert_eq!(reply.refusal(), (403, "forbidden"), "{operation:?}");
                } else if operation.1.contains('{') || operation.1 == "/v1/runs" {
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
            let reply = ask(owner, operation, &run).await;
            let is_for_keys = own != 0 && operation.1 == "/v1/tokens";
            let is_found = if is_for_keys {
                reply.status == 403
            } else {
                reply.status < 300 || reply.status == 409
            };
            assert!(is_found, "{operation:?}: {reply:?}");
        }
    }
}

#[tokio::test]
async fn a_token_keeps_to_its_routes_and_only_a_key_names_a_user() {
    let (world, issuer, _) = start().await;
    let token = world.token(json!({"user": "ada"})).await;
    let signed_in = Client::new(world.base.clone(), &issuer.token(json!({})));
    let run = make_document(&world.user("ada")).await;
    let mut operations = operations(&world).await;
    operations.sort_by_key(|(method, _)| *method == Method::DELETE);
    for operation in &operations {
        for posing in [token.user("ada"), signed_in.user("ada")] {
            assert_eq!(
                ask(&posing, operation, &run).await.refusal(),
                (403, "forbidden"),
                "{operation:?}"
            );
        }
        assert_eq!(
            ask(&world.user(""), operation, &run).await.status,
            400,
            "{operation:?}"
        );
        let reply = ask(&token, operation, &run).await;
        assert_eq!(
            reply.status == 403,
            !is_for_tokens(operation),
            "{operation:?}: {reply:?}"
        );
        assert!(!reply.json.to_string().contains("whsec_"));
    }
}

#[tokio::test]
async fn a_token_may_give_only_the_fields_on_its_list() {
    let (world, ..) = start().await;
    world
        .put_json("/v1/assistants/shop", json!({}))
        .await
        .expect(200);
    let free = world.token(json!({"user": "ada"})).await;
    let bound = world
        .token(json!({"user": "ada", "assistant": "shop"}))
        .await;
    let allowed = [
        "input",
        "attachments",
        "locale",
        "timezone",
        "conversation_id",
        "replaces",
        "parent_run_id",
    ];
    let described = world.get("/openapi.json").await.expect(200);
    let fields = described["components"]["schemas"]["RunRequest"]["properties"]
        .as_object()
        .unwrap();
    assert!(fields.len() > 15);
    for field in fields.keys() {
        let body = json!({"input": "Hi", field: 0});
        let is_allowed = allowed.contains(&&**field);
        for (token, is_allowed) in [
            (&bound, is_allowed),
            (&free, is_allowed || field == "assistant"),
        ] {
            let status = token.post("/v1/runs", body.clone()).await.status;
            assert_eq!(status, if is_allowed { 400 } else { 403 }, "{field}");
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
