//! Holds `template.yaml` to the wiring that `moratus serve` runs, so that what passes here is what
//! gets deployed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use moratus::wiring::{self, MAX_RECEIVES};
use moratus_store::queues::setting_for;
use moratus_store::{INDEXES, TTL_ATTRIBUTE};
use moratus_tests::template::{
    FUNCTION, TEMPLATE, all_of, events, function, id, list, properties, root, text,
};
use moratus_tools::{APP_QUEUE, ENGINES};
use serde_json::{Value, json};

fn queues_read_by(name: &str) -> BTreeSet<&'static str> {
    let sources = events(name, "SQS").into_iter();
    sources.map(|source| id(&source["Queue"])).collect()
}

fn queue_of(reader: &str) -> &'static str {
    let mut queues = queues_read_by(reader);
    assert_eq!(queues.len(), 1, "{reader} must read one queue");
    queues.pop_first().unwrap()
}

fn variables(name: &str) -> impl Iterator<Item = (&'static str, &'static Value)> {
    let variables = function(name)["Environment"]["Variables"].as_object();
    let variables = variables.into_iter().flatten();
    variables.map(|(name, value)| (name.as_str(), value))
}

/// What the function's role may do this to. Wildcards are ruled out in `tests/checks/test_template.py`.
fn allowed(name: &str, action: &str) -> BTreeSet<&'static str> {
    let role = properties(id(&function(name)["Role"]));
    let shared = list(&role["ManagedPolicyArns"]).iter();
    shared
        .map(|policy| properties(id(policy)))
        .chain(list(&role["Policies"]))
        .flat_map(|policy| list(&policy["PolicyDocument"]["Statement"]))
        // An `!If` reads as a list of its condition and its branches.
        .flat_map(list)
        .filter(|statement| list(&statement["Action"]).contains(&json!(action)))
        .flat_map(|statement| list(&statement["Resource"]))
        .map(id)
        .collect()
}

/// Every string literal under `path` that is exactly a setting's name.
fn settings_in(path: &Path) -> BTreeSet<String> {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries
            .flat_map(|entry| settings_in(&entry.unwrap().path()))
            .collect();
    }
    let is_name = |part: &&str| {
        let is_ours = part.starts_with("MORATUS_") && !part.starts_with("MORATUS_TEST_");
        is_ours && part.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    let bytes = fs::read(path).unwrap();
    let source = String::from_utf8_lossy(&bytes);
    source.split('"').filter(is_name).map(Into::into).collect()
}

/// The source of the package `moratus-NAME`.
fn source_of(name: &str) -> PathBuf {
    let folders = ["functions", "functions/tools"].map(|it| root().join(it).read_dir().unwrap());
    let mut folders = folders.into_iter().flatten().map(|it| it.unwrap().path());
    let is_package = |folder: &PathBuf| {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        manifest.contains(&format!("name = \"moratus-{name}\""))
    };
    folders.find(is_package).unwrap().join("src")
}

#[test]
fn the_functions_and_their_timeouts_are_the_wirings() {
    assert_eq!(all_of(FUNCTION).count(), wiring::functions().len());
    for wired in wiring::functions() {
        let timeout = &function(wired.name)["Timeout"];
        assert_eq!(*timeout, wired.timeout_seconds, "{}", wired.name);
    }
}

#[test]
fn each_function_has_a_role_of_its_own() {
    let roles: BTreeSet<_> = all_of(FUNCTION).map(|each| id(&each["Role"])).collect();
    assert_eq!(roles.len(), wiring::functions().len());
}

#[test]
fn each_reader_has_a_queue_whose_dead_letters_go_to_sweep() {
    let mut dead_letters = BTreeSet::new();
    for reader in wiring::queues() {
        let redrive = &properties(queue_of(reader))["RedrivePolicy"];
        assert_eq!(redrive["maxReceiveCount"], MAX_RECEIVES, "{reader}");
        dead_letters.insert(id(&redrive["deadLetterTargetArn"]));
        let hidden = allowed(reader, "sqs:ChangeMessageVisibility");
        let has_lease = wiring::run_queues().any(|queue| queue == reader);
        let own = queues_read_by(reader).into_iter().filter(|_| has_lease);
        assert_eq!(hidden, own.collect(), "{reader}");
    }
    assert_eq!(queues_read_by("sweep"), dead_letters);
    let queues = all_of("AWS::SQS::Queue").count();
    assert_eq!(queues, wiring::queues().count() + 1);
}

#[test]
fn messages_come_one_at_a_time_and_can_be_handed_back() {
    for name in wiring::queues().chain(["sweep"]) {
        assert_eq!(function(name)["RecursiveLoop"], "Allow", "{name}");
        let timeout = function(name)["Timeout"].as_u64();
        for source in events(name, "SQS") {
            assert_eq!(source["BatchSize"], 1, "{name}");
            let replies = &source["FunctionResponseTypes"];
            assert_eq!(*replies, json!(["ReportBatchItemFailures"]), "{name}");
            let visibility = &properties(id(&source["Queue"]))["VisibilityTimeout"];
            // Workers take it to be so when they choose whether to shorten it.
            assert_eq!(visibility.as_u64(), timeout, "{name}");
        }
    }
}

#[test]
fn a_function_may_receive_only_from_the_queues_that_it_reads() {
    for name in wiring::functions().iter().map(|wired| wired.name) {
        for action in ["ReceiveMessage", "DeleteMessage", "GetQueueAttributes"] {
            let queues = allowed(name, &format!("sqs:{action}"));
            assert_eq!(queues, queues_read_by(name), "{name}, {action}");
        }
    }
}

#[test]
fn a_function_knows_and_may_send_to_exactly_its_wired_queues() {
    for wired in wiring::functions() {
        let expected: BTreeMap<_, _> = wired
            .sends_to()
            .into_iter()
            .map(|queue| (setting_for(queue), queue_of(queue)))
            .collect();
        let known: BTreeMap<_, _> = variables(wired.name)
            .filter(|(name, _)| name.starts_with(&setting_for("")))
            .map(|(name, url)| (name.to_owned(), text(url)))
            .collect();
        assert_eq!(known, expected, "{}", wired.name);
        let reachable = allowed(wired.name, "sqs:SendMessage");
        let expected = expected.into_values().collect();
        assert_eq!(reachable, expected, "{}", wired.name);
    }
}

#[test]
fn a_function_gets_the_settings_that_it_reads_and_keys_only_by_reference() {
    for name in wiring::functions().iter().map(|wired| wired.name) {
        let engine = ENGINES.iter().find(|engine| engine.tool.queue == name);
        let mut read = settings_in(&source_of(engine.map_or(name, |_| "media")));
        // The engines' settings are named by the catalogue.
        if let Some(engine) = engine {
            read.retain(|setting| !setting.ends_with("_OPTIONS"));
            read.extend(["_URL", "_KEY", "_OPTIONS"].map(|end| format!("{}{end}", engine.setting)));
        }
        for engine in ENGINES
            .iter()
            .filter(|engine| [engine.tool.queue, "api", "openai", "intake"].contains(&name))
        {
            read.insert(engine.setting.into());
            read.extend(engine.cap_settings());
        }
        if !events(name, "Api").is_empty() {
            read.extend(settings_in(&root().join("shared/http/src")));
        }
        if ["stream", "openai"].contains(&name) {
            read.extend(settings_in(&root().join("shared/follow/src")));
        }
        if ["api", "openai", "intake"].contains(&name) {
            read.extend(settings_in(&root().join("shared/admission/src")));
        }
        if ["api", "openai", "intake", APP_QUEUE].contains(&name) {
            read.extend(settings_in(&root().join("shared/apps/src")));
        }
        let read: BTreeSet<_> = read
            .into_iter()
            .map(|setting| match setting.ends_with("_KEY") {
                true => setting + "_SECRET",
                false => setting,
            })
            .collect();
        let given: BTreeMap<_, _> = variables(name)
            .filter(|(name, _)| name.starts_with("MORATUS_") && !name.starts_with(&setting_for("")))
            .map(|(name, parameter)| (name.to_owned(), text(parameter)))
            .collect();
        assert_eq!(BTreeSet::from_iter(given.keys().cloned()), read, "{name}");
        let mut secrets = BTreeSet::new();
        for (setting, parameter) in given {
            let is_made = parameter == "VaultKeyArn.Value";
            let spelled = format!("MORATUS{}", parameter.to_uppercase());
            assert!(is_made || spelled == setting.replace('_', ""), "{name}");
            let default = &TEMPLATE["Parameters"][parameter]["Default"];
            // Other defaults belong to the code. These two differ: only AWS has a role, and a bus.
            assert!(
                *default == "" || ["Model", "EventBus"].contains(&parameter) || is_made,
                "{parameter}"
            );
            secrets.extend(setting.ends_with("_SECRET").then_some(parameter));
        }
        let readable = allowed(name, "secretsmanager:GetSecretValue");
        assert_eq!(readable, secrets, "{name}");
    }
}

#[test]
fn every_function_gets_the_settings_that_the_store_reads() {
    let given = &TEMPLATE["Globals"]["Function"]["Environment"]["Variables"];
    let mut read = settings_in(&root().join("shared/store/src"));
    // A prefix, a unit test's own, and those that only `moratus` sets.
    read.retain(|setting| !setting.ends_with('_') && setting != "MORATUS_X");
    read.retain(|setting| !setting.starts_with("MORATUS_LOCAL_"));
    read.retain(|setting| given[setting].is_null());
    assert_eq!(read, BTreeSet::new());
}

#[test]
fn sweep_runs_every_minute() {
    let schedules = events("sweep", "Schedule");
    assert_eq!(schedules, [&json!({"Schedule": "rate(1 minute)"})]);
}

#[test]
fn the_table_has_the_stores_keys_indexes_and_expiry() {
    let keys = |partition: &str, sort: &str| {
        json!([
            {"AttributeName": partition, "KeyType": "HASH"},
            {"AttributeName": sort, "KeyType": "RANGE"},
        ])
    };
    let table = properties("Table");
    assert_eq!(table["KeySchema"], keys("pk", "sk"));
    let indexes = INDEXES.map(|index| {
        json!({
            "IndexName": index.name,
            "KeySchema": keys(index.partition, index.sort),
            "Projection": {"ProjectionType": "ALL"},
        })
    });
    assert_eq!(table["GlobalSecondaryIndexes"], json!(indexes));

    let mut expected = BTreeMap::from([("pk", "S"), ("sk", "S")]);
    for index in INDEXES {
        expected.extend([(index.partition, "S"), (index.sort, "N")]);
    }
    let types: BTreeMap<_, _> = list(&table["AttributeDefinitions"])
        .iter()
        .map(|each| (text(&each["AttributeName"]), text(&each["AttributeType"])))
        .collect();
    assert_eq!(types, expected);
    assert_eq!(
        table["TimeToLiveSpecification"],
        json!({"AttributeName": TTL_ATTRIBUTE, "Enabled": true})
    );
}
