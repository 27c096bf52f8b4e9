use crate::docx::{Docx, docx};

fn widths(file: &Docx) -> Vec<usize> {
    let columns = file.body().each("w:gridCol", "w:w");
    columns.iter().map(|width| width.parse().unwrap()).collect()
}

#[test]
fn only_the_header_row_repeats() {
    let repeats = |markdown| -> Vec<usize> {
        let file = docx(markdown);
        let rows = file.body().all("w:tr");
        rows.iter()
            .map(|row| row.all("w:tblHeader").len())
            .collect()
    };
    assert_eq!(repeats("|a|b|\n|-|-|\n|c|d|\n|e|"), [1, 0, 0]);
    assert_eq!(
        repeats("| | |\n|-|-|\n|c|d|"),
        [0],
        "a blank header is dropped"
    );
}

#[test]
fn number_columns_align_right() {
    let alignment = |rule: &str, value: &str| {
        let file = docx(&format!("|a|b|\n|-|{rule}|\n|x|{value}|\n|y|—|"));
        file.body().values("w:jc").join(" ")
    };
    for number in [
        "1.234,5",
        "%12,5",
        "-3%",
        "$1.2M",
        "₺ 1 250",
        "(40)",
        "2 milyon TL",
        "**7**[^3]",
    ] {
        assert_eq!(alignment("-", number), "right right right", "{number}");
    }
    for text in ["Model 3", "2024-05-01", "3 yeni model", "Q1", "n/a"] {
        assert_eq!(alignment("-", text), "", "{text}");
    }
    assert_eq!(alignment(":-:", "1"), "center center center");
    assert_eq!(alignment("-:", "word"), "right right right");
    assert!(
        docx("|Yıl|b|\n|-|-|\n|2024|x|")
            .body()
            .values("w:jc")
            .is_empty()
    );
}

#[test]
fn numbers_stand_under_their_header_in_a_table_that_runs_right_to_left() {
    // The header's `right` is its end, where a number that runs the other way starts.
    let file = docx("|العلامة|المبيعات|\n|-|-|\n|توغ|30|\n|تسلا|11|");
    assert_eq!(file.body().values("w:jc"), ["right"]);
}

#[test]
fn prose_takes_the_room_that_short_columns_leave() {
    let prose = "uzun bir açıklama ".repeat(30);
    let widths = widths(&docx(&format!(
        "|No|Fiyat|Not|\n|-|-|-|\n|1|1.823.000 TL|{prose}|"
    )));
    assert!(
        widths[0] < 600 && (1200..1600).contains(&widths[1]),
        "{widths:?}"
    );
    assert_eq!(widths.iter().sum::<usize>(), 9298);
}

#[test]
fn a_wide_table_turns_its_page_and_stays_within_the_margins() {
    let file = docx(&format!(
        "{}|\n{}|",
        "|1.000.000".repeat(14),
        "|-".repeat(14)
    ));
    assert_eq!(file.outline()[0], "TableTextSmall: 1.000.000");
    assert_eq!(file.body().each("w:pgSz", "w:orient"), ["landscape"]);
    assert!(widths(&file).iter().sum::<usize>() <= 14230);
}

#[test]
fn neighbouring_tables_stay_apart() {
    let outline = docx("|a|\n|-|\n\n|b|\n|-|").outline();
    assert_eq!(outline, ["TableText: a", "Gap: ", "TableText: b", "Gap: "]);
}
