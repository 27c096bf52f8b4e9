use encoding_rs::{SHIFT_JIS, WINDOWS_1254};

use super::download as parse;

const TURKISH: &str =
    "Iğdır ve İzmir'de şarj ağı büyüdü; çoğu sürücü artık yolda kalmadığını söylüyor.";

#[test]
fn text_is_decoded_as_a_browser_would() {
    let page = |head: &str, text: &str| {
        format!("<html><head>{head}</head><body><p>{text}</p></body></html>")
    };
    let legacy = |head: &str| WINDOWS_1254.encode(&page(head, TURKISH)).0.into_owned();
    let late = format!(
        "<style>{}</style><meta charset=iso-8859-9>",
        " ".repeat(5000)
    );
    let utf16 = format!("\u{feff}{}", page("", TURKISH))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for (content_type, body) in [
        ("text/html; charset=windows-1254", legacy("")),
        (
            "TEXT/HTML;Charset=\"ISO-8859-9\"",
            legacy("<meta charset=utf-8>"),
        ),
        ("text/html", legacy("<meta charset='windows-1254'>")),
        (
            "text/html",
            legacy("<META HTTP-EQUIV='Content-Type' CONTENT='text/html; charset=windows-1254'>"),
        ),
        ("text/html; charset=nonsense", legacy(&late)),
        ("text/html", legacy("")),
        (
            "text/html; charset=windows-1254",
            format!("\u{feff}{}", page("", TURKISH)).into(),
        ),
        ("text/html", utf16),
        ("", page("", TURKISH).into()),
    ] {
        assert_eq!(
            parse(content_type, &body).unwrap().text.trim(),
            TURKISH,
            "{content_type}"
        );
    }
    let japanese = page("<meta charset=shift_jis>", "電気自動車");
    assert_eq!(
        parse("text/html", &SHIFT_JIS.encode(&japanese).0)
            .unwrap()
            .text
            .trim(),
        "電気自動車"
    );
}

#[test]
fn bytes_that_are_not_in_the_declared_charset_are_called_damaged() {
    let legacy = WINDOWS_1254.encode(TURKISH).0;
    let utf8 = format!("<meta charset=windows-1252><p>{TURKISH}");
    for (content_type, body, read) in [
        ("text/html; charset=utf-8", &*legacy, "I\u{fffd}d\u{fffd}r"),
        ("text/plain; charset=utf-8", &legacy, "I\u{fffd}d\u{fffd}r"),
        ("text/html", utf8.as_bytes(), "IÄŸdÄ±r"),
    ] {
        let text = parse(content_type, body).unwrap().text;
        assert!(
            text.starts_with("[This text is damaged") && text.contains(read),
            "{text}"
        );
    }
}

#[test]
fn sound_text_gets_no_note() {
    let json = "{\"a\": \"ğ\u{fffd}\"}";
    assert_eq!(
        parse("application/json", json.as_bytes()).unwrap().text,
        json
    );
    let page = b"<script>'\xff'</script><p>Back at noon.";
    assert_eq!(
        parse("text/html; charset=utf-8", page).unwrap().text,
        "Back at noon."
    );
    let xml = b"<?xml version='1.0' encoding='iso-8859-9'?><a>\xf0</a>";
    assert!(
        parse("application/xml", xml)
            .unwrap()
            .text
            .ends_with("<a>ğ</a>")
    );
}
