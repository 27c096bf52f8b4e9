//! `moratus serve` on a server. Behind a real proxy, it is in `tests/checks/page`.

use moratus_tests::client::{Client, send, text};
use moratus_tests::model::say;
use moratus_tests::world::KEY;
use reqwest::Method;
use serde_json::json;
use tokio::process::Command;

use crate::process::{Machine, Serving, serve};

const PUBLIC: &str = "https://chat.example/moratus";

async fn start(machine: &Machine) -> (Serving, Client) {
    let mut command = machine.moratus("serve");
    command.env(
        "MORATUS_KEYS",
        format!("me={KEY}, you=another-long-enough-key"),
    );
    command.args(["--host=127.0.0.1", "--allow-origin=https://app.example"]);
    let server = serve(command.arg(format!("--public-url={PUBLIC}/"))).await;
    let client = Client::new(server.base.clone(), KEY);
    (server, client)
}

#[tokio::test]
async fn a_link_begins_with_the_public_url_and_outlives_a_restart() {
    let machine = Machine::new(|_| say("Hi")).await;
    let (mut server, client) = start(&machine).await;
    let call =
        json!({"name": "create_document", "arguments": {"title": "Özet", "markdown": "A line."}});
    let run = client.run(json!({"tool_call": call})).await;
    let path = format!("/v1/files/{}", text(&run["files"][0]["id"]));
    let file = send(client.request(Method::GET, &path)).await.expect(200);
    server.child.kill().await.unwrap();

    let (server, _) = start(&machine).await;
    let ask = |method: Method, link: &str| {
        let url = format!("{}{}", server.base, link.strip_prefix(PUBLIC).unwrap());
        let http = reqwest::Client::builder().no_proxy().build().unwrap();
        http.request(method, url).header("host", "chat.example")
    };
    let url = text(&file["url"]);
    let part = ask(Method::GET, url)
        .header("range", "bytes=0-1")
        .header("origin", "http://localhost:8080");
    let part = part.bearer_auth(KEY).send().await.unwrap();
    assert_eq!(part.status(), 206);
    assert_eq!(part.headers()["access-control-allow-origin"], "*");
    assert_eq!(part.text().await.unwrap(), "PK");
    let preview = ask(Method::GET, text(&file["preview_url"]))
        .send()
        .await
        .unwrap();
    let policy = preview.headers()["content-security-policy"]
        .to_str()
        .unwrap();
    assert!(policy.starts_with("sandbox") && !policy.contains("scripts"));
    assert!(preview.text().await.unwrap().contains("A line."));

    for (method, link, status) in [
        (Method::GET, url.split('?').next().unwrap(), 403),
        (Method::GET, &url.replace("attachment", "inline"), 403),
        (
            Method::GET,
            &url.replace("Expires=900", "Expires=9000"),
            403,
        ),
        (Method::GET, &url.replacen("chat_", "chat_0", 1), 403),
        (Method::PUT, url, 403),
        (Method::DELETE, url, 405),
    ] {
        assert_eq!(
            ask(method, link).send().await.unwrap().status(),
            status,
            "{link}"
        );
    }
}

#[tokio::test]
async fn health_needs_no_key_and_no_known_host_and_each_listed_key_works() {
    let machine = Machine::new(|_| say("Hi")).await;
    let (server, client) = start(&machine).await;
    let stranger = Client::new(server.base.clone(), "");
    let health = stranger
        .request(Method::GET, "/health")
        .header("host", "10.0.0.7:8080");
    assert_eq!(send(health).await.expect(200), json!({"status": "ok"}));
    send(stranger.request(Method::GET, "/v1/me"))
        .await
        .expect(401);
    let other = Client::new(server.base.clone(), "another-long-enough-key");
    send(other.request(Method::GET, "/v1/me")).await.expect(200);
    let preflight = client
        .request(Method::OPTIONS, "/v1/apps/mail")
        .header("origin", "https://app.example");
    let allowed = preflight
        .header("access-control-request-method", "PUT")
        .send()
        .await
        .unwrap();
    assert_eq!(
        allowed.headers()["access-control-allow-methods"],
        "GET,POST,PUT,PATCH,DELETE"
    );
}

#[tokio::test]
async fn sigterm_lets_the_step_under_way_end_so_that_it_is_not_paid_for_twice() {
    let machine = Machine::new(|_| say("Half").pause(1500).text(" and the rest.")).await;
    let (mut server, client) = start(&machine).await;
    let started = client
        .request(Method::POST, "/v1/runs")
        .json(&json!({"input": "Hi"}));
    let path = format!("/v1/runs/{}", text(&send(started).await.expect(202)["id"]));
    while machine.model.requests().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(10)).await;
    }
    let id = server.child.id().unwrap().to_string();
    Command::new("kill")
        .args(["-TERM", &id])
        .status()
        .await
        .unwrap();
    assert!(server.child.wait().await.unwrap().success());

    let (_server, client) = start(&machine).await;
    let run = send(client.request(Method::GET, &path)).await.expect(200);
    assert_eq!(run["status"], "completed");
    assert_eq!(run["items"][0]["text"], "Half and the rest.");
    assert_eq!(machine.model.requests().len(), 1);
}
