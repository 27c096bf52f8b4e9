//! Notes the IAM rights that each AWS call needs, in the file that `MORATUS_AWS_CALLS` names.
//! `tests/checks/test_rights.py` holds the template's policies to them.

use std::collections::HashSet;
use std::fs::File;
use std::io::Write;
use std::sync::{LazyLock, Mutex};

use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use serde_json::{Value, json};

use crate::aws::AwsCall;

static NOTED: LazyLock<Mutex<HashSet<String>>> = LazyLock::new(Mutex::default);

pub fn record(call: &AwsCall, request: &HttpRequest) {
    let Some(path) = std::env::var_os("MORATUS_AWS_CALLS") else {
        return;
    };
    for mut right in rights(call, request) {
        right["function"] = call.function.into();
        let line = format!("{right}\n");
        if NOTED.lock().unwrap().insert(line.clone()) {
            let file = File::options().create(true).append(true).open(&path);
            file.unwrap().write_all(line.as_bytes()).unwrap();
        }
    }
}

fn rights(call: &AwsCall, request: &HttpRequest) -> Vec<Value> {
    let (operation, body) = (call.operation.as_str(), &call.body);
    if let Some(method) = operation.strip_prefix("S3 ") {
        let (action, resource) = match method {
            "GET" if request.uri().contains("list-type=") => ("ListBucket", "bucket"),
            "GET" => ("GetObject", "object"),
            "PUT" => ("PutObject", "object"),
            "POST" if request.uri().contains("?delete") => ("DeleteObject", "object"),
            "POST" if request.uri().contains("upload") => ("PutObject", "object"),
            "DELETE" if request.uri().contains("uploadId=") => ("AbortMultipartUpload", "object"),
            other => (other, "object"),
        };
        return vec![json!({"action": format!("s3:{action}"), "resource": resource})];
    }
    if operation == "PutEvents" {
        return vec![json!({"action": "events:PutEvents", "resource": "bus"})];
    }
    if let Some(url) = body["QueueUrl"].as_str() {
        let queue = format!("queue/{}", url.rsplit('/').next().unwrap());
        return vec![json!({"action": format!("sqs:{operation}"), "resource": queue})];
    }
    let Some(writes) = body["TransactItems"].as_array() else {
        return vec![on_table(operation, body)];
    };
    let writes = writes.iter().flat_map(|write| write.as_object().unwrap());
    writes
        .map(|(kind, write)| on_table(&format!("{kind}Item"), write))
        .collect()
}

fn on_table(operation: &str, body: &Value) -> Value {
    let index = body["IndexName"].as_str();
    let keys = [
        &body["Item"]["pk"],
        &body["Key"]["pk"],
        &body["ExpressionAttributeValues"][":pk"],
    ];
    let partition = keys.into_iter().find_map(|key| key["S"].as_str());
    json!({
        "action": format!("dynamodb:{operation}"),
        "resource": index.map_or("table".to_owned(), |index| format!("index/{index}")),
        "partition": partition.and_then(|key| key.split_inclusive(['_', '#']).next()),
    })
}
