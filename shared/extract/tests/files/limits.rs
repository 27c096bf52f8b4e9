use moratus_core::problem::Code;
use moratus_extract::byte_limit;

use crate::word::docx;
use crate::workbooks::{rows, xlsx};
use crate::{archive, lines, open_document, parse};

#[test]
fn the_first_bytes_decide_how_much_is_downloaded() {
    for (claimed, start, megabytes) in [
        ("image/png", &b"PK\x03\x04\0"[..], Ok(25)),
        ("text/html", b"%PDF-1.7", Ok(25)),
        ("text/plain", b"a,b\n1,2", Ok(25)),
        ("application/pdf", b"<html>a,b", Ok(5)),
        ("application/json", b"{\"a\":1,", Ok(5)),
        ("video/mp4", b"\0\0\0 ftyp,", Err(Code::UnsupportedContent)),
        (
            "text/html",
            b"\x89PNG\r\n\x1a\n\0",
            Err(Code::UnsupportedContent),
        ),
        ("image/svg+xml", b"<svg>", Err(Code::UnsupportedContent)),
    ] {
        let limit = byte_limit(claimed, start);
        assert_eq!(
            limit.map(|it| it >> 20).map_err(|it| it.code),
            megabytes,
            "{claimed}"
        );
    }
}

/// Makes the archive say that its longest part has 1,000 bytes.
fn understated(mut file: Vec<u8>) -> Vec<u8> {
    for at in 0..file.len() - 28 {
        let size = match &file[at..at + 4] {
            b"PK\x03\x04" => at + 22,
            b"PK\x01\x02" => at + 24,
            _ => continue,
        };
        if file[size + 3] > 0 {
            file[size..size + 4].copy_from_slice(&1000_u32.to_le_bytes());
        }
    }
    file
}

#[test]
fn a_small_file_that_unpacks_to_a_huge_one_is_refused() {
    let bomb = docx(&"<p/>".repeat(10 << 20), &[]);
    let repeated = "<table><table-row number-rows-repeated='1000000'>
        <table-cell number-columns-repeated='16000'><p>filled cell</p></table-cell></table-row></table>";
    let long = format!("<sst><si><t>{}</t></si></sst>", "x".repeat(30_000));
    let uses = "<row><c t='s'><v>0</v></c></row>".repeat(100_000);
    let wide = format!(
        "{}<mergeCell ref='A1:XFD1048576'/>",
        rows(&[&"x".repeat(30_000)]) + &rows(&["1|2"]).repeat(5000)
    );
    // A merge's text is held once, and is written only as often as there is room for.
    assert!(parse("", xlsx("", &wide, &[])).unwrap().text.len() < 5_000_000);
    for (name, file) in [
        ("understated", understated(bomb.clone())),
        ("bomb", bomb),
        (
            "repeated rows",
            open_document::file("spreadsheet", repeated),
        ),
        (
            "repeated rows in a text",
            open_document::file("text", repeated),
        ),
        (
            "repeated string",
            xlsx("", &uses, &[("sharedStrings", "t.xml", &long)]),
        ),
        (
            "nested",
            docx(
                &("<tbl><tr><tc>".repeat(9000) + &"</tc></tr></tbl>".repeat(9000)),
                &[],
            ),
        ),
        (
            "nested groups",
            format!("{{\\rtf1{}", "{".repeat(100_000)).into(),
        ),
    ] {
        assert_eq!(
            parse("", file).map(drop).map_err(|it| it.code),
            Err(Code::TooLarge),
            "{name}"
        );
    }
}

#[test]
fn a_far_cell_and_a_huge_merge_cost_nothing() {
    let sheet = rows(&["Port|Ships", "Mersin|810"])
        + "<row r='1048576'><c r='XFD1048576'><v>7</v></c></row><mergeCell ref='A3:XFC1048576'/>";
    assert_eq!(
        lines(xlsx("", &sheet, &[]))[3..],
        ["| Mersin | 810 | |", "| | | 7 |"]
    );
}

#[test]
fn a_long_table_stops_at_a_row_and_says_so() {
    let rows = (2..30_000).map(|row| format!("{row},{}\n", "x".repeat(200)));
    let document = parse(
        "text/csv; charset=utf-8",
        "Row,Text\n".to_owned() + &String::from_iter(rows),
    )
    .unwrap();
    let (table, note) = document.text.rsplit_once("\n\n").unwrap();
    let kept = document.tables[0].rows.len();
    assert!(kept > 9000 && table == document.tables[0].to_markdown());
    assert!(
        note.ends_with(&format!("stops before its row {}.]", kept + 1)),
        "{note}"
    );
}

#[test]
fn a_file_that_cannot_be_read_says_why() {
    let whole = docx("<p><r><t>Text</t></r></p>", &[]);
    let locked = [
        ("content.xml", "?"),
        (
            "META-INF/manifest.xml",
            "<manifest><encryption-data/></manifest>",
        ),
    ];
    for (file, cause) in [
        (whole[..whole.len() / 2].to_vec(), "damaged"),
        (docx("<p><r></p>", &[]), "damaged"),
        (b"{\\rtf1 It costs 12".to_vec(), "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0".to_vec(), "damaged"),
        (archive(&locked), "password"),
        (archive(&[("photo.png", "")]), "archive"),
    ] {
        let problem = parse("", file).unwrap_err();
        assert!(
            problem.code == Code::UnsupportedContent && problem.message.contains(cause),
            "{problem:?}"
        );
    }
}
