//! The document tools through the API. Each writer has its own tests, and `tests/checks/` judges the
//! files with outside tools.

use moratus_tests::client::{Client, each, list, outcomes, rows, send, text};
use moratus_tests::demo;
use moratus_tests::engines::MockEngines;
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::{Value, json};

const CHART: &str = "```chart\n{\"type\": \"bar\", \"title\": \"Satışlar\", \"labels\": [2023, 2024], \"series\": [{\"name\": \"Adet\", \"values\": [65562, 105315]}]}\n```";

async fn preview(client: &Client, file: &Value) -> String {
    let links = client
        .get(&format!("/v1/files/{}", text(&file["id"])))
        .await
        .expect(200);
    let page = client
        .http
        .get(text(&links["preview_url"]))
        .send()
        .await
        .unwrap();
    assert_eq!(page.headers()["content-type"], "text/html; charset=utf-8");
    page.text().await.unwrap()
}

#[tokio::test]
async fn every_format_is_named_typed_and_previewed() {
    let world = setup().start_without_script().await;
    for (format, media_type, start) in [
        ("docx", "wordprocessingml.document", "PK"),
        ("pdf", "application/pdf", "%PDF"),
        ("xlsx", "spreadsheetml.sheet", "PK"),
        ("pptx", "presentationml.presentation", "PK"),
    ] {
        let markdown = format!("Form\u{c}feed, NUL\0, <script>.\n\n{CHART}");
        let arguments = json!({"title": "Iğdır \"özeti\"\n1/2", "markdown": markdown, "format": format, "language": "tr"});
        let run = world.call("create_document", arguments).await;
        let file = &run["files"][0];
        assert!(text(&file["media_type"]).ends_with(media_type), "{run}");
        assert!(
            text(&file["name"]).starts_with("Iğdır")
                && text(&file["name"]).ends_with(&format!("2.{format}"))
        );
        assert!(
            world
                .download(file)
                .await
                .bytes()
                .await
                .unwrap()
                .starts_with(start.as_bytes())
        );
        let page = preview(&world, file).await;
        assert!(page.contains("<svg") && page.contains(">105.315<") && !page.contains("<script"));
    }
}

#[tokio::test]
async fn a_chart_that_cannot_be_drawn_is_refused_at_the_gate() {
    let world = setup().start_without_script().await;
    let markdown = [CHART.replace("65562, ", ""), CHART.replace("bar", "radar")].join("\n\n");
    let run = world
        .call(
            "create_document",
            json!({"title": "a", "markdown": markdown}),
        )
        .await;
    let details = each(&run["error"]["details"], "message").to_string();
    assert_eq!(outcomes(&run), ["invalid_arguments"]);
    assert!(
        details.contains("needs 2 values") && details.contains("radar"),
        "{details}"
    );
}

#[tokio::test]
async fn cells_that_markdown_drops_are_named() {
    let world = setup().start_without_script().await;
    let markdown =
        "| a | b |\n|---|---|\n| x \\| y | 1 |\n| z | 2 | lost |\n\n> a | b\n> -|-\n> 1 | 2 |";
    let run = world
        .call(
            "create_document",
            json!({"title": "a", "markdown": markdown}),
        )
        .await;
    let warnings = &run["items"][0]["warnings"];
    assert_eq!(each(warnings, "code"), json!(["extra_cells"]));
    assert!(text(&warnings[0]["message"]).contains("| lost |"));
}

#[tokio::test]
async fn too_many_pages_says_how_much_to_cut() {
    let world = setup().start_without_script().await;
    let markdown = format!(
        "{}\n\n",
        "Bu cümle sayfayı doldurmak için yazıldı. ".repeat(12)
    )
    .repeat(30);
    for format in ["docx", "pdf", "pptx"] {
        let run = world
            .call(
                "create_document",
                json!({"title": "a", "markdown": markdown, "format": format, "max_pages": 1}),
            )
            .await;
        assert_eq!(outcomes(&run), ["too_many_pages"]);
        assert!(
            text(&run["error"]["message"]).contains("of its 2160 words"),
            "{run}"
        );
    }
}

#[tokio::test]
async fn a_long_document_reports_rising_progress() {
    let world = setup().start_without_script().await;
    let markdown = "## Bölüm\n\nBir **paragraf** ve bir *liste*.\n\n- a\n- b\n\n".repeat(5000);
    let run = world
        .call(
            "create_document",
            json!({"title": "a", "markdown": markdown}),
        )
        .await;
    let shares: Vec<f64> = world
        .events(&run)
        .await
        .iter()
        .filter_map(|event| event["row"]["progress"].as_f64())
        .collect();
    assert!(
        run["status"] == "completed" && !shares.is_empty() && shares.is_sorted(),
        "{shares:?}"
    );
}

#[tokio::test]
async fn a_model_edits_a_document_by_its_id_and_the_old_file_stays() {
    let world = setup()
        .start(|asked| {
            let file_id = asked
                .results()
                .get(2)
                .map(|made| made["files"][0]["id"].clone());
            let edit = |find: &str, replace: &str| {
                call(
                    "edit_document",
                    json!({"file_id": file_id, "edits": [{"find": find, "replace": replace}]}),
                )
            };
            match (asked.question(), asked.step()) {
                ("Düzelt", 0) => edit("Ankara", "x"),
                ("Düzelt", 1) => edit("Şarj", "x"),
                ("Düzelt", 2) => edit("geçti.", "geçti.[^77]"),
                ("Düzelt", 3) => edit("26.000 düzeyini geçti.[^3]", "47.000 oldu.[^5]"),
                ("Düzelt", _) => say("Tamam."),
                _ => demo::script(asked),
            }
        })
        .await;
    let first = world.run(demo::request()).await;
    let run = world
        .run(
            json!({"input": "Düzelt", "locale": "tr", "conversation_id": first["conversation_id"]}),
        )
        .await;

    assert_eq!(
        outcomes(&run),
        ["edit_not_found", "edit_ambiguous", "unknown_source", "done"]
    );
    assert_eq!(
        run["items"][1]["error"]["details"][0]["path"],
        "/edits/0/find"
    );
    assert_eq!(
        rows(&run)[3],
        "Doküman hazır · edit_document · EV pazarı özeti.docx"
    );
    assert_eq!(
        each(&run["items"][3]["warnings"], "code"),
        json!(["unsupported_figure"])
    );
    assert_eq!(each(&run["sources"], "source"), json!([1, 2, 4, 5]));
    assert!(
        world
            .part(&run["files"][0], "word/document.xml")
            .await
            .contains("47.000")
    );
    assert!(
        world
            .part(&first["files"][0], "word/document.xml")
            .await
            .contains("26.000")
    );
}

#[tokio::test]
async fn an_edit_in_another_chat_cites_that_chat_s_sources_and_keeps_the_earlier_ones() {
    let world = setup().start(demo::script).await;
    let mut chats = Vec::new();
    for (query, formula) in [("4", "6*7"), ("50", "8*9")] {
        let chat = world.call("web_search", json!({"query": query})).await;
        let formulas = json!({"formulas": [{"label": formula, "formula": formula}]});
        let sum = world.result_in(&chat, "calculate", formulas).await;
        let found = world
            .result_in(&chat, "web_search", json!({"query": query}))
            .await;
        chats.push((chat, found["results"][0].clone(), sum["source"].clone()));
    }
    let [(first, old, sum), (second, new, same_number)] = &chats[..] else {
        unreachable!()
    };
    assert_eq!((sum, &old["source"]), (same_number, &new["source"]));
    let markdown = format!("Eski.[^1] Çarpım.[^{sum}]");
    let made = json!({"title": "Özet", "markdown": markdown});
    let made = world.result_in(first, "create_document", made).await;

    for (append, expected) in [
        ("Son.".to_owned(), vec![text(&old["url"]), "6*7"]),
        (
            markdown,
            vec![text(&old["url"]), "6*7", text(&new["url"]), "8*9"],
        ),
    ] {
        let change = json!({"file_id": made["files"][0]["id"], "append": append});
        let edited = world.result_in(second, "edit_document", change).await;
        let notes = world.part(&edited["files"][0], "word/footnotes.xml").await;
        let all = [text(&new["url"]), "8*9", text(&old["url"]), "6*7"];
        let mut shown = Vec::from_iter(all.into_iter().filter(|it| notes.contains(it)));
        shown.sort_by_key(|it| notes.find(it));
        assert_eq!(shown, expected, "{notes}");
    }
}

#[tokio::test]
async fn a_document_converts_in_another_chat_of_its_owner_with_its_own_sources() {
    let world = setup().start(demo::script).await;
    let first = world.run(demo::request()).await;
    let other_chat = world.call("web_search", json!({"query": "50"})).await;
    let change = json!({"file_id": first["files"][0]["id"], "title": "Yeni ad", "format": "pptx"});
    let tool_call = json!({"name": "edit_document", "arguments": change});
    let run = world
        .run(json!({"tool_call": tool_call, "conversation_id": other_chat["conversation_id"]}))
        .await;

    assert_eq!(
        (text(&run["files"][0]["name"]), list(&run["sources"]).len()),
        ("Yeni ad.pptx", 0),
        "{run}"
    );
    let page = preview(&world, &run["files"][0]).await;
    assert!(page.contains("haberi 4. ") && !page.contains("haberi 50"));
    assert_eq!(
        outcomes(
            &world
                .other_owner()
                .call("edit_document", change.clone())
                .await
        ),
        ["not_found"]
    );
    assert_eq!(
        outcomes(
            &world
                .call("edit_document", json!({"file_id": change["file_id"]}))
                .await
        ),
        ["invalid_arguments"]
    );

    send(world.request(
        Method::DELETE,
        &format!("/v1/conversations/{}", text(&first["conversation_id"])),
    ))
    .await
    .expect(204);
    assert_eq!(
        outcomes(&world.call("edit_document", change).await),
        ["not_found"]
    );
    let again = world
        .call(
            "edit_document",
            json!({"file_id": run["files"][0]["id"], "format": "docx"}),
        )
        .await;
    assert!(
        world
            .part(&again["files"][0], "word/footnotes.xml")
            .await
            .contains("haberi 4")
    );
}

#[tokio::test]
async fn only_the_owner_s_images_are_placed_and_none_is_fetched() {
    let engines = MockEngines::start().await;
    let setup = setup().engines(&engines, ["openai", "fal", "fal"]);
    let world = setup.start_without_script().await;
    let image = world.call("generate_image", json!({"prompt": "Gri"})).await;
    let markdown = format!(
        "Önce ![Gri kare](file:{}) sonra.\n\n![Uzak]({})",
        text(&image["files"][0]["id"]),
        world.web.url("/remote.png")
    );
    for format in ["docx", "pdf", "xlsx", "pptx"] {
        let run = world
            .call(
                "create_document",
                json!({"title": "a", "markdown": markdown, "format": format}),
            )
            .await;
        assert_eq!(
            each(&run["items"][0]["warnings"], "code"),
            json!(["image_omitted"]),
            "{run}"
        );
        let bytes = world
            .download(&run["files"][0])
            .await
            .bytes()
            .await
            .unwrap();
        assert!(
            String::from_utf8_lossy(&bytes).contains(if format == "pdf" {
                "/Image"
            } else {
                "/media/"
            }),
            "{format}"
        );
        assert!(
            preview(&world, &run["files"][0])
                .await
                .contains(r#"<img alt="Gri kare" src="data:image/png"#)
        );
    }
    let other = world.other_owner();
    let run = other
        .call(
            "create_document",
            json!({"title": "a", "markdown": markdown}),
        )
        .await;
    assert!(
        list(&run["items"][0]["warnings"]).len() == 2
            && !preview(&other, &run["files"][0]).await.contains("<img")
    );
    assert_eq!(world.web.requests("/remote"), [""; 0]);
}

#[tokio::test]
async fn a_slide_does_not_cut_a_range_and_a_pie_does_not_change_percentages() {
    let world = setup().start_without_script().await;
    let markdown = "## Plan\n\n- **$5M** – $7M of revenue\n- **%10** - %15 büyüme";
    let deck = json!({"title": "a", "markdown": markdown, "format": "pptx"});
    let deck = world.call("create_document", deck).await;
    let slide = world.part(&deck["files"][0], "ppt/slides/slide2.xml").await;
    assert!(
        slide.contains("– $7M") && slide.contains("- %15"),
        "{slide}"
    );

    for (name, values, outcome) in [
        ("Share (%)", [32, 24, 14], "invalid_arguments"),
        ("Share (%)", [33, 33, 33], "done"),
        ("Shops", [32, 24, 14], "done"),
    ] {
        let pie = json!({"type": "pie", "labels": ["a", "b", "c"], "series": [{"name": name, "values": values}]});
        let document = json!({"title": "a", "markdown": format!("```chart\n{pie}\n```")});
        assert_eq!(
            outcomes(&world.call("create_document", document).await),
            [outcome]
        );
    }
}
