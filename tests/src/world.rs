//! A real local deployment with a mock model and a mock web around it.

use std::io::read_to_string;
use std::ops::Deref;
use std::sync::Arc;

use aws_config::SdkConfig;
use axum::Router;
use flate2::read::ZlibDecoder;
use moratus::{Config, DataDir, Deployment};
use moratus_store::{Services, Settings};
use moratus_sweep::Sweep;
use serde_json::Value;
use tempfile::TempDir;

use crate::aws::AwsTap;
use crate::charges::Meter;
use crate::client::Client;
use crate::engines::MockEngines;
use crate::functions::{Functions, Reach};
use crate::model::{Asked, MockModel, Say};
use crate::web::MockWeb;

pub const KEY: &str = "first-owner-secret-key";
const OTHER_KEY: &str = "second-owner-secret-key";

/// The settings that point a deployment at mocks, and so at nothing else.
pub fn mock_settings(model: &MockModel, web: &MockWeb) -> [(&'static str, String); 6] {
    let [name, url, key] = model.settings("chat");
    [
        name,
        url,
        key,
        ("MORATUS_SEARCH", "searxng".into()),
        ("MORATUS_SEARCH_URL", web.url("")),
        ("MORATUS_WEB_ALLOW", web.server.address.to_string()),
    ]
}

#[derive(Default)]
pub struct Setup {
    pub settings: Vec<(&'static str, String)>,
    /// Other than `chat`.
    pub provider: Option<&'static str>,
    pub web: Router,
    pub functions: Functions,
    pub meter: Option<Meter>,
    pub data: Option<TempDir>,
    /// A benchmark leaves the functions' AWS calls alone.
    pub untapped: bool,
}

pub fn setup() -> Setup {
    Setup::default()
}

impl Setup {
    pub fn set(mut self, name: &'static str, value: &str) -> Setup {
        self.settings.push((name, value.to_owned()));
        self
    }

    pub fn provider(mut self, provider: &'static str) -> Setup {
        self.provider = Some(provider);
        self
    }

    pub fn engines(mut self, engines: &MockEngines, providers: [&str; 3]) -> Setup {
        self.settings.extend(engines.settings(providers));
        self
    }

    pub fn short_lease(self) -> Setup {
        self.set("MORATUS_LEASE_SECONDS", "2")
    }

    pub fn web(self, web: Router) -> Setup {
        Setup { web, ..self }
    }

    pub async fn start(self, script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> World {
        if self.data.is_none() {
            clear_of_midnight().await;
        }
        let (model, web) = (
            MockModel::start(script).await,
            MockWeb::start(self.web).await,
        );
        let mut settings = Settings::default();
        settings.set("MORATUS_WAIT_SECONDS", "9");
        let provider = model.settings(self.provider.unwrap_or("chat"));
        for (name, value) in mock_settings(&model, &web).into_iter().chain(provider) {
            settings.set(name, value);
        }
        for (name, value) in self.settings {
            settings.set(name, value);
        }
        let (aws, data) = (
            AwsTap::default(),
            self.data.unwrap_or_else(|| TempDir::new().unwrap()),
        );
        let config = Config {
            port: 0,
            keys: vec![
                ("first".into(), KEY.into()),
                ("second".into(), OTHER_KEY.into()),
            ],
            settings,
            ..Config::default()
        };
        let (tap, mut functions) = ((!self.untapped).then(|| aws.clone()), self.functions);
        let reach: Reach = Arc::new(move |function, aws| {
            let aws = self.meter.as_ref().map_or(aws.clone(), |it| it.before(aws));
            tap.as_ref()
                .map_or(aws.clone(), |it| it.before(function, &aws))
        });
        functions.reach_by(reach.clone());
        let deployment =
            Deployment::start(DataDir::open(data.path()).unwrap(), config, &functions.0)
                .await
                .unwrap();
        let client = Client::new(format!("http://{}", deployment.address), KEY);
        World {
            client,
            model,
            web,
            aws,
            reach,
            deployment,
            data,
        }
    }

    /// For direct tool calls.
    pub async fn start_without_script(self) -> World {
        self.start(|_| panic!("the model was not to be asked"))
            .await
    }
}

/// Derefs to the first owner's client.
pub struct World {
    client: Client,
    pub model: MockModel,
    pub web: MockWeb,
    pub aws: AwsTap,
    reach: Reach,
    pub deployment: Deployment,
    pub data: TempDir,
}

impl Deref for World {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl World {
    pub fn other_owner(&self) -> Client {
        Client::new(self.base.clone(), OTHER_KEY)
    }

    /// Gives up its data, for another deployment to start on.
    pub fn stop(self) -> TempDir {
        self.data
    }

    pub fn services(&self) -> Services {
        Services::new(&self.deployment.aws, &self.deployment.settings).unwrap()
    }

    pub fn sweep(&self) -> Sweep {
        let settings = &self.deployment.settings;
        let services = Services::new(&self.aws_of("sweep"), settings);
        Sweep::new(services.unwrap(), settings).unwrap()
    }

    /// How this function reaches the embedded services.
    pub fn aws_of(&self, function: &'static str) -> SdkConfig {
        (self.reach)(function, &self.deployment.aws)
    }

    /// Every row of the table, as debug text, with compressed entries opened.
    pub async fn table(&self) -> Vec<String> {
        let scan = aws_sdk_dynamodb::Client::new(&self.deployment.aws).scan();
        let scan = scan.table_name(self.deployment.settings.text("MORATUS_TABLE").unwrap());
        let items = scan
            .into_paginator()
            .items()
            .send()
            .try_collect()
            .await
            .unwrap();
        let rows = items.iter().map(|item| {
            let packed = item.get("entry_zlib").map(|packed| packed.as_b().unwrap());
            let entry = packed.map(|packed| read_to_string(ZlibDecoder::new(packed.as_ref())));
            format!("{item:?}{}", entry.transpose().unwrap().unwrap_or_default())
        });
        rows.collect()
    }

    /// The queue of each message that a function has sent since the tap was last read.
    pub fn sends(&self) -> Vec<(&'static str, String, Value)> {
        let sends = self
            .aws
            .take()
            .into_iter()
            .filter(|call| call.operation == "SendMessage");
        sends
            .map(|call| {
                let queue = call.body["QueueUrl"]
                    .as_str()
                    .unwrap()
                    .rsplit('/')
                    .next()
                    .unwrap();
                let message = call.body["MessageBody"].as_str().unwrap().parse().unwrap();
                (call.function, queue.to_owned(), message)
            })
            .collect()
    }
}

/// A day's counts start again at midnight UTC, so no deployment begins just before it.
pub async fn clear_of_midnight() {
    let day = moratus_store::DAY.as_secs();
    let left = day - moratus_store::clock::now().seconds() % day;
    if left <= crate::client::PATIENCE.as_secs() {
        tokio::time::sleep(std::time::Duration::from_secs(left + 1)).await;
    }
}
