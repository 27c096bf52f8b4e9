//! Ids that name their run, as `PREFIX_CHAT_RUN_PART`, so that nothing need be looked up by them.

use std::fmt::Display;

use moratus_core::ids::{Owner, RunId};

pub const RESPONSE: &str = "resp";
pub const MESSAGE: &str = "msg";
pub const CALL: &str = "call";
pub const CALL_ITEM: &str = "fc";
pub const APPROVAL: &str = "mcpr";

pub fn id(prefix: &str, run: &RunId, part: impl Display) -> String {
    format!("{}_{part}", run.to_string().replacen("run", prefix, 1))
}

pub fn parse(prefix: &str, owner: &Owner, text: &str) -> Option<(RunId, usize)> {
    let (run, part) = text.strip_prefix(prefix)?.rsplit_once('_')?;
    let (run, part) = (
        RunId::parse(owner, &format!("run{run}"))?,
        part.parse().ok()?,
    );
    (id(prefix, &run, part) == text).then_some((run, part))
}

/// The number that ends our own id of a call or a message.
pub fn part_of(own_id: &str) -> &str {
    own_id.rsplit('_').next().unwrap_or_default()
}
