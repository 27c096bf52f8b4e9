//! A receiver of webhooks.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use serde_json::Value;

use crate::client::eventually;
use crate::server::Server;

pub type Heard = (HeaderMap, Value);

pub struct Listener {
    pub server: Server,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Listener {
    /// Answers with `statuses` in turn, and then with 204.
    pub async fn start(statuses: &'static [u16]) -> Listener {
        let heard = Arc::<Mutex<Vec<Heard>>>::default();
        let log = heard.clone();
        let hear = async move |headers: HeaderMap, body: String| {
            let mut log = log.lock().unwrap();
            let status = StatusCode::from_u16(*statuses.get(log.len()).unwrap_or(&204)).unwrap();
            log.push((headers, body.parse().unwrap()));
            (status, [("location", "/elsewhere")])
        };
        let server = Server::start(Router::new().route("/hook", axum::routing::post(hear))).await;
        Listener { server, heard }
    }

    pub fn url(&self) -> String {
        self.server.url("/hook")
    }

    pub async fn heard(&self, at_least: usize) -> Vec<Heard> {
        eventually("a webhook comes", async || {
            self.heard.lock().unwrap().len() >= at_least
        })
        .await;
        self.heard.lock().unwrap().clone()
    }
}
