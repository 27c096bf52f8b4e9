//! Sits between each function's SDK and the embedded services, to record calls and to break them.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use aws_config::SdkConfig;
use aws_smithy_runtime_api::client::http::{
    HttpClient, HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient,
    SharedHttpConnector,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use serde_json::{Value, json};

use crate::rights;

const OUTAGE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct AwsCall {
    pub function: &'static str,
    /// Such as `PutItem` or `SendMessage`; for S3, `S3` and the HTTP method.
    pub operation: String,
    pub body: Value,
    pub uri: String,
}

impl AwsCall {
    pub fn is_write(&self) -> bool {
        ["PutItem", "UpdateItem", "TransactWriteItems", "S3 PUT"].contains(&&*self.operation)
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.body.to_string().contains(text)
    }

    pub fn is_append(&self) -> bool {
        self.body["Item"]["sk"]["S"]
            .as_str()
            .is_some_and(|key| key.starts_with("log#"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The invocation dies, with no chance to clean up.
    CrashBefore,
    CrashAfter,
    /// The call takes effect, and the connection breaks before its reply.
    ReplyLost,
    Throttled,
    /// The service's answer to a write that met another. Calls that cannot conflict get a 500.
    Conflict,
    /// The call takes effect twice.
    Doubled,
    /// The call is answered as if it had worked, and has no effect.
    Dropped,
    /// It takes so many milliseconds longer.
    Slow(u64),
}

type Plan = dyn FnMut(&AwsCall) -> Option<Fault> + Send;

#[derive(Clone, Default)]
pub struct AwsTap {
    calls: Arc<Mutex<Vec<AwsCall>>>,
    plan: Arc<Mutex<Option<Box<Plan>>>>,
}

impl AwsTap {
    /// Reaches the same services through this tap.
    pub fn before(&self, function: &'static str, services: &SdkConfig) -> SdkConfig {
        let tapped = SharedHttpClient::new(Tapped {
            function,
            inner: services.http_client().unwrap(),
            tap: self.clone(),
        });
        services.to_builder().http_client(tapped).build()
    }

    pub fn plan(&self, plan: impl FnMut(&AwsCall) -> Option<Fault> + Send + 'static) {
        *self.plan.lock().unwrap() = Some(Box::new(plan));
    }

    /// Breaks the last of `calls`, which are the counted ones of a sound run. They are counted
    /// within their kind, so that a slow run's heartbeats shift no append.
    pub fn break_last(
        &self,
        calls: &[AwsCall],
        fault: Option<Fault>,
        is_counted: fn(&AwsCall) -> bool,
    ) {
        fn kind(call: &AwsCall) -> (&'static str, &str, bool) {
            (call.function, &call.operation, call.is_append())
        }
        if let Some((target, before)) = calls.split_last() {
            let nth = before.iter().filter(|it| kind(it) == kind(target)).count();
            let (target, mut seen) = (target.clone(), 0..);
            self.plan(move |call| {
                let is_alike = is_counted(call) && kind(call) == kind(&target);
                fault.filter(|_| is_alike && seen.next() == Some(nth))
            });
        }
    }

    /// Breaks every call that `is_hit`, from the first that `starts` it. That is far longer than
    /// the SDK's own retries last.
    pub fn outage(
        &self,
        fault: Fault,
        starts: impl Fn(&AwsCall) -> bool + Send + 'static,
        is_hit: impl Fn(&AwsCall) -> bool + Send + 'static,
    ) {
        let mut began = None;
        self.plan(move |call| {
            began = began.or_else(|| starts(call).then(Instant::now));
            let is_on = began.is_some_and(|began| began.elapsed() < OUTAGE);
            (is_on && is_hit(call)).then_some(fault)
        });
    }

    /// The calls made since this was last asked.
    pub fn take(&self) -> Vec<AwsCall> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    fn see(&self, call: &AwsCall) -> Option<Fault> {
        self.calls.lock().unwrap().push(call.clone());
        self.plan.lock().unwrap().as_mut()?(call)
    }
}

#[derive(Clone)]
struct Tapped<T> {
    function: &'static str,
    inner: T,
    tap: AwsTap,
}

impl<T> std::fmt::Debug for Tapped<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.function)
    }
}

impl HttpClient for Tapped<SharedHttpClient> {
    fn http_connector(
        &self,
        settings: &HttpConnectorSettings,
        components: &RuntimeComponents,
    ) -> SharedHttpConnector {
        SharedHttpConnector::new(Tapped {
            function: self.function,
            inner: self.inner.http_connector(settings, components),
            tap: self.tap.clone(),
        })
    }
}

impl HttpConnector for Tapped<SharedHttpConnector> {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let target = request
            .headers()
            .get("x-amz-target")
            .and_then(|target| target.split_once('.'));
        let body = target.and_then(|_| serde_json::from_slice(request.body().bytes()?).ok());
        let call = AwsCall {
            function: self.function,
            operation: target.map_or_else(
                || format!("S3 {}", request.method()),
                |(_, name)| name.to_owned(),
            ),
            body: body.unwrap_or_default(),
            uri: request.uri().to_owned(),
        };
        rights::record(&call, &request);
        let (fault, inner) = (self.tap.see(&call), self.inner.clone());
        HttpConnectorFuture::new(async move {
            match fault {
                // No bus is embedded, so the record of this call is all that there is of an event.
                None if call.operation == "PutEvents" => Ok(reply(200, "{}")),
                None => inner.call(request).await,
                Some(Fault::CrashBefore) => crash(),
                Some(Fault::CrashAfter) => inner.call(request).await.map(|_| crash()),
                Some(Fault::ReplyLost) => inner
                    .call(request)
                    .await
                    .and(Err(ConnectorError::io("reply lost".into()))),
                Some(Fault::Dropped) => Ok(reply(200, "{}")),
                Some(Fault::Throttled) => Ok(throttled(&call)),
                Some(Fault::Conflict) => Ok(conflict(&call)),
                Some(Fault::Slow(millis)) => {
                    tokio::time::sleep(Duration::from_millis(millis)).await;
                    inner.call(request).await
                }
                Some(Fault::Doubled) => {
                    inner.call(request.try_clone().unwrap()).await?;
                    inner.call(request).await
                }
            }
        })
    }
}

/// An invocation is one task, so unwinding it stops its heartbeat and all else at once.
fn crash() -> ! {
    std::panic::resume_unwind(Box::new("a planned crash"))
}

fn reply(status: u16, body: impl ToString) -> HttpResponse {
    HttpResponse::new(status.try_into().unwrap(), SdkBody::from(body.to_string()))
}

fn throttled(call: &AwsCall) -> HttpResponse {
    if call.operation.starts_with("S3") {
        return reply(503, "<Error><Code>SlowDown</Code></Error>");
    }
    reply(400, json!({"__type": "ThrottlingException"}))
}

fn conflict(call: &AwsCall) -> HttpResponse {
    match call.operation.as_str() {
        "PutItem" | "UpdateItem" => reply(400, json!({"__type": "TransactionConflictException"})),
        "TransactWriteItems" => {
            let reasons = json!([{"Code": "None"}, {"Code": "TransactionConflict"}]);
            reply(
                400,
                json!({"__type": "TransactionCanceledException", "CancellationReasons": reasons}),
            )
        }
        "S3 PUT" => reply(409, "<Error><Code>OperationAborted</Code></Error>"),
        _ => reply(500, ""),
    }
}
