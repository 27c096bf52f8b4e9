//! Files, and files as input.

use axum::Router;
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::ImageFormat;
use moratus_store::DAY;
use moratus_tests::files::picture;

use super::*;

const FILES: &str = "/openai/v1/files";

async fn upload(client: &Client, purpose: &str, content: &str) -> Reply {
    let part = |head: &str, content: &str| {
        format!("--b\r\nContent-Disposition: form-data; {head}\r\n\r\n{content}\r\n")
    };
    let body = part(r#"name="purpose""#, purpose)
        + &part(r#"name="file"; filename="şube.txt""#, content)
        + "--b--\r\n";
    send(
        client
            .request(Method::POST, FILES)
            .header("content-type", "multipart/form-data; boundary=b")
            .body(body),
    )
    .await
}

async fn content(client: &Client, id: &Value) -> reqwest::Response {
    client
        .request(Method::GET, &format!("{FILES}/{}/content", text(id)))
        .send()
        .await
        .unwrap()
}

#[tokio::test]
async fn files_are_uploaded_listed_read_and_deleted() {
    let world = setup().start_without_script().await;
    let mut files = Vec::new();
    for purpose in ["vision", "user_data", "assistants"] {
        files.push(upload(&world, purpose, purpose).await.expect(200));
    }
    assert_eq!(
        refusal(&upload(&world, "fine-tune", "x").await),
        (400, "purpose")
    );
    assert_eq!(refusal(&upload(&world, "vision", "").await), (400, "file"));
    let own = |file: &Value| format!("{FILES}/{}", text(&file["id"]));
    assert_eq!(world.get(&own(&files[0])).await.json, files[0]);
    assert_eq!(
        content(&world, &files[0]["id"]).await.text().await.unwrap(),
        "vision"
    );
    assert_eq!(
        content(&world.other_owner(), &files[0]["id"])
            .await
            .status(),
        404
    );
    assert_eq!(
        world
            .get(&format!("{FILES}?purpose=vision&limit=1"))
            .await
            .json["data"],
        json!([files[0]])
    );

    // As a loop over the SDK's pages does.
    let mut query = String::new();
    for file in files.iter().rev() {
        let page = world
            .get(&format!("{FILES}?limit=1{query}"))
            .await
            .expect(200);
        assert_eq!(
            (&page["data"], &page["has_more"]),
            (&json!([file]), &json!(*file != files[0]))
        );
        world.delete(&own(file)).await.expect(200);
        query = format!("&after={}", text(&file["id"]));
    }
    assert_eq!(refusal(&world.get(&own(&files[0])).await), (404, ""));
}

#[tokio::test]
async fn input_comes_by_id_as_data_or_by_address_and_goes_with_its_chat() {
    let png = picture(40, 30, 200, ImageFormat::Png);
    let web = Router::new().route(
        "/picture",
        get(([("content-type", "image/png")], png.clone())),
    );
    let world = setup().web(web).start(scenes::script).await;
    let uploaded = upload(&world, "user_data", "Marker-one").await.expect(200);
    let parts = json!([
        {"type": "input_text", "text": "See"},
        {"type": "input_file", "filename": "two.csv", "file_data": format!("data:text/csv;base64,{}", BASE64_STANDARD.encode("Marker-two"))},
        {"type": "input_file", "file_id": uploaded["id"]},
        {"type": "input_image", "image_url": format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&png))},
        {"type": "input_image", "image_url": world.web.url("/picture")},
    ]);
    let response = stream(
        &world,
        json!({"input": [{"role": "user", "content": parts}]}),
    )
    .await;
    assert!(
        said(&response).starts_with(r#"2 pictures, ["two""#) && said(&response).contains("one"),
        "{response}"
    );
    let attached = run_of(&world, &response).await.json["attachments"].take();
    assert_eq!(
        each(&attached, "name"),
        json!(["two.csv", "şube.txt", "image-3.png", "image-4.png"])
    );
    let listed =
        world.get(&route(&response, "/input_items")).await.json["data"][0]["content"].take();
    assert_eq!(
        list(&each(&listed, "file_id"))[1..],
        *list(&each(&attached, "id"))
    );
    assert_eq!(
        items(&response, "message")[0]["content"][0]["annotations"][0]["type"],
        "file_citation"
    );
    assert_eq!(
        content(&world, &attached[2]["id"])
            .await
            .bytes()
            .await
            .unwrap(),
        png
    );
    assert_eq!(world.get(FILES).await.json["data"], json!([uploaded]));

    world.delete(&route(&response, "")).await.expect(200);
    world.sweep().sweep(clock::now() + DAY).await.unwrap();
    assert_eq!(content(&world, &attached[2]["id"]).await.status(), 404);

    // The guard refuses the second by its scheme, before any lookup.
    for url in [world.web.url("/missing"), "file:///etc/hostname".to_owned()] {
        let input =
            json!([{"role": "user", "content": [{"type": "input_image", "image_url": url}]}]);
        assert_eq!(
            refusal(&world.post(RESPONSES, json!({"input": input})).await),
            (400, "input[0].content[0].image_url")
        );
    }
}
