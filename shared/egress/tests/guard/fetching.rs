//! What the site is sent, and what the caller gets back.

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::routing::get;
use moratus_egress::{Client, FetchError, Hop, USER_AGENT};
use tokio::io::AsyncReadExt;
use tokio::time::Instant;

use crate::web::{ROOMY, Web, listen, serve};

#[tokio::test]
async fn the_site_is_told_its_own_name_and_ours() {
    let echo = async |headers: HeaderMap| {
        let value = |name| headers[name].to_str().unwrap();
        format!("{} {}", value("host"), value("user-agent"))
    };
    let web = Web::with_routes(Router::new().route("/echo", get(echo))).await;

    for host in ["site.test", "site.test:81", "44.0.0.2", "[2600::1]:81"] {
        let page = web.get(&format!("http://{host}/echo")).await.unwrap();
        assert_eq!(page.body, format!("{host} {USER_AGENT}"));
        assert_eq!(page.content_type.unwrap(), "text/plain; charset=utf-8");
    }
    assert_eq!(
        web.dialled(),
        ["44.0.0.1:80", "44.0.0.1:81", "44.0.0.2:80", "[2600::1]:81"]
    );
}

#[tokio::test]
async fn the_real_network_reaches_an_allowed_server() {
    let server = serve(Router::new().route("/", get("page"))).await;
    let client = Client::new(server.to_string().parse().unwrap()).unwrap();

    let page = client.get(&format!("http://{server}/"), ROOMY).await;
    assert_eq!(page.unwrap().body, "page");
}

#[tokio::test]
async fn tls_names_the_site_and_a_failure_leaves_the_url_out() {
    let (listener, server) = listen().await;
    let first_record = async {
        let (mut socket, _) = listener.accept().await.unwrap();
        socket.read_exact(&mut [0; 3]).await.unwrap();
        let mut record = vec![0; socket.read_u16().await.unwrap().into()];
        socket.read_exact(&mut record).await.unwrap();
        record
    };
    let web = Web::at(server);

    let (hello, result) = tokio::join!(first_record, web.get("https://site.test/?secret"));
    assert!(String::from_utf8_lossy(&hello).contains("site.test"));
    assert_eq!(web.dialled(), ["44.0.0.1:443"]);
    let error = result.unwrap_err();
    assert!(matches!(error, FetchError::Failed(_)), "{error}");
    assert!(!error.to_string().contains("secret"), "{error}");
}

#[tokio::test]
async fn a_hop_stops_at_a_redirect() {
    let web = Web::start().await;
    let deadline = Instant::now() + ROOMY.time;

    let hop = web
        .client("")
        .hop("http://site.test/to?/a", deadline, None)
        .await;
    let Ok(Hop::Redirect(next)) = hop else {
        panic!("{hop:?}")
    };
    assert_eq!(next.as_str(), "http://site.test/a");
    assert_eq!(web.dialled().len(), 1);
}

#[tokio::test]
async fn an_error_status_fails_a_fetch_but_is_readable_in_a_hop() {
    let busy = (
        StatusCode::TOO_MANY_REQUESTS,
        [("retry-after", "7")],
        "later",
    );
    let web = Web::with_routes(Router::new().route("/busy", get(busy))).await;
    let url = "http://site.test/busy";

    assert_eq!(web.get(url).await.unwrap_err(), FetchError::Status(429));

    let hop = web
        .client("")
        .hop(url, Instant::now() + ROOMY.time, None)
        .await;
    let Ok(Hop::Response(response)) = hop else {
        panic!("{hop:?}")
    };
    assert_eq!(response.status(), 429);
    assert_eq!(response.headers()["retry-after"], "7");
    assert_eq!(response.read(5).await.unwrap(), "later");
}
