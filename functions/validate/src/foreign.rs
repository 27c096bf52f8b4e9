//! Checks arguments against a schema that an app or a caller wrote.

use anyhow::Result;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_schema::{Unfit, admit};
use serde_json::Value;

use crate::gate::invalid_arguments;

pub async fn admitted(schema: &Value, sent: Value) -> Result<Result<Value, Problem>> {
    Ok(match admit(schema, &sent).await? {
        Ok(arguments) if arguments.is_object() => Ok(arguments),
        Ok(_) => Err(invalid_arguments(vec![Detail::new(
            "",
            "must be an object",
        )])),
        Err(Unfit::Arguments(problems)) => Err(invalid_arguments(problems)),
        Err(Unfit::Schema(why)) => {
            let message = format!("The call was not run: the tool's schema is unusable ({why}).");
            Err(Problem::new(Code::ToolError, message))
        }
    })
}
