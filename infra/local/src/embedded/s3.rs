//! S3's protocol over a folder of files.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use axum::body::Body;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use moratus_store::links::SIGNED_NAME;
use percent_encoding::percent_decode_str;
use s3s::HttpRequest;
use s3s::auth::SimpleAuth;
use s3s::service::{S3Service, S3ServiceBuilder};
use tokio::task::spawn_blocking;

use super::ACCESS_KEY;
use super::objects::Objects;

#[derive(Clone)]
pub struct S3 {
    service: S3Service,
    folder: PathBuf,
}

impl S3 {
    pub fn open(folder: PathBuf, secret: &str, link_secret: &str) -> Result<S3> {
        let mut signers = SimpleAuth::from_single(ACCESS_KEY, secret);
        signers.register(SIGNED_NAME.to_owned(), link_secret.into());
        let mut service = S3ServiceBuilder::new(Objects::open(&folder)?);
        service.set_auth(signers);
        Ok(S3 {
            service: service.build(),
            folder,
        })
    }

    pub async fn answer(self, request: HttpRequest) -> Response {
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let Ok(response) = self.service.call(request).await else {
            return StatusCode::INTERNAL_SERVER_ERROR.into_response();
        };
        if response.status().is_success() && [Method::PUT, Method::POST].contains(&method) {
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
