//! The workbook, the JSONL file and the archive.

use moratus_tests::aws::Fault;
use moratus_tests::batches::{company_schema, research};
use moratus_tests::model::{call, say};
use moratus_tests::scenes;

use super::*;

fn cells(workbook: Vec<u8>) -> Vec<Vec<Data>> {
    let mut workbook = Xlsx::new(Cursor::new(workbook)).unwrap();
    assert!(workbook.worksheet_formula("Results").unwrap().is_empty());
    workbook
        .worksheet_range("Results")
        .unwrap()
        .rows()
        .map(<[Data]>::to_vec)
        .collect()
}

#[tokio::test]
async fn the_results_have_the_inputs_columns_typed_values_and_each_items_documents() {
    let world = unswept().web(scenes::site()).start(research).await;
    let file =
        "id,Company,Note\n../a,Togg,\"=HYPERLINK(\"\"x\"\")\"\n../A,Anadolu,007\nc,Broken,@x\n";
    let options = json!({"template": "{Company}", "output_schema": company_schema()});
    let batch = world
        .ended(
            &world
                .upload("Şirketler.csv", file.as_bytes(), options)
                .await
                .expect(202),
        )
        .await;
    assert_eq!(
        batch["results"]["workbook"]["name"],
        "Şirketler results.xlsx"
    );

    let workbook = world.result(&batch, "workbook").await;
    let rows = cells(workbook.clone());
    let titles = Vec::from_iter(rows[0].iter().map(Data::to_string)).join(" ");
    assert_eq!(
        titles,
        "id Company Note Status Answer ceo revenue listed founded brands Sources Files Error Warnings"
    );
    let word = |text: &str| Data::String(text.to_owned());
    assert_eq!(
        rows[1][2..4],
        [word("=HYPERLINK(\"x\")"), word("completed with warnings")]
    );
    assert!(
        rows[1][4]
            .to_string()
            .ends_with("at home.[1]\n• Two models\n• One plant")
    );
    assert_eq!(
        rows[1][5..8],
        [Data::Empty, Data::Float(1_250_000.0), Data::Bool(false)]
    );
    assert!(matches!(&rows[1][8], Data::DateTime(at) if at.to_ymd_hms_milli().0 == 2018));
    assert_eq!(
        [&rows[1][9], &rows[2][2]],
        [&word("=1+1; T10X"), &word("007")]
    );
    assert!(
        rows[1][10].to_string().starts_with("[1] ")
            && rows[3][12].to_string().contains("Not this one")
    );

    let mut archive =
        zip::ZipArchive::new(Cursor::new(world.result(&batch, "archive").await)).unwrap();
    assert_eq!(
        [&rows[1][11], &rows[2][11]],
        [&word("a/Brief.docx"), &word("A (2)/Brief.docx")]
    );
    assert!(archive.len() == 2 && archive.by_name("A (2)/Brief.docx").unwrap().size() > 1000);

    let lines = String::from_utf8(world.result(&batch, "jsonl").await).unwrap();
    assert_eq!(
        Value::from_iter(lines.lines().map(|line| line.parse::<Value>().unwrap())),
        world.items(&batch).await
    );
    let outbox = format!("outbox/first/Şirketler.{}/", text(&batch["id"]));
    assert!(object(&world, &format!("{outbox}results.xlsx")).await == workbook);
    assert!(
        object(&world, &format!("{outbox}documents.zip"))
            .await
            .starts_with(b"PK")
    );
    let other = world
        .other_owner()
        .get(&format!(
            "/v1/files/{}",
            text(&batch["results"]["jsonl"]["id"])
        ))
        .await;
    assert_eq!(other.status, 404);
}

#[tokio::test]
async fn an_answer_longer_than_a_cell_is_cut_there_and_whole_elsewhere() {
    let answer = format!("=\u{1}\u{ffff}{}", "🚗".repeat(20_000));
    let said = answer.clone();
    let world = unswept().start(move |_| say(&said)).await;
    let batch = world.batch(json!({"items": numbered(1)})).await;
    let cell = cells(world.result(&batch, "workbook").await)[1][3].to_string();
    assert!(
        cell.starts_with('=') && cell.ends_with("🚗…") && cell.encode_utf16().count() <= 32_767
    );
    assert_eq!(world.items(&batch).await[0]["text"], answer);
}

#[tokio::test]
async fn the_workbook_has_titles_types_and_the_users_language_and_no_markup() {
    let result = json!({"note": "Grew.[^1]", "seat": {"city": "Bursa"}, "owners": [{"name": "A", "share": 5}, {"name": "B", "share": null}], "Calisan": 12});
    let world = unswept()
        .start(move |_| say("Tamam.").call("submit_result", result.clone()))
        .await;
    let seat = json!({"type": "object", "title": "Merkez", "properties": {"city": {"type": "string", "title": "Şehir"}}});
    let properties = json!({"note": {"type": "string", "title": "Not"}, "seat": seat, "owners": {"type": "array"}, "Çalışan": {"type": "number"}});
    let options = json!({"template": "{Ad}", "locale": "tr", "output_schema": {"type": "object", "properties": properties}});
    let file = "Ad;Adet;Oran;Gün;Tutar\nTogg;12;1,5;2026-03-31;1.250\n;1;;;\n";
    let batch = world
        .ended(
            &world
                .upload("a.csv", file.as_bytes(), options)
                .await
                .expect(202),
        )
        .await;
    let rows = &sheets(&world, &batch).await[0].1;
    assert_eq!(line(&rows[0][7..11]), "Not|Merkez: Şehir|owners|Çalışan");
    assert_eq!(
        line(&rows[1][7..11]),
        "Grew.[1]|Bursa|name: A, share: 5\nname: B|12"
    );
    assert!(matches!(
        &rows[1][1..5],
        [
            Data::Float(12.0),
            Data::Float(1.5),
            Data::DateTime(_),
            Data::String(_)
        ]
    ));
    assert_eq!(rows[2][13].to_string(), "Satır 3: `Ad` boş.");
    assert_eq!(world.model.requests().len(), 1);
}

#[tokio::test]
async fn files_that_could_not_be_written_are_written_by_a_retry() {
    let world = setup().short_lease().start(|asked| match asked.step() {
        0 => call(
            "create_document",
            json!({"title": "Brief", "markdown": "Words."}),
        ),
        _ => say("Done."),
    });
    let world = world.await;
    // No file can be fetched for the archive.
    let (items, mut has_workbook) = (numbered(1), false);
    world.aws.plan(move |call| {
        has_workbook |= call.uri.contains("results.xlsx");
        let is_document = call.operation == "GetItem" && call.body["Key"]["sk"]["S"] != "batch";
        (has_workbook && call.function == "batch" && is_document).then_some(Fault::CrashBefore)
    });
    let batch = world.start_batch(json!({"items": items})).await;
    eventually("the workbook comes first", async || {
        world.batch_now(&batch).await["results"]["workbook"].is_object()
    })
    .await;
    let batch = world.ended(&batch).await;
    assert_eq!(
        (text(&batch["status"]), &batch["results"]["archive"]),
        ("failed", &Value::Null)
    );
    assert_eq!(list(&world.rows(&batch).await).len(), 1);

    world
        .aws
        .plan(|call| call.uri.contains("/outbox/").then_some(Fault::Throttled));
    let again = world.again(&batch, "/retry", json!({})).await;
    assert_eq!(
        [&again["status"], &again["warnings"][0]["code"]],
        ["completed", "outbox_failed"]
    );
    assert!(world.result(&again, "archive").await.len() > 1000);

    world.aws.plan(|_| None);
    let last = world.again(&again, "/retry", json!({})).await;
    object(
        &world,
        &format!("outbox/first/batch.{}/documents.zip", text(&last["id"])),
    )
    .await;
    assert_eq!(world.model.requests().len(), 2);
}

#[tokio::test]
async fn a_name_of_any_length_has_its_files_and_loses_them() {
    let world = unswept().start(echo).await;
    let batch = world
        .batch(json!({"items": numbered(1), "name": "ş".repeat(400)}))
        .await;
    let key = format!(
        "outbox/first/{}.{}/results.jsonl",
        text(&batch["name"]),
        text(&batch["id"])
    );
    assert_eq!(
        object(&world, &key).await,
        world.result(&batch, "jsonl").await
    );
    world.delete("/v1/me").await.expect(204);
    assert_eq!(world.services().bucket.size_of(&key).await.unwrap(), None);
}
