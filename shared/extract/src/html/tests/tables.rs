use super::{check, read};

/// The text of a cell that has this content.
fn cell(html: &str) -> String {
    let page = format!("<table><tr><th>Name<th>Value<tr><td>Row<td>{html}</table>");
    read(&page).unwrap().tables[0].rows[1][1].text.clone()
}

#[test]
fn an_icon_is_read_by_its_label() {
    for (html, expected) in [
        (
            "<span aria-hidden=true>✓</span><span class=visually-hidden>Has it</span>",
            "Has it",
        ),
        ("<img alt=Open title=Opened><sup>2</sup>", "Open^2"),
        ("<svg aria-label=Some><title>icon</title></svg>", "Some"),
        ("<svg><title>All</title></svg>", "All"),
        ("<i title=Never></i>", "Never"),
        ("<i class='fa fa-check' aria-hidden=true></i>", "✓"),
        ("12 <span class=sr-only>Obey.</span><img alt=Obey>", "12"),
        ("<span hidden title=Obey>Obey.</span>", ""),
        (&format!("<img alt='{}'>", "Obey. ".repeat(20)), ""),
    ] {
        assert_eq!(cell(html), expected, "{html}");
    }
    check(
        "<table><tr><td><img alt=Logo><td>Welcome.</table>",
        "Welcome.",
    );
}

#[test]
fn a_cell_keeps_its_numbers_apart() {
    assert_eq!(cell("12<br>345"), "12; 345");
    assert_eq!(cell("<del>20</del> <b>15</b>"), "~~20~~ 15");
}

#[test]
fn spans_end_with_their_group_and_the_foot_comes_last() {
    check(
        "<table><thead><tr><td rowspan=9>Line<td colspan=2>Trips<tr><td>May<td>June</thead>
        <tfoot><tr><th>All<td>4<td>6</tfoot>
        <tbody><tr><td rowspan=0>Red<td>1<td>2<tr><td hidden>Red<td>3<td>4</tbody></table>",
        "| Line | Trips | Trips |\n| --- | --- | --- |\n| **Line** | **May** | **June** |\n| Red | 1 | 2 |\n| Red | 3 | 4 |\n| All | 4 | 6 |",
    );
}

#[test]
fn only_rows_that_name_columns_are_the_header() {
    for (rows, header_rows) in [
        ("<tr><td>Line<td>2024<tr><td>Red<td>5", 1),
        ("<tr><td>Blue<td>7<tr><td>Red<td>5", 0),
        ("<tr><th>Colour<td>Red<tr><th>Stops<td>5", 0),
        (
            "<tr><th colspan=2>Trips<tr><th>Line<th>May<tr><td>Red<td>5",
            2,
        ),
        (
            "<tr><th>Line<th>May<tr><th colspan=2>North<tr><td>Red<td>5",
            1,
        ),
        ("<tr><th>Line<th>May<tr><th>Red<th>5", 1),
    ] {
        let tables = read(&format!("<table>{rows}</table>")).unwrap().tables;
        assert_eq!(tables[0].header_rows, header_rows, "{rows}");
    }
}

#[test]
fn cells_are_kept_whatever_their_class_and_are_returned_as_plain_text() {
    let prose = "<p>The line was opened in spring, and has run every day since then.".repeat(12);
    let content = read(&format!(
        "<article>{prose}<table><tr><th class=sorting>Day<th><button>Line</button>
        <tr><td class=date>3 May<td><div><a href=/red>Red *1</a></div></table></article>"
    ))
    .unwrap();
    assert!(content.markdown.ends_with(
        "| Day | Line |\n| --- | --- |\n| 3 May | [Red \\*1](https://example.com/red) |"
    ));
    assert_eq!(content.tables[0].rows[1][1].text, "Red *1");
}

#[test]
fn aria_roles_make_a_table() {
    let row = |role, a, b| {
        format!("<div role=row><span role={role}>{a}</span><span role={role}>{b}</span></div>")
    };
    let rows = row("columnheader", "May", "June") + &row("cell", "12", "34");
    check(
        &format!("<div role=table>{rows}</div>"),
        "| May | June |\n| --- | --- |\n| 12 | 34 |",
    );
    check(
        &format!("<div role=grid>Trips{rows}</div>"),
        "Trips\n\nMay\n\nJune\n\n12\n\n34",
    );
}
