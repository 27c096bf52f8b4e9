use axum::Router;
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::get;

use super::*;

#[tokio::test(flavor = "multi_thread")]
async fn notes_are_checked_before_the_parent_sees_them() {
    let world = with_researcher(|asked| match (topic(asked), asked.step()) {
        (Some("1"), 2) => {
            let own = &asked.results()[1]["pages"][0]["source"];
            // Of 1 to 6, three are the sibling's.
            let seen = each(&asked.results()[0]["results"], "source");
            let other = (1..=6).find(|it| !list(&seen).contains(&json!(it))).unwrap();
            say(&format!("Tesla 30.093 adet sattı.[^{own}] Soket sayısı 62.000 oldu.[^{own}] Pazar doydu.[^{own}, {other}] Böyle.【99】")).pause(1500)
        }
        _ => script(asked),
    })
    .await;
    let run = world.run(request("1 7")).await;
    let seen = world.model.requests().pop().unwrap().results().remove(0);
    assert_eq!(
        each(&seen["warnings"], "code"),
        json!(["misplaced_figure", "unsupported_figure", "citation_removed"])
    );
    assert!(
        text(&seen["notes"]).ends_with("] (no source) Böyle. (no source)"),
        "{seen}"
    );
    assert_eq!(list(&tool_items(&run)[0]["warnings"]).len(), 3);
    assert!(tool_items(&run)[1]["warnings"].is_null());
    // The parent has repeated them, and the notes prove nothing.
    assert_eq!(
        each(&run["warnings"], "code"),
        json!(["misplaced_figure", "unsupported_figure"])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_number_in_a_research_question_is_not_the_users() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), 0) => call("calculate", json!({"formulas": [{"label": "a", "formula": "48213*2"}, {"label": "b", "formula": "7717*2"}]})),
            (Some(_), _) => say("Sales were 96,426.[^1] Costs were 15,434.[^1]"),
            (None, 0) => call("research", json!({"question": "Topic sales: double 48213 and 7717"})),
            _ => say("Done."),
        })
        .await;
    let run = world
        .run(json!({"input": "Costs were 7717.", "depth": "deep"}))
        .await;
    let child = children(&world, &run).await.remove(0);
    let figures = world.get(&path(&child, "/figures")).await.json;
    assert_eq!(
        each(&figures["items"], "status"),
        json!(["unsupported", "calculated"])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_address_that_only_a_question_or_a_note_names_cannot_be_opened() {
    let page = |links: &str| {
        Html(format!(
            "<title>Start</title><article><p>{} {links}</p></article>",
            "A page with links. ".repeat(30)
        ))
    };
    let web = Router::new().route(
        "/start",
        get(page(
            "<a href=/haber/2>more</a> <a href=/haber/3>and more</a>",
        )),
    );
    let world = setup()
        .web(web)
        .start(|asked| {
            let site = text(&asked.messages()[1]["content"])
                .split(' ')
                .find_map(|it| it.split_once("/start"))
                .unwrap()
                .0;
            let read = |paths: &[&str]| {
                call(
                    "read_webpage",
                    json!({"urls": Vec::from_iter(paths.iter().map(|it| format!("{site}{it}")))}),
                )
            };
            let send = |name| {
                call(
                    "research",
                    json!({"question": format!("Topic {name} {site}/start {site}/haber/8")}),
                )
            };
            match (topic(asked), asked.question() == "More", asked.step()) {
                (Some("first"), _, 0) => read(&["/start", "/haber/8"]),
                (Some("second"), _, 0) => read(&["/haber/2", "/haber/8", "/haber/9"]),
                (Some(_), ..) => say(&format!("See {site}/haber/9 too.")),
                (None, false, 0) => send("first"),
                (None, false, 1) => send("second"),
                (None, false, 2) => read(&["/haber/8", "/haber/9"]).call(
                    "create_document",
                    json!({"title": "A", "markdown": format!("See {site}/haber/9")}),
                ),
                (None, true, 0) => read(&["/haber/3", "/haber/8", "/haber/9"]),
                _ => say("Done."),
            }
        })
        .await;
    let run = world
        .run(json!({"input": format!("Begin at {}", world.web.url("/start")), "depth": "deep"}))
        .await;
    assert_eq!(
        outcomes(&run),
        ["done", "done", "url_not_in_conversation", "unknown_source"]
    );
    world.go_on(&run, json!({"input": "More"})).await;
    assert_eq!(world.web.requests("/haber"), ["/haber/2", "/haber/3"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researcher_reads_the_chats_files_and_no_others() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.results().len()) {
            (Some(id), 0) => call("read_file", json!({"file_id": id})),
            (Some(_), 1) if asked.results()[0]["error"].is_null() => {
                assert_eq!(asked.results()[0]["pages"][0]["tables"][0]["name"], "t1");
                call(
                    "query_table",
                    json!({"source": 1, "sql": "SELECT sum(Sold) AS Sold FROM t1"}),
                )
            }
            (Some(_), _) => say("Noted-words."),
            (None, 1) => send_out(asked.question()),
            _ => say("Done."),
        })
        .await;
    let own = world
        .file("sales.csv", "Brand,Sold\nTogg,30093\nTesla,11534\n")
        .await;
    let other = world.file("secret.csv", "Name,Pay\nA,1\n").await;
    let input = format!("{} {}", text(&own["id"]), text(&other["id"]));
    let run = world
        .run(json!({"input": input, "attachments": [own["id"]], "depth": "deep"}))
        .await;
    let children = children(&world, &run).await;
    assert_eq!(
        [outcomes(&children[0]), outcomes(&children[1])],
        [vec!["done"; 2], vec!["not_found"]]
    );
    assert_eq!(
        world.last_result(&children[0]).await["rows"],
        json!([[41627]])
    );
    assert_eq!(
        each(&run["sources"], "kind"),
        json!(["file", "calculation"])
    );

    let deleting = world.request(reqwest::Method::DELETE, &moratus_tests::files::route(&own));
    assert_eq!(deleting.send().await.unwrap().status(), 204);
    world.go_on(&run, json!({"input": "More"})).await;
    let results = world.model.requests().pop().unwrap().results();
    assert_eq!(
        [&results[1]["error"]["reason"], &results[2]["notes"]],
        ["deleted", "Noted-words."]
    );
    assert!(results[1]["notes"].is_null() && result(&world, &run, 1).await["notes"].is_null());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_report_goes_out_without_a_failed_researcher_and_says_so() {
    let world = setup().start(script).await;
    let mut body = request("1 fail");
    body["locale"] = json!("tr");
    let run = world.run(body).await;
    assert_eq!(
        (text(&run["status"]), outcomes(&run)),
        ("completed", vec!["done", "research_failed"])
    );
    assert!(texts(&run)[0] == PLAN && texts(&run)[1].ends_with(GAP));
    assert!(
        world
            .model
            .requests()
            .pop()
            .unwrap()
            .mentions("say in your report")
    );
    assert_eq!(
        each(&run["warnings"], "user_message"),
        json!(["Bu soru tam olarak araştırılamadı: “Topic fail”"])
    );
    assert_eq!(
        children(&world, &run).await[1]["error"]["code"],
        "model_billing"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_outage_under_a_researcher_does_not_pass_for_nothing_found_in_a_batch() {
    let world = setup()
        .web(Router::new().route("/search", get(StatusCode::FORBIDDEN)))
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(_), 1) => say("I found nothing."),
            (None, 1) => say("Nothing.").call("submit_result", json!({"Sold": null})),
            _ => script(asked),
        })
        .await;
    let body = json!({"items": [{"input": "Investigate 1"}], "depth": "deep", "fields": [{"name": "Sold", "type": "number"}]});
    let batch = world.post("/v1/batches", body).await.expect(202);
    let route = format!("/v1/batches/{}", text(&batch["id"]));
    eventually("it ends", async || {
        world.get(&route).await.json["status"] != "running"
    })
    .await;
    assert_eq!(
        world.get(&format!("{route}/items")).await.json["items"][0]["error"]["code"],
        "provider_error"
    );
    assert_eq!(
        tokens(&world.get(&route).await.json["usage"]),
        4 * STEP_TOKENS
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn each_researchers_figure_holds_when_they_fetch_a_changing_page_at_once() {
    let arrivals = std::sync::Arc::new(tokio::sync::Barrier::new(2));
    let page = async move || {
        let count = if arrivals.wait().await.is_leader() {
            "48,213"
        } else {
            "48,977"
        };
        Html(format!(
            "<title>Live</title><article><p>The network has {count} sockets. {}</p></article>",
            "It keeps growing. ".repeat(30)
        ))
    };
    let world = setup()
        .web(Router::new().route("/live", get(page)))
        .start(|asked| match (topic(asked), asked.step()) {
            (Some(url), 0) => call("read_webpage", json!({"urls": [url]})),
            (Some(_), _) => say(&format!(
                "{}.[^1]",
                text(&asked.results()[0]["pages"][0]["text"])
                    .split_once(". ")
                    .unwrap()
                    .0
            )),
            _ => script(asked),
        })
        .await;
    let run = world
        .run(request(&format!("{0} {0}", world.web.url("/live"))))
        .await;
    let figures = world.get(&path(&run, "/figures")).await.json;
    assert_eq!(
        each(&figures["items"], "status"),
        json!(vec!["supported"; 2])
    );
    assert_ne!(figures["items"][0]["text"], figures["items"][1]["text"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_researcher_is_told_of_an_attachment_and_may_cite_a_table_that_it_only_queried() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.results().len()) {
            (Some(_), 0) if asked.mentions("sales.csv") => call(
                "query_table",
                json!({"source": 1, "sql": "SELECT * FROM t1"}),
            ),
            (Some(_), _) => say("Togg sold 30093.[^1]"),
            (None, 1) => send_out("1"),
            _ => say("Done."),
        })
        .await;
    let file = world
        .file("sales.csv", "Brand,Sold\nTogg,30093\nTesla,11534\n")
        .await;
    let run = world
        .run(json!({"input": "Go", "attachments": [file["id"]], "depth": "deep"}))
        .await;
    assert_eq!(
        result(&world, &run, 1).await["notes"],
        "Togg sold 30093.[^1]"
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn notes_from_a_query_go_with_the_deleted_file() {
    let world = setup()
        .start(|asked| match (topic(asked), asked.results().len()) {
            (Some(_), 0) => call(
                "query_table",
                json!({"source": 1, "sql": "SELECT * FROM t1"}),
            ),
            (Some(_), _) => say(&format!(
                "zq-secret earns 6234.[^{}]",
                asked.results()[0]["source"]
            )),
            (None, 1) if asked.question() == "Go" => send_out("1"),
            _ => say("Done."),
        })
        .await;
    let file = world
        .file("pay.csv", "Name,Pay\nzq-secret,6234\nother,20\n")
        .await;
    let run = world
        .run(json!({"input": "Go", "attachments": [file["id"]], "depth": "deep"}))
        .await;
    assert!(text(&result(&world, &run, 1).await["notes"]).contains("zq-secret"));
    world
        .delete(&format!("/v1/files/{}", text(&file["id"])))
        .await
        .expect(204);
    world.go_on(&run, json!({"input": "More"})).await;
    assert!(!world.model.requests().pop().unwrap().mentions("zq-secret"));
}

#[tokio::test(flavor = "multi_thread")]
async fn what_a_researcher_read_supports_a_later_sum_however_many_sources_follow() {
    let world = setup()
        .start(
            |asked| match (topic(asked), asked.question(), asked.step()) {
                (None, "Search", 0) => (10..70).step_by(10).fold(say(""), |said, topic| {
                    said.call(
                        "web_search",
                        json!({"query": topic.to_string(), "max_results": 10}),
                    )
                }),
                (None, "Subtract", 0) => call(
                    "calculate",
                    json!({"formulas": [{"label": "Fark", "formula": "30093-11534"}]}),
                ),
                (None, "Search" | "Subtract", _) => say("Done."),
                _ => script(asked),
            },
        )
        .await;
    let run = world.run(request("1")).await;
    let searched = world.go_on(&run, json!({"input": "Search"})).await;
    assert!(list(&searched["sources"]).len() > 40, "{searched}");
    let last = world.go_on(&run, json!({"input": "Subtract"})).await;
    assert_eq!(tool_items(&last)[0]["state"], "done");
    assert!(tool_items(&last)[0]["warnings"].is_null(), "{last}");
}

#[tokio::test(flavor = "multi_thread")]
async fn one_question_with_two_contexts_is_two() {
    let ask =
        |said: Say, place| said.call("research", json!({"question": "Topic", "context": place}));
    let world = setup()
        .start(move |asked| match (asked.question(), asked.step()) {
            ("Go", 0) => ["Norway", "Germany"].into_iter().fold(say(""), ask),
            ("Topic\n\nGermany", _) => moratus_tests::model::refuse(400, json!({})),
            _ => say("Done."),
        })
        .await;
    let run = world.run(json!({"input": "Go", "depth": "deep"})).await;
    assert_eq!(
        each(&run["warnings"], "code"),
        json!(["research_incomplete"])
    );
}
