//! Chats that outgrow the model's window.

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use moratus_tests::aws::Fault;
use moratus_tests::client::{each, eventually, outcomes, path, text, texts};
use moratus_tests::matrix::is_full;
use moratus_tests::model::{Asked, Say, Trouble, call, fail, say};
use moratus_tests::world::{Setup, setup};
use serde_json::{Value, json};

use crate::providers::{on_every_provider, prompt_bytes};

const WINDOW_BYTES: usize = 18_000;

on_every_provider!(
    a_long_run_is_summarised_between_steps_and_keeps_its_question,
    an_overflow_compacts_and_retries,
);

fn small_window() -> Setup {
    with_long_pages().set("MORATUS_MODEL_CONTEXT", "6000")
}

/// Each page is larger than the whole window.
fn with_long_pages() -> Setup {
    let paragraph =
        "<p>Şarj ağı büyüyor, satışlar da onunla birlikte artıyor ve yeni modeller geliyor.</p>";
    let page = format!(
        "<title>Uzun</title><article>{}</article>",
        paragraph.repeat(400)
    );
    setup().web(Router::new().route("/haber/{number}", get(Html(page))))
}

/// Reads one page a step, up to the source `last`. It knows where it is from the latest result.
fn read_pages_until(last: u64, asked: &Asked) -> Say {
    if asked.is_summary() {
        return say("Notes: see [^1].");
    }
    let Some(result) = asked.results().pop() else {
        return call("web_search", json!({"query": "1", "max_results": last}));
    };
    let latest = result.get("pages").unwrap_or(&result["results"])[0].clone();
    let read = result["pages"][0]["source"].as_u64().unwrap_or(0);
    let url = format!(
        "{}/{}",
        text(&latest["url"]).rsplit_once('/').unwrap().0,
        read + 1
    );
    match read == last {
        true => say("Done.[^1]"),
        false => say("")
            .think("Next.")
            .call("read_webpage", json!({"urls": [url]})),
    }
}

async fn a_long_run_is_summarised_between_steps_and_keeps_its_question(provider: &'static str) {
    let world = small_window()
        .provider(provider)
        .start(|asked| read_pages_until(8, asked))
        .await;
    let run = world.run(json!({"input": "Read them all"})).await;
    assert_eq!(
        (outcomes(&run), texts(&run)),
        (vec!["done"; 9], vec!["Done.[^1]"]),
        "{run}"
    );
    let requests = world.model.requests();
    assert_eq!(run["usage"]["output_tokens"], 20 * requests.len());
    let summaries = Vec::from_iter(requests.iter().filter(|asked| asked.is_summary()));
    assert!((2..8).contains(&summaries.len()), "{}", summaries.len());
    for number in 1..=8 {
        let has_page = |asked: &&&Asked| {
            asked.question().contains(&format!(
                r#"read_webpage {{\"urls\":[\"{}\"#,
                world.web.url(&format!("/haber/{number}"))
            ))
        };
        assert!(
            summaries.iter().filter(has_page).count() <= 1,
            "a step is summarised once"
        );
    }
    for pair in requests.windows(2).filter(|pair| !pair[1].is_summary()) {
        assert_eq!(pair[1].question(), "Read them all");
        assert!(
            pair[0].is_summary() || prompt_bytes(&pair[1]).starts_with(&prompt_bytes(&pair[0]))
        );
    }
    assert!(requests.iter().all(|asked| asked.bytes() < WINDOW_BYTES));
    let page = &requests[2].results()[1]["pages"][0];
    assert_eq!(page["next_offset"], text(&page["text"]).chars().count());
}

async fn an_overflow_compacts_and_retries(provider: &'static str) {
    let script = |asked: &Asked| match asked.question() {
        _ if asked.bytes() > WINDOW_BYTES => fail(Trouble::Overflow),
        "Thanks" => say("Welcome."),
        _ => read_pages_until(4, asked),
    };
    // The window is set far larger than the model's.
    let world = with_long_pages().provider(provider).start(script).await;
    let run = world.run(json!({"input": "Read them all"})).await;
    assert_eq!(
        (outcomes(&run), texts(&run)),
        (vec!["done"; 5], vec!["Done.[^1]"]),
        "{run}"
    );
    let overflows = || {
        world
            .model
            .requests()
            .iter()
            .filter(|asked| asked.bytes() > WINDOW_BYTES)
            .count()
    };
    let learned_after = overflows();
    assert!(learned_after > 0);
    assert_eq!(
        texts(&world.go_on(&run, json!({"input": "Thanks"})).await),
        ["Welcome."]
    );
    assert_eq!(overflows(), learned_after);
}

#[tokio::test]
async fn a_call_and_its_results_stay_or_go_together_at_every_budget() {
    for window in ["1024", "2500", "3500", "4500", "7000", "9000"] {
        let script = |asked: &Asked| match asked.number {
            _ if asked.is_summary() => say("Notes."),
            number if number < 14 && number % 5 != 4 => {
                call("web_search", json!({"query": number.to_string()})).call(
                    "web_search",
                    json!({"query": format!("{number}00"), "max_results": 20}),
                )
            }
            _ => say("Done."),
        };
        let world = setup()
            .provider("anthropic")
            .set("MORATUS_MODEL_CONTEXT", window)
            .start(script)
            .await;
        let mut run = world.run(json!({"input": "Go"})).await;
        while run["status"] == "completed" && world.model.requests().len() < 16 {
            run = world.go_on(&run, json!({"input": "Go"})).await;
        }
        assert_eq!(run["status"], "completed", "{window}: {run}");
        assert!(
            world.model.requests().iter().any(Asked::is_summary),
            "{window}"
        );
    }
}

#[tokio::test]
async fn sources_and_files_stay_usable_after_a_summary_that_names_none() {
    let script = |asked: &Asked| {
        let listed = || {
            text(&asked.messages()[1]["content"])
                .lines()
                .nth(1)
                .unwrap()
                .parse::<Value>()
                .unwrap()
        };
        match (asked.question(), asked.step()) {
            _ if asked.is_summary() => say("").finish("content_filter"),
            ("Write", 0) => call("web_search", json!({"query": "1", "max_results": 2})),
            ("Write", 1) => call("create_document", json!({"title": "Brief", "markdown": "Old words.[^1]"})),
            ("Edit", 0) => call("read_webpage", json!({"urls": [listed()["sources"][0]["url"]]})).call(
                "edit_document",
                json!({"file_id": listed()["files"][0]["id"], "edits": [{"find": "Old", "replace": "New[^2]"}]}),
            ),
            _ => say("Done.[^1]"),
        }
    };
    let world = setup()
        .set("MORATUS_MODEL_CONTEXT", "6000")
        .start(script)
        .await;
    let first = world.run(json!({"input": "Write"})).await;
    for _ in 0..4 {
        world
            .go_on(&first, json!({"input": "Filler. ".repeat(600)}))
            .await;
    }
    let edited = world.go_on(&first, json!({"input": "Edit"})).await;
    assert_eq!(outcomes(&edited), ["done", "done"], "{edited}");
    assert_eq!(each(&edited["sources"], "cited"), json!([true, true]));
    assert!(
        world
            .model
            .requests()
            .iter()
            .filter(|asked| asked.is_summary())
            .count()
            > 1
    );
}

#[tokio::test]
async fn a_summary_outlives_the_worker_that_wrote_it() {
    let world = small_window()
        .short_lease()
        .start(|asked| say(if asked.is_summary() { "Notes." } else { "Yes." }))
        .await;
    let first = world.run(json!({"input": "Long. ".repeat(3000)})).await;
    world.aws.plan(|call| {
        call.body
            .to_string()
            .contains("compacted")
            .then_some(Fault::CrashAfter)
    });
    assert_eq!(
        texts(&world.go_on(&first, json!({"input": "More?"})).await),
        ["Yes."]
    );
    assert_eq!(
        Vec::from_iter(world.model.requests().iter().map(Asked::is_summary)),
        [false, true, false]
    );
}

#[tokio::test]
async fn a_compaction_changes_nothing_under_one_etag() {
    let script = |asked: &Asked| match asked.question() {
        "More?" => say("").hang(),
        _ => say("Notes."),
    };
    let world = small_window().start(script).await;
    let first = world.run(json!({"input": "Long. ".repeat(3000)})).await;
    let more = json!({"input": "More?", "conversation_id": first["conversation_id"]});
    let started = world.start(more).await;
    let is_compacted = async || world.model.requests().len() == 3;
    eventually("the step follows its summary", is_compacted).await;
    assert_eq!(world.get(&path(&started, "")).await.json, started);
    let ended = world.post(&path(&started, "/cancel"), json!({})).await;
    assert_eq!(ended.json["usage"]["output_tokens"], 20);
}

#[tokio::test]
async fn a_message_that_cannot_fit_fails_clearly_and_the_chat_goes_on() {
    let script = |asked: &Asked| {
        if asked.bytes() > WINDOW_BYTES {
            fail(Trouble::Overflow)
        } else {
            say("Yes.")
        }
    };
    let world = small_window().start(script).await;
    let first = world.run(json!({"input": "Hello"})).await;
    let huge = world
        .go_on(&first, json!({"input": "Word. ".repeat(100_000)}))
        .await;
    assert_eq!(huge["error"]["code"], "context_overflow");
    assert_eq!(
        texts(&world.go_on(&first, json!({"input": "Still there?"})).await),
        ["Yes."]
    );
}

#[tokio::test]
async fn the_200th_turn_reads_and_sends_no_more_than_the_context_allows() {
    let setup = || {
        setup()
            .set("MORATUS_MODEL_CONTEXT", "6000")
            .set("MORATUS_MAX_WRITES_PER_MINUTE", "10000")
    };
    let script = |_: &Asked| say("Noted.");
    let request = |turn: usize| json!({"input": format!("{turn} {}", "söz ".repeat(100))});
    let world = setup().start(script).await;
    let first = world.run(request(1)).await;
    let turns = if is_full() { 200 } else { 60 };
    for turn in 2..turns {
        world.go_on(&first, request(turn)).await;
    }
    assert!(
        world
            .model
            .requests()
            .iter()
            .all(|asked| asked.bytes() < WINDOW_BYTES)
    );

    // A new process has no run in its cache.
    let world = Setup {
        data: Some(world.stop()),
        ..setup()
    }
    .start(script)
    .await;
    assert_eq!(
        texts(&world.go_on(&first, request(turns)).await),
        ["Noted."]
    );
    let reads =
        world.aws.take().into_iter().filter(|call| {
            call.function == "turn" && ["Query", "GetItem"].contains(&&*call.operation)
        });
    let fitting_turns = WINDOW_BYTES / text(&request(turns)["input"]).len();
    assert!(reads.count() < fitting_turns);
    let last = world.model.requests().pop().unwrap();
    assert!(last.bytes() < WINDOW_BYTES && last.sent.text.contains(&format!("{} söz", turns - 1)));
}
