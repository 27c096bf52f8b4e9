use std::time::Duration;

use moratus_core::problem::Code;

use super::{file, page, read};

#[test]
fn a_pdf_that_is_too_long_gives_its_first_pages_and_says_so() {
    let line = "Section text that fills a line of the page in very small type. ".repeat(9);
    let full = (0..200).fold(page(), |page, row| {
        page.set("R 2", 5.0, 10.0 + 3.0 * f64::from(row), &line)
    });
    let text = read(&vec![full; 20]);
    let kept = text.matches("[Page ").count() - 1;
    assert!(
        kept < 20 && text.starts_with(&format!("[Only the first {kept} of 20 pages were read")),
        "{}",
        &text[..100]
    );
}

#[test]
fn every_page_is_read_once_though_the_file_is_opened_again() {
    let pages =
        Vec::from_iter((1..=120).map(|number| page().text(50.0, 100.0, &format!("Part {number}"))));
    let expected =
        Vec::from_iter((1..=120).map(|number| format!("[Page {number}]\nPart {number}")));
    assert_eq!(read(&pages), expected.join("\n\n"));
}

#[test]
fn a_page_past_the_limit_costs_only_itself() {
    let dense = (0..300).fold(page(), |page, _| {
        page.set("R 1", 5.0, 50.0, &"1".repeat(1000))
    });
    assert_eq!(
        read(&[dense, page().text(50.0, 100.0, "Next")]),
        "[Page 1]\n[This page has too many characters to read.]\n\n[Page 2]\nNext"
    );
}

#[test]
fn with_no_time_for_any_page_it_is_a_timeout() {
    let file = file(&[page().text(50.0, 100.0, "One")]);
    assert_eq!(
        crate::pdf::read(&file, Duration::ZERO, false)
            .unwrap_err()
            .code,
        Code::Timeout
    );
}

#[test]
fn no_scatter_of_text_and_rules_loses_a_number() {
    let mut random = fastrand::Rng::with_seed(17);
    for case in 0..300 {
        let (mut page, mut numbers) = (page(), Vec::new());
        let (width, height) = (f64::from(random.u8(45..90)), f64::from(random.u8(11..25)));
        for place in 0..random.u32(1..90) {
            let (x, y) = (
                30.0 + width * f64::from(place % 6),
                50.0 + height * f64::from(place / 6),
            );
            let number = (1000 + place).to_string();
            match random.u8(..10) {
                0 => {
                    page = page.rule(
                        (x - 3.0, y + 3.0),
                        (x - 3.0 + width * f64::from(random.u8(1..6)), y + 3.0),
                    )
                }
                1 => {
                    page = page.rule(
                        (x - 3.0, y + 3.0 - height),
                        (x - 3.0, y + 3.0 + height * f64::from(random.u8(..9))),
                    )
                }
                2 | 3 => {
                    page = page.text(
                        x,
                        y,
                        random.choice(["Total", "and so", "n/a", "Item:"]).unwrap(),
                    )
                }
                _ => {
                    page = page.text(
                        x + random.f64() * 15.0,
                        y + f64::from(random.u8(..2)) * 4.0,
                        &number,
                    );
                    numbers.push(number);
                }
            }
        }
        let text = page.text(30.0, 20.0, "Head").read();
        let read = Vec::from_iter(
            text.split(|c: char| !c.is_ascii_digit())
                .filter(|part| !part.is_empty()),
        );
        assert!(
            numbers.iter().all(|number| read.contains(&number.as_str())),
            "case {case}: {text}"
        );
        assert!(
            read.iter()
                .all(|part| numbers.iter().any(|number| number == part)),
            "case {case}: {text}"
        );
    }
}
