//! Judges the result that a model gives for a run's `output_schema`.

use anyhow::Result;
use moratus_core::decide::Verdict;
use moratus_core::problem::{Code, Problem};
use moratus_tools::MAX_SHOWN_BYTES;
use serde_json::Value;

use crate::foreign::admitted;

pub async fn judge(schema: &Value, sent: Value) -> Result<Verdict> {
    Ok(match admitted(schema, sent).await? {
        Ok(output) if output.to_string().len() <= MAX_SHOWN_BYTES => Verdict::Accept(output),
        Ok(_) => {
            let message = format!("A result may be at most {MAX_SHOWN_BYTES} bytes.");
            Verdict::Refuse(Problem::new(Code::TooLarge, message).into())
        }
        Err(problem) => Verdict::Refuse(problem.into()),
    })
}
