//! Sixty real pages, read by one run and by five researchers, with a model that takes two seconds a step.

use std::io::read_to_string;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::response::Html;
use axum::routing::get;
use flate2::read::GzDecoder;
use moratus_core::limits::BYTES_PER_TOKEN;
use moratus_tests::client::{list, text};
use moratus_tests::model::{Asked, Say, call, say};
use moratus_tests::research::topic;
use moratus_tests::world::{Setup, setup};
use serde_json::json;

const PAGES: usize = 60;
const RESEARCHERS: usize = 5;
const MODEL_MILLIS: u64 = 2000;
/// About the 700 words that a researcher is asked for.
const NOTES_BYTES: usize = 4200;

#[tokio::main]
pub async fn run() {
    let pages = Arc::new(real_pages());
    for pages_a_step in [1, 3, 6] {
        let (alone, alone_tokens) = read(&pages, pages_a_step, "normal").await;
        let (family, family_tokens) = read(&pages, pages_a_step, "deep").await;
        println!(
            "{pages_a_step} pages a step: one run {alone:.1?} and {alone_tokens} input tokens; five researchers {family:.1?} and {family_tokens}; {:.0}% of the time, {:.0}% of the tokens",
            family.div_duration_f64(alone) * 100.0,
            family_tokens as f64 / alone_tokens as f64 * 100.0,
        );
    }
}

fn real_pages() -> Vec<String> {
    let data =
        std::env::var_os("MORATUS_TEST_DATA").expect("MORATUS_TEST_DATA names the data folder");
    let folder = Path::new(&data).join("aeb/html").read_dir().unwrap();
    let mut files = Vec::from_iter(folder.map(|it| it.unwrap().path()));
    files.sort();
    let open = |path| read_to_string(GzDecoder::new(std::fs::File::open(path).unwrap())).unwrap();
    files.iter().take(PAGES).map(open).collect()
}

/// The time, and the input tokens of all requests by their size.
async fn read(pages: &Arc<Vec<String>>, pages_a_step: usize, depth: &str) -> (Duration, usize) {
    let route = |web: Router, (nth, page): (usize, &String)| {
        web.route(&format!("/page/{nth}"), get(Html(page.clone())))
    };
    let web = pages.iter().enumerate().fold(Router::new(), route);
    let setup = Setup {
        untapped: true,
        ..setup().web(web)
    };
    // The same for both, and wide enough that the one run loses no time to summaries.
    let setup = setup.set("MORATUS_MODEL_CONTEXT", "1000000");
    let world = setup
        .start(move |asked| script(asked, pages_a_step).pause(MODEL_MILLIS))
        .await;
    let urls = Vec::from_iter((0..PAGES).map(|nth| world.web.url(&format!("/page/{nth}"))));
    let began = Instant::now();
    let run = world
        .run(json!({"input": format!("{depth} {}", urls.join(" ")), "depth": depth}))
        .await;
    let time = began.elapsed();
    assert_eq!(
        (text(&run["stop_reason"]), list(&run["sources"]).len()),
        ("answered", PAGES)
    );
    let bytes: usize = world.model.requests().iter().map(Asked::bytes).sum();
    (time, bytes / BYTES_PER_TOKEN)
}

fn script(asked: &Asked, pages_a_step: usize) -> Say {
    let urls = Vec::from_iter(
        asked
            .question()
            .split(' ')
            .filter(|it| it.starts_with("http")),
    );
    if asked.question().starts_with("deep") {
        let send = |said: Say, part: &[&str]| {
            said.call(
                "research",
                json!({"question": format!("Topic pages {}", part.join(" "))}),
            )
        };
        return match asked.step() {
            0 => urls.chunks(PAGES / RESEARCHERS).fold(say("My plan."), send),
            _ => say("The report."),
        };
    }
    match urls.chunks(pages_a_step).nth(asked.step()) {
        Some(next) => call("read_webpage", json!({"urls": next})),
        None if topic(asked).is_some() => {
            Say::default().delta(json!({"content": "Notes. ".repeat(NOTES_BYTES / 7)}))
        }
        None => say("The report."),
    }
}
