//! A document's language, and what follows from it.

/// A tag with the shape of BCP 47. Whether the language exists is left to the reader's software.
pub struct Language(String);

pub enum Paper {
    A4,
    Letter,
}

impl Language {
    /// Also takes a POSIX-style `tr_TR`.
    pub fn parse(tag: &str) -> Option<Self> {
        let tag = tag.trim().replace('_', "-");
        let mut subtags = tag.split('-');
        let primary = subtags.next()?;
        let well_formed = tag.len() <= 35
            && (2..=3).contains(&primary.len())
            && primary.bytes().all(|b| b.is_ascii_alphabetic())
            && subtags.all(|subtag| {
                (1..=8).contains(&subtag.len()) && subtag.bytes().all(|b| b.is_ascii_alphanumeric())
            });
        well_formed.then_some(Self(tag))
    }

    pub fn english() -> Self {
        Self("en".to_owned())
    }

    pub fn tag(&self) -> &str {
        &self.0
    }

    /// The tag's first part in lower case, such as `tr`.
    pub fn primary(&self) -> String {
        self.0
            .split('-')
            .next()
            .unwrap_or_default()
            .to_ascii_lowercase()
    }

    /// The few words that a writer adds, such as "Contents", are Turkish or else English.
    pub fn word(&self, english: &'static str, turkish: &'static str) -> &'static str {
        if self.primary() == "tr" {
            turkish
        } else {
            english
        }
    }

    /// Whether it writes `1.234,5` for `1,234.5`.
    pub fn has_decimal_comma(&self) -> bool {
        let languages = "az bg bs ca cs da de el es et fi fr hr hu id is it kk lt lv nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi";
        let is_exception =
            ["de-ch", "es-mx", "es-us"].contains(&self.0.to_ascii_lowercase().as_str());
        !is_exception
            && languages
                .split(' ')
                .any(|language| language == self.primary())
    }

    pub fn is_right_to_left(&self) -> bool {
        ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"]
            .contains(&self.primary().as_str())
    }

    /// A `YYYY-MM-DD` with its month's name. In a language whose names are not known, as it is.
    pub fn date(&self, day: &str) -> String {
        let spelled = || {
            let [year, month, day] = Vec::from_iter(day.get(..10)?.split('-'))[..] else {
                return None;
            };
            let names = match self.primary().as_str() {
                "en" => moratus_months::ENGLISH,
                "tr" => moratus_months::TURKISH,
                _ => return None,
            };
            let mut name = names
                .get(month.parse::<usize>().ok()?.checked_sub(1)?)?
                .chars();
            let month = String::from_iter(name.next()?.to_uppercase().chain(name));
            let day = day.trim_start_matches('0');
            Some(match self.paper() {
                Paper::Letter => format!("{month} {day}, {year}"),
                Paper::A4 => format!("{day} {month} {year}"),
            })
        };
        spelled().unwrap_or_else(|| day.chars().take(10).collect())
    }

    pub fn paper(&self) -> Paper {
        let mut subtags = self.0.split('-').skip(1);
        match subtags.any(|subtag| subtag.eq_ignore_ascii_case("US")) {
            true => Paper::Letter,
            false => Paper::A4,
        }
    }
}
