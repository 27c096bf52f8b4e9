//! The figures that a document or an output states, and the sources that answer for each.

mod document;
mod output;
mod tables;

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use moratus_markdown::model::Inline;

use crate::meaning::Mention;
use crate::meaning::terms::Terms;
use crate::words;
pub use document::of_document;
pub use output::of_output;

pub struct Claim<'a> {
    pub figure: Mention,
    pub text: String,
    pub sentence: Rc<Sentence>,
    /// The words just before it in its sentence or cell.
    pub before: String,
    pub sources: Rc<BTreeSet<u32>>,
    /// The citation is its paragraph's or its lead-in's, and may not have been meant for it.
    pub is_cited_from_afar: bool,
    pub position: Position<'a>,
    /// In the `plain_text` of this content.
    pub mark: Option<(&'a [Inline], Range<usize>)>,
    pub path: Option<String>,
}

/// A sentence, or the labels of a cell.
pub struct Sentence {
    pub text: String,
    pub terms: Terms,
    pub has_amounts: bool,
    pub point: Option<char>,
    pub names_sum: bool,
    pub names_mean: bool,
    pub names_rest: bool,
}

impl Sentence {
    /// `words` are all that is said of its figures.
    fn new(
        text: &str,
        words: &str,
        terms: Terms,
        has_amounts: bool,
        point: Option<char>,
    ) -> Sentence {
        let folded = words::folded(words);
        let names = |stems: &[&str]| stems.iter().any(|it| folded.contains(it));
        Sentence {
            text: text.to_owned(),
            terms,
            has_amounts,
            point,
            names_sum: names(&[
                "total", "together", "combined", "sum ", "in all", "toplam", "birlikte",
            ]),
            names_mean: names(&["average", "mean", "ortalama"]),
            names_rest: names(&["other", "remain", "rest ", "diğer", "kalan"]),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Position<'a> {
    /// Counts paragraphs, lists, tables and charts.
    pub block: usize,
    /// Row and column.
    pub cell: Option<(usize, usize)>,
    /// That of its cell, if it has no number of its own.
    pub formula: Option<&'a str>,
    /// It is called a total.
    pub is_total: bool,
}

const BEFORE_BYTES: usize = 40;

fn words_before(text: &str, at: usize) -> String {
    text[text.ceil_char_boundary(at.saturating_sub(BEFORE_BYTES))..at].to_owned()
}
