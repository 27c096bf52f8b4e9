use crate::{CHART, CHART_LINES, lines, package, parse};

pub fn docx(body: &str, related: &[(&str, &str, &str)]) -> Vec<u8> {
    package(
        &format!("<w:document><w:body>{body}</w:body></w:document>"),
        related,
        &[],
    )
}

fn run(text: &str) -> String {
    format!("<r><t>{text}</t></r>")
}

fn paragraph(text: &str) -> String {
    format!("<p>{}</p>", run(text))
}

#[test]
fn a_file_is_read_whatever_type_the_server_claims() {
    let file = docx(&paragraph("Tea &amp; &#351;eker"), &[]);
    for claimed in [
        "text/html",
        "text/plain",
        "image/png",
        "application/pdf",
        "text/csv",
        "",
    ] {
        assert_eq!(
            parse(claimed, &file).unwrap().text,
            "Tea & şeker",
            "{claimed}"
        );
    }
}

#[test]
fn tracked_changes_are_accepted() {
    let body = "<p><pPr><rPr><del/></rPr></pPr><r><t>It costs </t></r></p>
        <p><del><r><delText>100</delText></r></del><ins><r><t>250</t></r></ins>
        <moveFrom><r><t>7</t></r></moveFrom><r><rPr><vanish/></rPr><t>8</t></r></p>";
    assert_eq!(lines(docx(body, &[])), ["It costs 250"]);
}

#[test]
fn digits_never_run_together() {
    let script =
        |kind, text| format!("<r><rPr><vertAlign val='{kind}script'/></rPr><t>{text}</t></r>");
    let body = [
        run("10") + &script("super", "6") + &run(" t of CO") + &script("sub", "2"),
        script("super", "5") + &run("2,236,457") + &script("super", "a b"),
        "<oMath><f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f></oMath>".to_owned(),
        run("3") + "<r><noBreakHyphen/><t>5</t><sym font='Symbol' char='F0B1'/><t>1</t></r>",
    ];
    assert_eq!(
        lines(docx(&body.map(|it| format!("<p>{it}</p>")).concat(), &[])),
        ["10^6 t of CO_2", "^(5)2,236,457^(a b)", "(1/2)", "3-5±1"]
    );
}

#[test]
fn text_is_what_its_font_and_its_paragraph_s_style_make_of_it() {
    let styles = "<styles><style styleId='a'><rPr><vanish/></rPr></style><style styleId='b'><rPr><strike/></rPr></style></styles>";
    let sign = |code| format!("<r><rPr><rFonts ascii='Symbol'/></rPr><t>{code}</t></r>");
    let body = [
        run("50 ")
            + &sign("m")
            + &run("g, ")
            + &sign("&#xF02D;")
            + &run("3.5, ")
            + &sign("³")
            + &run("65"),
        format!("<pPr><pStyle val='a'/></pPr>{}", run("900")),
        format!("<pPr><pStyle val='b'/></pPr>{}", run("800")),
        run("1,250") + "<r><rPr><position val='4'/><sz val='12'/></rPr><t>1</t></r>",
        run("1,25") + "<r><rPr><position val='2'/><sz val='16'/></rPr><t>0</t></r>",
    ];
    let body = body.map(|it| format!("<p>{it}</p>")).concat();
    assert_eq!(
        lines(docx(&body, &[("styles", "styles.xml", styles)])),
        ["50 μg, −3.5, ≥65", "~~800~~", "1,250^1", "1,250"]
    );
}

#[test]
fn headings_and_lists_have_the_numbers_that_word_shows() {
    let styles = "<styles><style styleId='a'><name val='heading 2'/><pPr><numPr><numId val='1'/></numPr></pPr></style></styles>";
    let numbering = "<numbering><abstractNum abstractNumId='0'>
        <lvl ilvl='0'><start val='3'/><lvlText val='%1.'/></lvl>
        <lvl ilvl='1'><start val='1'/><numFmt val='lowerRoman'/><lvlText val='%1.%2'/></lvl></abstractNum>
        <num numId='1'><abstractNumId val='0'/></num>
        <num numId='2'><abstractNumId val='0'/><lvlOverride ilvl='0'><startOverride val='19'/></lvlOverride></num></numbering>";
    let item = |id, level| {
        format!(
            "<p><pPr><numPr><ilvl val='{level}'/><numId val='{id}'/></numPr></pPr>{}</p>",
            run("x")
        )
    };
    let heading = format!("<p><pPr><pStyle val='a'/></pPr>{}</p>", run("Aim"));
    let body = [
        heading,
        item(1, 1),
        item(1, 1),
        paragraph("So"),
        item(1, 0),
        item(2, 0),
        item(2, 0),
    ];
    assert_eq!(
        lines(docx(
            &body.concat(),
            &[
                ("styles", "s.xml", styles),
                ("numbering", "n.xml", numbering)
            ]
        )),
        [
            "## 3. Aim",
            "   - 3.i x",
            "   - 3.ii x",
            "So",
            "4. x",
            "19. x",
            "20. x"
        ]
    );
}

#[test]
fn what_stands_beside_the_text_is_read_once() {
    let text_box = format!("<txbxContent>{}</txbxContent>", paragraph("Boxed"));
    let body = format!(
        "<p><hyperlink r:id='https://a.example/'>{}</hyperlink><r><footnoteReference id='2'/><commentReference id='0'/>
        <AlternateContent><Choice>{text_box}</Choice><Fallback>{text_box}</Fallback></AlternateContent>
        <graphicData><chart r:id='chart.xml'/></graphicData></r></p>",
        run("12")
    );
    let notes = format!(
        "<footnotes><footnote id='2'>{}</footnote></footnotes>",
        paragraph("Revised")
    );
    let comments = format!(
        "<comments><comment id='0' author='Ada'>{}</comment></comments>",
        paragraph("Sure?")
    );
    let header = format!("<hdr>{}</hdr>", paragraph("Draft"));
    let file = docx(
        &body,
        &[
            ("hyperlink", "https://a.example/", ""),
            ("footnotes", "f.xml", &notes),
            ("comments", "c.xml", &comments),
            ("chart", "chart.xml", CHART),
            ("header", "h1.xml", &header),
            ("header", "h2.xml", &header),
        ],
    );
    let before = ["[12](https://a.example/)[note 1][comment 1]", "Boxed"];
    let after = [
        "Header: Draft",
        "[note 1] Revised",
        "[comment 1] by Ada: Sure?",
    ];
    assert_eq!(lines(file), [&before[..], &CHART_LINES, &after].concat());
}

#[test]
fn a_table_keeps_its_merges_its_values_and_the_tables_within_it() {
    let cell =
        |properties: &str, content: &str| format!("<tc><tcPr>{properties}</tcPr>{content}</tc>");
    let plain = |text| cell("", &paragraph(text));
    let table = |rows: &[String]| format!("<tbl><tr>{}</tr></tbl>", rows.join("</tr><tr>"));
    let body = table(&[
        cell("<vMerge val='restart'/>", &paragraph("Port"))
            + &cell("<gridSpan val='2'/>", &paragraph("Tonnes")),
        cell("<vMerge/>", "") + &plain("In") + &plain("Out"),
        plain("Mersin") + &plain("1.234,5") + &cell("", &(paragraph("12") + &paragraph("345"))),
        "<trPr><del/></trPr>".to_owned() + &plain("Gone"),
        plain("Samsun") + &plain("2.000") + &cell("", &table(&[plain("a") + &plain("b")])),
    ]);
    let mut document = parse("", docx(&body, &[])).unwrap();
    assert_eq!(
        document.text,
        "| Port | Tonnes | Tonnes |\n| --- | --- | --- |\n| **Port** | **In** | **Out** |
| Mersin | 1.234,5 | 12; 345 |\n| Samsun | 2.000 | [inner table 1] |\n
[inner table 1]\n\n| | |\n| --- | --- |\n| a | b |"
    );
    document.load_tables();
    let table = &document.described[0];
    assert_eq!(
        (&*table.columns[1].name, &table.first_rows[1][1]),
        ("Tonnes In", &2000.into())
    );
}
