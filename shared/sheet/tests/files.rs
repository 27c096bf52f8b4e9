//! Files as people save them.

use std::io::{Cursor, Write};

use moratus_core::locale::Locale;
use moratus_sheet::{Template, read};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

const TEMPLATE: &str = "{Şirket adı} in {City}";
const EXPECTED: [&str; 2] = ["1: Işık, Ağ in İzmir", "2: =Togg in Bursa"];

/// Each item as `id: input`, or its flaw.
fn items(name: &str, bytes: impl AsRef<[u8]>, template: &str) -> Result<Vec<String>, String> {
    let template = (!template.is_empty()).then(|| Template::parse(template).unwrap());
    let items = read(name, bytes.as_ref(), template.as_ref(), Locale::En)?
        .items
        .into_iter();
    Ok(items
        .map(|it| {
            it.flaw
                .map_or(format!("{}: {}", it.id, it.input), |flaw| flaw.message)
        })
        .collect())
}

#[test]
fn every_spelling_of_a_table_gives_the_same_items() {
    let semicolons = "Şirket adı;City\r\nIşık, Ağ;İzmir\r\n=Togg;Bursa\r\n";
    let utf16 = format!("\u{feff}{}", semicolons.replace(';', "\t"));
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    let turkish = encoding_rs::WINDOWS_1254.encode(semicolons).0.into_owned();
    for (name, bytes) in [
        ("a.csv", turkish),
        ("a.csv", utf16.clone()),
        ("a.txt", utf16),
    ] {
        assert_eq!(items(name, bytes, TEMPLATE).unwrap(), EXPECTED, "{name}");
    }
    for (name, text) in [
        ("a.csv", "Şirket adı,City\n\"Işık, Ağ\",İzmir\n=Togg,Bursa"),
        (
            "A.CSV",
            "\u{feff}sep=|\rŞİRKET ADI|CITY\rIşık, Ağ|İzmir\r=Togg|Bursa\r",
        ),
        (
            "a.csv",
            "Leads, 2026\n;;\n\n;sirket_adi; city ;\n;Işık, Ağ;İzmir;\n;;;\n;sirket_adi;city;\n;=Togg;Bursa;\n\n",
        ),
        (
            "a.csv",
            "City, \"Şirket adı\"\nİzmir, \"Işık, Ağ\"\nBursa, =Togg\n",
        ),
        (
            "a.tsv",
            "Şirket adı\tCity\tNote\nIşık, Ağ\tİzmir\t\"Best\" one\n=Togg\tBursa\n",
        ),
        (
            "a.jsonl",
            "\u{feff}{\"Şirket adı\": \"Işık, Ağ\", \"City\": \"İzmir\"}\r\n\r\n{\"city\": \"Bursa\", \"ŞİRKET ADI\": \"=Togg\", \"n\": 1}",
        ),
    ] {
        assert_eq!(items(name, text, TEMPLATE).unwrap(), EXPECTED, "{text}");
    }
}

#[test]
fn a_legacy_encoding_is_told_by_the_text_and_the_locale() {
    for (encoding, locale, name) in [
        (
            encoding_rs::WINDOWS_1250,
            Locale::En,
            "Łódzkie Zakłady Włókiennicze",
        ),
        (
            encoding_rs::WINDOWS_1251,
            Locale::En,
            "Северное морское пароходство",
        ),
        (encoding_rs::WINDOWS_1252, Locale::En, "Müller Straße"),
        (encoding_rs::WINDOWS_1254, Locale::En, "Şişecam ve Tüpraş"),
        (encoding_rs::WINDOWS_1254, Locale::En, "Iğdır"),
        (encoding_rs::WINDOWS_1254, Locale::Tr, "Nestlé Eskişehir"),
    ] {
        let text = format!("input\n{name}");
        let sheet = read("a.csv", &encoding.encode(&text).0, None, locale).unwrap();
        assert_eq!(sheet.items[0].input, name);
    }
}

#[test]
fn without_a_template_the_request_is_the_input_or_the_only_column() {
    for (name, text) in [
        ("a.txt", "Who, and why?\n\n  \"Togg\" when?  \n"),
        ("a.csv", "Title\n\nInput\nWho, and why?\n\"Togg\" when?\n"),
        (
            "a.csv",
            "Question\n\"Who, and why?\"\n\"\"\"Togg\"\" when?\"\n",
        ),
        ("a.csv", "ID;Soru\n1;Who, and why?\n;\"Togg\" when?\n"),
        (
            "a.jsonl",
            "\"Who, and why?\"\n{\"id\": 2, \"input\": \"\\\"Togg\\\" when?\"}",
        ),
    ] {
        assert_eq!(
            items(name, text, "").unwrap(),
            ["1: Who, and why?", "2: \"Togg\" when?"],
            "{text}"
        );
    }
    let template = r#"{{Name}} as {"a": 1}"#;
    assert_eq!(
        items("a.txt", "{Name}", template).unwrap(),
        [r#"1: {Name} as {"a": 1}"#]
    );
}

#[test]
fn a_bad_row_is_told_by_its_number_and_the_rest_run() {
    let text = "id,Name,Note\na,\"Two\nlines\",\n\nb,,x\nc,\"Open,x\nd,Fine\ne,Ac,me,x\na,Again,\nf,#N/A,\"q\"\n";
    let found = items("a.csv", text, "{Name}{Note?}").unwrap();
    let starts = [
        "a: Two\nlines",
        "Row 4: `Name` is empty",
        "Row 5: a quote",
        "d: Fine",
        "Row 7: it has more",
        "Row 8: its id is that of row 2",
        "Row 9: `Name` holds the error",
    ];
    assert!(
        found.len() == starts.len()
            && found
                .iter()
                .zip(starts)
                .all(|(it, start)| it.starts_with(start)),
        "{found:#?}"
    );
    let found = items("a.jsonl", "{\"input\": \"a\"}\n{\"input\": \n\n7\n", "").unwrap();
    assert!(found[1].starts_with("Row 2: it is not valid JSON") && found[2].starts_with("Row 4:"));
}

#[test]
fn what_is_wrong_with_the_whole_or_has_two_readings_is_named() {
    for (name, text, template, cause) in [
        ("a.csv", "", "", "empty"),
        ("a.csv", "input\n", "", "no items"),
        ("a.xls", "x", "", ".xlsx"),
        ("a.xlsx", "input\na", "", "not an Excel workbook"),
        ("a.csv", "PK\0\0", "", "not the text"),
        (
            "a.csv",
            "Name;City\na;b",
            "{Firm}",
            "The columns are: Name, City.",
        ),
        ("a.csv", "Name,name\na,b", "{NAME}", "More than one column"),
        (
            "a.csv",
            "Who makes the Togg?\nAnd where?",
            "",
            "may be a title",
        ),
        ("a.csv", "Leads\n\nCompany\nTogg", "", "may be a title"),
        ("a.txt", &"a\n".repeat(10_001), "", "at most 10000"),
        (
            "a.csv",
            &format!("a\n{}", "x\n".repeat(5000)),
            &format!("{{a}}{}", "y".repeat(10_000)),
            "32 MB",
        ),
    ] {
        let error = items(name, text, template).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(
        items("a.txt", "a\n".repeat(10_000), "").unwrap().len(),
        10_000
    );
}

#[test]
fn a_workbook_is_read_from_the_sheet_that_has_the_columns() {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .write(0, 0, "Read me first")
        .unwrap();
    let sheet = workbook.add_worksheet();
    sheet
        .write(0, 1, "Company")
        .unwrap()
        .write_row(2, 1, ["ID", "company", "Since", "Share"])
        .unwrap();
    let (date, shown) = (
        ExcelDateTime::from_ymd(2018, 6, 25).unwrap(),
        Format::new().set_num_format("d.m.yy"),
    );
    sheet
        .write(3, 1, 7)
        .unwrap()
        .write(3, 2, "=Togg")
        .unwrap()
        .write(3, 4, 0.1 + 0.2)
        .unwrap();
    sheet
        .write_with_format(3, 3, &date, &shown)
        .unwrap()
        .write(1_000_000, 1, 8)
        .unwrap();
    let found = items(
        "a.xlsx",
        workbook.save_to_buffer().unwrap(),
        "{Company} {Since} {Share}",
    );
    assert_eq!(
        found.unwrap(),
        [
            "7: =Togg 2018-06-25 0.3",
            "Row 1000001: `company` is empty."
        ]
    );
}

#[test]
fn a_workbook_that_unpacks_without_end_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(
        "xl/sharedStrings.xml",
        zip::write::SimpleFileOptions::default(),
    )
    .unwrap();
    (0..130).for_each(|_| zip.write_all(&vec![b' '; 1 << 20]).unwrap());
    assert!(
        items("a.xlsx", zip.finish().unwrap().into_inner(), "")
            .unwrap_err()
            .contains("128 MB")
    );
}

#[test]
fn no_text_makes_it_panic() {
    let (mut rng, pieces) = (
        fastrand::Rng::with_seed(1),
        [
            "input", "id", "ğ", "\"", "\"", ",", ";", "\t", " ", "\n", "\r", "\u{feff}", "{",
            "sep=",
        ],
    );
    for _ in 0..3000 {
        let text =
            String::from_iter((0..rng.usize(..25)).map(|_| pieces[rng.usize(..pieces.len())]));
        for name in ["a.csv", "a.jsonl", "a.txt"] {
            if let Ok(sheet) = read(name, text.as_bytes(), None, Locale::En) {
                assert!(
                    sheet
                        .items
                        .iter()
                        .all(|item| item.cells.len() == sheet.columns.len()),
                    "{text:?}"
                );
            }
        }
    }
}

#[test]
fn what_surrounds_a_list_is_no_item() {
    let table = "```csv\nName,Sales\n-,(TL)\nTotal,1\nTogg,2\nTOPLAM,3\n```\n";
    let total = "Row 6: it looks like a total. If it is an item, move it up.";
    assert_eq!(
        items("a.csv", table, "{Name}").unwrap(),
        ["1: Total", "2: Togg", total]
    );
    let lines = "```\n# Leads\n{\"input\": \"a\"},\n// More\n\"b\"\n```";
    assert_eq!(items("a.jsonl", lines, "").unwrap(), ["1: a", "2: b"]);
}
