//! A proxy before the embedded services, which adds up what AWS would have charged for.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::SystemTime;

use aws_config::SdkConfig;
use aws_sdk_sqs::config::ProvideCredentials;
use aws_sigv4::http_request::{SignableBody, SignableRequest, SigningSettings, sign};
use aws_sigv4::sign::v4::SigningParams;
use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http;
use axum::response::Response;
use serde_json::Value;

use crate::server::Server;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Charges {
    pub read_units: f64,
    pub write_units: f64,
    /// Each message counts as sent, received and deleted once. Empty receives are an idle cost.
    pub queue_requests: f64,
    pub bucket_reads: f64,
    pub bucket_writes: f64,
    pub table_requests: f64,
    /// Of the table's requests and write units, those of the spending counters.
    pub counter_requests: f64,
    pub counter_write_units: f64,
}

/// Serves one deployment.
#[derive(Clone)]
pub struct Meter {
    proxy: Arc<Proxy>,
    server: Arc<Server>,
}

#[derive(Default)]
struct Proxy {
    http: reqwest::Client,
    services: OnceLock<SdkConfig>,
    sums: Mutex<Charges>,
}

impl Meter {
    pub async fn start() -> Meter {
        let proxy = Arc::<Proxy>::default();
        let routes = Router::new().fallback(forward).with_state(proxy.clone());
        let server = Server::start(routes).await.into();
        Meter { proxy, server }
    }

    /// Reaches the same services through this meter.
    pub fn before(&self, services: &SdkConfig) -> SdkConfig {
        self.proxy.services.get_or_init(|| services.clone());
        let metered = services.to_builder().endpoint_url(self.server.url(""));
        metered.build()
    }

    /// The charges since this was last asked.
    pub fn take(&self) -> Charges {
        std::mem::take(&mut self.proxy.sums.lock().unwrap())
    }
}

async fn forward(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let services = proxy.services.get().unwrap();
    let (mut head, body) = request.into_parts();
    let endpoint = services.endpoint_url().unwrap();
    head.uri = format!("{endpoint}{}", head.uri).parse().unwrap();
    let target = head.headers.get("x-amz-target");
    let target = target.map(|it| it.to_str().unwrap().to_owned());
    let is_safe = head.method.is_safe();
    let mut request = http::Request::from_parts(head, to_bytes(body, usize::MAX).await.unwrap());
    if let Some(target) = target.as_ref().filter(|it| it.starts_with("DynamoDB")) {
        count_table_request(&mut proxy.sums.lock().unwrap(), request.body());
        request = asking_for_units(services, target, request.body()).await;
    }
    let reply = proxy.http.execute(request.try_into().unwrap()).await;
    let (head, body) = http::Response::from(reply.unwrap()).into_parts();
    let body = to_bytes(Body::new(body), usize::MAX).await.unwrap();

    let mut sums = proxy.sums.lock().unwrap();
    match target.as_ref().and_then(|it| it.split('.').nth(1)) {
        None if is_safe => sums.bucket_reads += 1.0,
        None => sums.bucket_writes += 1.0,
        Some("GetItem" | "Query" | "Scan") => sums.read_units += units(&body),
        Some("PutItem" | "UpdateItem" | "DeleteItem" | "TransactWriteItems") => {
            sums.write_units += units(&body)
        }
        Some("SendMessage") => sums.queue_requests += 3.0,
        Some("ChangeMessageVisibility") => sums.queue_requests += 1.0,
        Some(_) => {}
    }
    Response::from_parts(head, body.into())
}

fn count_table_request(sums: &mut Charges, body: &[u8]) {
    let body: Value = serde_json::from_slice(body).unwrap();
    let is_counter = |key: &Value| key["S"].as_str().is_some_and(|it| it.starts_with("day#"));
    let writes = body["TransactItems"].as_array().into_iter().flatten();
    let counted = writes.filter(|write| is_counter(&write["Update"]["Key"]["sk"]));
    sums.table_requests += 1.0;
    sums.counter_requests += f64::from(is_counter(&body["ExpressionAttributeValues"][":first"]));
    // A transaction costs double.
    sums.counter_write_units += 2.0 * counted.count() as f64;
}

/// The same request to the table, signed again, whose reply will say what it consumed.
async fn asking_for_units(services: &SdkConfig, target: &str, body: &[u8]) -> http::Request<Bytes> {
    let mut body: Value = serde_json::from_slice(body).unwrap();
    body["ReturnConsumedCapacity"] = "TOTAL".into();
    let (url, body) = (services.endpoint_url().unwrap(), body.to_string());
    let credentials = services.credentials_provider().unwrap();
    let identity = credentials.provide_credentials().await.unwrap().into();
    let signer = SigningParams::builder()
        .identity(&identity)
        .region(services.region().unwrap().as_ref())
        .name("dynamodb")
        .time(SystemTime::now())
        .settings(SigningSettings::default())
        .build();
    let (headers, bytes) = ([("x-amz-target", target)], body.as_bytes());
    let signable =
        SignableRequest::new("POST", url, headers.into_iter(), SignableBody::Bytes(bytes));
    let signed = sign(signable.unwrap(), &signer.unwrap().into()).unwrap();
    let request = http::Request::post(url).header("x-amz-target", target);
    let mut request = request.body(body.into()).unwrap();
    signed.into_parts().0.apply_to_request_http1x(&mut request);
    request
}

/// A write whose condition fails names no units, and is charged at least one.
fn units(reply: &[u8]) -> f64 {
    let reply: Value = serde_json::from_slice(reply).unwrap_or_default();
    let units = |table: &Value| table["CapacityUnits"].as_f64().unwrap_or(1.0);
    match &reply["ConsumedCapacity"] {
        Value::Array(tables) => tables.iter().map(units).sum(),
        table => units(table),
    }
}
