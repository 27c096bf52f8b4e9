//! What a reader finds in the file.

use moratus_markdown::{Picture, PictureFormat};
use moratus_writer_common::Options;

use crate::read::{Pdf, SENTENCE, within, write};

/// One grey pixel.
const PNG: &[u8] = &[
    137, 80, 78, 71, 13, 10, 26, 10, 0, 0, 0, 13, 73, 72, 68, 82, 0, 0, 0, 1, 0, 0, 0, 1, 8, 0, 0,
    0, 0, 58, 126, 155, 85, 0, 0, 0, 10, 73, 68, 65, 84, 120, 156, 99, 104, 0, 0, 0, 130, 0, 129,
    119, 205, 114, 182, 0, 0, 0, 0, 73, 69, 78, 68, 174, 66, 96, 130,
];

#[test]
fn text_comes_back_as_written_and_is_never_run() {
    let text = r#"İığş "office" it's -- fifty... #panic() $ x $ @ref // = 1/2"#;
    let pdf = Pdf::of(text);
    assert_eq!(pdf.count(text), 1, "{:?}", pdf.pages);
    assert_eq!(pdf.warnings, []);
}

#[test]
fn every_kind_of_block_is_printed() {
    let pdf = Pdf::of(
        "## Baş\n\n7. yedi\n8. sekiz\n   - alt\n\n- [x] bitti\n\n> söz\n\n---\n\n```\nlet x;\n```\n\n**a** ~~b~~ `c`",
    );
    for text in [
        "Pazar raporu",
        "Baş",
        "7. yedi",
        "8. sekiz",
        "alt",
        "☑ bitti",
        "söz",
        "let x;",
        "a b c",
    ] {
        assert_eq!(pdf.count(text), 1, "{text} in {:?}", pdf.pages);
    }
}

#[test]
fn the_file_has_properties_links_and_tags_and_is_always_the_same() {
    let markdown = "[bağ](https://example.org/a)";
    let pdf = Pdf::of(markdown);
    for part in [
        "(Pazar raporu)",
        "(tr-TR)",
        "D:20260102030405",
        "(https://example.org/a)",
        "/StructTreeRoot",
        "/FontFile2",
    ] {
        assert!(pdf.raw.contains(part), "{part}");
    }
    assert!(pdf.raw == Pdf::of(markdown).raw);
}

#[test]
fn a_note_is_printed_once_and_adjacent_marks_are_parted() {
    let pdf = Pdf::of("## Baş[^1]\n\nBir[^1][^2] iki[^2]");
    assert_eq!(
        [pdf.count("Kaynak1"), pdf.count("Kaynak2"), pdf.count("1,2")],
        [1, 1, 1],
        "{:?}",
        pdf.pages
    );
    // The bookmark, in UTF-16.
    assert!(pdf.raw.contains("<FEFF00420061015F>"));
}

#[test]
fn a_long_table_repeats_its_header_and_pages_are_numbered() {
    let pdf = Pdf::of(&format!("|Marka|Adet|\n|-|-|\n{}", "|Togg|5|\n".repeat(50)));
    assert_eq!(
        [
            pdf.pages.len(),
            pdf.count("Marka"),
            pdf.count("Togg"),
            pdf.count("2 / 2")
        ],
        [2, 2, 50, 1]
    );
}

#[test]
fn only_a_long_document_with_room_has_contents() {
    let long: String = (0..5)
        .map(|n| format!("## Bölüm{n}\n\n{}\n\n", SENTENCE.repeat(45)))
        .collect();
    let pdf = Pdf::of(&long);
    assert_eq!([pdf.count("İçindekiler"), pdf.count("Bölüm4")], [1, 2]);
    assert_eq!(within(&long, 5).unwrap().count("İçindekiler"), 0);
    assert_eq!(Pdf::of("## a\n## b\n## c\n## d").count("İçindekiler"), 0);
}

#[test]
fn a_missing_character_is_named_even_in_a_chart() {
    let chart = r#"{"type":"bar","title":"Satış","labels":["ก"],"series":[{"values":[3]}]}"#;
    let pdf = Pdf::of(&format!("क 中 한 ✅ → ✓\n\n```chart\n{chart}\n```"));
    assert_eq!(pdf.count("Satış"), 1);
    let [warning] = &pdf.warnings[..] else {
        panic!("{:?}", pdf.warnings)
    };
    assert_eq!(warning.code, "missing_glyph");
    assert!(
        warning.message.contains("has क (U+0915), ก (U+0E01), so"),
        "{warning:?}"
    );
}

#[test]
fn a_damaged_picture_gives_way_to_its_description() {
    let pictures = [("good", PNG), ("bad", &PNG[..40])].map(|(id, bytes)| Picture {
        id: id.to_owned(),
        format: PictureFormat::Png,
        width: 1,
        height: 1,
        bytes: bytes.into(),
    });
    let pdf = Pdf::read(
        write(
            "![Kedi](file:good)\n\n![Tavuk](file:bad)",
            &pictures,
            Options::default(),
        )
        .unwrap(),
    );
    assert!(pdf.raw.contains("(Kedi)") && pdf.raw.contains("/Image"));
    assert_eq!(pdf.count("Tavuk"), 1);
    assert_eq!(
        pdf.warnings
            .iter()
            .map(|warning| warning.code)
            .collect::<Vec<_>>(),
        ["image_omitted"]
    );
}
