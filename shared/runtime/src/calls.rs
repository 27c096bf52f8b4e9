//! A call's arguments and result in full, with the parts that are kept outside the log.

use anyhow::Result;
use moratus_core::catalogue::AppTool;
use moratus_core::decide::NewCall;
use moratus_core::event::MAX_ARGUMENT_CHARS;
use moratus_core::fact::Request;
use moratus_core::ids::ChatId;
use moratus_core::json::{digest, with_short_strings};
use moratus_core::output::Output;
use moratus_core::run::{Call, Run};
use moratus_core::text::shorten;
use serde_json::{Value, json};

use crate::bucket::Bucket;

const MAX_NAME_CHARS: usize = 200;

impl Bucket {
    /// Readies a call for the log. `request` holds what else is known of it.
    pub async fn new_call(
        &self,
        chat: &ChatId,
        name: &str,
        arguments: Value,
        mut request: Request,
    ) -> Result<NewCall> {
        let shown = with_short_strings(&arguments, MAX_ARGUMENT_CHARS);
        request.digest = digest(&json!([name, arguments]));
        if shown != arguments {
            request.whole = Some(self.keep(chat, arguments).await?);
        }
        Ok(NewCall {
            name: shorten(name, MAX_NAME_CHARS),
            arguments: shown,
            request,
        })
    }

    /// What the model sent.
    pub async fn whole_arguments(&self, call: &Call) -> Result<Value> {
        match &call.request.whole {
            Some(body) => self.open(body).await,
            None => Ok(call.arguments.clone()),
        }
    }

    pub async fn whole_result(&self, call: &Call) -> Result<Option<Output>> {
        let mut result = call.result.clone();
        if let (Some(output), Some(key)) = (&mut result, &call.kept.texts) {
            for (page, text) in output.read_pages_mut().zip(self.texts(key).await?) {
                page.text = Some(text);
            }
        }
        if let (Some(output), Some(body)) = (&mut result, &call.kept.content) {
            (output.content, output.structured_content) =
                serde_json::from_value(self.open(body).await?)?;
        }
        Ok(result)
    }

    /// The apps' tools that the run offers.
    pub async fn app_tools(&self, run: &Run) -> Result<Vec<AppTool>> {
        match &run.options.app_tools {
            Some(body) => Ok(serde_json::from_value(self.open(body).await?)?),
            None => Ok(Vec::new()),
        }
    }

    pub(crate) async fn put_texts(&self, chat: &ChatId, texts: &[String]) -> Result<String> {
        self.put(chat, serde_json::to_vec(texts)?.into()).await
    }

    pub async fn texts(&self, key: &str) -> Result<Vec<String>> {
        Ok(serde_json::from_slice(&self.get(key).await?)?)
    }
}
