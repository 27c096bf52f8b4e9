//! The language that a search is made in.

use moratus_core::locale::Locale;

/// Two or three lower-case ASCII letters, so it is safe as a label of a host name.
pub struct Language(String);

impl Language {
    /// Takes the language of a tag such as `pt-BR`, or else the run's.
    pub fn new(tag: Option<&str>, locale: Locale) -> Language {
        let code = tag.and_then(|tag| tag.split('-').next()).filter(|code| {
            (2..=3).contains(&code.len()) && code.bytes().all(|byte| byte.is_ascii_alphabetic())
        });
        Language(code.unwrap_or(locale.tag()).to_ascii_lowercase())
    }

    pub fn code(&self) -> &str {
        &self.0
    }

    pub fn is_turkish(&self) -> bool {
        self.0 == Locale::Tr.tag()
    }
}
