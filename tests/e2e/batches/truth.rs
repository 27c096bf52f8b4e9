//! Rows that must not look better than they are.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use moratus_tests::model::{call, refuse, say};
use moratus_tests::{companies, scenes};

use super::*;

#[tokio::test]
async fn each_value_has_its_source_and_quote_and_no_call_follows_the_result() {
    let world = unswept()
        .web(companies::site(Arc::new(1.into())))
        .start(companies::script)
        .await;
    let batch = world.batch(companies([5])).await;
    let item = &world.rows(&batch).await[0];
    assert_eq!(
        item["output"],
        json!({"Head office": "İzmir", "employees": 3005, "listed": false})
    );
    assert_eq!(
        each(&item["evidence"], "quote"),
        json!([
            "Our head office is in İzmir.",
            "We have 3005 employees.",
            "We are privately held."
        ])
    );
    assert_eq!(item["evidence"][2]["url"], world.web.url("/company/5"));
    let sheets = sheets(&world, &batch).await;
    assert_eq!(
        line(&sheets[1].1[2][..6]),
        "1|Company 5|employees|3005|the source gives it|We have 3005 employees."
    );
    assert_eq!(world.model.requests().len(), 3);
}

#[tokio::test]
async fn a_date_is_found_in_any_spelling_and_a_quote_that_no_source_has_is_not_shown() {
    let page = "<article><p>Şirket 25 Haziran 2018'de kuruldu. It moved on March 3rd, 2020. Fabrika 29.10.2022 günü açıldı.</p></article>";
    let web = axum::Router::new().route("/a", axum::routing::get(axum::response::Html(page)));
    let world = unswept().web(web).start(|asked| {
        match asked.step() {
        0 => call("read_webpage", json!({"urls": [asked.question()]})),
        _ => say("Done.").call("submit_result", json!({
            "a": "2018-06-25", "b": "2020-03-03", "c": "2022-10-29", "d": "2018-06-26", "e": true,
"_quotes": [{"property": "e", "quote": "It is listed."}, {"property": "d", "quote": "It moved on March 3rd, 2020."}],
        })),
    }
    });
    let world = world.await;
    let fields = ["a", "b", "c", "d"].map(|name| json!({"name": name, "type": "date"}));
    let fields = [&fields[..], &[json!({"name": "e", "type": "boolean"})]].concat();
    let batch = world
        .batch(json!({"items": [{"input": world.web.url("/a")}], "fields": fields}))
        .await;
    assert_eq!(
        each(&world.items(&batch).await[0]["evidence"], "quote"),
        json!([
            "Şirket 25 Haziran 2018'de kuruldu.",
            "It moved on March 3rd, 2020.",
            "Fabrika 29.10.2022 günü açıldı.",
            null,
            null
        ])
    );
}

#[tokio::test]
async fn an_outage_is_no_empty_result() {
    let week = Arc::new(AtomicU32::new(2));
    let world = unswept()
        .web(companies::site(week.clone()))
        .start(companies::script)
        .await;
    let batch = world.batch(companies([9, 10, 13])).await;
    let items = world.items(&batch).await;
    assert_eq!(
        each(&items, "status"),
        json!(["failed", "failed", "completed"])
    );
    assert_eq!(
        (counts(&batch), text(&items[0]["error"]["code"])),
        ([3, 1, 2, 0], "provider_error")
    );
    week.store(3, Ordering::SeqCst);
    assert_eq!(
        counts(&world.again(&batch, "/retry", json!({})).await),
        [2, 2, 0, 0]
    );
}

#[tokio::test]
async fn a_cut_answer_a_doubtful_document_and_a_passing_outage_are_said_and_drafts_are_left_out() {
    let world = unswept().web(scenes::site()).start(|asked| match (asked.question(), asked.step()) {
        ("Cut", _) => say("It sol").finish("length"),
        ("Partly" | "Edit", 0) => call("web_search", json!({"query": "1", "max_results": 1})),
        ("Partly", 1) => call("web_search", json!({"query": "outage"})),
        ("Edit", 1) => call("create_document", json!({"title": "Draft", "markdown": "Old. It sold 4,321.[^1]"})),
        ("Edit", 2) => call("edit_document", json!({"file_id": asked.results()[1]["files"][0]["id"], "title": "Brief", "edits": [{"find": "Old", "replace": "New"}]})),
        ("Correct", _) => scenes::script(asked),
        _ => say("Done."),
    });
    let world = world.await;
    let items = ["Cut", "Partly", "Edit", "Correct"].map(|it| json!({"input": it}));
    let batch = world.batch(json!({"items": items})).await;
    let rows = &sheets(&world, &batch).await[0].1;
    let statuses = Vec::from_iter(rows[1..].iter().map(|row| row[2].clone()));
    assert_eq!(
        line(&statuses),
        "cut short|completed with warnings|completed with warnings|completed"
    );
    assert!(
        line(&rows[2]).ends_with("something may be missing.")
            && line(&rows[0]).ends_with("|Warnings")
    );
    let archive = zip::ZipArchive::new(Cursor::new(world.result(&batch, "archive").await)).unwrap();
    assert_eq!(archive.len(), 2);
    assert_eq!(
        [&rows[3][5], &rows[4][5]].map(Data::to_string),
        ["3/Brief.docx", "4/Sales.docx"]
    );
    assert!(
        world
            .part(
                &world.items(&batch).await[3]["files"][0],
                "word/document.xml"
            )
            .await
            .contains("101")
    );
}

#[tokio::test]
async fn a_model_that_is_down_pauses_the_batch() {
    let is_down = Arc::new(AtomicBool::new(true));
    let seen = is_down.clone();
    let world = unswept()
        .set("MORATUS_WAIT_SECONDS", "1")
        .start(
            move |asked| match asked.number >= 5 && seen.load(Ordering::SeqCst) {
                true => refuse(503, json!({"message": "Down."})),
                false => echo(asked),
            },
        );
    let world = world.await;
    let batch = world
        .start_batch(json!({"items": numbered(12), "concurrency": 1}))
        .await;
    eventually("it outlasts a chat's patience", async || {
        world.model.requests().len() >= 9
    })
    .await;
    assert_eq!(counts(&world.batch_now(&batch).await)[2], 0);
    is_down.store(false, Ordering::SeqCst);
    assert_eq!(counts(&world.ended(&batch).await), [12, 12, 0, 0]);
}

#[tokio::test]
async fn a_model_that_does_not_exist_fails_the_batch_early() {
    let world = unswept()
        .start(|_| refuse(404, json!({"message": "No such model."})))
        .await;
    for count in [4, 300] {
        let batch = world.batch(json!({"items": numbered(count)})).await;
        assert_eq!(
            [&batch["status"], &batch["error"]["code"]],
            ["failed", "model_rejected"]
        );
        assert_eq!(counts(&batch)[2], count as u64);
    }
    assert!(world.model.requests().len() < 30);
}

#[tokio::test]
async fn a_search_that_works_does_not_hide_one_that_failed_and_an_empty_list_is_then_no_change() {
    let is_down = Arc::new(AtomicBool::new(false));
    let seen = is_down.clone();
    let world = unswept().web(scenes::site()).start(move |asked| {
        match (asked.step(), seen.load(Ordering::SeqCst)) {
            (0, is_down) => call(
                "web_search",
                json!({"query": if is_down { "outage" } else { "2" }}),
            )
            .call("web_search", json!({"query": "1"})),
            (_, true) => say("Done.").call("submit_result", json!({"city": "Bursa", "owners": []})),
            (_, false) => {
                say("Done.").call("submit_result", json!({"city": "Bursa", "owners": ["A"]}))
            }
        }
    });
    let world = world.await;
    let schema = json!({"type": "object", "properties": {"city": {"type": "string"}, "owners": {"type": "array"}}});
    let mut batch = world
        .batch(json!({"items": numbered(1), "output_schema": schema}))
        .await;
    for warnings in [json!(["tool_outage"]), json!([])] {
        is_down.fetch_not(Ordering::SeqCst);
        batch = world.again(&batch, "/rerun", json!({})).await;
        assert_eq!(
            (
                each(&world.items(&batch).await[0]["warnings"], "code"),
                &batch["changes"]
            ),
            (warnings, &json!(0))
        );
    }
}
