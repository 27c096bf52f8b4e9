use crate::deck::{Deck, SAMPLE, between, unzip};

#[test]
fn charts_are_native_and_each_has_its_workbook() {
    let deck = Deck::new(SAMPLE);
    for (number, kind) in (1..).zip(["<c:barChart>", "<c:lineChart>", "<c:pieChart>"]) {
        let chart = deck.part(&format!("ppt/charts/chart{number}.xml"));
        assert!(chart.contains(kind));
        assert_eq!(chart.contains("<c:legend>"), kind != "<c:lineChart>");
        let related = deck.part(&format!("ppt/charts/_rels/chart{number}.xml.rels"));
        assert_eq!(
            between(related, " Id=\"", "\""),
            between(chart, "externalData r:id=\"", "\"")
        );
        let workbook = &deck.parts[&format!("ppt/{}", between(related, "Target=\"../", "\"")[0])];
        assert!(unzip(workbook).contains_key("xl/worksheets/sheet1.xml"));
    }
}

#[test]
fn a_gap_stays_empty_and_a_label_is_never_a_formula() {
    let chart = r#"{"type":"line","labels":["=1+1","007","c"],"series":[{"name":"<n>","values":[1.5,null,-2]}]}"#;
    let deck = Deck::new(&format!("```chart\n{chart}\n```"));
    let chart = deck.part("ppt/charts/chart1.xml");
    assert_eq!(
        between(chart, "<c:v>", "</c:v>"),
        ["&lt;n&gt;", "=1+1", "007", "c", "1.5", "-2"]
    );
    assert!(chart.contains(r#"<c:pt idx="2"><c:v>-2<"#));
    assert_eq!(
        between(chart, "<c:f>Sheet1!", "<"),
        ["$B$1", "$A$2:$A$4", "$B$2:$B$4"]
    );
    let workbook = unzip(&deck.parts["ppt/embeddings/chart1.xlsx"]);
    let sheet = str::from_utf8(&workbook["xl/worksheets/sheet1.xml"]).unwrap();
    assert_eq!(
        between(sheet, "<c r=\"", "\""),
        ["B1", "A2", "B2", "A3", "A4", "B4"]
    );
    assert_eq!(sheet.matches(r#"t="s""#).count(), 4);
}
