//! What a phone downloads to follow one answer, headers included.

use std::time::Duration;

use futures::future::join_all;
use moratus_tests::client::{list, text};
use moratus_tests::model::{Asked, Say, say};
use moratus_tests::world::{KEY, World, setup};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

/// About 50 tokens a second.
const MILLIS_A_WORD: u64 = 27;

/// Random letters, which compress worse than any language.
fn words(count: usize) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count)
        .map(move |_| String::from_iter((0..random.usize(2..10)).map(|_| random.lowercase())) + " ")
}

fn script(asked: &Asked) -> Say {
    let count = asked.question().split(' ').next().unwrap().parse().unwrap();
    words(count).fold(say(""), |said, word| said.text(&word).pause(MILLIS_A_WORD))
}

#[tokio::main]
pub async fn run() {
    let world = &setup().start(script).await;
    let pasted = &String::from_iter(words(100_000).scan(0, |bytes, word| {
        *bytes += word.len();
        (*bytes < 100_000).then_some(word)
    }));
    let cases = [(1000, ""), (2000, ""), (4000, ""), (4000, pasted)];
    let measured = cases.map(async |(count, more)| {
        let input = format!("{count} words, please. {more}");
        let (whole, new) = tokio::join!(
            downloaded(world, async |phone| phone.follow_whole_runs(&input).await),
            downloaded(world, async |phone| assert!(
                phone.follow_events(&input).await == String::from_iter(words(count))
            ))
        );
        format!(
            "{count} words after {} KB: {} KB by events, {} KB by whole runs",
            more.len() / 1000,
            new / 1000,
            whole / 1000
        )
    });
    println!("{}", join_all(measured).await.join("\n"));
}

/// Counts the bytes that come through a relay in front of the server.
async fn downloaded(world: &World, follow: impl AsyncFnOnce(&Phone)) -> usize {
    let relay = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let phone = Phone {
        http: Client::builder().no_proxy().build().unwrap(),
        runs: format!("http://{}/v1/runs", relay.local_addr().unwrap()),
    };
    let mut bytes = 0;
    let carry = async {
        let (mut near, mut buffer) = (relay.accept().await.unwrap().0, vec![0; 1 << 16]);
        let mut far = TcpStream::connect(world.deployment.address).await.unwrap();
        let ((mut asked, mut told), (mut said, mut heard)) = (near.split(), far.split());
        let down = async {
            while let Ok(length @ 1..) = said.read(&mut buffer).await {
                bytes += length;
                told.write_all(&buffer[..length]).await.unwrap();
            }
        };
        tokio::join!(tokio::io::copy(&mut asked, &mut heard), down)
    };
    tokio::select! {
        () = follow(&phone) => {}
        _ = carry => panic!("the connection was closed"),
    }
    bytes
}

struct Phone {
    http: Client,
    runs: String,
}

async fn json_of(request: RequestBuilder) -> Value {
    request
        .bearer_auth(KEY)
        .send()
        .await
        .unwrap()
        .json()
        .await
        .unwrap()
}

impl Phone {
    async fn follow_events(&self, input: &str) -> String {
        let start = self
            .http
            .post(&self.runs)
            .header("prefer", "return=minimal");
        let mut reply = json_of(start.json(&json!({"input": input}))).await;
        let (events, mut answer) = (
            format!("{}/{}/events", self.runs, text(&reply["id"])),
            String::new(),
        );
        while reply["done"] != true {
            reply = json_of(self.http.get(format!(
                "{events}?after={}&wait=25&join=true",
                reply["cursor"]
            )))
            .await;
            answer.extend(
                list(&reply["events"])
                    .iter()
                    .filter_map(|event| event["delta"].as_str()),
            );
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        answer
    }

    async fn follow_whole_runs(&self, input: &str) {
        let mut run = json_of(self.http.post(&self.runs).json(&json!({"input": input}))).await;
        while run["finished_at"].is_null() {
            let poll = self
                .http
                .get(format!("{}/{}?wait=25", self.runs, text(&run["id"])));
            run = json_of(poll.header("if-none-match", format!("\"{}\"", run["cursor"]))).await;
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
    }
}
