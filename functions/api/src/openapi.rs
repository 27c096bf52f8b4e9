//! `GET /openapi.json`. The routes are described in `openapi.yaml`, and their schemas are made from
//! the types that the handlers read and return.

use axum::Json;
use moratus_admission::{AssistantFields, BatchFields, DryRun, FileFields, ItemFields, RunOptions};
use moratus_apps::{AppRequest, SignIn, SignInRequest, View};
use moratus_batches::{BatchView, ItemView};
use moratus_http::{ApiError, ErrorReply};
use schemars::generate::{Contract, SchemaSettings};
use schemars::transform::{RecursiveTransform, ReplaceBoolSchemas};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value, json};

use crate::paging::List;
use crate::run_view::RunView;
use crate::start::request::RunRequest;
use crate::{
    apps, assistants, chats, files, function_results, me, models, poll, runs, tokens, tools,
    uploads, usage,
};

const SCHEMAS: &str = "/components/schemas";

pub async fn read() -> Result<Json<Value>, ApiError> {
    let description = serde_saphyr::from_str(include_str!("../openapi.yaml"));
    let mut description: Value = description.map_err(anyhow::Error::from)?;
    description["info"]["version"] = env!("CARGO_PKG_VERSION").into();
    description["components"]["schemas"] = replies().into_iter().chain(requests()).collect();
    add_what_all_share(&mut description["paths"]);
    Ok(Json(description))
}

/// Every route that needs a credential takes `Moratus-User`, and can refuse it.
fn add_what_all_share(paths: &mut Value) {
    let paths = paths.as_object_mut().into_iter().flat_map(Map::values_mut);
    let operations = paths
        .filter_map(Value::as_object_mut)
        .flat_map(Map::values_mut);
    for operation in operations.filter(|it| it["responses"]["401"].is_object()) {
        let mut parameters = operation["parameters"]
            .as_array()
            .cloned()
            .unwrap_or_default();
        parameters.push(json!({"$ref": "#/components/parameters/User"}));
        operation["parameters"] = parameters.into();
        for (status, name) in [("400", "Invalid"), ("403", "Forbidden")] {
            operation["responses"][status] =
                json!({"$ref": format!("#/components/responses/{name}")});
        }
    }
}

fn generator(contract: Contract) -> SchemaGenerator {
    let mut settings = SchemaSettings::draft2020_12();
    if contract.is_serialize() {
        settings = settings.with_transform(RecursiveTransform(left_out_is_never_null));
    }
    // Client generators cannot read `true` as a schema.
    let mut any_as_object = ReplaceBoolSchemas::default();
    any_as_object.skip_additional_properties = true;
    (settings.contract, settings.definitions_path) = (contract, SCHEMAS.into());
    settings
        .with_transform(RecursiveTransform(drop_number_format))
        .with_transform(any_as_object)
        .into_generator()
}

fn requests() -> Map<String, Value> {
    let mut types = generator(Contract::Deserialize);
    types.subschema_for::<runs::Decision>();
    types.subschema_for::<chats::Rename>();
    types.subschema_for::<uploads::UploadRequest>();
    types.subschema_for::<AppRequest>();
    types.subschema_for::<SignInRequest>();
    types.subschema_for::<apps::Return>();
    types.subschema_for::<AssistantFields>();
    types.subschema_for::<crate::batches::RerunRequest>();
    types.subschema_for::<crate::schedules::ScheduleRequest>();
    types.subschema_for::<tokens::TokenRequest>();
    types.subschema_for::<function_results::FunctionResult>();
    // Each of these two bodies is read in parts.
    let options = RunOptions::json_schema(&mut types).to_value();
    let run = merged(RunRequest::json_schema(&mut types).to_value(), &options);
    let [items, own] = [ItemFields::json_schema, BatchFields::json_schema];
    let batch = merged(items(&mut types).to_value(), own(&mut types).as_value());
    let batch = merged(batch, FileFields::json_schema(&mut types).as_value());
    let mut batch = merged(batch, &options);
    batch["description"] =
        "The options of a run hold for every item, but the webhook hears only of the batch.".into();
    let bodies = [("RunRequest".into(), run), ("BatchRequest".into(), batch)];
    types.definitions_mut().extend(bodies);
    types.take_definitions(true)
}

fn replies() -> Map<String, Value> {
    let mut types = generator(Contract::Serialize);
    types.subschema_for::<List<RunView>>();
    types.subschema_for::<poll::EventList>();
    types.subschema_for::<List<chats::Conversation>>();
    types.subschema_for::<files::LinkedFile>();
    types.subschema_for::<List<moratus_evidence::Figure>>();
    types.subschema_for::<List<files::FileItem>>();
    types.subschema_for::<uploads::UploadView>();
    types.subschema_for::<List<tools::Tool>>();
    types.subschema_for::<List<BatchView>>();
    types.subschema_for::<List<ItemView>>();
    types.subschema_for::<DryRun>();
    types.subschema_for::<List<moratus_batches::ScheduleView>>();
    types.subschema_for::<List<View>>();
    types.subschema_for::<SignIn>();
    types.subschema_for::<me::Me>();
    types.subschema_for::<tokens::Token>();
    types.subschema_for::<List<assistants::AssistantView>>();
    types.subschema_for::<List<models::Model>>();
    types.subschema_for::<List<usage::DailyUsage>>();
    types.subschema_for::<ErrorReply>();
    let mut schemas = types.take_definitions(true);
    name_each_event(&mut schemas);
    schemas
}

/// `tool_result` becomes the schema `ToolResult`, so that a generated client has a type for it.
fn name_each_event(schemas: &mut Map<String, Value>) {
    let mut common = schemas["Event"].take();
    let kinds = common.as_object_mut().and_then(|it| it.remove("oneOf"));
    let mut references = Vec::new();
    for kind in kinds.iter().filter_map(Value::as_array).flatten() {
        let tag = kind["properties"]["type"]["const"].as_str();
        let words = tag.unwrap_or_default().split('_');
        let name = String::from_iter(words.map(|word| word[..1].to_uppercase() + &word[1..]));
        references.push(json!({"$ref": format!("#{SCHEMAS}/{name}")}));
        schemas.insert(name, merged(kind.clone(), &common));
    }
    schemas["Event"] = json!({"oneOf": references});
}

/// The schema of an object that has the fields of both.
fn merged(mut schema: Value, other: &Value) -> Value {
    for (keyword, more) in other.as_object().into_iter().flatten() {
        match (&mut schema[keyword], more.clone()) {
            (Value::Object(properties), Value::Object(more)) => properties.extend(more),
            (Value::Array(required), Value::Array(more)) => required.extend(more),
            (other, more) => *other = more,
        }
    }
    schema
}

/// A reply's field is either always there, or left out when it has no value.
fn left_out_is_never_null(schema: &mut Schema) {
    let required = schema.get("required").and_then(Value::as_array);
    let required = required.cloned().unwrap_or_default();
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in properties.into_iter().flatten() {
        if let (false, Value::Object(field)) = (required.contains(&json!(name)), field) {
            if let Some(Value::Array(types)) = field.get("type") {
                field["type"] = types[0].clone();
            } else if let Some(choices) = field.shift_remove("anyOf") {
                field.extend(choices[0].as_object().cloned().unwrap_or_default());
            }
        }
    }
}

/// Such as `uint32`, which OpenAPI does not define.
fn drop_number_format(schema: &mut Schema) {
    let format = schema.get("format").and_then(Value::as_str);
    if format.is_some_and(|format| format.starts_with("uint")) {
        schema.remove("format");
    }
}
