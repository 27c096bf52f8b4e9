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

fn slide(shapes: &str, chart: &str) -> Vec<String> {
    let file = package(
        "<presentation><sldIdLst><sldId id='1' r:id='a.xml'/></sldIdLst><sldSz cx='900' cy='500'/></presentation>",
        &[(
            "slide",
            "a.xml",
            &format!("<sld><spTree>{shapes}</spTree></sld>"),
        )],
        &[
            ("_rels/a.xml.rels", &relations(&[("chart", "chart.xml")])),
            ("chart.xml", chart),
        ],
    );
    lines(file).split_off(1)
}

#[test]
fn a_figure_is_read_with_its_label_and_what_is_not_shown_is_not_read() {
    let text_box = |(x, y, text)| {
        format!(
            "<sp><spPr><xfrm><off x='{x}' y='{y}'/><ext cx='100' cy='40'/></xfrm></spPr><txBody><p><r><t>{text}</t></r></p></txBody></sp>"
        )
    };
    let cards = [
        (0, 0, "Revenue"),
        (200, 45, "$9m"),
        (200, 0, "Profit"),
        (0, 45, "$48m"),
        (950, 0, "$40m"),
    ];
    let hidden =
        "<sp><nvSpPr><cNvPr hidden='1'/></nvSpPr><txBody><p><r><t>$7m</t></r></p></txBody></sp>";
    let read = slide(&(cards.map(text_box).concat() + hidden), "");
    assert_eq!(read, ["Revenue: $48m", "Profit: $9m"]);
    let table = [
        (110, 0, "FY23"),
        (220, 0, "FY24"),
        (0, 40, "Revenue"),
        (110, 40, "48"),
        (220, 40, "52"),
    ];
    assert_eq!(
        slide(&table.map(text_box).concat(), ""),
        table.map(|it| it.2)
    );
    // A figure that stands as near to one label as to another gets neither.
    let column = [
        (0, 0, "Revenue"),
        (0, 45, "$48m"),
        (0, 90, "Profit"),
        (0, 135, "$9m"),
    ];
    assert_eq!(
        slide(&column.map(text_box).concat(), ""),
        column.map(|it| it.2)
    );
}

#[test]
fn a_slide_s_signs_are_those_of_their_font() {
    let runs = "<r><rPr><sym typeface='Symbol'/></rPr><t>&#xF02D;5 </t></r><r><rPr><latin typeface='Symbol'/></rPr><t>m</t></r><r><t>g</t></r>";
    assert_eq!(
        slide(&format!("<sp><txBody><p>{runs}</p></txBody></sp>"), ""),
        ["−5 μg"]
    );
}

#[test]
fn a_chart_keeps_its_outer_categories_and_says_when_it_shortens_its_numbers() {
    let frame = "<graphicFrame><graphicData><chart r:id='chart.xml'/></graphicData></graphicFrame>";
    let levels = CHART.replace("<strCache>", "<lvl>").replace(
        "</strCache>",
        "</lvl><lvl><pt idx='0'><v>2024</v></pt><pt idx='2'><v>Total</v></pt></lvl>",
    );
    assert_eq!(
        slide(frame, &levels)[3..],
        ["| 2024 / May | |", "| 2024 / June | 18.5% |", "| Total | |"]
    );
    for axis in ["<dispUnits/>", "<numFmt formatCode='#,##0,'/>"] {
        let scaled = CHART.replace("</plotArea>", &format!("<valAx>{axis}</valAx></plotArea>"));
        assert!(
            slide(frame, &scaled)[0].contains("Here they are whole"),
            "{axis}"
        );
    }
}
