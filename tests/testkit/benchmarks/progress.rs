use std::sync::LazyLock;
use std::time::{Duration, Instant};

use aws_sdk_dynamodb::types::{AttributeValue, ReturnConsumedCapacity};
use futures::future::join_all;
use futures::{StreamExt, future};
use moratus_tests::client::{path, send, text};
use moratus_tests::demo;
use moratus_tests::model::say;
use moratus_tests::world::{World, setup};
use reqwest::Method;
use serde_json::{Value, json};

use crate::benchmarks::percentile;

const STREAMS: usize = 20;
const TOKENS: usize = 500;
const MILLIS_A_TOKEN: u64 = 20;

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Each token is the time at which the model sent it.
pub async fn token_latency() {
    let stamp = || format!("{} ", START.elapsed().as_micros());
    let world = setup()
        .start(move |_| {
            (0..TOKENS).fold(say(""), |say, _| say.pause(MILLIS_A_TOKEN).live_text(stamp))
        })
        .await;
    let followed = join_all((0..STREAMS).map(|_| follow(&world))).await;
    let mut delays: Vec<Duration> = followed
        .iter()
        .flat_map(|(delays, _)| delays.clone())
        .collect();
    assert_eq!(delays.len(), STREAMS * TOKENS);
    let busiest = followed
        .iter()
        .map(|(_, writes)| most_in_a_second(writes))
        .max()
        .unwrap();
    let writes: usize = followed.iter().map(|(_, writes)| writes.len()).sum();
    println!(
        "token to SSE client, {STREAMS} streams: p50 {:.0?}, p95 {:.0?}, worst {:.0?}; {:.1} tokens a write, at most {busiest} writes in a second",
        percentile(&mut delays, 50),
        percentile(&mut delays, 95),
        percentile(&mut delays, 100),
        delays.len() as f64 / writes as f64,
    );
}

/// Each token's delay, and the millisecond of each write.
async fn follow(world: &World) -> (Vec<Duration>, Vec<i64>) {
    let run = world.start(json!({"input": "Count."})).await;
    let (mut delays, mut writes) = (Vec::new(), Vec::new());
    let texts = world
        .stream(&run, 0)
        .await
        .filter(|event| future::ready(event["type"] == "text"));
    texts
        .for_each(|event| {
            let sent = text(&event["delta"])
                .split_whitespace()
                .map(|stamp| stamp.parse().unwrap());
            delays.extend(sent.map(|micros| START.elapsed() - Duration::from_micros(micros)));
            writes.push(
                text(&event["at"])
                    .parse::<jiff::Timestamp>()
                    .unwrap()
                    .as_millisecond(),
            );
            future::ready(())
        })
        .await;
    (delays, writes)
}

fn most_in_a_second(times: &[i64]) -> usize {
    let in_second_from = |start: &i64| {
        times
            .iter()
            .filter(|time| (*start..start + 1000).contains(time))
            .count()
    };
    times.iter().map(in_second_from).max().unwrap()
}

pub async fn poll_cost() {
    let world = setup()
        .start(|asked| {
            if asked.step() == 3 {
                say("Özet").hang()
            } else {
                demo::script(asked)
            }
        })
        .await;
    let run = world.start(demo::request()).await;
    let run = world
        .until(&run, |run| run["items"][4]["text"] == "Özet")
        .await;
    world.aws.take();
    let poll = world
        .request(Method::GET, &path(&run, ""))
        .header("if-none-match", format!("\"{}\"", run["cursor"]));
    assert_eq!(send(poll).await.status, 304);
    let calls = world
        .aws
        .take()
        .into_iter()
        .filter(|call| call.function == "api");
    let reads: Vec<_> = calls
        .filter(|call| !text(&call.body["Key"]["pk"]["S"]).starts_with("key#"))
        .collect();
    let (head, whole) = (
        read_units(&world, &reads[0].body, Some(1)).await,
        read_units(&world, &reads[0].body, None).await,
    );
    println!(
        "unchanged poll of the demo: {} read of {head} unit, against {whole} units for its whole log",
        reads.len()
    );
}

/// Repeats a query, asking what it cost.
async fn read_units(world: &World, query: &Value, limit: Option<i32>) -> f64 {
    let values = query["ExpressionAttributeValues"]
        .as_object()
        .unwrap()
        .iter();
    let values =
        values.map(|(name, value)| (name.clone(), AttributeValue::S(text(&value["S"]).into())));
    let request = aws_sdk_dynamodb::Client::new(&world.deployment.aws)
        .query()
        .table_name(text(&query["TableName"]))
        .key_condition_expression(text(&query["KeyConditionExpression"]))
        .set_expression_attribute_values(Some(values.collect()))
        .consistent_read(true)
        .scan_index_forward(false)
        .set_limit(limit)
        .return_consumed_capacity(ReturnConsumedCapacity::Total);
    request
        .send()
        .await
        .unwrap()
        .consumed_capacity
        .unwrap()
        .capacity_units
        .unwrap()
}
