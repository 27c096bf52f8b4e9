use std::collections::BTreeMap;

use moratus_core::output::{Source, SourceKind};
use moratus_evidence::{Evidence, Figure};
use moratus_markdown::{Request, parse};

/// The texts are sources 1, 2 and so on. One that has ` = ` is a calculation, and an empty one is gone.
pub fn evidence(texts: &[&str], users_words: &str) -> Evidence {
    let source = |(text, source): (&&str, u32)| Source {
        source,
        url: format!("https://example.org/{source}"),
        kind: if text.contains(" = ") {
            SourceKind::Calculation
        } else {
            SourceKind::File
        },
        ..Source::default()
    };
    let seen = (1..)
        .zip(texts)
        .filter(|it| !it.1.is_empty())
        .map(|(number, text)| (number, text.to_string()));
    Evidence::new(
        &Vec::from_iter(texts.iter().zip(1..).map(source)),
        BTreeMap::from_iter(seen),
        users_words,
    )
}

pub fn figures(markdown: &str, language: &str, evidence: &Evidence) -> Vec<Figure> {
    let sources = Vec::from_iter((1..=9).map(|number| moratus_markdown::Source {
        number,
        title: "Kaynak".into(),
        ..Default::default()
    }));
    let request = Request {
        title: "",
        markdown,
        language,
        sources: &sources,
        pictures: &[],
        created: "2026-01-01T00:00:00Z",
    };
    let document = parse(&request).unwrap().0;
    evidence
        .check_document(&document, false)
        .into_iter()
        .map(|it| it.figure)
        .collect()
}

pub fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|c| {
            c.is_ascii_punctuation()
                .then_some('\\')
                .into_iter()
                .chain([c])
        })
        .collect()
}
