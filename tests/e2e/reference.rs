//! Makes `docs/tools.md` and `docs/errors.md` from the code. `MORATUS_WRITE_DOCS=1` saves them.

use std::fs;
use std::path::Path;

use axum::response::IntoResponse;
use moratus_core::fact::Retry;
use moratus_core::locale::Locale;
use moratus_core::message::TURN_QUEUE;
use moratus_core::output::Warning;
use moratus_core::problem::{Code, Problem};
use moratus_http::ApiError;
use moratus_markdown::WARNING_CODES;
use moratus_tests::client::text;
use moratus_tools::TOOLS;
use serde_json::{Value, json};

const COMMAND: &str = "MORATUS_WRITE_DOCS=1 cargo test --workspace reference::";
const PLACES: [(&str, &str, &str); 4] = [
    (
        "Request",
        "Requests",
        "A `path` in `details` is a JSON pointer into the request's body.",
    ),
    (
        "Gate",
        "Calls that the gate refuses",
        "These never run. The model reads the error and may try again. A `path` points into the arguments.",
    ),
    (
        "Call",
        "Calls that fail",
        "`read_webpage` gives each page its own error, and fails only if no page could be read.",
    ),
    (
        "Run",
        "Runs that fail",
        "A direct call's run fails with the call's error.",
    ),
];

fn assert_current(name: &str, title: &str, body: String) {
    let page = format!("<!-- Made from the code by: {COMMAND} -->\n\n# {title}\n{body}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../docs")
        .join(name);
    if std::env::var_os("MORATUS_WRITE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let saved = fs::read_to_string(path).unwrap_or_default();
    assert!(saved == page, "docs/{name} is out of date. Run: {COMMAND}");
}

fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rule = "|---".repeat(header.len());
    let mut table = format!("\n| {} |\n{rule}|\n", header.join(" | "));
    for row in rows {
        table += &format!("| {} |\n", row.join(" | "));
    }
    table
}

fn warnings() -> impl Iterator<Item = &'static (&'static str, &'static str)> {
    let others = [
        &moratus_media::OPTION_IGNORED,
        &moratus_web_search::ENGINES_DOWN,
        &moratus_turn::UNCHECKED,
    ];
    let warnings = WARNING_CODES.iter().chain(others);
    warnings
        .chain(&moratus_calculate::WARNINGS)
        .chain(&moratus_connected_app::WARNINGS)
        .chain(&moratus_turn::WARNINGS)
}

#[test]
fn every_error_and_warning_has_one_plain_sentence_in_each_language() {
    let schema = json!(schemars::schema_for!(Code));
    let of_errors = schema["oneOf"].as_array().unwrap().iter().map(|variant| {
        let problem = Problem::new(
            serde_json::from_value(variant["const"].clone()).unwrap(),
            "",
        );
        let said = [Locale::En, Locale::Tr].map(|it| problem.clone().for_user(it).user_message);
        (text(&variant["const"]), said)
    });
    let of_warnings = warnings().map(|(code, _)| {
        let said =
            [Locale::En, Locale::Tr].map(|it| Warning::new(code, "").for_user(it).user_message);
        (*code, said)
    });
    for (code, [english, turkish]) in of_errors.chain(of_warnings) {
        assert_ne!(english, turkish, "{code}");
        for said in [english, turkish] {
            let sentence = said.strip_suffix('.').expect(code);
            assert!(!sentence.contains(['.', '_', '`']), "{code}: {said}");
        }
    }
}

#[test]
fn the_error_reference_is_current() {
    let schema = json!(schemars::schema_for!(Code));
    let mut causes = Vec::new();
    for variant in schema["oneOf"].as_array().unwrap() {
        let comment = variant["description"].as_str();
        for line in comment.expect("every code needs a comment").lines() {
            let (place, cause) = line.split_once(": ").unwrap();
            assert!(PLACES.iter().any(|(known, ..)| *known == place), "{line}");
            causes.push((place, &variant["const"], cause));
        }
    }
    let mut page = String::new();
    for (place, heading, note) in PLACES {
        let rows = causes.iter().filter(|(known, ..)| *known == place);
        let rows = rows.map(|(_, name, cause)| {
            let code: Code = serde_json::from_value((*name).clone()).unwrap();
            let status = ApiError::new(code, "").into_response().status().as_u16();
            let status = (place == "Request").then(|| format!("{status} "));
            let code = format!("{}`{}`", status.unwrap_or_default(), text(name));
            vec![code, cause.to_string()]
        });
        page += &format!(
            "\n## {heading}\n\n{note}\n{}",
            table(&["Code", "Cause"], rows)
        );
    }
    let warnings = warnings().map(|(code, cause)| vec![format!("`{code}`"), cause.to_string()]);
    page += "\n## Warnings\n\nA call succeeds despite these.\n";
    page += &table(&["Code", "Cause"], warnings);
    assert_current("errors.md", "Errors", page);
}

#[test]
fn the_tool_catalogue_is_current() {
    let mut page = "\nThe descriptions are what the model reads. `GET /v1/tools` has the exact schemas, and\nthe `ToolResult` in `/openapi.json` has the results.\n".to_owned();
    for tool in TOOLS {
        let ((english, turkish), seconds) = (tool.labels.done, tool.timeout.as_secs());
        let may_take = format!("A call may take {seconds} seconds, and an interrupted one");
        let terms = match tool.retry {
            _ if tool.queue == TURN_QUEUE => {
                "A call is a [child run](research.md), on offer with `\"depth\": \"deep\"`".into()
            }
            Retry::Redo => format!("{may_take} is run again"),
            Retry::Never => format!("{may_take} ends as `outcome_unknown`"),
            Retry::Follow => {
                "A call is a [paid job](media.md), on offer where a provider is set".into()
            }
        };
        let rows = arguments(&(tool.schema)(), "");
        page += &format!("\n## `{}`\n\n{}\n", tool.name, tool.description);
        page += &table(&["Argument", "Value", "Meaning"], rows);
        page += &format!("\n{terms}. Its finished row reads\n`{english}` or `{turkish}`.\n");
    }
    assert_current("tools.md", "Tools", page);
}

fn arguments(schema: &Value, prefix: &str) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (name, argument) in schema["properties"].as_object().into_iter().flatten() {
        let required = schema["required"].as_array();
        let need = match argument.get("default") {
            _ if required.is_some_and(|names| names.contains(&json!(name))) => "required".into(),
            Some(default) => format!("default `{}`", default.to_string().trim_matches('"')),
            None => "optional".into(),
        };
        rows.push(vec![
            format!("`{prefix}{name}`"),
            format!("{}; {need}", kind(argument)),
            argument["description"]
                .as_str()
                .unwrap_or("")
                .replace('\n', "<br>"),
        ]);
        rows.extend(arguments(&argument["items"], &format!("{prefix}{name}[].")));
    }
    rows
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices = choices.iter().map(|choice| format!("`{}`", text(choice)));
        return Vec::from_iter(choices).join(", ");
    }
    let bounded = |name: &str, least: &str, most: &str, unit: &str| match schema.get(most) {
        Some(most) => format!(
            "{name}, {} to {most}{unit}",
            schema[least].as_u64().unwrap_or(0)
        ),
        None => name.to_owned(),
    };
    match text(&schema["type"]) {
        "array" => bounded("list", "minItems", "maxItems", " items"),
        "string" => bounded("text", "minLength", "maxLength", " characters"),
        other => bounded(other, "minimum", "maximum", ""),
    }
}
