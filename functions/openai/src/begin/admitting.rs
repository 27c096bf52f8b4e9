//! A request's settings as a run's options.

use moratus_admission::{Admitted, RequestContext};
use moratus_core::locale::Locale;
use moratus_core::options::DEFAULT;
use moratus_core::problem::Code;
use moratus_core::text::shorten;
use moratus_http::{ApiError, preferred_locale};
use serde_json::{Map, Value, json};

use super::Beginning;
use crate::error::{about, invalid};
use crate::models;
use crate::request::{Choice, Entry, Request, Settings, Transcript};
use crate::view::OWN_LABEL;

impl Beginning<'_> {
    /// A token is in the user's hands, so it chooses no prompt or tool, and gives no function's result.
    pub(super) fn ensure_allowed(&self) -> Result<(), ApiError> {
        let Request {
            settings,
            transcript,
            names,
            metadata,
            ..
        } = &self.request;
        let is_keys = |entry: &Entry| matches!(entry, Entry::System { .. } | Entry::Output { .. });
        let given = [
            ("instructions", settings.instructions.is_some()),
            (
                "tools",
                !settings.tools.functions.is_empty() || !settings.tools.apps.is_empty(),
            ),
            ("tool_choice", settings.tools.choice != Choice::Auto),
            (names.format, settings.output_schema.is_some()),
            ("metadata", !metadata.is_empty()),
            ("max_tool_calls", settings.max_tool_calls.is_some()),
        ];
        match given.into_iter().find(|it| it.1) {
            _ if !self.caller.is_token() => Ok(()),
            Some((name, _)) => Err(about(
                Code::Forbidden,
                name,
                "may not be given with a user's token",
            )),
            None if transcript.entries.iter().any(is_keys) => Err(self.only_users_words()),
            None => Ok(()),
        }
    }

    pub(super) fn only_users_words(&self) -> ApiError {
        about(
            Code::Forbidden,
            self.request.names.input,
            "may have only a user's new messages and approvals, with a user's token",
        )
    }

    pub(super) async fn admit(&self, system: &[String]) -> Result<Admitted, ApiError> {
        let Request {
            settings,
            transcript,
            ..
        } = &self.request;
        let mut options = Map::from_iter(self.model().await?);
        let instructions = Vec::from_iter(
            settings
                .instructions
                .iter()
                .chain(system)
                .map(String::as_str),
        );
        let has_server_tools = settings.tools.choice == Choice::Auto;
        let fields = [
            (
                "instructions",
                json!(Some(instructions.join("\n\n")).filter(|it| !it.is_empty())),
            ),
            ("functions", json!(settings.tools.functions)),
            (
                "tools",
                if has_server_tools {
                    Value::Null
                } else {
                    json!([])
                },
            ),
            ("output_schema", json!(settings.output_schema)),
            ("metadata", json!(self.request.metadata)),
            ("limits", json!({"max_tool_calls": settings.max_tool_calls})),
        ];
        options.extend(fields.map(|(name, value)| (name.to_owned(), value)));
        // Few of these clients say what their user speaks.
        let spoken = Transcript::questions(&transcript.entries)
            .last()
            .and_then(moratus_evidence::language_of);
        let context = RequestContext {
            locale: preferred_locale(self.headers).or(spoken.and_then(Locale::from_tag)),
            is_openai: true,
            ..RequestContext::default()
        };
        let admitted = self
            .api
            .admission
            .options(self.owner(), options, context)
            .await;
        let mut admitted = admitted.map_err(|error| self.with_their_names(error))?;
        narrow(&mut admitted, settings)?;
        admitted.options.reply_rules = settings.rules.clone();
        admitted.options.origin = self.request.origin.clone();
        Ok(admitted)
    }

    /// The option that `model` stands for. An assistant wins over a model of its name.
    async fn model(&self) -> Result<Option<(String, Value)>, ApiError> {
        let (admission, bound) = (&self.api.admission, self.caller.bound_assistant());
        let name = self
            .request
            .settings
            .model
            .as_deref()
            .or(bound)
            .unwrap_or(DEFAULT);
        if name == DEFAULT && !self.caller.is_token() {
            return Ok(None);
        }
        let is_assistant = bound.is_none_or(|it| it == name)
            && admission
                .assistants
                .find(self.owner(), name)
                .await?
                .is_some();
        let option = match () {
            () if is_assistant => "assistant",
            () if self.caller.is_token() => {
                return Err(about(
                    Code::Forbidden,
                    "model",
                    "must be an assistant that this token may use",
                ));
            }
            () if admission.offer.models.iter().any(|it| it == name) => "model",
            () => return Err(models::unknown(name)),
        };
        Ok(Some((option.to_owned(), name.into())))
    }

    pub(super) fn with_their_names(&self, mut error: ApiError) -> ApiError {
        let names = self.request.names;
        for detail in &mut error.problem_mut().details {
            let mut steps = detail
                .path
                .strip_prefix('/')
                .into_iter()
                .flat_map(|it| it.split('/'));
            let name = match steps.next() {
                Some("functions" | "tools") => "tools",
                Some("output_schema") => names.format,
                Some("attachments") => {
                    detail.message = format!("names {}", detail.message);
                    names.input
                }
                Some("assistant") => "model",
                Some("instructions") if self.request.settings.instructions.is_none() => {
                    detail.message =
                        format!("has system messages, which together {}", detail.message);
                    names.input
                }
                Some(same) => same,
                None => continue,
            };
            if let (Some(index), Some(field)) = (
                steps.next().and_then(|it| it.parse::<usize>().ok()),
                steps.next(),
            ) {
                let function = self
                    .request
                    .settings
                    .tools
                    .functions
                    .get(index)
                    .map_or("", |it| &it.name);
                let field = field.replace("input_schema", "parameters");
                detail.message = format!(
                    "has a function {} whose `{field}` {}",
                    shorten(function, 100),
                    detail.message
                );
            }
            detail.path = name.to_owned();
        }
        error
    }
}

fn narrow(admitted: &mut Admitted, Settings { tools, .. }: &Settings) -> Result<(), ApiError> {
    if let Choice::Only { names, must_call } = &tools.choice {
        let left = admitted.keep_only_functions(names.as_deref());
        let is_missing = names
            .iter()
            .flatten()
            .any(|it| !admitted.options.tools.contains(it));
        return match is_missing || (*must_call && left == 0) {
            true => Err(invalid(
                "tool_choice",
                "must choose among the functions in `tools`",
            )),
            false => Ok(()),
        };
    }
    if let Some(name) = tools
        .built_in
        .iter()
        .find(|name| admitted.options.tools.iter().all(|it| it != **name))
    {
        return Err(invalid(
            "tools",
            format!("asks for {name}, which is not on offer here"),
        ));
    }
    for app in &tools.apps {
        let is_own = app.name == OWN_LABEL && app.allowed.is_none() && !app.always_asks;
        if !admitted.restrict_app(&app.name, app.allowed.as_deref(), app.always_asks) && !is_own {
            return Err(invalid(
                "tools",
                format!(
                    "names {}, which is no connected app with tools on offer",
                    shorten(&app.name, 100)
                ),
            ));
        }
    }
    Ok(())
}
