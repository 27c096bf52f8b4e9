//! The languages that rows are labelled in.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Locale {
    #[default]
    En,
    Tr,
}

impl Locale {
    /// Reads the language of a BCP 47 tag such as `tr-TR`.
    pub fn from_tag(tag: &str) -> Option<Locale> {
        let language = tag.trim().split(['-', '_']).next()?;
        [Locale::En, Locale::Tr]
            .into_iter()
            .find(|locale| locale.tag().eq_ignore_ascii_case(language))
    }

    pub fn tag(self) -> &'static str {
        self.pick("en", "tr")
    }

    pub fn pick<T>(self, english: T, turkish: T) -> T {
        match self {
            Locale::En => english,
            Locale::Tr => turkish,
        }
    }
}
