use std::cell::RefCell;

use moratus_writer_common::Options;

use crate::deck::{Deck, SAMPLE, TITLE, areas, between, text, write};

#[test]
fn each_section_has_a_slide_in_a_fitting_layout() {
    let deck = Deck::new(SAMPLE);
    let layouts = (1..=deck.slides.len()).map(|number| {
        let related = deck.part(&format!("ppt/slides/_rels/slide{number}.xml.rels"));
        let layout = deck.part(&format!(
            "ppt/{}",
            between(related, "Target=\"../", "\"")[0]
        ));
        between(layout, " type=\"", "\"")[0]
    });
    let titles = deck.titles();
    assert_eq!(
        titles
            .iter()
            .map(String::as_str)
            .zip(layouts)
            .collect::<Vec<_>>(),
        [
            (TITLE, "title"),
            ("Öne çıkanlar", "obj"),
            ("Rakamlarla piyasa", "secHead"),
            ("Güneş rüzgârı geçti", "obj"),
            ("Fiyatlar yazın yükseldi", "obj"),
            ("Üretimin dağılımı", "twoObj"),
            ("İllere göre kapasite", "obj"),
            ("İllere göre kapasite (devam)", "obj"),
            ("Sonraki adımlar", "obj"),
            ("Kaynaklar", "obj"),
        ]
    );
    assert!(deck.slides[0].contains(r#"type="subTitle""#));
    assert!(
        deck.slides[1..]
            .iter()
            .all(|slide| slide.contains(r#"type="slidenum""#))
    );
    assert!(deck.warnings.is_empty());
}

#[test]
fn the_same_document_gives_the_same_bytes_and_rising_progress() {
    let shares = RefCell::new(Vec::new());
    let progress = |share| shares.borrow_mut().push(share);
    let first = write(
        TITLE,
        SAMPLE,
        Options {
            template: None,
            max_pages: None,
            progress: &progress,
            evidence: &[],
        },
    )
    .unwrap();
    assert!(first.bytes == write(TITLE, SAMPLE, Options::default()).unwrap().bytes);
    let shares = shares.into_inner();
    assert!(shares.len() > 10 && shares.is_sorted() && shares.last() == Some(&1.0));
    // For the validators, and for a look at it.
    std::fs::write(
        concat!(env!("CARGO_TARGET_TMPDIR"), "/sample.pptx"),
        first.bytes,
    )
    .unwrap();
}

#[test]
fn every_run_has_the_language() {
    let slides = Deck::new(SAMPLE).slides.concat();
    assert_eq!(
        slides.matches("<a:r>").count(),
        slides.matches(r#"<a:r><a:rPr lang="tr-TR""#).count()
    );
}

#[test]
fn a_source_cited_twice_is_listed_once_under_its_raised_number() {
    let deck = Deck::new("## A\n\nBir[^2] iki[^1][^2]");
    let raised = between(&deck.slides[1], r#"baseline="30000""#, "</a:r>");
    assert_eq!(
        raised.into_iter().map(text).collect::<Vec<_>>(),
        ["1", "1,2"]
    );
    let listed = between(&deck.slides[2], "<a:buAutoNum", "</a:p>");
    assert_eq!(listed.len(), 2);
    assert!(text(listed[0]).starts_with("Piyasa gelişim raporu"));
    let related = deck.part("ppt/slides/_rels/slide3.xml.rels");
    assert!(
        related.contains(r#"Target="https://example.org/2?a=1&amp;b=2" TargetMode="External""#)
    );
}

#[test]
fn numbering_goes_on_after_code_and_restarts_for_a_new_list() {
    let deck = Deck::new("## A\n\n1. a\n   1. b\n2. c\n\n   ```\n   x\n   ```\n3. d\n4. e\n\n3) f");
    assert_eq!(
        between(&deck.slides[1], "<a:buAutoNum type=", "/>"),
        [
            r#""arabicPeriod""#,
            r#""arabicPeriod""#,
            r#""arabicPeriod""#,
            r#""arabicPeriod" startAt="3""#,
            r#""arabicPeriod" startAt="3""#,
        ]
    );
    assert!(deck.slides[1].contains("<a:t>3.\t</a:t>"));
    assert_eq!(deck.slides[1].matches(r#"lvl="1""#).count(), 1);
}

#[test]
fn numbers_that_powerpoint_cannot_count_are_text() {
    let deck = Deck::new("0. a\n\n---\n\n123456789. b");
    assert!(deck.text().contains("0. a") && deck.text().contains("123456789. b"));
    assert!(!deck.slides.concat().contains("buAutoNum"));
}

#[test]
fn a_picture_keeps_its_shape_and_alt_text_and_is_stored_once() {
    let deck = Deck::new("## A\n\n![Baraj & göl](file:wide)\n\n## B\n\n![](file:wide)");
    assert!(deck.slides[1].contains(r#"descr="Baraj &amp; göl""#));
    let [_, _, width, height] = areas(&deck.slides[1])[0];
    assert!((width / height - 4.0).abs() < 0.01);
    assert_eq!(
        deck.parts
            .keys()
            .filter(|name| name.contains("/media/"))
            .count(),
        1
    );
}

#[test]
fn nothing_that_xml_forbids_reaches_a_part() {
    let markdown = "## <a:t>\u{C}rac\0\n\n&#11;&#xFFFF; `]]>` \"&\"";
    let deck = Deck::read(write("a\u{B}<b>", markdown, Options::default()).unwrap());
    assert!(deck.text().contains("]]> \"&\""));
    for name in deck.parts.keys() {
        assert!(
            !deck
                .part(name)
                .contains(['\0', '\u{B}', '\u{C}', '\u{FFFF}']),
            "{name}"
        );
    }
}

#[test]
fn next_to_nothing_is_still_a_deck() {
    for markdown in ["---", "#", "-", ">", "```\n```", "| |\n|-|", "- - - a"] {
        let deck = Deck::read(write("", markdown, Options::default()).unwrap());
        assert_eq!(deck.slides.len(), 1, "{markdown}");
    }
}
