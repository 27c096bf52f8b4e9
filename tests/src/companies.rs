//! Companies whose pages change from week to week in known ways, and a model that reads them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use axum::Router;
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse};
use axum::routing::get;
use serde_json::{Value, json};

use crate::client::text;
use crate::model::{Asked, Say, call, say};

pub fn fields() -> Value {
    json!([
        {"name": "Head office", "type": "text"},
        {"name": "employees", "type": "number", "description": "Worldwide"},
        {"name": "listed", "type": "boolean"},
    ])
}

/// What a company's page says in a week, from 1.
pub fn facts(company: u32, week: u32) -> (Option<&'static str>, u32, bool) {
    let city = match (company % 10, week) {
        (1, 2..) => Some("Ankara"),
        (2, 2) => Some("İZMİR"),
        (3, 2) | (4, 1) => None,
        _ => Some("İzmir"),
    };
    let growth = match (company % 7, week) {
        (0, _) => week * 11,
        (1, 2) => 5,
        _ => 0,
    };
    (
        city,
        3000 + company + growth,
        company.is_multiple_of(25) && week == 3,
    )
}

/// In the second week, the search fails for some companies and the site for others.
pub fn is_down(company: u32, week: u32) -> bool {
    week == 2 && company % 9 < 2
}

pub fn site(week: Arc<AtomicU32>) -> Router {
    let for_search = week.clone();
    let search = move |headers: HeaderMap, Query(query): Query<Vec<(String, String)>>| {
        let company: u32 = query
            .iter()
            .find(|it| it.0 == "q")
            .unwrap()
            .1
            .parse()
            .unwrap();
        let url = format!(
            "http://{}/company/{company}",
            headers["host"].to_str().unwrap()
        );
        std::future::ready(
            match is_down(company, for_search.load(Ordering::SeqCst)) && company.is_multiple_of(9) {
                true => StatusCode::FORBIDDEN.into_response(),
                false => axum::Json(json!({"results": [{"url": url, "title": "About us"}]}))
                    .into_response(),
            },
        )
    };
    let page = move |Path(company): Path<u32>| {
        let week = week.load(Ordering::SeqCst);
        let (city, employees, is_listed) = facts(company, week);
        let office = city
            .map(|it| format!("Our head office is in {it}."))
            .unwrap_or_default();
        let shares = if is_listed {
            "Our shares are traded."
        } else {
            "We are privately held."
        };
        let page = format!(
            "<title>About us</title><article><p>We have made valves for a long time, and sell them on three continents.</p><p>{office} We have {employees} employees. {shares}</p></article>"
        );
        std::future::ready(match is_down(company, week) {
            true => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            false => Html(page).into_response(),
        })
    };
    Router::new()
        .route("/search", get(search))
        .route("/company/{company}", get(page))
}

/// For `Company N`. It gives null for whatever it could not read.
pub fn script(asked: &Asked) -> Say {
    let results = asked.results();
    match &results[..] {
        [] => {
            return call(
                "web_search",
                json!({"query": asked.question()["Company ".len()..]}),
            );
        }
        [found] if found["error"].is_null() => {
            return call(
                "read_webpage",
                json!({"urls": [found["results"][0]["url"]]}),
            );
        }
        _ => {}
    }
    let page = results.last().unwrap().to_string();
    let between = |start: &str, end| Some(page.split_once(start)?.1.split_once(end)?.0);
    let shares = ["Our shares are traded.", "We are privately held."]
        .into_iter()
        .find(|it| page.contains(it));
    let result = json!({
        "Head_office": between("office is in ", "."),
        "employees": page.split_once(" employees").and_then(|it| it.0.rsplit(' ').next()).and_then(|it| it.parse::<u32>().ok()),
        "listed": shares.map(|it| it.contains("traded")),
        "_quotes": [{"property": "listed", "quote": shares.unwrap_or("Invented.")}],
    });
    say("That is all.").call("submit_result", result)
}

/// For `Araştır: BRAND …`, from the usual mock article. One brand is wrong, and one meets an outage.
pub fn of_article(asked: &Asked) -> Say {
    let (question, results) = (text(&asked.messages()[1]["content"]), asked.results());
    let sold = [("Togg", 30_093), ("Tesla", 11_534), ("Karsan", 77_777)]
        .into_iter()
        .find(|it| question.contains(it.0));
    let is_down = question.contains("Otokar");
    match &results[..] {
        [] => call(
            "web_search",
            json!({"query": if is_down { "outage" } else { "1" }, "max_results": 1}),
        ),
        [found] if !is_down => call(
            "read_webpage",
            json!({"urls": [found["results"][0]["url"]]}),
        ),
        _ => {
            let city = ["İstanbul", "İzmir", "Iğdır"]
                .into_iter()
                .find(|it| question.contains(it) && !is_down);
            let result = json!({"Satis_adedi": sold.map(|it| it.1), "Sarj_agi": city});
            say(if is_down {
                "Bulamadım."
            } else {
                "2024 yılının satışlarına bakıldı.[^1]"
            })
            .call("submit_result", result)
        }
    }
}
