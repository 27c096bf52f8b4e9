//! Reads `template.yaml`. The parser drops CloudFormation's tags: `!GetAtt Queue.Arn` reads
//! `Queue.Arn`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;

pub const FUNCTION: &str = "AWS::Serverless::Function";

pub static TEMPLATE: LazyLock<Value> = LazyLock::new(|| {
    serde_saphyr::from_str(&fs::read_to_string(root().join("template.yaml")).unwrap()).unwrap()
});

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        one => std::slice::from_ref(one),
    }
}

/// The logical id in a `!Ref` or a `!GetAtt`.
pub fn id(reference: &Value) -> &str {
    text(reference).trim_end_matches(".Arn")
}

pub fn properties(id: &str) -> &'static Value {
    &TEMPLATE["Resources"][id]["Properties"]
}

pub fn all_of(kind: &str) -> impl Iterator<Item = &'static Value> {
    let resources = TEMPLATE["Resources"].as_object().unwrap().values();
    let matching = resources.filter(move |resource| resource["Type"] == kind);
    matching.map(|resource| &resource["Properties"])
}

pub fn function(name: &str) -> &'static Value {
    all_of(FUNCTION)
        .find(|function| function["CodeUri"] == format!("target/lambda/{name}/"))
        .unwrap_or_else(|| panic!("the template has no function {name}"))
}

pub fn events(name: &str, kind: &str) -> Vec<&'static Value> {
    let events = function(name)["Events"].as_object().unwrap().values();
    let matching = events.filter(|event| event["Type"] == kind);
    matching.map(|event| &event["Properties"]).collect()
}
