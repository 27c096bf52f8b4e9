//! Schemas that are odd, or built to do harm.

use std::io::ErrorKind;
use std::net::TcpListener;

use moratus_schema::{Unfit, declared, flaw_of, judge};
use serde_json::{Map, Value, json};

/// `count` definitions, each made by `link` from a reference to the next.
fn chain(count: usize, link: fn(Value) -> Value) -> Value {
    let next = |n: usize| json!({"$ref": format!("#/$defs/{}", n + 1)});
    let mut defs = Map::from_iter((0..count).map(|n| (n.to_string(), link(next(n)))));
    defs.insert(count.to_string(), json!({"type": "integer"}));
    json!({"properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": defs})
}

#[test]
fn no_reference_leads_outward() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let web = format!("http://{}/schema.json", listener.local_addr().unwrap());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    for outside in [web, format!("file://{}", file.path().display())] {
        for schema in [
            json!({"$ref": outside}),
            json!({"properties": {"a": {"$dynamicRef": outside}}}),
            json!({"$id": format!("{outside}/../own"), "$ref": "schema.json"}),
            json!({"$schema": outside}),
        ] {
            assert!(flaw_of(&schema).is_some(), "{schema}");
            assert!(matches!(
                judge(&schema, json!({}), || {}),
                Err(Unfit::Schema(_))
            ));
        }
    }
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn references_that_multiply_are_refused_and_those_that_loop_are_not() {
    let doubling = chain(60, |next| json!({"allOf": [next, next]}));
    assert!(flaw_of(&doubling).unwrap().contains("multiply"));
    let widening = chain(60, |next| json!({"properties": {"a": next, "b": next}}));
    assert!(declared(&widening).to_string().len() < 200_000);
    for looping in [
        json!({"$ref": "#", "required": ["a"]}),
        json!({"$anchor": "it", "allOf": [{"$ref": "#it"}], "required": ["a"]}),
    ] {
        assert!(judge(&looping, json!({}), || {}).is_err());
        assert_eq!(declared(&looping)["type"], "object");
    }
}

#[test]
fn a_slip_is_mended_through_a_reference_and_a_valid_call_is_left_alone() {
    let schema = json!({
        "properties": {"count": {"$ref": "#/$defs/a%20count"}, "id": {"type": ["string", "integer"]}},
        "$defs": {"a count": {"type": "integer"}},
    });
    let mended = judge(&schema, json!({"count": "3", "id": "4"}), || {});
    assert_eq!(mended, Ok(json!({"count": 3, "id": "4"})));
    let valid = judge(&schema, json!({"count": 3.0}), || {}).unwrap();
    assert_eq!(valid.to_string(), r#"{"count":3.0}"#);
}

#[test]
fn a_model_is_shown_a_plain_object() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-04/schema#",
        "allOf": [{"$ref": "#/definitions/base"}],
        "oneOf": [
            {"properties": {"size": {"minimum": 0, "exclusiveMinimum": true}}, "required": ["size"]},
            {"properties": {"tags": {"type": "array"}, "pair": {"items": [{"type": "string"}]}}},
        ],
        "definitions": {"base": {
            "properties": {"parent": {"$ref": "#/definitions/base"}, "$top": true, "id": {"const": {"$ref": 1}}, "pattern": {"pattern": "\\d"}},
            "required": ["id", "$top"],
        }},
    });
    let expected = json!({
        "type": "object",
        "properties": {
            "parent": {},
            "id": {"const": {"$ref": 1}},
            "pattern": {"description": "Must match \\d"},
            "size": {"exclusiveMinimum": 0},
            "tags": {"type": "array", "items": {}},
            "pair": {"items": {"anyOf": [{"type": "string"}]}},
        },
        "required": ["id"],
        "description": r#"It also takes these properties: {"$top":{}}"#,
    });
    assert_eq!(declared(&schema), expected);
    assert_eq!(
        declared(&json!({})),
        json!({"type": "object", "properties": {}})
    );
}
