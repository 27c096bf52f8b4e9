//! Which sheets a workbook has, and what is on them.

use std::cell::RefCell;

use moratus_markdown::{Picture, PictureFormat};
use moratus_writer_common::Options;
use moratus_writer_xlsx::write;

use crate::read::{SAMPLE, Workbook, document, number, text, workbook};

const TABLE: &str = "| a |\n|---|\n| 1 |\n\n";

#[test]
fn a_workbook_of_tables_opens_on_the_first() {
    let book = workbook("tr", SAMPLE);
    let names = [
        "Türkiye'de marka satışları",
        "Riskler ve önlemler",
        "Yıllara göre satış",
        "Türkiye'de pazar payı",
        "Şarj noktaları",
        "Genel Bakış",
        "Kaynaklar",
    ];
    assert_eq!(book.names(), names);
    assert_eq!(book.cell(0, "A1"), text("Marka"));
    // The filter leaves out the total.
    for expected in [
        "tabSelected=\"1\"",
        "state=\"frozen\"",
        "<autoFilter ref=\"A1:H5\"",
        "fitToPage=\"1\"",
        "<hyperlink ref=\"A2\"",
    ] {
        assert!(book.xml(0).contains(expected), "{expected}");
    }
    assert!(book.parts["xl/workbook.xml"].contains("Print_Titles"));
    assert_eq!(book.cell(5, "A1"), text("Elektrikli otomobil pazarı"));
    assert!(book.warnings.is_empty());
}

#[test]
fn prose_comes_first_when_it_is_most_of_the_document() {
    assert_eq!(
        workbook("en", &format!("{}\n\n{TABLE}", "word ".repeat(100))).names(),
        ["Overview", "Table"]
    );
    assert_eq!(workbook("en", "").names(), ["Overview"]);
    let book = workbook(
        "en",
        "3. [a](https://a.example/) and [b](https://b.example/)\n   - [x] done",
    );
    assert_eq!(
        book.strings(),
        [
            "3.  a (https://a.example/) and b (https://b.example/)",
            "☑  done"
        ]
    );
}

#[test]
fn citations_move_to_a_last_column_and_lead_to_their_sources() {
    let book = workbook(
        "en",
        "| a | b |\n|---|---|\n| 1[^7] | 2[^3] |\n| [^3] | x[^7] y |",
    );
    assert_eq!(
        ["A2", "C1", "C2"].map(|at| book.cell(0, at)),
        [number(1.0, "0"), text("Source"), text("a [1]; b [2]")]
    );
    assert_eq!(
        ["A3", "B3"].map(|at| book.cell(0, at)),
        [text("[2]"), text("x [1] y")]
    );
    assert!(book.xml(0).contains("location=\"'Sources'!A2\""));
    assert_eq!(
        ["A3", "B3"].map(|at| book.cell(1, at)),
        [number(2.0, "0"), text("Otomotiv pazarı raporu")]
    );
    assert!(
        book.parts["xl/worksheets/_rels/sheet2.xml.rels"]
            .contains("https://example.org/3?a=1&amp;b=2")
    );
}

#[test]
fn sheet_names_are_legal_and_distinct() {
    let long = "A heading that is far too long for a tab";
    let headings = [
        "'Q1/Q2: [plan]?'",
        "İl",
        "il",
        "History",
        "???",
        long,
        long,
        &"😀".repeat(20),
    ];
    let markdown: String = headings
        .iter()
        .map(|heading| format!("## {heading}\n\n{TABLE}"))
        .collect();
    let emoji = "😀".repeat(15) + "…";
    let expected = [
        "Q1-Q2 (plan)",
        "İl",
        "il (2)",
        "History (2)",
        "Table",
        "A heading that is far too long…",
        "A heading that is far too… (2)",
        &emoji,
        "Overview",
    ];
    assert_eq!(workbook("en", &markdown).names(), expected);
}

#[test]
fn nested_tables_have_sheets_too() {
    let markdown = "> | a |\n> |---|\n> | 1 |\n\n- x[^n]\n\n  | b |\n  |---|\n  | 2 |\n\n[^n]: y\n\n    | c |\n    |---|\n    | 3 |";
    let book = workbook("en", markdown);
    assert_eq!(
        [0, 1, 2].map(|sheet| book.cell(sheet, "A1")),
        ["a", "b", "c"].map(text)
    );
}

#[test]
fn charts_are_native_and_follow_their_cells() {
    let book = workbook("tr", SAMPLE);
    assert_eq!(book.cell(2, "B5"), number(105315.0, "#,##0"));
    assert!(book.parts["xl/charts/chart1.xml"].contains("'Yıllara göre satış'!$B$2:$B$5"));
    assert!(book.parts["xl/charts/chart2.xml"].contains("<c:pieChart>"));
    let chart = r#"{"type":"bar","title":"=Other!A1","labels":["a"],"series":[{"values":[1]}]}"#;
    let book = workbook("en", &format!("```chart\n{chart}\n```"));
    assert!(!book.parts["xl/charts/chart1.xml"].contains("<c:f>Other"));
}

#[test]
fn lying_bars_are_read_from_the_top_and_grow_to_the_right() {
    let chart = r#"{"type":"bar","horizontal":true,"labels":["a"],"series":[{"values":[1]}]}"#;
    let book = workbook("en", &format!("```chart\n{chart}\n```"));
    let (labels, values) = book.parts["xl/charts/chart1.xml"]
        .split_once("<c:valAx>")
        .unwrap();
    assert!(labels.contains("maxMin") && !values.contains("maxMin"));
}

#[test]
fn a_chart_follows_no_table_that_only_happens_to_have_its_values() {
    let table = "|Year|Cost|Rate|\n|-|-|-|\n|a|10|5%|\n|b|20|8%|";
    let (cost, staff) = (
        r#"{"name":"Cost","values":[10,20]}"#,
        r#"{"name":"Staff","values":[10,20]}"#,
    );
    let mixed = format!(r#"{cost},{{"name":"Rate","values":[5,8]}}"#);
    for (series, follows) in [(cost, true), (staff, false), (&mixed, false)] {
        let chart = format!(r#"{{"type":"bar","labels":["a","b"],"series":[{series}]}}"#);
        let book = workbook(
            "en",
            &format!("## Costs\n\n{table}\n\n## Other\n\n```chart\n{chart}\n```"),
        );
        assert_eq!(
            book.parts["xl/charts/chart1.xml"].contains("Costs!"),
            follows,
            "{series}"
        );
    }
}

#[test]
fn a_picture_is_placed_and_a_corrupt_one_is_a_warning() {
    let png = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR\0\0\0\x01\0\0\0\x01\x08\0\0\0\0\x3a\x7e\x9b\x55\0\0\0\x0aIDAT\x78\x9c\x63\x60\0\0\0\x02\0\x01\x48\xaf\xa4\x71\0\0\0\0IEND\xae\x42\x60\x82";
    let picture = |id: &str, bytes: &[u8]| Picture {
        id: id.to_owned(),
        format: PictureFormat::Png,
        width: 1,
        height: 1,
        bytes: bytes.into(),
    };
    let pictures = [picture("good", png), picture("bad", &png[..20])];
    let book = Workbook::of(
        &document("en", "![one](file:good)\n\n![two](file:bad)", &pictures),
        Options::default(),
    );
    assert_eq!(
        book.parts
            .keys()
            .filter(|name| name.contains("media"))
            .count(),
        1
    );
    assert_eq!(book.warnings, ["image_omitted"]);
    assert_eq!(book.strings(), ["one", "two"]);
}

#[test]
fn the_same_document_gives_the_same_file() {
    let bytes = || {
        write(&document("tr", SAMPLE, &[]), Options::default())
            .unwrap()
            .bytes
    };
    assert!(bytes() == bytes());
    assert_eq!(
        workbook("tr", SAMPLE).parts["docProps/core.xml"]
            .matches("2026-03-04T05:06:07Z")
            .count(),
        2
    );
}

#[test]
fn progress_rises_to_one_and_max_pages_is_ignored() {
    let shares = RefCell::new(Vec::new());
    let options = Options {
        template: None,
        max_pages: Some(1),
        progress: &|share| shares.borrow_mut().push(share),
        evidence: &[],
    };
    assert_eq!(
        Workbook::of(&document("tr", SAMPLE, &[]), options).warnings,
        ["max_pages_ignored"]
    );
    let shares = shares.into_inner();
    assert!(shares.len() > 10 && shares.is_sorted() && shares.last() == Some(&1.0));
}
