//! The notices that tell the outside of a run's end, and of its waits.

use super::Run;
use crate::event::Status;
use crate::notice::{Notice, NoticeId};

impl Run {
    /// The notice of the run's present state, if that is announced.
    pub(crate) fn notice_id(&self) -> Option<NoticeId> {
        self.announcement().map(|(id, _)| id)
    }

    /// The notice that is owed for the change from `before`.
    pub fn notice_since(&self, before: &Run) -> Option<Notice> {
        let now = self.announcement();
        let (id, kind) = now.filter(|now| Some(now) != before.announcement().as_ref())?;
        let (subject, status) = (self.id.to_string(), self.status());
        let url = self.options.webhook_url.clone();
        Some(Notice::new(
            id,
            kind,
            serde_json::json!({"id": subject, "status": status}),
            &self.options,
            url,
            self.updated_at,
        ))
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
