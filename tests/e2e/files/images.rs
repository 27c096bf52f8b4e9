use std::io::{Cursor, Read};

use image::ImageFormat;
use moratus_tests::client::{outcomes, rows, text, texts, tool_items};
use moratus_tests::files::{asking, picture, route};
use moratus_tests::model::{Asked, PROVIDERS, call, refuse, say};
use moratus_tests::pdf::pdf;
use moratus_tests::world::setup;
use serde_json::json;

use super::attachments::{as_told, order};

fn sizes(asked: &Asked) -> Vec<(u32, u32)> {
    let images = asked
        .images()
        .into_iter()
        .map(|(_, bytes)| image::load_from_memory(&bytes).unwrap());
    images.map(|it| (it.width(), it.height())).collect()
}

#[tokio::test]
async fn every_provider_gets_an_attached_image_and_one_that_the_model_asks_for() {
    for provider in PROVIDERS {
        let script = |asked: &Asked| match asked.number {
            0 => call(
                "read_file",
                json!({"file_id": asked.results()[0]["pages"][0]["url"]}),
            ),
            _ => say("Grey."),
        };
        let world = setup().provider(provider).start(script).await;
        let photo = world
            .file("misnamed.pdf", picture(3000, 30, 90, ImageFormat::WebP))
            .await;
        let drawing = world
            .file("a.gif", picture(8, 6, 90, ImageFormat::Gif))
            .await;
        let run = world.run(asking("What is it?", &[&photo, &drawing])).await;
        assert_eq!(texts(&run), ["Grey."], "{provider}: {run}");
        world.delete(&route(&photo)).await.expect(204);
        world.go_on(&run, json!({"input": "And now?"})).await;
        let requests = world.model.requests();
        assert_eq!(requests[0].question(), "What is it?");
        assert_eq!(
            Vec::from_iter(requests.iter().map(sizes)),
            [
                &[(2000, 20), (8, 6)][..],
                &[(2000, 20), (8, 6), (2000, 20)],
                &[(8, 6)]
            ]
        );
    }
}

#[tokio::test]
async fn a_refused_image_gets_a_row_and_is_not_sent_again() {
    for (provider, status, message) in [
        ("anthropic", 400, "Could not process image"),
        (
            "bedrock",
            400,
            "This model doesn't support the image content block",
        ),
        ("openai", 400, "Your input was flagged"),
        ("chat", 400, "messages[3].content must be a string"),
        ("chat", 413, ""),
        ("chat", 500, "image input is not supported"),
    ] {
        let script = move |asked: &Asked| match sizes(asked).contains(&(7, 7)) {
            true => refuse(status, json!({"message": message})),
            false => say("Done."),
        };
        let world = setup().provider(provider).start(script).await;
        let good = world
            .file("good.png", picture(5, 5, 9, ImageFormat::Png))
            .await;
        let bad = world
            .file("bad.png", picture(7, 7, 9, ImageFormat::Png))
            .await;
        let first = world.run(asking("One", &[&good])).await;
        let run = world.go_on(&first, asking("Two", &[&bad])).await;
        assert_eq!(
            rows(&run),
            [
                "File read · read_file · bad.png",
                "The image was not seen · read_file · bad.png"
            ],
            "{provider} {status}"
        );
        assert_eq!(texts(&run), ["Done."]);
        let before = world.model.requests().len();
        assert_eq!(
            texts(&world.go_on(&first, json!({"input": "Three"})).await),
            ["Done."]
        );
        let [asked] = &world.model.requests()[before..] else {
            panic!("it was sent again")
        };
        assert!(sizes(asked) == [(5, 5)] && asked.mentions("could not be shown to you"));
    }
}

#[tokio::test]
async fn a_model_that_cannot_see_is_told_so_and_so_is_the_user() {
    let world = setup()
        .set("MORATUS_MODEL_VISION", "false")
        .start(|_| say("I cannot see it."))
        .await;
    let file = world
        .file("a.jpg", picture(5, 5, 9, ImageFormat::Jpeg))
        .await;
    let run = world.run(asking("What is it?", &[&file])).await;
    assert_eq!(outcomes(&run), ["done", "image_not_seen"]);
    assert!(text(&tool_items(&run)[1]["error"]["user_message"]).contains("could not look"));
    assert!(outcomes(&world.go_on(&run, json!({"input": "Why?"})).await).is_empty());
    let asked = &world.model.requests()[0];
    assert!(
        asked.mentions("could not be shown to you")
            && asked.messages().iter().all(|it| !it["content"].is_array())
    );
}

#[tokio::test]
async fn a_scan_is_shown_ten_pages_at_a_time_and_twenty_at_most() {
    let script = |asked: &Asked| {
        let page = asked.results().pop().unwrap()["pages"][0].take();
        match page["next_offset"].as_u64() {
            Some(offset) => call(
                "read_file",
                json!({"file_id": page["url"], "offset": offset}),
            ),
            None => say("All seen."),
        }
    };
    let world = setup().start(script).await;
    let mut pages = vec![String::new(); 22];
    pages[0] = "A typed cover".to_owned();
    let run = world
        .run(asking(
            "Read",
            &[&world.file("scan.pdf", pdf(&pages)).await],
        ))
        .await;
    assert_eq!(texts(&run), ["All seen."]);
    let requests = world.model.requests();
    assert_eq!(
        Vec::from_iter(requests.iter().map(|it| it.images().len())),
        [10, 20, 20]
    );
    assert!(
        requests[0].mentions("Page 11 of source 1")
            && !requests[0].mentions("Page 12")
            && !requests[0].mentions("Page 1 of")
    );
    assert!(
        requests[2].mentions("Page 22 of source 1") && requests[2].mentions("only so many fit")
    );
}

#[tokio::test]
async fn an_uploaded_picture_goes_into_a_document_without_its_metadata() {
    let world = setup().start(as_told).await;
    let plain = picture(40, 20, 9, ImageFormat::Jpeg);
    let photo = world
        .large_file(
            "a.jpg",
            &[&plain[..2], b"\xff\xfe\0\x09at home", &plain[2..]].concat(),
        )
        .await;
    let markdown = format!("![A photo](file:{})", text(&photo["id"]));
    let run = world
        .run(
            json!({"input": order("create_document", json!({"title": "T", "markdown": markdown}))}),
        )
        .await;
    assert_eq!(tool_items(&run)[0]["warnings"], json!([]));
    let bytes = world
        .download(&run["files"][0])
        .await
        .bytes()
        .await
        .unwrap();
    let (mut archive, mut placed) = (
        zip::ZipArchive::new(Cursor::new(bytes)).unwrap(),
        Vec::new(),
    );
    let is_media = |at: &usize| {
        String::from_utf8_lossy(archive.clone().by_index(*at).unwrap().name_raw())
            .contains("media/")
    };
    let at = (0..archive.len()).find(is_media).unwrap();
    archive
        .by_index(at)
        .unwrap()
        .read_to_end(&mut placed)
        .unwrap();
    assert!(
        image::load_from_memory(&placed).unwrap().width() == 40
            && !placed.windows(7).any(|it| it == b"at home")
    );
}
