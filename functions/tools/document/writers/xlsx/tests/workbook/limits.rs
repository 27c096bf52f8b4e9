//! Excel's limits lose no text.

use moratus_writer_common::{Options, WriteError};
use moratus_writer_xlsx::{MAX_SHEETS, write};

use crate::read::{Cell, document, text, workbook};

#[test]
fn a_cell_that_is_too_long_goes_on_to_the_right() {
    let long = "😀".repeat(20_000);
    let book = workbook("en", &format!("| a | b |\n|---|---|\n| {long} | x |"));
    let (Cell::Text(start), Cell::Text(end)) = (book.cell(0, "A2"), book.cell(0, "C2")) else {
        panic!("not text")
    };
    assert!(start + &end == long);
    assert_eq!(book.cell(0, "B2"), text("x"));
    assert_eq!(book.warnings, ["cell_split", "row_too_tall"]);
}

#[test]
fn a_long_paragraph_takes_several_rows() {
    let long = (0..9_000)
        .map(|word| word.to_string())
        .collect::<Vec<_>>()
        .join(" ");
    let book = workbook("en", &long);
    assert!(book.strings().concat() == long && book.warnings.is_empty());
}

#[test]
fn links_past_a_sheets_limit_are_written_out() {
    let row = format!("{}|\n", "|[a][l]".repeat(60));
    let markdown = format!(
        "{}|\n{}|\n{}\n[l]: http://a.b/\n\n{}",
        "|h".repeat(60),
        "|-".repeat(60),
        row.repeat(1_093),
        "<!-- padding -->".repeat(40_000)
    );
    let book = workbook("en", &markdown);
    assert_eq!(book.xml(0).matches("<hyperlink ").count(), 65_530);
    assert_eq!(book.cell(0, "BH1094"), text("a (http://a.b/)"));
    assert_eq!(book.warnings, ["link_as_text"]);
}

#[test]
fn values_past_the_limit_on_formats_stay_text() {
    let units = "TL USD EUR GBP JPY CHF CNY CAD AUD INR RUB SEK NOK DKK PLN".split(' ');
    let rows: String = units
        .flat_map(|unit| {
            (1..15).map(move |decimals| format!("|0.{} {unit}|\n", "1".repeat(decimals)))
        })
        .collect();
    let book = workbook("en", &format!("|a|\n|-|\n{rows}"));
    assert!(matches!(
        ["A201", "A202"].map(|at| book.cell(0, at)),
        [Cell::Number(..), Cell::Text(_)]
    ));
    assert_eq!(book.warnings, ["too_many_formats"]);
}

#[test]
fn text_that_looks_like_an_escape_is_escaped() {
    assert_eq!(
        workbook("en", "`a_x000D_b`").cell(0, "A1"),
        text("a_x005F_x000D_b")
    );
}

#[test]
fn too_many_tables_are_refused() {
    let document = document("en", &"|a|\n|-|\n\n".repeat(MAX_SHEETS + 1), &[]);
    let result = write(&document, Options::default());
    assert!(
        matches!(result, Err(WriteError::TooLarge(message)) if message.contains("2001 tables"))
    );
}
