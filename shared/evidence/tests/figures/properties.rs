use moratus_evidence::Status;

use crate::checking::{escaped, evidence, figures};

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
        let all = figures(
            &format!("{}[^1]", escaped(&text)),
            "tr",
            &evidence(&[&text], ""),
        );
        assert!(
            all.iter().all(|it| !it.status.is_doubtful()),
            "{text}: {all:?}"
        );
    }
}

#[test]
fn every_quote_stands_in_its_source() {
    let words = [
        "Togg",
        "Tesla",
        "satış",
        "rose",
        "fell",
        "in",
        "2024",
        "2025'te",
        "%",
        "MW",
        "milyon",
        "toplam",
        "R&D",
        "(in thousands)",
        ",",
        ".",
        "and",
        "on iki",
        "İĞ",
    ];
    let (mut random, mut quotes) = (fastrand::Rng::with_seed(2), 0);
    for _ in 0..400 {
        let mut phrase = |most: usize| {
            let count = random.usize(..most);
            let word = |_| {
                if random.u8(..3) == 0 {
                    random.u32(10..60).to_string()
                } else {
                    words[random.usize(..words.len())].to_owned()
                }
            };
            Vec::from_iter((0..count).map(word)).join(" ")
        };
        let table = String::from_iter(
            (0..6).map(|_| format!("| {} | {} | {} |\n", phrase(3), phrase(3), phrase(2))),
        );
        let text = format!(
            "{}\n\n[Page 4]\n{}\n\n{table}\n{}",
            phrase(20),
            phrase(400),
            phrase(20)
        );
        let markdown = format!(
            "{}[^1]\n\n{}\n\n{table}\nKaynak:[^1]",
            phrase(40),
            phrase(20)
        );
        for figure in figures(&markdown, "tr", &evidence(&[&text], ""))
            .into_iter()
            .filter(|it| it.status != Status::Calculated)
        {
            assert_eq!(figure.quote.is_some(), figure.source.is_some());
            for piece in figure.quote.iter().flat_map(|it| it.split(" | ")) {
                assert!(text.contains(piece), "{piece:?} of {figure:?} in {text}");
                quotes += 1;
            }
        }
    }
    assert!(quotes > 3000, "{quotes}");
}
