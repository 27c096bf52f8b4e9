//! The start of a prompt: the system prompt and the tools.

use moratus_core::json::digest;
use moratus_core::options::{Origin, QUOTES, RESULT_TOOL};
use moratus_core::run::Run;
use moratus_tools::{AppTool, Function, ToolSpec};
use serde_json::{Value, json};

use super::system::system_prompt;
use crate::prompt::{Declared, Prompt};
use crate::provider::Model;

const RESULT_DESCRIPTION: &str = "Gives the result of this request. Call it once, when the research is done. Write your final answer in the same reply, before the call, since the call ends your work. Use null, where it is allowed, for whatever you could not find: never guess.";

/// It is the same in every step of a run.
pub fn opening(
    run: &Run,
    app_tools: Vec<AppTool>,
    functions: Vec<Function>,
    model: &Model,
) -> Prompt {
    // The caller's function takes the place of a built-in tool of its name.
    let names = run
        .options
        .tools
        .iter()
        .filter(|name| functions.iter().all(|it| it.name != **name));
    let built_in = Vec::from_iter(names.filter_map(|name| moratus_tools::find(name)));
    let system = system_prompt(run, &built_in, &app_tools, model);
    let tools = built_in.into_iter().map(|tool| declared(tool, model));
    let app_tools = app_tools.into_iter().map(|tool| Declared {
        schema: moratus_schema::declared(&tool.schema),
        name: tool.name,
        description: tool.description,
    });
    let functions = functions.into_iter().map(|function| Declared {
        schema: moratus_schema::declared(&function.schema()),
        // Some providers refuse a tool that has no description.
        description: match function.description.trim() {
            "" => function.name.clone(),
            _ => function.description,
        },
        name: function.name,
    });
    let result = run.options.output_schema.as_ref().map(|schema| Declared {
        name: RESULT_TOOL.to_owned(),
        description: RESULT_DESCRIPTION.to_owned(),
        schema: result_schema(schema, &run.options.origin),
    });
    Prompt {
        system,
        tools: tools
            .chain(app_tools)
            .chain(functions)
            .chain(result)
            .collect(),
        must_answer: run.limit.is_some() && !run.owes_output(),
        must_call: run.options.reply_rules.must_call,
        cache_key: digest(&run.id.chat.to_string().into()),
        ..Prompt::default()
    }
}

pub fn declared(tool: &ToolSpec, model: &Model) -> Declared {
    let mut schema = (tool.schema)();
    if let Some(arguments) = schema["properties"]
        .as_object_mut()
        .filter(|_| model.is_small())
    {
        arguments.retain(|name, _| !tool.hidden_from_small_models.contains(&name.as_str()));
        for description in arguments
            .values_mut()
            .filter_map(|it| it.get_mut("description"))
        {
            *description = first_paragraph(description.as_str().unwrap_or_default()).into();
        }
    }
    if !model.is_built_in() {
        moratus_schema::with_plain_strings(&mut schema);
    }
    Declared {
        name: tool.name.to_owned(),
        description: if model.is_small() {
            first_paragraph(tool.description)
        } else {
            tool.description
        }
        .to_owned(),
        schema,
    }
}

fn first_paragraph(text: &str) -> &str {
    text.split_once("\n\n").map_or(text, |it| it.0)
}

fn result_schema(schema: &Value, origin: &Origin) -> Value {
    let mut schema = moratus_schema::declared_with_aliases(schema);
    if matches!(origin, Origin::Batch { .. }) {
        let properties = json!({"property": {"type": "string"}, "quote": {"type": "string"}});
        schema["properties"][QUOTES] = json!({
            "type": "array",
            "description": "For each value that no source has in those very words, such as a yes or a summary: its property, and the source's sentence that shows it, copied exactly.",
            "items": {"type": "object", "properties": properties, "required": ["property", "quote"]},
        });
    }
    schema
}
