//! Templates, formulas, edits by section and warnings of markup, through the API.

use moratus_tests::client::{Client, each, list, outcomes, text};
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use serde_json::{Value, json};

const BODY: &str = "word/document.xml";

/// A file of that format, uploaded anew, whose header is `mark`.
pub async fn template(client: &Client, format: &str, mark: &str) -> Value {
    let arguments =
        json!({"title": "Sample", "markdown": "Sample text", "format": format, "header": mark});
    let run = client.call("create_document", arguments).await;
    let bytes = client
        .download(&run["files"][0])
        .await
        .bytes()
        .await
        .unwrap();
    client.file(&format!("letterhead.{format}"), bytes).await["id"].clone()
}

/// All of a file's XML.
pub async fn content(client: &Client, file: &Value) -> String {
    let bytes = client.download(file).await.bytes().await.unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let parts = (0..archive.len())
        .filter_map(|at| std::io::read_to_string(archive.by_index(at).unwrap()).ok());
    parts.collect()
}

async fn edit(client: &Client, made: &Value, mut change: Value) -> Value {
    change["file_id"] = made["files"][0]["id"].clone();
    client.call("edit_document", change).await
}

#[tokio::test]
async fn a_run_s_template_is_the_default_and_an_edit_keeps_or_drops_it() {
    let world = setup()
        .start(|asked| match asked.step() {
            0 => call(
                "create_document",
                json!({"title": "a", "markdown": "Own text"}),
            ),
            _ => say(&format!("{} page", asked.results()[0]["files"][0]["pages"])),
        })
        .await;
    let templates = [
        template(&world, "pptx", "Slides Ltd").await,
        template(&world, "docx", "Harbour Ltd").await,
    ];
    let run = world
        .run(json!({"input": "Write", "templates": templates}))
        .await;
    assert_eq!(outcomes(&run)[0], "done", "{run}");
    let made = content(&world, &run["files"][0]).await;
    assert!(made.contains("Harbour Ltd") && made.contains("Own text") && !made.contains("Sample"));
    assert_eq!(run["items"][1]["text"], "1 page");

    for (change, is_kept) in [
        (json!({"append": "More"}), true),
        (json!({"template": ""}), false),
        (json!({"header": "Quay"}), false),
    ] {
        let edited = edit(&world, &run, change).await;
        assert_eq!(outcomes(&edited), ["done"], "{edited}");
        assert_eq!(
            content(&world, &edited["files"][0])
                .await
                .contains("Harbour Ltd"),
            is_kept
        );
    }

    let request = json!({"items": [{"input": "Write"}], "templates": templates});
    let items = world.items(&world.batch(request).await).await;
    let run = world.finished(&json!({"id": items[0]["run_id"]})).await;
    assert_eq!(outcomes(&run)[0], "done", "{run}");
    assert!(
        content(&world, &run["files"][0])
            .await
            .contains("Harbour Ltd")
    );
}

#[tokio::test]
async fn a_template_is_its_owner_s_alone_and_a_deleted_one_is_named() {
    let world = setup().start(|_| say("Yes")).await;
    let id = template(&world, "docx", "Harbour Ltd").await;
    let (other, arguments) = (
        world.other_owner(),
        json!({"title": "a", "markdown": "b", "template": id}),
    );
    other
        .post("/v1/runs", json!({"input": "a", "templates": [id]}))
        .await
        .expect(404);
    assert_eq!(
        outcomes(&other.call("create_document", arguments.clone()).await),
        ["not_found"]
    );

    let made = world.call("create_document", arguments).await;
    world
        .delete(&format!("/v1/files/{}", text(&id)))
        .await
        .expect(204);
    let refused = edit(&world, &made, json!({"append": "c"})).await;
    assert_eq!(refused["error"]["details"][0]["path"], "/template");
    assert_eq!(
        outcomes(&edit(&world, &made, json!({"template": ""})).await),
        ["done"]
    );
}

#[tokio::test]
async fn edits_take_a_section_every_match_and_the_end() {
    let world = setup().start_without_script().await;
    let markdown = "## 1. Market\n\nTogg and Togg.\n\n## 2. Risks\n\nOld\n\n```\n## Code\n```\n\n### Rates\n\nOlder\n\n[^n]: Kept\n\n## 3. Plan\n\nTogg stays.[^n]";
    let made = world
        .call(
            "create_document",
            json!({"title": "a", "markdown": markdown}),
        )
        .await;
    let edits = json!([{"find": "Togg", "replace": "TOGG", "all": true}, {"section": "risks", "replace": "## 2. Threats\n\nNew"}]);
    let edited = edit(
        &world,
        &made,
        json!({"edits": edits, "append": "## 4. Annex"}),
    )
    .await;
    let body = world.part(&edited["files"][0], BODY).await;
    let places = [
        "TOGG and TOGG.",
        "2. Threats",
        ">New<",
        "3. Plan",
        "TOGG stays.",
        "4. Annex",
    ]
    .map(|it| body.find(it).expect(it));
    assert!(
        places.is_sorted()
            && !["Old", "Rates", "## Code"]
                .iter()
                .any(|it| body.contains(it))
    );

    assert!(
        world
            .part(&edited["files"][0], "word/footnotes.xml")
            .await
            .contains("Kept")
    );

    let missed = edit(
        &world,
        &made,
        json!({"edits": [{"section": "Costs", "replace": ""}]}),
    )
    .await;
    assert_eq!(outcomes(&missed), ["edit_not_found"]);
    assert!(
        text(&missed["error"]["details"][0]["message"])
            .contains("1. Market; 2. Risks; Rates; 3. Plan")
    );
}

#[tokio::test]
async fn a_formula_prints_its_value_and_one_that_could_mislead_is_refused() {
    let world = setup().start_without_script().await;
    let table = |cells: &[&str]| {
        let rows = String::from_iter(cells.iter().map(|it| format!("| Sonuç | {it} | |\n")));
        let markdown = format!(
            "| Kalem | Tutar | Not |\n|-|-|-|\n| Bir | ₺1.250,50 | 3 milyon |\n| İki | ₺2.000,00 | |\n{rows}"
        );
        json!({"title": "a", "markdown": markdown, "language": "tr"})
    };
    let made = world
        .call(
            "create_document",
            table(&["**{=SUM(B2:B3)}**", "%{=B3/B2-1}", "{=B2-B3}"]),
        )
        .await;
    let body = world.part(&made["files"][0], BODY).await;
    for value in ["₺3.250,50", "%59,9", "-₺749,50"] {
        assert!(body.contains(value), "{value}: {body}");
    }

    for (formula, cause) in [
        ("WEBSERVICE(\"a\")", "WEBSERVICE"),
        ("HYPERLINK(A2)", "HYPERLINK"),
        ("RAND()", "RAND"),
        ("Other!B2", "another sheet"),
        ("SUM(B2:B9)", "past the table"),
        ("SUM(B2:B4)", "itself"),
        ("SUM(B1:B3)", "the header"),
        ("SUM(C2:C3)", "3 milyon"),
        ("B2/C3", "divides by zero"),
        ("SUM(B2;B3)", "cannot be read"),
        ("B2 B3", "cannot be"),
    ] {
        let run = world
            .call("create_document", table(&[&format!("{{={formula}}}")]))
            .await;
        assert_eq!(outcomes(&run), ["invalid_arguments"], "{formula}");
        assert!(
            text(&run["error"]["details"][0]["message"]).contains(cause),
            "{}",
            run["error"]
        );
    }
}

#[tokio::test]
async fn a_result_has_the_scale_and_the_unit_that_its_inputs_call_for() {
    let world = setup().start_without_script().await;
    let made = async |name: &str, cell: &str| {
        let markdown = format!(
            "| Year | Sales | Margin (%) | Rate | Price | Share |\n|-|-|-|-|-|-|\n\
             | 2021 | 100 | 20 | 10% | $90 | {{=B2/400*100}}% |\n| 2022 | 300 | 40 | 6.5% | €200 | {{=B3/400*100}}% |\n| {name} | {cell} |"
        );
        world
            .call(
                "create_document",
                json!({"title": "a", "markdown": markdown, "language": "en"}),
            )
            .await
    };
    for (name, cell, shown) in [
        ("a", "{=B3/200-1}%", "50%"),
        ("a", "{=COUNTIF(B2:B3,\">150\")/4}%", "25.0%"),
        ("a", "{=SUMPRODUCT(B2:B3,C2:C3)/SUM(B2:B3)}%", "35%"),
        ("a", "{=SUM(F2:F3)/COUNT(F2:F3)}%", "50%"),
        ("a", "{=SUMPRODUCT(B2:B3,D2:D3)/SUM(B2:B3)}", "7.4%"),
        ("a", "{=C2/100}%", "20%"),
        ("a", "{=D3/12}", "0.54%"),
        ("a", "{=(D2-D3)*100} pp", "3.5 pp"),
        ("a", "{=D2*10000}", "1,000.0"),
        ("a", "{=E2\\*1.05}", "$94.50"),
        ("In USD", "{=E3*1.08}", "216"),
        ("a", "{=MAX(A2:A3)+1}", "2023"),
        ("a", "+{=B2-B3}", "-200"),
    ] {
        let run = made(name, cell).await;
        assert_eq!(outcomes(&run), ["done"], "{cell}: {}", run["error"]);
        let body = world.part(&run["files"][0], BODY).await;
        let last = body.rsplit("</w:t>").nth(1).unwrap().rsplit('>').next();
        assert_eq!(last, Some(shown), "{cell}");
    }
    for (cell, cause) in [
        ("{=SUM(E2:E3)}", "$ and €"),
        ("{=D2+F2}", "Write all alike"),
        ("{=D2-D3} pp", "multiply it"),
        ("{=ROUND(B2*1,19)}", "decimal point"),
    ] {
        let error = &made("a", cell).await["error"];
        assert!(error.to_string().contains(cause), "{cell}: {error}");
    }
    let short = made("Total", "{=SUM(B2:B2)}").await;
    assert!(
        short["items"][0]["warnings"]
            .to_string()
            .contains("leaves out B3")
    );
}

#[tokio::test]
async fn markup_is_carried_out_or_warned_of() {
    let world = setup().start_without_script().await;
    let deep = format!("$${}x{}$$", "\\frac{1}{".repeat(3000), "}".repeat(3000));
    for (markdown, expected, is_warned_of) in [
        ("a\n\n\\newpage\n\nb", "w:pageBreakBefore", false),
        (
            "a\n\n<div style=\"page-break-after: always\"></div>\n\nb",
            "w:pageBreakBefore",
            false,
        ),
        ("$5 and $10, \\(g = \\frac{V_1}{V_0}\\)", "<m:f>", false),
        (
            "$$\nNPV\n=\n\\sum_{t=1}^{n} C_t\n- C_0\n$$",
            "<m:oMathPara ",
            false,
        ),
        ("CO<sub>2</sub> is <b>low</b>", "CO₂", false),
        ("يبلغ طول الرصيف 412 مترا", "<w:bidi/>", false),
        ("Table 1: Ships\n\n|a|b|\n|-|-|\n|1|2|", "SEQ", false),
        ("a <!-- Unprinted --> b\n\n<!-- Unprinted -->", ">a", false),
        ("```mermaid\nA --> B\n```", "A --&gt; B", true),
        ("<center>a</center>", "&lt;center&gt;", true),
        ("$$\\unknown{x}$$", "\\unknown", true),
        (&deep, "\\frac", true),
    ] {
        let run = world
            .call(
                "create_document",
                json!({"title": "t", "markdown": markdown}),
            )
            .await;
        let (body, codes) = (
            world.part(&run["files"][0], BODY).await,
            each(&run["items"][0]["warnings"], "code"),
        );
        assert!(
            body.contains(expected) && !body.contains("Unprinted"),
            "{markdown:.80}: {body:.3000}"
        );
        assert_eq!(
            list(&codes).contains(&json!("unread_markup")),
            is_warned_of,
            "{markdown:.80}"
        );
    }
    let chart = "```chart\n{\"type\": \"bar\", \"smooth\": true, \"labels\": [1], \"series\": [{\"name\": \"a\", \"values\": [1]}]}\n```";
    let run = world
        .call("create_document", json!({"title": "t", "markdown": chart}))
        .await;
    assert!(text(&run["error"]["details"][0]["message"]).contains("smooth"));
}
