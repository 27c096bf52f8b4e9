//! The workbook, the JSONL file and the archive.

use std::io::Cursor;

use calamine::{Data, Reader, Xlsx};
use moratus_tests::batches::{company_schema, research};
use moratus_tests::model::say;
use moratus_tests::scenes;

use super::*;

async fn result(world: &World, batch: &Value, kind: &str) -> Vec<u8> {
    world
        .download(&batch["results"][kind])
        .await
        .bytes()
        .await
        .unwrap()
        .to_vec()
}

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

    let workbook = result(&world, &batch, "workbook").await;
    let rows = cells(workbook.clone());
    let titles = Vec::from_iter(rows[0].iter().map(Data::to_string)).join(" ");
    assert_eq!(
        titles,
        "id Company Note Status Answer ceo revenue listed founded brands Sources Files Error"
    );
    let word = |text: &str| Data::String(text.to_owned());
    assert_eq!(
        rows[1][2..4],
        [word("=HYPERLINK(\"x\")"), word("completed")]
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
        zip::ZipArchive::new(Cursor::new(result(&world, &batch, "archive").await)).unwrap();
    assert_eq!(
        [&rows[1][11], &rows[2][11]],
        [&word("a/Brief.docx"), &word("A (2)/Brief.docx")]
    );
    assert!(archive.len() == 2 && archive.by_name("A (2)/Brief.docx").unwrap().size() > 1000);

    let lines = String::from_utf8(result(&world, &batch, "jsonl").await).unwrap();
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
    let cell = cells(result(&world, &batch, "workbook").await)[1][3].to_string();
    assert!(
        cell.starts_with('=') && cell.ends_with("🚗…") && cell.encode_utf16().count() <= 32_767
    );
    assert_eq!(world.items(&batch).await[0]["text"], answer);
}
