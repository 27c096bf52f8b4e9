//! A formula's value is printed as what it is: an amount, a date or a percentage.

use moratus_tests::world::setup;
use serde_json::json;

#[tokio::test]
async fn a_date_or_a_label_s_word_does_not_change_what_a_result_is() {
    let world = setup().start_without_script().await;
    let made = async |name: &str, cell: &str| {
        let markdown = format!(
            "| Name | From | To | Fee | Count |\n|-|-|-|-|-|\n| a | 2025-07-01 | 2025-07-08 | $45,000 | 12 |\n\
             | b | 2025-08-01 | 2025-08-03 | $30,000 | 15 |\n| c | | | | 60 |\n| {name} | | | | {cell} |"
        );
        let document = json!({"title": "a", "markdown": markdown, "language": "en"});
        world.call("create_document", document).await
    };
    for (name, cell, shown) in [
        ("d", "{=(C2-B2)*D2}", "$315,000"),
        ("d", "{=SUMIF(B2:B3,B3,D2:D3)}", "$30,000"),
        ("d", "{=VLOOKUP(\"b\",A2:D3,4,FALSE)}", "$30,000"),
        ("d", "{=VLOOKUP(\"b\",A2:D3,3,FALSE)}", "2025-08-03"),
        ("d", "{=MAX(C2:C3)+E2*2}", "2025-08-27"),
        ("d", "{=C2-B2}", "7"),
        ("Earnings/share", "{=E2/E3}", "0.8"),
        ("Your share", "{=E4/E2}", "5"),
        ("Average increase", "{=E4/E3}", "4"),
        ("Share", "{=E2/E4}", "20.0%"),
        ("Price change", "{=(E4-E2)/E2}", "400.0%"),
        ("Share", "{=D2/D3}", "150.0%"),
        ("Growth", "{=(E4+E3-E2)/E2}", "525.0%"),
        ("Mean", "{=(E2+E3)/2}%", "13.5%"),
        ("Score", "{=E3/50}%", "30%"),
    ] {
        let run = made(name, cell).await;
        assert!(run["error"].is_null(), "{cell}: {}", run["error"]);
        let body = world.part(&run["files"][0], "word/document.xml").await;
        let last = body.rsplit("</w:t>").nth(1).unwrap().rsplit('>').next();
        assert_eq!(last, Some(shown), "{name}: {cell}");
    }
    let unclear = &made("Monthly", "{=E4/12}%").await["error"];
    assert!(unclear.to_string().contains("a share of 12"), "{unclear}");
}
