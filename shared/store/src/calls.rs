//! A call's arguments and result in full, with the parts that are kept outside the log.

use anyhow::Result;
use moratus_core::decide::NewCall;
use moratus_core::event::MAX_ARGUMENT_CHARS;
use moratus_core::fact::CallDetails;
use moratus_core::ids::ChatId;
use moratus_core::json::{digest, with_short_strings};
use moratus_core::output::Output;
use moratus_core::run::Call;
use moratus_core::text::shorten;
use serde_json::{Value, json};

use crate::bucket::Bucket;

const MAX_NAME_CHARS: usize = 200;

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
        if shown != arguments {
            details.whole = Some(self.keep(chat, arguments).await?);
        }
        Ok(NewCall {
            name: shorten(name, MAX_NAME_CHARS),
            arguments: shown,
            details,
        })
    }

    /// What the model sent.
    pub async fn whole_arguments(&self, call: &Call) -> Result<Value> {
        match &call.details.whole {
            Some(body) => self.open(body).await,
            None => Ok(call.arguments.clone()),
        }
    }

    pub async fn whole_result(&self, call: &Call) -> Result<Option<Output>> {
        let mut result = call.result.clone();
        if let (Some(output), Some(key)) = (&mut result, &call.stored.texts) {
            for (page, text) in output.read_pages_mut().zip(self.texts(key).await?) {
                page.text = Some(text);
            }
        }
        if let (Some(output), Some(body)) = (&mut result, &call.stored.content) {
            (output.content, output.structured_content) =
                serde_json::from_value(self.open(body).await?)?;
        }
        Ok(result)
    }

    pub async fn put_texts(&self, chat: &ChatId, texts: &[String]) -> Result<String> {
        self.put(chat, serde_json::to_vec(texts)?.into()).await
    }

    pub async fn texts(&self, key: &str) -> Result<Vec<String>> {
        Ok(serde_json::from_slice(&self.get(key).await?)?)
    }
}
