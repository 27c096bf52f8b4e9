//! `moratus ask`.

use anyhow::{Result, bail, ensure};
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
    /// What to ask
    text: String,
}

impl Ask {
    pub async fn run(self, settings: Settings) -> Result<()> {
        ensure!(!self.text.trim().is_empty(), "the text to ask is empty");
        let (client, _deployment) = self.session.connect(settings, true).await?;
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
