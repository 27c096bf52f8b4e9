//! The options as a request sends them, and the checks that need nothing but the request.

use moratus_core::locale::Locale;
use moratus_core::options::Depth;
use moratus_core::problem::Detail;
use moratus_store::clock;
use moratus_tools::{Arguments, Function, Research, app_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::AssistantFields;
use crate::limits::RunLimits;

pub(crate) const MAX_INSTRUCTIONS_BYTES: usize = 100_000;
/// Providers take 128.
const MAX_TOOLS: usize = 120;
const MAX_METADATA_BYTES: usize = 64 * 1024;
pub(crate) const MAX_TEMPLATES: usize = 4;
pub(crate) const MAX_URL_BYTES: usize = 2048;
pub(crate) const UNKNOWN_TOOL: &str = "is not one of /v1/tools";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunOptions {
    /// One of `/v1/assistants`. The chat keeps it for its later runs.
    pub(crate) assistant: Option<String>,
    /// One of `/v1/models`. The chat keeps it too.
    pub(crate) model: Option<String>,
    /// The caller's own tools, beside the assistant's. A batch refuses them.
    pub(crate) functions: Option<Vec<Function>>,
    pub(crate) locale: Option<Locale>,
    /// An IANA name such as `Europe/Istanbul`, which sets the model's "today". UTC by default.
    pub(crate) timezone: Option<String>,
    /// Added to the system prompt. At most 100,000 bytes.
    pub(crate) instructions: Option<String>,
    /// The names to offer, at most 120. All by default.
    pub(crate) tools: Option<Vec<String>>,
    /// `deep` adds the tool `research`. By default the assistant's, or `normal`.
    pub(crate) depth: Option<Depth>,
    /// Ids of a Word and a PowerPoint file, in which documents of each kind are written.
    #[schemars(length(max = MAX_TEMPLATES))]
    pub(crate) templates: Option<Vec<String>>,
    /// Each is lowered to the assistant's and the operator's.
    pub(crate) limits: Option<RunLimits>,
    /// A JSON Schema of an object, for the run's `output`. Any property may come back null.
    pub(crate) output_schema: Option<Map<String, Value>>,
    /// Told when it ends or waits.
    #[schemars(length(max = MAX_URL_BYTES))]
    pub(crate) webhook_url: Option<String>,
    /// Returned with the run. At most 64 KB.
    pub(crate) metadata: Option<Map<String, Value>>,
}

/// Each is a field's path, its text and the most bytes that it may have.
pub(crate) fn oversizes<const N: usize>(
    fields: [(&str, &Option<String>, usize); N],
) -> Vec<Detail> {
    let over = fields
        .into_iter()
        .filter(|(_, text, most)| text.as_ref().is_some_and(|it| it.len() > *most));
    over.map(|(path, _, most)| Detail::new(path, format!("may be at most {most} bytes")))
        .collect()
}

pub(crate) fn too_many_templates(ids: Option<&[String]>) -> Option<Detail> {
    let rule = format!("may have at most {MAX_TEMPLATES} files");
    (ids?.len() > MAX_TEMPLATES).then(|| Detail::new("/templates", rule))
}

impl RunOptions {
    pub(crate) fn problems(&self) -> Vec<Detail> {
        let mut problems = oversizes([
            ("/instructions", &self.instructions, MAX_INSTRUCTIONS_BYTES),
            (
                "/metadata",
                &Some(json!(self.metadata).to_string()),
                MAX_METADATA_BYTES,
            ),
            ("/webhook_url", &self.webhook_url, MAX_URL_BYTES),
        ]);
        if let Some(None) = self
            .timezone
            .as_ref()
            .map(|name| clock::now().date_in(name))
        {
            let rule = "must be an IANA name, such as Europe/Istanbul";
            problems.push(Detail::new("/timezone", rule));
        }
        problems.extend(too_many_templates(self.templates.as_deref()));
        problems
    }

    /// The assistant's, and then its own, which take the place of any of the same name.
    pub(crate) fn take_functions(
        &mut self,
        preset: &AssistantFields,
        is_batch: bool,
        problems: &mut Vec<Detail>,
    ) -> Vec<Function> {
        let own = self.functions.take().unwrap_or_default();

        let mut all = preset.functions.clone().unwrap_or_default();
        all.retain(|it| own.iter().all(|other| other.name != it.name));
        all.extend(own);
        if is_batch && !all.is_empty() {
            let rule = "a batch cannot wait for functions, neither its own nor its assistant's";
            problems.push(Detail::new("/functions", rule));
        }
        all
    }

    pub(crate) fn tools_among(
        &self,
        known: &[&str],
        preset: &AssistantFields,
        functions: &[Function],
        called: Option<&str>,
        problems: &mut Vec<Detail>,
    ) -> Vec<String> {
        let is_known =
            |name: &str| known.contains(&name) || functions.iter().any(|it| it.name == name);
        let names = self.tools.iter().flatten().enumerate();
        let unknown = names.filter(|(_, name)| !is_known(name)).take(10);
        problems
            .extend(unknown.map(|(index, _)| Detail::new(format!("/tools/{index}"), UNKNOWN_TOOL)));
        let mut tools = Vec::from_iter(known.iter().map(|name| name.to_string()));
        for allowed in [&self.tools, &preset.tools].into_iter().flatten() {
            tools.retain(|name| allowed.contains(name) || name == Research::SPEC.name);
        }
        // A direct call is shown to no model, so it needs no tool of an app but its own.
        tools.retain(|name| app_of(name).is_none() || called.is_none_or(|called| called == name));
        tools.retain(|name| functions.iter().all(|it| it.name != *name));
        tools.extend(functions.iter().map(|it| it.name.clone()));
        if tools.len() > MAX_TOOLS {
            let rule = format!(
                "a run can offer {MAX_TOOLS} tools, and this one would have {}: name those that it needs, or remove an app",
                tools.len()
            );
            problems.push(Detail::new("/tools", rule));
        }
        tools
    }
}
