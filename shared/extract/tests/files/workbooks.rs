use moratus_extract::{Table, Value};

use crate::{lines, package, parse};

pub fn xlsx(properties: &str, sheet: &str, related: &[(&str, &str, &str)]) -> Vec<u8> {
    let main = format!(
        "<workbook>{properties}<sheets><sheet name='Data' r:id='sheet.xml'/></sheets></workbook>"
    );
    let sheet = format!("<worksheet>{sheet}</worksheet>");
    package(
        &main,
        &[related, &[("worksheet", "sheet.xml", &sheet)]].concat(),
        &[],
    )
}

/// Cells are parted by `|`.
pub fn rows(rows: &[&str]) -> String {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
    };
    rows.iter()
        .map(|row| format!("<row>{}</row>", String::from_iter(row.split('|').map(cell))))
        .collect()
}

fn only_cell(properties: &str, code: &str, cell: &str) -> (String, Option<Value>) {
    let styles = format!(
        "<styleSheet><numFmts><numFmt numFmtId='200' formatCode='{code}'/></numFmts><cellXfs><xf numFmtId='200'/></cellXfs></styleSheet>"
    );
    let strings = "<sst><si><r><t>2020</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>1</t></r><rPh><t>x</t></rPh></si></sst>";
    let sheet = format!("{}<row>{cell}<c><v>1</v></c></row>", rows(&["a|b"]));
    let file = xlsx(
        properties,
        &sheet,
        &[
            ("styles", "s.xml", &styles),
            ("sharedStrings", "t.xml", strings),
        ],
    );
    let cell = parse("", file).unwrap().tables[0].rows[1][0].clone();
    (cell.text, cell.value)
}

#[test]
fn a_number_keeps_its_digits_and_what_its_format_means() {
    for (code, stored, shown) in [
        ("#,##0", "344010273.402", "344010273.402"),
        ("General", "0.30000000000000004", "0.3"),
        ("0.00E+00", "1.5E+12", "1500000000000"),
        ("0%", "0.185", "18.5%"),
        ("\"$\"#,##0_);(\"$\"#,##0)", "-4101.5", "-$4101.5"),
        ("#,##0.00\\ [$€-407]", "2.125", "2.125 €"),
        ("0.0\" days\"", "3", "3 days"),
        ("#,##0.0,,\"M\"", "2500000", "2500000"),
        ("[h]:mm", "1.25", "30:00:00"),
        ("0.00 \"Dr\";0.00 \"Cr\"", "-500", "500 Cr"),
        ("0;[Red]0 \"TL\"", "-500", "-500 TL"),
        ("▲0%;[Red]▼0%", "-0.05", "▼5%"),
        ("▲0.0%;▼0.0%", "-0.052", "▼5.2%"),
        ("0 \"up\";-0 \"net\"", "-5", "-5 net"),
        ("\"$\"0;-\"$\"0", "-5", "-$5"),
    ] {
        let expected = (shown.to_owned(), stored.parse().ok().map(Value::Number));
        assert_eq!(
            only_cell("", code, &format!("<c><v>{stored}</v></c>")),
            expected,
            "{code}"
        );
    }
    assert_eq!(
        only_cell("", "00000", "<c><v>6420</v></c>"),
        ("06420".into(), None)
    );
}

#[test]
fn dates_are_iso_in_both_systems() {
    for (properties, code, stored, shown) in [
        ("", "d.m.yy", "39181", "2007-04-09"),
        ("<workbookPr date1904='1'/>", "mmm", "37719", "2007-04-09"),
        (
            "",
            "dd/mm/yyyy hh:mm",
            "39181.354166666",
            "2007-04-09 08:30:00",
        ),
        ("", "h:mm AM/PM", "0.75", "18:00:00"),
    ] {
        let expected = (
            shown.to_owned(),
            Some(Value::Date(shown.replace(' ', "T").into())),
        );
        assert_eq!(
            only_cell(properties, code, &format!("<c><v>{stored}</v></c>")),
            expected
        );
    }
}

#[test]
fn what_is_no_number_is_not_shown_as_one() {
    let unsaved = "[not calculated: =B2*2]";
    for (properties, cell, shown) in [
        ("", "<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "#DIV/0!"),
        ("", "<c><f>B2*2</f><v/></c>", unsaved),
        (
            "<calcPr fullCalcOnLoad='1'/>",
            "<c><f>B2*2</f><v>0</v></c>",
            unsaved,
        ),
        ("", "<c t='s'><v>0</v></c>", "2020^1"),
    ] {
        assert_eq!(only_cell(properties, "", cell), (shown.to_owned(), None));
    }
}

#[test]
fn titles_headers_and_notes_are_told_apart() {
    let sheet = rows(&[
        "Trade",
        "|Tonnes",
        "Port|2023|2024",
        "Mersin|1|2",
        "",
        "Samsun|3|4",
        "",
        "Staff",
        "Name|Age",
        "Ada|36",
        "Source: us",
    ]) + "<mergeCell ref='A1:C1'/><mergeCell ref='B2:C2'/>";
    assert_eq!(
        lines(xlsx("", &sheet, &[])),
        [
            "## Data",
            "Trade",
            "| | Tonnes | Tonnes |",
            "| --- | --- | --- |",
            "| **Port** | **2023** | **2024** |",
            "| Mersin | 1 | 2 |",
            "| Samsun | 3 | 4 |",
            "Staff",
            "| Name | Age |",
            "| --- | --- |",
            "| Ada | 36 |",
            "Source: us",
        ]
    );
}

#[test]
fn an_empty_column_parts_two_tables_but_not_one() {
    let shapes = |cells: &[&str]| {
        let tables = parse("", xlsx("", &rows(cells), &[])).unwrap().tables;
        Vec::from_iter(
            tables
                .iter()
                .map(|it: &Table| (it.header_rows, it.rows.len(), it.rows[0].len())),
        )
    };
    let apart = ["Port|Ships||Name|Age", "a|1||x|5", "b|2||y|6", "c|3"];
    assert_eq!(shapes(&apart), [(1, 4, 2), (1, 3, 2)]);
    assert_eq!(
        shapes(&["Port|In||Out|All", "a|1||4|5", "b|2||4|6", "c|3"]),
        [(1, 4, 4)]
    );
    assert_eq!(
        shapes(&["Port|In|Out", "a|n/a|n/a", "", "b|..|..", "c|1|2"]),
        [(1, 4, 3)]
    );
}

#[test]
fn excels_xml_is_a_workbook_and_no_web_page() {
    let file = "<?xml version='1.0'?><Workbook xmlns='urn:schemas-microsoft-com:office:spreadsheet'><Worksheet ss:Name='A'><Table>
        <Row><Cell><Data ss:Type='String'>In</Data></Cell><Cell><Data ss:Type='String'>Out</Data></Cell></Row>
        <Row><Cell ss:Index='2'><Data ss:Type='Number'>1.234</Data></Cell></Row></Table></Worksheet></Workbook>";
    let document = parse("application/vnd.ms-excel", file).unwrap();
    assert_eq!(
        document.text,
        "## A\n\n| In | Out |\n| --- | --- |\n| | 1.234 |"
    );
    assert_eq!(
        document.tables[0].rows[1][1].value,
        Some(Value::Number(1.234))
    );
}

#[test]
fn a_merged_or_lone_amount_is_summed_once() {
    let sheet = rows(&["Item|Ship", "a|50", "b|", "c|", "d|70", "e|70"]);
    let merged = format!("<sheetData>{sheet}</sheetData><mergeCell ref='B2:B4'/>");
    let lone = rows(&["Ship|Item", "119.5|a", "|b", "|c", "70.5|d", "|e"]);
    let page = "<table><tr><th>Item<th>Ship<tr><td>a<td rowspan=2>50<tr><td>b<tr><td>c<td>70<tr><td>d<td>70</table>";
    for (media_type, file) in [
        ("", xlsx("", &merged, &[])),
        ("", xlsx("", &lone, &[])),
        ("text/html", page.into()),
    ] {
        let image = parse(media_type, file).unwrap().load_tables().unwrap();
        let answer = moratus_tables::query(&image, "SELECT sum(Ship) FROM t1").unwrap();
        assert_eq!(answer.rows, [[190]], "{media_type}");
    }
}

#[test]
fn what_a_sheet_hides_or_shortens_is_noted() {
    let styles = "<styleSheet><numFmts><numFmt numFmtId='200' formatCode='#,##0,'/></numFmts><cellXfs><xf numFmtId='200'/></cellXfs></styleSheet>";
    let data = rows(&["Item|Old|New", "a|1000|2000"])
        + &rows(&["b|3000|4000"]).replace("<row>", "<row hidden='1'>");
    let columns = "<cols><col min='2' max='2' hidden='1'/><col min='3' max='3'/><col min='4' max='16384' hidden='1'/></cols>";
    let file = xlsx(
        "",
        &format!("{columns}{data}"),
        &[("styles", "s.xml", styles)],
    );
    let mut document = parse("", file).unwrap();
    assert!(
        document.text.contains("out column B, the row of \"b\". "),
        "{}",
        document.text
    );
    assert!(
        document
            .text
            .contains("shortens numbers such as that of B2")
    );
    document.load_tables().unwrap();
    assert_eq!(document.described[0].title.as_deref(), Some("Data"));
}
