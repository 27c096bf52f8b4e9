use moratus_core::output::Source;
use serde_json::{Value, json};

use super::*;

fn document(markdown: &str) -> DocumentSource {
    let call = json!({"title": "Eski özet", "markdown": markdown, "max_pages": 1});
    DocumentSource::new(&serde_json::from_value(call).unwrap(), "tr")
}

fn change(mut arguments: Value) -> EditDocument {
    arguments["file_id"] = "f".into();
    serde_json::from_value(arguments).unwrap()
}

fn edit(markdown: &str, arguments: Value) -> Result<DocumentSource, Problem> {
    edited(document(markdown), &change(arguments))
}

#[test]
fn edits_apply_in_order() {
    let edits = json!([{"find": "ağ", "replace": "şarj ağı"}, {"find": "şarj ", "replace": ""}]);
    assert_eq!(
        edit("Bir ağ var.", json!({"edits": edits}))
            .unwrap()
            .markdown,
        "Bir ağı var."
    );
}

#[test]
fn every_edit_that_is_missing_or_ambiguous_is_named() {
    let edits = ["aa", "b", "c"].map(|find| json!({"find": find, "replace": "x"}));
    let problem = edit("aaa b", json!({"edits": edits})).unwrap_err();
    assert_eq!(problem.code, Code::EditAmbiguous);
    assert_eq!(
        Vec::from_iter(problem.details.iter().map(|detail| &detail.path)),
        ["/edits/0/find", "/edits/2/find"]
    );
}

#[test]
fn a_section_runs_to_the_next_heading_of_its_level_and_not_to_one_in_code() {
    let markdown =
        "# A\n\n## 2. **Riskler** ##\n\nx\n\n```\n## y\n```\n\n### Kur\n\nz\n\nSon\n---\n\nw";
    for (section, replace, expected) in [
        ("RİSKLER", "", "# A\n\nSon\n---\n\nw"),
        (
            "## 2. Riskler",
            "## Yeni\nv",
            "# A\n\n## Yeni\nv\n\nSon\n---\n\nw",
        ),
        ("A", "b", "b\n\n"),
    ] {
        let edits = json!([{"section": section, "replace": replace}]);
        assert_eq!(
            edit(markdown, json!({"edits": edits})).unwrap().markdown,
            expected
        );
    }
    let refused = |markdown| {
        edit(
            markdown,
            json!({"edits": [{"section": "y", "replace": ""}]}),
        )
        .unwrap_err()
    };
    assert_eq!(refused("## y\n\n## Y").code, Code::EditAmbiguous);
    assert!(refused(markdown).details[0].message.contains("Kur"));
}

#[test]
fn all_replaces_every_match_once_and_cannot_make_the_text_grow_without_end() {
    let change =
        json!({"edits": [{"find": "Togg", "replace": "Togg A.Ş.", "all": true}], "append": "Son"});
    assert_eq!(
        edit("Togg, Togg\n", change).unwrap().markdown,
        "Togg A.Ş., Togg A.Ş.\n\nSon"
    );
    let edits = vec![json!({"find": "a", "replace": "a".repeat(1000), "all": true}); 9];
    assert_eq!(
        edit("a", json!({"edits": edits})).unwrap_err().code,
        Code::TooLarge
    );
}

#[test]
fn a_new_title_replaces_the_heading_that_repeated_the_old_one() {
    for (markdown, expected) in [
        ("\n# ESKİ ÖZET\nMetin", "Metin"),
        ("# Giriş\nMetin", "# Giriş\nMetin"),
    ] {
        assert_eq!(
            edit(markdown, json!({"title": "Yeni"})).unwrap().markdown,
            expected
        );
    }
}

#[test]
fn a_page_limit_survives_only_a_change_to_another_paged_format() {
    for (format, expected) in [("pdf", Some(1)), ("pptx", None)] {
        assert_eq!(
            edit("a", json!({"format": format})).unwrap().max_pages,
            expected
        );
    }
}

#[test]
fn a_new_title_replaces_a_heading_that_cites_or_is_underlined() {
    for markdown in ["# Eski özet[^1]\nMetin", "Eski özet\n===\nMetin"] {
        let retitled = edit(markdown, json!({"title": "Yeni"})).unwrap();
        assert_eq!(retitled.markdown, "Metin");
    }
}

#[test]
fn a_section_is_found_by_its_words_and_after_inline_code() {
    let markdown = "```a``` b\n\n## Satış[^3]\n\nx\n\n## C#\n\ny";
    let change = |section| json!({"edits": [{"section": section, "replace": ""}]});
    assert_eq!(
        edit(markdown, change("Satış")).unwrap().markdown,
        "```a``` b\n\n## C#\n\ny"
    );
    let refused = edit(markdown, change("Kur")).unwrap_err();
    assert!(refused.details[0].message.ends_with("; C#"));
}

#[test]
fn an_edit_does_not_undo_the_mending_of_escaped_lines_or_of_a_fence() {
    for (markdown, find, replace, append) in [
        (
            r"# A\n\nx\n\n# B\n\ny",
            r"x\n\n# B",
            r"z\n\n# B",
            r"# C\n\nW",
        ),
        (
            "```markdown\n# A\n\nx\n\n# B\n\ny\n```",
            "x",
            "z",
            "```markdown\n# C\n\nW\n```",
        ),
    ] {
        let change = json!({"edits": [{"find": find, "replace": replace}], "append": append});
        let edited = edit(markdown, change).unwrap().markdown;
        assert_eq!(edited.trim_end(), "# A\n\nz\n\n# B\n\ny\n\n# C\n\nW");
    }
}

#[test]
fn a_cover_is_removed_by_three_empty_lines_alone() {
    for (cover, stays) in [
        (json!(null), true),
        (json!({}), true),
        (json!({"date": ""}), true),
        (json!({"subtitle": "", "author": "", "date": ""}), false),
    ] {
        let covered = edit("a", json!({"cover": {"date": "2026"}})).unwrap();
        let edited = edited(covered, &change(json!({"cover": cover}))).unwrap();
        assert_eq!(edited.cover.is_some(), stays, "{cover}");
    }
}

fn page(number: u32, url: &str) -> Source {
    Source {
        source: number,
        url: url.into(),
        ..Source::default()
    }
}

fn citing(markdown: &str) -> DocumentSource {
    DocumentSource {
        sources: vec![page(1, "x"), page(2, "y")],
        ..document(markdown)
    }
}

#[test]
fn bare_citations_outlive_an_edit_that_cites_with_a_caret() {
    for (append, expected) in [
        ("Kur arttı [2].", "Satış arttı [1].\n\nKur arttı [2]."),
        ("Kur arttı.[^2]", "Satış arttı [^1].\n\nKur arttı.[^2]"),
    ] {
        let edited = edited(
            citing("Satış arttı [1]."),
            &change(json!({"append": append})),
        );
        assert_eq!(edited.unwrap().markdown, expected);
    }
}

#[test]
fn a_source_makes_way_for_the_one_that_this_chat_gives_its_number() {
    let document = citing("A[^1] `[^1]` B[^1, 2] C【1】\n\n~~~\n[^1]\n~~~\n\n[^4]: Not");
    let change =
        change(json!({"edits": [{"find": "A[^1]", "replace": "Z[^1]"}], "append": "D[^1][^2]"}));
    assert_eq!(
        Vec::from_iter(Brought::by(&change, &document).cited),
        [1, 2]
    );
    let edited = edited_beside(document, change, &[page(1, "z"), page(2, "y")], 3).unwrap();
    assert_eq!(
        edited.markdown,
        "Z[^5] `[^1]` B[^5][^2] C[^5]\n\n~~~\n[^1]\n~~~\n\n[^4]: Not\n\nD[^1][^2]"
    );
    assert_eq!(edited.sources, [page(5, "x"), page(2, "y")]);
}

#[test]
fn a_reworded_section_keeps_its_source_and_a_later_edit_finds_an_earlier_one_s_text() {
    let edits = json!([
        {"section": "A", "replace": "# A\n\nReworded[^1]"},
        {"find": "End", "replace": "New[^1]"},
        {"find": "New[^1]", "replace": "Newer[^1]"},
    ]);
    let document = citing("# A\n\nOld[^1]\n\n# B\n\nEnd");
    let edited = edited_beside(
        document,
        change(json!({"edits": edits})),
        &[page(1, "z")],
        1,
    );
    assert_eq!(
        edited.unwrap().markdown,
        "# A\n\nReworded[^3]\n\n# B\n\nNewer[^1]"
    );
}

#[test]
fn an_appended_sample_of_markdown_stays_code() {
    let sample = "```markdown\n# A\n```";
    let edited = edit("Text", json!({"append": sample})).unwrap();
    assert_eq!(edited.markdown, format!("Text\n\n{sample}"));
}
