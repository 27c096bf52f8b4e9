//! A formula's result may be a ratio or a percentage, so it is looked up as both. Its formula often
//! says which it is.

use crate::meaning::Mention;
use crate::source::{Place, Source};

/// Dividing by these spreads a percentage over periods, or makes a ratio of it.
const PARTS: &str = "18 24 26 30 36 52 60 100 360 365 365.25";

pub fn is_off_by_a_hundred(source: &Source, place: &Place, figure: &Mention) -> bool {
    let result = place.mention.readings.first().filter(|it| it.value > 0);
    let Some((formula, result)) = source.formula_of(place).zip(result) else {
        return false;
    };
    let hundredfold = result.value.saturating_mul(50)..result.value.saturating_mul(200);
    let is_hundredfold = figure
        .readings
        .iter()
        .any(|it| hundredfold.contains(&it.value));
    let formula = formula.replace(' ', "");
    let fits_other = if is_hundredfold {
        is_percentage
    } else {
        is_ratio
    };
    figure.is_percent() && fits_other(&formula)
}

/// Its last or first factor is 100. Inside a sum, that is more likely an amount.
fn is_percentage(formula: &str) -> bool {
    let has_terms = formula.contains(['+', '-']);
    let after = |factor| formula.split(factor).skip(1);
    let is_first = |rest: &str| !has_terms || rest.starts_with('(');
    let is_last = |rest: &str| {
        rest.is_empty() || rest.starts_with(',') || !has_terms && rest.starts_with([')', '/'])
    };
    formula.strip_prefix("100×").is_some_and(is_first)
        || after("(100×").any(is_first)
        || after("×100").any(is_last)
}

/// One amount over another. A mean of percentages, weighted or not, is none.
fn is_ratio(formula: &str) -> bool {
    let Some((above, below)) = formula.rsplit_once(['/', '÷']) else {
        return false;
    };
    let divisor = below.split([')', ',', '+', '-']).next().unwrap_or_default();
    let terms = above.matches(['+', ',']).count() + 1;
    let is_count = divisor
        .parse::<f64>()
        .is_ok_and(|it| it <= 12.0 || it == terms as f64)
        || divisor.to_uppercase().starts_with("COUNT");
    let has_product = formula.contains('×') || formula.to_uppercase().contains("PRODUCT");
    !is_count && !has_product && !PARTS.split(' ').any(|it| it == divisor)
}
