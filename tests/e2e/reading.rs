mod parts;
mod redirects;
mod repeats;

use std::io::Write;
use std::sync::Arc;

use axum::Router;
use axum::extract::RawQuery;
use axum::response::{Html, Redirect};
use axum::routing::get;
use flate2::write::GzEncoder;
use moratus_tests::client::{each, text};
use moratus_tests::hostile;
use moratus_tests::pdf::pdf;
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};
use tokio::sync::Notify;

async fn read(world: &World, paths: &[&str]) -> Value {
    let urls = Value::from_iter(paths.iter().map(|path| world.web.url(path)));
    let run = world.call("read_webpage", json!({"urls": urls})).await;
    world.last_result(&run).await["pages"].take()
}

fn codes(pages: &Value) -> Value {
    each(&each(pages, "error"), "code")
}

#[tokio::test]
async fn a_compressed_legacy_page_behind_a_redirect_is_read_with_its_details() {
    let html = "<html><head><meta charset=windows-1254><title>şarj</title><meta name=author content='Haber Merkezi'>
        <meta property=article:published_time content=2025-01-31T09:00:00+03:00></head>
        <body><article><p>şarj istasyonu sayısı bu yıl iki katına ulaştı, <a href=/kaynak>rapor</a> bunu anlatıyor.</p></article>";
    let mut gzip = GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(&encoding_rs::WINDOWS_1254.encode(html).0)
        .unwrap();
    let page = (
        [("content-encoding", "gzip"), ("content-type", "text/html")],
        gzip.finish().unwrap(),
    );
    let web = Router::new()
        .route("/old", get(Redirect::permanent("/new")))
        .route("/new", get(page));
    let world = setup().web(web).start_without_script().await;

    let link = world.web.url("/kaynak");
    assert_eq!(
        read(&world, &["/old"]).await[0],
        json!({"source": 1, "url": world.web.url("/old"), "final_url": world.web.url("/new"), "title": "şarj",
            "author": "Haber Merkezi", "published": "2025-01-31", "next_offset": null,
            "text": format!("şarj istasyonu sayısı bu yıl iki katına ulaştı, [rapor]({link}) bunu anlatıyor.")})
    );
}

#[tokio::test]
async fn what_has_no_text_or_may_not_be_read_says_so() {
    let app = "<html><head><script src=/app.js></script></head><body><div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>";
    let web = Router::new()
        .route("/robots.txt", get("User-agent: *\nDisallow: /haber/2"))
        .route("/app", get(Html(app)))
        .route("/scan.pdf", get(pdf(&[String::new()])))
        .route("/photo", get(([("content-type", "image/png")], "PNG")));
    let world = setup().web(web).start_without_script().await;
    let pages = read(
        &world,
        &["/app", "/scan.pdf", "/photo", "/haber/2", "/haber/1"],
    )
    .await;
    assert_eq!(
        codes(&pages),
        json!([
            "no_text",
            "no_text",
            "unsupported_content",
            "robots_disallowed",
            null
        ])
    );
    assert!(text(&pages[0]["error"]["message"]).contains("JavaScript"));
    assert!(text(&pages[1]["error"]["message"]).contains("scanned"));
    assert_eq!(
        (
            world.web.requests("/robots.txt").len(),
            world.web.requests("/haber/2").len()
        ),
        (1, 0)
    );
}

#[tokio::test]
async fn the_answer_on_page_sixty_of_a_pdf_costs_one_call() {
    let line = |page: usize| match page {
        60 => "The depot at Igdir has 417 charging sockets.".to_owned(),
        _ => format!("Section {page} reviews general matters of transport policy at some length. ")
            .repeat(3),
    };
    let report = pdf(&Vec::from_iter((1..=80).map(line)));
    let world = setup()
        .web(Router::new().route("/report", get(report)))
        .start_without_script()
        .await;
    let run = world
        .call(
            "read_webpage",
            json!({"urls": [world.web.url("/report")], "focus": "IĞDIR sockets"}),
        )
        .await;
    let page = &world.last_result(&run).await["pages"][0];
    assert!(
        text(&page["text"]).contains("[Page 60]\nThe depot at Igdir has 417")
            && text(&page["text"]).len() < 2000,
        "{page}"
    );
    assert_eq!(
        json!([page["title"], page["author"], page["published"]]),
        json!(["Yıllık", "Statistics Office", "2025-01-31"])
    );
}

#[tokio::test]
async fn offset_and_focus_read_the_stored_copy_through_the_chat() {
    let whole: String = (0..9000).map(|line| format!("satır{line} 😀\n")).collect();
    let world = setup()
        .web(Router::new().route("/long", get(whole.clone())))
        .start_without_script()
        .await;
    let (url, mut chat) = (world.web.url("/long"), Value::Null);
    let mut read = async |mut arguments: Value| {
        arguments["urls"] = json!([url]);
        let run = world.run(json!({"conversation_id": chat, "tool_call": {"name": "read_webpage", "arguments": arguments}})).await;
        chat = run["conversation_id"].clone();
        world.last_result(&run).await["pages"][0].take()
    };
    let mut pages = vec![read(json!({})).await];
    while let Some(offset) = pages.last().unwrap()["next_offset"].as_u64() {
        pages.push(read(json!({"offset": offset})).await);
    }
    assert!(pages.len() == 4 && pages.iter().all(|page| page["source"] == 1));
    assert!(String::from_iter(pages.iter().map(|page| text(&page["text"]))) == whole);
    assert!(text(&read(json!({"focus": "SATIR8500"})).await["text"]).contains("satır8500 "));
    assert_eq!(world.web.requests("/long").len(), 1);
}

#[tokio::test]
async fn pages_load_side_by_side_and_the_row_counts_them() {
    let release = Arc::new(Notify::new());
    let held = release.clone();
    let slow = get(async move || {
        held.notified().await;
        "At last."
    });
    let world = setup()
        .web(Router::new().route("/slow", slow))
        .start_without_script()
        .await;
    let urls = ["/slow", "/haber/1", "/missing", "/haber/2"].map(|path| world.web.url(path));
    let run = world.start(json!({"locale": "tr", "tool_call": {"name": "read_webpage", "arguments": {"urls": urls}}})).await;
    let waiting = world
        .until(&run, |run| run["items"][0]["progress"] == 0.75)
        .await;
    assert_eq!(
        json!([waiting["items"][0]["label"], waiting["items"][0]["detail"]]),
        json!(["Sayfalar okunuyor", "2 sayfa"])
    );
    release.notify_one();
    assert_eq!(
        world.finished(&run).await["items"][0]["detail"],
        "3/4 sayfa"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_hostile_page_costs_only_its_own_result() {
    let world = setup().web(hostile::routes()).start_without_script().await;
    let (mut paths, expected): (Vec<_>, Vec<_>) = hostile::PAGES.into_iter().unzip();
    paths.push("/haber/1");
    let pages = read(&world, &paths).await;
    let last = expected.len();
    assert_eq!(
        codes(&pages).as_array().unwrap()[..last],
        expected,
        "{pages}"
    );
    assert!(text(&pages[last]["text"]).contains("105.315"));
}

#[tokio::test]
async fn a_parser_that_hangs_or_dies_costs_only_its_own_page() {
    let world = setup()
        .web(Router::new().route("/parser/{how}", get("Text.")))
        .start_without_script()
        .await;
    let paths = [
        "hangs",
        "hangs?again",
        "overflows",
        "hoards",
        "panics",
        "behaves",
    ]
    .map(|how| format!("/parser/{how}"));
    let pages = read(&world, &paths.each_ref().map(String::as_str)).await;
    assert_eq!(
        codes(&pages),
        json!([
            "timeout",
            "timeout",
            "too_large",
            "too_large",
            "unsupported_content",
            null
        ])
    );
    assert_eq!(
        codes(&read(&world, &["/haber/1", "/haber/2"]).await),
        json!([null, null])
    );
}

#[tokio::test]
async fn a_server_that_is_not_on_the_allow_list_sees_no_connection() {
    let forbidden = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let inside = format!("http://{}/", forbidden.local_addr().unwrap());
    let web = Router::new()
        .route("/robots.txt", get(Redirect::to(&inside)))
        .route(
            "/go",
            get(async |RawQuery(to): RawQuery| Redirect::to(&to.unwrap())),
        );
    let world = setup().web(web).start_without_script().await;
    let run = world
        .call(
            "read_webpage",
            json!({"urls": [inside, world.web.url(&format!("/go?{inside}"))]}),
        )
        .await;
    assert_eq!(
        codes(&world.last_result(&run).await["pages"]),
        json!(["blocked_address", "blocked_address"])
    );
    forbidden.set_nonblocking(true).unwrap();
    assert!(forbidden.accept().is_err());
}

#[tokio::test(flavor = "multi_thread")]
async fn one_owner_s_slow_reads_do_not_hold_up_another_s() {
    let world = setup().start_without_script().await;
    let slow = json!({"name": "read_webpage", "arguments": {"urls": [world.web.url("/hang")]}});
    let slow =
        futures::future::join_all((0..70).map(|_| world.start(json!({"tool_call": slow})))).await;
    let is_full = async || world.web.requests("/hang").len() >= 32;
    moratus_tests::client::eventually("the reader is full", is_full).await;
    let (other, page) = (world.other_owner(), world.web.url("/haber/1"));
    assert_eq!(
        other.call("read_webpage", json!({"urls": [page]})).await["status"],
        "completed"
    );
    assert_eq!(
        world.web.requests("/hang").len(),
        32,
        "it waited for one of {}",
        slow.len()
    );
}
