//! The options of a run, which a batch takes too.

use std::collections::HashSet;
use std::num::NonZeroU64;

use futures::future::try_join_all;
use moratus_core::ids::{ChatId, Owner};
use moratus_core::limits::Limits;
use moratus_core::locale::Locale;
use moratus_core::options::Options;
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail};
use moratus_core::text::shorten;
use moratus_http::ApiError;
use moratus_store::bucket::Bucket;
use moratus_store::clock;
use moratus_tools::{AppTool, app_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{Admission, fields};

const MAX_INSTRUCTIONS_BYTES: usize = 100_000;
/// Providers take 128.
const MAX_TOOLS: usize = 120;
const MAX_METADATA_BYTES: usize = 64 * 1024;
const MAX_TEMPLATES: usize = 4;
const MAX_URL_BYTES: usize = 2048;
const MAX_ID_CHARS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunOptions {
    locale: Option<Locale>,
    /// An IANA name such as `Europe/Istanbul`, which sets the model's "today". UTC by default.
    timezone: Option<String>,
    /// Added to the system prompt. At most 100,000 bytes.
    instructions: Option<String>,
    /// The names to offer, at most 120. All by default.
    tools: Option<Vec<String>>,
    /// Ids of a Word and a PowerPoint file, in which documents of each kind are written.
    #[schemars(length(max = MAX_TEMPLATES))]
    templates: Option<Vec<String>>,
    /// Each is lowered to the operator's.
    limits: Option<RunLimits>,
    /// A JSON Schema of an object, for the run's `output`. Any property may come back null.
    output_schema: Option<Map<String, Value>>,
    /// Told when it ends or needs approval.
    #[schemars(length(max = MAX_URL_BYTES))]
    webhook_url: Option<String>,
    /// Returned with the run. At most 64 KB.
    metadata: Option<Map<String, Value>>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct RunLimits {
    max_steps: Option<NonZeroU64>,
    max_tool_calls: Option<u64>,
    max_tokens: Option<NonZeroU64>,
    max_seconds: Option<NonZeroU64>,
}

/// What the rest of the request has to say.
#[derive(Default)]
pub struct RequestContext<'a> {
    /// The tool of a direct call.
    pub called: Option<&'a str>,
    /// For options that name none.
    pub locale: Option<Locale>,
    /// Found in the other fields, to be told together with those of the options.
    pub problems: Vec<Detail>,
}

pub struct Admitted {
    options: Options,
    app_tools: Vec<AppTool>,
}

impl Admitted {
    pub(crate) fn locale(&self) -> Locale {
        self.options.locale
    }

    /// Stores what is too large for a log with this chat.
    pub async fn kept_in(mut self, bucket: &Bucket, chat: &ChatId) -> anyhow::Result<Options> {
        // An app's instructions are kept once, with its first tool.
        let mut apps = HashSet::new();
        for tool in &mut self.app_tools {
            tool.instructions
                .take_if(|_| !apps.insert(tool.app.clone()));
        }
        if !self.app_tools.is_empty() {
            self.options.app_tools = Some(bucket.keep(chat, json!(self.app_tools)).await?);
        }
        Ok(self.options)
    }
}

impl Admission {
    pub async fn options(
        &self,
        owner: &Owner,
        json: Map<String, Value>,
        context: RequestContext<'_>,
    ) -> Result<Admitted, ApiError> {
        let RequestContext {
            called,
            locale,
            mut problems,
        } = context;
        let asked: RunOptions = fields(json.into())?;
        problems.extend(asked.oversizes());
        if let Some(None) = asked
            .timezone
            .as_ref()
            .map(|name| clock::now().date_in(name))
        {
            let rule = "must be an IANA name, such as Europe/Istanbul";
            problems.push(Detail::new("/timezone", rule));
        }
        let mut app_tools = self.app_tools(owner, &asked, called).await?;
        let own = self.offer.tools.iter().map(|tool| tool.name);
        let known = Vec::from_iter(own.chain(app_tools.iter().map(|tool| tool.name.as_str())));
        let tools = asked.tools_among(&known, called, &mut problems);
        app_tools.retain(|tool| tools.contains(&tool.name));
        let mut output_schema = asked.output_schema.map(Value::Object);
        if let Some(schema) = &mut output_schema {
            let flaw = output_flaw(schema, called).await?;
            problems.extend(flaw.map(|flaw| Detail::new("/output_schema", flaw)));
        }
        let templates = asked.templates.unwrap_or_default();
        if templates.len() > MAX_TEMPLATES {
            problems.push(Detail::new(
                "/templates",
                format!("may have at most {MAX_TEMPLATES} files"),
            ));
        }
        if !problems.is_empty() {
            return Err(ApiError::invalid_fields(problems));
        }
        if let Some(Err(refusal)) = asked.webhook_url.as_ref().map(|url| self.guard.check(url)) {
            return Err(ApiError::new(
                Code::BlockedAddress,
                format!("`webhook_url`: {refusal}"),
            ));
        }
        let options = Options {
            locale: asked.locale.or(locale).unwrap_or_default(),
            timezone: asked.timezone,
            instructions: asked.instructions,
            tools,
            templates: self.files(owner, "/templates", templates).await?,
            limits: asked.limits.unwrap_or_default().under(self.allowance.run),
            metadata: asked.metadata.unwrap_or_default(),
            output_schema,
            is_announced: self.has_event_bus || asked.webhook_url.is_some(),
            webhook_url: asked.webhook_url,
            ..Options::default()
        };
        Ok(Admitted { options, app_tools })
    }

    /// The owner's, each once. `path` is the field that names them.
    pub async fn files(
        &self,
        owner: &Owner,
        path: &str,
        mut ids: Vec<String>,
    ) -> Result<Vec<File>, ApiError> {
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(id.clone()));
        let found = try_join_all(ids.iter().map(|id| self.services.store.file(owner, id))).await?;
        let files = found.into_iter().zip(ids).map(|(found, id)| {
            let details = vec![Detail::new(path, shorten(&id, MAX_ID_CHARS))];
            found
                .map(|(file, _)| file)
                .map_err(|problem| problem.with_details(details).into())
        });
        files.collect()
    }

    /// A request that names its tools waits for no other app.
    async fn app_tools(
        &self,
        owner: &Owner,
        asked: &RunOptions,
        called: Option<&str>,
    ) -> anyhow::Result<Vec<AppTool>> {
        if asked.tools.is_none() && called.is_none() {
            return self.apps.tools(owner, |_| true).await;
        }
        let named = asked
            .tools
            .iter()
            .flatten()
            .map(String::as_str)
            .chain(called);
        let apps = Vec::from_iter(named.filter_map(app_of));
        if apps.is_empty() {
            return Ok(Vec::new());
        }
        self.apps.tools(owner, |app| apps.contains(&app)).await
    }
}

/// Also lets its properties be null.
async fn output_flaw(schema: &mut Value, called: Option<&str>) -> anyhow::Result<Option<String>> {
    if called.is_some() {
        return Ok(Some(
            "needs `input`, since a model gives the result".to_owned(),
        ));
    }
    if schema.get("type").is_some_and(|wanted| wanted != "object") {
        return Ok(Some("must describe an object".to_owned()));
    }
    moratus_schema::with_nulls(schema);
    let flaw = moratus_schema::vet(&[schema]).await?.pop().flatten();
    Ok(flaw.map(|flaw| format!("is not a usable JSON Schema: {flaw}")))
}

impl RunOptions {
    fn oversizes(&self) -> impl Iterator<Item = Detail> + use<> {
        let length = |text: &Option<String>| text.as_ref().map_or(0, String::len);
        let sizes = [
            (
                "/instructions",
                length(&self.instructions),
                MAX_INSTRUCTIONS_BYTES,
            ),
            (
                "/metadata",
                json!(self.metadata).to_string().len(),
                MAX_METADATA_BYTES,
            ),
            ("/webhook_url", length(&self.webhook_url), MAX_URL_BYTES),
        ];
        let over = sizes.into_iter().filter(|(_, bytes, most)| bytes > most);
        over.map(|(path, _, most)| Detail::new(path, format!("may be at most {most} bytes")))
    }

    fn tools_among(
        &self,
        known: &[&str],
        called: Option<&str>,
        problems: &mut Vec<Detail>,
    ) -> Vec<String> {
        let names = self.tools.iter().flatten().enumerate();
        let unknown = names
            .filter(|(_, name)| !known.contains(&name.as_str()))
            .take(10);
        problems.extend(
            unknown.map(|(index, _)| {
                Detail::new(format!("/tools/{index}"), "is not one of /v1/tools")
            }),
        );
        let mut tools = Vec::from_iter(known.iter().map(|name| name.to_string()));
        tools.retain(|name| self.tools.as_ref().is_none_or(|asked| asked.contains(name)));
        // A direct call is shown to no model, so it needs no tool of an app but its own.
        tools.retain(|name| app_of(name).is_none() || called.is_none_or(|called| called == name));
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

impl RunLimits {
    fn under(self, ceilings: Limits) -> Limits {
        let lower =
            |asked: Option<NonZeroU64>, most: u64| asked.map_or(most, |n| n.get().min(most));
        Limits {
            max_steps: lower(self.max_steps, ceilings.max_steps),
            max_tool_calls: self
                .max_tool_calls
                .unwrap_or(u64::MAX)
                .min(ceilings.max_tool_calls),
            max_tokens: lower(self.max_tokens, ceilings.max_tokens),
            max_seconds: lower(self.max_seconds, ceilings.max_seconds),
        }
    }
}
