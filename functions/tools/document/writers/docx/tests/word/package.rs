use std::cell::RefCell;
use std::path::Path;

use moratus_markdown::{DocumentError, Request, parse};
use moratus_writer_common::Options;

use crate::docx::{Docx, SAMPLE, request, write};

fn sample() -> Request<'static> {
    let title = "Türkiye'de elektrikli araç pazarı";
    Request {
        title,
        ..request(SAMPLE)
    }
}

#[test]
fn the_same_request_gives_the_same_bytes() {
    let bytes = write(sample(), None).unwrap().bytes;
    assert_eq!(bytes, write(sample(), None).unwrap().bytes);
    // Left where it can be opened, for anyone changing the look.
    std::fs::write(
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("sample.docx"),
        bytes,
    )
    .unwrap();
}

#[test]
fn every_style_and_part_that_is_named_exists() {
    let file = Docx::write(sample());
    assert_eq!(file.warnings, []);
    let styles = file.word("styles").each("w:style", "w:styleId");
    for part in file.parts.values() {
        for reference in ["w:pStyle", "w:rStyle", "w:tblStyle", "w:basedOn", "w:next"] {
            for style in part.values(reference) {
                assert!(styles.contains(&style), "{style}");
            }
        }
    }
    for path in file.parts["[Content_Types].xml"].each("Override", "PartName") {
        assert!(file.parts.contains_key(&path[1..]), "{path}");
    }
}

#[test]
fn properties_and_page_numbers_are_set() {
    let file = Docx::write(sample());
    let property = |name| &file.parts["docProps/core.xml"].all(name)[0].content;
    assert_eq!(property("dc:title"), sample().title);
    assert_eq!(property("dc:language"), "tr-TR");
    assert_eq!(property("dcterms:created"), "2026-03-04T05:06:07Z");
    assert_eq!(
        file.word("footer").each("w:fldSimple", "w:instr"),
        ["PAGE", "NUMPAGES"]
    );

    let undated = parse(&Request {
        created: "yesterday",
        ..sample()
    });
    assert!(matches!(undated, Err(DocumentError::InvalidTime)));
}

#[test]
fn the_language_sets_proofing_and_paper() {
    for (language, tag, width, codes) in [
        ("tr", "tr", "11906", [].as_slice()),
        ("en-GB", "en-GB", "11906", &[]),
        ("en_US", "en-US", "12240", &[]),
        ("Türkçe\"", "en", "11906", &["invalid_language"]),
    ] {
        let file = Docx::write(Request {
            language,
            ..request("x")
        });
        assert_eq!(file.word("styles").values("w:lang"), [tag]);
        assert_eq!(file.body().each("w:pgSz", "w:w"), [width]);
        assert_eq!(file.codes(), codes);
    }
}

#[test]
fn progress_rises_to_one() {
    let seen = RefCell::new(Vec::new());
    let options = Options {
        template: None,
        max_pages: None,
        progress: &|share| seen.borrow_mut().push(share),
        evidence: &[],
    };
    moratus_writer_docx::write(&parse(&sample()).unwrap().0, options).unwrap();
    let seen = seen.into_inner();
    assert!(seen.len() > 10 && seen.is_sorted(), "{seen:?}");
    assert_eq!(seen.last(), Some(&1.0));
}
