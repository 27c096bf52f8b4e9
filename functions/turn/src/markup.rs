//! Takes out of a reply's text what its server should have: reasoning in tags, and calls that were
//! written as text. Inside code, such marks are ordinary text.

use moratus_core::limits::Usage;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use crate::prompt::Declared;

const REASONING: [(&str, &str); 5] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("[THINK]", "[/THINK]"),
];
/// Some templates end the prompt with the opening tag, so the reply has only this one.
const UNOPENED_END: &str = "</think>";
/// How the open models' formats begin a call.
const CALLS: [&str; 11] = [
    "<tool_call>",
    "<function=",
    "<function_calls>",
    "<invoke name=",
    "<minimax:tool_call>",
    "[TOOL_CALLS]",
    "<|python_tag|>",
    "<|channel|>",
    "<|tool_call",
    "<｜tool▁call",
    "<｜DSML｜",
];

#[derive(Debug)]
pub enum Piece {
    Text(String),
    /// The text so far was not for the user after all.
    Unsay,
    /// What the provider has counted, where it says so before the reply's end.
    Counted(Usage),
}

#[derive(Debug, Default, PartialEq)]
pub struct Filtered {
    pub shown: String,
    pub has_call: bool,
    pub had_unmarked_reasoning: bool,
}

#[derive(Default)]
pub struct Filter {
    pieces: Option<UnboundedSender<Piece>>,
    /// What may yet turn out to be a mark.
    unread: String,
    result: Filtered,
    /// How much of `result.shown` has been sent.
    sent: usize,
    /// Nothing is sent until the reasoning has ended.
    is_holding: bool,
    /// The tag that ends the reasoning under way.
    reasoning_until: Option<&'static str>,
    has_reasoned: bool,
    is_counted: bool,
    /// How many backticks opened the code under way.
    code: Option<usize>,
}

impl Filter {
    /// `reasons_unmarked` is for a model whose replies start inside their reasoning.
    pub fn new(pieces: Option<UnboundedSender<Piece>>, reasons_unmarked: bool) -> Filter {
        Filter {
            pieces,
            is_holding: reasons_unmarked,
            ..Filter::default()
        }
    }

    pub fn note_count(&mut self, usage: Option<Usage>) {
        if let Some(usage) = usage.filter(|_| !self.is_counted) {
            self.is_counted = true;
            self.tell(Piece::Counted(usage));
        }
    }

    pub fn add(&mut self, text: &str) {
        self.unread.push_str(text);
        self.read(false);
    }

    pub fn finish(mut self, tools: &[Declared], is_cut_off: bool) -> Filtered {
        self.read(true);
        if is_call_in_json(&self.result.shown, tools) {
            self.result.has_call = true;
            self.unsay();
        } else if self.is_holding && is_cut_off {
            self.unsay();
        }
        self.is_holding = false;
        self.send();
        self.result
    }

    fn read(&mut self, is_end: bool) {
        let unread = std::mem::take(&mut self.unread);
        let mut rest = unread.as_str();
        while let Some(taken) = self.take(rest, is_end) {
            rest = &rest[taken..];
        }
        self.unread = rest.to_owned();
        self.send();
    }

    /// How many bytes at the start are dealt with. `None` if that depends on what follows.
    fn take(&mut self, text: &str, is_end: bool) -> Option<usize> {
        let first = text.chars().next()?;
        let may_become = |mark: &str| !is_end && text.len() < mark.len() && mark.starts_with(text);
        if let Some(end) = self.reasoning_until {
            if text.starts_with(end) {
                self.end_reasoning();
                return Some(end.len());
            }
            return (!may_become(end)).then(|| first.len_utf8());
        }
        if self.code.is_none() && matches!(first, '<' | '[') {
            let at_start = self.result.shown.trim_end_matches(' ');
            let at_start = at_start.is_empty() || at_start.ends_with('\n');
            let openers = REASONING.into_iter().filter(|_| at_start);
            let mut marks = openers
                .clone()
                .map(|(start, _)| start)
                .chain(CALLS)
                .chain([UNOPENED_END]);
            if let Some((start, end)) = openers.clone().find(|(start, _)| text.starts_with(start)) {
                self.reasoning_until = Some(end);
                return Some(start.len());
            } else if text.starts_with(UNOPENED_END) && !self.has_reasoned {
                // It is the tag itself, and not talk of it, where it starts or ends a line.
                let after = text[UNOPENED_END.len()..].chars().next();
                if after.is_none() && !is_end {
                    return None;
                } else if at_start || after.is_none_or(|next| next == '\n') || self.is_holding {
                    (self.result.had_unmarked_reasoning, self.result.has_call) = (true, false);
                    self.unsay();
                    self.end_reasoning();
                    return Some(UNOPENED_END.len());
                }
            } else if CALLS.iter().any(|mark| text.starts_with(mark)) {
                self.result.has_call = true;
            } else if marks.any(may_become) {
                return None;
            }
        }
        let length = match first {
            '`' => self.take_backticks(text, is_end)?,
            _ => first.len_utf8(),
        };
        if first == '\n' {
            self.code.take_if(|backticks| *backticks < 3);
        }
        let is_gap = self.has_reasoned && self.result.shown.is_empty() && first.is_whitespace();
        if !self.result.has_call && !is_gap {
            self.result.shown.push_str(&text[..length]);
        }
        Some(length)
    }

    fn take_backticks(&mut self, text: &str, is_end: bool) -> Option<usize> {
        let count = text.len() - text.trim_start_matches('`').len();
        if count == text.len() && count < 16 && !is_end {
            return None;
        }
        self.code = match self.code {
            None => Some(count),
            open => open.filter(|open| count < *open),
        };
        Some(count)
    }

    fn end_reasoning(&mut self) {
        (self.reasoning_until, self.has_reasoned, self.is_holding) = (None, true, false);
        if self.result.shown.trim().is_empty() {
            self.unsay();
        }
    }

    fn unsay(&mut self) {
        self.result.shown.clear();
        if std::mem::take(&mut self.sent) > 0 {
            self.tell(Piece::Unsay);
        }
    }

    fn send(&mut self) {
        if !self.is_holding && self.sent < self.result.shown.len() {
            self.tell(Piece::Text(self.result.shown[self.sent..].to_owned()));
            self.sent = self.result.shown.len();
        }
    }

    /// Nobody listens to a summary, or to a step that is being dropped.
    fn tell(&self, piece: Piece) {
        if let Some(pieces) = &self.pieces {
            pieces.send(piece).ok();
        }
    }
}

/// Whether the whole text is a call of one of these tools, as Llama and Qwen Coder write one.
fn is_call_in_json(text: &str, tools: &[Declared]) -> bool {
    let text = text.trim().trim_matches('`').trim_start_matches("json");
    let Ok(json) = serde_json::from_str::<Value>(text) else {
        return false;
    };
    let call = json.get(0).unwrap_or(&json);
    let has_arguments = call.get("arguments").or(call.get("parameters")).is_some();
    has_arguments && tools.iter().any(|tool| call["name"] == *tool.name)
}

#[cfg(test)]
mod tests {
    use tokio::sync::mpsc::unbounded_channel;

    use super::*;

    /// The result, and every text that the user was sent, however the reply is split.
    fn filtered(text: &str, reasons_unmarked: bool) -> (Filtered, String) {
        let tools = [Declared {
            name: "web_search".into(),
            description: String::new(),
            schema: Value::Null,
        }];
        let run = |parts: &[&str]| {
            let (pieces, mut received) = unbounded_channel();
            let mut filter = Filter::new(Some(pieces), reasons_unmarked);
            parts.iter().for_each(|part| filter.add(part));
            let (result, mut seen, mut kept) = (filter.finish(&tools, false), String::new(), 0);
            while let Ok(piece) = received.try_recv() {
                match piece {
                    Piece::Text(text) => seen += &text,
                    Piece::Unsay => kept = seen.len(),
                    Piece::Counted(_) => {}
                }
            }
            assert_eq!(seen[kept..], result.shown);
            (result, seen)
        };
        let by_letter = run(&Vec::from_iter(text.split_inclusive(|_| true)));
        for (cut, _) in text.char_indices() {
            assert_eq!(
                run(&[&text[..cut], &text[cut..]]).0,
                by_letter.0,
                "{text} at {cut}"
            );
        }
        by_letter
    }

    #[test]
    fn reasoning_in_tags_is_never_sent() {
        for text in [
            "<think>\nMaybe 300? <tool_call> `\n</think>\n\nIt is 412.",
            "<thinking>300</thinking>It is 412.",
            "[THINK]300[/THINK]It is 412.",
            "It is 412.",
        ] {
            let (result, seen) = filtered(text, false);
            assert_eq!((&*seen, result.has_call), ("It is 412.", false));
        }
        assert_eq!(filtered("<think>Maybe 300", false).1, "");
    }

    #[test]
    fn reasoning_with_no_opening_tag_is_taken_back_and_from_then_on_held() {
        let text = "Three? No.\n</think>\n\nFour.";
        let (first, _) = filtered(text, false);
        assert_eq!(
            (&*first.shown, first.had_unmarked_reasoning),
            ("Four.", true)
        );
        assert_eq!(filtered(text, true).1, "Four.");
        assert_eq!(filtered("Four.", true).1, "Four.");
    }

    #[test]
    fn a_call_written_as_text_is_noticed_and_left_out() {
        for (text, shown) in [
            (
                "I will look.\n<function=web_search>\nq\n</function>",
                "I will look.\n",
            ),
            ("<tool_call>{}</tool_call>", ""),
            ("Peki.[TOOL_CALLS]web_search[ARGS]{}", "Peki."),
            ("<｜tool▁calls▁begin｜>", ""),
            (r#"{"name": "web_search", "parameters": {}}"#, ""),
            (
                "```json\n{\"name\": \"web_search\", \"arguments\": {}}\n```",
                "",
            ),
        ] {
            let (result, _) = filtered(text, false);
            assert_eq!((&*result.shown, result.has_call), (shown, true), "{text}");
        }
    }

    #[test]
    fn talk_of_such_marks_stays() {
        for text in [
            "Qwen writes `<tool_call>` and ``</think>``.",
            "So:\n```xml\n<think>a</think>\n<tool_call>\n```\nDone <",
            "It puts <think> and </think> around its reasoning.[^1] a < b",
            r#"{"name": "Togg", "parameters": {}}"#,
        ] {
            let (result, seen) = filtered(text, false);
            assert_eq!((&*seen, result.has_call), (text, false));
        }
    }
}
