//! Puts the built-in model behind the `chat` provider, where no other model is set.

use std::sync::Arc;

use anyhow::{Context, Result};
use directories::ProjectDirs;
use moratus_local_model::{DEFAULT_MODELS, Hub, Library, LocalModel};
use moratus_store::{Settings, random};
use moratus_turn::NamedModel;

/// Every token of a prompt takes time on a CPU, so the window is small whatever the model allows.
const DEFAULT_CONTEXT: u64 = 10_240;
/// A small model can go round in circles, at half a minute a step.
const DEFAULT_MAX_STEPS: &str = "10";

pub struct BuiltIn {
    pub model: Arc<LocalModel>,
    /// What is in use and what would be better, for a user who has set no model.
    pub notice: Option<String>,
}

impl BuiltIn {
    /// `None` if the settings name another provider. Nothing is downloaded yet.
    pub async fn start(settings: &mut Settings) -> Result<Option<BuiltIn>> {
        let default = NamedModel::all(settings)?.swap_remove(0).settings;
        if default.text("MORATUS_MODEL") != settings.text("MORATUS_MODEL") {
            return Ok(None);
        }
        let names = match settings
            .text("MORATUS_MODEL")
            .map(|model| model.strip_prefix("local/"))
        {
            None => DEFAULT_MODELS.map(str::to_owned).to_vec(),
            Some(Some(name)) if !name.is_empty() => vec![name.to_owned()],
            Some(_) => return Ok(None),
        };
        let context = settings.number("MORATUS_MODEL_CONTEXT", DEFAULT_CONTEXT, 1024..=131_072)?;
        let folders = ProjectDirs::from("", "", "moratus");
        let folders = folders
            .context("you have no cache folder for the model: set HOME, or MORATUS_MODEL")?;
        let library = Library {
            folder: folders.cache_dir().join("models"),
            hub: Hub::from_environment(),
        };
        let name = library.present(&names).unwrap_or(&names[0]).clone();
        let notice = settings
            .text("MORATUS_MODEL")
            .is_none()
            .then(|| notice(&name, settings));
        let model = LocalModel::new(library, names, context as usize);
        settings.set("MORATUS_MODEL", format!("local/{name}"));
        settings.set("MORATUS_MODEL_URL", model.serve(&random::secret()).await?);
        settings.set("MORATUS_MODEL_CONTEXT", context.to_string());
        // It writes one reply at a time. Its limits must not hold back other models.
        for (limit, value) in [
            ("MORATUS_MAX_BATCH_CONCURRENCY", "1"),
            ("MORATUS_MAX_STEPS", DEFAULT_MAX_STEPS),
        ] {
            if settings.text(limit).is_none() && settings.text("MORATUS_MODELS").is_none() {
                settings.set(limit, value);
            }
        }
        Ok(Some(BuiltIn { model, notice }))
    }
}

fn notice(name: &str, settings: &Settings) -> String {
    let (search, search_settings) = match settings.text("MORATUS_SEARCH") {
        None | Some("wikipedia") => (
            ", and searching Wikipedia only",
            ", and MORATUS_SEARCH and MORATUS_SEARCH_KEY",
        ),
        Some(_) => ("", ""),
    };
    format!(
        "Using a small model on this machine ({name}){search}. \
         Its first use downloads 8 GB and takes up to 9 GB of memory.\n\
         For better and faster results set MORATUS_MODEL and MORATUS_MODEL_KEY{search_settings}."
    )
}
