//! The deployment's functions, with what a test puts around them or in their place.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use aws_config::SdkConfig;
use moratus::wiring::{self, Build, Function, Kind};
use moratus_worker::{Consumer, Delivery};

/// Told a function's name and how long an invocation took, which is what Lambda would bill.
pub type Stopwatch = Arc<dyn Fn(&'static str, Duration) + Send + Sync>;

/// Given a function's name and the embedded services, says how it is to reach them.
pub type Reach = Arc<dyn Fn(&'static str, &SdkConfig) -> SdkConfig + Send + Sync>;

pub struct Functions(pub Vec<Function>);

impl Default for Functions {
    /// A test does not own its `main`, so its child processes are another program.
    fn default() -> Functions {
        moratus_child::start_from(testkit());
        Functions(wiring::functions())
    }
}

/// Cargo puts tests in `deps`, one folder below this crate's program.
fn testkit() -> PathBuf {
    let own = std::env::current_exe().unwrap();
    let programs = own
        .ancestors()
        .skip(1)
        .find(|folder| !folder.ends_with("deps"));
    programs.unwrap().join("testkit")
}

impl Functions {
    pub fn reader(&mut self, name: &str) -> &mut Build<Arc<dyn Consumer>> {
        let function = self.0.iter_mut().find(|it| it.name == name).unwrap();
        match &mut function.kind {
            Kind::Queue { build, .. } => build,
            _ => panic!("{name} reads no queue"),
        }
    }

    pub fn time_out_after(&mut self, seconds: u64) {
        for function in &mut self.0 {
            function.timeout_seconds = seconds;
        }
    }

    pub fn time_with(&mut self, stopwatch: Stopwatch) {
        for name in wiring::queues() {
            let stopwatch = stopwatch.clone();
            wrap(self.reader(name), move |build| {
                Box::new(move |aws, settings| {
                    let (inner, stopwatch) = (build(aws, settings)?, stopwatch.clone());
                    Ok(Arc::new(Timed {
                        name,
                        inner,
                        stopwatch,
                    }))
                })
            });
        }
    }

    pub(crate) fn reach_by(&mut self, reach: Reach) {
        fn reaching<T: 'static>(build: &mut Build<T>, name: &'static str, reach: Reach) {
            wrap(build, |build| {
                Box::new(move |aws, settings| build(&reach(name, aws), settings))
            });
        }
        for Function { name, kind, .. } in &mut self.0 {
            match kind {
                Kind::Routes(build) => reaching(build, name, reach.clone()),
                Kind::Queue { build, .. } => reaching(build, name, reach.clone()),
                Kind::Sweep(build) => reaching(build, name, reach.clone()),
            }
        }
    }
}

fn wrap<T>(build: &mut Build<T>, around: impl FnOnce(Build<T>) -> Build<T>) {
    *build = around(std::mem::replace(build, Box::new(|_, _| unreachable!())));
}

struct Timed {
    name: &'static str,
    inner: Arc<dyn Consumer>,
    stopwatch: Stopwatch,
}

#[async_trait]
impl Consumer for Timed {
    async fn consume(&self, delivery: Delivery) -> anyhow::Result<()> {
        let started = Instant::now();
        let outcome = self.inner.consume(delivery).await;
        (self.stopwatch)(self.name, started.elapsed());
        outcome
    }
}
