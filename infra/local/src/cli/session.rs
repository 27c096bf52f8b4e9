//! What `ask` and `batch` share: a deployment to talk to, and a folder for what it makes.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use moratus::{BuiltIn, Config, Deployment, wiring};
use moratus_core::locale::Locale;
use moratus_store::Settings;
use serde_json::Value;
use url::Url;

use crate::client::{Client, text};
use crate::{DataArg, OWN_NAME};

#[derive(Args)]
pub struct SessionArgs {
    /// A running deployment, with its key in MORATUS_API_KEY [default: start one]
    #[arg(long, value_name = "URL")]
    server: Option<Url>,
    #[command(flatten)]
    data: DataArg,
    /// Where to save the files
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

impl SessionArgs {
    pub async fn connect(
        &self,
        mut settings: Settings,
        needs_model: bool,
    ) -> Result<(Client, Option<Deployment>)> {
        let created = fs::create_dir_all(&self.out);
        created.with_context(|| format!("the folder {} cannot be made", self.out.display()))?;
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
        let deployment = Deployment::start(data, config, &wiring::functions()).await?;
        // After the start, so that a bad setting is reported before a long download.
        if let Some(BuiltIn { model, notice }) = built_in.filter(|_| needs_model) {
            notice.inspect(|notice| eprintln!("{notice}"));
            model.prepare().await?;
        }
        let server = format!("http://{}", deployment.address).parse()?;
        Ok((Client::new(server, key)?, Some(deployment)))
    }

    pub async fn save(&self, client: &Client, file: &Value, locale: Locale) -> Result<PathBuf> {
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
        Ok(saved)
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
