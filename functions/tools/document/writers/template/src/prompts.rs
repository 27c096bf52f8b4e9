//! Words that a template's maker left for its user to replace.

use moratus_markdown::Warnings;
use moratus_markdown::text::excerpt;

const BRACKETS: [(char, char); 4] = [('[', ']'), ('<', '>'), ('{', '}'), ('«', '»')];
const PHRASES: [&str; 14] = [
    "lorem ipsum",
    "click here",
    "click or tap",
    "click to ",
    "type here",
    "insert ",
    "goes here",
    "document title",
    "report title",
    "presentation title",
    "company name",
    "sample footer",
    "xxx",
    "buraya ",
];

pub fn is_prompt(text: &str) -> bool {
    let is_bracketed = |(open, close): &(char, char)| {
        text.split_once(*open)
            .is_some_and(|it| it.1.contains(*close))
    };
    let lower = text.to_lowercase();
    BRACKETS.iter().any(is_bracketed) || PHRASES.iter().any(|it| lower.contains(it))
}

/// `place` is `header` or `footer`.
pub fn warn_of_prompt(text: &str, place: &str, warnings: &mut Warnings) {
    if is_prompt(text) {
        let message = format!(
            "The template's {place} still says \"{}\". Give `{place}` to replace it.",
            excerpt(text, 80)
        );
        warnings.add("template_prompt", message);
    }
}
