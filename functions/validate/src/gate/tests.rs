use serde_json::json;

use super::*;

fn check(name: &str, arguments: Value) -> Result<Passed, Problem> {
    let offered = Vec::from_iter(TOOLS.iter().map(|tool| tool.name.to_owned()));
    Gate::new().unwrap().check(name, arguments, &offered)
}

fn refusal(name: &str, arguments: Value) -> Problem {
    check(name, arguments).err().expect("a refusal")
}

fn paths(name: &str, arguments: Value) -> Vec<String> {
    let problem = refusal(name, arguments);
    assert_eq!(problem.code, Code::InvalidArguments);
    let mut paths: Vec<_> = problem
        .details
        .into_iter()
        .map(|detail| detail.path)
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

#[test]
fn slips_with_one_reading_are_mended() {
    for (field, sent, meant) in [
        ("max_results", json!("8"), json!(8)),
        ("max_results", json!(8.0), json!(8)),
        (
            "domains",
            json!("[\"a.org\", \"b.org\"]"),
            json!(["a.org", "b.org"]),
        ),
        ("domains", json!("a.org"), json!(["a.org"])),
        ("domains", json!(["https://A.org/"]), json!(["a.org"])),
        ("freshness", json!("Week"), json!("week")),
    ] {
        let passed = check("web_search", json!({"query": "8", field: sent})).unwrap();
        assert_eq!(passed.arguments, json!({"query": "8", field: meant}));
    }
    let passed = check(
        "web_search",
        json!({"query": "a", "freshness": null, "max_results": null}),
    );
    assert_eq!(passed.unwrap().arguments, json!({"query": "a"}));
}

#[test]
fn one_object_is_a_list_of_one() {
    let edit = json!({"find": "a", "replace": "b"});
    let passed = check("edit_document", json!({"file_id": "f", "edits": edit})).unwrap();
    assert_eq!(passed.arguments["edits"], json!([edit]));
}

#[test]
fn anything_else_is_refused_at_its_path() {
    for (field, sent, path) in [
        ("max_results", json!("eight"), "/max_results"),
        ("max_results", json!("8.5"), "/max_results"),
        ("max_results", json!("80"), "/max_results"),
        ("max_results", json!(true), "/max_results"),
        ("domains", json!("[\"a.org\", \"b"), "/domains"),
        ("domains", json!("a.org, b.org"), "/domains/0"),
        ("domains", json!(["a.org OR secret"]), "/domains/0"),
        ("query", json!(null), "/query"),
        ("query", json!("  "), "/query"),
        ("query", json!(["a"]), "/query"),
        ("a/b", json!(1), "/a~1b"),
    ] {
        let mut arguments = json!({"query": "a"});
        arguments[field] = sent;
        assert_eq!(paths("web_search", arguments), [path]);
    }
}

#[test]
fn every_problem_is_reported_at_once() {
    let arguments = json!({"max_results": 0, "freshness": "hour", "domains": [1, "a b"], "q": "x"});
    let expected = [
        "/domains/0",
        "/domains/1",
        "/freshness",
        "/max_results",
        "/q",
        "/query",
    ];
    assert_eq!(paths("web_search", arguments), expected);
}

#[test]
fn a_problem_does_not_repeat_a_large_value() {
    let problem = refusal("web_search", json!({"query": "x".repeat(100_000)}));
    assert!(json!(problem).to_string().len() < 400);
}

#[test]
fn an_unknown_or_withheld_tool_is_answered_with_those_on_offer() {
    let gate = Gate::new().unwrap();
    for name in ["search", "web_search"] {
        let refused = gate.check(name, json!({"query": "a"}), &["read_webpage".into()]);
        let problem = refused.err().unwrap();
        assert_eq!(problem.code, Code::UnknownTool);
        assert!(problem.message.ends_with(": read_webpage."));
    }
}

#[test]
fn a_bare_host_gets_its_scheme() {
    let urls = json!([
        "togg.com.tr/t10x",
        "a.org:8443",
        "file:///etc/hosts",
        "mailto:a@b.org"
    ]);
    let passed = check("read_webpage", json!({"urls": urls})).unwrap();
    assert_eq!(
        passed.arguments["urls"],
        json!([
            "https://togg.com.tr/t10x",
            "https://a.org:8443",
            urls[2],
            urls[3]
        ])
    );
}

#[test]
fn an_offset_needs_one_url_and_no_focus() {
    for (urls, focus) in [
        (json!(["https://a.org", "https://b.org"]), ""),
        (json!(["https://a.org"]), "price"),
    ] {
        assert_eq!(
            paths(
                "read_webpage",
                json!({"urls": urls, "focus": focus, "offset": 5})
            ),
            ["/offset"]
        );
    }
}
