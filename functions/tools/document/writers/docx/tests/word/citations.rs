use moratus_markdown::Request;

use crate::docx::{Docx, docx, request, source};

const MARKET: &str = "Otomotiv pazarı raporu. https://example.org/pazar";

#[test]
fn cited_sources_become_footnotes_in_order_of_use() {
    let file = docx("a[^7] b[^3]");
    assert_eq!(file.body().text(), "a{1} b{2}");
    let sales = "Satışlar neden arttı? https://example.com/Türkiye%20EV";
    assert_eq!(file.notes(), [sales, MARKET]);
    let links = [
        "https://example.com/T%C3%BCrkiye%20EV",
        "https://example.org/pazar",
    ];
    assert_eq!(file.links("footnotes"), links);
    assert!(file.warnings.is_empty());
}

#[test]
fn a_source_cited_again_refers_back() {
    let file = docx("a[^3] b[^3]");
    assert_eq!(file.body().text(), "a{1} b1");
    assert_eq!(file.notes(), [MARKET]);
    let bookmark = file.body().each("w:bookmarkStart", "w:name")[0];
    let field = &file.body().all("w:instrText")[0].content;
    assert_eq!(*field, format!(r"NOTEREF {bookmark} \f \h"));
}

#[test]
fn citations_are_found_wherever_a_model_puts_them() {
    for (markdown, expected) in [
        ("a[^3][^7]", "a{1},{2}"),
        ("a [^3] [^7], [^12].", "a{1},{2},{3}."),
        ("a[^3][^3]", "a{1}"),
        ("a[^3] b[^7][^3]", "a{1} b1,{2}"),
        ("**a[^3]**[^7]", "a{1},{2}"),
        ("wow![^3]", "wow!{1}"),
        ("wow![^3][^7]\n\n[^3]: x\n[^7]: y", "wow!{1},{2}"),
        ("a[^3](2024)", "a{1}(2024)"),
        ("a[^3](https://example.org/pazar)", "a{1}"),
        (
            "https://example.org/a.[^3][^7]",
            "https://example.org/a.{1},{2}",
        ),
        ("[a[^3]](https://example.org)", "a{1}"),
        ("| a[^3] |\n|-|\n| b[^7] |", "a{1}b{2}"),
        ("`[^3]` \\[^3] [^a-z] [^]", "[^3] [^3] [^a-z] [^]"),
        ("```\n[^3]\n```", "[^3]"),
    ] {
        let file = docx(markdown);
        assert_eq!(file.body().text(), expected, "{markdown}");
        assert_eq!(
            file.notes().len(),
            expected.matches('{').count(),
            "{markdown}"
        );
        assert!(file.warnings.is_empty(), "{markdown}");
    }
}

#[test]
fn a_models_own_source_list_is_dropped_with_its_heading() {
    let file = docx("a[^3]\n\n---\n## Kaynaklar\n[^3]: https://invented.example\n[^7]: x");
    assert_eq!(file.outline(), ["BodyText: a{1}"]);
    assert_eq!(file.notes(), [MARKET]);
    assert!(file.warnings.is_empty());
}

#[test]
fn other_definitions_are_ordinary_footnotes() {
    let file = docx("a[^Not] b[^4]\n\n[^not]: An aside.\n[^4]: Another.\n[^spare]: Unused");
    assert_eq!(file.body().text(), "a{1} b{2}");
    assert_eq!(file.notes(), ["An aside.", "Another."]);
    assert_eq!(file.codes(), ["unused_footnote"]);
}

#[test]
fn a_note_can_cite_without_nesting_or_repeating() {
    let file = docx("a[^x] b[^y] c[^7]\n\n[^x]: d[^7] e[^3]\n[^y]: f[^3] g[^y]");
    assert_eq!(file.notes()[..2], [&format!("d3 e ({MARKET})"), "f1 g2"]);
    assert_eq!(file.notes().len(), 3);
    assert!(file.warnings.is_empty());
}

#[test]
fn an_unknown_number_stays_text_and_warns_once() {
    let file = docx("a[^99] b[^99]");
    assert_eq!(file.body().text(), "a[^99] b[^99]");
    assert_eq!(file.codes(), ["unknown_source"]);
    assert!(file.warnings[0].message.contains("[^99]"));
}

#[test]
fn a_source_is_text_and_never_markup() {
    let sources = &[
        source(1, "**a** <w:b/>\n[^2]", "javascript:x"),
        source(2, "", "https://example.org/"),
    ];
    let file = Docx::write(Request {
        sources,
        ..request("a[^1] b[^2]")
    });
    assert_eq!(
        file.notes(),
        ["**a** <w:b/> [^2]. javascript:x", "https://example.org/"]
    );
    assert_eq!(file.links("footnotes"), ["https://example.org/"]);
}
