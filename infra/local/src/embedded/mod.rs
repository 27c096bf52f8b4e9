//! DynamoDB, SQS and S3 on one loopback port.
//!
//! Every request must be signed with a secret made at start, since any process or web page on
//! the machine can reach the port.

mod dynamodb;
mod objects;
mod resources;
mod s3;
mod scrub;
mod sqs;

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_s3::config::{Credentials, SharedCredentialsProvider};
use axum::body::Body;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use moratus_store::{DISK_FULL, random, with_short_timeouts};
use rustack_auth::StaticCredentialProvider;
use tokio::net::TcpListener;
use tokio::sync::Notify;

pub use resources::{
    BUCKET, TABLE, create_dead_letter_queue, create_queue, create_table, enable_expiry,
};
pub use s3::S3;
pub use sqs::GROUP;

use crate::DataDir;
use crate::tasks::Tasks;
use dynamodb::DynamoDb;
use sqs::Sqs;

const ACCESS_KEY: &str = "moratus";
const TABLE_FILE: &str = "table.sqlite";
const OBJECTS: &str = "objects";
/// With less than this free, a write that fails is put down to that.
const FULL_BELOW_BYTES: u64 = 64 << 20;
const REGION: &str = "us-east-1";

#[derive(Clone)]
struct Endpoint {
    dynamodb: DynamoDb,
    sqs: Sqs,
    s3: S3,
    data: PathBuf,
}

/// Gives the configuration of clients for the services, in which nothing comes from the environment,
/// and the server of signed links.
pub async fn start(data: &DataDir, tasks: &Tasks) -> Result<(SdkConfig, S3)> {
    let (link_secret, data) = (data.link_key()?, data.path());
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (address, secret) = (listener.local_addr()?, random::secret());
    let signers = Arc::new(StaticCredentialProvider::new([(
        ACCESS_KEY.to_owned(),
        secret.clone(),
    )]));
    let deleted = Arc::new(Notify::new());
    let endpoint = Endpoint {
        dynamodb: DynamoDb::open(
            &data.join(TABLE_FILE),
            signers.clone(),
            deleted.clone(),
            tasks,
        )?,
        sqs: sqs::open(address.port(), signers),
        s3: S3::open(data.join(OBJECTS), &secret, &link_secret)?,
        data: data.to_owned(),
    };
    // The last process may have ended between a deletion and its scrub.
    deleted.notify_one();
    let database = endpoint.dynamodb.database.clone();
    tasks.spawn(scrub::after_deletions(deleted, data.to_owned(), database));
    let s3 = endpoint.s3.clone();
    tasks.spawn(accept(listener, endpoint, tasks.clone()));
    let credentials = Credentials::new(ACCESS_KEY, secret, None, None, "moratus");
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(REGION))
        .endpoint_url(format!("http://{address}"))
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        .http_client(aws_smithy_http_client::Builder::new().build_http());
    Ok((with_short_timeouts(&config.build()), s3))
}

async fn accept(listener: TcpListener, endpoint: Endpoint, tasks: Tasks) {
    loop {
        let Ok((socket, _)) = listener.accept().await else {
            // Out of file descriptors, most likely, until some connection closes.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        socket.set_nodelay(true).ok();
        let endpoint = endpoint.clone();
        let service = service_fn(move |request| endpoint.clone().answer(request));
        tasks.spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

impl Endpoint {
    async fn answer(self, request: Request<Incoming>) -> Result<Response, Infallible> {
        let target = request
            .headers()
            .get("x-amz-target")
            .and_then(|target| target.to_str().ok());
        // A worker waits for the table, since it could not log a failure either.
        let (response, if_full) = match target.and_then(|target| target.split_once('.')) {
            Some(("AmazonSQS", _)) => return Ok(self.sqs.call(request).await?.map(Body::new)),
            Some((_, operation)) => (
                self.dynamodb.answer(operation.to_owned(), request).await,
                (
                    StatusCode::INSUFFICIENT_STORAGE,
                    format!(r#"{{"__type": "{DISK_FULL}"}}"#),
                ),
            ),
            None => (
                self.s3.answer(request.map(Into::into)).await,
                (
                    StatusCode::FORBIDDEN,
                    format!("<Error><Code>{DISK_FULL}</Code></Error>"),
                ),
            ),
        };
        let is_full = || fs4::available_space(&self.data).is_ok_and(|free| free < FULL_BELOW_BYTES);
        if response.status().is_server_error() && is_full() {
            tracing::error!("the disk of the data folder is full");
            return Ok(if_full.into_response());
        }
        Ok(response)
    }
}
