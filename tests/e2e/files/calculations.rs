use axum::Router;
use axum::response::Html;
use axum::routing::get;
use moratus_tests::client::{each, list, outcomes, rows, text, tool_items};
use moratus_tests::files::asking;
use moratus_tests::model::{Asked, call, say};
use moratus_tests::world::setup;
use rust_xlsxwriter::Workbook;
use serde_json::json;

#[tokio::test]
async fn a_query_covers_the_rows_and_sheets_that_the_text_has_no_room_for() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Orders").unwrap();
    sheet.write_row(0, 0, ["Region", "Note", "Amount"]).unwrap();
    for row in 1..=12_000 {
        let note = format!("{row} {}", "x".repeat(200));
        sheet
            .write_row(row, 0, [["North", "South"][row as usize % 2], &note])
            .unwrap();
        sheet.write(row, 2, 0.1).unwrap();
    }
    let sheet = workbook.add_worksheet().set_name("Managers").unwrap();
    sheet
        .write_row_matrix(0, 0, [["Region", "Code"], ["north", "N1"], ["SOUTH", "S1"]])
        .unwrap();
    let world = setup().start(|_| say("Read.")).await;
    let run = world
        .run(asking(
            "Read",
            &[&world
                .file("a.xlsx", workbook.save_to_buffer().unwrap())
                .await],
        ))
        .await;

    let tables = world.model.requests()[0].results()[0]["pages"][0]["tables"].take();
    assert_eq!(
        (each(&tables, "title"), each(&tables, "row_count")),
        (json!(["Orders", "Managers"]), json!([12_000, 2]))
    );
    assert_eq!(
        each(&tables[0]["columns"], "type"),
        json!(["text", "text", "number"])
    );
    assert_eq!(
        tables[1]["first_rows"],
        json!([["north", "N1"], ["SOUTH", "S1"]])
    );
    let query = async |sql| {
        world
            .result_in(&run, "query_table", json!({"source": 1, "sql": sql}))
            .await
    };
    let sums = query("SELECT Code, sum(Amount) FROM t1 JOIN t2 USING (Region) GROUP BY 1").await;
    assert_eq!(
        (&sums["rows"], &sums["source"]),
        (&json!([["N1", 600], ["S1", 600]]), &json!(2))
    );
    let all = query("SELECT * FROM t1").await;
    assert_eq!(
        (list(&all["rows"]).len(), &all["row_count"]),
        (200, &json!(12_000))
    );
}

#[tokio::test]
async fn a_page_s_table_can_be_queried_and_no_other_source_is_in_reach() {
    let page = "<table><tr><th>Port<th>Ships<tr><td>Mersin<td>1,810<tr><td>Samsun<td>365<tr><td>Total<td>2,175</table>";
    let world = setup()
        .web(Router::new().route("/ports", get(Html(page))))
        .start_without_script()
        .await;
    let run = world
        .call("read_webpage", json!({"urls": [world.web.url("/ports")]}))
        .await;
    let file = world.file("a.txt", "No table").await;
    world
        .result_in(&run, "read_file", json!({"file_id": file["id"]}))
        .await;
    let query = async |source, sql| {
        world
            .result_in(&run, "query_table", json!({"source": source, "sql": sql}))
            .await
    };
    assert_eq!(
        query(1, "SELECT sum(Ships) FROM t1").await["rows"],
        json!([[2175]])
    );
    for (source, sql) in [
        (1, "SELECT * FROM t2"),
        (2, "SELECT * FROM t1"),
        (9, "SELECT 1"),
    ] {
        assert_eq!(
            query(source, sql).await["error"]["code"],
            "invalid_arguments"
        );
    }
}

#[tokio::test]
async fn a_query_or_formula_is_stopped_at_its_limits() {
    let world = setup().start(|_| say("Read.")).await;
    let file = world.file("a.csv", "a,b\n1,2\n").await;
    let endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n)";
    let query = async |sql: String| {
        let run = world.run(asking("Read", &[&file])).await;
        let result = world
            .result_in(&run, "query_table", json!({"source": 1, "sql": sql}))
            .await;
        result["error"]["code"].clone()
    };
    let (slow, large) = tokio::join!(
        query(format!("{endless} SELECT count(*) FROM n")),
        query(format!(
            "{endless} SELECT zeroblob(9000000) || x FROM n ORDER BY 1"
        ))
    );
    assert_eq!((text(&slow), text(&large)), ("timeout", "too_large"));
    let formula = json!({"label": "", "formula": "SUM(SEQUENCE(1000000,9000))"});
    let result = world
        .last_result(
            &world
                .call("calculate", json!({"formulas": [formula]}))
                .await,
        )
        .await;
    assert!(result["error"].is_object() || result["values"][0]["error"].is_string());
}

#[tokio::test]
async fn an_address_that_sql_returns_is_given_only_if_the_table_has_it() {
    let script = |asked: &Asked| match asked.step() {
        0 => call(
            "query_table",
            json!({"source": 1, "sql": "SELECT Link, Link || '?q=' || Name FROM t1 WHERE Name = 'last'"}),
        ),
        1 => call(
            "read_webpage",
            json!({"urls": asked.results()[1]["rows"][0]}),
        ),
        _ => say("Done."),
    };
    let world = setup().start(script).await;
    let csv = format!(
        "Name,Link\n{}last,{}\n",
        "some,none\n".repeat(4000),
        world.web.url("/haber/1")
    );
    let run = world
        .run(asking("Open it", &[&world.file("a.csv", csv).await]))
        .await;
    let pages = world.last_result(&run).await["pages"].take();
    assert!(pages[0]["text"].is_string());
    assert_eq!(pages[1]["error"]["code"], "url_not_in_conversation");
}

#[tokio::test]
async fn a_calculation_is_a_source_that_a_document_prints_with_its_inputs() {
    let formulas = [
        ("Büyüme", "(39020-30093)/30093*100"),
        ("Uydurma", "93020*1"),
        ("Hata", "1/0"),
    ];
    let formulas = formulas.map(|(label, formula)| json!({"label": label, "formula": formula}));
    let script = move |asked: &Asked| match asked.step() {
        0 => call("calculate", json!({"formulas": formulas})),
        1 => call(
            "create_document",
            json!({"title": "T", "markdown": "Büyüme %29,66 oldu.[^2] Satış 93.020 adetti.[^2]"}),
        ),
        _ => say("Hazır."),
    };
    let world = setup().start(script).await;
    let mut request = asking(
        "Hesapla",
        &[&world
            .file("satış.txt", "2024: 30.093 adet. 2025: 39.020 adet.")
            .await],
    );
    request["locale"] = "tr".into();
    let run = world.run(request).await;
    assert_eq!(
        (outcomes(&run), &*rows(&run)[1]),
        (
            vec!["done"; 3],
            "Hesaplandı · calculate · Büyüme, Uydurma, Hata"
        )
    );
    assert_eq!(
        (
            text(&run["sources"][1]["url"]),
            text(&run["sources"][1]["kind"])
        ),
        ("calculation:2", "calculation")
    );
    let result = &world.model.requests()[1].results()[1];
    assert_eq!(
        each(&result["values"], "value"),
        json!([29.6647060778254, 93020, null])
    );
    assert!(text(&result["values"][2]["error"]).starts_with("#DIV/0!"));
    assert!(text(&result["warnings"][0]["message"]).contains("gave 93020,"));

    let warnings = &tool_items(&run)[2]["warnings"];
    assert!(
        warnings[1].is_null() && text(&warnings[0]["message"]).contains("93.020"),
        "{warnings}"
    );
    let notes = world.part(&run["files"][0], "word/footnotes.xml").await;
    assert!(
        notes.contains("Hesaplama: (39020-30093)/30093*100 = 29.66")
            && notes.contains("Girdiler: satış.txt"),
        "{notes}"
    );
}

#[tokio::test]
async fn a_file_s_and_the_user_s_numbers_are_still_inputs_after_many_turns_of_searching() {
    let script = |asked: &Asked| match (asked.question() == "Add", asked.step()) {
        (true, 0) => call(
            "calculate",
            json!({"formulas": [{"label": "a", "formula": "39020+1850"}]}),
        ),
        _ => say("Done."),
    };
    let world = setup().start(script).await;
    let file = world.file("a.txt", "Acme sold 39,020 cars.").await;
    let first = world.run(asking("I sold 1850", &[&file])).await;
    for turn in 0..22 {
        let search = json!({"query": (turn * 10).to_string(), "max_results": 3});
        world.result_in(&first, "web_search", search).await;
    }
    let run = world.go_on(&first, json!({"input": "Add"})).await;
    let result = world.last_result(&run).await;
    assert!(result["source"].as_u64().unwrap() > 42, "{result}");
    assert_eq!(
        (&result["values"][0]["value"], &result["warnings"]),
        (&json!(40870), &json!(null))
    );
}
