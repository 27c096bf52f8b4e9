//! Signing in to an app, and keeping its token fresh.

use std::sync::atomic::Ordering;
use std::time::Duration;

use futures::future::join_all;
use moratus_tests::client::outcomes;
use reqwest::redirect::Policy;

use super::connecting::forbidden;
use super::*;

const PHONE: &str = "com.example.app:/signed-in";

async fn unsigned() -> (World, MockApp) {
    let app = MockApp::start(Revision::Stateless, Access::OAuth).await;
    let world = allowing(&app).start(scenes::script).await;
    let view = put(&world, "mail", json!({"url": app.url()}))
        .await
        .expect(200);
    assert_eq!(view["status"], "sign_in_needed");
    (world, app)
}

async fn begin(client: &Client) -> Reply {
    client
        .post(
            "/v1/apps/mail/authorization",
            json!({"redirect_uri": PHONE}),
        )
        .await
}

/// The address that the browser returns to.
async fn consent(client: &Client) -> String {
    let begun = begin(client).await.expect(200);
    let browser = reqwest::Client::builder()
        .no_proxy()
        .tls_certs_only([])
        .redirect(Policy::none());
    let visit = browser
        .build()
        .unwrap()
        .get(text(&begun["authorization_url"]));
    visit.send().await.unwrap().headers()["location"]
        .to_str()
        .unwrap()
        .to_owned()
}

async fn finish(client: &Client, returned_to: &str) -> Reply {
    put(
        client,
        "mail/authorization",
        json!({"returned_to": returned_to}),
    )
    .await
}

async fn sign_in(client: &Client) {
    let view = finish(client, &consent(client).await).await.expect(200);
    assert_eq!([&view["status"], &view["auth"]], ["connected", "oauth"]);
}

async fn read_at_once(world: &World, count: usize) {
    for run in join_all((0..count).map(|_| world.call("mail__read", json!({})))).await {
        assert_eq!(outcomes(&run), ["done"], "{run}");
    }
}

#[tokio::test]
async fn a_sign_in_returns_to_the_phone_and_only_its_owner_can_finish_it() {
    let (world, app) = unsigned().await;
    let returned_to = consent(&world).await;
    assert!(returned_to.starts_with(PHONE));
    let other = world.other_owner();
    put(&other, "mail", json!({"url": app.url()}))
        .await
        .expect(200);
    assert_eq!(
        finish(&other, &returned_to).await.refusal(),
        (422, "sign_in_failed")
    );
    assert_eq!(finish(&world, &format!("{returned_to}x")).await.status, 422);
    for repeated in join_all((0..3).map(|_| finish(&world, &returned_to))).await {
        assert_eq!(repeated.expect(200)["status"], "connected");
    }
    read_at_once(&world, 1).await;
    assert!(!world.table().await.concat().contains("secret-"));
    let authority = &app.state().authority;
    assert_eq!(authority.grants, ["authorization_code"]);
    let client = &authority.registrations[0];
    assert_eq!(
        [&client["application_type"], &client["scope"]],
        ["native", "mail"]
    );
}

#[tokio::test]
async fn workers_that_find_the_token_spent_refresh_it_once() {
    let (world, app) = unsigned().await;
    sign_in(&world).await;
    for refreshes in 1..=2 {
        app.state().authority.access_token = None;
        read_at_once(&world, 6).await;
        assert_eq!(app.state().authority.grants.len(), 1 + refreshes);
    }
    assert_eq!(app.acted().len(), 12);
}

#[tokio::test]
async fn a_token_near_its_end_is_renewed_first_and_a_revoked_grant_asks_for_a_sign_in() {
    let (world, app) = unsigned().await;
    app.state().authority.expires_in = Some(4);
    sign_in(&world).await;
    app.state().authority.expires_in = None;
    tokio::time::sleep(Duration::from_secs(3)).await;
    read_at_once(&world, 3).await;
    assert_eq!(
        app.state().authority.grants,
        ["authorization_code", "refresh_token"]
    );

    app.state().authority.access_token = None;
    app.state().authority.refresh_token = None;
    assert_eq!(
        outcomes(&approved(&world, mail()).await),
        ["app_unauthorized"]
    );
    assert_eq!(listed(&world).await[0]["status"], "sign_in_needed");
    sign_in(&world).await;
    assert_eq!(outcomes(&approved(&world, mail()).await), ["done"]);
}

#[tokio::test]
async fn a_refused_consent_is_told() {
    let (world, app) = unsigned().await;
    app.state().authority.declines = true;
    let refused = finish(&world, &consent(&world).await).await.expect(422);
    assert!(text(&refused["error"]["message"]).contains("access_denied"));
}

#[tokio::test]
async fn every_discovered_address_passes_the_guard() {
    let ((world, app), (inside, hits)) = (unsigned().await, forbidden().await);
    for field in [
        "issuer",
        "registration_endpoint",
        "token_endpoint",
        "authorization_endpoint",
    ] {
        app.state().authority.overrides = vec![(field, inside.url("/inside"))];
        assert_eq!(
            begin(&world).await.refusal(),
            (400, "blocked_address"),
            "{field}"
        );
    }
    app.state().authority.overrides =
        vec![("authorization_endpoint", "javascript:alert(1)".into())];
    assert!(begin(&world).await.status >= 400);
    assert_eq!(hits.load(Ordering::SeqCst), 0);
}

#[tokio::test]
async fn each_owner_signs_in_to_an_offered_app_with_the_operators_client() {
    let app = MockApp::start(Revision::Handshake, Access::OAuth).await;
    let offer = json!({"mail": {"url": app.url(), "client_id": "known"}});
    let world = setup()
        .set("MORATUS_APPS", &offer.to_string())
        .start(scenes::script)
        .await;
    let begun = begin(&world).await.expect(200);
    assert!(text(&begun["authorization_url"]).contains("client_id=known"));
    sign_in(&world).await;
    read_at_once(&world, 1).await;
    assert_eq!(
        listed(&world.other_owner()).await[0]["status"],
        "sign_in_needed"
    );
    assert!(app.state().authority.registrations.is_empty());
}

#[tokio::test]
async fn removing_an_app_moving_it_or_erasing_its_owner_revokes_its_tokens() {
    for way in ["/v1/apps/mail", "/v1/me", "moved"] {
        let (world, app) = unsigned().await;
        sign_in(&world).await;
        match way {
            "moved" => put(&world, "mail", json!({"url": app.url() + "?v=2"}))
                .await
                .expect(200),
            route => delete(&world, route).await.expect(204),
        };
        let authority = &app.state().authority;
        assert_eq!(
            [&authority.access_token, &authority.refresh_token],
            [&None; 2],
            "{way}"
        );
    }
}

#[tokio::test]
async fn an_app_can_name_its_scopes_and_the_issuer_to_expect() {
    let (world, app) = unsigned().await;
    app.state().authority.alias = Some("https://id.example.org");
    let refused = begin(&world).await.expect(422);
    assert!(text(&refused["error"]["message"]).contains("https://id.example.org"));
    put(
        &world,
        "mail",
        json!({"issuer": "https://other.example.org"}),
    )
    .await
    .expect(200);
    begin(&world).await.expect(422);

    let named = json!({"issuer": "https://id.example.org", "scopes": ["mail.read"]});
    put(&world, "mail", named).await.expect(200);
    let begun = begin(&world).await.expect(200);
    let url = text(&begun["authorization_url"]);
    assert!(
        url.contains("&scope=mail.read&") && url.ends_with("&access_type=offline"),
        "{url}"
    );
    sign_in(&world).await;
}
