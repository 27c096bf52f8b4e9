//! What pages of other sites can get from `moratus serve`.

use moratus_tests::client::{Client, Reply, send};
use moratus_tests::model::say;
use moratus_tests::world::KEY;
use reqwest::Method;

use crate::process::{Machine, Serving, serve};

const APP: &str = "https://app.example";
const PATHS: [&str; 4] = ["/", "/v1/me", "/v1/runs/x/stream", "/no/such/route"];

async fn start(machine: &Machine, flags: &[&str]) -> (Serving, Client) {
    let key = format!("--key=me={KEY}");
    let server = serve(machine.moratus("serve").arg(key).args(flags)).await;
    let client = Client::new(server.base.clone(), KEY);
    (server, client)
}

/// The connection goes to loopback whatever the header says.
async fn get(client: &Client, path: &str, header: &str, value: &str) -> Reply {
    send(client.request(Method::GET, path).header(header, value)).await
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_refused_even_with_a_key() {
    let machine = Machine::new(|_| say("Hi")).await;
    let (server, client) = start(&machine, &[]).await;
    let port = server.base.rsplit(':').next().unwrap();
    for (header, value) in [
        ("host", format!("rebound.example:{port}")),
        ("host", format!("localhost.rebound.example:{port}")),
        ("host", format!("127.0.0.1.rebound.example:{port}")),
        ("origin", APP.to_owned()),
        ("origin", "http://127.0.0.1:1".to_owned()),
        ("origin", "null".to_owned()),
    ] {
        for path in PATHS {
            let reply = get(&client, path, header, &value).await;
            assert_eq!(reply.refusal(), (403, "forbidden"), "{value} {path}");
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
    }
    for (header, value) in [
        ("host", format!("LocalHost:{port}")),
        ("origin", server.base.clone()),
    ] {
        get(&client, "/v1/me", header, &value).await.expect(200);
    }
}

#[tokio::test]
async fn flags_name_the_hosts_and_origins_that_are_let_in() {
    let machine = Machine::new(|_| say("Hi")).await;
    let flags = [
        "--allow-host=chat.example",
        "--allow-origin=HTTPS://App.example:443/",
    ];
    let (_server, client) = start(&machine, &flags).await;
    for (header, value, status) in [
        ("host", "chat.example:8443", 200),
        ("origin", "https://chat.example", 200),
        ("host", "app.example", 403),
        ("origin", "http://app.example", 403),
        ("origin", "https://app.example.net", 403),
    ] {
        get(&client, "/v1/me", header, value).await.expect(status);
    }
    for path in PATHS {
        let reply = get(&client, path, "origin", APP).await;
        assert_eq!(reply.headers["access-control-allow-origin"], APP, "{path}");
        let exposed = &reply.headers["access-control-expose-headers"];
        assert_eq!(
            exposed,
            "content-disposition,content-range,etag,location,retry-after"
        );

        let preflight = client
            .http
            .request(Method::OPTIONS, client.base.clone() + path);
        let preflight = preflight
            .header("origin", APP)
            .header("access-control-request-method", "GET")
            .header("access-control-request-headers", "authorization");
        let reply = send(preflight).await;
        assert_eq!(reply.status, 200, "{path}");
        assert_eq!(reply.headers["access-control-allow-origin"], APP);
        assert_eq!(
            reply.headers["access-control-allow-headers"],
            "authorization"
        );
    }
}
