//! Queue messages. They hold only ids, so one may arrive twice, late or out of order.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::ids::{BatchId, Owner, RunId};
use crate::notice::NoticeId;
use crate::work::Work;

pub const TURN_QUEUE: &str = "turn";
pub const VALIDATE_QUEUE: &str = "validate";
pub const BATCH_QUEUE: &str = "batch";
pub const INTAKE_QUEUE: &str = "intake";
pub const NOTIFY_QUEUE: &str = "notify";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// Tell the run's parent, batch and webhook how it stands. Executors may not send to those queues, so
    /// `turn` does it for them.
    SendNotices(RunId),
    /// Look at this item of the batch, or at all that are active.
    Batch { id: BatchId, slot: Option<u32> },
    /// Deliver this notice.
    Notice(NoticeId),
    /// Fire those of this owner's schedules that are due.
    Schedules(Owner),
    #[serde(untagged)]
    Work { run: RunId, work: Work },
}

impl Message {
    pub fn owner(&self) -> &Owner {
        match self {
            Message::SendNotices(run) | Message::Work { run, .. } => run.chat.owner(),
            Message::Batch { id, .. } => id.owner(),
            Message::Notice(id) => id.home.owner(),
            Message::Schedules(owner) => owner,
        }
    }
}

/// A message to send.
#[derive(Clone, Debug, PartialEq)]
pub struct Outgoing {
    pub queue: String,
    pub message: Message,
    pub delay: Duration,
    /// Nobody is waiting for it, so it must not delay its owner's chats.
    pub is_background: bool,
}

impl Outgoing {
    pub fn to(queue: &str, message: Message) -> Outgoing {
        Outgoing {
            queue: queue.to_owned(),
            message,
            delay: Duration::ZERO,
            is_background: false,
        }
    }

    pub fn whole_batch(id: &BatchId) -> Outgoing {
        let id = id.clone();
        Outgoing::to(BATCH_QUEUE, Message::Batch { id, slot: None })
    }

    pub fn notice(id: NoticeId) -> Outgoing {
        Outgoing::to(NOTIFY_QUEUE, Message::Notice(id))
    }
}
