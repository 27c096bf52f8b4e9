use super::*;

fn page_with(needle: &str) -> String {
    let filler =
        "Bu bölüm genel değerlendirmeler içerir ve başka bir şey söylemez.\n\n".repeat(400);
    format!("{filler}## Ek\n\n{filler}{needle}\n\n{filler}")
}

#[test]
fn stretches_join_up_to_the_whole_and_never_part_a_character() {
    let whole = "ğ😀a".repeat(25_000);
    let (mut joined, mut next) = (String::new(), Some(0));
    while let Some(offset) = next {
        let part = of(&whole, None, offset);
        joined.push_str(&part.text);
        next = part.next_offset;
    }
    assert!(joined == whole);
    assert_eq!(of(&whole, None, 1_000_000).text, "");
}

#[test]
fn focus_folds_turkish_case_and_suffixes() {
    let needle = "IĞDIR ilindeki İSTASYONLARIN ve araçların sayısı 42 oldu.";
    let whole = page_with(needle);
    for focus in ["ığdır", "Igdir", "istasyon", "İstasyonu", "araç"] {
        let text = of(&whole, Some(focus), 0).text;
        assert!(
            text.contains(needle) && text.contains("## Ek") && text.len() < 2000,
            "{focus}: {text}"
        );
        let offset = text["[Passage at offset ".len()..text.find(']').unwrap()]
            .parse()
            .unwrap();
        assert!(first_chars(&of(&whole, None, offset).text, 1000).contains(needle));
    }
}

#[test]
fn a_row_deep_in_a_table_comes_with_its_header() {
    let rows: String = (0..2000).map(|n| format!("| model{n} | {n} |\n")).collect();
    let text = of(
        &format!("| Model | Fiyat |\n|---|---|\n{rows}"),
        Some("model1500"),
        0,
    )
    .text;
    assert!(text.contains("| Model | Fiyat |\n") && text.contains("| model1500 | 1500 |"));
}

#[test]
fn with_no_match_the_page_starts_from_its_top() {
    let part = of(&page_with(""), Some("zeplin"), 0);
    assert!(part.text.starts_with("Bu bölüm") && part.next_offset.is_some());
}

const HEADER: &str = "| İl | Satış | Satış |\n| --- | --- | --- |\n| | **2024** | **2025** |\n";
const NOTE: &str = "[This text is damaged.]";
const PAGE_NOTE: &str = "[This page's columns may be mixed.]";

fn row(number: usize) -> String {
    format!("| şehir{number} | 2,236,457 | {number} |\n")
}

fn report() -> String {
    let rows = String::from_iter((0..3000).map(row));
    format!(
        "{NOTE}\n\n[Page 1]\n{PAGE_NOTE}\n\n## Satışlar\n\n{HEADER}{rows}\n[Page 2]\n\n{}",
        page_with("zeplin")
    )
}

#[test]
fn each_stretch_of_a_table_has_its_notes_its_header_and_whole_rows() {
    let whole = report();
    let (mut joined, mut next, mut in_table) = (String::new(), Some(0), 0);
    while let Some(offset) = next {
        let part = of(&whole, None, offset);
        let has_rows = part.text.contains("şehir");
        assert!(part.text.starts_with(NOTE) && part.text.chars().count() <= STRETCH_CHARS);
        assert_eq!(part.text.contains(&format!("{HEADER}| şehir")), has_rows);
        assert_eq!(part.text.contains(PAGE_NOTE), has_rows);
        assert!(part.text.ends_with('\n'));
        in_table += usize::from(has_rows);
        joined.extend(part.text.chars().skip(part.repeated_chars));
        next = part.next_offset;
    }
    assert!(joined == whole && in_table == 4);
}

#[test]
fn an_offset_inside_a_row_or_a_number_shows_all_of_it() {
    let whole = format!("{HEADER}{}{}\nIt was 2,236,457 in all.", row(1), row(2));
    let offset_of = |text| whole[..whole.rfind(text).unwrap()].chars().count();
    for inside in 0..row(2).chars().count() {
        let part = of(&whole, None, offset_of("| şehir2") + inside);
        assert!(part.text.starts_with(&format!("{HEADER}{}", row(2))));
    }
    assert!(of(&whole, None, offset_of("2025")).text == whole);
    let part = of(&whole, None, offset_of("236,457"));
    assert_eq!((&*part.text, part.repeated_chars), ("2,236,457 in all.", 2));
}

#[test]
fn a_passage_has_its_page_its_notes_and_the_whole_header() {
    let text = of(&report(), Some("1500"), 0).text;
    let context = format!("]\n{NOTE}\n[Page 1]\n{PAGE_NOTE}\n## Satışlar\n{HEADER}| şehir");
    assert!(
        text.contains(&context) && text.contains(row(1500).trim()),
        "{text}"
    );
    let text = of(&report(), Some("zeplin"), 0).text;
    assert!(text.contains("[Page 2]") && !text.contains(PAGE_NOTE) && !text.contains('|'));
}

#[test]
fn a_row_that_is_longer_than_a_passage_is_not_cut() {
    let wide = |name| format!("| item{name} |{}", " 2,236,457 |".repeat(300));
    let rows = Vec::from_iter((0..20).map(wide)).join("\n");
    let text = of(&format!("{HEADER}{rows}"), Some("item7"), 0).text;
    assert!(text.ends_with(&format!("{HEADER}{}", wide(7))));
}

#[test]
fn one_long_line_is_not_cut_inside_a_number() {
    let whole = "total 2,236,457 and ".repeat(4000);
    let mut next = Some(0);
    while let Some(offset) = next {
        let part = of(&whole, None, offset);
        assert!(
            part.text
                .split(' ')
                .all(|word| ["total", "2,236,457", "and", ""].contains(&word))
        );
        assert_eq!(part.repeated_chars, 0);
        next = part.next_offset;
    }
}
