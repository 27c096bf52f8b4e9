use axum::Router;
use axum::response::Html;
use axum::routing::get;
use moratus_tests::client::text;
use moratus_tests::world::setup;
use serde_json::{Value, json};

const HEADER: &str =
    "| Depot | Trips | Trips |\n| --- | --- | --- |\n| **Depot** | **May** | **June** |\n";

#[tokio::test]
async fn each_part_of_a_long_table_has_its_header_and_whole_rows() {
    let rows =
        String::from_iter((0..2500).map(|n| format!("<tr><td>depot{n}<td>1,204,{n:04}<td>{n}")));
    let page = format!(
        "<table><tr><th rowspan=2>Depot<th colspan=2>Trips<tr><th>May<th>June{rows}</table>"
    );
    let web = Router::new().route("/trips", get(Html(page)));
    let world = setup().web(web).start_without_script().await;
    let (url, mut chat) = (world.web.url("/trips"), Value::Null);
    let mut read = async |mut arguments: Value| {
        arguments["urls"] = json!([url]);
        let call = json!({"name": "read_webpage", "arguments": arguments});
        let run = world
            .run(json!({"conversation_id": chat, "tool_call": call}))
            .await;
        chat = run["conversation_id"].clone();
        world.last_result(&run).await["pages"][0].take()
    };
    let (mut seen, mut next) = (Vec::new(), Some(0));
    while let Some(offset) = next {
        let part = read(json!({"offset": offset})).await;
        let rows = text(&part["text"]).strip_prefix(HEADER).unwrap();
        seen.extend(rows.lines().map(str::to_owned));
        assert_eq!(
            part["repeated_chars"],
            json!((offset > 0).then_some(HEADER.len()))
        );
        next = part["next_offset"].as_u64();
    }
    let row = |n| format!("| depot{n} | 1,204,{n:04} | {n} |");
    assert!(seen.into_iter().eq((0..2500).map(row)));
    let found = read(json!({"focus": "depot2222"})).await;
    assert!(text(&found["text"]).contains(HEADER) && text(&found["text"]).contains(&row(2222)));
}
