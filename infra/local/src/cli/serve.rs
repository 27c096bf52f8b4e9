//! `moratus serve`.

use anyhow::{Context, Result, ensure};
use axum::http::uri::Authority;
use clap::Args;
use moratus::{BuiltIn, Config, Deployment, wiring};
use moratus_http::{ORIGINS_SETTING, Origins};
use moratus_store::Settings;

use crate::keys::owner_name;
use crate::{DataArg, OWN_NAME};

const MIN_SECRET_CHARS: usize = 16;

#[derive(Args)]
pub struct Serve {
    /// The port to listen on; 0 picks a free one
    #[arg(long, value_name = "N", default_value_t = 8080)]
    port: u16,
    #[command(flatten)]
    data: DataArg,
    /// An API key and its owner; may be repeated [default: one is made and kept]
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
        let mut keys = read_keys(&self.keys)?;
        let data = self.data.open()?;
        let own_key = keys.is_empty().then(|| data.own_key()).transpose()?;
        keys.extend(own_key.clone().map(|secret| (OWN_NAME.to_owned(), secret)));
        let origins = settings.list(ORIGINS_SETTING).map(str::to_owned);
        let origins = Vec::from_iter(origins.chain(self.origins));
        settings.set(ORIGINS_SETTING, origins.join(","));
        Origins::from_settings(&settings).context("an --allow-origin or its setting is wrong")?;
        let built_in = BuiltIn::start(&mut settings).await?;
        let config = Config {
            port: self.port,
            keys,
            settings,
            hosts: self.hosts.iter().map(Authority::to_string).collect(),
        };
        let deployment = Deployment::start(data, config, &wiring::functions()).await?;
        deployment.watch_inbox()?;
        let base = format!("http://{}", deployment.address);
        let key_lines =
            own_key.map(|key| format!("API key: {key}\nChat page: {base}/#key={key}\n"));
        // One write, since a script may close the pipe after the first line.
        let ready = format!("listening on {base}\n{}", key_lines.unwrap_or_default());
        print!("{ready}");
        if let Some(notice) = built_in.and_then(|built_in| built_in.notice) {
            eprintln!("{notice}");
        }
        Ok(tokio::signal::ctrl_c().await?)
    }
}

/// Not left to clap, whose error would print the secret.
fn read_keys(arguments: &[String]) -> Result<Vec<(String, String)>> {
    let mut keys: Vec<(String, String)> = Vec::new();
    for argument in arguments {
        let pair = argument
            .split_once('=')
            .filter(|(owner, _)| owner_name(owner).is_ok());
        let (owner, secret) = pair.context("--key must be OWNER=SECRET")?;
        ensure!(
            secret.len() >= MIN_SECRET_CHARS && secret.bytes().all(|byte| byte.is_ascii_graphic()),
            "the secret of a --key must be {MIN_SECRET_CHARS} or more visible ASCII characters"
        );
        let is_shared = keys
            .iter()
            .any(|(other, known)| known == secret && other != owner);
        ensure!(!is_shared, "two owners cannot have the same --key secret");
        keys.push((owner.to_owned(), secret.to_owned()));
    }
    Ok(keys)
}
