//! DynamoDB's protocol over dynoxide's engine. Its own server checks no signature and lets every
//! web page in, so it is not used.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::body::{Body, to_bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use dynoxide::{Database, DynoxideError};
use hyper::body::Incoming;
use rustack_auth::{StaticCredentialProvider, hash_payload, verify_sigv4};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;
use tokio::task::spawn_blocking;

use crate::tasks::Tasks;

const MAX_BODY_BYTES: usize = 16 << 20;
const EXPIRE_EVERY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct DynamoDb {
    pub database: Database,
    signers: Arc<StaticCredentialProvider>,
    deleted: Arc<Notify>,
}

impl DynamoDb {
    pub fn open(
        file: &Path,
        signers: Arc<StaticCredentialProvider>,
        deleted: Arc<Notify>,
        tasks: &Tasks,
    ) -> Result<DynamoDb> {
        let database = Database::new(
            file.to_str()
                .context("the data folder's path is not UTF-8")?,
        );
        let database = database.with_context(|| format!("{} cannot be opened", file.display()))?;
        tasks.spawn(expire_rows(database.clone()));
        Ok(DynamoDb {
            database,
            signers,
            deleted,
        })
    }

    pub async fn answer(self, operation: String, request: Request<Incoming>) -> Response {
        let (head, body) = request.into_parts();
        let Ok(body) = to_bytes(Body::new(body), MAX_BODY_BYTES).await else {
            return StatusCode::BAD_REQUEST.into_response();
        };
        if verify_sigv4(&head, &hash_payload(&body), &*self.signers).is_err() {
            return StatusCode::FORBIDDEN.into_response();
        }
        // A notice goes after each delivery, and its chat's purge scrubs it in the end.
        let is_erasing =
            operation == "DeleteItem" && !String::from_utf8_lossy(&body).contains("\"notice#");
        let (status, json) =
            match spawn_blocking(move || dispatch(&self.database, &operation, &body)).await {
                Ok(Ok(json)) => (200, json),
                Ok(Err(error)) => (error.status_code(), error.to_json()),
                Err(_) => (500, String::new()),
            };
        if is_erasing {
            self.deleted.notify_one();
        }
        let status = StatusCode::from_u16(status).unwrap_or(StatusCode::BAD_REQUEST);
        (status, [(CONTENT_TYPE, "application/x-amz-json-1.0")], json).into_response()
    }
}

fn dispatch(database: &Database, operation: &str, body: &[u8]) -> dynoxide::Result<String> {
    match operation {
        "CreateTable" => run(body, |request| database.create_table(request)),
        "DeleteItem" => run(body, |request| database.delete_item(request)),
        "GetItem" => run(body, |request| database.get_item(request)),
        "PutItem" => run(body, |request| database.put_item(request)),
        "Query" => run(body, |request| database.query(request)),
        "Scan" => run(body, |request| database.scan(request)),
        "TransactWriteItems" => run(body, |request| database.transact_write_items(request)),
        "UpdateItem" => run(body, |request| database.update_item(request)),
        "UpdateTimeToLive" => run(body, |request| database.update_time_to_live(request)),
        "DescribeTimeToLive" => run(body, |request| database.describe_time_to_live(request)),
        _ => Err(invalid(format!("{operation} is not embedded"))),
    }
}

fn run<I: DeserializeOwned, O: Serialize>(
    body: &[u8],
    operation: impl FnOnce(I) -> dynoxide::Result<O>,
) -> dynoxide::Result<String> {
    let reply = operation(serde_json::from_slice(body).map_err(invalid)?)?;
    serde_json::to_string(&reply).map_err(invalid)
}

fn invalid(reason: impl ToString) -> DynoxideError {
    DynoxideError::ValidationException(reason.to_string())
}

async fn expire_rows(database: Database) {
    loop {
        tokio::time::sleep(EXPIRE_EVERY).await;
        let database = database.clone();
        if let Ok(Err(error)) = spawn_blocking(move || database.sweep_ttl()).await {
            tracing::warn!(%error, "expired rows were not removed");
        }
    }
}
