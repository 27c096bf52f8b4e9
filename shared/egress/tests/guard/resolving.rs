//! What a name resolves to decides whether, and where, the client connects.

use moratus_egress::{FetchError, Verdict};

use crate::web::{PUBLIC, ROOMY, Web, not_public};

#[tokio::test]
async fn a_refused_url_is_neither_resolved_nor_dialled() {
    let web = Web::start().await;
    for url in ["http://localhost/", "http://10.0.0.1/", "ftp://site.test/"] {
        let error = web.get(url).await.unwrap_err();
        assert!(matches!(error, FetchError::Blocked(_)), "{url}: {error}");
    }
    assert!(web.lookups().is_empty());
    assert!(web.dialled().is_empty());
}

#[tokio::test]
async fn one_address_that_is_not_public_refuses_the_name() {
    let web = Web::start().await;
    for (name, ips, verdict) in [
        ("only.test", &["10.0.0.1"][..], Verdict::Private),
        ("first.test", &["127.0.0.1", PUBLIC], Verdict::Loopback),
        ("last.test", &[PUBLIC, "169.254.0.1"], Verdict::LinkLocal),
        ("six.test", &[PUBLIC, "fd00::1"], Verdict::Private),
        ("nat64.test", &["64:ff9b::10.0.0.1"], Verdict::Private),
        ("mapped.test", &["::ffff:10.0.0.1"], Verdict::EmbeddedIpv4),
    ] {
        web.answer(name, ips);
        let error = web.get(&format!("http://{name}/")).await.unwrap_err();
        assert_eq!(error, not_public(name, verdict).into());
    }
    assert!(web.dialled().is_empty());
}

#[tokio::test]
async fn a_changed_answer_cannot_move_the_connection() {
    let web = Web::start().await;
    web.answer("shifty.test", &[PUBLIC]);
    web.answer("shifty.test", &["10.0.0.1"]);
    let client = web.client("");

    let page = client.get("http://shifty.test/", ROOMY).await.unwrap();
    assert_eq!(page.body, "page");
    assert_eq!(web.lookups(), ["shifty.test"]);

    let error = client.get("http://shifty.test/", ROOMY).await.unwrap_err();
    assert_eq!(error, not_public("shifty.test", Verdict::Private).into());
    assert_eq!(web.dialled(), [format!("{PUBLIC}:80")]);
}

#[tokio::test]
async fn an_allowed_name_opens_its_own_port_only() {
    let web = Web::start().await;
    web.answer("wiki.test", &["10.0.0.1"]);
    web.answer("alias.test", &["10.0.0.1"]);
    let client = web.client("wiki.test:8080");

    let page = client.get("http://wiki.test:8080/", ROOMY).await.unwrap();
    assert_eq!(page.body, "page");

    for (host, port) in [
        ("wiki.test", 80),
        ("wiki.test", 8081),
        ("alias.test", 8080),
        ("10.0.0.1", 8080),
    ] {
        let result = client.get(&format!("http://{host}:{port}/"), ROOMY).await;
        assert_eq!(
            result.unwrap_err(),
            not_public(host, Verdict::Private).into()
        );
    }
    assert_eq!(web.dialled(), ["10.0.0.1:8080"]);
}

#[tokio::test]
async fn an_allowed_address_does_not_open_names_that_resolve_to_it() {
    let web = Web::start().await;
    web.answer("alias.test", &["10.0.0.1"]);
    let client = web.client("10.0.0.1:80");

    let error = client.get("http://alias.test/", ROOMY).await.unwrap_err();
    assert_eq!(error, not_public("alias.test", Verdict::Private).into());
    assert!(web.dialled().is_empty());
}

#[tokio::test]
async fn a_name_without_addresses_is_unknown() {
    let web = Web::start().await;
    web.answer("empty.test", &[]);
    for name in ["empty.test", "missing.test"] {
        let error = web.get(&format!("http://{name}/")).await.unwrap_err();
        assert_eq!(error, FetchError::UnknownHost(name.into()));
    }
}

#[tokio::test]
async fn a_line_is_checked_once_and_stays_on_that_address() {
    let web = Web::start().await;
    web.answer("app.test", &[PUBLIC]);
    web.answer("app.test", &["10.0.0.1"]);
    let client = web.client("");
    let line = client.line("http://app.test/", ROOMY.time).await.unwrap();
    for _ in 0..2 {
        let reply = line.http.get(line.target.clone()).send().await.unwrap();
        assert_eq!(reply.text().await.unwrap(), "page");
    }
    assert_eq!(web.lookups(), ["app.test"]);
    let refused = client.line("http://app.test/", ROOMY.time).await.err();
    assert_eq!(
        refused,
        Some(not_public("app.test", Verdict::Private).into())
    );
}

#[test]
fn a_secret_goes_only_over_tls_or_to_a_listed_host() {
    let guard: moratus_egress::Guard = "inner.test:80".parse().unwrap();
    let urls = [
        "https://app.test/",
        "http://inner.test/",
        "http://app.test/",
    ];
    assert_eq!(
        urls.map(|url| guard.is_confidential(&url.parse().unwrap())),
        [true, true, false]
    );
}
