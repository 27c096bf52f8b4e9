//! Mocks of fal, Replicate and OpenAI's images, and a second host that serves their files.
//!
//! A prompt's first word chooses what happens to its job; see [`Job::stage`] and `Desk::take`.

mod fal;
mod files;
mod openai;
mod replicate;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

pub use files::{MP3, MP4, PNG};

use crate::server::Server;

pub const KEY: &str = "media-provider-secret";

#[derive(Clone, Debug)]
pub struct Job {
    pub model: String,
    pub input: Value,
    pub headers: HeaderMap,
    pub looks: usize,
    pub cancels: usize,
    pub downloads: usize,
    taken_at: Instant,
}

#[derive(PartialEq)]
enum Stage {
    Queued,
    Running,
    Done,
    Refused,
    Failed,
    Cancelled,
}

impl Job {
    fn word(&self, index: usize) -> &str {
        let prompt = self.input["prompt"].as_str().unwrap_or_default();
        prompt.split(' ').nth(index).unwrap_or_default()
    }

    /// The prompt's second word.
    fn amount(&self) -> u64 {
        self.word(1).parse().unwrap()
    }

    fn stage(&self) -> Stage {
        match (self.word(0), self.looks) {
            _ if self.cancels > 0 => Stage::Cancelled,
            ("Staged", ..=1) | ("Queued", _) => Stage::Queued,
            ("Staged", 2) | ("Endless" | "Slow" | "Deaf", _) => Stage::Running,
            ("Lasts", _) if self.taken_at.elapsed().as_secs() < self.amount() => Stage::Running,
            ("Refused", _) => Stage::Refused,
            ("Fails", _) => Stage::Failed,
            _ => Stage::Done,
        }
    }

    /// The field of fal's result, and the sample.
    fn medium(&self) -> (&'static str, &'static [u8]) {
        match &self.model {
            model if model.contains("seedance") => ("video", MP4),
            model if model.contains("music") => ("audio", MP3),
            _ => ("image", PNG),
        }
    }

    /// The input that its model would refuse. `duration` is text on fal and a number on Replicate.
    fn bad_input(&self, duration: impl Fn(&Value) -> Option<u64>) -> Option<&str> {
        let is_one_of = |value: &Value, choices: &str| choices.split(' ').any(|one| value == one);
        let is_within =
            |number: Option<u64>, least, most| number.is_some_and(|n| (least..=most).contains(&n));
        let mut inputs = self.input.as_object().unwrap().iter();
        let bad = inputs.find(|(name, value)| !match (self.medium().0, name.as_str()) {
            (_, "prompt") => value.is_string(),
            ("image", "output_format") => is_one_of(value, "png jpeg"),
            ("image", "aspect_ratio") => is_one_of(value, "1:1 16:9 9:16 4:3 3:4 3:2 2:3"),
            ("image", "image_size") => ["width", "height"]
                .iter()
                .all(|side| is_within(value[side].as_u64(), 256, 2048)),
            ("video", "aspect_ratio") => is_one_of(value, "1:1 16:9 9:16 4:3 3:4"),
            ("video", "duration") => is_within(duration(value), 4, 15),
            ("audio", "music_length_ms") => is_within(value.as_u64(), 5000, 300_000),
            ("audio", "force_instrumental") => value.is_boolean(),
            _ => true,
        });
        bad.map(|(name, _)| name.as_str())
    }
}

#[derive(Default)]
struct Desk {
    jobs: Mutex<Vec<Job>>,
    /// Prompts that were answered once with an error, for the scripts that fail only at first.
    turned_away: Mutex<Vec<String>>,
    /// Requests to the files' host that carried a credential.
    leaks: Mutex<usize>,
    /// The providers' address, and that of the files.
    hosts: OnceLock<(String, String)>,
}

impl Desk {
    fn jobs(&self) -> MutexGuard<'_, Vec<Job>> {
        self.jobs.lock().unwrap()
    }

    fn is_first(&self, occasion: &str, job: &Job) -> bool {
        let (mut seen, occasion) = (
            self.turned_away.lock().unwrap(),
            format!("{occasion}{}", job.input),
        );
        let is_first = !seen.contains(&occasion);
        seen.push(occasion);
        is_first
    }

    /// Gives the job's id, or what to answer in its place. A job that is listed has been paid for.
    async fn take(&self, job: Job) -> Result<usize, Box<Response>> {
        let scene = job.word(0).to_owned();
        if scene == "Swamped" || (scene == "Busy" && self.is_first("submit", &job)) {
            let busy = reply(429, json!({"detail": "Too many requests"}));
            return Err(([("retry-after", "3")], busy).into_response().into());
        }
        if scene == "Broke" {
            return Err(reply(402, json!({"detail": "Insufficient credit"})).into());
        }
        let id = {
            let mut jobs = self.jobs();
            jobs.push(job);
            jobs.len() - 1
        };
        match scene.as_str() {
            "Lost" => return Err(reply(502, Value::Null).into()),
            "Slow" => tokio::time::sleep(Duration::from_secs(4)).await,
            _ => {}
        }
        Ok(id)
    }

    /// `None` in an outage, which outlasts the tries that a tool's errors usually get.
    fn look(&self, id: usize) -> Option<Job> {
        let job = &mut self.jobs()[id];
        job.looks += 1;
        (job.word(0) != "Flaky" || job.looks > 3).then(|| job.clone())
    }

    /// `None` in an outage.
    fn cancel(&self, id: usize) -> Option<Job> {
        let job = &mut self.jobs()[id];
        if job.word(0) == "Deaf" && self.is_first("cancel", job) {
            return None;
        }
        job.cancels += 1;
        Some(job.clone())
    }

    fn own_url(&self, path: &str) -> String {
        format!("{}{path}", self.hosts.get().unwrap().0)
    }

    fn outside_url(&self, path: &str) -> String {
        format!("{}{path}", self.hosts.get().unwrap().1)
    }
}

fn job(model: &str, input: Value, headers: HeaderMap) -> Job {
    Job {
        model: model.to_owned(),
        input,
        headers,
        looks: 0,
        cancels: 0,
        downloads: 0,
        taken_at: Instant::now(),
    }
}

fn reply(status: u16, body: Value) -> Response {
    (StatusCode::from_u16(status).unwrap(), axum::Json(body)).into_response()
}

/// As real services do, the refusal quotes the key.
fn unauthorized(headers: &HeaderMap, scheme: &str) -> Option<Response> {
    let given = headers
        .get("authorization")
        .map(|value| value.to_str().unwrap());
    let detail = json!({"detail": format!("Invalid key {given:?}")});
    (given != Some(&format!("{scheme} {KEY}"))).then(|| reply(401, detail))
}

pub struct MockEngines {
    desk: Arc<Desk>,
    providers: Server,
    files: Server,
}

impl MockEngines {
    pub async fn start() -> MockEngines {
        let desk = Arc::<Desk>::default();
        let routes = Router::new()
            .nest("/fal", fal::routes())
            .nest("/replicate", replicate::routes())
            .nest("/openai", openai::routes());
        let providers = Server::start(routes.with_state(desk.clone())).await;
        let files = Server::start(files::routes(desk.clone())).await;
        desk.hosts.set((providers.url(""), files.url(""))).unwrap();
        MockEngines {
            desk,
            providers,
            files,
        }
    }

    /// The recommended models of these providers: for images, video and music.
    pub fn settings(&self, providers: [&str; 3]) -> Vec<(&'static str, String)> {
        let names = [
            ["MORATUS_IMAGE", "MORATUS_IMAGE_URL", "MORATUS_IMAGE_KEY"],
            ["MORATUS_VIDEO", "MORATUS_VIDEO_URL", "MORATUS_VIDEO_KEY"],
            ["MORATUS_MUSIC", "MORATUS_MUSIC_URL", "MORATUS_MUSIC_KEY"],
        ];
        let mut settings = vec![("MORATUS_SERVICE_ALLOW", self.files.address.to_string())];
        for (index, (provider, [name, url, key])) in providers.into_iter().zip(names).enumerate() {
            let model = match provider {
                "fal" => fal::MODELS[index],
                "replicate" => replicate::MODELS[index],
                _ => openai::MODEL,
            };
            settings.extend([
                (name, format!("{provider}/{model}")),
                (url, self.providers.url(&format!("/{provider}"))),
                (key, KEY.to_owned()),
            ]);
        }
        settings
    }

    pub fn jobs(&self) -> Vec<Job> {
        self.desk.jobs().clone()
    }

    pub fn leaks(&self) -> usize {
        *self.desk.leaks.lock().unwrap()
    }
}
