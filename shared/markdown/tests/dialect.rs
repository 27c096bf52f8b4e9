//! The cases in `dialect.json`, which `tests/checks/page/test_dialect.py` runs on the chat page too.
//!
//! Each is Markdown and an outline of what is shown, where sources 1 to 3 exist. In an outline a
//! block is a line, `{1}` is a citation, `⏎` a line break and `<address|text>` a link.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use moratus_markdown::model::{Block, Document, Inline, List};
use moratus_markdown::{Request, Source, Warning, parse, references};

fn read(markdown: &str) -> (Document, Vec<Warning>) {
    let sources = [1, 2, 3].map(|number| Source {
        number,
        title: String::new(),
        url: "https://example.org/".to_owned(),
        ..Source::default()
    });
    let request = Request {
        title: "",
        markdown,
        language: "en",
        sources: &sources,
        pictures: &[],
        created: "2026-01-01T00:00:00Z",
    };
    parse(&request).unwrap()
}

fn outline(blocks: &[Block], document: &Document) -> Vec<String> {
    let lines = |block: &Block| match block {
        Block::Heading { content, .. } => vec![format!("# {}", words(content, document))],
        Block::Paragraph(content) => vec![words(content, document)],
        Block::List(list) => items(list, document),
        Block::Quote(blocks) => {
            let lines = outline(blocks, document);
            lines.iter().map(|line| format!("> {line}")).collect()
        }
        Block::Code(code) => vec![format!("```{code}```")],
        Block::Table(table) => {
            let rows = table.header.iter().chain(&table.rows);
            let cell = |cell: &Vec<Inline>| words(cell, document) + "|";
            rows.map(|row| format!("|{}", String::from_iter(row.iter().map(cell))))
                .collect()
        }
        Block::Chart(_) | Block::Image(_) | Block::Rule => vec!["---".to_owned()],
        Block::Caption(it) => vec![format!("<{}{}>", it.label(), words(&it.content, document))],
        Block::Equation(it) => vec![format!("⟦{}⟧", it.text)],
        Block::PageBreak => vec!["⤓".to_owned()],
        Block::SpeakerNote(note) => vec![format!("♪ {}", note.text)],
    };
    blocks.iter().flat_map(lines).collect()
}

fn items(list: &List, document: &Document) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, item) in list.items.iter().enumerate() {
        let number = list.label(index).map(|label| format!("{label}. "));
        let marker = match item.done {
            Some(done) => number.unwrap_or_default() + if done { "☑ " } else { "☐ " },
            None => number.unwrap_or_else(|| "• ".to_owned()),
        };
        let mut inner = outline(&item.blocks, document).into_iter();
        lines.push(marker + &inner.next().unwrap_or_default());
        lines.extend(inner.map(|line| format!("  {line}")));
    }
    lines
}

fn words(content: &[Inline], document: &Document) -> String {
    let piece = |inline: &Inline| match inline {
        Inline::Equation(it) => format!("⟨{}⟩", it.text),
        Inline::Break => "⏎".to_owned(),
        Inline::Notes(notes) => {
            let sources = notes.iter().filter_map(|at| document.notes[*at].source);
            let sources = BTreeSet::from_iter(sources);
            sources.iter().map(|it| format!("{{{it}}}")).collect()
        }
        Inline::Text(text, format) => {
            let mut text = match format.code {
                true => format!("`{text}`"),
                false => text.clone(),
            };
            for (is_set, tag) in [
                (format.italic, 'i'),
                (format.bold, 'b'),
                (format.struck, 's'),
            ] {
                if is_set {
                    text = format!("<{tag}>{text}</{tag}>");
                }
            }
            match &format.link {
                Some(address) => format!("<{address}|{text}>"),
                None => text,
            }
        }
    };
    content.iter().map(piece).collect()
}

#[test]
fn each_case_is_shown_as_it_was_meant_and_its_citations_are_counted() {
    let cases: BTreeMap<String, Vec<(String, String)>> =
        serde_json::from_str(include_str!("dialect.json")).unwrap();
    let mut wrong = Vec::new();
    for (markdown, expected) in cases.values().flatten() {
        let document = read(markdown).0;
        let shown = outline(&document.blocks, &document).join("\n");
        let cited = references(markdown).cited;
        let agrees = |it: u32| cited.contains(&it) == expected.contains(&format!("{{{it}}}"));
        if shown != *expected || !(1..=3).all(agrees) {
            wrong.push((markdown, shown, cited));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_mark_with_no_caret_needs_no_source_but_is_warned_of() {
    let markdown = "a【7】 b【8】 c[^8]";
    assert_eq!(Vec::from_iter(references(markdown).loosely_cited), [7]);
    let warnings = read("a【7】").1;
    assert_eq!(warnings[0].code, "unknown_source");
    assert_eq!(read("It is long [7].").1, []);
}

#[test]
fn a_chart_s_labels_keep_their_digits() {
    let json = r#"{"type": "bar", "labels": [1.10, "b"], "series": [{"values": [1, 2]}]}"#;
    let document = read(&format!("```chart\n{json}\n```")).0;
    assert!(matches!(&document.blocks[0], Block::Chart(chart) if chart.labels == ["1.10", "b"]));
}

#[test]
fn time_grows_with_the_length_alone() {
    for piece in [
        "4*5 **a:**b ",
        "[1]",
        ">",
        "> ",
        "a [1]. ",
        "【",
        "` `` ",
        "\\n",
        "](1",
        "1. a\n - b\n",
        "|a|\n|-|\n",
    ] {
        let time = |count: usize| {
            let (markdown, start) = (piece.repeat(count), Instant::now());
            references(&markdown);
            start.elapsed()
        };
        let (short, long) = (time(1_000), time(16_000));
        assert!(
            long < 64 * short + Duration::from_secs(1),
            "{piece}: {short:?}, {long:?}"
        );
    }
}
