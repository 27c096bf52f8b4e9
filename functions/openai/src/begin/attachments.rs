//! The files of a request, with those fetched that it gives by address.

use std::time::Duration;

use moratus_admission::{Attachment, MAX_ATTACHMENTS};
use moratus_egress::Limits;
use moratus_http::ApiError;
use tokio::time::Instant;

use super::Beginning;
use crate::error::invalid;
use crate::request::{Entry, FileSource, Transcript};

/// For all of one request's addresses together.
const FETCHING: Limits = Limits {
    time: Duration::from_secs(25),
    bytes: 20 << 20,
    redirects: 5,
};

impl Beginning<'_> {
    /// A client sends all of a chat's files every time. The oldest are left out if they are too many.
    pub(super) async fn attachments(
        &self,
        earlier: &[Entry],
        new: &[Entry],
    ) -> Result<Vec<Attachment>, ApiError> {
        let (earlier, new) = (Transcript::files(earlier), Transcript::files(new));
        let Some(room) = MAX_ATTACHMENTS.checked_sub(new.len()) else {
            let rule = format!("may have at most {MAX_ATTACHMENTS} new files");
            return Err(invalid(self.request.names.input, rule));
        };
        let files = [&earlier[earlier.len().saturating_sub(room)..], &new].concat();
        // A refused start counts nothing, so it would be a way to fetch without limit.
        if files
            .iter()
            .any(|it| matches!(it.source, FileSource::Url(_)))
        {
            self.api.admission.admit_write(self.owner()).await?;
        }
        let (mut attachments, mut left, began) = (Vec::new(), FETCHING, Instant::now());
        for file in files {
            let sent = |media_type: &str, bytes| Attachment::Sent {
                nth: file.nth,
                name: file.name(media_type),
                bytes,
            };
            attachments.push(match &file.source {
                FileSource::Id(id) => Attachment::Id(id.clone()),
                FileSource::Data { media_type, bytes } => sent(media_type, bytes.clone()),
                FileSource::Url(url) => {
                    left.time = FETCHING.time.saturating_sub(began.elapsed());
                    let fetched = self.api.web.get(url, left).await.map_err(|error| {
                        let why = error.to_string();
                        invalid(
                            &file.param,
                            format!("could not be fetched. {}", why.trim_end_matches('.')),
                        )
                    })?;
                    left.bytes -= fetched.body.len();
                    sent(&fetched.content_type.unwrap_or_default(), fetched.body)
                }
            });
        }
        Ok(attachments)
    }
}
