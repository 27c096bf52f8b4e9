//! What a reader is shown of a checked figure.

use std::ops::Range;

use moratus_markdown::model::Inline;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    Verified,
    Neutral,
    Doubtful,
}

/// Its words are in the document's language.
pub struct Evidence {
    pub text: String,
    /// The words around it.
    pub context: String,
    pub standing: Standing,
    pub verdict: &'static str,
    pub quote: Option<String>,
    /// What to compare a doubtful one with.
    pub instead: Option<String>,
    /// With the page.
    pub source: Option<String>,
    pub url: Option<String>,
    /// Which content of the document has it, by identity, and where in that content's `plain_text`.
    pub place: Option<(*const Inline, Range<usize>)>,
}
