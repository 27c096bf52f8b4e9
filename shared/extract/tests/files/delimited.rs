use moratus_extract::Input;

use crate::{lines, parse};

#[test]
fn a_table_is_found_under_any_type_and_in_any_spelling() {
    let text = "İl;Nüfus\r\nŞanlıurfa;2.213.964\r\nIğdır;209.738\r\n";
    let utf16 = format!("\u{feff}{}", text.replace(';', "\t"));
    for body in [
        encoding_rs::WINDOWS_1254.encode(text).0.into_owned(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        format!("sep=|\r{}", text.replace(';', "|").replace('\n', "")).into(),
        format!("```csv\n{text}```\n").into(),
        text.replace(';', ",").replace("Iğdır", "\"Iğdır\"").into(),
    ] {
        for claimed in [
            "application/vnd.ms-excel",
            "text/plain",
            "text/html",
            "image/png",
            "application/pdf",
            "",
        ] {
            let document = parse(claimed, &body).unwrap();
            assert_eq!(
                document.text,
                "| İl | Nüfus |\n| --- | --- |\n| Şanlıurfa | 2.213.964 |\n| Iğdır | 209.738 |"
            );
        }
    }
}

#[test]
fn the_sites_country_decides_the_encoding_of_a_few_words() {
    let input = Input {
        url: "https://example.gov.tr/a.csv".parse().unwrap(),
        content_type: String::new(),
        body: b"City,Ships\nEski\xfeehir,0"[..].into(),
    };
    assert_eq!(
        input.parse().unwrap().tables[0].rows[1][0].text,
        "Eskişehir"
    );
}

#[test]
fn what_stands_above_the_header_is_text() {
    let file = "Source,Bank,\nUnit,Million,\n\nLand,Code,2022,2023\n\"Korea, Rep.\",KOR,1.50,\nChad,TCD,2,3\nPeru,PER,4,5\n";
    assert_eq!(
        lines(file)[..5],
        [
            "Source | Bank",
            "Unit | Million",
            "| Land | Code | 2022 | 2023 |",
            "| --- | --- | --- | --- |",
            "| Korea, Rep. | KOR | 1.50 | |"
        ]
    );
}

#[test]
fn other_text_is_returned_as_it_is() {
    for (claimed, text) in [
        (
            "text/plain",
            "First, we sailed.\nThen, we ate.\nLast, we slept.\n",
        ),
        (
            "text/plain",
            "It cost 1,200 lira in May\nand 1,350 lira in June\nand 1,400 lira in July\n",
        ),
        ("text/plain", "let a = 1;\nlet b = 2;\n"),
        ("text/plain", "| a | b |\n| - | - |\n| 1 | 2 |\n"),
        (
            "text/plain",
            "2024-02-01 08:30:00,123 up\n2024-02-01 08:30:01,456 down\n",
        ),
        ("application/json", "[1,2,3,\n4,5,6,\n7,8,9]"),
        ("text/csv", "Price\n1,5\n2,25\n"),
    ] {
        let document = parse(claimed, text).unwrap();
        assert_eq!((&*document.text, document.tables.len()), (text, 0));
    }
}

#[test]
fn a_web_page_under_excels_type_keeps_its_table() {
    let page = "<table><tr><th>Port<th>Ships<tr><td>Mersin<td>810<tr><td>Samsun<td>365</table>";
    assert!(
        parse("application/vnd.ms-excel", page)
            .unwrap()
            .text
            .contains("| Mersin | 810 |")
    );
}
