//! Staying within the page, the page count, and memory.

use std::cell::RefCell;

use moratus_writer_common::{Options, WriteError};

use crate::read::{Pdf, SENTENCE, within, write};

/// Of the text on A4, in points.
const RIGHT_EDGE: f32 = 530.1;
const TURNED_RIGHT_EDGE: f32 = 776.8;

fn assert_all_on_the_page(markdown: &str, letter: char) {
    assert_all_left_of(RIGHT_EDGE, markdown, letter);
}

fn assert_all_left_of(edge: f32, markdown: &str, letter: char) {
    let letters = Pdf::of(markdown).letters(letter);
    assert_eq!(
        letters.len(),
        markdown.matches(letter).count(),
        "{markdown}"
    );
    assert!(letters.iter().all(|(x, _)| *x < edge), "{markdown}");
}

#[test]
fn long_words_wrap_wherever_they_are() {
    let word = "W".repeat(120);
    for around in [
        "@",
        "## @",
        "- > `@`",
        "```\n@\n```",
        "|a|b|\n|-|-|\n|@|@|",
        "a[^n]\n\n[^n]: @",
        "<https://example.org/@>",
    ] {
        assert_all_on_the_page(&around.replace('@', &word), 'W');
    }
}

#[test]
fn text_that_unicode_would_not_break_wraps() {
    assert_all_on_the_page(&"W**W**".repeat(60), 'W');
    assert_all_on_the_page(&"! ".repeat(200), '!');
    assert_all_on_the_page(&"(".repeat(300), '(');
}

#[test]
fn the_widest_table_shrinks_to_fit() {
    assert_all_left_of(
        TURNED_RIGHT_EDGE,
        &["|W", "|-", "|W"]
            .map(|cell| cell.repeat(63) + "|\n")
            .concat(),
        'W',
    );
}

#[test]
fn the_deepest_nesting_keeps_its_text() {
    for (marker, depth) in [("> ", 30), ("- ", 15), ("999999999. ", 15), ("> 1. ", 10)] {
        assert_all_on_the_page(&format!("{}{}", marker.repeat(depth), "W".repeat(60)), 'W');
    }
}

#[test]
fn a_row_or_a_note_taller_than_a_page_goes_on_to_the_next() {
    let tall = "söz<br>".repeat(90);
    for markdown in [
        format!("|{tall}|\n|-|\n|{tall}|"),
        format!("{tall}a[^n]\n\n[^n]: {tall}"),
    ] {
        let pdf = Pdf::of(&markdown);
        assert!(pdf.pages.len() > 2);
        assert_eq!(pdf.count("söz"), 180);
    }
}

fn paragraphs(count: usize) -> String {
    format!("W {}\n\n", SENTENCE.repeat(4)).repeat(count)
}

#[test]
fn max_pages_tightens_only_as_far_as_it_must() {
    assert_eq!(Pdf::of(&paragraphs(15)).pages.len(), 2);
    let [slightly, greatly] = [15, 19].map(|count| {
        let pdf = within(&paragraphs(count), 1).unwrap();
        assert_eq!((pdf.pages.len(), pdf.count("W")), (1, count));
        pdf.letters('W')[0]
    });
    let usual = Pdf::of("W").letters('W')[0];
    assert!(
        usual.0 > slightly.0 && slightly.0 > greatly.0,
        "the margins narrow"
    );
    assert!(greatly.1 < usual.1 && greatly.1 >= 9.5);
}

#[test]
fn past_the_tightest_layout_it_says_how_long_the_document_is() {
    let Err(WriteError::TooManyPages { pages, limit: 1 }) = within(&paragraphs(38), 1) else {
        panic!("it must be refused");
    };
    assert!((1.2..1.95).contains(&pages), "{pages}");
}

#[test]
fn too_much_for_memory_is_refused() {
    let crowded = format!("|{}", "W".repeat(600));
    let narrow_columns = ["|a", "|-", &crowded].map(|cell| cell.repeat(63) + "|\n");
    for markdown in [paragraphs(10_000), narrow_columns.concat()] {
        let outcome = write(&markdown, &[], Options::default());
        assert!(matches!(outcome, Err(WriteError::TooLarge(_))));
    }
}

#[test]
fn progress_rises_to_one() {
    let shares = RefCell::new(Vec::new());
    let progress = &|share| shares.borrow_mut().push(share);
    write(
        &paragraphs(15),
        &[],
        Options {
            template: None,
            max_pages: Some(1),
            progress,
            evidence: &[],
        },
    )
    .unwrap();
    let shares = shares.into_inner();
    assert!(
        shares.len() > 3 && shares.is_sorted() && shares.last() == Some(&1.0),
        "{shares:?}"
    );
}
