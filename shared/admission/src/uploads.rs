//! Making and deleting an upload.

use std::time::Duration;

use bytes::Bytes;
use moratus_core::file_name::upload_name;
use moratus_core::ids::{ChatId, Owner, UploadId};
use moratus_core::json::digest;
use moratus_core::output::File;
use moratus_core::problem::{Code, Problem, Reason};
use moratus_http::ApiError;
use moratus_store::random;
use moratus_store::uploads::{Begun, Upload};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{Admission, key_conflict};

pub struct NewUpload {
    pub name: String,
    pub size: u64,
    /// Unless they will come by a link.
    pub bytes: Option<Bytes>,
    pub purpose: Option<String>,
    pub idempotency_key: Option<String>,
}

pub(crate) fn described(id: String, name: &str, size: u64) -> File {
    let name = upload_name(name);
    File {
        id,
        media_type: mime_guess::from_path(&name)
            .first_or_octet_stream()
            .to_string(),
        name,
        size,
        ..File::default()
    }
}

impl Admission {
    pub async fn upload(&self, owner: &Owner, new: NewUpload) -> Result<Upload, ApiError> {
        let id = UploadId(match new.idempotency_key {
            Some(key) => ChatId::derived(owner, &json!(["upload", owner, key])),
            None => random::chat_id(owner),
        });
        let content = new.bytes.as_ref().map(|it| hex::encode(Sha256::digest(it)));
        let file = described(id.to_string(), &new.name, new.size);
        let mut upload = Upload::new(id, file, digest(&json!([new.name, new.size, content])));
        upload.purpose = new.purpose;
        self.admit_write(owner).await?;
        let (upload, store) = (
            self.begin_upload(owner, upload).await?,
            &self.services.store,
        );
        let upload = match (&upload.key, new.bytes) {
            (Some(_), _) => Some(upload),
            (None, Some(bytes)) => store.fill_upload(&upload.id, bytes).await?,
            (None, None) => store.keep_upload_open(&upload.id).await?,
        };
        upload.ok_or_else(|| ApiError::not_found("file"))
    }

    /// Gives the upload that an earlier try of this request began, if there is one.
    async fn begin_upload(&self, owner: &Owner, new: Upload) -> Result<Upload, ApiError> {
        let (store, most) = (
            &self.services.store,
            self.allowance.of(owner).max_upload_bytes,
        );
        match store.begin_upload(&new, most).await? {
            Begun::Yes => Ok(new),
            Begun::Taken => match store.upload(&new.id).await? {
                Some(first) if first.request_digest == new.request_digest => Ok(first),
                Some(_) => Err(key_conflict()),
                None => Err(ApiError::not_found("file")),
            },
            Begun::NoRoom => {
                let message = format!(
                    "At most {} MB of uploads may be kept. Delete some first.",
                    most >> 20
                );
                let problem =
                    Problem::new(Code::QuotaExceeded, message).because(Reason::StorageFull);
                // Uploads that never got their bytes give their room back by themselves.
                Err(ApiError::from(problem).retry_after(Duration::from_secs(60 * 60)))
            }
        }
    }

    pub async fn delete_upload(&self, owner: &Owner, id: &str) -> Result<(), ApiError> {
        let store = &self.services.store;
        let Some(id) = UploadId::parse(owner, id) else {
            store.file(owner, id).await??;
            return Err(ApiError::invalid(
                "Only an upload can be deleted. A file that was made goes with its chat.",
            ));
        };
        store
            .upload(&id)
            .await?
            .ok_or_else(|| ApiError::not_found("file"))?;
        self.admit_write(owner).await?;
        Ok(store.delete_upload(&id).await?)
    }
}
