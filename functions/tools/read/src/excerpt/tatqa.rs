//! `focus` on the questions of TAT-QA (Zhu and others, 2021), whose excerpts are joined into long documents.

use std::path::Path;

use serde_json::Value;

use super::passages::Index;

fn list(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

fn rows(excerpt: &Value) -> Vec<String> {
    let row = |cells| Vec::from_iter(list(cells).iter().map(text)).join(" | ");
    list(&excerpt["table"]["table"])
        .iter()
        .map(|it| format!("| {} |", row(it)))
        .collect()
}

/// The set does not say where the table stood, so it goes in the middle.
fn markdown(excerpt: &Value) -> String {
    let mut blocks = Vec::from_iter(
        list(&excerpt["paragraphs"])
            .iter()
            .map(|it| text(&it["text"])),
    );
    let mut rows = rows(excerpt);
    rows.insert(
        1,
        format!(
            "|{}",
            " --- |".repeat(list(&excerpt["table"]["table"][0]).len())
        ),
    );
    let table = rows.join("\n");
    blocks.insert(blocks.len().div_ceil(2), &table);
    blocks.join("\n\n") + "\n\n"
}

/// Every row of the table. Or, for an answer in prose, the sentences that hold it, or else all of its paragraphs'.
fn needed(excerpt: &Value, question: &Value) -> Vec<String> {
    if question["answer_from"] != "text" {
        return rows(excerpt);
    }
    let is_related =
        |it: &&Value| list(&question["rel_paragraphs"]).contains(&it["order"].to_string().into());
    let related = list(&excerpt["paragraphs"]).iter().filter(is_related);
    let all = Vec::from_iter(related.flat_map(|it| text(&it["text"]).split(". ")));
    let answers = list(&question["answer"])
        .iter()
        .map(text)
        .filter(|it| !it.is_empty());
    let holding = answers.filter_map(|answer| all.iter().find(|it| it.contains(answer)));
    let holding = Vec::from_iter(holding.copied());
    let sentences = if holding.is_empty() { all } else { holding };
    sentences.into_iter().map(str::to_owned).collect()
}

/// The share of questions whose answer is returned, and the mean bytes returned.
fn score(excerpts: &[Value], in_a_document: usize) -> (f64, usize) {
    let (mut asked, mut found, mut bytes) = (0, 0, 0);
    for joined in excerpts.chunks(in_a_document) {
        let whole = String::from_iter(joined.iter().map(markdown));
        let index = Index::of(&whole);
        for excerpt in joined {
            for question in list(&excerpt["questions"]) {
                let returned = index.best(text(&question["question"])).unwrap_or_default();
                found += usize::from(
                    needed(excerpt, question)
                        .iter()
                        .all(|it| returned.contains(it)),
                );
                (asked, bytes) = (asked + 1, bytes + returned.len());
            }
        }
    }
    (found as f64 / asked as f64, bytes / asked)
}

fn check(in_a_document: usize, least: f64) {
    let data = std::env::var_os("MORATUS_TEST_DATA").unwrap();
    let json = std::fs::read(Path::new(&data).join("tatqa/tatqa_dataset_dev.json")).unwrap();
    let excerpts: Vec<Value> = serde_json::from_slice(&json).unwrap();
    let (share, bytes) = score(&excerpts, in_a_document);
    println!(
        "{in_a_document} excerpts in a document: {:.1}%, in {bytes} bytes",
        share * 100.0
    );
    assert!(share >= least);
}

#[test]
#[ignore = "needs MORATUS_TEST_DATA"]
fn quick_focus_returns_the_answer_from_twenty_excerpts() {
    check(20, 0.97);
}

#[test]
#[ignore = "needs MORATUS_TEST_DATA"]
fn focus_returns_the_answer_from_all_the_excerpts() {
    check(70, 0.94);
    check(278, 0.9);
}
