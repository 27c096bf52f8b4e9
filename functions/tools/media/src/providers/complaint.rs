//! What a provider says went wrong, from whichever field it uses.

use serde_json::Value;

const CONTENT_SIGNS: [&str; 7] = [
    "content_policy",
    "content policy",
    "moderation",
    "safety system",
    "nsfw",
    "flagged as sensitive",
    "(e005)",
];
const CREDIT_SIGNS: [&str; 3] = [
    "insufficient_quota",
    "billing_hard_limit",
    "exhausted balance",
];

#[derive(Default)]
pub struct Complaint {
    pub words: String,
    codes: String,
}

impl Complaint {
    /// The `input` that some echo is left alone, so a prompt's own words decide nothing.
    pub fn in_reply(body: &Value) -> Complaint {
        let mut complaint = Complaint::default();
        complaint.note(&body["error"]);
        complaint.note(&body["detail"]);
        complaint.codes += body["error_type"].as_str().unwrap_or_default();
        complaint
    }

    pub fn is_about_content(&self) -> bool {
        self.shows(&CONTENT_SIGNS)
    }

    pub fn is_about_credit(&self) -> bool {
        self.shows(&CREDIT_SIGNS)
    }

    fn shows(&self, signs: &[&str]) -> bool {
        let all = format!("{} {}", self.codes, self.words).to_lowercase();
        signs.iter().any(|sign| all.contains(sign))
    }

    fn note(&mut self, part: &Value) {
        match part {
            Value::String(text) => self.words += &format!("{text} "),
            Value::Array(items) => items.iter().for_each(|item| self.note(item)),
            Value::Object(_) => {
                if let Some(field) = part["loc"][1].as_str() {
                    self.words += &format!("{field}: ");
                }
                self.note(&part["msg"]);
                self.note(&part["message"]);
                self.codes += &format!("{} {} ", part["type"], part["code"]);
            }
            _ => {}
        }
    }
}
