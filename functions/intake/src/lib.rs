//! The ways into a batch other than HTTP: a file in the inbox, a message, an event and a schedule.
//! All arrive on one queue. What is refused leaves its error in the outbox.

mod inbox;
mod message;
mod schedules;

use std::sync::Arc;

use anyhow::{Result, anyhow};
use async_trait::async_trait;
use bytes::Bytes;
use moratus_admission::{Admission, BatchRequest, BatchStart, MAX_LIST_BYTES};
use moratus_core::ids::Owner;
use moratus_core::locale::Locale;
use moratus_core::message::Message;
use moratus_core::problem::Code;
use moratus_http::ApiError;
use moratus_store::metrics::{self, Metric};
use moratus_store::{Services, Settings, clock};
use moratus_worker::{Consumer, Delivery};
use serde_json::{Value, json};

pub use inbox::is_list;

const NO_OWNER: &str = "_unknown";

pub fn consumer(services: Services, settings: &Settings) -> Result<Arc<dyn Consumer>> {
    let admission = Admission::new(&services, settings)?;
    Ok(Arc::new(Intake {
        services,
        admission,
        event_owners: settings
            .list("MORATUS_EVENT_OWNERS")
            .map(Owner::of_key)
            .collect(),
    }))
}

struct Intake {
    services: Services,
    admission: Admission,
    /// Much of an account may put events on its bus, so an event may name only these.
    event_owners: Vec<Owner>,
}

/// A request, as far as it could be read.
struct Arrival {
    owner: Option<Owner>,
    /// What its sender knows it by, which names its reply in the outbox.
    name: String,
    is_upload: bool,
    request: Result<BatchRequest, ApiError>,
}

#[async_trait]
impl Consumer for Intake {
    async fn consume(&self, delivery: Delivery) -> Result<()> {
        if let Ok(Message::Schedules(owner)) = serde_json::from_str(&delivery.body) {
            return self.fire_schedules(&owner).await;
        }
        let arrival = match moratus_http::object(delivery.body.as_bytes(), "The message") {
            Ok(json) if json.get("source").is_some_and(|it| it == "aws.s3") => {
                self.file_arrival(&json.into()).await?
            }
            Ok(json) => Some(self.message_arrival(json, &delivery.id).await),
            Err(refusal) => Some(Arrival {
                owner: None,
                name: delivery.id,
                is_upload: false,
                request: Err(refusal),
            }),
        };
        match arrival {
            Some(arrival) => self.answer(arrival).await,
            None => Ok(()),
        }
    }
}

impl Intake {
    async fn answer(
        &self,
        Arrival {
            owner,
            name,
            is_upload,
            request,
        }: Arrival,
    ) -> Result<()> {
        let begun = match (&owner, request) {
            (Some(owner), Ok(request)) => {
                self.admission
                    .begin_batch(owner, request, async { Ok(()) })
                    .await
            }
            (None, Ok(_)) => Err(no_owner()),
            (_, Err(refusal)) => Err(refusal),
        };
        let folder = owner.map_or_else(|| NO_OWNER.to_owned(), |owner| owner.folder());
        let key = |ending: &str| format!("outbox/{folder}/{name}.{ending}.json");
        let (ending, reply): (_, Value) = match begun {
            Ok(BatchStart::Batch(batch)) => (
                "started",
                json!({"id": batch.id.to_string(), "results": batch.outbox()}),
            ),
            Ok(BatchStart::DryRun(preview)) => ("dry-run", json!(preview)),
            // A repeat of an upload's event, after the file or its options have changed again.
            Err(error) if is_upload && error.problem().code == Code::IdempotencyConflict => {
                return Ok(());
            }
            Err(error) if error.problem().code == Code::Unavailable => {
                return Err(anyhow!("storage failed"));
            }
            Err(refusal) => {
                tracing::warn!(code = ?refusal.problem().code, "a batch was refused");
                metrics::record(&[Metric::Count("BatchesRefused", 1)]);
                (
                    "error",
                    json!({"error": refusal.problem().clone().for_user(Locale::En), "at": clock::now().to_string()}),
                )
            }
        };
        let bucket = &self.services.bucket;
        // An earlier try's error would mislead.
        if ending != "error" && bucket.size_of(&key("error")).await?.is_some() {
            bucket.delete(vec![key("error")]).await?;
        }
        bucket
            .put_at(&key(ending), format!("{reply:#}\n").into())
            .await
    }

    /// `None` if there is no such object.
    async fn fetch(&self, key: &str) -> Result<Option<Bytes>, ApiError> {
        let bucket = &self.services.bucket;
        match bucket.size_of(key).await? {
            None => Ok(None),
            Some(..=MAX_LIST_BYTES) => {
                let body = bucket.stream(key).await?.collect().await;
                Ok(Some(body.map_err(anyhow::Error::from)?.into_bytes()))
            }
            Some(_) => {
                let message = format!("A file may be at most {} MB.", MAX_LIST_BYTES >> 20);
                Err(ApiError::new(Code::TooLarge, message))
            }
        }
    }
}

fn owner_named(name: &str) -> Option<Owner> {
    Owner::is_folder_name(name).then(|| Owner::of_key(name))
}

fn no_owner() -> ApiError {
    ApiError::invalid(
        "The owner must be given, as the folder in `inbox/OWNER/` or as `owner`. It is the name of an API key's owner, in letters, digits and `_.@-`.",
    )
}
