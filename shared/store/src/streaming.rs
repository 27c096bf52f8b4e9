//! Streams a file into the bucket, holding one part of it at a time.

use anyhow::Context;
use aws_sdk_s3::types::{CompletedMultipartUpload, CompletedPart};
use bytes::{Bytes, BytesMut};
use futures::{Stream, StreamExt, TryStreamExt};
use moratus_core::ids::ChatId;

use crate::bucket::{Bucket, new_key};

/// S3 takes no part under 5 MiB but the last.
const PART_BYTES: usize = 8 << 20;

pub struct Streamed {
    pub key: String,
    pub size: u64,
}

impl Bucket {
    pub async fn upload<E: From<anyhow::Error>>(
        &self,
        chat: &ChatId,
        pieces: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<Streamed, E> {
        let mut parts = Parts {
            pieces: Box::pin(pieces.fuse()),
            buffer: BytesMut::new(),
        };
        let first = parts.next().await?;
        if first.len() < PART_BYTES {
            let size = first.len() as u64;
            let key = self.put(chat, first).await?;
            return Ok(Streamed { key, size });
        }
        let key = new_key(chat);
        let begin = self.client.create_multipart_upload();
        let begun = begin.bucket(&self.name).key(&key).send().await;
        let id = begun.context("starting an upload")?.upload_id;
        let id = id.context("an upload has no id")?;
        let sent = self.send_parts(&key, &id, first, parts).await;
        if sent.is_err() {
            // If this fails too, or the worker dies, the bucket's own rule removes the parts.
            let abort = self.client.abort_multipart_upload().bucket(&self.name);
            abort.key(&key).upload_id(id).send().await.ok();
        }
        sent.map(|size| Streamed { key, size })
    }

    async fn send_parts<E: From<anyhow::Error>>(
        &self,
        key: &str,
        id: &str,
        mut part: Bytes,
        mut rest: Parts<impl Stream<Item = Result<Bytes, E>> + Unpin>,
    ) -> Result<u64, E> {
        let (mut parts, mut size, mut number) = (CompletedMultipartUpload::builder(), 0, 0);
        while !part.is_empty() {
            (size, number) = (size + part.len() as u64, number + 1);
            let request = self.client.upload_part().bucket(&self.name).key(key);
            let request = request.upload_id(id).part_number(number).body(part.into());
            let tag = request.send().await.context("uploading a part")?.e_tag;
            let sent = CompletedPart::builder().part_number(number).set_e_tag(tag);
            parts = parts.parts(sent.build());
            part = rest.next().await?;
        }
        let end = self.client.complete_multipart_upload().bucket(&self.name);
        let end = end.key(key).upload_id(id).multipart_upload(parts.build());
        end.send().await.context("completing an upload")?;
        Ok(size)
    }
}

struct Parts<S> {
    pieces: S,
    buffer: BytesMut,
}

impl<E, S: Stream<Item = Result<Bytes, E>> + Unpin> Parts<S> {
    /// Short of a whole part only at the end. It reuses the last part's memory, if that was dropped.
    async fn next(&mut self) -> Result<Bytes, E> {
        self.buffer.reserve(PART_BYTES + PART_BYTES / 4);
        while self.buffer.len() < PART_BYTES
            && let Some(piece) = self.pieces.try_next().await?
        {
            self.buffer.extend_from_slice(&piece);
        }
        Ok(self.buffer.split().freeze())
    }
}
