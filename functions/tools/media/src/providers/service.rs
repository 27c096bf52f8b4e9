//! One request to a provider, and what its failures mean. Nothing else holds the key.

use std::time::Duration;

use anyhow::Context;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::one_line;
use moratus_egress::{Response, operator_client, retry_after};
use moratus_store::Settings;
use reqwest::header::AUTHORIZATION;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::Value;
use tokio::time::Instant;
use url::Url;

use super::Fault;
use super::complaint::Complaint;
use crate::kinds::Kind;

pub const REQUEST_TIME: Duration = Duration::from_secs(30);
/// A reply may hold an image, in base64.
const MAX_REPLY_BYTES: usize = 48_000_000;
const MAX_QUOTED_CHARS: usize = 400;

pub struct Service {
    pub kind: &'static Kind,
    base: Url,
    client: Client,
    scheme: &'static str,
    key: String,
}

pub struct Reply {
    pub status: u16,
    pub body: Value,
    wait: Duration,
}

impl Service {
    pub fn new(
        settings: &Settings,
        kind: &'static Kind,
        usual_base: &str,
        scheme: &'static str,
    ) -> anyhow::Result<Service> {
        let key_setting = kind.setting("_KEY");
        let key = settings.key(&key_setting)?;
        let key = key.with_context(|| format!("{key_setting} is not set"))?;
        let base = settings.endpoint(&kind.setting("_URL"), "")?;
        let base = base.map_or_else(|| Url::parse(usual_base), Ok)?;
        // A connection that died while the function was frozen would lose a submit's outcome.
        let client = operator_client(&base).pool_max_idle_per_host(0);
        Ok(Service {
            kind,
            client: client.timeout(REQUEST_TIME).build()?,
            base,
            scheme,
            key,
        })
    }

    pub fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        url
    }

    /// An address from a reply, moved to the operator's host if it names another.
    pub fn own_url(&self, given: &Value) -> Option<Url> {
        let url = Url::parse(given.as_str()?).ok()?;
        Some(match url.origin() == self.base.origin() {
            true => url,
            false => self.url(url.path().trim_start_matches('/')),
        })
    }

    /// A ticket may be from before the operator chose another provider, which must not get this key.
    pub fn request(&self, method: Method, url: &Url) -> Result<RequestBuilder, Fault> {
        if url.origin() != self.base.origin() {
            return Err(self.moved());
        }
        let credential = format!("{} {}", self.scheme, self.key);
        let request = self.client.request(method, url.clone());
        Ok(request.header(AUTHORIZATION, credential))
    }

    /// The body of a successful reply.
    pub async fn ask(&self, request: RequestBuilder) -> Result<Value, Fault> {
        self.judge(self.send(request).await?)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Reply, Fault> {
        let response = request.send().await.map_err(|error| {
            let was_sent = !error.is_connect();
            tracing::warn!(error = ?error.without_url(), "a media provider did not answer");
            match was_sent {
                true => self.unanswered("did not answer"),
                false => Fault::Untaken(self.problem("could not be reached"), Duration::ZERO),
            }
        })?;
        let (status, wait) = (response.status().as_u16(), retry_after(&response));
        let response = Response::new(response, Instant::now() + self.kind.engine.tool.timeout);
        let body = response.read(MAX_REPLY_BYTES).await;
        let body = body.map_err(|_| self.unanswered("broke off its reply"))?;
        let body = serde_json::from_slice(&body).unwrap_or_default();
        Ok(Reply { status, body, wait })
    }

    pub fn judge(&self, Reply { status, body, wait }: Reply) -> Result<Value, Fault> {
        if (200..300).contains(&status) {
            return Ok(body);
        }
        tracing::warn!(status, "a media provider refused a request");
        let complaint = Complaint::in_reply(&body);
        let (answered, key) = (format!("answered HTTP {status}"), self.kind.setting("_KEY"));
        let blame_key = |what: &str| Fault::Final(self.problem(&format!("{what} {key}")));
        Err(match status {
            _ if status == 402 || complaint.is_about_credit() => {
                blame_key("reports no credit in the account of")
            }
            401 | 403 if !complaint.is_about_content() => blame_key("did not accept"),
            429 => Fault::Untaken(self.problem("is too busy just now"), wait),
            408 | 500.. => Fault::Unanswered(self.problem(&answered), wait),
            _ => self.refusal(&answered, &complaint),
        })
    }

    pub fn failed_job(&self, report: &Value) -> Fault {
        self.refusal("could not finish the job", &Complaint::in_reply(report))
    }

    pub fn unanswered(&self, what: &str) -> Fault {
        Fault::Unanswered(self.problem(what), Duration::ZERO)
    }

    pub fn moved(&self) -> Fault {
        Fault::Final(self.problem("was changed while this job ran"))
    }

    fn refusal(&self, what: &str, complaint: &Complaint) -> Fault {
        let mut problem = self.problem(what);
        if complaint.is_about_content() {
            problem = self.problem("refused this under its content rules");
            problem.code = Code::PromptRefused;
        }
        let words = one_line(&complaint.words.replace(&self.key, "…"), MAX_QUOTED_CHARS);
        if !words.is_empty() {
            problem.message += &format!(" It said: {words}");
        }
        Fault::Final(problem)
    }

    fn problem(&self, what: &str) -> Problem {
        let message = format!("The {} provider {what}.", self.kind.noun);
        Problem::new(Code::ProviderError, message)
    }
}
