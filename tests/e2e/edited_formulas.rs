//! An edit must not leave a formula reading other cells than its author meant.

use moratus_tests::client::{outcomes, text};
use moratus_tests::world::setup;
use serde_json::json;

const HEAD: &str = "| Item | Count | Price | Sum |\n|-|-|-|-|\n";
const PEN: &str = "| Pen | 2 | 30 | {=B2*C2} |\n";
const INK: &str = "| Ink | 5 | 70 | {=B3*C3} |\n";
const TOTAL: &str = "| Total | {=SUM(B2:B3)} | | {=SUM(D2:D3)} |";

#[tokio::test]
async fn a_formula_whose_row_or_column_has_moved_is_refused_until_it_is_corrected() {
    let world = setup().start_without_script().await;
    let table = [HEAD, PEN, INK, TOTAL].concat();
    let document = json!({"title": "a", "markdown": table, "language": "en"});
    let made = world.call("create_document", document).await;
    let edited = async |new: String| {
        let edits = json!([{"find": table, "replace": new}]);
        let edit = json!({"file_id": made["files"][0]["id"], "edits": edits});
        world.call("edit_document", edit).await
    };
    let pad = "| Pad | 3 | 10 | {=B3*C3} |\n";
    let longer = "| Total | {=SUM(B2:B4)} | | {=SUM(D2:D4)} |";
    let swapped = table.replace("Count | Price", "Price | Count");
    for (new, moved) in [
        ([HEAD, PEN, pad, INK, longer].concat(), "row \"Ink\""),
        ([HEAD, INK, PEN, TOTAL].concat(), "row \"Ink\""),
        (swapped, "column \"Count\""),
    ] {
        let run = edited(new).await;
        let detail = text(&run["error"]["details"][0]["message"]);
        assert!(detail.contains(moved), "{run}");
    }
    let ink = INK.replace("B3*C3", "B4*C4");
    let sorted = [INK.replace("B3*C3", "B2*C2"), PEN.replace("B2*C2", "B3*C3")].concat();
    for (new, sum) in [
        ([HEAD, PEN, pad, &ink, longer].concat(), "440"),
        ([HEAD, &sorted, TOTAL].concat(), "410"),
        (table.replace("Ink", "Toner"), "410"),
        (table.replace("| 5 |", "| 6 |"), "480"),
    ] {
        let run = edited(new).await;
        assert_eq!(outcomes(&run), ["done"], "{run}");
        let body = world.part(&run["files"][0], "word/document.xml").await;
        assert!(body.contains(&format!(">{sum}<")), "{sum}");
    }
    // A row that is added above the total moves nothing, so each short sum is a warning.
    let last = pad.replace("B3*C3", "B4*C4");
    let run = edited([HEAD, PEN, INK, &last, TOTAL].concat()).await;
    let warnings = run["items"][0]["warnings"].to_string();
    assert!(warnings.contains("leaves out B4") && warnings.contains("leaves out D4"));
}

#[tokio::test]
async fn a_numbered_row_is_known_by_its_name() {
    let world = setup().start_without_script().await;
    let table = "| No | Item | Count | Twice |\n|-|-|-|-|\n| 1. | Pen | 2 | {=C2*2} |\n| 2. | Ink | 5 | {=C3*2} |\n| 3. | Nib | 7 | 14 |";
    let made = world
        .call("create_document", json!({"title": "a", "markdown": table}))
        .await;
    for (find, replace, place) in [
        (
            "| 2. | Ink",
            "| 2. | Pad | 3 | {=C3*2} |\n| 3. | Ink",
            "in D4",
        ),
        ("| 1. | Pen | 2 | {=C2*2} |\n", "", "in D2"),
    ] {
        let edits = json!([{"find": find, "replace": replace}]);
        let edit = json!({"file_id": made["files"][0]["id"], "edits": edits});
        let run = world.call("edit_document", edit).await;
        let detail = text(&run["error"]["details"][0]["message"]);
        assert!(
            detail.contains(place) && detail.contains("row \"Ink\""),
            "{run}"
        );
    }
}
