//! A client of the public API, and the checks that every run's events must pass.

use std::collections::HashMap;
use std::io::{Cursor, Read};
use std::time::Duration;

use futures::{Stream, StreamExt, future};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use sse_stream::SseStream;

/// Only a guard against a hang.
pub const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Clone)]
pub struct Client {
    pub http: reqwest::Client,
    pub base: String,
    pub key: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub json: Value,
}

impl Reply {
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, text(&self.json["error"]["code"]))
    }

    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.json);
        self.json
    }
}

pub async fn try_send(request: RequestBuilder) -> reqwest::Result<Reply> {
    let response = request.send().await?;
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let json = serde_json::from_slice(&response.bytes().await?).unwrap_or_default();
    Ok(Reply {
        status,
        headers,
        json,
    })
}

pub async fn send(request: RequestBuilder) -> Reply {
    try_send(request).await.unwrap()
}

impl Client {
    pub fn new(base: String, key: &str) -> Client {
        Client::with_headers(base, key, HeaderMap::new())
    }

    /// The same key, with `Moratus-User`.
    pub fn user(&self, id: &str) -> Client {
        let header = ("moratus-user".parse().unwrap(), id.parse().unwrap());
        Client::with_headers(self.base.clone(), &self.key, HeaderMap::from_iter([header]))
    }

    /// A client with a new token of this key's.
    pub async fn token(&self, request: Value) -> Client {
        let made = self.post("/v1/tokens", request).await.expect(201);
        Client::new(self.base.clone(), text(&made["token"]))
    }

    pub async fn put_json(&self, path: &str, body: Value) -> Reply {
        send(self.request(Method::PUT, path).json(&body)).await
    }

    fn with_headers(base: String, key: &str, headers: HeaderMap) -> Client {
        let http = reqwest::Client::builder()
            .default_headers(headers)
            .no_proxy()
            .tls_certs_only([])
            .timeout(PATIENCE);
        Client {
            http: http.build().unwrap(),
            base,
            key: key.to_owned(),
        }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.http
            .request(method, format!("{}{path}", self.base))
            .bearer_auth(&self.key)
    }

    pub async fn get(&self, path: &str) -> Reply {
        send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        send(self.request(Method::POST, path).json(&body)).await
    }

    /// As a phone would, repeats a request that got no answer.
    pub async fn insist(&self, path: &str, body: Value) -> Value {
        loop {
            let request = self
                .request(Method::POST, path)
                .header("idempotency-key", "once");
            match try_send(request.json(&body)).await {
                Ok(reply) if reply.status < 300 => break reply.json,
                Ok(reply) => assert_eq!(reply.status, 503, "{reply:?}"),
                Err(_) => {}
            }
        }
    }

    pub async fn start(&self, body: Value) -> Value {
        self.post("/v1/runs", body).await.expect(202)
    }

    pub async fn run(&self, body: Value) -> Value {
        self.finished(&self.start(body).await).await
    }

    /// A further run in the chat of `earlier`.
    pub async fn go_on(&self, earlier: &Value, mut body: Value) -> Value {
        body["conversation_id"] = earlier["conversation_id"].clone();
        self.run(body).await
    }

    pub async fn call(&self, name: &str, arguments: Value) -> Value {
        self.run(json!({"tool_call": {"name": name, "arguments": arguments}}))
            .await
    }

    pub async fn finished(&self, run: &Value) -> Value {
        let run = self.until(run, |run| run["finished_at"].is_string()).await;
        check_events(&self.events(&run).await);
        run
    }

    /// Long-polls as a phone would.
    pub async fn until(&self, run: &Value, is_ready: impl Fn(&Value) -> bool) -> Value {
        let (mut etag, url) = (HeaderValue::from_static("none"), path(run, "?wait=25"));
        let polling = async {
            loop {
                let reply = send(
                    self.request(Method::GET, &url)
                        .header("if-none-match", &etag),
                )
                .await;
                assert!([200, 304].contains(&reply.status), "{reply:?}");
                etag = reply.headers["etag"].clone();
                if reply.status == 200 && is_ready(&reply.json) {
                    return reply.json;
                }
                assert!(
                    reply.json["finished_at"].is_null(),
                    "it ended too soon: {}",
                    reply.json
                );
            }
        };
        tokio::time::timeout(PATIENCE, polling)
            .await
            .expect("the run hangs")
    }

    /// Every item of a list, read in pages of `limit`.
    pub async fn all_pages(&self, path: &str, limit: usize) -> Value {
        let (mut items, mut after) = (Vec::new(), String::new());
        loop {
            let page = format!("{path}?limit={limit}&after={after}");
            let page = self.get(&page).await.expect(200);
            items.extend_from_slice(list(&page["items"]));
            match page["next"].as_str() {
                Some(next) => after = next.to_owned(),
                None => return items.into(),
            }
        }
    }

    /// All events so far.
    pub async fn events(&self, run: &Value) -> Vec<Value> {
        let mut events = Vec::new();
        loop {
            let page = self
                .get(&path(run, &format!("/events?after={}", events.len())))
                .await
                .expect(200);
            events.extend_from_slice(list(&page["events"]));
            if page["done"] == true || list(&page["events"]).is_empty() {
                return events;
            }
        }
    }

    /// One connection's events.
    pub async fn stream(&self, run: &Value, after: usize) -> impl Stream<Item = Value> + use<> {
        let request = self
            .request(Method::GET, &path(run, "/stream"))
            .header("last-event-id", after);
        let response = request.send().await.unwrap().error_for_status().unwrap();
        SseStream::from_bytes_stream(response.bytes_stream()).filter_map(|sse| {
            let sse = sse.unwrap();
            let event = sse.data.map(|data| data.parse::<Value>().unwrap());
            assert_eq!(sse.id, event.as_ref().map(|event| event["seq"].to_string()));
            future::ready(event)
        })
    }

    /// The whole result of the run's last call.
    pub async fn last_result(&self, run: &Value) -> Value {
        let row = tool_items(run).pop().unwrap();
        let call = self
            .get(&path(run, &format!("/calls/{}", text(&row["call_id"]))))
            .await;
        call.expect(200)["result"].take()
    }

    pub async fn download(&self, file: &Value) -> reqwest::Response {
        let link = self
            .get(&format!("/v1/files/{}", text(&file["id"])))
            .await
            .expect(200);
        self.http.get(text(&link["url"])).send().await.unwrap()
    }

    /// One XML part of an Office file.
    pub async fn part(&self, file: &Value, name: &str) -> String {
        let bytes = self.download(file).await.bytes().await.unwrap();
        let (mut archive, mut xml) = (
            zip::ZipArchive::new(Cursor::new(bytes)).unwrap(),
            String::new(),
        );
        archive
            .by_name(name)
            .unwrap()
            .read_to_string(&mut xml)
            .unwrap();
        xml
    }
}

pub fn path(run: &Value, rest: &str) -> String {
    format!("/v1/runs/{}{rest}", text(&run["id"]))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item of a list.
pub fn each(items: &Value, field: &str) -> Value {
    list(items).iter().map(|item| item[field].clone()).collect()
}

pub fn tool_items(run: &Value) -> Vec<&Value> {
    list(&run["items"])
        .iter()
        .filter(|item| item["type"] == "tool")
        .collect()
}

pub fn rows(run: &Value) -> Vec<String> {
    let line = |row: &Value| {
        ["label", "name", "detail"]
            .map(|field| text(&row[field]))
            .join(" · ")
    };
    tool_items(run).into_iter().map(line).collect()
}

/// Each call's error code, or its state if it has none.
pub fn outcomes(run: &Value) -> Vec<&str> {
    let rows = tool_items(run).into_iter();
    rows.map(|row| row["error"]["code"].as_str().unwrap_or(text(&row["state"])))
        .collect()
}

pub fn texts(run: &Value) -> Vec<&str> {
    list(&run["items"])
        .iter()
        .filter_map(|item| item["text"].as_str())
        .collect()
}

/// No gap in `seq`, one result after each call, and exactly one end, which is last.
pub fn check_events(events: &[Value]) {
    let mut is_answered = HashMap::new();
    for (index, event) in events.iter().enumerate() {
        assert_eq!(event["seq"], index + 1);
        assert_eq!(event["type"] == "run_started", index == 0);
        assert_eq!(event["type"] == "run_finished", index + 1 == events.len());
        let call = text(&event["call_id"]);
        match text(&event["type"]) {
            "tool_call" => assert_eq!(is_answered.insert(call, false), None),
            "tool_progress" => assert_eq!(is_answered.get(call), Some(&false)),
            "tool_result" => assert_eq!(is_answered.insert(call, true), Some(false)),
            _ => {}
        }
    }
    assert!(is_answered.values().all(|answered| *answered));
}

pub async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting)
        .await
        .unwrap_or_else(|_| panic!("never true: {what}"));
}
