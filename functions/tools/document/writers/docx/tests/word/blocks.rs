use moratus_markdown::Request;

use crate::docx::{Docx, docx, request};

#[test]
fn blocks_take_named_styles() {
    let file = docx(
        "# A\n###### F\ntext\n\n> said\n\n- dot\n\n  more\n1. one\n\n```\n a\tb\n\nc\n```\n---",
    );
    let expected = [
        "Heading1: A",
        "Heading6: F",
        "BodyText: text",
        "Quote: said",
        "ListBullet: dot",
        "ListContinue: more",
        "ListNumber: one",
        "Code:  a\tb",
        "Code: ",
        "Code: c",
        "Rule: ",
    ];
    assert_eq!(file.outline(), expected);
}

#[test]
fn the_title_is_printed_once() {
    let outline = |title, markdown| {
        Docx::write(Request {
            title,
            ..request(markdown)
        })
        .outline()
    };
    assert_eq!(
        outline("Işık izi", "# IŞIK İZİ\nx"),
        ["Title: IŞIK İZİ", "BodyText: x"]
    );
    assert_eq!(outline("Özet", "## **Özet**[^3]"), ["Title: Özet{1}"]);
    assert_eq!(
        outline("Özet", "# Giriş"),
        ["Title: Özet", "Heading1: Giriş"]
    );
    assert_eq!(outline("Özet", ""), ["Title: Özet"]);
}

#[test]
fn emphasis_nests() {
    let file = docx("**a *b ~~c~~*** `d`");
    let marks = ["w:b", "w:i", "w:strike"].map(|name| file.body().all(name).len());
    assert_eq!(marks, [3, 2, 1]);
    assert_eq!(file.body().values("w:rStyle"), ["InlineCode"]);
}

#[test]
fn each_ordered_list_restarts_at_its_own_start() {
    let file = docx("1. a\n   1. b\n2. c\n\n   5. d\n\ntext\n\n1. e\n\ntext\n\n998. f");
    assert_eq!(file.body().values("w:ilvl"), ["0", "1", "0", "1", "0", "0"]);
    assert_eq!(
        file.body().values("w:numId"),
        ["8", "9", "8", "10", "11", "12"]
    );
    let numbering = file.word("numbering");
    assert_eq!(
        numbering.each("w:num", "w:numId")[7..],
        ["8", "9", "10", "11", "12"]
    );
    assert_eq!(
        numbering.values("w:startOverride"),
        ["1", "1", "5", "1", "998"]
    );
    assert_eq!(
        numbering.each("w:lvlOverride", "w:ilvl"),
        ["0", "1", "1", "0", "0"]
    );
    assert_eq!(
        file.body().each("w:ind", "w:hanging"),
        ["470"],
        "room for 998."
    );
}

#[test]
fn an_item_keeps_its_marker_whatever_it_opens_with() {
    let file = docx("1.\n2. ```\n   x\n   ```\n3. ## H");
    assert_eq!(
        file.outline(),
        ["ListNumber: ", "ListNumber: ", "Code: x", "Heading2: H"]
    );
    assert_eq!(file.body().values("w:numId").len(), 3);
}

#[test]
fn tasks_show_whether_they_are_done() {
    let file = docx("- [ ] a\n- [x] b\n\n1. [x] c");
    assert_eq!(file.body().values("w:numId"), ["3", "4", "8"]);
    let definitions = file.word("numbering").all("w:abstractNum");
    assert_eq!(definitions[2].values("w:lvlText")[0], "☐");
    assert_eq!(definitions[3].values("w:lvlText")[0], "☑");
    assert_eq!(file.outline()[2], "ListNumber: ☑ c");
}

#[test]
fn only_web_and_mail_addresses_become_links() {
    let file = docx(
        "[a **b**](https://example.org/ç?x=1&y=2) www.example.com me@example.org \
         [c](javascript:alert(1)) [d](file:///tmp/x) [e](../up) [f](http://a..b/) [g](mailto:a@b@c)",
    );
    let links = [
        "https://example.org/%C3%A7?x=1&y=2",
        "http://www.example.com/",
        "mailto:me@example.org",
    ];
    assert_eq!(file.links("document"), links);
    assert_eq!(
        file.body().text(),
        "a b www.example.com me@example.org c d e f g"
    );
    assert_eq!(file.codes(), ["link_removed"; 5]);
}

#[test]
fn an_image_leaves_its_alt_text_and_no_address() {
    let file = docx("![Satış grafiği](https://example.org/a.png)");
    assert_eq!(file.body().text(), "Satış grafiği");
    assert_eq!(file.codes(), ["image_omitted"]);
    let targets = file.parts["word/_rels/document.xml.rels"].each("Relationship", "Target");
    assert!(targets.iter().all(|target| target.ends_with(".xml")));
}

#[test]
fn html_stays_text_apart_from_breaks_and_known_pairs() {
    let file = docx("a<br>b<BR />c <b>d</b>\n\n<div>e<br/>f[^3]<br>\n</div>\n\n<br>");
    let expected = ["BodyText: a\nb\nc d", "BodyText: <div>e\nf{1}\n</div>"];
    assert_eq!(file.outline(), expected);
}

#[test]
fn wrapped_lines_join_but_labelled_lines_do_not() {
    assert_eq!(
        docx("a\n**b** c\n**Tarih:** d").body().text(),
        "a b c\nTarih: d"
    );
}
