//! Ids that say where their thing is stored: a file's names its run, and a run's its chat.
//!
//! Every id is looked up under its owner, so another owner's id finds nothing.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::json::digest;

/// Whose data it is. The prefix keeps owners of different kinds of credential apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Owner(String);

impl Owner {
    pub fn of_key(name: &str) -> Owner {
        Owner(format!("key:{name}"))
    }

    /// An issuer has no `#`, so no two pairs give the same owner.
    pub fn of_token(issuer: &str, subject: &str) -> Owner {
        Owner(format!("oidc:{issuer}#{subject}"))
    }

    /// An end user of a key's owner. An id has no space, so no two pairs give the same owner.
    pub fn user(&self, id: &str) -> Owner {
        Owner(format!("user:{id} {self}"))
    }

    /// Of an end user.
    pub fn user_id(&self) -> Option<&str> {
        Some(self.as_end_user()?.0)
    }

    /// Who pays: the key's owner for an end user, and otherwise this one.
    pub fn account(&self) -> Owner {
        Owner(self.as_end_user().map_or(&*self.0, |it| it.1).to_owned())
    }

    fn as_end_user(&self) -> Option<(&str, &str)> {
        self.0.strip_prefix("user:")?.split_once(' ')
    }

    /// Holds what the operator offers to everyone, and the deployment's own counts. No caller is this owner.
    pub fn operator() -> Owner {
        Owner("operator".to_owned())
    }

    /// Someone who signed in, or an end user. They have the lower limits.
    pub fn is_user(&self) -> bool {
        self.0.starts_with("oidc:") || self.user_id().is_some()
    }

    /// Whether a key's owner can be named by a folder of the inbox.
    pub fn is_folder_name(name: &str) -> bool {
        let is_plain = |c: char| c.is_alphanumeric() || "_.@-".contains(c);
        name.len() <= 100 && name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain)
    }

    /// The owner's part of the outbox. No two owners share one.
    pub fn folder(&self) -> String {
        match self.key_name().filter(|name| Owner::is_folder_name(name)) {
            Some(name) => name.to_owned(),
            None => format!("_{}", digest(&json!(self))),
        }
    }

    /// As apps and webhooks are told it.
    pub fn name(&self) -> &str {
        self.key_name().unwrap_or(&self.0)
    }

    pub fn key_name(&self) -> Option<&str> {
        self.0.strip_prefix("key:")
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChatId {
    owner: Owner,
    token: String,
}

const TOKEN_BYTES: usize = 12;
const SENT_MARK: &str = "in";
const CHILD_MARK: char = 'c';

impl ChatId {
    pub fn new(owner: Owner, random: [u8; TOKEN_BYTES]) -> ChatId {
        let token = hex::encode(random);
        ChatId { owner, token }
    }

    /// The same for the same seed, so that making it twice makes one.
    pub fn derived(owner: &Owner, seed: &Value) -> ChatId {
        let token = hex::encode(&Sha256::digest(seed.to_string())[..TOKEN_BYTES]);
        let owner = owner.clone();
        ChatId { owner, token }
    }

    pub fn parse(owner: &Owner, id: &str) -> Option<ChatId> {
        ChatId::with_token(owner, id.strip_prefix("chat_")?)
    }

    fn with_token(owner: &Owner, token: &str) -> Option<ChatId> {
        let chat = ChatId::new(owner.clone(), hex::decode(token).ok()?.try_into().ok()?);
        (chat.token == token).then_some(chat)
    }

    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    pub fn run(&self, number: u32) -> RunId {
        let chat = self.clone();
        RunId {
            chat,
            number,
            child: None,
        }
    }
}

impl fmt::Display for ChatId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chat_{}", self.token)
    }
}

/// A chat's runs are numbered from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunId {
    pub chat: ChatId,
    pub number: u32,
    /// For a child of the run with that number: which of its calls started it, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub child: Option<u32>,
}

impl RunId {
    pub fn parse(owner: &Owner, id: &str) -> Option<RunId> {
        let (token, number) = id.strip_prefix("run_")?.split_once('_')?;
        let (number, child) = match number.split_once(CHILD_MARK) {
            Some((number, child)) => (number, Some(child.parse().ok()?)),
            None => (number, None),
        };
        let run = RunId {
            child,
            ..ChatId::with_token(owner, token)?.run(number.parse().ok()?)
        };
        (run.to_string() == id).then_some(run)
    }

    /// The run that made the file with this id.
    pub fn of_file(owner: &Owner, file_id: &str) -> Option<RunId> {
        let (run, _) = file_id.strip_prefix("file_")?.rsplit_once('_')?;
        RunId::parse(owner, &format!("run_{run}"))
    }

    /// The child that this call of the run starts.
    pub fn child_of(&self, call_id: &str) -> RunId {
        let child = call_id.rsplit('_').next().and_then(|it| it.parse().ok());
        RunId {
            child,
            ..self.clone()
        }
    }

    /// For a child: the run that started it, and that run's call.
    pub fn started_by(&self) -> Option<(RunId, String)> {
        let parent = self.chat.run(self.number);
        let call_id = parent.call_id(self.child? as usize);
        Some((parent, call_id))
    }

    /// Follows the number, in ids and keys. Only a child has one.
    pub fn suffix(&self) -> String {
        self.child
            .map(|it| format!("{CHILD_MARK}{it}"))
            .unwrap_or_default()
    }

    /// The chat's earlier runs, newest first.
    pub fn earlier(&self) -> impl Iterator<Item = RunId> + Send + use<> {
        let chat = self.chat.clone();
        (1..self.number).rev().map(move |number| chat.run(number))
    }

    pub(crate) fn file_id(&self, nth: usize) -> String {
        format!("file_{}_{}_{nth}", self.chat.token, self.number)
    }

    /// Of a file that came with the run's request.
    pub fn sent_file_id(&self, nth: usize) -> String {
        format!("file_{}_{}_{SENT_MARK}{nth}", self.chat.token, self.number)
    }

    pub fn call_id(&self, nth: usize) -> String {
        format!("call_{}{}_{nth}", self.number, self.suffix())
    }

    pub fn message_id(&self, first_seq: u64) -> String {
        format!("msg_{}{}_{first_seq}", self.number, self.suffix())
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "run_{}_{}{}",
            self.chat.token,
            self.number,
            self.suffix()
        )
    }
}

/// Whether a user brought the file, and no tool made it.
pub fn is_users_file(owner: &Owner, file_id: &str) -> bool {
    let is_sent = file_id
        .rsplit_once('_')
        .is_some_and(|it| it.1.starts_with(SENT_MARK));
    is_sent || UploadId::parse(owner, file_id).is_some()
}

/// A batch keeps its rows and objects as a chat does, under a chat id that no chat has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BatchId(pub ChatId);

impl BatchId {
    pub fn parse(owner: &Owner, id: &str) -> Option<BatchId> {
        ChatId::with_token(owner, id.strip_prefix("batch_")?).map(BatchId)
    }

    pub fn of_file(owner: &Owner, file_id: &str) -> Option<BatchId> {
        BatchId::parse(owner, file_id.strip_prefix("file_")?.rsplit_once('_')?.0)
    }

    pub fn file_id(&self, kind: &str) -> String {
        format!("file_{self}_{kind}")
    }

    pub fn owner(&self) -> &Owner {
        self.0.owner()
    }
}

impl fmt::Display for BatchId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "batch_{}", self.0.token)
    }
}

/// An upload keeps its row as a chat does, under a chat id that no chat has.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct UploadId(pub ChatId);

impl UploadId {
    pub fn parse(owner: &Owner, file_id: &str) -> Option<UploadId> {
        ChatId::with_token(owner, file_id.strip_prefix("file_upload_")?).map(UploadId)
    }
}

impl fmt::Display for UploadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "file_upload_{}", self.0.token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_has_exactly_one_spelling() {
        let owner = Owner::of_key("a");
        let run = ChatId::new(owner.clone(), [0xab; 12]).run(7);
        let id = run.to_string();
        assert_eq!(RunId::parse(&owner, &id), Some(run.clone()));
        let child = run.child_of(&run.call_id(12));
        assert_eq!(
            RunId::parse(&owner, &format!("{id}c12")),
            Some(child.clone())
        );
        assert_eq!(child.started_by(), Some((run.clone(), run.call_id(12))));
        assert_eq!(RunId::of_file(&owner, &run.file_id(2)), Some(run));
        for other in [
            id.replace("_7", "_07"),
            id.replace("_7", "_+7"),
            format!("{id}c"),
            format!("{id}c012"),
            format!("{id}c1c2"),
            id.replace("ab", "AB"),
            id.replacen("ab", "", 1),
            "run_../_1".into(),
        ] {
            assert_eq!(RunId::parse(&owner, &other), None, "{other}");
        }
    }
}
