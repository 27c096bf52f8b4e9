use moratus_markdown::{Request, parse};

use crate::docx::{Docx, docx, request, source, write};

fn refusal(markdown: &str) -> String {
    parse(&request(markdown))
        .map(|_| ())
        .unwrap_err()
        .to_string()
}

#[test]
fn no_forbidden_character_reaches_any_part() {
    let bad = "a\0\x01\x0B\x1B\u{FFFE}\u{FFFF}b";
    let file = Docx::write(Request {
        title: bad,
        language: bad,
        sources: &[source(1, bad, &format!("https://example.org/{bad}"))],
        ..request(&format!(
            "{bad}[^1] x\x0Crac\n\n&#12;&#xFFFF;[l](https://example.org/&#1;x)\n\n    {bad}"
        ))
    });
    let outline = file.outline();
    assert_eq!(outline[..2], ["Title: a b", "BodyText: a b{1} x rac"]);
    assert_eq!(outline[3], "Code: a b");
    assert_eq!(file.codes(), ["control_characters", "invalid_language"]);
}

#[test]
fn deep_nesting_is_refused_without_overflowing_the_stack() {
    let deep = 30_000;
    for markdown in [
        ">".repeat(33) + "x",
        ">".repeat(deep) + "x",
        "- ".repeat(deep) + "x",
        "*".repeat(deep) + "x" + &"*".repeat(deep),
        "![".repeat(deep) + "x" + &"](u)".repeat(deep),
        "[^a]: ".repeat(deep) + "x",
    ] {
        assert!(refusal(&markdown).contains("more than 32 levels"));
    }
}

#[test]
fn the_deepest_list_allowed_stays_within_words_levels_and_the_page() {
    let file = docx(&("- ".repeat(32) + "x"));
    assert_eq!(file.body().values("w:ilvl").last(), Some(&"8"));
    assert_eq!(file.body().each("w:ind", "w:left").last(), Some(&"4320"));
}

#[test]
fn oversized_input_is_refused_with_its_limit() {
    let table = |columns| format!("{}|\n{}|\n", "|a".repeat(columns), "|-".repeat(columns));
    assert!(refusal(&table(64)).contains("63 columns"));
    assert!(refusal(&(table(63) + &"|x\n".repeat(3200))).contains("200000 cells"));
    assert!(refusal(&"a".repeat((4 << 20) + 1)).contains("4194304 bytes"));
}

#[test]
fn warnings_are_bounded() {
    let markdown: String = (100..400).map(|number| format!("a[^{number}] ")).collect();
    assert_eq!(docx(&markdown).codes(), ["unknown_source"; 10]);
}

#[test]
fn the_file_grows_with_the_length_and_not_its_square() {
    let pieces: [fn(usize) -> String; 5] = [
        |_| "a[^3][^7] ".to_owned(),
        |n| format!("# {n}\n"),
        |n| format!("[a](https://example.org/{n}) "),
        |n| format!("a[^n{n}]\n\n[^n{n}]: b\n\n"),
        |_| "1. a\n\n|b|\n|-|\n\n".to_owned(),
    ];
    for piece in pieces {
        let size = |count: usize| {
            let markdown: String = (0..count).map(piece).collect();
            write(request(&markdown), None).unwrap().bytes.len()
        };
        assert!(size(4000) < 20 * size(200), "{}", piece(0));
    }
}
