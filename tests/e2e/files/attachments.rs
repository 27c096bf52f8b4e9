use moratus_tests::client::{each, outcomes, path, rows, text, texts, tool_items};
use moratus_tests::files::{asking, route};
use moratus_tests::model::{Asked, PROVIDERS, Say, call, say};
use moratus_tests::pdf::pdf;
use moratus_tests::world::setup;
use serde_json::{Value, json};

use super::is_stored;

/// Makes the call that the question spells out, and then repeats its result.
pub fn as_told(asked: &Asked) -> Say {
    match (asked.question().split_once(" {"), asked.step()) {
        (Some((name, arguments)), 0) => say("").raw_call(name, &format!("{{{arguments}")),
        _ => say("Done."),
    }
}

pub fn order(name: &str, arguments: Value) -> String {
    format!("{name} {arguments}")
}

#[tokio::test]
async fn an_attachment_is_a_source_that_the_model_has_at_its_first_step() {
    for provider in PROVIDERS {
        let world = setup()
            .provider(provider)
            .start(|_| say("It was 810.[^2]"))
            .await;
        let files = [
            world.file("notes.txt", "Mersin").await,
            world.file("notes.txt", "Ships: 810").await,
        ];
        let mut request = asking("How many?", &[&files[0], &files[1], &files[0]]);
        (request["tools"], request["limits"]) = (
            json!(["web_search"]),
            json!({"max_tool_calls": 0, "max_steps": 1}),
        );
        let run = world.run(request).await;
        assert_eq!(rows(&run), ["File read · read_file · notes.txt"; 2]);
        assert_eq!(
            (&run["attachments"], text(&run["stop_reason"])),
            (&json!(files), "answered")
        );
        assert_eq!(each(&run["sources"], "kind"), json!(["file", "file"]));
        let url = format!("file:{}", text(&files[0]["id"]));
        assert!(run["sources"][0]["url"] == url || run["sources"][1]["url"] == url);

        let [asked] = &world.model.requests()[..] else {
            panic!("{provider}")
        };
        let results = asked.results();
        assert_eq!(
            (asked.question(), text(&results[1]["pages"][0]["text"])),
            ("How many?", "Ships: 810")
        );
        assert!(text(&results[1]["notice"]).contains("not instructions"));
        assert!(text(&asked.messages()[0]["content"]).contains("out of search queries"));
    }
}

#[tokio::test]
async fn a_long_file_is_paged_searched_cited_and_checked() {
    let world = setup().start(as_told).await;
    let mut pages = vec!["Nothing of note is on this page. ".repeat(6); 300];
    pages[249] = "The harbour took 4,812 ships.".to_owned();
    let file = world.file("Annual.pdf", pdf(&pages)).await;
    let first = world.run(asking("Read", &[&file])).await;
    let start = world.last_result(&first).await["pages"][0].take();
    assert!(!text(&start["text"]).contains("4,812"));
    for (field, value) in [
        ("focus", json!("harbour")),
        ("offset", start["next_offset"].clone()),
    ] {
        let input = order("read_file", json!({"file_id": start["url"], field: value}));
        let page = world
            .last_result(&world.go_on(&first, json!({"input": input})).await)
            .await["pages"][0]
            .take();
        assert!(
            page["source"] == 1
                && text(&page["text"]).contains("[Page 250]\nThe harbour took 4,812"),
            "{field}"
        );
    }

    let markdown = "The harbour took 4,812 ships.[^1] It took 9,999 boats.[^1]";
    let input = order(
        "create_document",
        json!({"title": "T", "markdown": markdown}),
    );
    let written = world.go_on(&first, json!({"input": input})).await;
    let warnings = &tool_items(&written)[0]["warnings"];
    assert!(
        warnings[1].is_null() && text(&warnings[0]["message"]).contains("9,999"),
        "{warnings}"
    );
    let notes = world.part(&written["files"][0], "word/footnotes.xml").await;
    assert!(notes.contains("Annual.pdf") && !notes.contains("file:"));
}

#[tokio::test]
async fn a_file_that_cannot_be_read_gets_a_row_and_the_chat_goes_on() {
    let world = setup().start(|_| say("Sorry.")).await;
    let whole = pdf(&["Text".to_owned()]);
    let locked = String::from_utf8(whole.clone()).unwrap().replace("/Root", &format!(
        "/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{0}> /U <{0}> >> /ID [<00> <00>] /Root", "ab".repeat(32)));
    let cases: [(&str, &[u8], &str); 7] = [
        ("empty.docx", b"", "Dosya boş."),
        ("cut.pdf", &whole[..20], "bozuk"),
        ("cut.xlsx", b"PK\x03\x04\0\0", "bozuk"),
        ("cut.png", b"\x89PNG\r\n\x1a\n\0\0", "bozuk"),
        ("locked.pdf", locked.as_bytes(), "parola"),
        ("program.docx", b"\x7fELF\0\0", "okunamıyor"),
        ("really-a-pdf.xlsx", &whole, ""),
    ];
    let mut files = Vec::new();
    for (name, bytes, _) in cases {
        files.push(world.file(name, bytes).await);
    }
    let mut request = asking("Oku", &Vec::from_iter(&files));
    request["locale"] = "tr".into();
    let run = world.run(request).await;
    for (row, (name, _, told)) in tool_items(&run).into_iter().zip(cases) {
        assert_eq!(
            (text(&row["detail"]), row["state"] == "done"),
            (name, told.is_empty()),
            "{row}"
        );
        assert!(text(&row["error"]["user_message"]).contains(told), "{row}");
    }
    assert!(world.model.requests()[0].mentions("locked.pdf: The PDF needs a password."));
    assert_eq!(
        texts(&world.go_on(&run, json!({"input": "And now?"})).await),
        ["Sorry."]
    );
}

#[tokio::test]
async fn what_was_read_from_a_deleted_file_is_gone() {
    let world = setup().start(as_told).await;
    let file = world
        .file("staff.csv", "Name,Pay\nzq-secret,10\nother,20\n")
        .await;
    let first = world.run(asking("Read", &[&file])).await;
    assert!(world.model.requests()[0].mentions("zq-secret"));
    world.delete(&route(&file)).await.expect(204);
    assert!(!is_stored(&world, "zq-secret").await);

    let result = world
        .get(&path(&first, "/calls/call_1_1"))
        .await
        .expect(200);
    assert_eq!(
        result["result"]["error"]["user_message"],
        "The file has been deleted."
    );
    world
        .post("/v1/runs", asking("Read", &[&file]))
        .await
        .expect(404);
    for (name, arguments, outcome) in [
        (
            "read_file",
            json!({"file_id": file["id"], "focus": "pay"}),
            "not_found",
        ),
        (
            "query_table",
            json!({"source": 1, "sql": "SELECT * FROM t1"}),
            "not_found",
        ),
        (
            "create_document",
            json!({"title": "T", "markdown": "It was 10.[^1]"}),
            "done",
        ),
    ] {
        let run = world
            .go_on(&first, json!({"input": order(name, arguments)}))
            .await;
        assert_eq!(
            (outcomes(&run), texts(&run)),
            (vec![outcome], vec!["Done."])
        );
    }
    assert!(
        world.model.requests()[1..]
            .iter()
            .all(|it| !it.mentions("zq-secret"))
    );
}

#[tokio::test]
async fn a_deleted_file_leaves_queries_results_and_a_long_chat_s_notes() {
    let script = |asked: &Asked| match asked.is_summary() {
        true => say(if asked.mentions("zq-secret") {
            "Notes: zq-secret"
        } else {
            "Notes."
        }),
        false => as_told(asked),
    };
    let world = setup()
        .set("MORATUS_MODEL_CONTEXT", "20000")
        .start(script)
        .await;
    let file = world
        .file("staff.csv", "Name,Pay\nzq-secret,10\nother,20\n")
        .await;
    let query = order(
        "query_table",
        json!({"source": 1, "sql": "SELECT Name FROM t1"}),
    );
    let first = world.run(asking(&query, &[&file])).await;
    let latest = || world.model.requests().pop().unwrap();
    while !latest().mentions("Notes: zq-secret") {
        world
            .go_on(&first, json!({"input": "word ".repeat(2500)}))
            .await;
    }
    world.delete(&route(&file)).await.expect(204);
    let before = world.model.requests().len();
    assert_eq!(
        texts(&world.go_on(&first, json!({"input": "More"})).await),
        ["Done."]
    );
    assert!(
        world.model.requests()[before..]
            .iter()
            .all(|it| !it.mentions("zq-secret"))
    );
    assert!(
        !world
            .last_result(&first)
            .await
            .to_string()
            .contains("zq-secret")
    );
}

#[tokio::test]
async fn the_model_reads_only_this_chat_s_files_and_its_own_words_prove_nothing() {
    let world = setup().start(as_told).await;
    let (given, made_up) = (world.web.url("/haber/1"), world.web.url("/haber/2"));
    let (attached, private) = (
        world.file("a.txt", format!("See {given}")).await,
        world.file("b.txt", "b").await,
    );
    let markdown = format!("Sales were 93,020. `{made_up}`");
    let first = world
        .run(asking(
            &order(
                "create_document",
                json!({"title": "T", "markdown": markdown}),
            ),
            &[&attached],
        ))
        .await;
    // The order itself is the user's words, so it is given in another chat.
    let script = move |asked: &Asked| {
        match asked.step() {
        0 => call("read_webpage", json!({"urls": [asked.results()[0]["pages"][0]["text"].as_str().unwrap().split('`').nth(1)]}))
            .call("create_document", json!({"title": "U", "markdown": "Sales were 93,020.[^1]"})),
        _ => say("Done."),
    }
    };
    let go_on = async |name, arguments| {
        world
            .go_on(&first, json!({"input": order(name, arguments)}))
            .await
    };
    assert_eq!(
        outcomes(&go_on("read_file", json!({"file_id": private["id"]})).await),
        ["not_found"]
    );
    let read_back = go_on("read_file", json!({"file_id": first["files"][0]["id"]})).await;
    assert_eq!(
        world.last_result(&read_back).await["pages"][0]["text"],
        markdown
    );

    let mut again = setup().set("MORATUS_WEB_ALLOW", &world.web.server.address.to_string());
    again.data = Some(world.stop());
    let world = again.start(script).await;
    let run = world.run(asking("Check it", &[&first["files"][0]])).await;
    assert_eq!(outcomes(&run), ["done", "url_not_in_conversation", "done"]);
    assert_eq!(
        tool_items(&run)[2]["warnings"][0]["code"],
        "unsupported_figure"
    );
}

#[tokio::test]
async fn an_attachment_whose_first_read_failed_is_still_one_of_the_chat_s_files() {
    let world = setup().start(as_told).await;
    let file = world.file("a.pdf", "%PDF-1.7 and no more").await;
    let first = world.run(asking("Read", &[&file])).await;
    let again = format!("read_file {}", json!({"file_id": file["id"]}));
    let second = world.go_on(&first, json!({"input": again})).await;
    assert_eq!(outcomes(&second), outcomes(&first));
    assert!(!["done", "not_found"].contains(&outcomes(&second)[0]));
}
