use futures::StreamExt;
use futures::future::join_all;
use moratus_tests::client::{each, list, outcomes, path, rows, text};
use moratus_tests::engines::{MP3, MP4, PNG};
use moratus_tests::model::{call, say};
use moratus_tests::scenes;
use moratus_tests::world::setup;
use serde_json::{Value, json};

use super::{FAL, OPENAI, REPLICATE, begin, make, row, with};

#[tokio::test]
async fn each_provider_gets_its_model_s_inputs_and_its_file_is_kept() {
    let image = (json!({"aspect_ratio": "16:9"}), "image/png", "png", PNG);
    let video = (
        json!({"aspect_ratio": "9:16", "seconds": 8}),
        "video/mp4",
        "mp4",
        MP4,
    );
    let music = (json!({"instrumental": true}), "audio/mpeg", "mp3", MP3);
    let tune = json!({"music_length_ms": 30_000, "force_instrumental": true});
    let size = json!({"width": 1536, "height": 864});
    let cases = [
        (
            FAL,
            "image",
            &image,
            json!({"image_size": size, "output_format": "png"}),
        ),
        (
            FAL,
            "video",
            &video,
            json!({"aspect_ratio": "9:16", "duration": "8"}),
        ),
        (FAL, "music", &music, tune.clone()),
        (
            REPLICATE,
            "image",
            &image,
            json!({"aspect_ratio": "16:9", "output_format": "png"}),
        ),
        (
            REPLICATE,
            "video",
            &video,
            json!({"aspect_ratio": "9:16", "duration": 8}),
        ),
        (REPLICATE, "music", &music, tune),
        (
            OPENAI,
            "image",
            &image,
            json!({"size": "1536x864", "model": "gpt-image-2.6-flare"}),
        ),
    ];
    join_all(cases.map(async |(providers, medium, case, mut input)| {
        let (mut arguments, media_type, extension, sample) = case.clone();
        let prompt = json!("Moved: İzmir's bay at dusk, \"calm\" and {seconds} gold");
        (arguments["prompt"], input["prompt"]) = (prompt.clone(), prompt);
        let (setup, engines) = with(providers).await;
        let world = setup.start_without_script().await;
        let run = world.call(&format!("generate_{medium}"), arguments).await;
        let name = format!("Moved İzmir's bay at dusk, 'calm'.{extension}");
        let file = &run["files"][0];
        assert_eq!(
            (text(&file["name"]), text(&row(&run)["detail"])),
            (&*name, &*name),
            "{run}"
        );
        assert_eq!(
            (&file["media_type"], &file["size"]),
            (&json!(media_type), &json!(sample.len()))
        );
        assert!(world.download(file).await.bytes().await.unwrap() == sample);
        assert_eq!(
            Vec::from_iter(engines.jobs().into_iter().map(|job| job.input)),
            [input]
        );
        assert_eq!(engines.leaks(), 0);
    }))
    .await;
}

#[tokio::test]
async fn an_engine_is_on_offer_only_where_it_is_set() {
    let world = setup().start_without_script().await;
    assert_eq!(
        outcomes(&make(&world, "image", "A").await),
        ["unknown_tool"]
    );
    let asked = world.post(
        "/v1/runs",
        json!({"input": "Hi", "tools": ["generate_image"]}),
    );
    assert_eq!(asked.await.refusal(), (400, "invalid_request"));

    let (setup, _engines) = with(FAL).await;
    let world = setup.set("MORATUS_VIDEO", "").start_without_script().await;
    let names = each(&world.get("/v1/tools").await.json["items"], "name");
    assert_eq!(list(&names)[7..], ["generate_image", "generate_music"]);
}

#[tokio::test]
async fn the_operator_passes_another_model_s_inputs() {
    let (setup, engines) = with(["fal", "replicate", "replicate"]).await;
    let world = setup
        .set(
            "MORATUS_IMAGE_OPTIONS",
            r#"{"num_images": 2, "image_size": null}"#,
        )
        .set("MORATUS_MUSIC", "replicate/meta/musicgen:music671a")
        .set(
            "MORATUS_MUSIC_OPTIONS",
            r#"{"music_length_ms": null, "duration": "{seconds}"}"#,
        )
        .start_without_script()
        .await;
    let arguments = json!({"prompt": "A", "title": "Körfez", "aspect_ratio": "3:2"});
    let run = world.call("generate_image", arguments).await;
    assert_eq!(
        each(&run["files"], "name"),
        json!(["Körfez.png", "Körfez 2.png"])
    );
    assert_eq!(
        each(&row(&run)["warnings"], "code"),
        json!(["option_ignored"])
    );
    assert_eq!(outcomes(&make(&world, "music", "B").await), ["done"]);
    let job = engines.jobs().pop().unwrap();
    assert_eq!(
        job.input,
        json!({"prompt": "B", "force_instrumental": false, "duration": 30})
    );
    assert_eq!(
        (&*job.model, job.headers["cancel-after"].to_str().unwrap()),
        ("music671a", "60m")
    );
}

#[tokio::test]
async fn a_row_shows_its_place_and_a_percentage_only_if_the_provider_gives_one() {
    let fal = json!([
        "",
        "In the queue, 5 ahead",
        "In the queue, 3 ahead",
        "",
        "Saving"
    ]);
    let replicate = json!(["", "In the queue", 0.4, "Saving"]);
    join_all(
        [(FAL, fal), (REPLICATE, replicate)].map(async |(providers, expected)| {
            let (setup, _engines) = with(providers).await;
            let world = setup.start_without_script().await;
            let events = world.events(&make(&world, "video", "Staged").await).await;
            let shown = events
                .iter()
                .filter(|event| event["type"] == "tool_progress");
            let shown = shown.map(|event| {
                event["row"]
                    .get("progress")
                    .unwrap_or(&event["row"]["detail"])
            });
            assert_eq!(Value::from_iter(shown.cloned()), expected);
        }),
    )
    .await;
}

#[tokio::test]
async fn a_client_that_reconnects_in_mid_job_sees_the_progress_at_once() {
    let (setup, engines) = with(REPLICATE).await;
    let world = setup.start_without_script().await;
    let started = begin(&world, "video", "Endless").await;
    let seen = world
        .until(&started, |run| row(run)["progress"] == 0.4)
        .await;
    moratus_tests::client::eventually("more looks", async || engines.jobs()[0].looks > 2).await;

    // Nothing has changed, and nothing will: whatever a client gets is what is stored.
    let polled = world.get(&path(&started, "")).await.expect(200);
    assert_eq!(polled, seen);
    let cursor = polled["cursor"].as_u64().unwrap() as usize;
    for after in [0, cursor - 1] {
        let events = world.stream(&started, after).await.take(cursor - after);
        assert_eq!(
            events.collect::<Vec<_>>().await.pop().unwrap()["row"],
            *row(&seen)
        );
    }
}

#[tokio::test]
async fn a_job_outlasts_its_function_and_its_run_s_time_many_times_over() {
    let (mut setup, engines) = with(FAL).await;
    setup.functions.time_out_after(9);
    let world = setup
        .start(|asked| match asked.step() {
            0 => call("generate_video", json!({"prompt": "Lasts 45"})),
            1 => call("web_search", json!({"query": "q"})),
            _ => say("Done."),
        })
        .await;
    let run = world
        .run(json!({"input": "Film.", "limits": {"max_seconds": 20}}))
        .await;
    assert_eq!(
        (outcomes(&run), text(&run["stop_reason"])),
        (vec!["done"; 2], "answered")
    );
    let [job] = &engines.jobs()[..] else {
        panic!("not one job")
    };
    assert!(job.looks < 15, "{job:?}");
}

#[tokio::test]
async fn an_image_goes_into_a_document_in_the_same_run() {
    let (setup, _engines) = with(["openai", "fal", "replicate"]).await;
    let world = setup.start(scenes::script).await;
    let run = world.run(json!({"input": "Launch", "locale": "tr"})).await;
    assert_eq!(
        rows(&run),
        [
            "Görsel hazır · generate_image · Poster.png",
            "Video hazır · generate_video · Teaser.mp4",
            "Müzik hazır · generate_music · Theme.mp3",
            "Doküman hazır · create_document · Launch plan.docx",
        ]
    );
    let document = &run["files"][3];
    assert!(
        world
            .part(document, "word/document.xml")
            .await
            .contains("descr=\"The poster\"")
    );
    let bytes = world.download(document).await.bytes().await.unwrap();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(bytes)).unwrap();
    let mut parts = (0..archive.len()).map(|at| archive.by_index(at).unwrap().size());
    assert!(parts.any(|size| size == PNG.len() as u64));
}

/// Each engine also reads a large entry and ends a step here, so every right of its role is used.
#[tokio::test]
async fn a_large_file_arrives_whole_after_a_broken_transfer_and_can_be_sought_in() {
    let (setup, engines) = with(FAL).await;
    let media = [("image", PNG), ("video", MP4), ("music", MP3)];
    let world = setup
        .start(move |asked| match media.get(asked.step()) {
            Some((medium, _)) => call(
                &format!("generate_{medium}"),
                json!({"prompt": "Broken 18"}),
            ),
            None => say("Done."),
        })
        .await;
    let run = world.run(json!({"input": "Please. ".repeat(2000)})).await;
    assert_eq!(outcomes(&run), ["done"; 3]);
    assert!(engines.jobs().iter().all(|job| job.downloads == 2));
    for (file, (_, sample)) in list(&run["files"]).iter().zip(media) {
        let bytes = world.download(file).await.bytes().await.unwrap();
        assert!(bytes.starts_with(sample) && file["size"] == bytes.len());
        let boxes = bytes[sample.len()..].chunks(1_000_000);
        assert!(
            boxes
                .map(|free| (free.len(), free[8]))
                .eq((0..18).map(|n| (1_000_000, n)))
        );
        let link = world
            .get(&format!("/v1/files/{}", text(&file["id"])))
            .await
            .json;
        let sought = world
            .http
            .get(text(&link["url"]))
            .header("range", "bytes=9000000-9000009");
        let sought = sought.send().await.unwrap();
        assert_eq!(sought.status(), 206);
        assert_eq!(sought.bytes().await.unwrap(), bytes[9_000_000..9_000_010]);
    }
    let stored = std::fs::read_dir(world.data.path().join("objects")).unwrap();
    let mut names = stored.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert_eq!(names.find(|name| name.contains(".part")), None);
}
