use moratus_writer_common::{Options, WriteError};
use moratus_writer_pptx::MAX_SLIDES;

use crate::deck::{Deck, SAMPLE, TITLE, areas, between, text, write};

/// Each is different, and none is the start of another.
fn words(count: usize, each: impl Fn(String) -> String) -> String {
    (0..count).map(|index| each(format!("q{index}z"))).collect()
}

fn assert_has_each_once_in_order(deck: &Deck, count: usize) {
    let text = deck.text();
    let found = between(&text, "q", "z")
        .into_iter()
        .map(|index| index.parse::<usize>().unwrap());
    assert_eq!(found.collect::<Vec<_>>(), Vec::from_iter(0..count));
}

#[test]
fn what_does_not_fit_goes_on_and_nothing_is_lost() {
    let spaced = words(900, |word| word + " ");
    for body in [
        spaced.clone(),
        format!("> {spaced}"),
        format!("- {spaced}"),
        words(900, |word| format!("1. {word}\n")),
        format!("```\n{}```", words(900, |word| word + "\n")),
        format!("| a | b |\n|-|-|\n| x | {spaced} |"),
        format!("| {spaced} |\n|-|\n| x |"),
        format!("{}{spaced}", "> - ".repeat(9)),
    ] {
        let deck = Deck::new(&format!("## Uzun\n\n{body}"));
        assert!(deck.slides.len() > 2);
        assert!(
            deck.titles()[2..]
                .iter()
                .all(|title| title == "Uzun (devam)")
        );
        assert_has_each_once_in_order(&deck, 900);
    }
}

#[test]
fn a_word_wider_than_a_slide_is_split() {
    let deck = Deck::new(&"Ğ".repeat(5000));
    assert!(deck.slides.len() > 3);
    assert_eq!(deck.text().matches('Ğ').count(), 5000);
}

#[test]
fn a_long_table_repeats_its_header_and_aligns_numbers() {
    let deck = Deck::new(&format!(
        "## T\n\nGiriş\n\n| Ad | Tutar |\n|-|-|\n{}",
        words(60, |word| format!("| {word} | 1.250 |\n"))
    ));
    assert!(deck.slides.len() > 4 && text(&deck.slides[1]).contains("Giriş"));
    for slide in &deck.slides[1..] {
        let rows = between(slide, "<a:tr ", "</a:tr>");
        assert_eq!(text(rows[0]), "AdTutar");
        assert!(
            rows.len() > 3
                && rows
                    .iter()
                    .all(|row| row.matches(r#"algn="r""#).count() == 1)
        );
    }
    assert_has_each_once_in_order(&deck, 60);
}

#[test]
fn a_wide_table_is_shown_in_parts_with_its_first_column() {
    let (header, rule) = (" Başlık |".repeat(60), "-|".repeat(60));
    let deck = Deck::new(&format!(
        "| Ad |{header}\n|-|{rule}\n| İlk |{}",
        words(60, |word| word + "|")
    ));
    assert_eq!(deck.warnings, ["table_split"]);
    let slides = deck.slides.concat();
    assert_eq!(
        deck.text().matches("İlk").count(),
        slides.matches("<a:tbl>").count()
    );
    assert_has_each_once_in_order(&deck, 60);
}

#[test]
fn a_heading_too_long_for_a_title_is_kept_in_the_body() {
    let heading = words(200, |word| word + " ");
    let deck = Deck::new(&format!("## {heading}"));
    assert_eq!(deck.warnings, ["title_shortened"]);
    assert!(deck.titles()[1].ends_with('…') && deck.text().contains(heading.trim()));
}

#[test]
fn max_pages_tightens_and_then_says_how_long_the_deck_is() {
    let markdown = words(5, |word| format!("## Konu\n\n- {word}\n- iki\n\n"));
    assert_eq!(Deck::within(6, &markdown).unwrap().slides.len(), 6);
    for limit in 1..6 {
        let deck = Deck::within(limit, &markdown).unwrap();
        assert!(deck.slides.len() <= limit as usize && deck.titles()[0] == TITLE);
        assert_has_each_once_in_order(&deck, 5);
    }
    let Err(WriteError::TooManyPages { pages, limit: 1 }) = Deck::within(1, SAMPLE) else {
        panic!("the sample is longer than one slide");
    };
    assert!(Deck::within(pages.ceil() as u32, SAMPLE).is_ok());
    assert!(Deck::within(pages.ceil() as u32 - 1, SAMPLE).is_err());
}

#[test]
fn shapes_never_overlap_in_any_mix_of_blocks() {
    let long = "sözcük ".repeat(130);
    let blocks = [
        "## Başlık",
        "### Alt başlık",
        "Kısa giriş:",
        &long,
        "- a\n  - b\n- c",
        "> alıntı",
        "```\na\nb\n```",
        "---",
        "![a](file:wide)",
        &format!("| a | b |\n|-|-|\n| 1 | {long} |\n| 2 | {long}{long} |"),
        &format!("| a |\n|-|\n{}", "| 1 |\n".repeat(9)),
    ];
    let mut state = 1_usize;
    let mut pick = |_| {
        state = (state * 1103 + 12_345) % 65_521;
        blocks[state % blocks.len()]
    };
    let markdown = (0..400).map(&mut pick).collect::<Vec<_>>().join("\n\n");
    let roomy = Deck::new(&markdown);
    let tight = Deck::within(roomy.slides.len() as u32 * 2 / 3, &markdown).unwrap();
    for deck in [roomy, tight] {
        assert_eq!(
            deck.text().matches("sözcük").count(),
            markdown.matches("sözcük").count()
        );
        for slide in &deck.slides {
            // A quote's bar stands inside its shape.
            let mut shapes = areas(slide);
            shapes.retain(|[_, _, width, _]| *width > 4.0);
            for (above, below) in shapes.iter().zip(shapes.iter().skip(1)) {
                assert!(above[1] + above[3] <= below[1] || above[0] + above[2] <= below[0]);
            }
        }
    }
}

#[test]
fn a_deck_past_the_limit_is_refused() {
    let outcome = write(TITLE, &"## a\n".repeat(MAX_SLIDES), Options::default());
    assert!(
        matches!(outcome, Err(WriteError::TooLarge(message)) if message.contains("2001 slides"))
    );
}

#[test]
fn invisible_bulk_in_a_title_or_a_header_is_not_repeated() {
    let (bulk, rows) = ("\u{301}".repeat(9000), "| x |\n".repeat(90));
    let deck = Deck::new(&format!("## a{bulk}\n\n| b{bulk} |\n|-|\n{rows}"));
    assert!(deck.slides.len() > 5);
    assert!(deck.text().matches('\u{301}').count() < 3 * 9000);
}

#[test]
fn a_quote_after_a_chart_shares_its_slide() {
    let chart = r#"{"type":"bar","labels":["a"],"series":[{"values":[1]}]}"#;
    let deck = Deck::new(&format!("## A\n\n```chart\n{chart}\n```\n\n> Not"));
    assert_eq!(deck.titles(), [TITLE, "A"]);
}
