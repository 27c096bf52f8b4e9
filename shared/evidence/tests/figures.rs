use std::collections::BTreeMap;

use moratus_evidence::check_figures;
use moratus_markdown::{Request, Source, Warning};

/// `text` is source 3. Source 7 holds only 777, and nothing was seen of source 12.
fn warnings(markdown: &str, text: &str) -> Vec<Warning> {
    let texts = BTreeMap::from([(3, text.to_owned()), (7, "777".to_owned())]);
    let sources = [3, 7, 12].map(|number| Source {
        number,
        title: "Kaynak".into(),
        url: format!("https://example.org/{number}"),
        inputs: None,
    });
    let request = Request {
        title: "",
        markdown,
        language: "tr-TR",
        sources: &sources,
        pictures: &[],
        created: "2026-01-01T00:00:00Z",
    };
    check_figures(&request, &texts)
}

fn flagged(markdown: &str, text: &str) -> Vec<String> {
    let figure = |warning: &Warning| warning.message.split('"').nth(1).unwrap().to_owned();
    warnings(markdown, text).iter().map(figure).collect()
}

/// Each case is a source, the claims that it bears out, and those that it does not.
fn check(cases: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for &(source, sound, unsound) in cases {
        for (claims, expected) in [(sound, 0), (unsound, 1)] {
            for claim in claims {
                let found = flagged(&format!("Veri: {claim} oldu.[^3]"), source);
                if found.len() != expected {
                    wrong.push(format!("{claim:?} against {source:?}: {found:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn one_number_has_many_spellings() {
    check(&[
        (
            "105.315",
            &[
                "105,315",
                "105 315",
                "105\u{A0}315",
                "105\u{2009}315",
                "105315",
                "105 bin 315",
            ],
            &["105.351", "105", "1.053.150"],
        ),
        (
            "yüzde 18",
            &["%18", "18%", "18 percent", "%18'i", "18,0"],
            &["%19", "%1,8"],
        ),
        ("1.234,5", &["1,234.5", "1 234,5"], &["1,234.6", "12,345"]),
        (
            "1,2 milyon",
            &["1.2 million", "1.200.000", "1,2 milyondan", "$1.2m"],
            &["1.2 billion", "12 milyon"],
        ),
        ("$3bn", &["3 milyar", "3,000 million"], &["3 milyon"]),
        (
            "**2** milyon 300 bin",
            &["2.3 million", "2,300,000"],
            &["2 milyon 400 bin"],
        ),
        (
            "3-5 million",
            &["3 milyon ila 5 milyon", "3–5 milyon"],
            &["4-5 milyon"],
        ),
        ("5", &["5"], &["5,000"]),
        (
            "| Sales (million) |\n|-|\n| 4.2 |",
            &["4,2 milyon"],
            &["4,2 milyar"],
        ),
        (
            "twenty-five cars, third on two million",
            &["25", "3. sırada", "2 milyon"],
            &["20", "10"],
        ),
        (
            "on iki şehirde yüzde beş, bir buçuk milyon",
            &["12", "%5", "1,5 milyon"],
            &["100"],
        ),
    ]);
}

#[test]
fn honest_rounding_passes() {
    check(&[
        (
            "105,315",
            &[
                "105 bin",
                "about 105,000",
                "105.300",
                "100 binden fazla",
                "0.1 million",
            ],
            &["106 bin", "104,000", "105.400"],
        ),
        (
            "10.66%",
            &["%10,7", "11%", "over 10%", "%10'un üzerinde"],
            &["%10,6", "10%", "12%"],
        ),
        ("19", &["about 20", "20'ye yakın"], &["20"]),
        ("620", &["yaklaşık 600"], &["1,000", "about 1,000"]),
        ("in 2019", &["2019'da"], &["2020", "about 2,000"]),
    ]);
}

#[test]
fn dates_times_and_names_are_not_amounts() {
    check(&[
        (
            "March 12, 2024",
            &["12.03.2024", "2024-03-12", "12 Mart 2024'te"],
            &["13.03.2024", "2024-04-12"],
        ),
        ("2024-03-12T10:00", &["12 Mart 2024"], &["12 Mart 2025"]),
        ("at 2:30 p.m.", &["14:30", "14.30'da"], &["14:45"]),
        ("2023-24", &["2023–2024"], &["2023-25"]),
        (
            "Togg T10X",
            &[
                "T10F",
                "COVID-19",
                "`42`",
                "Tablo 42",
                "[42]",
                "[a](https://a.test/42) https://a.test/43",
            ],
            &["10"],
        ),
        (
            "[a](/b/41) https://a.test/42 c[43] d[^44] [45](/e)",
            &["45"],
            &["41", "42", "43", "44"],
        ),
        ("4. Togg", &["4. sırada", "4th"], &["4 araç"]),
    ]);
}

#[test]
fn a_citation_covers_its_sentence_or_its_part_of_a_table() {
    let table = "|a|b|\n|-|-|\n|41|42|\n";
    let cases: [(&str, &[&str]); 13] = [
        (
            "A 41 x. B 42 x.[^3] C 43 x. D 44 x[^3]. E 45 x.",
            &["42", "44"],
        ),
        ("A 41 x, Dr. B ve 2. Ordu[^3] 42 x.", &["41", "2", "42"]),
        ("A 777 x[^3], 50 x.[^7]", &[]),
        ("A 41 x.[^3][^12] B 42 x.[^n]\n\n[^n]: C", &[]),
        ("## 4. Pazar[^3]\n\n9. A 41 x[^3]\n10. B 42 x", &["41"]),
        ("|a|b|\n|-|-|\n|41|x[^3]|\n|42|x|", &["41"]),
        ("|a|b[^3]|\n|-|-|\n|41|42|", &["42"]),
        ("|a[^3]|b|\n|-|-|\n|1|41|\n|2|42|", &["41", "42"]),
        ("|a|b (bin)[^3]|\n|-|-|\n|x|0,05|", &[]),
        (&format!("Satışlar:[^3]\n\n{table}"), &["41", "42"]),
        (&format!("Tablo 1. Satışlar.[^3]\n\n{table}"), &["41", "42"]),
        (&format!("{table}\nKaynak: ODMD[^3]"), &["41", "42"]),
        (&format!("Arttı.[^3]\n\n{table}\nAzaldı.[^3]"), &[]),
    ];
    for (markdown, expected) in cases {
        assert_eq!(flagged(markdown, "50"), expected, "{markdown}");
    }
}

#[test]
fn a_warning_names_the_figure_its_sources_and_its_sentence() {
    let message = "The figure \"%19\" was not found in sources 3, 7, cited for \"Pay %19, yine %19 \
        oldu.\". Correct it, cite a source that gives it, or give it as a calculation in a sentence \
        with no citation.";
    let expected = Warning {
        code: "unsupported_figure",
        message: message.to_owned(),
    };
    assert_eq!(
        warnings("Arttı. Pay %19, yine %19 oldu.[^3][^7]", "%18"),
        [expected]
    );
}

#[test]
fn warnings_are_bounded_and_count_the_rest() {
    let markdown: String = (100..150).map(|n| format!("A {n} x.[^3] ")).collect();
    let found = warnings(&markdown, "");
    assert_eq!(found.len(), 21);
    assert!(found[20].message.starts_with("30 more"));
}

#[test]
fn any_text_bears_itself_out() {
    let pieces = [
        "1",
        "05",
        "315",
        "2024",
        "99999999999999999999",
        ".",
        ",",
        " ",
        "\u{A0}",
        "%",
        "-",
        "/",
        ":",
        "’",
        "ğ",
        "İ",
        "T",
        "m",
        " bin",
        " trilyon",
        " pm",
        "$",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let text: String = (0..8)
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        let text = format!("Veri {text} oldu");
        assert_eq!(flagged(&format!("{text}[^3]"), &text), [""; 0], "{text}");
    }
}
