//! Numbers as a document's language writes them.

use moratus_markdown::language::Language;

/// A float holds no more, so any further digit is noise.
const MAX_DIGITS: usize = 15;

/// The fewest decimals that show all of these exactly, as far as the largest leaves room.
pub fn decimals_for(values: impl IntoIterator<Item = f64>) -> usize {
    let values: Vec<f64> = values.into_iter().map(f64::abs).collect();
    let largest = values.iter().copied().fold(0.0, f64::max);
    let most = MAX_DIGITS.saturating_sub(format!("{:.0}", largest.trunc()).len());
    let needed = |value: &f64| {
        let text = format!("{value:.most$}");
        most - (text.len() - text.trim_end_matches('0').len()).min(most)
    };
    values.iter().map(needed).max().unwrap_or(0)
}

pub fn grouped(value: f64, decimals: usize, language: &Language) -> String {
    let (separator, point) = if language.has_decimal_comma() {
        ('.', ",")
    } else {
        (',', ".")
    };
    let digits = format!("{:.decimals$}", value.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let mut text = String::from(if value < 0.0 { "−" } else { "" });
    for (index, digit) in whole.chars().enumerate() {
        if index > 0 && (whole.len() - index) % 3 == 0 {
            text.push(separator);
        }
        text.push(digit);
    }
    text + &fraction.replace('.', point)
}

/// A share of one, in whole percent.
pub fn percent(share: f64, language: &Language) -> String {
    language
        .word("{}%", "%{}")
        .replace("{}", &format!("{:.0}", share * 100.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_follow_the_language() {
        let (turkish, english) = (Language::parse("tr-TR").unwrap(), Language::english());
        assert_eq!(grouped(-1234567.5, 1, &turkish), "−1.234.567,5");
        assert_eq!(grouped(105315.0, 0, &english), "105,315");
        assert_eq!(
            (percent(0.184, &turkish), percent(0.184, &english)),
            ("%18".into(), "18%".into())
        );
        assert_eq!(
            (
                decimals_for([100.0, 2.0]),
                decimals_for([1.5, 0.1 + 0.2, 10.25])
            ),
            (0, 2)
        );
        assert_eq!(decimals_for([0.000_000_45, 12.0]), 8);
    }
}
