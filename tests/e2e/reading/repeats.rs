//! A page that the model still has is not sent to it again.

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use moratus_tests::client::text;
use moratus_tests::model::{Asked, Say, call, say};
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};

fn article(paragraphs: usize, edition: usize) -> Html<String> {
    let paragraph = |nth| {
        format!(
            "<p>Paragraph{nth} of edition{edition}. {}</p>",
            "The market kept growing all year. ".repeat(20)
        )
    };
    Html(format!(
        "<title>Report</title><article>{}</article>",
        String::from_iter((0..paragraphs).map(paragraph))
    ))
}

/// Each question is the arguments of one read.
fn script(asked: &Asked) -> Say {
    match asked.step() {
        _ if asked.is_summary() => say("Notes."),
        0 => call("read_webpage", asked.question().parse().unwrap()),
        _ => say("Read."),
    }
}

async fn world(context: &str) -> World {
    static EDITION: AtomicUsize = AtomicUsize::new(0);
    let web = Router::new()
        .route("/short/{name}", get(article(6, 0)))
        .route("/long", get(article(30, 0)))
        .route(
            "/changing",
            get(async || article(6, EDITION.fetch_add(1, Ordering::SeqCst))),
        );
    setup()
        .set("MORATUS_MODEL_CONTEXT", context)
        .web(web)
        .start(script)
        .await
}

/// The run, and the last prompt.
async fn read(world: &World, earlier: Option<&Value>, route: &str, focus: &str) -> (Value, Asked) {
    let input = json!({"urls": [world.web.url(route)], "focus": focus}).to_string();
    let chat = earlier.map(|it| &it["conversation_id"]);
    let run = world
        .run(json!({"input": input, "conversation_id": chat, "tools": ["read_webpage"]}))
        .await;
    (run, world.model.requests().pop().unwrap())
}

fn count(asked: &Asked, words: &str) -> usize {
    asked.body["messages"].to_string().matches(words).count()
}

#[tokio::test]
async fn neither_a_page_nor_its_passages_are_repeated_and_the_history_only_grows() {
    let world = world("128000").await;
    let (run, first) = read(&world, None, "/long", "").await;
    let (run, second) = read(&world, Some(&run), "/long", "").await;
    assert!(second.messages().starts_with(first.messages()));
    assert!(second.bytes() < first.bytes() + 1000 && second.mentions("Not repeated"));
    assert!(text(&world.last_result(&run).await["pages"][0]["text"]).contains("Paragraph29"));
    let (_, third) = read(&world, Some(&run), "/long", "Paragraph17").await;
    assert!(
        third.bytes() < second.bytes() + 4000
            && text(&third.results()[2]["pages"][0]["text"]).contains("Paragraph17")
    );
}

#[tokio::test]
async fn a_page_that_has_changed_is_sent() {
    let world = world("128000").await;
    let (run, _) = read(&world, None, "/changing", "").await;
    let (_, asked) = read(&world, Some(&run), "/changing", "").await;
    assert_eq!(
        [count(&asked, "edition0"), count(&asked, "edition1")],
        [6, 6]
    );
}

#[tokio::test]
async fn a_page_comes_back_once_its_first_reading_is_summarised() {
    let world = world("8000").await;
    let (mut run, _) = read(&world, None, "/short/a", "").await;
    for other in ["b", "c", "d", "e", "f", "g"] {
        run = read(&world, Some(&run), &format!("/short/{other}"), "")
            .await
            .0;
        let asked;
        (run, asked) = read(&world, Some(&run), "/short/a", "").await;
        let pages = asked
            .results()
            .into_iter()
            .map(|mut it| it["pages"][0].take());
        let whole =
            pages.filter(|it| it["source"] == 1 && text(&it["text"]).contains("Paragraph5"));
        assert_eq!(whole.count(), 1);
    }
    assert!(world.model.requests().iter().any(Asked::is_summary));
}

#[tokio::test]
async fn a_passage_of_a_page_that_has_changed_is_sent() {
    let price = std::sync::Arc::new(AtomicUsize::new(100));
    let shown = price.clone();
    let page = async move || {
        let Html(page) = article(60, 0);
        Html(page.replace(
            "</article>",
            &format!(
                "<p>Zeppelin price: {}</p></article>",
                shown.load(Ordering::SeqCst)
            ),
        ))
    };
    let world = setup()
        .web(Router::new().route("/prices", get(page)))
        .start(script)
        .await;
    let (run, _) = read(&world, None, "/prices", "Zeppelin").await;
    price.store(10, Ordering::SeqCst);
    let (run, _) = read(&world, Some(&run), "/prices", "").await;
    let (_, asked) = read(&world, Some(&run), "/prices", "Zeppelin").await;
    let passage = asked.results()[2]["pages"][0]["text"].take();
    assert!(
        text(&passage).ends_with("Zeppelin price: 10") && !text(&passage).contains("Not repeated")
    );
}

#[tokio::test]
async fn a_page_that_changes_back_is_sent() {
    let fetches = std::sync::Arc::new(AtomicUsize::new(0));
    let page = async move || article(6, fetches.fetch_add(1, Ordering::SeqCst) % 2);
    let world = setup()
        .web(Router::new().route("/status", get(page)))
        .start(script)
        .await;
    let (run, _) = read(&world, None, "/status", "").await;
    let (run, _) = read(&world, Some(&run), "/status", "").await;
    let (_, asked) = read(&world, Some(&run), "/status", "").await;
    assert_eq!(
        [count(&asked, "edition0"), count(&asked, "edition1")],
        [12, 6]
    );
}
