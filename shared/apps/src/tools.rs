//! What an app lists, sorted into the tools that can be offered and those that cannot.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use moratus_core::text::shorten;
use moratus_tools::AppTool;
use rmcp::model::Tool;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::app::App;

/// A row of the table holds 400 KB.
const MAX_LIST_BYTES: usize = 300_000;
const MAX_TOOLS: usize = 500;
const MAX_SKIPPED: usize = 50;
const MAX_NAME_CHARS: usize = 128;
const MAX_DESCRIPTION_CHARS: usize = 4000;

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub connection: String,
    tools: Vec<ListedTool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<Arc<str>>,
    pub skipped: Vec<Skipped>,
}

#[derive(Serialize, Deserialize)]
struct ListedTool {
    name: String,
    description: String,
    schema: Value,
    read_only: bool,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Skipped {
    name: String,
    reason: String,
}

impl Listing {
    pub async fn of(app: &App, listed: Vec<Tool>, instructions: Option<String>) -> Result<Listing> {
        let instructions = instructions.filter(|said| !said.trim().is_empty());
        let mut listing = Listing {
            connection: app.connection(),
            instructions: instructions.map(|said| shorten(&said, MAX_DESCRIPTION_CHARS).into()),
            ..Listing::default()
        };
        let (mut names, mut bytes) = (HashSet::new(), 0);
        let listed = Vec::from_iter(listed.into_iter().map(ListedTool::from));
        let schemas = listed
            .iter()
            .take(MAX_TOOLS + MAX_SKIPPED)
            .map(|tool| &tool.schema);
        let mut flaws = moratus_schema::vet(&Vec::from_iter(schemas))
            .await?
            .into_iter();
        for tool in listed {
            let flaw = flaws.next();
            let size = json!(tool).to_string().len();
            let reason = if !(1..=MAX_NAME_CHARS).contains(&tool.name.chars().count()) {
                Some(format!(
                    "Its name must have 1 to {MAX_NAME_CHARS} characters."
                ))
            } else if !names.insert(AppTool::name_of(app.name(), &tool.name)) {
                Some("An earlier tool has the same name.".to_owned())
            } else if flaw.is_none() || names.len() > MAX_TOOLS || bytes + size > MAX_LIST_BYTES {
                Some(format!(
                    "A list may have {MAX_TOOLS} tools in {MAX_LIST_BYTES} bytes."
                ))
            } else {
                flaw.flatten()
                    .map(|flaw| format!("Its schema cannot be used: {flaw}."))
            };
            match reason {
                None => {
                    bytes += size;
                    listing.tools.push(tool);
                }
                Some(_) if listing.skipped.len() == MAX_SKIPPED => {}
                Some(reason) => {
                    let name = shorten(&tool.name, MAX_NAME_CHARS);
                    listing.skipped.push(Skipped { name, reason });
                }
            }
        }
        Ok(listing)
    }

    pub fn tools_of(&self, app: &App) -> Vec<AppTool> {
        let tools = self.tools.iter().map(|tool| AppTool {
            name: AppTool::name_of(app.name(), &tool.name),
            app: app.name().to_owned(),
            tool: tool.name.clone(),
            description: tool.description.clone(),
            schema: tool.schema.clone(),
            read_only: tool.read_only,
            needs_approval: app.needs_approval(tool.read_only),
            instructions: self.instructions.clone(),
            connection: self.connection.clone(),
        });
        tools.collect()
    }
}

impl From<Tool> for ListedTool {
    fn from(tool: Tool) -> ListedTool {
        // Some providers refuse a tool that has no description.
        let said = [tool.description.as_deref(), tool.title.as_deref()];
        let description = said
            .into_iter()
            .flatten()
            .find(|text| !text.trim().is_empty());
        ListedTool {
            description: shorten(description.unwrap_or(&tool.name), MAX_DESCRIPTION_CHARS),
            name: tool.name.into_owned(),
            schema: json!(tool.input_schema),
            read_only: tool.annotations.and_then(|said| said.read_only_hint) == Some(true),
        }
    }
}
