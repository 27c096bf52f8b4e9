use moratus_core::file_name::file_name;

#[test]
fn file_names_suit_every_file_system() {
    for (title, expected) in [
        ("EV pazarı özeti", "EV pazarı özeti.docx"),
        ("2024/25: \"ışık\"\n🚗?", "2024-25 'ışık' 🚗.docx"),
        ("../../a\\b\0.", "a-b.docx"),
        ("a\u{202E}fdp", "a fdp.docx"),
        ("Rapor.DOCX", "Rapor.docx"),
        ("con", "_con.docx"),
        (" .. ", "untitled.docx"),
        ("", "untitled.docx"),
    ] {
        assert_eq!(file_name(title, "docx"), expected);
    }
    let long = file_name(&format!("a{}", "ğ".repeat(500)), "docx");
    assert_eq!(long, format!("a{}.docx", "ğ".repeat(99)));
}
