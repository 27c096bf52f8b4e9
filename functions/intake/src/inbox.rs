//! A file put at `inbox/OWNER/…`, of which S3 tells through EventBridge.

use anyhow::Result;
use moratus_admission::{BatchRequest, Source};
use moratus_core::file_name::file_name;
use moratus_http::{ApiError, object};
use serde_json::{Map, Value, json};

use crate::{Arrival, Intake, owner_named};

const OPTIONS: &str = "options.json";

/// Whether a file of this name is a list to run, and not options or what programs leave about.
pub fn is_list(name: &str) -> bool {
    let name = name.to_lowercase();
    let others = [
        OPTIONS,
        ".tmp",
        ".part",
        ".crdownload",
        "~",
        "thumbs.db",
        "desktop.ini",
    ];
    !(name.is_empty()
        || name.starts_with(['.', '~'])
        || others.iter().any(|end| name.ends_with(end)))
}

impl Intake {
    /// `None` for what is no list, and for a file that has been removed since.
    pub(crate) async fn file_arrival(&self, event: &Value) -> Result<Option<Arrival>> {
        let told = &event["detail"]["object"];
        let Some(key) = self
            .existing(told["key"].as_str().unwrap_or_default())
            .await?
        else {
            return Ok(None);
        };
        let (folder, name) = key.rsplit_once('/').unwrap_or_default();
        if !key.starts_with("inbox/") || !is_list(name) {
            return Ok(None);
        }
        let request = async {
            let gone = || ApiError::invalid("The file was removed before it could be read.");
            let bytes = self.fetch(&key).await?.ok_or_else(gone)?;
            Ok(BatchRequest {
                json: self
                    .options([format!("{key}.{OPTIONS}"), format!("{folder}/{OPTIONS}")])
                    .await?,
                source: Source::File {
                    name: name.to_owned(),
                    bytes,
                },
                // The same for each delivery of one upload, and new for the next.
                key: Some(
                    json!([
                        "file",
                        key,
                        told["sequencer"],
                        told["etag"],
                        told["version-id"]
                    ])
                    .to_string(),
                ),
                locale: None,
            })
        };
        Ok(Some(Arrival {
            owner: folder.split('/').nth(1).and_then(owner_named),
            name: file_name(name, "").trim_end_matches('.').to_owned(),
            is_upload: true,
            request: request.await,
        }))
    }

    /// S3's own notifications encode a key as a form does, and EventBridge's may.
    async fn existing(&self, key: &str) -> Result<Option<String>> {
        let form = format!("key={}", key.replace('&', "%26"));
        let decoded = url::form_urlencoded::parse(form.as_bytes()).map(|(_, key)| key.into_owned());
        for key in Vec::from_iter([key.to_owned()].into_iter().chain(decoded)) {
            if self.services.bucket.size_of(&key).await?.is_some() {
                return Ok(Some(key));
            }
        }
        Ok(None)
    }

    async fn options(&self, keys: [String; 2]) -> Result<Map<String, Value>, ApiError> {
        for key in keys {
            if let Some(bytes) = self.fetch(&key).await? {
                return object(&bytes, &key);
            }
        }
        Ok(Map::new())
    }
}
