//! Turns a request's options into a run's or a batch's, with its assistant, apps and templates.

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
use moratus_tools::{AppTool, Arguments, Function, Research, app_of};
use serde_json::{Map, Value, json};

use crate::request::RunOptions;
use crate::{Admission, Assistant, functions};

const MAX_ID_CHARS: usize = 100;
pub(crate) const UNKNOWN_MODEL: &str = "is not one of /v1/models";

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
