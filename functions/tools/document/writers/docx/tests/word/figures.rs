use moratus_markdown::{Picture, PictureFormat, Request};

use crate::docx::{Docx, docx, request};

pub const CHART: &str = r#"```chart
{"type": "bar", "title": "Satış & pay", "labels": [2023, 2024, 2025],
 "series": [{"name": "Adet", "values": [65604, null, 1234]}]}
```

"#;

fn with_picture(markdown: &str, width: u32, height: u32) -> Docx {
    let (id, format, bytes) = (
        "p1".to_owned(),
        PictureFormat::Png,
        b"pixels".as_slice().into(),
    );
    let pictures = &[Picture {
        id,
        format,
        width,
        height,
        bytes,
    }];
    Docx::write(Request {
        pictures,
        ..request(markdown)
    })
}

#[test]
fn a_chart_is_native_and_has_its_own_workbook() {
    let file = docx(&CHART.repeat(2));
    assert_eq!(file.outline(), ["Figure: ", "Figure: "]);
    assert_eq!(file.body().all("c:chart").len(), 2);
    assert_eq!(file.word("charts/chart2").all("c:barChart").len(), 1);
    assert!(file.binaries.contains_key("word/embeddings/chart2.xlsx"));
}

#[test]
fn a_chart_is_described_by_its_values() {
    let described = "Satış & pay. Adet. 2023: 65.604; 2025: 1.234";
    assert_eq!(docx(CHART).body().each("wp:docPr", "descr"), [described]);
}

#[test]
fn a_picture_is_stored_once_wherever_it_is_placed() {
    let file = with_picture(
        "![Kırmızı \"araç\"](file:p1)\n\n![b](file:p1)\n\nc[^n]\n\n[^n]: ![d](file:p1)",
        9,
        9,
    );
    assert_eq!(
        file.body().each("wp:docPr", "descr"),
        ["Kırmızı \"araç\"", "b"]
    );
    assert_eq!(file.binaries.values().collect::<Vec<_>>(), [b"pixels"]);
    let mut ids = file.body().each("wp:docPr", "id");
    ids.extend(file.word("footnotes").each("wp:docPr", "id"));
    assert!(ids.is_sorted_by(|a, b| a < b), "{ids:?}");
}

#[test]
fn a_picture_shrinks_to_fit_and_keeps_its_shape() {
    for (pixels, twips) in [
        ((96, 48), [1440, 720]),
        ((4000, 2000), [9298, 4649]),
        ((1000, 4000), [1500, 6000]),
        ((60_000, 1), [9298, 1]),
    ] {
        let file = with_picture("![a](file:p1)", pixels.0, pixels.1);
        let extent = file.body().all("wp:extent")[0];
        assert_eq!(
            [extent.get("cx"), extent.get("cy")],
            twips.map(|twips| (twips * 635).to_string())
        );
    }
}
