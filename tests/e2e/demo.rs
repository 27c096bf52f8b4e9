use moratus_tests::client::{each, list, path, rows, text, texts};
use moratus_tests::demo::{self, ANSWER, PLAN, QUESTION, ROWS, SUMMARY};
use moratus_tests::world::setup;
use serde_json::{Value, json};

#[tokio::test]
async fn the_demo_ends_with_three_rows_and_a_word_file() {
    let world = setup().start(demo::script).await;
    let run = world.run(demo::request()).await;

    assert_eq!(
        (text(&run["status"]), text(&run["stop_reason"])),
        ("completed", "answered"),
        "{run}"
    );
    assert_eq!(
        each(&run["items"], "type"),
        json!(["text", "tool", "tool", "tool", "text"])
    );
    assert_eq!(rows(&run), ROWS);
    assert_eq!(texts(&run), [PLAN, ANSWER]);
    assert_eq!(
        run["usage"],
        json!({"input_tokens": 400, "output_tokens": 80})
    );
    assert_eq!(each(&run["sources"], "source"), Value::from_iter(1..=12));
    assert_eq!(
        each(&run["sources"], "read"),
        Value::from_iter((1..=12).map(|n| n <= 6))
    );
    assert_eq!(
        each(&run["sources"], "cited"),
        Value::from_iter((1..=12).map(|n| n <= 4))
    );

    let file = &run["files"][0];
    let download = world.download(file).await;
    assert_eq!(
        download.headers()["content-type"],
        text(&file["media_type"])
    );
    assert_eq!(
        download.headers()["content-disposition"],
        "attachment; filename=\"EV pazari ozeti.docx\"; filename*=UTF-8''EV%20pazar%C4%B1%20%C3%B6zeti.docx"
    );
    assert_eq!(file["size"], download.bytes().await.unwrap().len());
    assert!(
        world
            .part(file, "word/document.xml")
            .await
            .contains("İzmir ve Iğdır")
    );
    assert!(
        world
            .part(file, "word/footnotes.xml")
            .await
            .contains("Elektrikli araç haberi 4")
    );
}

#[tokio::test]
async fn the_demo_s_events_have_the_documented_shapes() {
    let world = setup().start(demo::script).await;
    let run = world.run(demo::request()).await;
    let mut events = world.events(&run).await;
    for event in &mut events {
        let event = event.as_object_mut().unwrap();
        assert!(text(&event.shift_remove("at").unwrap()).ends_with('Z'));
        event.shift_remove("seq");
    }
    let of_type = |kind: &str| Vec::from_iter(events.iter().filter(|event| event["type"] == kind));
    let (calls, results) = (of_type("tool_call"), of_type("tool_result"));

    assert_eq!(events[0], json!({"type": "run_started", "input": QUESTION}));
    let arguments = json!({"query": "Türkiye elektrikli araç pazarı", "max_results": 12});
    assert_eq!(
        *calls[0],
        json!({"type": "tool_call", "call_id": "call_1_1", "name": "web_search", "arguments": arguments})
    );
    assert_eq!(
        results[0]["results"][0],
        json!({"source": 1, "title": "Elektrikli araç haberi 1", "url": world.web.url("/haber/1"),
            "snippet": "Türkiye'de elektrikli araç satışları arttı."})
    );
    assert_eq!(
        results[1]["pages"][5],
        json!({"source": 6, "url": world.web.url("/haber/6"), "title": "Elektrikli araç haberi 6", "next_offset": null})
    );
    let row = json!({"type": "tool", "call_id": "call_1_3", "name": "create_document", "state": "done",
        "label": "Doküman hazır", "detail": "EV pazarı özeti.docx", "files": run["files"], "warnings": []});
    assert_eq!(
        *results[2],
        json!({"type": "tool_result", "call_id": "call_1_3", "name": "create_document", "row": row,
            "files": run["files"], "warnings": []})
    );
    assert_eq!(run["items"][3], row);
    assert_eq!(
        of_type("tool_progress")[0]["row"]["label"],
        "Web'de aranıyor"
    );
    assert_eq!(
        *events.last().unwrap(),
        json!({"type": "run_finished", "status": "completed", "stop_reason": "answered", "error": null, "usage": run["usage"]})
    );

    let call = world.get(&path(&run, "/calls/call_1_2")).await.expect(200);
    assert_eq!(call["call"]["name"], "read_webpage");
    let page = text(&call["result"]["pages"][0]["text"]);
    assert!(
        page.contains("105.315 elektrikli otomobil") && !page.contains("Çerez"),
        "{page}"
    );
}

#[tokio::test]
async fn each_step_sends_the_model_the_last_prompt_and_what_happened_since() {
    let world = setup().start(demo::script).await;
    world.run(demo::request()).await;
    let requests = world.model.requests();

    assert_eq!(requests.len(), 4);
    let catalogue = world.get("/v1/tools").await.expect(200);
    for (step, request) in requests.iter().enumerate() {
        assert_eq!(
            (&request.body["model"], &request.body["stream"]),
            (&json!("org/scripted"), &json!(true))
        );
        assert_eq!(request.messages(), &requests[3].messages()[..2 + 2 * step]);
        let functions = each(&request.body["tools"], "function");
        assert_eq!(
            each(&functions, "name"),
            json!([
                "web_search",
                "read_webpage",
                "read_file",
                "calculate",
                "query_table",
                "create_document",
                "edit_document"
            ])
        );
        let mut schemas = list(&each(&catalogue["items"], "input_schema")).to_vec();
        schemas
            .iter_mut()
            .for_each(moratus_schema::with_plain_strings);
        assert_eq!(each(&functions, "parameters"), json!(schemas));
        assert!(!functions.to_string().contains(r#""pattern""#));
    }
    let (last, results) = (&requests[3], requests[3].results());
    assert_eq!(
        last.roles(),
        [
            "system",
            "user",
            "assistant",
            "tool",
            "assistant",
            "tool",
            "assistant",
            "tool"
        ]
    );
    assert!(text(&last.messages()[0]["content"]).contains("use Turkish"));
    assert_eq!(
        (last.question(), text(&last.messages()[2]["content"])),
        (QUESTION, PLAN)
    );
    assert_eq!(list(&results[0]["results"]).len(), 12);
    assert!(text(&results[1]["pages"][0]["text"]).contains("Togg 30.093"));
    let written: Value = text(&last.messages()[6]["tool_calls"][0]["function"]["arguments"])
        .parse()
        .unwrap();
    assert_eq!(written["markdown"], SUMMARY);
    assert!(text(&results[2]["files"][0]["id"]).starts_with("file_"));
}

#[tokio::test]
async fn rows_are_in_english_unless_turkish_is_asked_for() {
    let world = setup().start(demo::script).await;
    let run = world.run(json!({"input": "Research this."})).await;
    assert_eq!(
        rows(&run)[..2],
        [
            "Web search complete · web_search · 12 sources",
            "Pages read · read_webpage · 6 pages"
        ]
    );
}
