//! What is said about a list: in English for the API, and in the user's language beside it.

use moratus_core::locale::Locale;
use moratus_core::output::Warning;
use moratus_core::problem::{Code, Problem};

/// How many rows or sheets one remark names.
const MAX_NAMED: usize = 20;

#[derive(Clone, Debug)]
pub struct Remark {
    pub english: String,
    pub turkish: String,
}

macro_rules! remark {
    ($english:literal, $turkish:literal) => {
        $crate::remark::Remark {
            english: format!($english),
            turkish: format!($turkish),
        }
    };
}
pub(crate) use remark;

impl Remark {
    pub fn of_row(self, number: usize) -> Remark {
        let Remark { english, turkish } = self;
        remark!("Row {number}: {english}", "Satır {number}: {turkish}")
    }

    pub fn problem(self, locale: Locale) -> Problem {
        Problem {
            user_message: locale.pick(self.english.clone(), self.turkish),
            ..Problem::new(Code::InvalidRequest, self.english)
        }
    }

    pub fn warning(self, code: &str, locale: Locale) -> Warning {
        Warning {
            user_message: locale.pick(self.english.clone(), self.turkish),
            ..Warning::new(code, self.english)
        }
    }
}

/// Each guess that was made and each part that was passed over, with its code.
pub type Warnings = Vec<(&'static str, Remark)>;

pub fn listed(names: impl IntoIterator<Item = String>) -> String {
    let mut names = Vec::from_iter(names.into_iter().take(MAX_NAMED + 1));
    if let Some(last) = names.get_mut(MAX_NAMED) {
        *last = "…".to_owned();
    }
    names.join(", ")
}
