use std::time::Duration;

use moratus_core::fact::Retry;
use moratus_core::message::TURN_QUEUE;
use moratus_core::options::RESEARCH_TOOL;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::calculations::{Calculate, QueryTable};
use crate::read_file::ReadFile;
use crate::read_webpage::ReadWebpage;
use crate::schema::schema_of;
use crate::spec::{Arguments, Labels, ToolSpec};
use crate::web_search::WebSearch;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Research {
    /// One question, in the user's language, that makes sense with nothing else to go on.
    #[schemars(length(min = 1, max = 2000), pattern(r"\S"))]
    pub question: String,
    /// What else the researcher needs: the purpose, period and place, what is known already, and the addresses or file ids to read.
    #[schemars(length(max = 20_000))]
    pub context: Option<String>,
}

impl Arguments for Research {
    const SPEC: &'static ToolSpec = &ToolSpec {
        name: RESEARCH_TOOL,
        description: "Send out a researcher, who searches, reads and calculates, and returns notes that cite this chat's source numbers. The researcher sees nothing of the chat but what you pass. Make several calls in one reply: five work side by side.",
        schema: schema_of::<Self>,
        hidden_from_small_models: &["context"],
        rules: |_| Vec::new(),
        queue: TURN_QUEUE,
        retry: Retry::Redo,
        is_short: false,
        // A child has its own limits.
        timeout: Duration::MAX,
        labels: Labels {
            running: ("Researching", "Araştırılıyor"),
            done: ("Research complete", "Araştırma tamamlandı"),
            failed: ("The research failed", "Araştırma yapılamadı"),
        },
        detail: |_, _| String::new(),
    };
}

impl Research {
    /// A researcher gets those of these that its parent has. None costs money or changes anything.
    pub const TOOLS: [&str; 5] = [
        WebSearch::SPEC.name,
        ReadWebpage::SPEC.name,
        ReadFile::SPEC.name,
        Calculate::SPEC.name,
        QueryTable::SPEC.name,
    ];

    pub fn first_message(self) -> String {
        match self.context.filter(|it| !it.trim().is_empty()) {
            Some(context) => format!("{}\n\n{context}", self.question),
            None => self.question,
        }
    }
}
