//! Keys that are given by reference to Secrets Manager, where they may be rotated at any time.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use moratus_core::decide::Failure;
use moratus_core::problem::Code;
use moratus_core::time::Time;
use moratus_store::{Settings, clock};
use tokio::sync::Mutex;

/// `MORATUS_MODEL_KEY_SECRET` names the secret that holds `MORATUS_MODEL_KEY`.
const SECRET_SUFFIX: &str = "_SECRET";
const FRESH_FOR: Duration = Duration::from_secs(5 * 60);

/// Set only on Lambda.
static WATCHED: OnceLock<Watched> = OnceLock::new();

struct Watched {
    aws: SdkConfig,
    latest: Mutex<(Settings, Time)>,
}

/// Each setting that names a secret, without its suffix, and that secret.
pub fn references(settings: &Settings) -> impl Iterator<Item = (&str, &str)> {
    let names = settings.names();
    names.filter_map(|name| name.strip_suffix(SECRET_SUFFIX).zip(settings.text(name)))
}

/// The same settings, with the text of each secret that they name.
pub async fn read(aws: &SdkConfig, settings: &Settings) -> Result<Settings> {
    let mut whole = settings.clone();
    for (key, id) in references(settings) {
        let request = aws_sdk_secretsmanager::Client::new(aws).get_secret_value();
        let secret = request.secret_id(id).send().await;
        let secret = secret.map_err(aws_sdk_secretsmanager::Error::from);
        let secret = secret.with_context(|| {
            format!("the secret that {key}{SECRET_SUFFIX} names cannot be read")
        })?;
        let text = secret.secret_string;
        let text = text.with_context(|| format!("{key}{SECRET_SUFFIX} names no text secret"))?;
        whole.set(key, text);
    }
    Ok(whole)
}

pub(crate) fn watch(aws: SdkConfig, settings: Settings) {
    let latest = Mutex::new((settings, clock::now()));
    WATCHED.get_or_init(|| Watched { aws, latest });
}

pub(crate) async fn latest() -> Option<Settings> {
    let watched = WATCHED.get()?;
    watched.refresh(FRESH_FOR).await;
    Some(watched.latest.lock().await.0.clone())
}

/// Work whose key was refused comes again if there is a new key, which the next invocation has.
pub(crate) async fn unless_rotated(failure: Failure) -> Failure {
    let (Some(watched), Failure::Final(problem)) = (WATCHED.get(), &failure) else {
        return failure;
    };
    let blames_key = match problem.code {
        Code::ModelUnauthorized | Code::AppUnauthorized => true,
        Code::ProviderError => {
            let latest = watched.latest.lock().await;
            references(&latest.0).any(|(key, _)| problem.message.contains(key))
        }
        _ => false,
    };
    if !blames_key || !watched.refresh(Duration::ZERO).await {
        return failure;
    }
    Failure::Busy {
        problem: problem.clone(),
        retry_after: Duration::ZERO,
        // Every other warm process may have to find out in the same way.
        patience: FRESH_FOR,
    }
}

impl Watched {
    /// Whether a secret has changed. While Secrets Manager is down, the old ones serve.
    async fn refresh(&self, if_older_than: Duration) -> bool {
        let (settings, read_at) = &mut *self.latest.lock().await;
        if clock::now().since(*read_at) < if_older_than {
            return false;
        }
        *read_at = clock::now();
        match read(&self.aws, settings).await {
            Ok(new) => std::mem::replace(settings, new) != *settings,
            Err(error) => {
                tracing::warn!(error = format!("{error:#}"), "the secrets were not renewed");
                false
            }
        }
    }
}
