//! Cell text, and the value and format that it must become.

use crate::read::{Cell, number, text, workbook};

const JANUARY_31: f64 = 45688.0;
const MARCH_4: f64 = 45720.0;
const APRIL_3: f64 = 45750.0;

fn column(language: &str, header: &str, cells: &[&str]) -> (Vec<Cell>, bool) {
    let rows: String = cells.iter().map(|cell| format!("| {cell} |\n")).collect();
    let book = workbook(language, &format!("| {header} |\n|---|\n{rows}"));
    assert!(!book.xml(0).contains("<f>"));
    let cells = (0..cells.len()).map(|row| book.cell(0, &format!("A{}", row + 2)));
    (cells.collect(), book.warnings.contains(&"ambiguous_value"))
}

fn check(language: &str, cases: &[(&str, f64, &str)]) {
    for (cell, value, format) in cases {
        assert_eq!(
            column(language, "x", &[cell]),
            (vec![number(*value, format)], false),
            "{cell}"
        );
    }
}

#[test]
fn turkish_values_are_typed() {
    check(
        "tr-TR",
        &[
            ("1.234,5", 1234.5, "#,##0.0"),
            ("1.250", 1250.0, "#,##0"),
            ("1,250", 1.25, "0.000"),
            ("0.125", 0.125, "0.000"),
            ("1\u{a0}234\u{202f}567,89", 1234567.89, "#,##0.00"),
            ("−12", -12.0, "0"),
            ("2025", 2025.0, "0"),
            ("%18,5", 0.185, "%0.0"),
            ("-%3", -0.03, "%0"),
            ("%-3", -0.03, r"%0;%\-0"),
            ("+%3", 0.03, r"\+%0;\-%0"),
            ("₺1.250", 1250.0, "\"₺\"#,##0"),
            ("1.250 TL", 1250.0, "#,##0\" TL\""),
            ("**1.250**[^3]", 1250.0, "#,##0"),
            ("[12](https://example.org)", 12.0, "0"),
            ("31.01.2025", JANUARY_31, r"dd\.mm\.yyyy"),
            ("31.01.2025 12:00", JANUARY_31 + 0.5, r"dd\.mm\.yyyy\ hh:mm"),
            ("03/04/2025", APRIL_3, r"dd\/mm\/yyyy"),
            ("31 Ocak 2025", JANUARY_31, r"[$-41F]d\ mmmm\ yyyy"),
            ("3 NİSAN 2025", APRIL_3, r"[$-41F]d\ mmmm\ yyyy"),
            ("Oca 2025", JANUARY_31 - 30.0, r"[$-41F]mmm\ yyyy"),
        ],
    );
}

#[test]
fn english_values_are_typed() {
    check(
        "en",
        &[
            ("1,234.5", 1234.5, "#,##0.0"),
            ("1.250", 1.25, "0.000"),
            ("999999999999999", 999999999999999.0, "0"),
            ("18.5%", 0.185, "0.0%"),
            ("$1,250", 1250.0, "\"$\"#,##0"),
            ("-$4.50", -4.5, "\"$\"0.00"),
            ("USD 12", 12.0, "\"USD \"0"),
            ("(1,250)", -1250.0, r"#,##0;\(#,##0\)"),
            ("Jan 31, 2025", JANUARY_31, r"[$-409]mmm\ d\,\ yyyy"),
            ("31 January 2025", JANUARY_31, r"[$-409]d\ mmmm\ yyyy"),
            ("2025-01-31", JANUARY_31, r"yyyy\-mm\-dd"),
            ("03/04/2025", MARCH_4, r"mm\/dd\/yyyy"),
        ],
    );
    check("en-GB", &[("03/04/2025", APRIL_3, r"dd\/mm\/yyyy")]);
}

#[test]
fn what_only_looks_like_a_value_stays_text() {
    let cells = [
        "00123",
        "=1+1",
        "=SUM(A1:A2)",
        "+A1",
        "-x",
        "@cmd",
        "+905321234567",
        "+34 612 345 678",
        "0532 123 45 67",
        "555-123-4567",
        "1234567890123456",
        "1.2.3",
        "2024.1.3",
        "10.0.0.1",
        "1e5",
        "NaN",
        "10-20",
        "2023-2024",
        "1/2",
        "31.02.2025",
        "01.01.1850",
        "(2024)",
        "TL-100",
        "$1.2M",
        "~5",
        "1.",
        "-",
        "%",
        "12 34",
    ];
    for language in ["tr", "en"] {
        for cell in cells {
            assert_eq!(
                column(language, "x", &[cell]),
                (vec![text(cell)], false),
                "{language}"
            );
        }
    }
}

#[test]
fn a_column_of_codes_is_text_throughout() {
    let columns: [(&str, &[&str]); 7] = [
        ("x", &["00123", "45678"]),
        ("x", &["1.2", "1.2.3"]),
        ("x", &["3.9", "3.10"]),
        ("x", &["09.30", "14.30"]),
        ("Sürüm", &["2.1"]),
        ("Posta kodu", &["34000"]),
        ("Telefon numarası", &["5321234567"]),
    ];
    for (header, cells) in columns {
        assert_eq!(
            column("tr", header, cells).0,
            cells.iter().map(|cell| text(cell)).collect::<Vec<_>>()
        );
    }
    assert_eq!(
        column("en", "Lines of code", &["1200"]).0,
        [number(1200.0, "0")]
    );
    assert_eq!(column("en", "x", &["`12`"]).0, [text("12")]);
}

#[test]
fn the_column_settles_what_a_cell_cannot() {
    assert_eq!(
        column("tr", "x", &["1.250", "12.5", "3.75"]).0,
        [
            number(1.25, "0.000"),
            number(12.5, "0.0"),
            number(3.75, "0.00")
        ]
    );
    assert_eq!(
        column("en", "x", &["1.250", "1.234,5"]).0[0],
        number(1250.0, "#,##0")
    );
    assert_eq!(
        column("en", "x", &["03/04/2025", "31/01/2025"]).0[0],
        number(APRIL_3, r"dd\/mm\/yyyy")
    );
    assert_eq!(
        column("tr", "x", &["03/04/2025", "01/31/2025"]).0[0],
        number(MARCH_4, r"mm\/dd\/yyyy")
    );
}

#[test]
fn what_nothing_settles_stays_text_with_a_warning() {
    let columns: [(&str, &[&str]); 5] = [
        ("tr", &["1.250", "12.5", "3,75"]),
        ("tr", &["1.250 TL", "%12.5"]),
        ("en", &["1,2", "3,4"]),
        ("en", &["03/04/2025", "31/01/2025", "01/31/2025"]),
        ("en-CA", &["03/04/2025"]),
    ];
    for (language, cells) in columns {
        let (read, warned) = column(language, "x", cells);
        assert_eq!((&read[0], warned), (&text(cells[0]), true));
    }
}
