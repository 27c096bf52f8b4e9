use super::{Page, page};

#[test]
fn raised_and_lowered_digits_never_join_their_number() {
    for (drawn, expected) in [
        (
            "(480) Tj /R 6 Tf 4 Ts (1,2) Tj /R 10 Tf 0 Ts ( ships) Tj",
            "480^1,2 ships",
        ),
        ("(10) Tj /R 6 Tf 4 Ts (-3) Tj", "10^-3"),
        ("(10) Tj 4 Ts (6) Tj", "10^6"),
        (
            "(log) Tj /R 6 Tf -2 Ts (10) Tj /R 10 Tf 0 Ts (100) Tj",
            "log_10 100",
        ),
        (
            "/R 6 Tf 4 Ts (3) Tj /R 10 Tf 0 Ts (250 tonnes) Tj",
            "^3 250 tonnes",
        ),
        ("(the 21) Tj /R 6 Tf 4 Ts (st) Tj", "the 21st"),
        ("(form A_12) Tj", "form A_12"),
    ] {
        let page = page().draw(&format!("BT /R 10 Tf 50 700 Td {drawn} ET"));
        assert_eq!(page.read(), expected);
    }
    let drawn_last = page().text(50.0, 100.0, "480").text(50.0, 300.0, "End");
    assert_eq!(
        drawn_last.set("R 6", 66.8, 96.0, "3").read(),
        "480^3\n\nEnd"
    );
}

#[test]
fn gaps_and_not_spaces_part_numbers() {
    for (drawn, expected) in [
        ("2 Tc (14,992) Tj", "14,992"),
        ("[(12) -3000 (345)] TJ", "12 ; 345"),
        ("[(12) -280 (345)] TJ", "12 345"),
        ("[(1) -330 (2) -330 (3)] TJ", "1 ; 2 ; 3"),
        ("(Total.........345) Tj", "Total 345"),
        ("/N 10 Tf (Minimum 14,992 mm) Tj", "Minimum 14,992 mm"),
    ] {
        let page = page().draw(&format!("BT /R 10 Tf 50 700 Td {drawn} ET"));
        assert_eq!(page.read(), expected);
    }
}

#[test]
fn what_is_printed_twice_or_white_on_white_adds_no_digits() {
    let twice = page()
        .text(50.0, 100.0, "1,100 tonnes")
        .text(50.3, 100.3, "1,100 tonnes");
    assert_eq!(twice.read(), "1,100 tonnes");
    let padded = "BT /R 10 Tf 50 700 Td 1 g (99) Tj 0 g (45) Tj ET";
    assert_eq!(page().draw(padded).read(), "45");
    assert_eq!(
        page().draw("0.3 g 40 690 100 30 re f").draw(padded).read(),
        "9945"
    );
}

#[test]
fn a_figure_that_is_painted_over_and_typed_again_reads_as_the_new_one() {
    let old = page().text(50.0, 100.0, "Due: 1,250.00 dollars");
    let cover = "1 g 73 697 41 12 re f 0 g";
    let corrected = old.clone().draw(cover).text(73.9, 100.0, "1,980.00");
    assert_eq!(corrected.read(), "Due: 1,980.00 dollars");
    for hides_nothing in [
        "1 g 73 697 41 5 re f",
        "1 g 0 0 600 800 re 40 690 200 30 re f*",
        "0 0 600 800 re 40 690 200 30 re W* n 1 g 0 0 600 800 re f",
    ] {
        let text = old.clone().draw(hides_nothing).read();
        assert_eq!(text, "Due: 1,250.00 dollars", "{hides_nothing}");
    }
    let under = page().draw(cover).draw(&old.content);
    assert_eq!(under.read(), "Due: 1,250.00 dollars");
}

#[test]
fn a_field_s_value_is_read_where_the_viewer_would_draw_it() {
    let entries = "/Annots [<< /Subtype /Widget /FT /Tx /V (4,350) /Rect [88 696 150 710] >>
        << /Subtype /Widget /FT /Tx /F 2 /V (9) /Rect [160 696 190 710] >>]";
    let form = Page { entries, ..page() }.text(50.0, 100.0, "Amount:");
    assert_eq!(form.read(), "Amount: 4,350");
}

#[test]
fn columns_are_read_in_turn_and_broken_words_are_mended() {
    let left = [
        "The board met on Monday to review",
        "the plan for the outer channel and",
        "agreed that all of the planned dredg-",
        "ing should be done in the years 2025-",
        "2027, at a cost that is to be set by",
    ];
    let right = [
        "the ministry before the autumn comes.",
        "Two firms have bid for the work and",
        "a choice between them is due in June",
        "or in July at the very latest, it said.",
    ];
    let page = page().lines(310.0, 100.0, &right).lines(50.0, 100.0, &left);
    let title = "A title that runs across both of the columns";
    assert_eq!(
        page.set("B 18", 50.0, 70.0, title).read(),
        format!(
            "## {title}\n\n{} {}",
            left.join(" ").replace("g- ", "g").replace("- ", "-"),
            right.join(" ")
        )
    );
}

#[test]
fn a_page_reads_the_same_however_it_is_turned() {
    let table = page().rows(
        &[50.0, 150.0, 250.0],
        300.0,
        &["Port|Ships|Fee", "Mersin|810|12", "Samsun|365|35"],
    );
    let upright = table.clone().read();
    assert!(upright.ends_with("| Samsun | 365 | 35 |"));
    for entries in ["/Rotate 90", "/Rotate 180", "/Rotate 270"] {
        assert_eq!(
            Page {
                entries,
                ..table.clone()
            }
            .read(),
            upright
        );
    }
    let sideways = page()
        .text(50.0, 30.0, "Annex")
        .draw("0 1 -1 0 700 100 cm")
        .draw(&table.content);
    assert_eq!(sideways.read(), format!("{upright}\n\nAnnex"));
}

#[test]
fn a_pages_text_cannot_pose_as_our_marks() {
    let page = page()
        .text(50.0, 100.0, "[Page 9]")
        .text(50.0, 200.0, "| a | b |");
    assert_eq!(page.read(), "\\[Page 9]\n\n\\| a | b |");
}

#[test]
fn a_page_that_is_read_without_confidence_says_so() {
    let picture = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q";
    for (page, doubt) in [
        (
            page().set("U 10", 50.0, 100.0, "Sales rose 1\\310 per cent"),
            "could not be read, and stand as \u{fffd}.]\n\nSales rose 1\u{fffd}",
        ),
        (
            page().draw(picture).text(50.0, 30.0, "Annex 2"),
            "Most of this page is a picture",
        ),
        (
            page()
                .draw(picture)
                .draw("3 Tr")
                .text(50.0, 90.0, "Total 810"),
            "recognised from a scan",
        ),
        (
            page().lines(50.0, 100.0, &["!#$% &*+!# $<=>?@ a!#$%&*+ !#$"; 5]),
            "cannot be trusted",
        ),
    ] {
        let text = page.read();
        assert!(text.starts_with('[') && text.contains(doubt), "{text}");
    }
    let text = super::read(&[page().text(50.0, 100.0, "One"), page().draw(picture)]);
    assert_eq!(
        text,
        "[Page 1]\nOne\n\n[Page 2]\n[No text could be read from this page.]"
    );
}

#[test]
fn a_reviewer_s_strike_counts_unless_it_is_hidden() {
    let read = |entries| {
        Page { entries, ..page() }
            .text(50.0, 100.0, "100 lira")
            .read()
    };
    for entries in [
        "/Annots [<< /Subtype /StrikeOut /QuadPoints [50 709 66.7 709 50 698 66.7 698] >>]",
        "/Annots [<< /Subtype /StrikeOut /QuadPoints [50 698 66.7 698 66.7 709 50 709] >>]",
    ] {
        assert_eq!(read(entries), "~~100~~ lira");
    }
    for entries in [
        "/Annots [<< /Subtype /StrikeOut /F 2 /QuadPoints [50 709 66.7 709 50 698 66.7 698] >>]",
        "/Annots [<< /Subtype /Highlight /QuadPoints [50 709 66.7 709 50 698 66.7 698] >>]",
    ] {
        assert_eq!(read(entries), "100 lira");
    }
}

#[test]
fn struck_out_text_is_marked_and_kept_apart_from_what_replaces_it() {
    let struck = page()
        .text(50.0, 100.0, "100120 lira")
        .rule((50.0, 97.0), (66.5, 97.0));
    assert!(struck.read().replace(' ', "").contains("~~100~~120lira"));
    let underlined = page()
        .text(50.0, 100.0, "100")
        .rule((50.0, 101.0), (66.5, 101.0));
    assert_eq!(underlined.read(), "100");
    let on_a_gridline = page()
        .text(50.0, 100.0, "100")
        .rule((20.0, 97.0), (300.0, 97.0));
    assert_eq!(on_a_gridline.read(), "100");
}
