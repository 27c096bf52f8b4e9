//! `moratus ask`.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use moratus::{BuiltIn, Config, Deployment};
use moratus_core::locale::Locale;
use moratus_runtime::Settings;
use serde_json::{Value, json};
use url::Url;
use whatlang::{Detector, Lang};

use crate::client::Client;
use crate::follow::follow;
use crate::terminal::printable;
use crate::{DataArg, OWN_NAME};

#[derive(Args)]
pub struct Ask {
    /// A running deployment, with its key in MORATUS_API_KEY [default: start one]
    #[arg(long, value_name = "URL")]
    server: Option<Url>,
    #[command(flatten)]
    data: DataArg,
    /// Where to save the files
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// The language of the tool rows [default: that of the text]
    #[arg(long, value_parser = ["en", "tr"])]
    locale: Option<String>,
    /// What to ask
    text: String,
}

impl Ask {
    pub async fn run(self, settings: Settings) -> Result<()> {
        ensure!(!self.text.trim().is_empty(), "the text to ask is empty");
        let created = fs::create_dir_all(&self.out);
        created.with_context(|| format!("the folder {} cannot be made", self.out.display()))?;
        let (client, _deployment) = self.connect(settings).await?;
        let locale = self
            .locale
            .as_deref()
            .and_then(Locale::from_tag)
            .unwrap_or_else(|| language_of(&self.text));
        let started = client
            .post("runs", &json!({"input": self.text, "locale": locale}))
            .await?;
        let path = format!("runs/{}", text(&started["id"]));
        let run = tokio::select! {
            followed = follow(&client, &path, locale) => followed?,
            _ = tokio::signal::ctrl_c() => client.post(&format!("{path}/cancel"), &json!({})).await?,
        };
        for source in list(&run["sources"]).filter(|source| source["cited"] == true) {
            let line = format!(
                "[^{}] {} {}",
                source["source"],
                text(&source["title"]),
                text(&source["url"])
            );
            println!("{}", printable(&line));
        }
        for file in list(&run["files"]) {
            let link = client.get(&format!("files/{}", text(&file["id"]))).await?;
            let (saved, mut file) = create(&self.out, text(&file["name"]))?;
            if let Err(error) = client.download(text(&link["url"]), &mut file).await {
                fs::remove_file(&saved).ok();
                bail!("{} was not saved: {error}", saved.display());
            }
            println!(
                "{} {}",
                locale.pick("Saved:", "Kaydedildi:"),
                saved.display()
            );
        }
        match text(&run["status"]) {
            "completed" => Ok(()),
            "failed" => bail!("{}", text(&run["error"]["message"])),
            status => bail!("the run was {status}"),
        }
    }

    async fn connect(&self, mut settings: Settings) -> Result<(Client, Option<Deployment>)> {
        if let Some(server) = &self.server {
            let key = settings
                .key("MORATUS_API_KEY")?
                .context("--server needs a key in MORATUS_API_KEY")?;
            return Ok((Client::new(server.clone(), key)?, None));
        }
        let built_in = BuiltIn::start(&mut settings).await?;
        let data = self.data.open()?;
        let key = data.own_key()?;
        let config = Config {
            keys: vec![(OWN_NAME.to_owned(), key.clone())],
            settings,
            ..Config::default()
        };
        let deployment = Deployment::start(data, config).await?;
        // After the start, so that a bad setting is reported before a long download.
        if let Some(BuiltIn { model, notice }) = built_in {
            notice.inspect(|notice| eprintln!("{notice}"));
            model.prepare().await?;
        }
        let server = format!("http://{}", deployment.address).parse()?;
        Ok((Client::new(server, key)?, Some(deployment)))
    }
}

fn language_of(text: &str) -> Locale {
    match Detector::with_allowlist(vec![Lang::Eng, Lang::Tur]).detect_lang(text) {
        Some(Lang::Tur) => Locale::Tr,
        _ => Locale::En,
    }
}

/// Never overwrites: a name that is taken gets a number.
fn create(folder: &Path, name: &str) -> Result<(PathBuf, File)> {
    let name = sanitize_filename::sanitize(name);
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut path, mut copy) = (folder.join(&name), 1);
    loop {
        match File::create_new(&path) {
            Ok(file) => return Ok((path, file)),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
            Err(error) => bail!("{} cannot be written: {error}", path.display()),
        }
        path = folder.join(format!("{stem} ({copy}){extension}"));
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
