//! Starts every function of the wiring table on the embedded services.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use axum::Router;
use axum::serve::ListenerExt;
use moratus_core::ids::Owner;
use moratus_core::time::Time;
use moratus_http::Origins;
use moratus_store::queues::setting_for;
use moratus_store::{Services, Settings, clock, links, with_attempt_timeout};
use moratus_sweep::Sweep;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_util::sync::DropGuard;
use tower_http::compression::CompressionLayer;
use url::{Position, Url};

use crate::DataDir;
use crate::browsers::Allowed;
use crate::embedded::{self, BUCKET, TABLE};
use crate::files;
use crate::inbox::{self, Inbox};
use crate::pump::{LONG_POLL, Pump};
use crate::tasks::Tasks;
use crate::wiring::{self, Function, Kind};

const MAX_SWEEP_PERIOD: Duration = Duration::from_secs(60);
/// Docker kills after ten seconds.
const TIME_FOR_WORK: Duration = Duration::from_secs(8);
/// Streams and long polls outlast this, and their clients come again.
const TIME_FOR_REQUESTS: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Config {
    /// Loopback, unless it is given.
    pub host: Option<IpAddr>,
    /// Zero picks a free one.
    pub port: u16,
    /// The only keys that will work, each with its owner's name.
    pub keys: Vec<(String, String)>,
    pub settings: Settings,
    /// Names that requests may have as their `Host`, beside the machine's own.
    pub hosts: Vec<String>,
    /// Where clients reach it, if that is not where it listens.
    pub public_url: Option<Url>,
}

/// Runs until it is dropped.
pub struct Deployment {
    pub address: SocketAddr,
    /// What links begin with. It has no final slash.
    pub base: String,
    /// Reaches the embedded services directly.
    pub aws: SdkConfig,
    /// The settings with the table, the bucket and every queue added.
    pub settings: Settings,
    /// Whose files those are that lie in no owner's folder of the inbox.
    first_owner: Owner,
    server: JoinHandle<io::Result<()>>,
    _stop: DropGuard,
    tasks: Tasks,
    data: DataDir,
}

impl Deployment {
    /// Takes files from the folder `inbox` of the data, which it gives, and links `outbox` beside it.
    pub fn watch_inbox(&self) -> Result<PathBuf> {
        let inbox = Inbox::open(
            self.data.path(),
            &self.first_owner,
            &self.aws,
            &self.settings,
        )?;
        let folder = inbox.folder.clone();
        self.tasks.spawn(inbox.watch());
        Ok(folder)
    }

    pub async fn start(
        data: DataDir,
        mut config: Config,
        functions: &[Function],
    ) -> Result<Deployment> {
        // Every invocation holds a few sockets, and the usual soft limit is 1,024.
        rlimit::increase_nofile_limit(u64::MAX).ok();
        clock::watch_for_sleep();
        let tasks = Tasks::default();
        let stop = tasks.until_dropped();
        let wanted = SocketAddr::new(
            config.host.unwrap_or(Ipv4Addr::LOCALHOST.into()),
            config.port,
        );
        let listener = TcpListener::bind(wanted).await;
        let listener = listener
            .with_context(|| format!("port {} of {} cannot be used", wanted.port(), wanted.ip()))?;
        let address = listener.local_addr()?;
        let base = config
            .public_url
            .take()
            .map_or_else(|| url_of(address), Ok)?;
        config
            .hosts
            .push(base[Position::BeforeHost..Position::AfterPort].to_owned());
        let base = base.as_str().trim_end_matches('/').to_owned();

        let (aws, s3) = embedded::start(&data, &tasks).await?;
        embedded::create_table(&aws).await?;
        config
            .settings
            .set(links::BASE_SETTING, format!("{base}{}", files::PATH));
        config.settings.set(links::SECRET_SETTING, data.link_key()?);
        config.settings.set("MORATUS_STACK", "");
        config.settings.set("MORATUS_TABLE", TABLE);
        config.settings.set("MORATUS_BUCKET", BUCKET);
        if config.settings.text("MORATUS_VAULT_KEY").is_none() {
            config.settings.set("MORATUS_VAULT_KEY", data.vault_key()?);
        }
        let admin = Services::new(&aws, &config.settings)?;
        let keys = config
            .keys
            .iter()
            .map(|(name, secret)| (Owner::of_key(name), secret.clone()));
        admin.store.replace_keys(&keys.collect::<Vec<_>>()).await?;

        let mut host = Host {
            sqs: aws_sdk_sqs::Client::new(&with_attempt_timeout(&aws, LONG_POLL * 2)),
            queues: HashMap::new(),
            aws,
            config,
            tasks,
        };
        host.create_queues(functions, admin.lease).await?;
        let allowed = Allowed {
            hosts: host.config.hosts.clone(),
            origins: Origins::from_settings(&host.config.settings)?,
        };
        let first_owner = Owner::of_key(host.config.keys.first().map_or("", |(name, _)| name));
        let routes = host.start_functions(functions, admin.lease).await?;
        let routes = inbox::erased_with_owners(routes, data.path(), &first_owner);
        // On AWS the gateway does this. Streams are left as they are.
        let routes = routes.layer(CompressionLayer::new());
        let routes = allowed.applied_to(routes).merge(files::routes(s3));
        let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
        let server =
            axum::serve(listener, routes).with_graceful_shutdown(host.tasks.clone().draining());
        Ok(Deployment {
            address,
            base,
            server: tokio::spawn(server.into_future()),
            settings: host.settings_with(wiring::queues()),
            aws: host.aws,
            first_owner,
            _stop: stop,
            tasks: host.tasks,
            data,
        })
    }

    /// Takes no more work, and gives what is under way a little time. The rest is in the log.
    pub async fn stop(self) {
        timeout(TIME_FOR_WORK, self.tasks.drain()).await.ok();
        timeout(TIME_FOR_REQUESTS, self.server).await.ok();
    }
}

fn url_of(mut address: SocketAddr) -> Result<Url, url::ParseError> {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}").parse()
}

struct Host {
    aws: SdkConfig,
    sqs: aws_sdk_sqs::Client,
    queues: HashMap<&'static str, String>,
    config: Config,
    tasks: Tasks,
}

impl Host {
    async fn create_queues(&mut self, functions: &[Function], lease: Duration) -> Result<()> {
        let dead_letters = embedded::create_dead_letter_queue(&self.sqs).await?;
        for function in functions {
            let (sqs, name) = (&self.sqs, function.name);
            let url = match function.kind {
                Kind::Routes(_) => continue,
                Kind::Sweep(_) => dead_letters.clone(),
                Kind::Queue { .. } => {
                    embedded::create_queue(sqs, name, visibility(function, lease)).await?
                }
            };
            self.queues.insert(name, url);
        }
        Ok(())
    }

    /// Nothing runs until every function has accepted its settings and old runs are resumed.
    async fn start_functions(&self, functions: &[Function], lease: Duration) -> Result<Router> {
        let (mut routes, mut pumps, mut sweeps) = (Router::new(), Vec::new(), Vec::new());
        for function in functions {
            let (aws, settings) = (&self.aws, self.settings_with(function.sends_to()));
            let pump = |consumer| Pump {
                sqs: self.sqs.clone(),
                queue_url: self.queues[function.name].clone(),
                consumer,
                timeout: Duration::from_secs(function.timeout_seconds),
                visibility: visibility(function, lease),
            };
            match &function.kind {
                Kind::Routes(build) => {
                    routes = routes.reset_fallback().merge(build(aws, &settings)?)
                }
                Kind::Queue {
                    build,
                    local_concurrency,
                } => pumps.push((pump(build(aws, &settings)?), *local_concurrency)),
                Kind::Sweep(build) => {
                    let sweep = Arc::new(build(aws, &settings)?);
                    pumps.push((pump(sweep.clone()), 4));
                    sweeps.push(sweep);
                }
            }
        }
        for sweep in sweeps {
            sweep.resume_all().await?;
            // No earlier worker or request is alive, so nothing that was deleted need wait for one.
            if let Err(error) = sweep.purge(Time(u64::MAX)).await {
                tracing::warn!(error = format!("{error:#}"), "a purge failed");
            }
            self.tasks
                .spawn(schedule(sweep, lease.min(MAX_SWEEP_PERIOD)));
        }
        for (pump, concurrency) in pumps {
            self.tasks.spawn(pump.run(concurrency, self.tasks.clone()));
        }
        Ok(routes)
    }

    /// A function is told only of the queues that its role on AWS may send to.
    fn settings_with(&self, queues: impl IntoIterator<Item = &'static str>) -> Settings {
        let mut settings = self.config.settings.clone();
        for name in queues {
            settings.set(setting_for(name), &self.queues[name]);
        }
        settings
    }
}

/// As on AWS, a run's message is hidden for its function's timeout, which its worker shortens.
/// The other readers do not, so a lease stands in here.
fn visibility(function: &Function, lease: Duration) -> Duration {
    match wiring::run_queues().any(|queue| queue == function.name) {
        true => Duration::from_secs(function.timeout_seconds),
        false => lease,
    }
}

async fn schedule(sweep: Arc<Sweep>, period: Duration) {
    loop {
        let sweep = sweep.clone();
        // A task of its own, as it is an invocation of its own: its death must not end the schedule.
        if let Ok(Err(error)) = tokio::spawn(async move { sweep.sweep(clock::now()).await }).await {
            tracing::warn!(error = format!("{error:#}"), "a sweep failed");
        }
        tokio::time::sleep(period).await;
    }
}
