//! The units of work, each done by one invocation, and the messages that point at them.

use serde::{Deserialize, Serialize};

use crate::ids::{BatchId, Owner, RunId};
use crate::notice::NoticeId;

pub const TURN_QUEUE: &str = "turn";
pub const VALIDATE_QUEUE: &str = "validate";
pub const BATCH_QUEUE: &str = "batch";
pub const INTAKE_QUEUE: &str = "intake";
pub const NOTIFY_QUEUE: &str = "notify";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    /// The model's step of this number, from 1.
    Step(usize),
    /// The gate's check of that step's calls.
    Check(usize),
    /// Running the call with this id.
    Call(String),
    /// Sending the run's errands, which only `turn` may do. It is never in a log.
    Tell,
}

/// A queue message. It holds only ids, so it may arrive twice, late or out of order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nudge {
    pub run: RunId,
    pub work: Work,
}

/// A nudge for work that belongs to no run's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    /// Look at this item of the batch, or at all that are active.
    Batch {
        id: BatchId,
        slot: Option<u32>,
    },
    Notice(NoticeId),
}

impl Errand {
    pub fn whole(batch: &BatchId) -> Errand {
        let id = batch.clone();
        Errand::Batch { id, slot: None }
    }

    pub fn queue(&self) -> &'static str {
        match self {
            Errand::Batch { .. } => BATCH_QUEUE,
            Errand::Notice(_) => NOTIFY_QUEUE,
        }
    }

    pub fn owner(&self) -> &Owner {
        match self {
            Errand::Batch { id, .. } => id.owner(),
            Errand::Notice(id) => id.home.owner(),
        }
    }
}
