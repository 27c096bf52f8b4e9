//! Writes a small stored deployment, and what the API says of it, to the folder given.
//! Run it once for each new format version; a fixture that is released is never written again.

use std::path::PathBuf;

use moratus_tests::client::{each, eventually, list, path, send, text, tool_items};
use moratus_tests::demo;
use moratus_tests::engines::MockEngines;
use moratus_tests::fixture::copy_folder;
use moratus_tests::model::{call, say};
use moratus_tests::world::setup;
use reqwest::Method;
use serde_json::{Map, json};

#[tokio::main]
pub async fn write(folder: PathBuf) {
    let engines = MockEngines::start().await;
    let world = setup()
        .engines(&engines, ["fal"; 3])
        .start(|asked| match (asked.question(), asked.step()) {
            ("Hata", 0) => say("")
                .delta(json!({"reasoning": "Hm."}))
                .raw_call("web_search", "{")
                .call("nothing", json!({})),
            ("Hata", _) => call("web_search", json!({"query": "7", "max_results": "2"})),
            ("Bekle", _) => say("Yarım").hang(),
            (_, _) if asked.must_answer() => say("Bu kadar.[^2]"),
            _ => demo::script(asked),
        })
        .await;
    let first = world.run(demo::request()).await;
    let more = json!({"input": "Hata", "conversation_id": first["conversation_id"], "limits": {"max_steps": 2}, "metadata": {"n": 1.5}});
    let long = json!({"title": "Uzun", "markdown": "Uzun bir metin. ".repeat(200)});
    let mut runs = vec![
        first,
        world.run(more).await,
        world.call("create_document", long).await,
        world
            .call("generate_image", json!({"prompt": "Körfez"}))
            .await,
    ];
    let job = json!({"tool_call": {"name": "generate_video", "arguments": {"prompt": "Queued"}}});
    for (request, under_way) in [(json!({"input": "Bekle"}), 2), (job, 4)] {
        for cancel in [true, false] {
            let run = world.start(request.clone()).await;
            world
                .until(&run, |run| run["cursor"].as_u64() >= Some(under_way))
                .await;
            if cancel {
                runs.push(
                    world
                        .post(&path(&run, "/cancel"), json!({}))
                        .await
                        .expect(200),
                );
            }
        }
    }
    let rename = world.request(
        Method::PATCH,
        &format!("/v1/conversations/{}", text(&runs[0]["conversation_id"])),
    );
    send(rename.json(&json!({"title": "EV pazarı"})))
        .await
        .expect(200);
    eventually("only one step is under way", async || {
        world.model.open_streams() == 1
    })
    .await;

    let mut replies = Map::new();
    for run in &runs {
        let calls = each(&json!(tool_items(run)), "call_id");
        let calls = list(&calls)
            .iter()
            .map(|id| path(run, &format!("/calls/{}", text(id))));
        let chat = format!("/v1/conversations/{}", text(&run["conversation_id"]));
        for route in [path(run, ""), path(run, "/events"), chat]
            .into_iter()
            .chain(calls)
        {
            replies.insert(route.clone(), world.get(&route).await.expect(200));
        }
    }
    copy_folder(
        &world.data.path().join("objects/moratus"),
        &folder.join("data/objects/moratus"),
    );
    let table = dynoxide::Database::new(world.data.path().join("table.sqlite").to_str().unwrap());
    table
        .unwrap()
        .vacuum_into(folder.join("data/table.sqlite").to_str().unwrap())
        .unwrap();
    std::fs::write(folder.join("replies.json"), json!(replies).to_string()).unwrap();
}
