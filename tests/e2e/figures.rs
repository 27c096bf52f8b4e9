//! Figures in answers, documents and outputs, held against what their chat read.

use moratus_tests::client::{each, list, outcomes, path, text};
use moratus_tests::files::{asking, route};
use moratus_tests::model::{Asked, Say, call, say};
use moratus_tests::world::{World, setup};
use serde_json::{Value, json};

const NEWS: &str =
    "2025'te 191.960 elektrikli araç satıldı. Togg 39.020 adet sattı. Tesla 31.509 adet sattı.";
const REPORT: &str = "Togg 93.020 adet sattı. Tesla 31.509 adet sattı.[^1] Tesla'nın payı %16,4 oldu.\n\n2024'te 191.960 araç satıldı.[^1] Hedef 500 bin.";
const STATUSES: [&str; 5] = [
    "unsupported",
    "supported",
    "uncited",
    "misplaced",
    "uncited",
];

async fn figures(world: &World, route: &str) -> Value {
    world.all_pages(&format!("{route}/figures"), 2).await
}

async fn with_news(world: &World, more: Value) -> Value {
    let mut request = asking("Satışlar?", &[&world.file("haber.txt", NEWS).await]);
    request
        .as_object_mut()
        .unwrap()
        .extend(more.as_object().cloned().unwrap());
    world.run(request).await
}

#[tokio::test]
async fn an_answer_is_checked_and_never_rewritten() {
    let world = setup().start(|_| say(REPORT)).await;
    let run = with_news(&world, json!({"locale": "tr"})).await;
    assert_eq!(run["items"][1]["text"], REPORT);
    assert_eq!(
        each(&run["warnings"], "code"),
        json!(["unsupported_figure", "misplaced_figure"])
    );
    assert!(text(&run["warnings"][1]["user_message"]).contains("başka bir dönem"));

    let all = figures(&world, &path(&run, "")).await;
    assert_eq!(each(&all, "status"), json!(STATUSES));
    let shown = ["text", "source", "quote", "page", "path"].map(|it| all[1][it].clone());
    assert_eq!(
        json!(shown),
        json!(["31.509", 1, "Tesla 31.509 adet sattı.", null, null])
    );

    // A later turn has the source too.
    let later = world.go_on(&run, json!({"input": "Yine"})).await;
    assert_eq!(figures(&world, &path(&later, "")).await, all);
}

#[tokio::test]
async fn a_link_cites_and_a_batch_s_item_has_its_warnings() {
    let script = |asked: &Asked| match asked.step() {
        0 => call("web_search", json!({"query": "1", "max_results": 1})),
        1 => call(
            "read_webpage",
            json!({"urls": [asked.results()[0]["results"][0]["url"]]}),
        ),
        _ => say(&format!(
            "Togg 30.930 adet sattı ([haber]({})).",
            text(&asked.results()[0]["results"][0]["url"])
        )),
    };
    let world = setup().start(script).await;
    let batch = world.batch(json!({"items": [{"input": "Togg?"}]})).await;
    let item = &world
        .all_pages(&format!("/v1/batches/{}/items", text(&batch["id"])), 10)
        .await[0];
    assert!(
        text(&item["warnings"][0]["message"]).contains("30.093"),
        "{item}"
    );
    assert!(
        world
            .part(&batch["results"]["workbook"], "xl/comments1.xml")
            .await
            .contains("30.930")
    );
}

#[tokio::test]
async fn a_speaker_s_notes_are_checked_in_a_deck_and_nowhere_else() {
    let markdown = "## Pazar\n\n<!-- Togg 93.020 adet sattı.[^1] Tesla 31.509 adet sattı.[^1] -->\n\nPazar büyüdü.";
    for (format, counts) in [
        ("pptx", json!({"supported": 1, "unsupported": 1})),
        ("docx", json!({})),
    ] {
        let document =
            json!({"title": "Sunum", "markdown": markdown, "format": format, "language": "tr"});
        let script =
            move |asked: &Asked| match asked.results().iter().any(|it| it["files"].is_array()) {
                false => call("create_document", document.clone()),
                true => say("Hazır."),
            };
        let run = with_news(&setup().start(script).await, json!({})).await;
        assert_eq!(run["files"][0]["figures"], counts, "{run}");
    }
}

fn writer(asked: &Asked) -> Say {
    match asked.results().iter().any(|it| it["files"].is_array()) {
        false => call(
            "create_document",
            json!({"title": "Rapor", "markdown": REPORT, "language": "tr"}),
        ),
        true => say("Hazır."),
    }
}

#[tokio::test]
async fn a_document_keeps_its_findings_through_edits_in_any_chat() {
    let world = setup().start(writer).await;
    let run = with_news(&world, json!({})).await;
    let file = &run["files"][0];
    assert_eq!(
        json!([file["pages"], file["figures"]]),
        json!([1, {"misplaced": 1, "supported": 1, "uncited": 2, "unsupported": 1}])
    );
    assert_eq!(
        each(&figures(&world, &route(file)).await, "status"),
        json!(STATUSES)
    );

    let edit = json!({"file_id": file["id"], "edits": [{"find": "93.020", "replace": "39.020"}]});
    let same_chat = world.result_in(&run, "edit_document", edit).await;
    assert_eq!(
        each(&same_chat["warnings"], "message"),
        json!(["Still doubtful (1): 191.960"])
    );

    let elsewhere = world
        .call(
            "edit_document",
            json!({"file_id": file["id"], "format": "xlsx"}),
        )
        .await;
    assert_eq!(
        each(&elsewhere["items"][0]["warnings"], "message"),
        each(&run["items"][1]["warnings"], "message")
    );
    let workbook = &elsewhere["files"][0];
    assert!(
        world
            .part(workbook, "xl/workbook.xml")
            .await
            .contains("Kanıtlar")
    );
    assert!(
        world
            .part(workbook, "xl/sharedStrings.xml")
            .await
            .contains("Togg 39.020 adet sattı.")
    );

    // With its source gone, nothing is vouched for and no doubt is lost.
    world
        .delete(&route(&run["attachments"][0]))
        .await
        .expect(204);
    let later = world
        .call(
            "edit_document",
            json!({"file_id": workbook["id"], "format": "pdf"}),
        )
        .await;
    let statuses = each(&figures(&world, &route(&later["files"][0])).await, "status");
    assert_eq!(
        statuses,
        json!(["unsupported", "found", "uncited", "misplaced", "uncited"])
    );
}

#[tokio::test]
async fn a_document_can_be_edited_after_the_chat_of_its_sources_is_deleted() {
    let world = setup().start_without_script().await;
    let first = world
        .call("read_webpage", json!({"urls": [world.web.url("/haber/1")]}))
        .await;
    let made = world
        .result_in(
            &first,
            "create_document",
            json!({"title": "a", "markdown": "Togg 30.093 adet sattı.[^1]"}),
        )
        .await;
    let copy = world
        .call(
            "edit_document",
            json!({"file_id": made["files"][0]["id"], "title": "b"}),
        )
        .await;
    assert_eq!(copy["files"][0]["figures"], json!({"supported": 1}));
    world
        .delete(&format!(
            "/v1/conversations/{}",
            text(&first["conversation_id"])
        ))
        .await
        .expect(204);
    let later = world
        .call(
            "edit_document",
            json!({"file_id": copy["files"][0]["id"], "title": "c"}),
        )
        .await;
    assert_eq!(later["files"][0]["figures"], json!({"found": 1}));
}

/// Submits each of these in turn, and then only talks.
async fn submitting(results: Vec<Value>) -> (World, Value) {
    let script = move |asked: &Asked| {
        results
            .get(asked.results().len() - 1)
            .map_or_else(|| say("Bitti."), |it| call("submit_result", it.clone()))
    };
    let world = setup().start(script).await;
    let schema = json!({"type": "object", "properties": {"brand": {"type": "string"}, "sales": {"type": "number"}, "link": {"type": "string"}}});
    let run = with_news(&world, json!({"output_schema": schema})).await;
    assert_eq!(run["status"], "completed", "{run}");
    (world, run)
}

#[tokio::test]
async fn an_output_gets_one_chance_to_be_corrected_and_is_never_lost() {
    let wrong = json!({"brand": "Togg", "sales": 93020, "link": "https://made-up.example/a"});
    let right = json!({"brand": "Togg", "sales": 39020});

    let (world, run) = submitting(vec![wrong.clone(), right.clone()]).await;
    assert_eq!(outcomes(&run), ["done", "invalid_arguments", "done"]);
    let details = &run["items"][1]["error"]["details"];
    assert_eq!(each(details, "path"), json!(["/sales", "/link"]));
    assert!(text(&details[0]["message"]).contains("Togg 39.020 adet sattı."));
    assert_eq!(json!([run["output"], run["warnings"]]), json!([right, []]));
    let all = figures(&world, &path(&run, "")).await;
    assert_eq!(
        json!([list(&all).len(), all[0]["path"], all[0]["status"]]),
        json!([1, "/sales", "supported"])
    );

    for results in [vec![wrong.clone(), wrong.clone()], vec![wrong.clone()]] {
        let (_, run) = submitting(results).await;
        assert_eq!(run["output"], wrong);
        assert_eq!(
            each(&run["warnings"], "code"),
            json!(["unsupported_figure", "unknown_source"])
        );
    }
    let (_, run) = submitting(vec![wrong, json!({"brand": "Togg"})]).await;
    assert_eq!(run["warnings"], json!([]));
}

#[tokio::test]
async fn an_answer_that_cannot_be_parsed_does_not_pass_for_a_clean_one() {
    let (claim, stars) = ("Togg 93.020 adet sattı.[^1]", "*".repeat(100));
    let wide = format!("{}|\n{}|\n| {claim} |", "| a ".repeat(70), "|-".repeat(70));
    for (answer, code) in [
        (format!("{} {claim}", ">".repeat(50)), "unsupported_figure"),
        (wide, "unsupported_figure"),
        (format!("{claim} {stars}a{stars}"), "figures_unchecked"),
    ] {
        let world = setup().start(move |_| say(&answer)).await;
        let run = with_news(&world, json!({"locale": "tr"})).await;
        assert_eq!(each(&run["warnings"], "code"), json!([code]));
    }
}
