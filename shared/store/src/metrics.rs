//! Metrics in CloudWatch's embedded format: a line of the function's log is all that they cost.

use std::sync::OnceLock;

use serde_json::{Value, json};

use crate::clock;

static STACK: OnceLock<String> = OnceLock::new();

pub enum Metric {
    Count(&'static str, u64),
    Milliseconds(&'static str, u64),
}

/// Until this is called, as on one machine, nothing is written.
pub fn enable(stack: &str) {
    STACK.get_or_init(|| stack.to_owned());
}

pub fn record(metrics: &[Metric]) {
    write(json!({}), metrics);
}

/// Each value of a dimension is billed, so `tool` must come from the catalogue and not a model.
pub(crate) fn record_for_tool(tool: &'static str, metrics: &[Metric]) {
    write(json!({"Tool": tool}), metrics);
}

fn write(mut line: Value, metrics: &[Metric]) {
    let Some(stack) = STACK.get() else { return };
    line["Stack"] = stack.as_str().into();
    let dimensions = line.as_object().into_iter().flatten();
    let dimensions = Vec::from_iter(dimensions.map(|(name, _)| name.clone()));
    let mut definitions = Vec::new();
    for metric in metrics {
        let (name, value, unit) = match *metric {
            Metric::Count(name, value) => (name, value, "Count"),
            Metric::Milliseconds(name, value) => (name, value, "Milliseconds"),
        };
        line[name] = value.into();
        definitions.push(json!({"Name": name, "Unit": unit}));
    }
    line["_aws"] = json!({
        "Timestamp": clock::now(),
        "CloudWatchMetrics": [{"Namespace": "Moratus", "Dimensions": [dimensions], "Metrics": definitions}],
    });
    println!("{line}");
}
