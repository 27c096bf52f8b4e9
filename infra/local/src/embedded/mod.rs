//! DynamoDB, SQS and S3 on one loopback port.
//!
//! Every request must be signed with a secret made at start, since any process or web page on
//! the machine can reach the port.

mod dynamodb;
mod resources;
mod sqs;

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_sdk_s3::config::{Credentials, SharedCredentialsProvider};
use axum::body::Body;
use axum::http::{Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use moratus_store::{random, with_short_timeouts};
use rustack_auth::StaticCredentialProvider;
use s3s::auth::SimpleAuth;
use s3s::service::{S3Service, S3ServiceBuilder};
use tokio::net::TcpListener;

pub use resources::{BUCKET, TABLE, create_dead_letter_queue, create_queue, create_table};

use crate::tasks::Tasks;
use dynamodb::DynamoDb;
use sqs::Sqs;

const ACCESS_KEY: &str = "moratus";
const REGION: &str = "us-east-1";

#[derive(Clone)]
struct Endpoint {
    dynamodb: DynamoDb,
    sqs: Sqs,
    s3: S3Service,
}

/// Returns the configuration of clients for the services. Nothing in it comes from the environment.
pub async fn start(data: &Path, tasks: &Tasks) -> Result<SdkConfig> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let (address, secret) = (listener.local_addr()?, random::secret());
    let signers = Arc::new(StaticCredentialProvider::new([(
        ACCESS_KEY.to_owned(),
        secret.clone(),
    )]));
    let endpoint = Endpoint {
        dynamodb: DynamoDb::open(&data.join("table.sqlite"), signers.clone(), tasks)?,
        sqs: sqs::open(address.port(), signers),
        s3: s3(&data.join("objects"), &secret)?,
    };
    tasks.spawn(accept(listener, endpoint, tasks.clone()));
    let credentials = Credentials::new(ACCESS_KEY, secret, None, None, "moratus");
    let config = SdkConfig::builder()
        .behavior_version(BehaviorVersion::latest())
        .region(Region::new(REGION))
        .endpoint_url(format!("http://{address}"))
        .credentials_provider(SharedCredentialsProvider::new(credentials))
        .http_client(aws_smithy_http_client::Builder::new().build_http());
    Ok(with_short_timeouts(&config.build()))
}

fn s3(folder: &Path, secret: &str) -> Result<S3Service> {
    std::fs::create_dir_all(folder.join(BUCKET))?;
    // The parts of uploads that were cut off, which S3 removes by a rule of the bucket.
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().contains(".upload") {
            std::fs::remove_file(entry.path())?;
        }
    }
    let files = s3s_fs::FileSystem::new(folder).map_err(|error| anyhow!("{error:?}"))?;
    let mut service = S3ServiceBuilder::new(files);
    service.set_auth(SimpleAuth::from_single(ACCESS_KEY, secret));
    Ok(service.build())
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
        Ok(match target.and_then(|target| target.split_once('.')) {
            Some(("AmazonSQS", _)) => self.sqs.call(request).await?.map(Body::new),
            Some((_, operation)) => self.dynamodb.answer(operation.to_owned(), request).await,
            None => match Service::call(&self.s3, request).await {
                Ok(response) => response.map(Body::new),
                Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            },
        })
    }
}
