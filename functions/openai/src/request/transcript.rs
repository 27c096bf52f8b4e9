//! The messages, calls and answers of a request, in order.

use std::collections::HashMap;
use std::sync::LazyLock;

use moratus_core::json::{digest, parse};
use moratus_core::options::{ImportedCall, ImportedMessage, Role};
use moratus_core::problem::Code;
use moratus_core::text::shorten;
use moratus_http::ApiError;
use moratus_tools::MAX_RESULT_BYTES;
use regex_lite::Regex;
use serde_json::{Value, json};

use super::content::ContentReader;
use super::{InputFile, Params};
use crate::error::{about, invalid};
use crate::input_items;

const MAX_ENTRIES: usize = 10_000;
const ONLY_FILES: &str = "(See the attached files.)";
/// As after a hand-off between agents.
const AFTER_WORDS: &str = "(Go on with the user's request, in their language.)";
const ONLY_INSTRUCTIONS: &str = "(Follow your instructions.)";
/// Calls with no signed reasoning may not be in the model's current turn, so this starts a new one.
const AFTER_RESULTS: &str =
    "(Go on with the user's request from these results, in their language.)";

/// Its number meant a source of another chat, and could now be taken for one of this chat's.
/// The group is code, which stays.
static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?ms)(```.*?```|`[^`\n]*`)|^\[\^\d+\]: |\[\^\d+\]").expect("it is valid")
});

pub enum Entry {
    System {
        role: String,
        text: String,
    },
    User {
        text: String,
        files: Vec<InputFile>,
    },
    Assistant(String),
    Call {
        id: String,
        name: String,
        arguments: String,
    },
    Output {
        id: String,
        text: String,
    },
    Approval {
        id: String,
        approve: bool,
        reason: Option<String>,
    },
    /// To an item of a stored response.
    Reference(String),
}

impl Entry {
    pub(super) fn message(
        mut message: Params,
        reader: &mut ContentReader,
    ) -> Result<Entry, ApiError> {
        let role: String = message.need("role")?;
        Ok(match role.as_str() {
            "system" | "developer" => Entry::System {
                role,
                text: reader.text(&mut message, "content")?,
            },
            "assistant" => Entry::Assistant(reader.text(&mut message, "content")?),
            "user" => match reader.read(&mut message, "content")? {
                (text, files) if text.trim().is_empty() => Entry::User { text, files },
                (text, files) => {
                    // It tells the people of a group chat apart.
                    let name = message.take::<String>("name")?.map(|it| it + ": ");
                    Entry::User {
                        text: name.unwrap_or_default() + &text,
                        files,
                    }
                }
            },
            _ => return Err(message.refusal("role", "is not supported")),
        })
    }

    pub(super) fn call(id: String, mut call: Params) -> Result<Entry, ApiError> {
        Ok(Entry::Call {
            id,
            name: call.need("name")?,
            arguments: call.take("arguments")?.unwrap_or_default(),
        })
    }

    pub(super) fn output(
        id: String,
        mut item: Params,
        field: &str,
        reader: &mut ContentReader,
    ) -> Result<Entry, ApiError> {
        match reader.text(&mut item, field)? {
            text if text.len() > MAX_RESULT_BYTES => Err(about(
                Code::TooLarge,
                &item.path_of(field),
                "may be at most 1 MB",
            )),
            text => Ok(Entry::Output { id, text }),
        }
    }

    /// The id of what it answers.
    pub fn answered(&self) -> Option<&str> {
        match self {
            Entry::Output { id, .. } | Entry::Approval { id, .. } => Some(id),
            _ => None,
        }
    }

    pub fn is_by_model(&self) -> bool {
        matches!(self, Entry::Assistant(_) | Entry::Call { .. })
    }
}

pub struct Transcript {
    pub entries: Vec<Entry>,
    /// Its name in the request.
    pub param: &'static str,
}

impl Transcript {
    pub(super) fn new(
        mut entries: Vec<Entry>,
        param: &'static str,
    ) -> Result<Transcript, ApiError> {
        let is_blank = |entry: &Entry| matches!(entry, Entry::User { text, files } if text.trim().is_empty() && files.is_empty());
        if entries.last().is_some_and(is_blank) {
            return Err(invalid(param, "must not end with an empty message"));
        }
        entries.retain(|entry| !is_blank(entry));
        match entries.len() {
            ..=MAX_ENTRIES => Ok(Transcript { entries, param }),
            _ => Err(invalid(
                param,
                format!("may have at most {MAX_ENTRIES} items"),
            )),
        }
    }

    /// What has been, and what the user has said since.
    pub fn split(&self) -> (&[Entry], &[Entry]) {
        let is_past = |it: &Entry| it.is_by_model() || it.answered().is_some();
        self.entries.split_at(
            self.entries
                .iter()
                .rposition(is_past)
                .map_or(0, |at| at + 1),
        )
    }

    pub fn system(&self) -> impl Iterator<Item = String> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::System { text, .. } => Some(text.clone()),
            _ => None,
        })
    }

    pub fn questions(entries: &[Entry]) -> impl Iterator<Item = &str> {
        entries.iter().filter_map(|entry| match entry {
            Entry::User { text, .. } if text.trim().is_empty() => Some(ONLY_FILES),
            Entry::User { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }

    /// Without the system's messages, which are settings.
    pub fn exchanges(&self) -> Vec<&Entry> {
        let counts = |entry: &&Entry| match entry {
            Entry::System { .. } => false,
            Entry::Assistant(text) => !text.trim().is_empty(),
            _ => true,
        };
        self.entries.iter().filter(counts).collect()
    }

    pub fn digest(exchanges: &[&Entry]) -> String {
        digest(&Value::from_iter(
            exchanges.iter().map(|it| input_items::item(it)),
        ))
    }

    pub fn files(entries: &[Entry]) -> Vec<&InputFile> {
        let files = entries.iter().filter_map(|entry| match entry {
            Entry::User { files, .. } => Some(files),
            _ => None,
        });
        files.flatten().collect()
    }

    /// What a new run is asked, given that these are the entries that it has not seen.
    pub fn question(&self, new: &[Entry], has_instructions: bool) -> Result<String, ApiError> {
        match (
            Vec::from_iter(Transcript::questions(new)),
            self.split().0.last(),
        ) {
            (questions, _) if !questions.is_empty() => Ok(questions.join("\n\n")),
            (_, Some(Entry::Output { .. } | Entry::Approval { .. })) => {
                Ok(AFTER_RESULTS.to_owned())
            }
            (_, Some(Entry::Assistant(_))) => Ok(AFTER_WORDS.to_owned()),
            (_, None) if has_instructions => Ok(ONLY_INSTRUCTIONS.to_owned()),
            _ => Err(invalid(
                self.param,
                "must end with a user's message, or with the answers to the last calls",
            )),
        }
    }

    /// What has been, for a new chat.
    pub fn history(&self) -> Result<Vec<ImportedMessage>, ApiError> {
        let mut messages: Vec<ImportedMessage> = Vec::new();
        // Where each call is that has no output yet. Some clients use the same ids in every turn.
        let mut open = HashMap::new();
        let said = |role, content| ImportedMessage {
            role,
            content,
            calls: Vec::new(),
        };
        for entry in self.split().0 {
            match entry {
                Entry::User { files, .. } => {
                    let mut text =
                        String::from_iter(Transcript::questions(std::slice::from_ref(entry)));
                    // All of a chat's files are attached to its new run, which would hide whose they were.
                    if !files.is_empty() {
                        let names = Vec::from_iter(files.iter().map(InputFile::mention)).join(", ");
                        text += &format!("\n\n(Sent with this message: {names})");
                    }
                    messages.push(said(Role::User, text));
                }
                Entry::Assistant(text) => {
                    let text = CITATION.replace_all(text, "$1").into_owned();
                    messages.extend((!text.trim().is_empty()).then(|| said(Role::Assistant, text)));
                }
                Entry::Call {
                    id,
                    name,
                    arguments,
                } => {
                    let joins = |last: &ImportedMessage| {
                        last.role == Role::Assistant && (last.calls.is_empty() || !open.is_empty())
                    };
                    if !messages.last().is_some_and(joins) {
                        messages.push(said(Role::Assistant, String::new()));
                    }
                    let at = messages.len() - 1;
                    open.insert(id, (at, messages[at].calls.len()));
                    // Providers take only an object, whatever the model once wrote.
                    let arguments = parse(arguments.as_bytes()).ok().filter(Value::is_object);
                    messages[at].calls.push(ImportedCall {
                        name: name.clone(),
                        arguments: arguments.unwrap_or(json!({})),
                        result: String::new(),
                    });
                }
                Entry::Output { id, text } => {
                    let (at, call) = open.remove(id).ok_or_else(|| self.no_call(id))?;
                    messages[at].calls[call].result.clone_from(text);
                }
                Entry::System { .. } | Entry::Approval { .. } | Entry::Reference(_) => {}
            }
        }
        open.keys()
            .min()
            .map_or(Ok(messages), |id| Err(self.no_answer(id)))
    }

    pub fn no_call(&self, id: &str) -> ApiError {
        invalid(
            self.param,
            format!(
                "answers {}, and there is no such call to answer",
                shorten(id, 100)
            ),
        )
    }

    pub fn no_answer(&self, id: &str) -> ApiError {
        invalid(self.param, format!("must answer {}", shorten(id, 100)))
    }
}
