//! Counts what AWS would charge for, whoever the client is.

use std::sync::Arc;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Charge {
    ReadUnits(f64),
    WriteUnits(f64),
    /// Such as `SendMessage`.
    QueueRequest(String),
    BucketRead,
    BucketWrite,
}

pub type Meter = Arc<dyn Fn(Charge) + Send + Sync>;

/// The same request to the table, whose reply will say what it consumed.
pub fn asking_for_units(request: &[u8]) -> Option<Vec<u8>> {
    let mut request: Value = serde_json::from_slice(request).ok()?;
    let fields = request.as_object_mut()?;
    fields.insert("ReturnConsumedCapacity".into(), "TOTAL".into());
    Some(request.to_string().into())
}

/// A write whose condition fails names no units, and is charged at least one.
pub fn of_table(operation: &str, reply: &str) -> Option<Charge> {
    let reply: Value = serde_json::from_str(reply).unwrap_or_default();
    let units = |table: &Value| table["CapacityUnits"].as_f64().unwrap_or(1.0);
    let units = match &reply["ConsumedCapacity"] {
        Value::Array(tables) => tables.iter().map(units).sum(),
        table => units(table),
    };
    match operation {
        "GetItem" | "Query" | "Scan" => Some(Charge::ReadUnits(units)),
        "PutItem" | "UpdateItem" | "DeleteItem" | "TransactWriteItems" => {
            Some(Charge::WriteUnits(units))
        }
        _ => None,
    }
}
