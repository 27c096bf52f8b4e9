//! `tools` and `tool_choice`.

use moratus_http::ApiError;
use moratus_tools::{Arguments, Function, GenerateImage};
use serde::Serialize;
use serde_json::{Value, json};

use super::Params;
use crate::error::invalid;

#[derive(Default, Serialize)]
pub struct Tools {
    pub functions: Vec<Function>,
    pub apps: Vec<AppRule>,
    /// Those that are asked for, and that not every deployment has.
    pub built_in: Vec<&'static str>,
    pub choice: Choice,
}

/// What a request may ask of a connected app, which is only ever less.
#[derive(Serialize)]
pub struct AppRule {
    pub name: String,
    pub allowed: Option<Vec<String>>,
    pub always_asks: bool,
}

#[derive(Default, PartialEq, Serialize)]
pub enum Choice {
    #[default]
    Auto,
    /// No server tool, and these of the functions, or all.
    Only {
        names: Option<Vec<String>>,
        must_call: bool,
    },
}

impl Tools {
    pub(super) fn read(body: &mut Params) -> Result<Tools, ApiError> {
        let mut tools = Tools {
            choice: choice(body)?,
            ..Tools::default()
        };
        for mut tool in body.objects("tools")? {
            match tool.need::<String>("type")?.as_str() {
                "function" => tools.functions.push(function(tool.unnested("function")?)?),
                "mcp" => tools.apps.push(app(tool)?),
                "image_generation" => {
                    tool.ignore(&[
                        "model",
                        "quality",
                        "moderation",
                        "partial_images",
                        "output_compression",
                    ]);
                    for name in ["size", "background", "action"] {
                        tool.only(name, &[json!("auto")])?;
                    }
                    tool.finish()?;
                    tools.built_in.push(GenerateImage::SPEC.name);
                }
                kind if kind.starts_with("web_search") => {
                    tool.ignore(&["search_context_size", "user_location"]);
                    tool.only("external_web_access", &[json!(true)])?;
                    tool.finish()?;
                }
                _ => {
                    return Err(tool.refusal(
                        "type",
                        "must be function, web_search, image_generation or mcp",
                    ));
                }
            }
        }
        Ok(tools)
    }
}

/// The gate holds every call to its schema, whatever `strict` says.
fn function(mut tool: Params) -> Result<Function, ApiError> {
    Ok(Function {
        name: tool.need("name")?,
        description: tool.take("description")?.unwrap_or_default(),
        input_schema: tool.take("parameters")?.unwrap_or_default(),
    })
}

fn app(mut tool: Params) -> Result<AppRule, ApiError> {
    if tool.peek("server_url").is_some() {
        let rule = "cannot be given: connect the app with PUT /v1/apps/{name}, and name it as `server_label`";
        return Err(tool.refusal("server_url", rule));
    }
    let always_asks = tool.peek("require_approval").is_some();
    tool.only("require_approval", &[json!("always")])?;
    tool.ignore(&["server_description"]);
    let (name, allowed) = (tool.need("server_label")?, tool.take("allowed_tools")?);
    tool.finish()?;
    Ok(AppRule {
        name,
        allowed,
        always_asks,
    })
}

fn choice(body: &mut Params) -> Result<Choice, ApiError> {
    let only = |names, must_call| Ok(Choice::Only { names, must_call });
    let mut choice = match body.take("tool_choice")? {
        None => return Ok(Choice::Auto),
        Some(Value::String(word)) => {
            return match word.as_str() {
                "auto" => Ok(Choice::Auto),
                "none" => only(Some(Vec::new()), false),
                "required" => only(None, true),
                _ => Err(invalid(
                    "tool_choice",
                    "must be auto, none, required or a function",
                )),
            };
        }
        Some(other) => Params::new(other, "tool_choice".into())?,
    };
    if choice.peek("type").is_none_or(|it| it != "allowed_tools") {
        return only(Some(vec![function_name(choice)?]), true);
    }
    choice = choice.unnested("allowed_tools")?;
    let names: Result<_, _> = choice
        .objects("tools")?
        .into_iter()
        .map(function_name)
        .collect();
    only(
        Some(names?),
        choice.peek("mode").is_some_and(|it| it == "required"),
    )
}

fn function_name(mut tool: Params) -> Result<String, ApiError> {
    match tool.need::<String>("type")?.as_str() {
        "function" => tool.unnested("function")?.need("name"),
        _ => Err(invalid("tool_choice", "can name only functions")),
    }
}
