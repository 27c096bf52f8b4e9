//! Our side: each of a tool step's three functions is its own process, as on Lambda.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use async_trait::async_trait;
use aws_config::SdkConfig;
use moratus_tests::charges::Meter;
use moratus_tests::world::{World, setup};
use serde_json::json;

use super::Agent;
use super::lambda::Lambda;
use super::mocks::{Mocks, QUESTION};

const FUNCTIONS: [&str; 3] = ["turn", "validate", "web-search"];

pub struct Ours {
    world: World,
    lambdas: Vec<Arc<Lambda>>,
}

impl Ours {
    pub async fn start(mocks: &Mocks, meter: Option<Meter>) -> Ours {
        let mut setup = setup()
            .set("MORATUS_MODEL_URL", &mocks.server.url("/streamed"))
            .set("MORATUS_SEARCH_URL", &mocks.server.url(""))
            // The peer sends the whole chat at each step, so ours must not compact it.
            .set("MORATUS_MODEL_CONTEXT", "1000000")
            .set("MORATUS_MAX_STEPS", "200")
            .set("MORATUS_MAX_TOOL_CALLS", "200");
        let lambdas = Arc::<Mutex<Vec<Arc<Lambda>>>>::default();
        (setup.untapped, setup.meter) = (true, meter);
        for name in FUNCTIONS {
            let made = lambdas.clone();
            *setup.functions.reader(name) = Box::new(move |aws, settings| {
                let lambda = Arc::new(Lambda {
                    name,
                    aws: aws.clone(),
                    settings: settings.clone(),
                    sandbox: Default::default(),
                });
                made.lock().unwrap().push(lambda.clone());
                Ok(lambda)
            });
        }
        let world = setup.start_without_script().await;
        let lambdas = lambdas.lock().unwrap().clone();
        Ours { world, lambdas }
    }

    pub fn aws(&self) -> SdkConfig {
        self.world.aws_of("peer")
    }
}

#[async_trait(?Send)]
impl Agent for Ours {
    /// Nobody polls while the steps run, as nobody polls the peer.
    async fn run(&mut self, mocks: &Mocks) {
        let limits = json!({"max_steps": 200, "max_tool_calls": 200});
        let request = json!({"input": QUESTION, "tools": ["web_search"], "limits": limits});
        let run = self.world.start(request).await;
        mocks.answered().await;
        assert_eq!(self.world.finished(&run).await["status"], "completed");
    }

    async fn stop(&mut self) {
        for lambda in &self.lambdas {
            if let Some(mut sandbox) = lambda.sandbox.lock().await.take() {
                sandbox.process.kill().await.unwrap();
            }
        }
    }

    async fn process(&self) -> (Instant, u32) {
        let turn = self.lambdas.iter().find(|lambda| lambda.name == "turn");
        let sandbox = turn.unwrap().sandbox.lock().await;
        let sandbox = sandbox.as_ref().unwrap();
        (sandbox.started, sandbox.process.id().unwrap())
    }
}
