//! Connected apps.

mod approval;
mod changes;
mod connecting;
mod crashes;
mod oauth;
mod results;

use moratus_tests::apps::{Access, MockApp, Revision, TOKEN};
use moratus_tests::client::{Client, Reply, path, send, text, tool_items};
use moratus_tests::scenes;
use moratus_tests::world::{Setup, World, setup};
use reqwest::Method;
use serde_json::{Value, json};

fn allowing(app: &MockApp) -> Setup {
    setup()
        .set("MORATUS_LEASE_SECONDS", "900")
        .set("MORATUS_SERVICE_ALLOW", &app.server.address.to_string())
}

async fn put(client: &Client, path: &str, body: Value) -> Reply {
    send(
        client
            .request(Method::PUT, &format!("/v1/apps/{path}"))
            .json(&body),
    )
    .await
}

async fn delete(client: &Client, path: &str) -> Reply {
    send(client.request(Method::DELETE, path)).await
}

async fn listed(client: &Client) -> Value {
    client.get("/v1/apps").await.expect(200)["items"].take()
}

async fn connect(setup: Setup, app: &MockApp) -> World {
    let world = setup.start(scenes::script).await;
    let view = put(&world, "mail", json!({"url": app.url(), "token": TOKEN})).await;
    assert_eq!(view.expect(200)["status"], "connected");
    world
}

/// A deployment whose first owner has connected the app as `mail`.
async fn connected() -> (World, MockApp) {
    let app = MockApp::start(Revision::Stateless, Access::Token).await;
    (connect(allowing(&app), &app).await, app)
}

/// The scripted model makes this call, and answers with the result that it was shown.
fn using(name: &str, arguments: Value) -> Value {
    json!({"input": format!("Use {name} {arguments}")})
}

async fn waiting(client: &Client, body: Value) -> Value {
    let run = client.start(body).await;
    client.until(&run, |run| run["status"] == "waiting").await
}

async fn answer(client: &Client, run: &Value, body: Value) -> Reply {
    let call = text(&tool_items(run)[0]["call_id"]);
    client
        .post(&path(run, &format!("/calls/{call}/approval")), body)
        .await
}

async fn approved(client: &Client, body: Value) -> Value {
    let run = waiting(client, body).await;
    answer(client, &run, json!({"approve": true}))
        .await
        .expect(200);
    client.finished(&run).await
}

fn mail() -> Value {
    using("mail__send", json!({"to": "team@example.com"}))
}
