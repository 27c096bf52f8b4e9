//! A call's arguments in full, with the part that is kept outside the log.

use anyhow::Result;
use moratus_core::decide::NewCall;
use moratus_core::event::MAX_ARGUMENT_CHARS;
use moratus_core::fact::CallDetails;
use moratus_core::ids::ChatId;
use moratus_core::json::{digest, with_short_strings};
use moratus_core::problem::Problem;
use moratus_core::run::Call;
use moratus_core::text::{one_line, shorten};
use moratus_tools::{Arguments, ReadFile, Research};
use serde_json::{Value, json};

use crate::bucket::Bucket;

const MAX_NAME_CHARS: usize = 200;
const MAX_SUBJECT_CHARS: usize = 300;

impl Bucket {
    /// Readies a call for the log. `details` holds what else is known of it.
    pub async fn new_call(
        &self,
        chat: &ChatId,
        name: &str,
        arguments: Value,
        mut details: CallDetails,
    ) -> Result<NewCall> {
        let shown = with_short_strings(&arguments, MAX_ARGUMENT_CHARS);
        details.digest = digest(&json!([name, arguments]));
        if name == Research::SPEC.name {
            details.subject = arguments["question"]
                .as_str()
                .map(|it| one_line(it, MAX_SUBJECT_CHARS));
        }
        if shown != arguments {
            details.whole = Some(self.keep(chat, arguments).await?);
        }
        Ok(NewCall {
            name: shorten(name, MAX_NAME_CHARS),
            arguments: shown,
            details,
        })
    }

    /// The server's own call about a file. With a `flaw`, it only tells the user of that.
    pub async fn call_about(
        &self,
        chat: &ChatId,
        id: &str,
        name: &str,
        flaw: Option<Problem>,
    ) -> Result<NewCall> {
        let details = CallDetails {
            is_by_server: true,
            subject: Some(name.to_owned()),
            flaw,
            ..CallDetails::default()
        };
        self.new_call(chat, ReadFile::SPEC.name, json!({"file_id": id}), details)
            .await
    }

    /// What passed the gate.
    pub async fn checked_arguments(&self, call: &Call) -> Result<Value> {
        match call.permit.as_ref().and_then(|it| it.mended.as_ref()) {
            Some(body) => self.open(body).await,
            None => self.whole_arguments(call).await,
        }
    }

    /// What the model sent.
    pub async fn whole_arguments(&self, call: &Call) -> Result<Value> {
        match &call.details.whole {
            Some(body) => self.open(body).await,
            None => Ok(call.arguments.clone()),
        }
    }
}
