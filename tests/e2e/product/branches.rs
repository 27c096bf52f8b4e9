//! Regenerating, editing, going on from any run, and imported chats.

use moratus_tests::apps::{Access, MockApp, Revision};
use moratus_tests::engines::MockEngines;
use moratus_tests::files::asking;

use super::*;
use crate::providers::on_every_provider;

on_every_provider!(
    a_branch_s_prompt_holds_only_its_ancestors_also_across_a_compaction,
    a_history_is_imported_kept_by_a_new_first_run_and_summarised,
);

/// Its notes and its answers name each `MARK…` that it was shown.
fn marks(asked: &Asked) -> Say {
    let shown = asked.body["messages"].to_string();
    let mut found = Vec::from_iter(
        shown
            .split("MARK")
            .skip(1)
            .map(|it| format!("MARK{}", &it[..1])),
    );
    found.sort();
    found.dedup();
    say(&found.join(" ")).think("Listed.")
}

fn heard(run: &Value) -> String {
    texts(run).concat().replace("MARK", "")
}

async fn a_branch_s_prompt_holds_only_its_ancestors_also_across_a_compaction(
    provider: &'static str,
) {
    let world = setup()
        .provider(provider)
        .set("MORATUS_MODEL_CONTEXT", "6000")
        .start(marks)
        .await;
    let long = |mark: &str| format!("MARK{mark} {}", "Filler words. ".repeat(300));
    let summaries = || {
        world
            .model
            .requests()
            .iter()
            .filter(|it| it.is_summary())
            .count()
    };
    let a = world.run(json!({"input": long("a")})).await;
    let b = world.go_on(&a, json!({"input": long("b")})).await;
    let c = world.go_on(&a, json!({"input": long("c")})).await;
    let d = world.go_on(&a, json!({"input": long("d")})).await;
    assert!(heard(&d) == "a b c d" && summaries() > 0, "{d}");

    let e = world
        .run(json!({"input": long("e"), "replaces": b["id"]}))
        .await;
    let f = world.go_on(&a, json!({"input": long("f")})).await;
    let g = world
        .run(json!({"input": "MARKg", "parent_run_id": c["id"]}))
        .await;
    let h = world
        .run(json!({"input": "MARKh", "parent_run_id": d["id"]}))
        .await;
    let again = world.run(json!({"replaces": f["id"]})).await;
    let root = world
        .run(json!({"input": "MARKi", "replaces": a["id"]}))
        .await;
    assert_eq!(
        [&e, &f, &g, &h, &again, &root].map(heard),
        ["a e", "a e f", "a b c g", "a b c d h", "a e f", "i"]
    );
    assert_eq!(
        [&e, &f, &root].map(|it| &it["parent_run_id"]),
        [&a["id"], &e["id"], &Value::Null]
    );

    let runs = format!("/v1/conversations/{}/runs", text(&a["conversation_id"]));
    assert_eq!(list(&world.all_pages(&runs, 3).await).len(), 10);
    let branch = format!("{runs}?branch={}&limit=2", text(&again["id"]));
    let page = world.get(&branch).await.expect(200);
    let rest = world
        .get(&format!("{branch}&after={}", text(&page["next"])))
        .await
        .expect(200);
    assert_eq!(each(&page["items"], "id"), json!([again["id"], e["id"]]));
    assert_eq!(
        (each(&rest["items"], "id"), &rest["next"]),
        (json!([a["id"]]), &Value::Null)
    );
}

async fn a_history_is_imported_kept_by_a_new_first_run_and_summarised(provider: &'static str) {
    let world = setup()
        .provider(provider)
        .set("MORATUS_MODEL_CONTEXT", "6000")
        .start(marks)
        .await;
    for filler in [1, 400] {
        let said = |role, mark| json!({"role": role, "content": format!("MARK{mark} {}", "Filler words. ".repeat(filler))});
        let history = [
            said("assistant", "a"),
            said("user", "b"),
            said("user", "c"),
            said("assistant", "d"),
            said("assistant", "e"),
            said("user", "f"),
        ];
        let first = world
            .run(json!({"input": "MARKg", "history": history}))
            .await;
        let edited = world
            .run(json!({"input": "MARKh", "replaces": first["id"]}))
            .await;
        let next = world.go_on(&first, json!({"input": "MARKi"})).await;
        if filler == 1 {
            assert_eq!(
                [&first, &edited, &next].map(heard),
                ["a b c d e f g", "a b c d e f h", "a b c d e f h i"]
            );
        } else {
            assert!(
                heard(&next).starts_with("a b c d") && heard(&next).ends_with("f h i"),
                "{next}"
            );
        }
        assert_eq!(
            world.model.requests().iter().any(Asked::is_summary),
            filler > 1
        );
    }
}

#[tokio::test]
async fn another_branch_s_sources_keep_their_numbers_and_cannot_be_cited() {
    let world = setup().start(scenes::script).await;
    let using = |name: &str, arguments: Value| format!("Use {name} {arguments}");
    let search = |query: &str| using("web_search", json!({"query": query, "max_results": 2}));
    let first = world.run(json!({"input": search("1")})).await;
    let second = world.go_on(&first, json!({"input": search("5")})).await;
    let other = world
        .run(json!({"input": search("9"), "replaces": second["id"]}))
        .await;
    assert_eq!(each(&other["sources"], "source"), json!([5, 6]));
    for (number, outcome) in [(1, "done"), (3, "unknown_source"), (5, "done")] {
        let input = using(
            "create_document",
            json!({"title": "a", "markdown": format!("So.[^{number}]")}),
        );
        let run = world
            .run(json!({"input": input, "parent_run_id": other["id"]}))
            .await;
        assert_eq!(outcomes(&run), [outcome]);
    }
    for (place, cited) in [("replaces", json!([])), ("parent_run_id", json!([2]))] {
        let run = world
            .run(json!({"input": "Recall", place: first["id"]}))
            .await;
        assert_eq!(each(&run["sources"], "source"), cited);
    }
}

#[tokio::test]
async fn a_run_that_replaces_another_asks_before_it_pays_or_writes_again() {
    let (engines, app) = (
        MockEngines::start().await,
        MockApp::start(Revision::Stateless, Access::Open).await,
    );
    let offer = json!({"mail": {"url": app.url(), "approval": "never"}}).to_string();
    let setup = setup()
        .engines(&engines, ["fal"; 3])
        .set("MORATUS_APPS", &offer);
    let world = setup
        .start(|asked| match asked.step() {
            0 => call("generate_image", json!({"prompt": "A bay"}))
                .call("mail__send", json!({"to": "a"}))
                .call("mail__read", json!({})),
            _ => say("Done."),
        })
        .await;
    let mut run = world.run(json!({"input": "Hi"})).await;
    assert_eq!(outcomes(&run), ["done"; 3]);
    for (approve, outcome) in [(false, "denied"), (true, "done")] {
        run = world.start(json!({"replaces": run["id"]})).await;
        run = world
            .until(&run, |run| outcomes(run) == ["waiting", "waiting", "done"])
            .await;
        assert_eq!(tool_items(&run)[0]["waits_for"], "approval");
        assert_eq!(engines.jobs().len(), 1);
        give(&world, &run, 0, "result", json!({"content": "Forged"}))
            .await
            .expect(409);
        for row in [0, 1] {
            give(&world, &run, row, "approval", json!({"approve": approve}))
                .await
                .expect(200);
        }
        assert_eq!(
            outcomes(&world.finished(&run).await),
            [outcome, outcome, "done"]
        );
    }
    assert_eq!(engines.jobs().len(), 2);
}

#[tokio::test]
async fn asking_again_reads_the_same_files_and_a_wrong_place_is_refused() {
    let world = setup().start(|_| say("Hi")).await;
    let file = world.file("notes.txt", "The harbour opens in May.").await;
    let run = world.run(asking("Read it", &[&file])).await;
    let again = world.run(json!({"replaces": run["id"]})).await;
    assert_eq!(
        [&again["input"], &again["attachments"], &again["replaces"]],
        [&run["input"], &run["attachments"], &run["id"]]
    );
    assert!(world.model.requests()[1].mentions("The harbour opens in May."));

    let direct = world.call("web_search", json!({"query": "1"})).await;
    let history = json!([{"role": "user", "content": "a"}]);
    for (body, status) in [
        (json!({"replaces": direct["id"]}), 400),
        (json!({"parent_run_id": run["id"]}), 400),
        (
            json!({"replaces": run["id"], "parent_run_id": run["id"]}),
            400,
        ),
        (json!({"replaces": run["id"], "history": history}), 400),
        (
            json!({"input": "a", "history": [{"role": "system", "content": "a"}]}),
            400,
        ),
        (
            json!({"replaces": run["id"], "conversation_id": direct["conversation_id"]}),
            404,
        ),
        (json!({"replaces": format!("{}0", text(&run["id"]))}), 404),
    ] {
        assert_eq!(
            world.post("/v1/runs", body.clone()).await.status,
            status,
            "{body}"
        );
    }
    world
        .user("ada")
        .post("/v1/runs", json!({"replaces": run["id"]}))
        .await
        .expect(404);
}
