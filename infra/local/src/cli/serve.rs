//! `moratus serve`.

use std::net::IpAddr;

use anyhow::{Context, Result, ensure};
use axum::http::uri::Authority;
use clap::Args;
use moratus::{BuiltIn, Config, Deployment, wiring};
use moratus_http::{ORIGINS_SETTING, Origins};
use moratus_store::Settings;
use url::Url;

use crate::keys::owner_name;
use crate::{DataArg, OWN_NAME};

const MIN_SECRET_CHARS: usize = 16;

#[derive(Args)]
pub struct Serve {
    /// The address to listen on; 0.0.0.0 is every one
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// Where clients reach it, as behind a proxy. Every link begins with this
    #[arg(long, value_name = "URL", value_parser = base_url)]
    public_url: Option<Url>,
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    #[command(flatten)]
    data: DataArg,
    /// An API key and its owner; may be repeated, or listed in MORATUS_KEYS [default: one is made and kept]
    #[arg(long = "key", value_name = "OWNER=SECRET")]
    keys: Vec<String>,
    /// Also answer to this name, as behind a proxy; may be repeated
    #[arg(long = "allow-host", value_name = "NAME")]
    hosts: Vec<Authority>,
    /// Let pages of this origin call the API; may be repeated
    #[arg(long = "allow-origin", value_name = "ORIGIN")]
    origins: Vec<String>,
}

impl Serve {
    pub async fn run(self, mut settings: Settings) -> Result<()> {
        let given = self.keys.iter().map(String::as_str);
        let mut keys = read_keys(given.chain(settings.list("MORATUS_KEYS")))?;
        let data = self.data.open()?;
        let own_key = keys.is_empty().then(|| data.own_key()).transpose()?;
        keys.extend(own_key.clone().map(|secret| (OWN_NAME.to_owned(), secret)));
        let origins = settings.list(ORIGINS_SETTING).map(str::to_owned);
        let origins = Vec::from_iter(origins.chain(self.origins));
        settings.set(ORIGINS_SETTING, origins.join(","));
        Origins::from_settings(&settings).context("an --allow-origin or its setting is wrong")?;
        let built_in = BuiltIn::start(&mut settings).await?;
        let config = Config {
            host: Some(self.host),
            port: self.port,
            public_url: self.public_url,
            keys,
            settings,
            hosts: self.hosts.iter().map(Authority::to_string).collect(),
        };
        let terminated = terminated()?;
        let deployment = Deployment::start(data, config, &wiring::functions()).await?;
        deployment.watch_inbox()?;
        let Deployment { address, base, .. } = &deployment;
        let key_lines =
            own_key.map(|key| format!("API key: {key}\nChat page: {base}/#key={key}\n"));
        // One write, so that a script which waits for the first line finds the key too.
        let ready = format!(
            "listening on http://{address}\n{}",
            key_lines.unwrap_or_default()
        );
        print!("{ready}");
        if let Some(notice) = built_in.and_then(|built_in| built_in.notice) {
            eprintln!("{notice}");
        }
        tokio::select! {
            interrupted = tokio::signal::ctrl_c() => interrupted?,
            () = terminated => {}
        }
        eprintln!("Stopping. Press Ctrl-C to stop at once.");
        tokio::select! {
            interrupted = tokio::signal::ctrl_c() => interrupted?,
            () = deployment.stop() => {}
        }
        Ok(())
    }
}

/// It listens from this call on, so a signal during the start is not missed.
#[cfg(unix)]
fn terminated() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut signals = signal(SignalKind::terminate())?;
    Ok(async move { signals.recv().await.unwrap_or_default() })
}

#[cfg(not(unix))]
fn terminated() -> Result<impl Future<Output = ()>> {
    Ok(std::future::pending())
}

fn address(text: &str) -> Result<IpAddr> {
    let text = text.replace("localhost", "127.0.0.1");
    let address = text.trim_matches(['[', ']']).parse();
    address.context("it must be an IP address; give a name as --public-url")
}

fn base_url(text: &str) -> Result<Url> {
    let is_plain = |url: &Url| {
        let has_more = url.query().or(url.fragment()).is_some() || url.authority().contains('@');
        matches!(url.scheme(), "http" | "https") && !has_more
    };
    let url = Url::parse(text).ok().filter(is_plain);
    url.context("it must be an address such as https://chat.example.org")
}

/// Not left to clap, whose error would print the secret.
fn read_keys<'a>(arguments: impl Iterator<Item = &'a str>) -> Result<Vec<(String, String)>> {
    let mut keys: Vec<(String, String)> = Vec::new();
    for argument in arguments {
        let pair = argument
            .split_once('=')
            .filter(|(owner, _)| owner_name(owner).is_ok());
        let (owner, secret) =
            pair.context("--key must be OWNER=SECRET, and so must each part of MORATUS_KEYS")?;
        ensure!(
            secret.len() >= MIN_SECRET_CHARS && secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "the secret of a --key, or in MORATUS_KEYS, must be {MIN_SECRET_CHARS} or more visible ASCII characters"
        );
        let is_shared = keys
            .iter()
            .any(|(other, known)| known == secret && other != owner);
        ensure!(
            !is_shared,
            "two owners cannot have the same --key secret, or the same in MORATUS_KEYS"
        );
        keys.push((owner.to_owned(), secret.to_owned()));
    }
    Ok(keys)
}
