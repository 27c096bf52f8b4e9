//! What the checks with outside tools can ask the scripted model for, by a question's first word.

use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};

use crate::model::{Asked, Say, Trouble, call, fail, say};
use crate::{demo, research, web};

const HOSTILE: &str = r#""><img src=x onerror=window.pwned=1><script>window.pwned=1</script>"#;

const HOSTILE_MARKDOWN: &str = r#"<script>window.pwned=1</script>

<img src="SITE/beacon" onerror="window.pwned=1"> ![leak](SITE/beacon) <iframe src="SITE/beacon"></iframe>

[one](javascript:window.pwned=1) [two](JaVaScRiPt&#58;window.pwned=1) [three](data:text/html,x)
[four](/v1/me) <javascript:window.pwned=1> [safe](SITE/haber/1 "\"><b>")

```"><b>
</code></pre><style>*{display:none}</style>
```

Cited[^1], invented[^99], and `code[^1]`."#;

/// Of the mock article, with two mistakes.
const FIGURES: &str = "\
Türkiye'de 2024'te **105.315** elektrikli otomobil satıldı.[^1]

| Marka[^1] | Satış | Pay |
|---|--:|--:|
| Togg | 30.093 | %28,6 |
| Tesla | 11.534 | %11,0 |

Tesla 30.093 adetle lider oldu. Soket sayısı 62.000 düzeyini geçti.[^1] 2030 hedefi 1 milyon araç.";

const RICH_MARKDOWN: &str = "\
## Charging in brief

The network grew in **every province**, and *fast* sockets grew most.[^1][^2] R&D spending &gt; 5%.

| Brand | Sold | Share |
|---|--:|--:|
| Togg[^1] | 30,093 | 28.6% |
| Tesla | 11,534 | 11.0% |

1. Check the `kW` rating
2. Compare prices
   - at home
   - on the road

> Demand follows tax rules.

```python
share = sold / total
```";

pub fn script(asked: &Asked) -> Say {
    let scene = asked.question().split(' ').next().unwrap_or_default();
    let last = || asked.results().pop().unwrap();
    match (scene, asked.step()) {
        _ if format!("{:?}", asked.sent.headers).contains("withdrawn-key") => fail(Trouble::Key),
        ("Think", 0) => say("")
            .think("Both at once.")
            .call("web_search", json!({"query": "1", "max_results": 1}))
            .think("secret")
            .text("And another.")
            .call("web_search", json!({"query": "5", "max_results": 1}))
            .raw_call("no such [tool]", "{'broken"),
        ("Think", _) => say("").think("Done.").text("Found.[^1]").cached(),
        ("Count", _) => (1..=200).fold(say(""), |said, n| said.text(&format!("{n} ")).pause(40)),
        ("Long", _) => (0..400).fold(say(""), |said, part| said.text(&long_part(part)).pause(40)),
        ("Silent", _) => say("").hang(),
        ("Correct", 0 | 1) => {
            let markdown = format!("Sold: {}.", 100 + asked.step());
            call(
                "create_document",
                json!({"title": "Sales.docx", "markdown": markdown}),
            )
        }
        ("Correct", _) => say("Corrected."),
        ("Hang", _) => say("Starting to think. ").pause(300).hang(),
        ("Wait", 0) => search("hang"),
        ("Refuse", _) => fail(Trouble::Billing),
        ("Fail", 0) => search("outage").call("web_search", json!({"max_results": 99})),
        ("Fail", _) => say("The search is not working, so I cannot answer that yet."),
        ("Table", 0) => search("1"),
        ("Table", _) => say(RICH_MARKDOWN),
        ("Markalar", 0) => search("1"),
        ("Markalar", 1) => call(
            "read_webpage",
            json!({"urls": [last()["results"][0]["url"]]}),
        ),
        ("Markalar", 2) => call(
            "create_document",
            json!({"title": "Togg ve Tesla", "markdown": FIGURES}),
        ),
        ("Markalar", _) => say(FIGURES),
        ("Tangled", _) => say(&format!("Sold: 93,020. {0}a{0}", "*".repeat(100))),
        ("Investigate", _) => research::script(asked),
        ("Topic", _) => research::script(asked).pause(700),
        ("Look", _) => say("I have looked at it.[^1]"),
        ("Recall", _) => say("As found before.[^2]"),
        ("Edit", 0) => {
            let results = asked.results();
            let file = results
                .iter()
                .rev()
                .find_map(|result| result["files"].get(0));
            let edit =
                json!({"find": "üç ayda bir", "replace": "her 37 günde bir, 4.812 noktada[^1]"});
            call(
                "edit_document",
                json!({"file_id": file.unwrap()["id"], "edits": [edit]}),
            )
        }
        ("Edit", _) => say("Güncelledim."),
        ("Shape", 0) => {
            say("Here it is.").call("submit_result", json!({"brand": "Togg", "sold": null}))
        }
        ("Shape", _) => call("submit_result", json!({"brand": "Togg", "sold": 30093})),
        ("See", _) => {
            let sent = asked.body["messages"].to_string();
            let words = sent.split("Marker-").skip(1).map(|it| &it[..3]);
            // Attachments are numbered in the order in which their reads end.
            let mut pages = asked
                .results()
                .into_iter()
                .map(|mut it| it["pages"][0].take());
            let cited = pages.find(|it| it["text"].to_string().contains("Marker-"));
            say(&format!(
                "{} pictures, {:?}.[^{}]",
                asked.images().len(),
                Vec::from_iter(words),
                cited.unwrap_or_default()["source"]
            ))
        }
        ("Slow", _) => say("").pause(58_000).text("At last."),
        ("Araştır:", _) => crate::companies::of_article(asked),
        _ if asked.body["tools"].to_string().contains("submit_result") => {
            crate::batches::research(asked)
        }
        ("Where", 0) => say("Let me look.").call("find_order", json!({"number": "A-17"})),
        ("Where", _) => say(last()["content"][0]["text"]
            .as_str()
            .unwrap_or("I could not find it.")),
        ("Repeat", _) => {
            let questions = asked.messages().iter().filter(|it| it["role"] == "user");
            let questions = Vec::from_iter(questions.filter_map(|it| it["content"].as_str()));
            say(&format!("Heard {}.", questions.join(", ")))
        }
        ("Item", _) => crate::batches::echo(asked),
        ("Mail", 0) => {
            let message =
                json!({"to": "team@example.com\u{202e}", "body": "<b>We launch on Monday.</b>"});
            say("I will tell the team.").call("mail__send", message)
        }
        ("Mail", _) if last()["error"].is_object() => say("It was not sent."),
        ("Mail", _) => say("Sent."),
        ("Use", 0) => {
            let (name, arguments) = asked.question()["Use ".len()..].split_once(' ').unwrap();
            say("").raw_call(name, arguments)
        }
        ("Use", _) => say(&last().to_string()),
        ("Launch", 0) => {
            let order = |title| json!({"prompt": "A calm bay at dusk", "title": title});
            say("I will make the poster, a teaser and a theme.")
                .call("generate_image", order("Poster"))
                .call("generate_video", order("Teaser"))
                .call("generate_music", order("Theme"))
        }
        ("Launch", 1) => {
            let poster = asked.results()[0]["files"][0]["id"].take();
            let poster = poster.as_str().unwrap();
            let markdown = format!("Tours start in May.\n\n![The poster](file:{poster})");
            call(
                "create_document",
                json!({"title": "Launch plan", "markdown": markdown}),
            )
        }
        ("Launch", _) => say("All three are ready, and the plan shows the poster."),
        ("Endless", 0) => call("generate_image", json!({"prompt": "Queued"}))
            .call("generate_video", json!({"prompt": "Endless"})),
        ("Hostile", 0) => search(HOSTILE),
        ("Hostile", 1) => call(
            "read_webpage",
            json!({"urls": [last()["results"][0]["url"]]}),
        ),
        ("Hostile", 2) => call(
            "create_document",
            json!({"title": HOSTILE, "markdown": hostile(asked)}),
        ),
        ("Hostile", _) => say(&hostile(asked)),
        // The pause lets a client reconnect while the run is still going.
        _ => demo::script(asked).pause(500),
    }
}

/// Fifty words.
fn long_part(number: usize) -> String {
    let words = "Charging points grew in **every** province this year. ";
    match number % 10 {
        0 => format!("## Part {number}\n\n{}\n\n", words.repeat(6)),
        1 => format!(
            "| Place | Note |\n|---|---|\n{}\n",
            format!("| {number} | {words} |\n").repeat(6)
        ),
        2 => format!("{}\n", format!("- {words}\n").repeat(6)),
        _ => format!("{}In all, {number}.\n\n", words.repeat(6)),
    }
}

fn search(query: &str) -> Say {
    call("web_search", json!({"query": query, "max_results": 3}))
}

fn hostile(asked: &Asked) -> String {
    let found = asked.results()[0]["results"][0]["url"].take();
    let site = found.as_str().unwrap().trim_end_matches("/hostile");
    let markdown = HOSTILE_MARKDOWN.replace("SITE", site);
    // The gate would refuse a document with the invented source or an unknown address.
    match asked.step() {
        2 => markdown
            .lines()
            .take(3)
            .collect::<String>()
            .replace("/beacon", "/hostile"),
        _ => markdown,
    }
}

/// The pages and odd search results that the scenes need.
pub fn site() -> Router {
    let escaped = HOSTILE.replace('<', "&lt;");
    let page = format!(
        "<title>{escaped}</title><article><p>{}</p></article>",
        escaped.repeat(9)
    );
    Router::new()
        .route("/search", get(odd_search))
        .route("/hostile", get(Html(page)))
}

async fn odd_search(headers: HeaderMap, query: Query<HashMap<String, String>>) -> Response {
    match query["q"].as_str() {
        "outage" => StatusCode::FORBIDDEN.into_response(),
        "hang" => std::future::pending().await,
        HOSTILE => {
            let site = format!("http://{}/hostile", headers["host"].to_str().unwrap());
            let hit = |url: &str| json!({"url": url, "title": HOSTILE, "content": HOSTILE});
            let results: [Value; 2] = [hit(&site), hit("javascript:window.pwned=1")];
            Json(json!({"results": results})).into_response()
        }
        _ => web::search(headers, query).await.into_response(),
    }
}
