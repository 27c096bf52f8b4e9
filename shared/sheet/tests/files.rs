//! Files as people save them.

use moratus_core::locale::Locale;
use moratus_sheet::{Reading, Sheet, Template};

const TEMPLATE: &str = "{Şirket adı} in {City}";
const EXPECTED: [&str; 2] = ["1: Işık, Ağ in İzmir", "2: =Togg in Bursa"];

fn read(
    name: &str,
    bytes: &[u8],
    template: Option<Template>,
    locale: Locale,
) -> Result<Sheet, String> {
    let reading = Reading {
        template,
        locale,
        ..Reading::default()
    };
    reading.text_file(name, bytes).map_err(|it| it.message)
}

/// Each item as `id: input`, or its flaw.
fn items(name: &str, bytes: impl AsRef<[u8]>, template: &str) -> Result<Vec<String>, String> {
    let template = (!template.is_empty()).then(|| Template::parse(template).unwrap());
    let items = read(name, bytes.as_ref(), template, Locale::En)?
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
        (
            encoding_rs::WINDOWS_1250,
            Locale::En,
            "Škoda Plzeň a České dráhy",
        ),
        (encoding_rs::WINDOWS_1251, Locale::En, "Газпром"),
        (encoding_rs::WINDOWS_1251, Locale::Tr, "Лукойл"),
        (encoding_rs::WINDOWS_1254, Locale::En, "Şişecam ve Tüpraş"),
        (encoding_rs::WINDOWS_1254, Locale::En, "Iğdır"),
        (
            encoding_rs::WINDOWS_1254,
            Locale::En,
            "Café Şık, Tofaş\u{a0}A.Ş.",
        ),
        (encoding_rs::WINDOWS_1254, Locale::Tr, "Nestlé Eskişehir"),
    ] {
        let text = format!("input\n{name}");
        let sheet = read("a.csv", &encoding.encode(&text).0, None, locale).unwrap();
        assert_eq!(sheet.items[0].input, name);
        assert!(sheet.warnings[0].message.contains(encoding.name()));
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
        ("a.doc", "x", "", ".xlsx"),
        (
            "a.csv",
            "Research Togg\nResearch Arçelik",
            "",
            "may be a title",
        ),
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
    assert_eq!(
        items("a.csv", table, "{Name}").unwrap(),
        ["1: Total", "2: Togg"]
    );
    let lines = "```\n# Leads\n{\"input\": \"a\"},\n// More\n\"b\"\n```";
    assert_eq!(items("a.jsonl", lines, "").unwrap(), ["1: a", "2: b"]);
}

#[test]
fn a_file_in_two_encodings_is_refused_by_its_line_unless_one_is_named() {
    let mixed = ["input\nArçelik\nŞişecam\n".as_bytes(), b"M\xfcller\n"].concat();
    let cut = "input\nArçelik\nTogg\nTüpraş".as_bytes();
    for bytes in [&mixed, &cut[..cut.len() - 1]] {
        assert!(items("a.csv", bytes, "").unwrap_err().contains("line 4"));
    }
    let named = |label: &str| {
        Reading {
            encoding: Some(label.into()),
            ..Reading::default()
        }
        .text_file("a.csv", b"input\n\xf0")
    };
    let sheet = named("Windows-1251").unwrap();
    assert_eq!((&*sheet.items[0].input, sheet.warnings.len()), ("р", 0));
    assert!(
        named("utf-8").is_err_and(|it| it.message.contains("line 2")) && named("klingon").is_err()
    );
}

#[test]
fn totals_and_notes_are_not_run_and_are_named() {
    for (rows, named) in [
        (
            "Togg;1.200 TL\nAra Toplam;1.200 TL\nKarsan;3\nGENEL TOPLAM:;1.203",
            &["Ara Toplam", "GENEL TOPLAM:"][..],
        ),
        (
            "Togg;\nKarsan;\nTotal;\nSource: CRM;",
            &["Total", "Source: CRM"],
        ),
        (
            "Togg;1,5\nKarsan;2,0\nBursa Total;3,5\n* Provisional;",
            &["Bursa Total", "* Provisional"],
        ),
    ] {
        let template = Template::parse("{Name}").ok();
        let sheet = read(
            "a.csv",
            format!("Name;Sales\n{rows}").as_bytes(),
            template,
            Locale::En,
        )
        .unwrap();
        assert_eq!(
            Vec::from_iter(sheet.items.iter().map(|it| &it.input)),
            ["Togg", "Karsan"]
        );
        assert!(
            named
                .iter()
                .all(|it| sheet.warnings[0].message.contains(it)),
            "{:?}",
            sheet.warnings
        );
    }
    assert!(
        items("a.csv", "Name;Sales\nShell;1\nBP;2\nTotal;9", "{Name}").unwrap()[2]
            .contains("looks like a total")
    );
}

#[test]
fn a_comma_in_a_name_is_a_bad_row_though_the_cell_too_many_is_empty() {
    let read = |rows: &str| {
        items(
            "a.csv",
            format!("Company,Country,Note\n{rows}"),
            "{Company} in {Country}",
        )
        .unwrap()
    };
    assert!(read("Acme, Inc,Turkey,")[0].contains("more cells"));
    assert!(read("Togg,Turkey,\nAcme,Inc,Turkey,")[1].contains("more cells"));
    assert_eq!(
        read("Togg,Turkey,a,\nAcme,Greece,,"),
        ["1: Togg in Turkey", "2: Acme in Greece"]
    );
}

#[test]
fn a_row_is_dropped_only_when_it_is_surely_no_item() {
    // Each item by its first letter, and `!` for a bad row.
    for (rows, expected) in [
        ("1,Ak\n2,Bo\n3,Colgate Total\n4,How many in total?", "ABCH"),
        (",Ak,1\n,Bo,1\n,Colgate Total,2\n,Do,1", "AB!D"),
        (",Ak,380\n,Bo,210\n,Total,237\n,Source: CRM", "AB!"),
        (",Ak,1,USD\n,Bo,2,USD\n,Grand Total,3,USD", "AB"),
        (",Ak,10.5\n,Bo,20\n,Total revenue,30.5", "AB"),
        (",Ak,10\n,Bo,20\n,Total,30\n,Generated by a program", "AB"),
        (
            ",Ak,5,US\n,US Total,5\n,Bo,2,TR\n,Co,4,TR\n,TR Total,6\n,Do,1",
            "ABCD",
        ),
        (",Ak\n,Bo\n,Toplam 2 kayıt", "AB"),
        (",Toplam,3,Total\n,Ak,1,White\n,Bo,2,Box", "AB"),
        (",Ak\n,*Beta\n,Kaynak: TÜİK\n,(1) Geçici veri", "A*"),
        (
            ",Ak\n\u{feff}NO,name,Sales,Unit\n,#YOK\n,Err:502\n\u{1a}",
            "A!!",
        ),
    ] {
        let found = items("a.csv", format!("No,Name,Sales,Unit\n{rows}"), "{Name}").unwrap();
        let letter = |item: &String| {
            if item.starts_with("Row") {
                '!'
            } else {
                item.chars().nth(3).unwrap()
            }
        };
        assert_eq!(
            String::from_iter(found.iter().map(letter)),
            expected,
            "{rows}"
        );
    }
    assert!(
        items("a.csv", "Name,Land,,\nAcme, Inc,TR,,", "{Name}").unwrap()[0].contains("more cells")
    );
}

#[test]
fn the_header_is_not_a_setting_above_it_or_a_fuller_row_below() {
    let text = "Group by,Company,\n,,\nCompany,City,Sales\nTogg,Bursa,1";
    assert_eq!(items("a.csv", text, "{Company}").unwrap(), ["1: Togg"]);
    let sheet = read(
        "a.csv",
        b",Company,City\n0,Togg,Bursa",
        Some(Template::default()),
        Locale::En,
    );
    assert_eq!(sheet.unwrap().columns, ["", "Company", "City"]);
}

#[test]
fn a_value_that_is_also_a_column_s_name_or_a_total_s_hides_no_row() {
    for (file, expected) in [
        (
            ",Customer,Type\nA1,Acme,Customer\nA2,Beta,Prospect",
            &["Acme", "Beta"][..],
        ),
        (
            "Customer,Segment,\nAcme,Person,\nBeta,Customer,call back\nGamma,Person,",
            &["Acme", "Beta", "Gamma"],
        ),
        (
            "Customer,Country\nShell,UK\nBP,UK\nTotal,France\nEni,\nOMV,",
            &["Shell", "BP", "Total", "Eni", "OMV"],
        ),
    ] {
        let expected = (1..).zip(expected).map(|(id, it)| format!("{id}: R {it}"));
        assert_eq!(items("a.csv", file, "R {Customer}"), Ok(expected.collect()));
    }
}
