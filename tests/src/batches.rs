//! A client's side of batches, and a model that researches companies.

use reqwest::Method;
use serde_json::{Value, json};

use crate::client::{Client, Reply, eventually, send, text};
use crate::model::{Asked, Say, call, refuse, say};

pub fn route(batch: &Value, rest: &str) -> String {
    format!("/v1/batches/{}{rest}", text(&batch["id"]))
}

pub fn numbered(count: usize) -> Value {
    (1..=count)
        .map(|n| json!({"input": format!("Item {n}")}))
        .collect()
}

/// `[total, completed, failed, cancelled]`.
pub fn counts(batch: &Value) -> [u64; 4] {
    ["total", "completed", "failed", "cancelled"]
        .map(|name| batch["counts"][name].as_u64().unwrap())
}

pub fn echo(asked: &Asked) -> Say {
    say(&format!("On {}", asked.question()))
}

pub fn company_schema() -> Value {
    let properties = json!({
        "ceo": {"type": "string"},
        "revenue": {"type": "number"},
        "listed": {"type": "boolean"},
        "founded": {"type": "string", "format": "date"},
        "brands": {"type": "array", "items": {"type": "string"}},
    });
    json!({"type": "object", "properties": properties, "required": ["ceo", "revenue"]})
}

/// Searches, writes a brief, gives a result for [`company_schema`], and answers.
pub fn research(asked: &Asked) -> Say {
    let question = text(&asked.messages()[1]["content"]);
    let brief = format!("{question} sells electric cars.[^1]");
    match asked.results().len() {
        _ if question.contains("Broken") => refuse(400, json!({"message": "Not this one."})),
        0 => say("I will search.").call("web_search", json!({"query": "1", "max_results": 2})),
        1 => call(
            "create_document",
            json!({"title": "Brief", "markdown": brief}),
        ),
        2 => call(
            "submit_result",
            json!({"ceo": null, "revenue": "1250000", "listed": false, "founded": "2018-06-25", "brands": ["=1+1", "T10X"]}),
        ),
        _ => say(&format!(
            "**{question}** grew last year, and most of its sales were at home.[^1]\n\n- Two models\n- One plant"
        )),
    }
}

impl Client {
    pub async fn start_batch(&self, body: Value) -> Value {
        self.post("/v1/batches", body).await.expect(202)
    }

    pub async fn batch(&self, body: Value) -> Value {
        self.ended(&self.start_batch(body).await).await
    }

    pub async fn upload(&self, name: &str, file: &[u8], options: Value) -> Reply {
        let part = "--cut\r\nContent-Disposition: form-data; name=";
        let head = format!(
            "{part}\"options\"\r\n\r\n{options}\r\n{part}\"file\"; filename=\"{name}\"\r\n\r\n"
        );
        let request = self.request(Method::POST, "/v1/batches");
        let request = request.header("content-type", "multipart/form-data; boundary=cut");
        send(request.body([head.as_bytes(), file, b"\r\n--cut--\r\n"].concat())).await
    }

    pub async fn batch_now(&self, batch: &Value) -> Value {
        self.get(&route(batch, "")).await.expect(200)
    }

    pub async fn ended(&self, batch: &Value) -> Value {
        eventually("the batch ends", async || {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            self.batch_now(batch).await["status"] != "running"
        })
        .await;
        self.batch_now(batch).await
    }

    /// Starts a retry or a rerun, and waits for it.
    pub async fn again(&self, batch: &Value, how: &str, body: Value) -> Value {
        self.ended(&self.post(&route(batch, how), body).await.expect(202))
            .await
    }

    pub async fn result(&self, batch: &Value, kind: &str) -> Vec<u8> {
        self.download(&batch["results"][kind])
            .await
            .bytes()
            .await
            .unwrap()
            .to_vec()
    }

    /// Those of its JSONL file.
    pub async fn rows(&self, batch: &Value) -> Value {
        let lines = String::from_utf8(self.result(batch, "jsonl").await).unwrap();
        lines
            .lines()
            .map(|line| line.parse::<Value>().unwrap())
            .collect()
    }

    pub async fn items(&self, batch: &Value) -> Value {
        self.all_pages(&route(batch, "/items"), 70).await
    }
}
