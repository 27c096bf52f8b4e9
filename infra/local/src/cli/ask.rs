//! `moratus ask`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use moratus_core::locale::Locale;
use moratus_store::Settings;
use serde_json::json;
use whatlang::{Detector, Lang};

use crate::client::{list, text};
use crate::follow::follow;
use crate::session::SessionArgs;
use crate::terminal::printable;

#[derive(Args)]
pub struct Ask {
    #[command(flatten)]
    session: SessionArgs,
    /// The language of the tool rows [default: that of the text]
    #[arg(long, value_parser = ["en", "tr"])]
    locale: Option<String>,
    /// A file to ask about. Repeat it for more
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// A Word or PowerPoint file to write documents in. Repeat it to give one of each
    #[arg(long, value_name = "FILE")]
    template: Vec<PathBuf>,
    /// Send out several researchers at once, and write a full report from their notes
    #[arg(long)]
    deep: bool,
    /// What to ask
    text: String,
}

impl Ask {
    pub async fn run(self, settings: Settings) -> Result<()> {
        ensure!(!self.text.trim().is_empty(), "the text to ask is empty");
        // Before a model is fetched, which takes minutes.
        for path in self.attach.iter().chain(&self.template) {
            ensure!(path.is_file(), "{} is not a file", path.display());
        }
        let (client, _deployment) = self.session.connect(settings, true).await?;
        let locale = self
            .locale
            .as_deref()
            .and_then(Locale::from_tag)
            .unwrap_or_else(|| language_of(&self.text));
        let mut request = json!({"input": self.text, "locale": locale});
        if self.deep {
            request["depth"] = json!("deep");
        }
        for (field, paths) in [("attachments", &self.attach), ("templates", &self.template)] {
            let mut ids = Vec::new();
            for path in paths {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let sending = async { client.attach(&name, std::fs::read(path)?).await };
                ids.push(
                    sending
                        .await
                        .with_context(|| format!("{} cannot be sent", path.display()))?,
                );
            }
            // An earlier release's server would refuse the field.
            if !ids.is_empty() {
                request[field] = ids.into();
            }
        }
        let started = client.post("runs", &request).await?;
        let path = format!("runs/{}", text(&started["id"]));
        let run = tokio::select! {
            followed = follow(&client, &path, locale) => followed?,
            _ = tokio::signal::ctrl_c() => client.post(&format!("{path}/cancel"), &json!({})).await?,
        };
        for source in list(&run["sources"]).filter(|source| source["cited"] == true) {
            let url = Some(text(&source["url"])).filter(|it| it.starts_with("http"));
            let line = format!(
                "[^{}] {} {}",
                source["source"],
                text(&source["title"]),
                url.unwrap_or_default()
            );
            println!("{}", printable(line.trim_end()));
        }
        for warning in list(&run["warnings"]) {
            println!("! {}", printable(text(&warning["user_message"])));
        }
        for file in list(&run["files"]) {
            self.session.save(&client, file, locale).await?;
        }
        match text(&run["status"]) {
            "completed" => Ok(()),
            "failed" => bail!("{}", text(&run["error"]["message"])),
            status => bail!("the run was {status}"),
        }
    }
}

fn language_of(text: &str) -> Locale {
    match Detector::with_allowlist(vec![Lang::Eng, Lang::Tur]).detect_lang(text) {
        Some(Lang::Tur) => Locale::Tr,
        _ => Locale::En,
    }
}
