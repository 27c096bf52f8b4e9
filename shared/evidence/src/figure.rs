//! A checked figure, as callers see it and as it is stored.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Figure {
    /// As it was written.
    pub text: String,
    pub status: Status,
    pub source: Option<u32>,
    /// The source's sentence, or the cell after its headers. For a calculated figure, the arithmetic.
    pub quote: Option<String>,
    /// Of a PDF.
    pub page: Option<u32>,
    /// A JSON pointer, for a value of `output`.
    pub path: Option<String>,
    /// The words just before it in its sentence or cell, which tell it from others of the same `text`.
    pub before: String,
    /// For a doubtful figure: what a source says of its subject, or what its parts add up to.
    pub instead: Option<String>,
    /// For a misplaced figure: what its quote differs in.
    pub differs_in: Option<Conflict>,
    /// Its sentence or cell, for a warning.
    #[serde(skip)]
    pub context: String,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Status {
    Supported,
    Found,
    Calculated,
    Misplaced,
    Unsupported,
    Uncited,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
pub enum Conflict {
    Subject,
    Period,
    Unit,
    Direction,
}

impl Status {
    pub fn is_doubtful(self) -> bool {
        matches!(self, Status::Misplaced | Status::Unsupported)
    }

    pub fn name(self) -> &'static str {
        match self {
            Status::Supported => "supported",
            Status::Found => "found",
            Status::Calculated => "calculated",
            Status::Misplaced => "misplaced",
            Status::Unsupported => "unsupported",
            Status::Uncited => "uncited",
        }
    }
}

impl Figure {
    /// Equal for one figure in two versions of a text.
    pub fn identity(&self) -> (&str, &str) {
        (&self.text, &self.before)
    }

    /// What a reader is told of it, in English and in Turkish.
    #[rustfmt::skip]
    pub fn verdict(&self) -> (&'static str, &'static str) {
        match (self.status, self.differs_in) {
            (Status::Supported, _) => ("The source gives this figure.", "Kaynak bu sayıyı veriyor."),
            (Status::Found, _) if self.quote.is_none() => ("This figure could not be checked against its source.", "Bu sayı kaynağıyla karşılaştırılamadı."),
            (Status::Found, _) => ("The source has this number, but what it counts was not confirmed.", "Bu sayı kaynakta geçiyor, ancak neyi gösterdiği doğrulanamadı."),
            (Status::Calculated, _) => ("This figure is calculated from others.", "Bu sayı diğer sayılardan hesaplanmış."),
            (Status::Misplaced, Some(Conflict::Period)) => ("The source gives this figure for another period.", "Kaynak bu sayıyı başka bir dönem için veriyor."),
            (Status::Misplaced, Some(Conflict::Unit)) => ("The source gives this number in another unit.", "Kaynak bu sayıyı başka bir birimle veriyor."),
            (Status::Misplaced, Some(Conflict::Direction)) => ("The source gives this change in the other direction.", "Kaynak bu değişimi ters yönde veriyor."),
            (Status::Misplaced, _) => ("The source gives this figure for something else.", "Kaynak bu sayıyı başka bir şey için veriyor."),
            (Status::Unsupported, _) => ("No cited source has this figure.", "Bu sayı atıf yapılan kaynaklarda yok."),
            (Status::Uncited, _) if self.quote.is_some() => ("Nothing is cited for this figure, but a source gives it.", "Bu sayı için atıf yok, ancak bir kaynakta geçiyor."),
            (Status::Uncited, _) => ("Nothing is cited for this figure.", "Bu sayı için atıf yok."),
        }
    }
}
