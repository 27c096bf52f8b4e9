//! What a run has to tell its batch, or the outside.

use serde_json::json;

use super::{Dispatch, Run};
use crate::event::Status;
use crate::notice::{Notice, NoticeId};
use crate::work::{Errand, Work};

impl Run {
    pub fn errands(&self) -> Vec<Errand> {
        let has_news = self.is_finished() || self.throttled_until > self.updated_at;
        let member = self.options.batch.as_ref().filter(|_| has_news);
        let for_batch = member.map(|member| Errand::Batch {
            id: member.id.clone(),
            slot: Some(member.slot),
        });
        let notice = self.announcement().map(|(id, _)| Errand::Notice(id));
        for_batch.into_iter().chain(notice).collect()
    }

    /// How a function other than `turn` has the errands sent.
    pub fn herald(&self) -> Option<Dispatch> {
        (!self.errands().is_empty()).then(|| self.reminder(Work::Tell))
    }

    /// The notice that is owed for the change from `before`.
    pub fn notice_since(&self, before: &Run) -> Option<Notice> {
        let now = self.announcement();
        let (id, kind) = now.filter(|now| Some(now) != before.announcement().as_ref())?;
        let data = json!({
            "id": self.id.to_string(),
            "status": self.status(),
            "metadata": self.options.metadata,
        });
        let url = self.options.webhook_url.clone();
        Some(Notice::new(id, kind, data, url, self.updated_at))
    }

    fn announcement(&self) -> Option<(NoticeId, &'static str)> {
        let kind = match self.status() {
            _ if !self.options.is_announced => return None,
            Status::Running => return None,
            Status::Waiting => "run.waiting",
            _ => "run.finished",
        };
        let id = NoticeId {
            home: self.id.chat.clone(),
            name: format!("{kind}#{}#{}", self.id.number, self.steps.len()),
        };
        Some((id, kind))
    }
}
