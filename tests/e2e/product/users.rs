//! End users: their limits, apps, webhooks and erasure.

use aws_lc_rs::hmac;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::StreamExt;
use moratus_store::{DAY, clock};
use moratus_tests::apps::{Access, MockApp, Revision, TOKEN};
use moratus_tests::engines::MockEngines;
use moratus_tests::listener::{Heard, Listener};

use super::*;

pub async fn is_signed_by(client: &Client, (headers, body): &Heard) -> bool {
    let me = client.get("/v1/me").await.expect(200);
    let key = BASE64_STANDARD
        .decode(&text(&me["webhook_secret"])["whsec_".len()..])
        .unwrap();
    let [id, timestamp, signature] = ["id", "timestamp", "signature"]
        .map(|it| headers[format!("webhook-{it}")].to_str().unwrap());
    let tag = hmac::sign(
        &hmac::Key::new(hmac::HMAC_SHA256, &key),
        format!("{id}.{timestamp}.{body}").as_bytes(),
    );
    signature == format!("v1,{}", BASE64_STANDARD.encode(tag))
}

#[tokio::test]
async fn what_a_user_spends_counts_for_them_and_for_the_key_s_owner() {
    let engines = MockEngines::start().await;
    let setup = setup()
        .engines(&engines, ["fal"; 3])
        .set("MORATUS_USER_MAX_TOKENS_PER_DAY", "200")
        .set("MORATUS_MAX_TOKENS_PER_DAY", "400")
        .set("MORATUS_MAX_IMAGES_PER_DAY", "1");
    let world = setup.start(|_| say("Hi")).await;
    let (ada, bob, hi) = (
        world.user("ada"),
        world.user("bob"),
        || json!({"input": "Hi"}),
    );
    for (user, outcome) in [(&ada, "done"), (&bob, "quota_exceeded")] {
        assert_eq!(
            outcomes(
                &user
                    .call("generate_image", json!({"prompt": "A bay"}))
                    .await
            ),
            [outcome]
        );
    }
    ada.run(hi()).await;
    ada.run(hi()).await;
    ada.delete("/v1/me").await.expect(204);
    assert_eq!(
        ada.post("/v1/runs", hi()).await.refusal(),
        (429, "quota_exceeded")
    );
    bob.run(hi()).await;
    world.run(hi()).await;
    for spent in [&bob, &world.user("new"), &*world] {
        spent.post("/v1/runs", hi()).await.expect(429);
    }
    world.other_owner().user("ada").run(hi()).await;
    assert_eq!(world.get("/v1/me").await.json["usage"]["input_tokens"], 400);
    assert_eq!(bob.get("/v1/me").await.json["usage"]["input_tokens"], 100);
}

#[tokio::test]
async fn a_user_s_webhook_names_them_and_has_the_key_owner_s_signature() {
    let listener = Listener::start(&[]).await;
    let setup = setup().set(
        "MORATUS_SERVICE_ALLOW",
        &listener.server.address.to_string(),
    );
    let world = setup.start(|_| say("Hi")).await;
    let ada = world.user("ada@example.org");
    ada.run(json!({"input": "Hi", "webhook_url": listener.url()}))
        .await;
    ada.batch(json!({"items": [{"input": "Hi"}], "webhook_url": listener.url()}))
        .await;
    for heard in listener.heard(2).await {
        assert_eq!(heard.1["data"]["user"], "ada@example.org");
        assert!(is_signed_by(&world, &heard).await);
    }
    assert!(
        ada.get("/v1/me")
            .await
            .expect(200)
            .get("webhook_secret")
            .is_none()
    );
}

#[tokio::test]
async fn a_shared_app_is_told_who_asks_and_its_rule_can_only_be_tightened() {
    for revision in [Revision::Stateless, Revision::Handshake] {
        let app = MockApp::start(revision, Access::Token).await;
        let setup = setup().set("MORATUS_SERVICE_ALLOW", &app.server.address.to_string());
        let world = setup.start(scenes::script).await;
        let (ada, route) = (world.user("ada"), "/v1/apps/mail");
        let token = world.token(json!({"user": "ada"})).await;
        world
            .put_json(route, json!({"url": app.url(), "token": TOKEN}))
            .await
            .expect(200);
        world.call("mail__read", json!({})).await;
        assert!(!app.state().metas[0].to_string().contains("moratus/"));
        assert_eq!(ada.get("/v1/apps").await.json["items"], json!([]));

        world
            .put_json(route, json!({"shared": true}))
            .await
            .expect(200);
        let listed = token.get("/v1/apps").await.expect(200);
        assert_eq!(each(&listed["items"], "url"), json!([null]));
        assert_eq!(
            world.other_owner().user("ada").get("/v1/apps").await.json["items"],
            json!([])
        );
        let run = ada
            .run(json!({"input": "Use mail__read {}", "metadata": {"plan": "pro"}}))
            .await;
        let meta = app.state().metas.pop().unwrap();
        let told =
            ["owner", "user", "run_id", "metadata"].map(|it| meta[format!("moratus/{it}")].clone());
        assert_eq!(
            json!(told),
            json!(["first", "ada", run["id"], {"plan": "pro"}])
        );

        for change in [
            json!({"approval": "never"}),
            json!({"url": app.url()}),
            json!({"token": "x"}),
            json!({"shared": true}),
        ] {
            token.put_json(route, change).await.expect(403);
        }
        token.delete(route).await.expect(403);
        let sign_in = json!({"redirect_uri": "https://example.org/"});
        token
            .post("/v1/apps/mail/authorization", sign_in)
            .await
            .expect(403);
        let run = waiting(&token, &token.start(json!({"input": "Mail"})).await).await;
        give(&token, &run, 0, "approval", json!({"approve": true}))
            .await
            .expect(200);
        assert_eq!(outcomes(&token.finished(&run).await), ["done"]);

        token
            .put_json(route, json!({"approval": "always"}))
            .await
            .expect(200);
        let run = waiting(
            &token,
            &token.start(json!({"input": "Use mail__read {}"})).await,
        )
        .await;
        assert_eq!(
            outcomes(&world.user("bob").call("mail__read", json!({})).await),
            ["done"]
        );
        world
            .put_json(route, json!({"shared": false}))
            .await
            .expect(200);
        give(&token, &run, 0, "approval", json!({"approve": true}))
            .await
            .expect(200);
        assert_eq!(outcomes(&token.finished(&run).await), ["app_disconnected"]);
    }
}

#[tokio::test]
async fn erasing_the_key_s_owner_erases_their_users_tokens_and_assistants() {
    let world = setup().start(|_| say("Hi")).await;
    let secret = || json!({"input": "Merger plans"});
    world
        .put_json(
            "/v1/assistants/shop",
            json!({"instructions": "Merger plans"}),
        )
        .await
        .expect(200);
    for number in 0..12 {
        world.user(&format!("user{number}")).run(secret()).await;
    }
    world.user("uploader").file("Merger plans.txt", "a").await;
    let token = world.token(json!({"user": "ada"})).await;
    token.run(secret()).await;
    let stranger = world.other_owner().token(json!({"user": "ada"})).await;
    let kept = stranger.run(json!({"input": "Hi"})).await;
    let run = world.user("user0").run(secret()).await;
    world.user("user1").delete("/v1/me").await.expect(204);
    world.user("user0").finished(&run).await;
    let run = token.run(secret()).await;
    assert_eq!(run["cursor"], token.stream(&run, 0).await.count().await);

    world.delete("/v1/me").await.expect(204);
    token.get("/v1/conversations").await.expect(401);
    assert_eq!(stranger.finished(&kept).await, kept);
    world.sweep().purge(clock::now() + DAY).await.unwrap();
    assert!(!world.table().await.concat().contains("Merger plans"));
}
