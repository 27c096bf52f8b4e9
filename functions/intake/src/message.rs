//! A request as a message on the queue, or as the `detail` of an EventBridge event.

use moratus_admission::{BatchRequest, Source};
use moratus_core::file_name::file_name;
use moratus_core::ids::Owner;
use moratus_core::problem::Code;
use moratus_http::{ApiError, take_fields};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Arrival, Intake, no_owner, owner_named};

#[derive(Deserialize)]
struct Envelope {
    /// A key of the bucket.
    file: Option<String>,
    idempotency_key: Option<String>,
}

impl Intake {
    pub(crate) async fn message_arrival(
        &self,
        mut json: Map<String, Value>,
        message_id: &str,
    ) -> Arrival {
        let mut id = message_id.to_owned();
        let is_event = json.contains_key("detail-type");
        if is_event {
            let mut event = Value::from(json);
            id = event["id"].as_str().map_or(id, str::to_owned);
            json = serde_json::from_value(event["detail"].take()).unwrap_or_default();
        }
        let owner = json.shift_remove("owner");
        let owner = owner.as_ref().and_then(Value::as_str).and_then(owner_named);
        let name = ["idempotency_key", "name"]
            .iter()
            .find_map(|field| json.get(*field)?.as_str());
        let name = file_name(name.unwrap_or(&id), "")
            .trim_end_matches('.')
            .to_owned();
        let is_listed = |owner: &Owner| self.event_owners.contains(owner);
        let (owner, request) = match owner {
            Some(owner) if is_event && !is_listed(&owner) => {
                let message = "An event may name only an owner that is in MORATUS_EVENT_OWNERS.";
                (None, Err(ApiError::new(Code::Forbidden, message)))
            }
            owner => (owner.clone(), self.request(owner.as_ref(), json, &id).await),
        };
        Arrival {
            owner,
            name,
            is_upload: false,
            request,
        }
    }

    async fn request(
        &self,
        owner: Option<&Owner>,
        mut json: Map<String, Value>,
        id: &str,
    ) -> Result<BatchRequest, ApiError> {
        let folder = format!("lists/{}/", owner.ok_or_else(no_owner)?.folder());
        let envelope: Envelope = take_fields(&mut json, &["file", "idempotency_key"])?;
        let source = match envelope.file {
            None => Source::Listed,
            Some(key) => {
                let missing = || {
                    ApiError::invalid(format!(
                        "`file` must be the key of an object under {folder}."
                    ))
                };
                if !key.starts_with(&folder) || key.split('/').any(|part| part == "..") {
                    return Err(missing());
                }
                let bytes = self.fetch(&key).await?.ok_or_else(missing)?;
                let name = key.rsplit('/').next().unwrap_or_default().to_owned();
                Source::File { name, bytes }
            }
        };
        let key = envelope
            .idempotency_key
            .unwrap_or_else(|| json!(["message", id]).to_string());
        Ok(BatchRequest {
            json,
            source,
            key: Some(key),
            locale: None,
        })
    }
}
