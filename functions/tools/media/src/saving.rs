//! Copies a provider's files to the bucket, once their first bytes show them to be what was asked.

use std::time::Duration;

use bytes::Bytes;
use data_url::DataUrl;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use moratus_core::decide::Failure;
use moratus_core::file_name::file_name;
use moratus_core::problem::{Code, Problem};
use moratus_egress::{Client, FetchError, Limits};
use moratus_worker::{ToolContext, UploadedFile, WorkError};
use serde_json::Value;
use tokio::time::timeout;

use crate::framing::Framing;
use crate::kinds::Kind;

const MAX_FILES: usize = 10;
const MAX_REDIRECTS: usize = 5;
const MAX_SILENCE: Duration = Duration::from_secs(45);
/// Enough to tell every format by.
const HEAD_BYTES: usize = 512;
const NAME_WORDS: usize = 6;

type Pieces = BoxStream<'static, Result<Bytes, WorkError>>;

pub async fn save_all(
    web: &Client,
    kind: &'static Kind,
    arguments: &Value,
    urls: &[String],
    context: &ToolContext<'_>,
) -> Result<Vec<UploadedFile>, WorkError> {
    if urls.is_empty() {
        let message = format!("The job ended with no {} in its result.", kind.noun);
        return Err(Problem::new(Code::ProviderError, message).into());
    }
    let mut files = Vec::new();
    for (index, url) in urls.iter().take(MAX_FILES).enumerate() {
        let (mut pieces, mut head) = (open(web, kind, url).await?.fuse(), Vec::new());
        while head.len() < HEAD_BYTES
            && let Some(piece) = pieces.try_next().await?
        {
            head.extend_from_slice(&piece);
        }
        let (media_type, extension) = format_of(&head, kind)?;
        let head: Pieces = stream::iter([Ok(head.into())]).boxed();
        files.push(UploadedFile {
            name: file_name(&title(arguments, index), extension),
            media_type,
            upload: context
                .upload(to_its_end(head.chain(pieces).boxed(), extension, kind))
                .await?,
        });
    }
    Ok(files)
}

/// Fails at the end of a file that says it has more.
fn to_its_end(pieces: Pieces, extension: &'static str, kind: &'static Kind) -> Pieces {
    let state = (pieces, Framing::new(extension));
    let checked = stream::try_unfold(state, move |(mut pieces, mut framing)| async move {
        let Some(piece) = pieces.try_next().await? else {
            let message = format!(
                "The provider's {} is cut short, so it was not kept.",
                kind.noun
            );
            let cut = Failure::retryable(Problem::new(Code::FetchFailed, message));
            return if framing.is_whole() {
                Ok(None)
            } else {
                Err(cut.into())
            };
        };
        framing.take(&piece);
        Ok(Some((piece, (pieces, framing))))
    });
    checked.boxed()
}

async fn open(web: &Client, kind: &'static Kind, url: &str) -> Result<Pieces, WorkError> {
    if let Ok(inline) = DataUrl::process(url) {
        let (bytes, _) = inline.decode_to_vec().map_err(|_| not_a(kind))?;
        return Ok(stream::iter([Ok(bytes.into())]).boxed());
    }
    let limits = Limits {
        time: kind.engine.tool.timeout,
        bytes: kind.max_bytes,
        redirects: MAX_REDIRECTS,
    };
    let (_, response) = unless_silent(web.open(url, limits), kind).await?;
    let pieces = stream::try_unfold(response, move |mut response| async move {
        let piece = unless_silent(response.piece(limits.bytes), kind).await?;
        Ok(piece.map(|piece| (piece, response)))
    });
    Ok(pieces.boxed())
}

async fn unless_silent<T>(
    step: impl Future<Output = Result<T, FetchError>>,
    kind: &Kind,
) -> Result<T, WorkError> {
    let result = timeout(MAX_SILENCE, step).await;
    result
        .unwrap_or(Err(FetchError::Timeout))
        .map_err(|error| failure(&error, kind).into())
}

fn failure(error: &FetchError, kind: &Kind) -> Failure {
    let message = format!(
        "The {} was made, but could not be fetched. {error}",
        kind.noun
    );
    let problem = |code| Problem::new(code, message);
    match error {
        FetchError::Blocked(_) => Failure::Final(problem(Code::BlockedAddress)),
        FetchError::TooLarge { .. } => Failure::Final(problem(Code::TooLarge)),
        FetchError::Status(408 | 429 | 500..)
        | FetchError::UnknownHost(_)
        | FetchError::Timeout
        | FetchError::Failed(_) => Failure::retryable(problem(Code::FetchFailed)),
        FetchError::Status(_) | FetchError::TooManyRedirects => {
            Failure::Final(problem(Code::FetchFailed))
        }
    }
}

/// Neither the address nor the `Content-Type` is believed.
fn format_of(head: &[u8], kind: &Kind) -> Result<(&'static str, &'static str), Problem> {
    let found = infer::get(head).map(|found| found.mime_type());
    let mut formats = kind.formats.iter();
    let (_, media_type, extension) = formats
        .find(|(known, ..)| Some(*known) == found)
        .ok_or_else(|| not_a(kind))?;
    Ok((media_type, extension))
}

fn not_a(kind: &Kind) -> Problem {
    let message = format!(
        "The provider's file is not in a known {} format, so it was not kept.",
        kind.noun
    );
    Problem::new(Code::UnsupportedContent, message)
}

/// With no title, the prompt's first words.
fn title(arguments: &Value, index: usize) -> String {
    let words = |name: &str| {
        arguments[name]
            .as_str()
            .unwrap_or_default()
            .split_whitespace()
    };
    let mut words = match words("title").next() {
        Some(_) => Vec::from_iter(words("title")),
        None => Vec::from_iter(words("prompt").take(NAME_WORDS)),
    };
    let number = (index + 1).to_string();
    words.extend((index > 0).then_some(number.as_str()));
    words.join(" ").trim_end_matches([',', ';']).to_owned()
}
