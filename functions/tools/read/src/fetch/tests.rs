//! Every socket is routed to one of two loopback servers, whatever the guard decides.

use std::net::{IpAddr, SocketAddr};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use axum::Router;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect};
use moratus_egress::{Guard, Network};
use tokio::net::TcpListener;

use super::*;

const PUBLIC: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(93, 184, 215, 14));
const PRIVATE: IpAddr = IpAddr::V4(std::net::Ipv4Addr::new(10, 0, 0, 1));

struct Internet {
    site: SocketAddr,
    forbidden: std::net::TcpListener,
    lookups: AtomicUsize,
    requests: Arc<Mutex<Vec<String>>>,
}

#[async_trait]
impl Network for Internet {
    /// `flipN.test` turns private after N lookups.
    async fn resolve(&self, name: &str) -> std::io::Result<Vec<IpAddr>> {
        let turns_at = name
            .strip_prefix("flip")
            .map(|rest| rest[..1].parse().unwrap());
        let lookups = self.lookups.fetch_add(1, Ordering::SeqCst);
        let is_private = name == "inside.test" || turns_at.is_some_and(|turn| lookups >= turn);
        Ok(vec![if is_private { PRIVATE } else { PUBLIC }])
    }

    fn route(&self, checked: SocketAddr) -> SocketAddr {
        if checked.ip() == PUBLIC {
            self.site
        } else {
            self.forbidden.local_addr().unwrap()
        }
    }
}

fn answer(host: &str, uri: &Uri) -> axum::response::Response {
    match (host, uri.path()) {
        ("sly.test", "/robots.txt") => Redirect::to("http://inside.test/robots.txt").into_response(),
        ("down.test", "/robots.txt") => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        ("strict.test", "/robots.txt") => "User-agent: *\nAllow: /\n\nUser-agent: moratus\nDisallow: /private\nAllow: /private/open$".into_response(),
        ("vast.test", "/robots.txt") => {
            let rules = (0..40_000).map(|number| format!("Disallow:/*x{number}$\n"));
            format!("User-agent: *\n{}Disallow: /a$", String::from_iter(rules)).into_response()
        }
        (_, "/robots.txt") => StatusCode::NOT_FOUND.into_response(),
        (_, "/go") => Redirect::to(uri.query().unwrap()).into_response(),
        (_, "/loop") => Redirect::to("/loop").into_response(),
        (_, "/meta") => Html(format!("<meta http-equiv=refresh content='0;url={}'>", uri.query().unwrap_or_default())).into_response(),
        (_, "/header") => [("refresh", format!("0;url={}", uri.query().unwrap()))].into_response(),
        _ => "page".into_response(),
    }
}

/// The page's error code if any, and what the allowed site was asked.
async fn fetch(url: &str) -> (Option<Code>, Vec<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let internet = Arc::new(Internet {
        site: listener.local_addr().unwrap(),
        forbidden: std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
        lookups: AtomicUsize::new(0),
        requests: Arc::default(),
    });
    let requests = internet.requests.clone();
    let site = Router::new().fallback(async move |headers: HeaderMap, uri: Uri| {
        assert!(
            headers["user-agent"]
                .to_str()
                .unwrap()
                .starts_with("Moratus/")
        );
        let host = headers["host"].to_str().unwrap();
        requests
            .lock()
            .unwrap()
            .push(format!("{host}{}", uri.path()));
        answer(host, &uri)
    });
    tokio::spawn(axum::serve(listener, site).into_future());

    let client = Client::with_network(Guard::default(), internet.clone()).unwrap();
    let parse = async |download: Input| Ok(download.parse());
    let fetched = Fetcher::new(&client)
        .read(url.parse().unwrap(), parse)
        .await
        .unwrap();
    internet.forbidden.set_nonblocking(true).unwrap();
    assert!(
        internet.forbidden.accept().is_err(),
        "{url} reached the forbidden server"
    );
    let requests = internet.requests.lock().unwrap().clone();
    (fetched.err().map(|problem| problem.code), requests)
}

#[tokio::test]
async fn a_forbidden_server_sees_no_connection_by_any_route() {
    for url in [
        "http://10.0.0.1/",
        "http://inside.test/",
        "http://site.test/go?http://10.0.0.1/",
        "http://site.test/go?http://inside.test/",
        "http://site.test/go?http://[::ffff:10.0.0.1]/",
        "http://site.test/meta?http://10.0.0.1/",
        "http://site.test/meta?http://inside.test/",
        "http://site.test/header?http://inside.test/",
        "http://flip1.test/",
        "http://flip2.test/go?/next",
    ] {
        assert_eq!(fetch(url).await.0, Some(Code::BlockedAddress), "{url}");
    }
    assert_eq!(
        fetch("http://sly.test/a").await,
        (
            None,
            vec!["sly.test/robots.txt".into(), "sly.test/a".into()]
        )
    );
}

#[tokio::test]
async fn robots_txt_is_honoured_for_our_name_at_every_hop() {
    for (url, expected) in [
        ("http://strict.test/public", None),
        ("http://strict.test/private/open", None),
        ("http://strict.test/private/a", Some(Code::RobotsDisallowed)),
        (
            "http://site.test/go?http://strict.test/private/a",
            Some(Code::RobotsDisallowed),
        ),
        (
            "http://site.test/meta?http://strict.test/private/a",
            Some(Code::RobotsDisallowed),
        ),
        ("http://vast.test/a", Some(Code::RobotsDisallowed)),
        ("http://down.test/a", Some(Code::FetchFailed)),
    ] {
        let (code, requests) = fetch(url).await;
        assert_eq!(code, expected, "{url}");
        assert!(
            !requests.iter().any(|request| request.ends_with("/a")),
            "{requests:?}"
        );
    }
}

#[tokio::test]
async fn redirects_are_bounded_and_robots_txt_is_fetched_once() {
    let (code, requests) = fetch("http://site.test/loop").await;
    assert_eq!(
        (code, requests.len()),
        (Some(Code::FetchFailed), 1 + 1 + MAX_REDIRECTS)
    );
}

#[tokio::test]
async fn a_refresh_counts_as_a_redirect_and_a_page_that_reloads_itself_is_asked_once() {
    let chain = |more: &str| format!("http://site.test/meta?/go?/header?/meta?/go?{more}/a");
    assert_eq!(fetch(&chain("")).await.0, None);
    assert_eq!(fetch(&chain("/meta?")).await.0, Some(Code::FetchFailed));
    let (code, requests) = fetch("http://site.test/meta").await;
    assert_eq!((code, requests.len()), (Some(Code::NoText), 2));
}
