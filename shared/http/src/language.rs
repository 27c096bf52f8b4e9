//! `Accept-Language`.

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use moratus_core::locale::Locale;

/// The supported language with the highest weight; the first of equals.
pub fn preferred_locale(headers: &HeaderMap) -> Option<Locale> {
    let header = headers.get(ACCEPT_LANGUAGE)?.to_str().ok()?;
    let by_weight = accept_language::parse_with_quality(header);
    let mut wanted = by_weight.iter().filter(|(_, weight)| *weight > 0.0);
    wanted.find_map(|(tag, _)| Locale::from_tag(tag))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn accept_language_is_read_by_weight() {
        for (header, locale) in [
            ("tr-TR,tr;q=0.9,en;q=0.8", Some(Locale::Tr)),
            ("de, en;q=0.3, TR; q=0.7", Some(Locale::Tr)),
            ("en, tr", Some(Locale::En)),
            ("tr;q=0, *", None),
        ] {
            let headers = HeaderMap::from_iter([(ACCEPT_LANGUAGE, header.parse().unwrap())]);
            assert_eq!(preferred_locale(&headers), locale, "{header}");
        }
    }
}
