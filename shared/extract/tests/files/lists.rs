//! Workbooks as a batch's lists. `tests/checks/test_batches.py` has LibreOffice's `.xls` and `.ods`.

use std::io::{Cursor, Write};

use moratus_core::locale::Locale;
use moratus_extract::list::of_workbook;
use moratus_sheet::{Reading, Sheet, Template};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

fn reading(template: &str) -> Reading {
    Reading {
        template: Template::parse(template).ok(),
        ..Reading::default()
    }
}

fn read(workbook: &mut Workbook, template: &str) -> Sheet {
    of_workbook(
        &reading(template),
        &workbook.save_to_buffer().unwrap().into(),
    )
    .unwrap()
}

/// Each request, or its flaw.
fn items(sheet: &Sheet) -> Vec<String> {
    sheet
        .items
        .iter()
        .map(|it| {
            it.flaw
                .as_ref()
                .map_or(&it.input, |flaw| &flaw.message)
                .clone()
        })
        .collect()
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
    let found = items(&read(&mut workbook, "{Company} {Since} {Share}"));
    assert_eq!(
        found,
        ["=Togg 2018-06-25 0.3", "Row 1000001: `company` is empty."]
    );
}

#[test]
fn numbers_are_read_as_the_sheet_shows_them() {
    let cases = [
        (6100.0, "00000", "06100", "06100"),
        (123_456_789.0, "0000000000", "0123456789", "0123456789"),
        (0.18, "0%", "18%", "18%"),
        (1250.0, "\"₺\"#,##0.00", "₺1,250.00", "₺1.250,00"),
        (
            -1250.5,
            "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]",
            "-1,250.50 €",
            "-1.250,50 €",
        ),
        (
            5_321_234_567.0,
            "(000) 000-0000",
            "(532) 123-4567",
            "(532) 123-4567",
        ),
        (
            1250.0,
            r#"_-* #,##0.00\ "TL"_-;\-* #,##0.00\ "TL"_-;_-* "-"??\ "TL"_-;_-@_-"#,
            "1,250.00 TL",
            "1.250,00 TL",
        ),
        (0.185, "%0.0", "%18.5", "%18,5"),
        (0.145, "0%", "15%", "15%"),
        (1.005, "0.00", "1.01", "1,01"),
        (-0.001, "0.00", "0.00", "0,00"),
        (1.125, "0.000;-0.000", "1.125", "1,125"),
        (1_999_999.0, "0,,\"M\"", "1999999", "1999999"),
        (1.255, "General", "1.255", "1,255"),
        (
            1_234_567_890_123.0,
            "0.00E+00",
            "1234567890123",
            "1234567890123",
        ),
    ];
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write(0, 0, "input").unwrap();
    for (row, (number, code, ..)) in (1..).zip(cases) {
        sheet
            .write_with_format(row, 0, number, &Format::new().set_num_format(code))
            .unwrap();
    }
    assert_eq!(items(&read(&mut workbook, "")), cases.map(|it| it.2));
    let turkish = Reading {
        locale: Locale::Tr,
        ..Reading::default()
    };
    assert_eq!(
        items(&of_workbook(&turkish, &workbook.save_to_buffer().unwrap().into()).unwrap()),
        cases.map(|it| it.3)
    );
}

#[test]
fn only_what_is_in_view_is_read_and_the_rest_is_named() {
    let mut workbook = Workbook::new();
    workbook
        .add_worksheet()
        .set_name("Old")
        .unwrap()
        .write_column(0, 0, ["input", "Stale"])
        .unwrap();
    let sheet = workbook
        .add_worksheet()
        .set_name("New")
        .unwrap()
        .set_active(true);
    sheet
        .write_column(0, 0, ["input", "Two\nlines", "Hidden", "Last"])
        .unwrap()
        .set_row_hidden(2)
        .unwrap();
    let sheet = read(&mut workbook, "");
    assert_eq!(items(&sheet), ["Two\nlines", "Last"]);
    assert!(
        sheet.warnings[0].message.contains("not \"Old\"")
            && sheet.warnings[1].message.contains("1 in all: row 3")
    );
    let mut named = |name: &str| {
        of_workbook(
            &Reading {
                sheet: Some(name.into()),
                ..Reading::default()
            },
            &workbook.save_to_buffer().unwrap().into(),
        )
    };
    assert_eq!(items(&named("old").unwrap()), ["Stale"]);
    assert!(named("Other").is_err_and(|it| it.message.contains("\"Old\", \"New\"")));
}

#[test]
fn a_merged_cell_is_on_each_of_its_rows_and_the_lower_header_counts() {
    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let sheet = workbook.add_worksheet();
    for (top, left, bottom, right, text) in [
        (0, 0, 0, 2, "Leads"),
        (1, 0, 1, 1, "Company"),
        (1, 2, 2, 2, "Note"),
        (3, 0, 3, 2, "Marmara"),
        (4, 1, 6, 1, "Bursa"),
    ] {
        sheet
            .merge_range(top, left, bottom, right, text, &plain)
            .unwrap();
    }
    sheet
        .write_row(2, 0, ["Name", "City"])
        .unwrap()
        .write_column(4, 0, ["Togg", "Karsan", "Ara Toplam"])
        .unwrap();
    let sheet = read(&mut workbook, "{Name} in {City}{Note?}");
    assert_eq!(items(&sheet), ["Togg in Bursa", "Karsan in Bursa"]);
    let refused = of_workbook(
        &reading("{Company}"),
        &workbook.save_to_buffer().unwrap().into(),
    );
    assert!(refused.is_err_and(|it| it.message.ends_with("Name, City, Note.")));

    let mut workbook = Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .merge_range(0, 1, 0, 2, "Address", &plain)
        .unwrap();
    sheet
        .write(0, 0, "Name")
        .unwrap()
        .write_row(1, 0, ["Togg", "Main Street", "Bursa"])
        .unwrap();
    assert_eq!(items(&read(&mut workbook, "{Name}")), ["Togg"]);

    let mut workbook = Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .merge_range(0, 0, 0, 1, "Name", &plain)
        .unwrap();
    sheet
        .write(0, 2, "Email")
        .unwrap()
        .write_row(1, 0, ["A", "B"])
        .unwrap();
    assert_eq!(
        items(&read(&mut workbook, "{Email}")),
        ["Row 2: `Email` is empty."]
    );
}

#[test]
fn what_is_no_workbook_or_unpacks_without_end_is_refused() {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("_rels/.rels", zip::write::SimpleFileOptions::default())
        .unwrap();
    (0..40).for_each(|_| zip.write_all(&vec![b' '; 1 << 20]).unwrap());
    for (bytes, cause) in [
        (zip.finish().unwrap().into_inner(), "too much"),
        (b"input\na".to_vec(), "not an Excel workbook"),
    ] {
        assert!(
            of_workbook(&reading(""), &bytes.into()).is_err_and(|it| it.message.contains(cause))
        );
    }
}

#[test]
fn a_workbook_s_text_stays_text_in_a_row_with_no_number() {
    let mut workbook = Workbook::new();
    let rows = [["Company", "Floors"], ["Acme", "3,12"]];
    workbook
        .add_worksheet()
        .write_row_matrix(0, 0, rows)
        .unwrap();
    let typed = &read(&mut workbook, "{Company}").items[0].typed;
    assert_eq!(Vec::from_iter(typed), [(&1, &moratus_sheet::Typed::Text)]);
}
