//! The same runs through our own API and through OpenAI's, in turns, from the request to the last event.

use std::time::{Duration, Instant};

use futures::StreamExt;
use moratus_tests::demo;
use moratus_tests::model::{Asked, Say, say};
use moratus_tests::world::{Setup, World, setup};
use reqwest::Method;
use serde_json::{Value, json};

use super::percentile;

const ROUNDS: usize = 40;
const GREETING: &str = "Hello";
/// Each with what its reply holds if all went well.
const ROUTES: [(&str, &str, bool, &str); 3] = [
    ("streamed response", "responses", true, "response.completed"),
    (
        "plain response",
        "responses",
        false,
        r#""status":"completed""#,
    ),
    (
        "streamed chat completion",
        "chat/completions",
        true,
        "[DONE]",
    ),
];

/// The model takes no time, so nothing hides what the API adds.
fn script(asked: &Asked) -> Say {
    match asked.question() {
        GREETING => say("Hello to you."),
        _ => demo::script(asked),
    }
}

#[tokio::main]
pub async fn run() {
    let world = Setup {
        untapped: true,
        ..setup()
    }
    .start(script)
    .await;
    for (name, input) in [("The demo", demo::QUESTION), ("One step", GREETING)] {
        let mut samples: [Vec<Duration>; 4] = Default::default();
        for round in 0..ROUNDS {
            for turn in (0..samples.len()).map(|it| (it + round) % 4) {
                let began = Instant::now();
                match turn.checked_sub(1) {
                    None => own(&world, input).await,
                    Some(route) => theirs(&world, input, route).await,
                }
                samples[turn].push(began.elapsed());
            }
        }
        let [own, others @ ..] = samples.map(|mut it| percentile(&mut it, 50));
        println!("{name}: {own:.1?} on our own API");
        for ((route, ..), time) in ROUTES.iter().zip(others) {
            println!(
                "  {route}: {time:.1?}, {:+.1}%",
                (time.div_duration_f64(own) - 1.0) * 100.0
            );
        }
    }
}

async fn own(world: &World, input: &str) {
    let run = world.start(json!({"input": input})).await;
    let events: Vec<Value> = world.stream(&run, 0).await.collect().await;
    assert_eq!(events.last().unwrap()["status"], "completed");
}

async fn theirs(world: &World, input: &str, route: usize) {
    let (_, path, is_streamed, success) = ROUTES[route];
    let body = match path {
        "responses" => json!({"input": input, "stream": is_streamed}),
        _ => json!({"messages": [{"role": "user", "content": input}], "stream": is_streamed}),
    };
    let request = world
        .request(Method::POST, &format!("/openai/v1/{path}"))
        .json(&body);
    assert!(
        request
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
            .contains(success)
    );
}
