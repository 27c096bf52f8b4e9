//! S3's protocol over s3s-fs's folder of files.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow};
use axum::body::Body;
use axum::http::{Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::service::Service;
use percent_encoding::percent_decode_str;
use s3s::auth::SimpleAuth;
use s3s::service::{S3Service, S3ServiceBuilder};
use tokio::sync::Notify;
use tokio::task::spawn_blocking;

use super::{ACCESS_KEY, BUCKET};

#[derive(Clone)]
pub struct S3 {
    service: S3Service,
    folder: PathBuf,
    deleted: Arc<Notify>,
}

impl S3 {
    pub fn open(folder: PathBuf, secret: &str, deleted: Arc<Notify>) -> Result<S3> {
        fs::create_dir_all(folder.join(BUCKET))?;
        // The parts of uploads that were cut off, which S3 removes by a rule of the bucket.
        for entry in fs::read_dir(&folder)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().contains(".upload") {
                fs::remove_file(entry.path())?;
            }
        }
        let files = s3s_fs::FileSystem::new(&folder).map_err(|error| anyhow!("{error:?}"))?;
        let mut service = S3ServiceBuilder::new(files);
        service.set_auth(SimpleAuth::from_single(ACCESS_KEY, secret));
        Ok(S3 {
            service: service.build(),
            folder,
            deleted,
        })
    }

    pub async fn answer(self, request: Request<Incoming>) -> Response {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let Ok(response) = Service::call(&self.service, request).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        let is_done = response.status().is_success();
        if is_done && uri.query().is_some_and(|query| query.starts_with("delete")) {
            self.deleted.notify_one();
        } else if is_done && [Method::PUT, Method::POST].contains(&method) {
            let key = percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy();
            let file = self.folder.join(&*key);
            if !matches!(
                spawn_blocking(move || sync(&file, &self.folder)).await,
                Ok(Ok(()))
            ) {
                return StatusCode::INTERNAL_SERVER_ERROR.into_response();
            }
        }
        response.map(Body::new)
    }
}

/// An entry of a log will point at the object, so it must outlast a power cut first.
fn sync(file: &Path, root: &Path) -> io::Result<()> {
    // A part of an upload has no such file yet.
    if cfg!(unix) && file.is_file() {
        let mut paths = file.ancestors().take_while(|path| *path != root);
        paths.try_for_each(|path| File::open(path)?.sync_all())?;
    }
    Ok(())
}
