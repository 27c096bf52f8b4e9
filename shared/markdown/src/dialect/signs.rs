//! Numbers and their signs that Markdown would take for a bullet, a quote or a link.

use super::citations::Citations;
use super::leading_digits;
use super::masks::{masked, masked_at};

/// In characters: `%`, `°C`, `EUR`.
const MAX_UNIT: usize = 3;

/// `5`, `-5`, `.5`, `$5` or `%5`.
pub fn starts_number(text: &str) -> bool {
    let text = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let text = (text.strip_prefix(['$', '€', '£', '₺', '¥', '%', '.'])).unwrap_or(text);
    !leading_digits(text).is_empty()
}

/// Whether the text is this sign, and then a number.
pub fn is_signed(text: &str, sign: char) -> bool {
    let rest = text.trim_start().strip_prefix(sign);
    rest.is_some_and(|rest| starts_number(rest.trim_start_matches([' ', '='])))
}

/// `>10` and `>= 10`. With a space it is a quote, unless a comparison `is_expected`.
pub fn is_comparison(text: &str, is_expected: bool) -> bool {
    let is_item = || ordinal(text.trim_start_matches(['>', ' '])).is_some();
    is_signed(text, '>') && !is_item() && (is_expected || !text.starts_with("> "))
}

/// A number with no words but a unit.
pub fn is_amount(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || " .,$€£₺¥%".contains(c));
    starts_number(text) && unit.trim_end().chars().nth(MAX_UNIT).is_none()
}

/// The digits of an opening `12.` or `12)`, and the text after it.
pub fn ordinal(text: &str) -> Option<(&str, &str)> {
    let digits = leading_digits(text);
    let rest = text[digits.len()..].strip_prefix(['.', ')'])?;
    let is_apart = rest.is_empty() || rest.starts_with([' ', '\t']);
    (!digits.is_empty() && is_apart).then(|| (digits, rest.trim_start()))
}

/// For text that is known to open no list item of digits.
pub fn guard_start(text: &str, expects_comparison: bool, citations: &Citations) -> String {
    if let Some((digits, _)) = ordinal(text) {
        masked_at(text, digits.len())
    } else if is_signed(text, '+')
        || is_signed(text, '-')
        || is_comparison(text, expects_comparison)
    {
        masked_at(text, 0)
    } else if let Some(colon) = false_definition(text, citations) {
        masked_at(text, colon)
    } else {
        text.to_owned()
    }
}

/// The colon of a `[1]: 5`, which as a link's definition would not be shown.
fn false_definition(text: &str, citations: &Citations) -> Option<usize> {
    let (label, rest) = text.strip_prefix('[')?.split_once(']')?;
    let target = rest.strip_prefix(':')?.trim_start();
    let address = target.split(' ').next().unwrap_or_default();
    let is_address = address.contains("://") || address.starts_with(['/', '<', '#']);
    let is_false = match leading_digits(label) == label {
        true => !(is_address && citations.is_link_label(label)),
        false => !label.starts_with('^') && !is_address && target.contains(char::is_numeric),
    };
    is_false.then_some(label.len() + 2)
}

/// In `[net](412)` the brackets hold a figure, which as an address would not be shown.
pub fn guard_asides(line: &str) -> String {
    let mut pieces = line.split("](");
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let inside = piece.split(')').next().unwrap_or_default();
        let is_aside = starts_number(inside) && !inside.contains('/');
        result.extend([']', if is_aside { masked('(') } else { '(' }]);
        result.push_str(piece);
    }
    result
}
