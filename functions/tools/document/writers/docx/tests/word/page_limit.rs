//! How the estimate is used. Whether it is right is for `tests/checks/test_page_limit.py`.

use moratus_writer_common::WriteError;

use crate::docx::{Docx, docx, prose, request, write};
use crate::figures::CHART;

fn one_page(markdown: &str) -> Result<Docx, WriteError> {
    write(request(markdown), Some(1)).map(Docx::read)
}

fn pages_needed(markdown: &str) -> f64 {
    match one_page(markdown).err() {
        Some(WriteError::TooManyPages { pages, limit: 1 }) => pages,
        other => panic!("{other:?}"),
    }
}

/// The type in half points, and the margin.
fn setting(file: &Docx) -> (usize, usize) {
    let size = file.word("styles").values("w:sz")[0];
    let margin = file.body().each("w:pgMar", "w:left")[0];
    (size.parse().unwrap(), margin.parse().unwrap())
}

#[test]
fn what_fits_is_not_tightened_and_has_no_page_number() {
    let file = one_page(&prose(8)).unwrap();
    assert_eq!(setting(&file), setting(&docx("a")));
    assert!(file.body().all("w:footerReference").is_empty());
}

#[test]
fn margins_give_way_before_type_and_type_stops_at_nine_and_a_half_points() {
    let fitted = (10..40).map_while(|count| one_page(&prose(count)).ok());
    let settings: Vec<_> = fitted.map(|file| setting(&file)).collect();
    assert!(settings.is_sorted_by(|a, b| a >= b), "{settings:?}");
    assert!(
        settings
            .iter()
            .any(|&(size, margin)| size == 22 && margin < 1304)
    );
    assert_eq!(settings.last(), Some(&(19, 850)));
}

#[test]
fn a_refusal_says_how_long_the_document_is() {
    let ratio = pages_needed(&prose(120)) / pages_needed(&prose(40));
    assert!((2.9..3.1).contains(&ratio), "{ratio}");
}

#[test]
fn charts_shrink_to_fit() {
    let height = |file: Docx| {
        file.body().each("wp:extent", "cy")[0]
            .parse::<u32>()
            .unwrap()
    };
    assert!(height(one_page(&CHART.repeat(4)).unwrap()) < height(docx(CHART)));
    assert!(pages_needed(&CHART.repeat(5)) > 1.0);
}

#[test]
fn notes_rows_code_and_unbroken_text_all_take_room() {
    for markdown in [
        format!("a[^n]\n\n[^n]: {}", "uzun not ".repeat(2000)),
        format!("|a|\n|-|\n{}", "|b|\n".repeat(70)),
        format!("|a|\n|-|\n|{}|", "b<br>".repeat(90)),
        format!("```\n{}```", "x\n".repeat(100)),
        "x".repeat(12_000),
        "電".repeat(4000),
    ] {
        assert!((1.0..3.0).contains(&pages_needed(&markdown)));
    }
}
