//! Assistants: stored options that runs name.

use std::collections::BTreeMap;

use anyhow::Result;
use moratus_core::ids::Owner;
use moratus_core::options::{AssistantId, Depth};
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail};
use moratus_http::ApiError;
use moratus_store::table::{Key, Table};
use moratus_store::write::Write;
use moratus_store::{Services, Settings};
use moratus_tools::{Arguments, Function, Research, app_of};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::RunLimits;
use crate::options::UNKNOWN_MODEL;
use crate::request::{
    MAX_INSTRUCTIONS_BYTES, MAX_TEMPLATES, MAX_URL_BYTES, UNKNOWN_TOOL, oversizes,
    too_many_templates,
};
use crate::{Admission, functions};

const MAX_ASSISTANTS: usize = 100;
pub const MAX_NAME_BYTES: usize = 64;
const MAX_TITLE_BYTES: usize = 200;
const MAX_GREETING_BYTES: usize = 4000;
/// A row of the table holds 400 KB.
const MAX_ROW_BYTES: usize = 380_000;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "AssistantRequest")]
pub struct AssistantFields {
    /// Its users see this and `greeting`, and nothing else.
    pub title: Option<String>,
    pub greeting: Option<String>,
    /// They come before a run's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instructions: Option<String>,
    /// One of `/v1/models`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// A run gets no other built-in tool, or app's. All by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub functions: Option<Vec<Function>>,
    /// A run can only lower them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<RunLimits>,
    /// For the runs that name none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub depth: Option<Depth>,
    /// Ids of its owner's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEMPLATES))]
    pub templates: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_URL_BYTES))]
    pub webhook_url: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Assistant {
    pub id: AssistantId,
    pub fields: AssistantFields,
    /// Those that `fields` names, so that a start need not look for them.
    pub(crate) templates: Vec<File>,
}

/// As text, since the table would reorder a schema's properties.
#[derive(Serialize, Deserialize)]
struct Row {
    json: String,
}

#[derive(Clone)]
pub struct Assistants {
    table: Table,
    /// Whose assistants are everyone's.
    operator: Option<Owner>,
}

fn key(owner: &Owner, name: &str) -> Key {
    let (pk, sk) = (format!("assistants#{owner}"), format!("name#{name}"));
    Key { pk, sk }
}

/// Of an assistant or a schedule.
pub fn is_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    name.len() <= MAX_NAME_BYTES
        && name.starts_with(char::is_alphanumeric)
        && name.chars().all(is_plain)
}

impl Assistants {
    pub(crate) fn new(services: &Services, settings: &Settings) -> Assistants {
        Assistants {
            table: services.store.table.clone(),
            operator: settings.text("MORATUS_OPERATOR").map(Owner::of_key),
        }
    }

    /// The first that has a name wins.
    fn holders(&self, owner: &Owner) -> Vec<Owner> {
        let mut holders = vec![owner.account()];
        holders.extend(self.operator.clone());
        holders.dedup();
        holders
    }

    /// Among those that the owner may use.
    pub async fn find(&self, owner: &Owner, name: &str) -> Result<Option<Assistant>> {
        for holder in self.holders(owner).iter().filter(|_| is_name(name)) {
            if let Some(Row { json }) = self.table.get(&key(holder, name)).await? {
                return Ok(Some(serde_json::from_str(&json)?));
            }
        }
        Ok(None)
    }

    /// Those that the owner may use, by name.
    pub async fn all(&self, owner: &Owner) -> Result<Vec<Assistant>> {
        let mut all = BTreeMap::new();
        for holder in self.holders(owner) {
            for assistant in self.held_by(&holder).await? {
                all.entry(assistant.id.name.clone()).or_insert(assistant);
            }
        }
        Ok(all.into_values().collect())
    }

    async fn held_by(&self, holder: &Owner) -> Result<Vec<Assistant>> {
        let rows: Vec<Row> = self
            .table
            .all(self.table.between(&key(holder, ""), "name$"))
            .await?;
        rows.iter()
            .map(|row| Ok(serde_json::from_str(&row.json)?))
            .collect()
    }

    pub async fn remove(&self, id: &AssistantId) -> Result<()> {
        self.table.delete(&key(&id.owner, &id.name)).await
    }

    pub async fn remove_all(&self, holder: &Owner) -> Result<()> {
        for assistant in self.held_by(holder).await? {
            self.remove(&assistant.id).await?;
        }
        Ok(())
    }
}

impl Admission {
    /// Makes it, or replaces all of it.
    pub async fn put_assistant(
        &self,
        id: AssistantId,
        fields: AssistantFields,
    ) -> Result<Assistant, ApiError> {
        if !is_name(&id.name) {
            return Err(ApiError::invalid(format!(
                "An assistant's name must have 1 to {MAX_NAME_BYTES} letters, digits or `_.-`, and start with a letter or digit."
            )));
        }
        let problems = self.problems_of(&fields).await?;
        if !problems.is_empty() {
            return Err(ApiError::invalid_fields(problems));
        }
        self.check_webhook(fields.webhook_url.as_deref())?;
        let others = self.assistants.held_by(&id.owner).await?;
        if others.iter().filter(|it| it.id != id).count() >= MAX_ASSISTANTS {
            return Err(ApiError::invalid(format!(
                "An owner may have at most {MAX_ASSISTANTS} assistants. Delete one first."
            )));
        }
        let templates = fields.templates.clone().unwrap_or_default();
        let templates = self.files(&id.owner, "/templates", templates).await?;
        let (key, assistant) = (
            key(&id.owner, &id.name),
            Assistant {
                id,
                fields,
                templates,
            },
        );
        let json = serde_json::to_string(&assistant).map_err(anyhow::Error::from)?;
        if json.len() > MAX_ROW_BYTES {
            let message = format!("An assistant may be at most {MAX_ROW_BYTES} bytes.");
            return Err(ApiError::new(Code::TooLarge, message));
        }
        self.assistants
            .table
            .write(Write::put(&key, &Row { json })?)
            .await?;
        Ok(assistant)
    }

    async fn problems_of(&self, fields: &AssistantFields) -> Result<Vec<Detail>> {
        let mut problems =
            functions::problems(fields.functions.as_deref().unwrap_or_default(), false).await?;
        problems.extend(oversizes([
            ("/title", &fields.title, MAX_TITLE_BYTES),
            ("/greeting", &fields.greeting, MAX_GREETING_BYTES),
            (
                "/instructions",
                &fields.instructions,
                MAX_INSTRUCTIONS_BYTES,
            ),
            ("/webhook_url", &fields.webhook_url, MAX_URL_BYTES),
        ]));
        problems.extend(too_many_templates(fields.templates.as_deref()));
        if fields
            .model
            .as_ref()
            .is_some_and(|it| !self.offer.models.contains(it))
        {
            problems.push(Detail::new("/model", UNKNOWN_MODEL));
        }
        // Its users may have apps that its owner lacks.
        let is_known = |name: &str| {
            app_of(name).is_some()
                || name == Research::SPEC.name
                || self.offer.tools.iter().any(|it| it.name == name)
        };
        let unknown = fields
            .tools
            .iter()
            .flatten()
            .position(|name| !is_known(name));
        problems.extend(unknown.map(|index| Detail::new(format!("/tools/{index}"), UNKNOWN_TOOL)));
        Ok(problems)
    }
}
