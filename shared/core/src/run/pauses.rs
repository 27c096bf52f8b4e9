//! The times when a run could only wait for its caller.

use super::Run;
use crate::limits::Usage;
use crate::output::Body;
use crate::time::Time;

#[derive(Clone, Debug, PartialEq)]
pub struct Pause {
    /// Of the last event before it.
    pub seq: u64,
    pub at: Time,
    /// Of the whole run until then.
    pub usage: Usage,
    /// The ids of the calls that waited.
    pub calls: Vec<String>,
    /// The request that answered them all, and its time.
    pub continued: Option<(Time, Body)>,
}

impl Run {
    /// The pause that nothing has followed yet.
    pub fn current_pause(&self) -> Option<&Pause> {
        self.pauses.last().filter(|it| it.seq == self.cursor())
    }

    /// Only between entries, since within one the calls are closed one by one.
    pub(crate) fn end_entry(&mut self) {
        self.length += 1;
        if self.has_new_wait && self.asleep_until().is_some() {
            self.has_new_wait = false;
            self.pauses.push(Pause {
                seq: self.cursor(),
                at: self.updated_at,
                usage: self.usage,
                calls: self.open_calls().map(|it| it.id.clone()).collect(),
                continued: None,
            });
        }
    }
}
