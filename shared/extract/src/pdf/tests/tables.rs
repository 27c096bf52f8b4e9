use super::{Page, file, page, read};

const COLUMNS: [f64; 3] = [55.0, 205.0, 305.0];
const WALLS: [f64; 4] = [50.0, 200.0, 300.0, 400.0];

/// Each row with its cells parted by `|`, the header's included.
fn rows(text: &str) -> Vec<String> {
    let rows = text
        .lines()
        .filter(|line| line.starts_with('|') && !line.contains("---"));
    let cells =
        |row: &str| Vec::from_iter(row[1..row.len() - 1].split('|').map(str::trim)).join("|");
    rows.map(cells).collect()
}

fn with_header(page: Page, header: &str) -> Page {
    page.row("B 10", &COLUMNS, 100.0, header)
}

#[test]
fn a_table_reads_the_same_with_any_rules_or_none() {
    let body = [
        "Mersin|1,120|",
        "Samsun||310",
        "Izmir|91|1 275",
        "Bandirma|0|77",
    ];
    let bare = with_header(page(), "Port|Imports|Exports").rows(&COLUMNS, 114.0, &body);
    let level = |ys: &[f64]| {
        ys.iter()
            .fold(bare.clone(), |page, y| page.rule((50.0, *y), (400.0, *y)))
    };
    let shaded = page()
        .draw("0.9 g 50 682 350 14 re 50 654 350 14 re f 0 g")
        .draw(&bare.content);
    for page in [
        bare.clone()
            .grid(&WALLS, &[90.0, 104.0, 118.0, 132.0, 146.0, 160.0]),
        bare.clone().grid(&WALLS, &[90.0, 104.0, 160.0]),
        bare.clone().grid(&WALLS, &[90.0, 104.0]),
        level(&[90.0, 104.0, 160.0]),
        level(&[104.0, 146.0]),
        shaded,
        bare.clone(),
    ] {
        let text = page
            .text(50.0, 200.0, "The figures are provisional.")
            .read();
        assert_eq!(
            rows(&text),
            [&["Port|Imports|Exports"], &body[..]].concat(),
            "{text}"
        );
        assert!(text.ends_with("|\n\nThe figures are provisional."));
    }
}

#[test]
fn a_number_at_the_right_of_its_column_belongs_to_the_heading_at_its_left() {
    let body = [
        "North|350|12|44",
        "South|120|15|31",
        "East|275|11|60",
        "West|410|18|25",
    ];
    for header in ["Region|Units|Price|Stock", "|Units|Price|Stock"] {
        let text = page()
            .row("R 10", &[50.0, 130.0, 210.0, 290.0], 100.0, header)
            .rows(&[50.0, 190.0, 275.0, 355.0], 114.0, &body)
            .read();
        assert_eq!(rows(&text), [&[header], &body[..]].concat(), "{text}");
    }
}

#[test]
fn cells_keep_their_values() {
    let page = with_header(page(), "Il|Nufus|Pay").rows(
        &COLUMNS,
        114.0,
        &["Van|2.213.964|1,5", "Kars|209.738|0,25"],
    );
    let mut document =
        crate::pdf::read(&file(&[page]), std::time::Duration::from_secs(600), false).unwrap();
    document.load_tables();
    assert_eq!(
        serde_json::json!(document.described[0].first_rows[1]),
        serde_json::json!(["Kars", 209_738, 0.25])
    );
}

#[test]
fn cells_that_letter_spacing_parts_stay_apart() {
    let row = |y: u32, name: &str, digits: &str| {
        format!("BT /R 10 Tf 50 {y} Td ({name}) Tj 100 0 Td 40 Tc ({digits}) Tj 0 Tc (,457) Tj ET")
    };
    let page = page()
        .draw(&row(700, "Mersin", "52"))
        .draw(&row(686, "Samsun", "03"))
        .draw(&row(672, "Izmir", "19"));
    let text = page.read();
    assert!(rows(&text)[1].starts_with("Mersin|5|2"), "{text}");
}

#[test]
fn a_heading_over_several_columns_is_given_to_each() {
    let columns = [55.0, 205.0, 255.0, 305.0, 355.0];
    let body = [
        "Port|In|Out|In|Out",
        "Mersin|120|310|125|330",
        "Samsun|450|770|455|780",
    ];
    let centred = page()
        .text(227.0, 86.0, "2023")
        .text(327.0, 86.0, "2024")
        .rows(&columns, 100.0, &body);
    let underlined = page()
        .text(205.0, 86.0, "2023")
        .text(305.0, 86.0, "2024")
        .rows(&columns, 100.0, &body);
    let underlined = underlined
        .rule((203.0, 90.0), (280.0, 90.0))
        .rule((303.0, 90.0), (380.0, 90.0));
    for page in [centred, underlined] {
        assert_eq!(
            rows(&page.read()),
            [
                "Port|2023|2023|2024|2024",
                "**Port**|**In**|**Out**|**In**|**Out**",
                body[1],
                body[2]
            ]
        );
    }
}

#[test]
fn a_merged_cell_stands_in_each_of_its_rows() {
    let page = with_header(page(), "Port|Cargo|Fee")
        .rows(&COLUMNS, 114.0, &["|Grain|", "|Steel|", "Samsun|Coal|35"])
        .row("R 10", &COLUMNS, 121.0, "Mersin||12")
        .grid(&WALLS, &[90.0, 104.0, 132.0, 146.0])
        .rule((200.0, 118.0), (300.0, 118.0));
    assert_eq!(
        rows(&page.read())[1..],
        ["Mersin|Grain|12", "Mersin|Steel|12", "Samsun|Coal|35"]
    );
}

#[test]
fn a_wrapped_label_stays_with_its_figures_and_a_heading_does_not() {
    let body = [
        "Assets||",
        "Cash held in banks and||",
        "in transit|120|310",
        "Loans to members of|45|77",
        "the board||",
        "Total|165|387",
    ];
    let page = with_header(page(), "Item|2023|2024").rows(&COLUMNS, 114.0, &body);
    assert_eq!(
        rows(&page.read())[1..],
        [
            "Assets||",
            "Cash held in banks and in transit|120|310",
            "Loans to members of the board|45|77",
            "Total|165|387"
        ]
    );
}

#[test]
fn rows_without_figures_stay_apart() {
    let body = ["Exports|120|310", "of which grain|-|n/a", "Imports|45|77"];
    let page = with_header(page(), "Item|2023|2024").rows(&COLUMNS, 114.0, &body);
    assert_eq!(rows(&page.read())[1..], body);
    let body = [
        "Mersin|Grain|Open",
        "Samsun|Coal|Closed",
        "Izmir|Steel|Open",
        "All|Mixed|Open",
    ];
    let page = with_header(super::page(), "Port|Cargo|State").rows(&COLUMNS, 114.0, &body);
    assert_eq!(
        rows(&page.grid(&WALLS, &[90.0, 104.0, 146.0, 160.0]).read())[1..],
        body
    );
}

#[test]
fn a_heading_set_on_end_is_in_its_column() {
    let page = page()
        .grid(&WALLS, &[40.0, 104.0, 118.0, 132.0])
        .rows(&COLUMNS, 100.0, &["Port", "Mersin|120|310", "Samsun|45|77"])
        .draw("BT /R 10 Tf 0 1 -1 0 250 700 Tm (Imports) Tj 0 1 -1 0 350 700 Tm (Exports) Tj ET");
    assert_eq!(
        rows(&page.read()),
        ["Port|Imports|Exports", "Mersin|120|310", "Samsun|45|77"]
    );
}

#[test]
fn a_header_is_carried_to_the_pages_that_go_on_with_its_table() {
    let first = with_header(page(), "Port|Imports|Exports").rows(
        &COLUMNS,
        114.0,
        &["Mersin|120|310", "Samsun|45|77"],
    );
    let more = page().rows(
        &COLUMNS,
        100.0,
        &["Izmir|91|275", "Trabzon|12|19", "Hopa|3|8"],
    );
    let last = page().rows(&COLUMNS, 100.0, &["Sinop|5|6"]);
    let other = with_header(page(), "Ferry|Seats|Cars").rows(
        &COLUMNS,
        114.0,
        &["Ada|400|60", "Deniz|250|0"],
    );
    let text = read(&[first, more, last, other]);
    let starts = Vec::from_iter(
        text.split("[Page")
            .skip(1)
            .map(|page| rows(page)[..2].join(" / ")),
    );
    assert_eq!(
        starts,
        [
            "Port|Imports|Exports / Mersin|120|310",
            "Port|Imports|Exports / Izmir|91|275",
            "Port|Imports|Exports / Sinop|5|6",
            "Ferry|Seats|Cars / Ada|400|60"
        ]
    );
}

#[test]
fn two_grids_with_a_heading_between_them_are_two_tables() {
    let page = page()
        .grid(&WALLS, &[90.0, 104.0, 118.0])
        .rows(&COLUMNS, 100.0, &["Port|In|Out", "Mersin|120|310", "Fees"])
        .grid(&[50.0, 250.0, 400.0], &[132.0, 146.0, 160.0])
        .rows(&[55.0, 255.0], 142.0, &["Cargo|Fee", "Grain|12"]);
    assert_eq!(
        rows(&page.read()),
        ["Port|In|Out", "Mersin|120|310", "Cargo|Fee", "Grain|12"]
    );
}

#[test]
fn lists_and_charts_are_not_tables() {
    let list = page().rows(
        &[50.0, 80.0],
        100.0,
        &[
            "1.|Dredge the channel",
            "2.|Mend the crane",
            "3.|Paint the lighthouse",
            "4.|Open",
        ],
    );
    assert_eq!(
        list.read(),
        "1. Dredge the channel\n2. Mend the crane\n3. Paint the lighthouse\n4. Open"
    );
    let axes = page().rows(
        &[50.0, 400.0],
        100.0,
        &["40|4.0", "30|3.0", "20|2.0", "10|1.0"],
    );
    assert_eq!(
        rows(&axes.draw("70 660 m 200 700 l 390 670 l S").read()),
        [""; 0]
    );
}
