//! SQS's protocol over rustack's queues.

use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::Response;
use futures::future::BoxFuture;
use rustack_auth::StaticCredentialProvider;
use rustack_sqs_core::config::SqsConfig;
use rustack_sqs_core::handler::RustackSqsHandler;
use rustack_sqs_core::provider::RustackSqs;
use rustack_sqs_http::body::SqsResponseBody;
use rustack_sqs_http::dispatch::SqsHandler;
use rustack_sqs_http::service::{SqsHttpConfig, SqsHttpService};
use rustack_sqs_model::error::SqsError;
use rustack_sqs_model::operations::SqsOperation;
use serde_json::{Map, Value, json};

use super::REGION;

pub type Sqs = SqsHttpService<Ungrouped>;

pub fn open(port: u16, signers: Arc<StaticCredentialProvider>) -> Sqs {
    let queues = RustackSqs::new(SqsConfig {
        host: Ipv4Addr::LOCALHOST.to_string(),
        port,
        ..SqsConfig::default()
    });
    let config = SqsHttpConfig {
        skip_signature_validation: false,
        region: REGION.to_owned(),
        credential_provider: Some(signers),
    };
    let handler = Ungrouped(RustackSqsHandler::new(Arc::new(queues)));
    SqsHttpService::new(Arc::new(handler), config)
}

/// The attribute that holds a message's group.
pub const GROUP: &str = "group";

/// Makes an attribute of a message's group, which SQS uses for fairness and rustack refuses on a
/// standard queue.
pub struct Ungrouped(RustackSqsHandler);

impl SqsHandler for Ungrouped {
    fn handle_operation(
        &self,
        operation: SqsOperation,
        mut body: Bytes,
    ) -> BoxFuture<'static, Result<Response<SqsResponseBody>, SqsError>> {
        if let Ok(mut request) = serde_json::from_slice::<Map<String, Value>>(&body)
            && let Some(group) = request.remove("MessageGroupId")
        {
            let attributes = json!({GROUP: {"DataType": "String", "StringValue": group}});
            request.insert("MessageAttributes".into(), attributes);
            body = Value::from(request).to_string().into();
        }
        self.0.handle_operation(operation, body)
    }
}
