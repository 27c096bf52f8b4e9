//! A client of the public API that rides out a bad network.

use std::fs::File;
use std::io::{Seek, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use moratus_egress::operator_client;
use moratus_store::random;
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde_json::Value;
use url::Url;

const TRIES: u32 = 7;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Longer than the longest poll.
const MAX_SILENCE: Duration = Duration::from_secs(40);
const MAX_UPLOAD_TIME: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, thiserror::Error)]
#[error("the server answered {status}: {reason}")]
pub struct Refused {
    status: StatusCode,
    reason: String,
}

impl Refused {
    pub fn is_conflict(&self) -> bool {
        self.status == StatusCode::CONFLICT
    }
}

pub struct Client {
    http: reqwest::Client,
    server: Url,
    key: String,
}

impl Client {
    pub fn new(server: Url, key: String) -> Result<Client> {
        let http = operator_client(&server).read_timeout(MAX_SILENCE).build()?;
        Ok(Client { http, server, key })
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.json(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Value> {
        let request = self.request(Method::POST, path).json(body);
        self.json(request.header("idempotency-key", random::token()))
            .await
    }

    pub async fn delete(&self, path: &str) -> Result<()> {
        let request = self.request(Method::DELETE, path);
        self.send(request, async |_| Ok(Some(()))).await
    }

    /// A form of a file and its options. It is built whole, so that it can be sent again.
    pub async fn upload(
        &self,
        path: &str,
        name: &str,
        file: &[u8],
        options: &Value,
    ) -> Result<Value> {
        let boundary = random::secret();
        let part = |about: &str| {
            format!("--{boundary}\r\nContent-Disposition: form-data; {about}\r\n\r\n")
        };
        let name = name.replace(['"', '\\', '\r', '\n'], "_");
        let head = format!(
            "{}{options}\r\n{}",
            part("name=\"options\""),
            part(&format!("name=\"file\"; filename=\"{name}\""))
        );
        let body = [
            head.as_bytes(),
            file,
            format!("\r\n--{boundary}--\r\n").as_bytes(),
        ]
        .concat();
        let request = self.request(Method::POST, path).body(body);
        let request = request.header(
            "content-type",
            format!("multipart/form-data; boundary={boundary}"),
        );
        self.json(request.header("idempotency-key", random::token()))
            .await
    }

    /// Gives the file's id.
    pub async fn attach(&self, name: &str, file: Vec<u8>) -> Result<Value> {
        let about = serde_json::json!({"name": name, "size": file.len()});
        let mut upload = self.post("files", &about).await?;
        // The usual limit on silence would count the whole time that the bytes take to go.
        let http = operator_client(&self.server)
            .timeout(MAX_UPLOAD_TIME)
            .build()?;
        let put = http
            .put(text(&upload["upload_url"]))
            .header("content-length", file.len());
        self.send(put.body(file), async |_| Ok(Some(()))).await?;
        Ok(upload["id"].take())
    }

    /// A signed link needs no key, and must not be given one.
    pub async fn download(&self, url: &str, file: &mut File) -> Result<()> {
        let receive = async |mut response: Response| {
            file.set_len(0)?;
            file.rewind()?;
            loop {
                match response.chunk().await {
                    Ok(Some(piece)) => file.write_all(&piece)?,
                    end => return Ok(end.ok().map(drop)),
                }
            }
        };
        self.send(self.http.get(url), receive).await
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let base = self.server.as_str().trim_end_matches('/');
        self.http
            .request(method, format!("{base}/v1/{path}"))
            .bearer_auth(&self.key)
    }

    async fn json(&self, request: RequestBuilder) -> Result<Value> {
        let receive = async |response: Response| Ok(response.bytes().await.ok());
        let body = self.send(request, receive).await?;
        serde_json::from_slice(&body)
            .with_context(|| format!("{} is not a Moratus server", self.server))
    }

    /// `receive` gives `None` if the body broke off.
    async fn send<T>(
        &self,
        request: RequestBuilder,
        mut receive: impl AsyncFnMut(Response) -> Result<Option<T>>,
    ) -> Result<T> {
        for retry in 0..TRIES {
            tokio::time::sleep(FIRST_PAUSE * (2u32.pow(retry) - 1)).await;
            let attempt = request
                .try_clone()
                .context("the server's address or the key is not valid")?;
            let Ok(response) = attempt.send().await else {
                continue;
            };
            let status = response.status();
            if status.is_success() {
                if let Some(received) = receive(response).await? {
                    return Ok(received);
                }
            } else if !status.is_server_error() {
                let reply: Value = response.json().await.unwrap_or_default();
                let reason = reply["error"]["message"]
                    .as_str()
                    .unwrap_or("no reason given");
                let details = list(&reply["error"]["details"])
                    .map(|it| format!(" {}: {}.", text(&it["path"]), text(&it["message"])));
                let reason = reason.to_owned() + &String::from_iter(details);
                bail!(Refused { status, reason });
            }
        }
        bail!("the server at {} does not answer", self.server)
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
