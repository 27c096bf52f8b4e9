//! The host of the results. The samples were made with FFmpeg's gradient and sine sources.

use std::io::Error;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::middleware::map_request_with_state;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use futures::stream;

use super::Desk;

pub const PNG: &[u8] = include_bytes!("samples/image.png");
pub const MP4: &[u8] = include_bytes!("samples/video.mp4");
pub const MP3: &[u8] = include_bytes!("samples/music.mp3");
const MEGABYTE: u32 = 1_000_000;

pub fn routes(desk: Arc<Desk>) -> Router {
    let count_leaks = async |State(desk): State<Arc<Desk>>, request: Request| {
        *desk.leaks.lock().unwrap() += usize::from(request.headers().contains_key("authorization"));
        request
    };
    Router::new()
        .route("/files/{id}", get(file))
        .fallback(StatusCode::NOT_FOUND)
        .layer(map_request_with_state(desk.clone(), count_leaks))
        .with_state(desk)
}

async fn file(State(desk): State<Arc<Desk>>, Path(id): Path<usize>) -> Response {
    desk.jobs()[id].downloads += 1;
    let job = desk.jobs()[id].clone();
    let sample = Bytes::from_static(job.medium().1);
    match (job.word(0), job.downloads) {
        ("Flaky", ..=3) => StatusCode::BAD_GATEWAY.into_response(),
        ("Expired", _) => StatusCode::NOT_FOUND.into_response(),
        // The providers' own mock, which no allow list names.
        ("Inward", _) => Redirect::temporary(&desk.own_url("/")).into_response(),
        ("Moved", 1) => Redirect::temporary(&format!("/files/{id}?again")).into_response(),
        ("Script", _) => ([("content-type", "image/png")], "<svg onload='x()'/>").into_response(),
        ("Short", _) => sample.slice(..900).into_response(),
        ("Music", _) => MP3.into_response(),
        ("Broken", 1) => padded(sample, job.amount(), Some(Error::other("cut"))),
        ("Large" | "Broken", _) => padded(sample, job.amount(), None),
        _ => sample.into_response(),
    }
}

/// Adds `free` boxes, which players skip, each filled with its own number.
fn padded(sample: Bytes, megabytes: u64, failure: Option<Error>) -> Response {
    let boxes = (0..megabytes).map(|number| {
        let mut free = vec![number as u8; MEGABYTE as usize];
        free[..4].copy_from_slice(&MEGABYTE.to_be_bytes());
        free[4..8].copy_from_slice(b"free");
        Bytes::from(free)
    });
    let pieces = [sample].into_iter().chain(boxes).map(Ok);
    Body::from_stream(stream::iter(pieces.chain(failure.map(Err)))).into_response()
}
