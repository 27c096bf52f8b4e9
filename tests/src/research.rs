//! A deep run and its researchers, as a script for the mock model.

use serde_json::{Value, json};

use crate::client::{list, text};
use crate::model::{Asked, Say, Trouble, call, fail, say};

pub const PLAN: &str = "My plan: one researcher for each topic, and then a report.";
pub const FINDING: &str = "Togg 30.093 adetle ilk sırada yer aldı.";
pub const GAP: &str = "One question could not be researched.";

/// Each word of `topics` is one researcher's: the article that it starts at, or `fail` or `hang`.
pub fn request(topics: &str) -> Value {
    json!({"input": format!("Investigate {topics}"), "depth": "deep"})
}

/// Of a researcher.
pub fn topic(asked: &Asked) -> Option<&str> {
    text(&asked.messages()[1]["content"])
        .strip_prefix("Topic ")?
        .split_whitespace()
        .next()
}

pub fn send_out(topics: &str) -> Say {
    topics.split(' ').fold(say(PLAN), |said, topic| {
        said.call(
            "research",
            json!({"question": format!("Topic {topic}"), "context": "For the board."}),
        )
    })
}

pub fn script(asked: &Asked) -> Say {
    match (topic(asked), asked.step()) {
        (Some("fail"), 1) => fail(Trouble::Billing),
        (Some("hang"), 1) => say("Thinking. ").pause(300).hang(),
        (Some(topic), 0) => call("web_search", json!({"query": topic, "max_results": 3})),
        (Some(_), 1) => {
            let found = asked.results().pop().unwrap();
            let urls = list(&found["results"]).iter().map(|hit| hit["url"].clone());
            call("read_webpage", json!({"urls": Value::from_iter(urls)}))
        }
        (Some(_), _) => say(&format!(
            "{FINDING}[^{}]",
            asked.results()[1]["pages"][0]["source"]
        )),
        (None, 0) => send_out(&asked.question()["Investigate ".len()..]),
        (None, _) => say(&report(asked)),
    }
}

pub fn report(asked: &Asked) -> String {
    let results = asked.results();
    let sections = results.iter().map(|it| it["notes"].as_str().unwrap_or(GAP));
    Vec::from_iter(sections).join("\n\n")
}
