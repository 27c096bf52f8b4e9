//! What `references` finds, and that the parser agrees.

use moratus_markdown::{Request, Source, parse, references};

#[test]
fn citations_are_those_that_the_parser_prints() {
    let sources = [1, 2, 3].map(|number| Source {
        number,
        title: String::new(),
        url: "https://example.org/".to_owned(),
        ..Source::default()
    });
    let cases: [(&str, &[u32]); 8] = [
        ("a[^1], b.[^3][^1]", &[1, 3]),
        ("`[^1]` \\[^2]\n\n```\n[^3]\n```\n\n    [^1]", &[]),
        ("a[^2]\n\n[^2]: Its own copy.", &[2]),
        ("a[^1](https://example.org/)", &[1]),
        ("https://example.org/a.[^1][^2]", &[1, 2]),
        ("<div>a[^3]</div>", &[3]),
        ("|a|\n|-|\n|![b[^2] c](u)|", &[2]),
        ("a[^01] b[^x] c[^99999999999]", &[]),
    ];
    for (markdown, expected) in cases {
        assert_eq!(
            Vec::from_iter(references(markdown).cited),
            expected,
            "{markdown}"
        );
        let request = Request {
            title: "",
            markdown,
            language: "en",
            sources: &sources,
            pictures: &[],
            created: "2026-01-01T00:00:00Z",
        };
        let notes = parse(&request).unwrap().0.notes;
        let printed: Vec<u32> = notes.iter().filter_map(|note| note.source).collect();
        assert_eq!(printed, expected, "{markdown}");
    }
}

#[test]
fn definitions_count_whether_cited_or_not() {
    let found = references("a[^1]\n\n[^1]: b\n\n[^4]: c\n\n[^x]: d");
    assert_eq!(Vec::from_iter(found.defined), [1, 4]);
    assert_eq!(Vec::from_iter(found.cited), [1]);
}

#[test]
fn links_are_what_a_reader_could_follow_or_see() {
    let cases: [(&str, &[&str]); 11] = [
        (
            "[a](https://a.test/x) <https://a.test/x> https://A.test/x.",
            &["https://a.test/x"],
        ),
        ("(www.a.test), b", &["http://www.a.test/"]),
        ("https://a.test/x.[^1]", &["https://a.test/x"]),
        ("[a][r]\n\n[r]: https://a.test/r", &["https://a.test/r"]),
        (
            "[https://a.test](https://b.test)",
            &["https://b.test/", "https://a.test/"],
        ),
        ("a[^n]\n\n[^n]: https://a.test/n", &["https://a.test/n"]),
        (
            "<div><a href=\"https://a.test/h\">b</a></div>",
            &["https://a.test/h"],
        ),
        ("<p>(https://a.test/b_(c)).</p>", &["https://a.test/b_(c)"]),
        ("https\\://a.test/e", &["https://a.test/e"]),
        ("![a](https://a.test/i.png) `https://a.test/c`", &[]),
        ("[a](mailto:b@a.test) [c](/d) awww.e www. https://", &[]),
    ];
    for (markdown, expected) in cases {
        assert_eq!(references(markdown).links, expected, "{markdown}");
    }
}

#[test]
fn markdown_past_the_limits_is_still_read() {
    let deep = 30_000;
    for markdown in [
        ">".repeat(deep) + "x[^1]",
        "*".repeat(deep) + "x[^1]y" + &"*".repeat(deep),
        "x[^1]\n\n    ".to_owned() + &"ğ".repeat(3 << 20),
    ] {
        assert_eq!(Vec::from_iter(references(&markdown).cited), [1]);
    }
}
