use moratus_markdown::Request;

use crate::docx::{Docx, docx, prose, request, write};

/// Each section takes about a page.
fn report(sections: usize) -> String {
    let section = |n| {
        format!(
            "## Bölüm **{n}**[^3]\n### Alt {n}\n#### Ayrıntı\n{}",
            prose(12)
        )
    };
    (1..=sections).map(section).collect()
}

fn entries(file: &Docx) -> Vec<String> {
    let lines = file.outline().into_iter();
    lines.filter(|line| line.starts_with("TOC")).collect()
}

#[test]
fn a_long_document_lists_its_two_highest_levels_with_their_pages() {
    let file = docx(&report(6));
    let entries = entries(&file);
    assert_eq!(
        entries[..3],
        [
            "TOCHeading: İçindekiler",
            "TOC2: Bölüm 1\t1",
            "TOC3: Alt 1\t1"
        ]
    );
    assert_eq!(
        entries[11..],
        ["TOC2: Bölüm 6\t6", "TOC3: Alt 6\t6", "TOC2: Kaynaklar\t7"]
    );
    assert_eq!(
        file.body().all("w:instrText")[0].content,
        r#"TOC \o "2-3" \h \z"#
    );
    assert_eq!(file.word("settings").all("w:updateFields").len(), 1);
}

#[test]
fn every_entry_links_to_its_heading_and_every_field_ends() {
    let file = docx(&report(6));
    let mut bookmarks = file.body().each("w:bookmarkStart", "w:name");
    bookmarks.retain(|name| name.starts_with("_Toc"));
    assert_eq!(bookmarks.len(), 13);
    assert_eq!(
        file.body().all("w:sdt")[0].each("w:hyperlink", "w:anchor"),
        bookmarks
    );
    let marks = file.body().each("w:fldChar", "w:fldCharType");
    let count = |kind| marks.iter().filter(|mark| **mark == kind).count();
    assert_eq!(count("begin"), count("end"));
}

#[test]
fn many_sections_are_listed_without_their_parts() {
    let file = Docx::write(Request {
        language: "en",
        ..request(&report(22))
    });
    let entries = entries(&file);
    assert_eq!(
        (entries[0].as_str(), entries.len()),
        ("TOCHeading: Contents", 24)
    );
}

#[test]
fn a_long_list_has_a_page_to_itself() {
    assert!(docx(&report(9)).body().all("w:pageBreakBefore").is_empty());
    let file = docx(&report(10));
    assert_eq!(file.body().all("w:pageBreakBefore").len(), 1);
    assert_eq!(entries(&file)[1], "TOC2: Bölüm 1\t2");
}

#[test]
fn there_are_none_for_few_pages_few_headings_or_a_low_limit() {
    assert!(entries(&docx(&report(3))).is_empty());
    assert!(entries(&docx(&format!("# A\n{}", prose(100)))).is_empty());
    let limited = |limit| Docx::read(write(request(&report(6)), Some(limit)).unwrap());
    assert!(entries(&limited(7)).is_empty());
    assert!(!entries(&limited(8)).is_empty());
}
