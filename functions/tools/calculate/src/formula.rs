//! One formula, as a spreadsheet works it out.

use std::ops::RangeInclusive;

use ironcalc_base::Model;
use ironcalc_base::cell::CellValue;
use ironcalc_base::expressions::lexer::util::get_tokens;
use ironcalc_base::expressions::token::TokenType;
use ironcalc_base::types::CellType;
use moratus_core::text::shorten;
use moratus_tables::json_number;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Their results depend on the clock, on chance, or on a sheet.
const IMPURE: &str = "NOW TODAY RAND RANDBETWEEN RANDARRAY INDIRECT OFFSET CELL INFO ROW COLUMN SHEET SHEETS FORMULATEXT";
/// These give 0 for a list in braces.
const WITHOUT_LISTS: [&str; 2] = ["NPV", "COUNT"];
const DATES: &str = "Write a date as DATE(2025, 3, 1), with its year, month and day.";
const MAX_TEXT_CHARS: usize = 1000;

#[derive(Debug, Serialize, Deserialize)]
pub struct Evaluated {
    pub value: Value,
    /// Every number in the formula, also inside its strings.
    pub inputs: Vec<f64>,
}

pub fn evaluate(written: &str) -> Result<Evaluated, String> {
    let formula = plain(written)?;
    let inputs = inputs(&formula)?;
    let mut sheet = Model::new_empty("", "en", "UTC", "en")?;
    // Outside brackets, the parser stops at what it cannot read and gives the value so far.
    sheet.update_cell_with_formula(0, 1, 1, format!("=({formula})"))?;
    sheet.evaluate();
    if !(sheet.is_empty_cell(0, 1, 2)? && sheet.is_empty_cell(0, 2, 1)?) {
        return Err("It gives several values. Write a formula for each.".to_owned());
    }
    let value = match sheet.get_cell_value_by_index(0, 1, 1)? {
        CellValue::Number(number) if number.is_finite() => json_number(number),
        CellValue::Boolean(truth) => truth.into(),
        CellValue::String(code) if sheet.get_cell_type(0, 1, 1)? == CellType::ErrorValue => {
            return Err(explained(&code));
        }
        CellValue::String(text) => shorten(&text, MAX_TEXT_CHARS).into(),
        CellValue::Number(_) | CellValue::None => return Err(explained("#NUM!")),
    };
    Ok(Evaluated { value, inputs })
}

fn explained(code: &str) -> String {
    let cause = match code {
        "#DIV/0!" => "It divides by zero, or a power is too large.",
        "#NAME?" => "It has a name that is no function. Use the English names.",
        "#NUM!" => "The result is too large, or does not exist.",
        "#ERROR!" => {
            "It cannot be read, or a function has the wrong number of arguments. Write decimals with a point, as 1234.5."
        }
        _ => "An argument is of the wrong kind.",
    };
    format!("{code} {cause}")
}

/// An empty cell is zero, so a reference would give a wrong result and no error.
fn inputs(formula: &str) -> Result<Vec<f64>, String> {
    let mut unquoted = formula
        .split('"')
        .step_by(2)
        .flat_map(|it| it.split(|c: char| !c.is_ascii_digit() && !"-/.".contains(c)));
    if unquoted.any(has_bare_date) {
        return Err(DATES.to_owned());
    }
    let (mut inputs, has_text) = (Vec::new(), formula.to_uppercase().contains("TEXT("));
    for marked in get_tokens(formula) {
        match marked.token {
            // The engine would take its first number for the month.
            TokenType::String(text)
                if matches!(digit_groups(text.trim())[..], [1..=2, 1..=2, 2 | 4]) =>
            {
                return Err(DATES.to_owned());
            }
            // The engine's number formats lose a carry and a sign.
            TokenType::String(text)
                if has_text
                    && text.contains(['0', '#'])
                    && !text.contains(|c| matches!(c, '1'..='9')) =>
            {
                return Err("TEXT is only for dates here. Use ROUND for a number.".to_owned());
            }
            TokenType::Ident(name)
                if formula.contains('{') && WITHOUT_LISTS.contains(&&*name.to_uppercase()) =>
            {
                return Err(format!(
                    "Give {name} its values as arguments, with no braces."
                ));
            }
            TokenType::Number(number) => inputs.push(number),
            TokenType::String(text) => {
                let parts = text.split(|c: char| !c.is_ascii_digit() && c != '.');
                inputs.extend(parts.filter_map(|it| it.parse::<f64>().ok()));
            }
            TokenType::Ident(name)
                if IMPURE
                    .split(' ')
                    .any(|it| name.to_uppercase().rsplit('.').next() == Some(it)) =>
            {
                return Err(format!(
                    "{name} is not available, since its result is not fixed by its arguments."
                ));
            }
            TokenType::Reference { .. }
            | TokenType::Range { .. }
            | TokenType::StructuredReference { .. } => {
                return Err(
                    "#REF! There are no cells to refer to. Write the numbers themselves."
                        .to_owned(),
                );
            }
            _ => {}
        }
    }
    Ok(inputs)
}

/// The length of each part between points, slashes and dashes. It is 0 for one that is no number.
fn digit_groups(text: &str) -> Vec<usize> {
    let length = |part: &str| part.parse::<u32>().map_or(0, |_| part.len());
    text.split(['.', '/', '-']).map(length).collect()
}

/// `2025-03-01` and `01/03/2025` would be worked out as arithmetic.
fn has_bare_date(text: &str) -> bool {
    let fits = |part: &str, digits: usize, range: RangeInclusive<u16>| {
        part.len() == digits && part.parse().is_ok_and(|it| range.contains(&it))
    };
    let (is_year, is_day) = (|it| fits(it, 4, 1900..=2100), |it| fits(it, 2, 1..=31));
    let terms = Vec::from_iter(text.split('-'));
    let is_iso = |it: &[&str]| {
        fits(it[0], 4, 1900..=2100) && fits(it[1], 2, 1..=12) && fits(it[2], 2, 1..=31)
    };
    terms.windows(3).any(is_iso)
        || terms.iter().any(|term| matches!(Vec::from_iter(term.split('/'))[..], [a, b, year] if is_day(a) && is_day(b) && is_year(year)))
}

/// Takes a formula as a report writes one: `[$1,496.5 − 1,202.9] ÷ 1,202.9`.
fn plain(written: &str) -> Result<String, String> {
    let written = written.trim().trim_start_matches('=');
    // For each open bracket, whether commas part its arguments.
    let (mut formula, mut open, mut is_quoted) = (String::new(), Vec::new(), false);
    let (has_spaced_commas, mut short_groups) = (written.contains(", "), 0);
    for (at, c) in written.char_indices() {
        is_quoted ^= c == '"';
        match c {
            _ if is_quoted => formula.push(c),
            '$' | '€' | '£' | '₺' => {}
            '−' | '–' => formula.push('-'),
            '×' => formula.push('*'),
            '÷' => formula.push('/'),
            '(' | '[' | '{' => {
                // `INT` alone does not round off the error of binary fractions first, so 19.99*100 gives 1998.
                let name = formula
                    .trim_end_matches(|c: char| c.is_alphanumeric() || c == '.')
                    .len();
                if formula[name..].eq_ignore_ascii_case("INT") {
                    formula.replace_range(name.., "FLOOR.MATH");
                }
                let is_list = c == '{' || (c == '[' && open.last() == Some(&true));
                open.push(is_list || formula.trim_end().ends_with(char::is_alphanumeric));
                formula.push(if c == '[' { '(' } else { c });
            }
            ')' | ']' | '}' => {
                open.pop().ok_or_else(|| explained("#ERROR!"))?;
                formula.push(if c == ']' { ')' } else { c });
            }
            ',' if groups_digits(&written[..at], &written[at + 1..]) => match open.last() {
                Some(true)
                    if has_spaced_commas
                        || looks_grouped(&written[..at], &written[at + 1..], &mut short_groups) =>
                {
                    return Err("A comma may group digits or part arguments here. Write numbers with none, and a space after each comma, as SUM(1234.5, 20).".to_owned());
                }
                Some(true) => formula.push(c),
                _ => {}
            },
            _ => formula.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    match open.is_empty() {
        true => Ok(formula),
        false => Err(explained("#ERROR!")),
    }
}

/// Of a comma between arguments that could also group digits. One such as that of `MAX(5,120)` is
/// no sign of it, and `short_groups` counts those.
fn looks_grouped(before: &str, after: &str, short_groups: &mut usize) -> bool {
    let start = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = before.len() - start.len();
    let is_term = start.ends_with(['+', '-', '*']) || after[3..].starts_with(['+', '-', '*']);
    *short_groups += usize::from(digits == 1 || (digits == 2 && is_term));
    after.starts_with('0')
        || start.ends_with(['$', '€', '£', '₺'])
        || (digits == 1 && after[3..].starts_with('.'))
        || *short_groups > 1
}

fn groups_digits(before: &str, after: &str) -> bool {
    let start = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let (leading, following) = (
        &before[start.len()..],
        after.bytes().take_while(u8::is_ascii_digit).count(),
    );
    (1..=3).contains(&leading.len())
        && following == 3
        && !start.ends_with('.')
        && (start.ends_with(',') || !leading.starts_with('0'))
}

#[cfg(test)]
mod tests {
    use super::evaluate;

    #[test]
    fn a_formula_gives_what_a_spreadsheet_shows() {
        for (formula, expected) in [
            ("0.1+0.2", "0.3"),
            ("=7/2", "3.5"),
            ("ROUND((39020-30093)/30093*100, 2)", "29.66"),
            ("ROUND(2.675,2)", "2.68"),
            ("200*15%", "30"),
            ("-2^2", "4"),
            ("[$1,496.5 − 1,202.5] ÷ 2", "147"),
            ("1,000,000*1.1", "1100000"),
            ("sum(100,200,300)", "600"),
            ("SUM(85,120,95,130)", "430"),
            ("ROUND(PMT(0.05/12,360,200000),2)", "-1073.64"),
            ("DATE(2024,3,1)-DATE(2024,2,1)", "29"),
            ("LOG10(1000)", "3"),
            ("int(19.99*100)+INT(-2.5)", "1996"),
            ("DAYS(\"2025-08-01\",\"2025-02-01\")", "181"),
            ("TEXT(DATE(2025,3,1),\"yyyy-mm-dd\")", "\"2025-03-01\""),
            ("2000-15-10", "1975"),
            ("SUM({3,5,10})", "18"),
            ("IF(2>1,\"a, [b]\",0)", "\"a, [b]\""),
            ("1>2", "false"),
        ] {
            assert_eq!(
                evaluate(formula).map(|it| it.value.to_string()).as_deref(),
                Ok(expected),
                "{formula}"
            );
        }
    }

    #[test]
    fn what_would_be_wrong_or_impure_is_an_error() {
        for (formula, cause) in [
            ("1/0", "#DIV/0!"),
            ("B2+1", "#REF!"),
            ("SUM(A:A)", "#REF!"),
            ("sales*2", "#NAME?"),
            ("TOPLA(1,2)", "#NAME?"),
            ("10^400", "too large"),
            ("1,5*2", "#ERROR!"),
            ("0,123*2", "#ERROR!"),
            ("1.234,56+1", "#ERROR!"),
            ("39 020+1", "#ERROR!"),
            ("(1+2", "#ERROR!"),
            ("1+2)*3", "#ERROR!"),
            ("SUM(1,234.5, 2,100)", "comma"),
            ("SUM(1,000)", "comma"),
            ("SUM($1,250,300)", "comma"),
            ("SUM(1,250+2,300)", "comma"),
            ("AVERAGE(1,250.50,980.25)", "comma"),
            ("MAX(0,12,500-10,250)", "comma"),
            ("rand()", "not available"),
            ("INDIRECT(\"A2\")", "not available"),
            ("SEQUENCE(3)", "several"),
            ("TEXT(0.999,\"0.00\")", "ROUND"),
            ("DAYS(\"01.08.2025\",\"01.02.2025\")", "DATE("),
            ("2025-03-01-2025-01-15", "DATE("),
            ("(01/03/2025)-(15/01/2025)", "DATE("),
            ("NPV(0.1,{3000,4200})", "braces"),
            ("AVERAGE([120,135,150])", "#ERROR!"),
        ] {
            let result = evaluate(formula);
            assert!(
                result.as_ref().is_err_and(|it| it.contains(cause)),
                "{formula}: {result:?}"
            );
        }
    }
}
