//! The gate's check of an app's schema, against two public test sets.

use std::fs;
use std::path::PathBuf;

use moratus_schema::{Schema, Unfit, declared, flaw_of, judge};
use serde_json::{Map, Value, json};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var("MORATUS_TEST_DATA").unwrap()).join(path)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[test]
fn the_check_agrees_with_the_json_schema_suite() {
    let (mut agreed, mut remote) = (0, 0);
    for file in fs::read_dir(data("json-schema-suite/tests/draft2020-12")).unwrap() {
        let file = file.unwrap().path();
        let groups: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        for group in list(&groups) {
            let (schema, cases) = (&group["schema"], list(&group["tests"]));
            let place = format!("{}: {}", file.display(), group["description"]);
            if let Some(flaw) = flaw_of(schema) {
                let names_remote = schema.to_string().contains("localhost:1234");
                assert!(names_remote, "{place}: {flaw}");
                println!("needs a remote schema: {}: {flaw}", group["description"]);
                remote += cases.len();
                continue;
            }
            let checker = Schema::new(schema.clone()).unwrap();
            for case in cases {
                let (value, is_valid) = (&case["data"], case["valid"] == true);
                assert_eq!(checker.accepts(value), is_valid, "{place}: {case}");
                assert_eq!(
                    checker.problems(value).is_empty(),
                    is_valid,
                    "{place}: {case}"
                );
                match judge(schema, value.clone(), || {}) {
                    Ok(passed) => {
                        assert_eq!(passed == *value, is_valid, "{place}: {case}");
                        assert!(checker.accepts(&passed));
                    }
                    Err(unfit) => assert!(!is_valid, "{place}: {unfit:?}"),
                }
                agreed += 1;
            }
            assert!(Schema::new(declared(schema)).is_ok(), "{place}");
        }
    }
    println!("{agreed} cases agree; {remote} need a remote schema, which is refused");
    assert!(agreed > 1200 && remote < 60);
}

/// The set writes Python's names for types.
fn as_json_schema(schema: &mut Value) {
    let Some(fields) = schema.as_object_mut() else {
        return;
    };
    match fields.get("type").and_then(Value::as_str) {
        Some("dict") => fields["type"] = "object".into(),
        Some("float") => fields["type"] = "number".into(),
        Some("tuple") => fields["type"] = "array".into(),
        Some("any") => drop(fields.remove("type")),
        _ => {}
    }
    fields.get_mut("items").map(as_json_schema);
    if let Some(Value::Object(properties)) = fields.get_mut("properties") {
        properties.values_mut().for_each(as_json_schema);
    }
}

/// Each field lists the values that are accepted for it, where `""` is leaving it out. Taking
/// every field's `nth`, for each `nth`, uses them all.
fn accepted(choices: &Value, nth: usize) -> Value {
    match choices {
        Value::Object(fields) => {
            let picked = fields.iter().filter_map(|(name, values)| {
                let value = match values {
                    Value::Array(values) => values.get(nth).or(values.last())?,
                    plain => plain,
                };
                (value != "").then(|| (name.clone(), accepted(value, nth)))
            });
            Map::from_iter(picked).into()
        }
        Value::Array(items) => items.iter().map(|item| accepted(item, nth)).collect(),
        plain => plain.clone(),
    }
}

#[test]
fn real_calls_pass_unchanged_and_never_without_a_required_argument() {
    let (mut passed, mut misfits, mut refused) = (0, 0, 0);
    for name in ["simple", "multiple", "parallel", "parallel_multiple"] {
        let lines = fs::read_to_string(data(&format!("bfcl/live_{name}.jsonl"))).unwrap();
        for case in lines.lines().map(|line| line.parse::<Value>().unwrap()) {
            let calls = list(&case["ground_truth"])
                .iter()
                .flat_map(Value::as_object);
            for (tool, choices) in calls.flatten() {
                let tool = list(&case["function"])
                    .iter()
                    .find(|it| it["name"] == **tool);
                let mut schema = tool.unwrap()["parameters"].clone();
                as_json_schema(&mut schema);
                assert_eq!(flaw_of(&schema), None, "{}", case["id"]);
                let mut calls = Vec::from_iter((0..40).map(|nth| accepted(choices, nth)));
                calls.dedup();
                for call in calls {
                    if !jsonschema::is_valid(&schema, &call) {
                        misfits += 1;
                        continue;
                    }
                    let admitted = judge(&schema, call.clone(), || {});
                    assert_eq!(json!(admitted.ok()).to_string(), call.to_string());
                    assert!(
                        jsonschema::is_valid(&declared(&schema), &call),
                        "{}",
                        case["id"]
                    );
                    passed += 1;
                    for required in list(&schema["required"]).iter().filter_map(Value::as_str) {
                        let mut lacking = call.clone();
                        lacking.as_object_mut().unwrap().remove(required).unwrap();
                        let judged = judge(&schema, lacking, || {});
                        let Err(Unfit::Arguments(problems)) = judged else {
                            panic!("{} passed without {required}", case["id"]);
                        };
                        assert!(problems.iter().any(|it| it.path == format!("/{required}")));
                        refused += 1;
                    }
                }
            }
        }
    }
    println!(
        "{passed} calls pass unchanged, {misfits} do not fit their own schema, and {refused} lacking an argument are refused"
    );
    assert!(passed > 1000 && refused > 1000);
}
