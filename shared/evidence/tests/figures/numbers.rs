//! How numbers are spelled and rounded.

use crate::checking::{evidence, figures};

fn flagged(markdown: &str, text: &str) -> Vec<String> {
    let all = figures(markdown, "tr", &evidence(&[text], ""));
    all.into_iter()
        .filter(|it| it.status.is_doubtful())
        .map(|it| it.text)
        .collect()
}

/// Each case is a source, the claims that it bears out, and those that it does not.
fn check(cases: &[(&str, &[&str], &[&str])]) {
    let mut wrong = Vec::new();
    for &(source, sound, unsound) in cases {
        for (claims, expected) in [(sound, 0), (unsound, 1)] {
            for claim in claims {
                let found = flagged(&format!("Veri: {claim} oldu.[^1]"), source);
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
            &["20", "11"],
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
            &["%10"],
        ),
        (
            "[a](/b/41) https://a.test/42 c[43] d[^44] [45](/e)",
            &["45"],
            &["41", "42", "43", "44"],
        ),
        ("4. Togg", &["4. sırada", "4th"], &["%4"]),
    ]);
}
