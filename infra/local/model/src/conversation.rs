//! A Chat Completions request as the tokens that the model reads.
//!
//! The models' own templates drop tools or earlier calls, so one ChatML layout serves them all.

use serde::Deserialize;
use serde_json::Value;

use crate::action::{self, Tool};
use crate::research;
use crate::vocabulary::Vocabulary;

const HOW_TO_ACT: &str = r#"Each of your turns is one JSON object that calls one tool: {"name": ..., "arguments": {...}}. The tools:"#;

#[derive(Deserialize)]
pub struct Request {
    messages: Vec<Message>,
    #[serde(default)]
    tools: Vec<Function<Tool>>,
    tool_choice: Option<String>,
    pub max_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: Option<String>,
    #[serde(default)]
    tool_calls: Vec<Function<Call>>,
}

#[derive(Deserialize)]
struct Function<T> {
    function: T,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    arguments: String,
}

impl Request {
    /// What the next turn must fit. With no tools it is plain text.
    pub fn schema(&self) -> Option<Value> {
        let (choice, reply) = (self.tool_choice.as_deref(), Tool::reply());
        let query = research::sheet_query(&self.attached());
        let tools = self
            .useful_tools()
            .into_iter()
            .filter(|_| choice != Some("none"));
        let tools = tools.map(|tool| {
            query
                .as_ref()
                .filter(|it| it.name == tool.name)
                .unwrap_or(tool)
        });
        let is_first_step = self.messages.last().is_some_and(|last| last.role == "user");
        if is_first_step
            && query.is_some()
            && tools.clone().any(|tool| tool.name == research::QUERY)
        {
            return Some(action::schema(query.iter()));
        }
        let last_result = self.messages.last().filter(|last| last.role == "tool");
        if let Some(result) = last_result.and_then(|last| last.content.as_deref())
            && let Some(only) = research::only_choice(result, tools.clone())
        {
            return Some(action::schema([only].iter()));
        }
        let reply = Some(&reply).filter(|_| choice != Some("required"));
        (!self.tools.is_empty()).then(|| action::schema(tools.chain(reply)))
    }

    fn useful_tools(&self) -> Vec<&Tool> {
        let (results, is_about_files) = (results(&self.messages), !self.attached().is_empty());
        let tools = self.tools.iter().map(|tool| &tool.function);
        tools
            .filter(|tool| research::is_of_use(tool, &results, is_about_files))
            .collect()
    }

    /// What was read of the latest question's attachments, which comes just before it.
    fn attached(&self) -> Vec<&str> {
        let question = self
            .messages
            .iter()
            .rposition(|it| it.role == "user")
            .unwrap_or(0);
        let before = &self.messages[..question.saturating_sub(1)];
        let first = before
            .iter()
            .rposition(|it| it.role != "tool")
            .map_or(0, |at| at + 1);
        let mut read = results(&before[first..]);
        read.retain(|it| it.contains(r#""url":"file:"#));
        read
    }

    pub fn tokens(&self, vocabulary: &Vocabulary) -> Vec<u32> {
        let opening = |role: &str| match (role, vocabulary.thinks) {
            ("assistant", true) => "assistant\n<think>\n\n</think>\n".to_owned(),
            ("system", true) => "system\nReasoning Mode: /no_think\n\n".to_owned(),
            _ => format!("{role}\n"),
        };
        let mut tokens = Vec::new();
        for (role, text) in self.turns() {
            tokens.push(vocabulary.turn_start);
            tokens.extend(vocabulary.encode(&(opening(role) + &text)));
            tokens.push(vocabulary.turn_end);
            tokens.extend(vocabulary.encode("\n"));
        }
        tokens.push(vocabulary.turn_start);
        tokens.extend(vocabulary.encode(&opening("assistant")));
        tokens
    }

    fn turns(&self) -> Vec<(&'static str, String)> {
        let (system, rest) = match self.messages.split_first() {
            Some((first, rest)) if first.role == "system" => (first.content.clone(), rest),
            _ => (None, &self.messages[..]),
        };
        let system = system.into_iter().chain(self.tool_list());
        let mut turns = vec![("system", Vec::from_iter(system).join("\n\n"))];
        let mut request = "";
        for message in rest {
            if message.role == "user" {
                request = message.content.as_deref().unwrap_or_default();
            }
            turns.push(self.turn(message, request));
        }
        turns
    }

    fn tool_list(&self) -> Option<String> {
        let signatures = self.useful_tools().into_iter().map(Tool::signature);
        let signatures = Vec::from_iter(signatures.chain([Tool::reply().signature()]));
        (!self.tools.is_empty()).then(|| format!("{HOW_TO_ACT}\n- {}", signatures.join("\n- ")))
    }

    fn turn(&self, message: &Message, request: &str) -> (&'static str, String) {
        let text = message.content.clone().unwrap_or_default();
        let calls = message.tool_calls.iter().map(|Function { function }| {
            action::call(
                &function.name,
                function.arguments.parse().unwrap_or_default(),
            )
        });
        match message.role.as_str() {
            "assistant" if calls.len() > 0 => ("assistant", Vec::from_iter(calls).join("\n")),
            "assistant" if self.tools.is_empty() => ("assistant", text),
            "assistant" => ("assistant", action::reply(&text)),
            "tool" => {
                let reminder = research::reminder(&text, request);
                (
                    "user",
                    format!("<tool_response>\n{text}\n</tool_response>{reminder}"),
                )
            }
            _ => ("user", text),
        }
    }
}

fn results(messages: &[Message]) -> Vec<&str> {
    let results = messages.iter().filter(|it| it.role == "tool");
    results.filter_map(|it| it.content.as_deref()).collect()
}
