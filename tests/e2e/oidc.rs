//! Tokens that must work, and how the issuer's keys are kept.

use std::time::Duration;

use moratus_tests::client::{Client, PATIENCE, Reply};
use moratus_tests::issuer::{AUDIENCE, MockIssuer, SigningKey};
use moratus_tests::world::{World, setup};
use serde_json::json;

async fn start() -> (World, MockIssuer) {
    let issuer = MockIssuer::start().await;
    let world = setup()
        .set("MORATUS_OIDC_ISSUER", &issuer.name)
        .set("MORATUS_OIDC_AUDIENCE", &format!("tablet-app,{AUDIENCE}"));
    (world.start_without_script().await, issuer)
}

async fn me(world: &World, token: &str) -> Reply {
    Client::new(world.base.clone(), token).get("/v1/me").await
}

/// Fetches are some seconds apart.
async fn until_accepted(world: &World, token: &str) {
    let trying = async {
        while me(world, token).await.status != 200 {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(PATIENCE, trying).await.unwrap();
}

#[tokio::test]
async fn id_tokens_and_cognito_s_access_tokens_work_on_one_fetch_of_the_keys() {
    let (world, issuer) = start().await;
    let tokens = [
        json!({}),
        json!({"aud": ["other-app", "tablet-app"]}),
        json!({"aud": null, "client_id": AUDIENCE, "token_use": "access"}),
        json!({"nbf": jsonwebtoken::get_current_timestamp() + 20}),
        json!({"sub": "auth0|5f7c#x/y"}),
    ]
    .map(|changes| issuer.token(changes));
    let replies = tokens.iter().map(|token| me(&world, token));
    for reply in futures::future::join_all(replies).await {
        reply.expect(200);
    }
    assert_eq!(issuer.published.lock().unwrap().fetches, 1);
}

#[tokio::test]
async fn a_new_key_is_picked_up_and_a_withdrawn_one_stops_working() {
    let (world, issuer) = start().await;
    let (old, next) = (issuer.token(json!({})), SigningKey::new("next"));
    me(&world, &old).await.expect(200);
    issuer.published.lock().unwrap().keys = vec![next.public()];
    until_accepted(&world, &next.sign(&issuer.claims(json!({})))).await;
    // However often the unknown key was tried meanwhile.
    assert_eq!(issuer.published.lock().unwrap().fetches, 2);
    me(&world, &old).await.expect(401);
}

#[tokio::test]
async fn an_issuer_that_is_down_signs_no_one_out() {
    let (world, issuer) = start().await;
    let token = issuer.token(json!({}));
    issuer.published.lock().unwrap().is_down = true;
    assert_eq!(me(&world, &token).await.refusal(), (503, "unavailable"));
    world.get("/v1/me").await.expect(200);

    issuer.published.lock().unwrap().is_down = false;
    until_accepted(&world, &token).await;
    issuer.published.lock().unwrap().is_down = true;
    let fetches = || issuer.published.lock().unwrap().fetches;
    let (before, unknown) = (fetches(), SigningKey::new("unknown"));
    while fetches() == before {
        let forged = unknown.sign(&issuer.claims(json!({})));
        me(&world, &forged).await.expect(401);
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    me(&world, &token).await.expect(200);
}
