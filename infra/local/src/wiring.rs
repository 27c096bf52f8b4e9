//! Which function reads which queue and may send to which. A test holds `template.yaml` to this.

use std::sync::Arc;

use anyhow::Result;
use aws_config::{BehaviorVersion, SdkConfig};
use axum::Router;
use moratus_core::message::{BATCH_QUEUE, INTAKE_QUEUE, NOTIFY_QUEUE, TURN_QUEUE, VALIDATE_QUEUE};
use moratus_media::Medium;
use moratus_store::{Services, Settings, logs, random};
use moratus_sweep::Sweep;
use moratus_tools::{
    APP_QUEUE, Arguments, Calculate, CreateDocument, GenerateImage, GenerateMusic, GenerateVideo,
    ReadWebpage, WebSearch,
};
use moratus_worker::Consumer;

/// After this many deliveries a message goes to the dead-letter queue, which `sweep` reads.
pub const MAX_RECEIVES: u32 = 10;

pub struct Function {
    /// Also the name of its queue, if it reads one.
    pub name: &'static str,
    pub timeout_seconds: u64,
    pub kind: Kind,
}

/// Makes a function's handler, as its `main` does on Lambda.
pub type Build<T> = Box<dyn Fn(&SdkConfig, &Settings) -> Result<T> + Send + Sync>;

pub enum Kind {
    Routes(Build<Router>),
    Queue {
        build: Build<Arc<dyn Consumer>>,
        /// How many invocations run at once on one machine.
        local_concurrency: usize,
    },
    Sweep(Build<Sweep>),
}

pub fn functions() -> Vec<Function> {
    vec![
        routes("api", 29, moratus_api::router),
        routes("openai", 900, moratus_openai::router),
        routes("stream", 900, moratus_stream::router),
        reader(TURN_QUEUE, 900, 512, moratus_turn::consumer),
        reader(VALIDATE_QUEUE, 30, 64, moratus_validate::consumer),
        reader(WebSearch::SPEC.queue, 30, 64, moratus_web_search::consumer),
        reader(
            ReadWebpage::SPEC.queue,
            120,
            32,
            moratus_read_webpage::consumer,
        ),
        reader(Calculate::SPEC.queue, 60, 16, moratus_calculate::consumer),
        reader(
            CreateDocument::SPEC.queue,
            300,
            4,
            moratus_document::consumer,
        ),
        engine::<GenerateImage>(300),
        engine::<GenerateVideo>(600),
        engine::<GenerateMusic>(300),
        reader(APP_QUEUE, 300, 64, moratus_connected_app::consumer),
        reader(BATCH_QUEUE, 900, 8, moratus_batch::consumer),
        reader(INTAKE_QUEUE, 120, 2, moratus_intake::consumer),
        reader(NOTIFY_QUEUE, 60, 32, moratus_notify::consumer),
        Function {
            name: "sweep",
            timeout_seconds: 120,
            kind: Kind::Sweep(on_services(Sweep::new)),
        },
    ]
}

/// Has every function read these settings, as it does when it starts. Nothing is contacted.
pub fn check(settings: &Settings) -> Result<()> {
    let mut settings = settings.clone();
    for name in ["MORATUS_TABLE", "MORATUS_BUCKET", "MORATUS_VAULT_KEY"] {
        if settings.text(name).is_none() {
            settings.set(name, random::secret());
        }
    }
    let aws = SdkConfig::builder().behavior_version(BehaviorVersion::latest());
    let aws = aws
        .http_client(aws_smithy_http_client::Builder::new().build_http())
        .build();
    logs::filter(&settings, "info")?;
    functions()
        .iter()
        .try_for_each(|function| match &function.kind {
            Kind::Routes(build) => build(&aws, &settings).map(drop),
            Kind::Queue { build, .. } => build(&aws, &settings).map(drop),
            Kind::Sweep(build) => build(&aws, &settings).map(drop),
        })
}

fn on_services<T: 'static>(build: fn(Services, &Settings) -> Result<T>) -> Build<T> {
    Box::new(move |aws, settings| build(Services::new(aws, settings)?, settings))
}

fn routes(
    name: &'static str,
    timeout_seconds: u64,
    build: fn(Services, &Settings) -> Result<Router>,
) -> Function {
    Function {
        name,
        timeout_seconds,
        kind: Kind::Routes(on_services(build)),
    }
}

fn reader(
    name: &'static str,
    timeout_seconds: u64,
    local_concurrency: usize,
    build: fn(Services, &Settings) -> Result<Arc<dyn Consumer>>,
) -> Function {
    Function {
        name,
        timeout_seconds,
        kind: Kind::Queue {
            build: on_services(build),
            local_concurrency,
        },
    }
}

fn engine<M: Medium>(timeout_seconds: u64) -> Function {
    reader(
        M::SPEC.queue,
        timeout_seconds,
        16,
        moratus_media::consumer::<M>,
    )
}

impl Function {
    /// Only `validate` can send to another function's executor queue.
    pub fn sends_to(&self) -> Vec<&'static str> {
        match self.name {
            "stream" => Vec::new(),
            "openai" => vec![TURN_QUEUE, VALIDATE_QUEUE],
            "api" => vec![TURN_QUEUE, VALIDATE_QUEUE, BATCH_QUEUE],
            "sweep" => vec![
                TURN_QUEUE,
                VALIDATE_QUEUE,
                BATCH_QUEUE,
                INTAKE_QUEUE,
                NOTIFY_QUEUE,
            ],
            TURN_QUEUE => vec![TURN_QUEUE, VALIDATE_QUEUE, BATCH_QUEUE, NOTIFY_QUEUE],
            VALIDATE_QUEUE => run_queues().collect(),
            BATCH_QUEUE => vec![TURN_QUEUE, VALIDATE_QUEUE, NOTIFY_QUEUE],
            INTAKE_QUEUE => vec![BATCH_QUEUE],
            NOTIFY_QUEUE => vec![NOTIFY_QUEUE],
            executor => vec![TURN_QUEUE, executor],
        }
    }
}

pub fn queues() -> impl Iterator<Item = &'static str> {
    let readers = functions()
        .into_iter()
        .filter(|function| matches!(function.kind, Kind::Queue { .. }));
    readers.map(|function| function.name)
}

/// Those whose readers work on a run's log, under a lease.
pub fn run_queues() -> impl Iterator<Item = &'static str> {
    queues().filter(|queue| ![BATCH_QUEUE, INTAKE_QUEUE, NOTIFY_QUEUE].contains(queue))
}
