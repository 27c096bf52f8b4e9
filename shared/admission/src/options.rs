//! The options of a run, which a batch takes too.

use std::collections::HashSet;

use futures::future::try_join_all;
use moratus_core::ids::{ChatId, Owner};

use moratus_core::locale::Locale;
use moratus_core::options::{DEFAULT, Depth, Options};
use moratus_core::output::File;
use moratus_core::problem::{Code, Detail, Problem};
use moratus_core::text::shorten;
use moratus_http::{ApiError, fields};
use moratus_store::bucket::Bucket;
use moratus_store::clock;
use moratus_tools::{AppTool, Arguments, Function, Research, app_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::limits::RunLimits;
use crate::{Admission, Assistant, AssistantFields, functions};

pub(crate) const MAX_INSTRUCTIONS_BYTES: usize = 100_000;
/// Providers take 128.
const MAX_TOOLS: usize = 120;
const MAX_METADATA_BYTES: usize = 64 * 1024;
pub(crate) const MAX_TEMPLATES: usize = 4;
pub(crate) const MAX_URL_BYTES: usize = 2048;
const MAX_ID_CHARS: usize = 100;
pub(crate) const UNKNOWN_MODEL: &str = "is not one of /v1/models";
pub(crate) const UNKNOWN_TOOL: &str = "is not one of /v1/tools";

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunOptions {
    /// One of `/v1/assistants`. The chat keeps it for its later runs.
    assistant: Option<String>,
    /// One of `/v1/models`. The chat keeps it too.
    model: Option<String>,
    /// The caller's own tools, beside the assistant's. A batch refuses them.
    functions: Option<Vec<Function>>,
    locale: Option<Locale>,
    /// An IANA name such as `Europe/Istanbul`, which sets the model's "today". UTC by default.
    timezone: Option<String>,
    /// Added to the system prompt. At most 100,000 bytes.
    instructions: Option<String>,
    /// The names to offer, at most 120. All by default.
    tools: Option<Vec<String>>,
    /// `deep` adds the tool `research`. By default the assistant's, or `normal`.
    depth: Option<Depth>,
    /// Ids of a Word and a PowerPoint file, in which documents of each kind are written.
    #[schemars(length(max = MAX_TEMPLATES))]
    templates: Option<Vec<String>>,
    /// Each is lowered to the assistant's and the operator's.
    limits: Option<RunLimits>,
    /// A JSON Schema of an object, for the run's `output`. Any property may come back null.
    output_schema: Option<Map<String, Value>>,
    /// Told when it ends or waits.
    #[schemars(length(max = MAX_URL_BYTES))]
    webhook_url: Option<String>,
    /// Returned with the run. At most 64 KB.
    metadata: Option<Map<String, Value>>,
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
    /// Those of the run that it follows or replaces.
    pub earlier: Option<&'a Options>,
    /// The only one that the credential may use.
    pub bound_assistant: Option<&'a str>,
    pub is_batch: bool,
    /// It was written for OpenAI: a function may have a built-in tool's name, and a schema is held as it is.
    pub is_openai: bool,
}

pub struct Admitted {
    pub options: Options,
    app_tools: Vec<AppTool>,
    functions: Vec<Function>,
}

impl Admitted {
    pub(crate) fn locale(&self) -> Locale {
        self.options.locale
    }

    /// Leaves only these functions, or all of them, and no other tool. Gives how many are left.
    pub fn keep_only_functions(&mut self, names: Option<&[String]>) -> usize {
        self.functions
            .retain(|it| names.is_none_or(|names| names.contains(&it.name)));
        self.app_tools.clear();
        self.options.tools = self.functions.iter().map(|it| it.name.clone()).collect();
        self.functions.len()
    }

    /// Leaves only the `allowed` of an app's tools. False if the app has none on offer.
    pub fn restrict_app(
        &mut self,
        app: &str,
        allowed: Option<&[String]>,
        always_asks: bool,
    ) -> bool {
        let is_offered = self.app_tools.iter().any(|it| it.app == app);
        let is_barred = |it: &mut AppTool| {
            it.app == app && allowed.is_some_and(|names| !names.contains(&it.tool))
        };
        for barred in self.app_tools.extract_if(.., is_barred) {
            self.options.tools.retain(|name| *name != barred.name);
        }
        for tool in self.app_tools.iter_mut().filter(|it| it.app == app) {
            tool.needs_approval |= always_asks;
        }
        is_offered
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
        if !self.functions.is_empty() {
            self.options.functions = Some(bucket.keep(chat, json!(self.functions)).await?);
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
        let mut asked: RunOptions = fields(json.into())?;
        let assistant = self.assistant(owner, &asked, &context).await?;
        let (id, preset, preset_templates) = match assistant {
            Some(Assistant {
                id,
                fields,
                templates,
            }) => (Some(id), fields, templates),
            None => Default::default(),
        };
        let RequestContext {
            called,
            locale,
            mut problems,
            earlier,
            is_batch,
            is_openai,
            ..
        } = context;
        problems.extend(asked.problems());

        // Another assistant brings its own model.
        let kept = earlier.filter(|it| it.assistant == id || preset.model.is_none());
        let kept = kept.and_then(|it| it.named_model.clone());
        let named_model = asked
            .model
            .take()
            .or(kept.filter(|it| self.offer.models.contains(it)));
        let model = named_model.clone().or(preset.model.clone());
        if let Some(name) = model.as_ref().filter(|it| !self.offer.models.contains(it)) {
            problems.push(match named_model {
                Some(_) => Detail::new(
                    "/model",
                    format!("{} {UNKNOWN_MODEL}", shorten(name, MAX_ID_CHARS)),
                ),
                None => Detail::new("/assistant", "has a model that is no longer offered"),
            });
        }

        let own_functions = asked.functions.as_deref().unwrap_or_default();
        problems.extend(functions::problems(own_functions, is_openai).await?);
        let functions = asked.take_functions(&preset, is_batch, &mut problems);
        let named = asked.tools.as_deref().or(preset.tools.as_deref());
        let mut app_tools = self.app_tools(owner, named, called).await?;
        app_tools.retain(|tool| functions.iter().all(|it| it.name != tool.name));
        let own = self.offer.tools.iter().map(|tool| tool.name);
        let depth = asked.depth.or(preset.depth).unwrap_or_default();
        let own = own.chain((depth == Depth::Deep).then_some(Research::SPEC.name));
        let known = Vec::from_iter(own.chain(app_tools.iter().map(|tool| tool.name.as_str())));
        let tools = asked.tools_among(&known, &preset, &functions, called, &mut problems);
        app_tools.retain(|tool| tools.contains(&tool.name));

        let mut output_schema = asked.output_schema.map(Value::Object);
        if let Some(schema) = &mut output_schema {
            if !is_openai {
                moratus_schema::with_nulls(schema);
            }
            let flaw = output_flaw(schema, called).await?;
            problems.extend(flaw.map(|flaw| Detail::new("/output_schema", flaw)));
        }
        if !problems.is_empty() {
            return Err(ApiError::invalid_fields(problems));
        }
        self.check_webhook(asked.webhook_url.as_deref())?;

        let mut templates = self
            .files(owner, "/templates", asked.templates.unwrap_or_default())
            .await?;
        templates.extend(preset_templates);
        let instructions = [preset.instructions, asked.instructions]
            .into_iter()
            .flatten();
        let ceilings = preset.limits.unwrap_or_default().under(self.allowance.run);
        let has_preset_webhook = asked.webhook_url.is_none() && preset.webhook_url.is_some();
        let webhook_url = asked.webhook_url.or(preset.webhook_url);
        let options = Options {
            locale: asked.locale.or(locale).unwrap_or_default(),
            timezone: asked.timezone,
            webhook_owner: id
                .as_ref()
                .filter(|_| has_preset_webhook)
                .map(|it| it.owner.clone()),
            assistant: id,
            named_model,
            model,
            instructions: instructions.reduce(|first, second| format!("{first}\n\n{second}")),
            tools,
            depth,
            templates,
            limits: asked.limits.unwrap_or_default().under(ceilings),
            metadata: asked.metadata.unwrap_or_default(),
            output_schema,
            is_announced: self.has_event_bus || webhook_url.is_some(),
            webhook_url,
            ..Options::default()
        };
        Ok(Admitted {
            options,
            app_tools,
            functions,
        })
    }

    /// One that has been deleted is an error, since going on without it would lift its ceilings.
    async fn assistant(
        &self,
        owner: &Owner,
        asked: &RunOptions,
        context: &RequestContext<'_>,
    ) -> Result<Option<Assistant>, ApiError> {
        let kept = context
            .earlier
            .and_then(|it| it.assistant.as_ref())
            .map(|it| &*it.name);
        let named = context.bound_assistant.or(asked.assistant.as_deref());
        let name = named.or(kept).unwrap_or(DEFAULT);
        let mut found = self.assistants.find(owner, name).await?;
        if found.is_none() && (name != DEFAULT || named.is_some()) {
            let details = vec![Detail::new("/assistant", shorten(name, MAX_ID_CHARS))];
            return Err(Problem::new(Code::NotFound, "There is no such assistant.")
                .with_details(details)
                .into());
        }
        // Otherwise a default with functions would stop every batch.
        if let Some(default) = found
            .as_mut()
            .filter(|_| context.is_batch && named.is_none())
        {
            default.fields.functions = None;
        }
        Ok(found)
    }

    pub(crate) fn check_webhook(&self, url: Option<&str>) -> Result<(), ApiError> {
        match url.map(|url| self.guard.check(url)) {
            Some(Err(refusal)) => Err(ApiError::new(
                Code::BlockedAddress,
                format!("`webhook_url`: {refusal}"),
            )),
            _ => Ok(()),
        }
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
        named: Option<&[String]>,
        called: Option<&str>,
    ) -> anyhow::Result<Vec<AppTool>> {
        if named.is_none() && called.is_none() {
            return self.apps.tools(owner, |_| true).await;
        }
        let named = named
            .into_iter()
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

async fn output_flaw(schema: &Value, called: Option<&str>) -> anyhow::Result<Option<String>> {
    if called.is_some() {
        return Ok(Some(
            "needs `input`, since a model gives the result".to_owned(),
        ));
    }
    if schema.get("type").is_some_and(|wanted| wanted != "object") {
        return Ok(Some("must describe an object".to_owned()));
    }
    let flaw = moratus_schema::vet(&[schema]).await?.pop().flatten();
    Ok(flaw.map(|flaw| format!("is not a usable JSON Schema: {flaw}")))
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
    fn problems(&self) -> Vec<Detail> {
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
    fn take_functions(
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

    fn tools_among(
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
