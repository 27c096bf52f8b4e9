//! Schemas that others wrote. One may be built to exhaust its checker, so each is weighed first,
//! and checked on a thread of its own.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use moratus_core::problem::Detail;
use moratus_core::text::shorten;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::timeout;

use crate::Schema;
use crate::inline::inlined;
use crate::mend::mend;
use crate::weight::is_too_heavy;

const MAX_BYTES: usize = 64 * 1024;
/// For the longest chain of `$ref`s that fits in those bytes. Only what is touched is allocated.
const STACK_BYTES: usize = 256 << 20;
const MAX_TIME: Duration = Duration::from_secs(10);
const MAX_REASON_CHARS: usize = 300;

#[derive(Debug, PartialEq)]
pub enum Unfit {
    /// Nothing can be checked against it, for this reason.
    Schema(String),
    Arguments(Vec<Detail>),
}

/// Why the schema cannot be used, if it cannot.
pub async fn vet(schema: Value) -> Result<Option<String>> {
    let vetted = apart(move || compiled(schema).map(drop)).await?;
    Ok(vetted.and_then(|vetted| vetted).err())
}

/// The arguments to run with. Valid ones are never changed; others are mended where that is safe.
pub async fn admit(schema: Value, mut arguments: Value) -> Result<Result<Value, Unfit>> {
    let judged = apart(move || {
        let checker = compiled(schema.clone()).map_err(Unfit::Schema)?;
        if checker.accepts(&arguments) {
            return Ok(arguments);
        }
        mend(&mut arguments, &inlined(&schema));
        if checker.accepts(&arguments) {
            return Ok(arguments);
        }
        Err(Unfit::Arguments(checker.problems(&arguments)))
    });
    Ok(judged.await?.unwrap_or_else(|why| Err(Unfit::Schema(why))))
}

fn compiled(schema: Value) -> Result<Schema, String> {
    if schema.to_string().len() > MAX_BYTES {
        return Err(format!("it is larger than {MAX_BYTES} bytes"));
    }
    if is_too_heavy(&schema) {
        return Err("its `$ref`s multiply into too many checks".to_owned());
    }
    Schema::new(schema).map_err(|error| shorten(&error.to_string(), MAX_REASON_CHARS))
}

async fn apart<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<Result<T, String>> {
    let (sender, outcome) = oneshot::channel();
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread.spawn(move || sender.send(work()).is_ok())?;
    Ok(match timeout(MAX_TIME, outcome).await {
        Ok(Ok(outcome)) => Ok(outcome),
        Ok(Err(_)) => Err("the check broke down".to_owned()),
        Err(_) => Err("the check takes too long".to_owned()),
    })
}
