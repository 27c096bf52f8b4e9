use crate::{CHART, CHART_LINES, lines, package, relations};

#[test]
fn slides_come_in_their_order_with_charts_notes_and_comments() {
    let shape = |kind: &str, text: &str| {
        format!("<sp><nvSpPr><nvPr><ph type='{kind}'/></nvPr></nvSpPr><txBody>{text}</txBody></sp>")
    };
    let item = "<p><pPr><buAutoNum type='arabicPeriod' startAt='7'/></pPr><r><t>10</t></r><r><rPr baseline='30000'/><t>6</t></r></p>";
    let shapes = shape("body", &item.repeat(2)) + &shape("title", "<p><r><t>Ports</t></r></p>");
    let first = format!("<sld show='0'><spTree>{shapes}</spTree></sld>");
    let second = "<sld><spTree><graphicFrame><graphicData><chart r:id='chart.xml'/></graphicData></graphicFrame></spTree></sld>";
    let notes = format!(
        "<notes>{}</notes>",
        shape("body", "<p><r><t>Speak up</t></r></p>")
    );
    let file = package(
        "<presentation><sldIdLst><sldId id='1' r:id='b.xml'/><sldId id='2' r:id='a.xml'/></sldIdLst></presentation>",
        &[("slide", "a.xml", second), ("slide", "b.xml", &first)],
        &[
            ("_rels/a.xml.rels", &relations(&[("chart", "chart.xml")])),
            (
                "_rels/b.xml.rels",
                &relations(&[("notesSlide", "notes.xml"), ("comments", "said.xml")]),
            ),
            ("chart.xml", CHART),
            ("notes.xml", &notes),
            ("said.xml", "<cmLst><cm><text>Too long</text></cm></cmLst>"),
        ],
    );
    let before = [
        "## Slide 1 (hidden): Ports",
        "7. 10^6",
        "8. 10^6",
        "Speaker notes: Speak up",
        "Comment: Too long",
        "## Slide 2",
    ];
    assert_eq!(lines(file), [&before[..], &CHART_LINES].concat());
}
