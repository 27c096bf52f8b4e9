//! Word to the outside that a run or batch has ended, or waits.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::ids::{ChatId, Owner};
use crate::json::digest;
use crate::options::Options;
use crate::time::Time;

/// Between tries, in seconds: quick for a hiccup, and about three days in all.
const PAUSES: [u64; 13] = [
    1, 2, 5, 15, 60, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400,
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoticeId {
    /// The chat, or the batch, that it is stored with.
    pub home: ChatId,
    pub name: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Notice {
    pub id: NoticeId,
    pub kind: String,
    /// As it is signed and sent, the same on every try.
    pub body: String,
    /// Taken away once the webhook needs no further try.
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signer: Option<Owner>,
    pub is_published: bool,
    pub tries: u32,
    pub due_at: Time,
}

impl Notice {
    /// `data` has the id and the status of the run or the batch.
    pub fn new(
        id: NoticeId,
        kind: &str,
        mut data: Value,
        options: &Options,
        url: Option<String>,
        now: Time,
    ) -> Notice {
        data["metadata"] = json!(options.metadata);
        if let Some(user) = id.home.owner().user_id() {
            data["user"] = user.into();
        }
        // The operator hears of everyone's runs on their assistants, and must not take them for their own.
        let account = id.home.owner().account();
        if options
            .webhook_owner
            .as_ref()
            .is_some_and(|it| *it != account)
        {
            data["owner"] = account.name().into();
        }
        Notice {
            signer: options.webhook_owner.clone(),
            id,
            kind: kind.to_owned(),
            body: json!({"type": kind, "timestamp": now.to_string(), "data": data}).to_string(),
            url,
            is_published: false,
            tries: 0,
            due_at: now,
        }
    }

    /// Whose secret signs it.
    pub fn signer(&self) -> Owner {
        self.signer
            .clone()
            .unwrap_or_else(|| self.id.home.owner().account())
    }

    /// What a receiver tells repeats by.
    pub fn public_id(&self) -> String {
        format!("msg_{}", digest(&json!([self.id, self.body])))
    }

    /// After the latest try. `None` when that was the last.
    pub fn pause(&self) -> Option<Duration> {
        let seconds = PAUSES.get(self.tries.saturating_sub(1) as usize)?;
        Some(Duration::from_secs(*seconds))
    }
}
