//! A reply whose body can only be read within a size and a deadline.

use bytes::{Bytes, BytesMut};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderName, LOCATION, REFRESH};
use tokio::time::{Instant, timeout_at};

use crate::FetchError;

/// A reply of any status, with its body still unread.
#[derive(Debug)]
pub struct Response {
    inner: reqwest::Response,
    deadline: Instant,
    received: usize,
}

impl Response {
    pub fn new(inner: reqwest::Response, deadline: Instant) -> Self {
        Self {
            inner,
            deadline,
            received: 0,
        }
    }

    pub fn status(&self) -> u16 {
        self.inner.status().as_u16()
    }

    pub fn headers(&self) -> &HeaderMap {
        self.inner.headers()
    }

    /// The whole `Content-Type` header, with its charset if it names one.
    pub fn content_type(&self) -> Option<String> {
        self.header(CONTENT_TYPE)
    }

    /// The `Refresh` header, which a browser treats as a `meta` refresh.
    pub fn refresh(&self) -> Option<String> {
        self.header(REFRESH)
    }

    /// Fails unless the status is 2xx.
    pub fn successful(self) -> Result<Self, FetchError> {
        if self.inner.status().is_success() {
            Ok(self)
        } else {
            Err(FetchError::Status(self.status()))
        }
    }

    /// The whole body, by the rules of [`Self::piece`].
    pub async fn read(mut self, limit: usize) -> Result<Bytes, FetchError> {
        let mut body = BytesMut::new();
        while let Some(piece) = self.piece(limit).await? {
            body.extend_from_slice(&piece);
        }
        Ok(body.freeze())
    }

    /// Reads on by the request's deadline, and stops once the body passes `limit` bytes. They are
    /// counted after decompression, so a small reply cannot unpack into a large one.
    pub async fn piece(&mut self, limit: usize) -> Result<Option<Bytes>, FetchError> {
        if self.inner.content_length() > Some(limit as u64) {
            return Err(FetchError::TooLarge { limit });
        }
        let piece = timeout_at(self.deadline, self.inner.chunk()).await;
        let piece = piece.map_err(|_| FetchError::Timeout)?;
        let piece = piece.map_err(FetchError::from_http)?;
        self.received += piece.as_ref().map_or(0, Bytes::len);
        if self.received > limit {
            return Err(FetchError::TooLarge { limit });
        }
        Ok(piece)
    }

    /// Where the reply redirects to, as the site wrote it.
    pub(crate) fn redirect(&self) -> Option<String> {
        self.header(LOCATION)
            .filter(|_| matches!(self.status(), 301 | 302 | 303 | 307 | 308))
    }

    /// Sites put raw UTF-8 in headers and browsers accept it, so ASCII is not required.
    fn header(&self, name: HeaderName) -> Option<String> {
        let value = self.headers().get(name)?;
        Some(String::from_utf8_lossy(value.as_bytes()).into_owned())
    }
}
