//! Numbers, percentages and money.

use std::collections::HashSet;

use moratus_markdown::language::Language;

use super::{Reading, Value, is_digits};

/// Excel rounds anything longer.
const MAX_DIGITS: usize = 15;
const MAX_DECIMALS: usize = 20;
const UNITS: &str = "% $ € £ ₺ ¥ ₹ ₽ ₩ ₴ ₼ US$ R$ A$ C$ zł Kč kr TL TRY USD EUR GBP JPY CHF CNY CAD AUD INR RUB SEK NOK DKK PLN AED SAR BRL KRW MXN";

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    None,
    Before(char),
    /// Between the unit and the digits, as in `%-3`.
    Within(char),
    Brackets,
}

/// The digits as one decimal mark reads them.
struct Digits {
    /// As Rust writes a number.
    plain: String,
    grouped: bool,
    decimals: usize,
}

/// A number as written, which at least one decimal mark can read.
pub struct Figure<'a> {
    sign: Sign,
    /// The unit, on either side, with its space.
    prefix: &'a str,
    suffix: &'a str,
    body: &'a str,
    by_point: Option<Digits>,
    by_comma: Option<Digits>,
}

impl<'a> Figure<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let bracketed = cell
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'));
        let (mut sign, rest) = match (bracketed, cell.chars().next()?) {
            (Some(inner), _) => (Sign::Brackets, inner),
            (None, sign @ ('+' | '-')) => (Sign::Before(sign), &cell[1..]),
            (None, _) => (Sign::None, cell),
        };
        let start = rest.find(|c: char| c.is_ascii_digit())?;
        let end = rest.rfind(|c: char| c.is_ascii_digit())? + 1;
        let (mut prefix, body, suffix) = (&rest[..start], &rest[start..end], &rest[end..]);
        if let (Sign::None, Some(within @ ('+' | '-'))) = (sign, prefix.chars().last()) {
            (sign, prefix) = (Sign::Within(within), &prefix[..prefix.len() - 1]);
        }
        let is_unit = |unit: &str| UNITS.split(' ').any(|known| known == unit.trim());
        let has_known_unit = match (prefix, suffix) {
            ("", "") => true,
            // `TL-100` is more likely the name of a part.
            (unit, "") => {
                is_unit(unit)
                    && !(matches!(sign, Sign::Within(_)) && unit.ends_with(char::is_alphabetic))
            }
            ("", unit) => is_unit(unit),
            _ => false,
        };
        // `(1)` marks a note and `(2024)` is a year.
        let is_aside = sign == Sign::Brackets && is_digits(rest) && matches!(rest.len(), 1 | 4);
        let (by_point, by_comma) = (digits(body, '.', ','), digits(body, ',', '.'));
        let is_number = has_known_unit && !is_aside && (by_point.is_some() || by_comma.is_some());
        is_number.then_some(Self {
            sign,
            prefix,
            suffix,
            body,
            by_point,
            by_comma,
        })
    }

    fn unit(&self) -> &'a str {
        if self.prefix.is_empty() {
            self.suffix.trim()
        } else {
            self.prefix.trim()
        }
    }

    /// Whether its decimal mark is a comma, if it can be read in only one way.
    fn only_mark(&self) -> Option<bool> {
        (self.by_point.is_some() != self.by_comma.is_some()).then_some(self.by_comma.is_some())
    }

    fn read(&self, comma: bool) -> Reading {
        let Some(digits) = (if comma {
            &self.by_comma
        } else {
            &self.by_point
        }) else {
            return Reading::Text;
        };
        let is_negative = matches!(
            self.sign,
            Sign::Before('-') | Sign::Within('-') | Sign::Brackets
        );
        // Dividing by 100 would round a second time.
        let exponent = if self.unit() == "%" { "e-2" } else { "" };
        let Ok(size) = format!("{}{exponent}", digits.plain).parse::<f64>() else {
            return Reading::Text;
        };
        let (prefix, suffix) = (literal(self.prefix), literal(self.suffix));
        let core = digits_format(digits.grouped, digits.decimals) + &suffix;
        let format = match self.sign {
            Sign::None | Sign::Before('-') => format!("{prefix}{core}"),
            Sign::Before(_) => format!("\\+{prefix}{core};\\-{prefix}{core}"),
            Sign::Within('-') => format!("{prefix}{core};{prefix}\\-{core}"),
            Sign::Within(_) => format!("{prefix}\\+{core};{prefix}\\-{core}"),
            Sign::Brackets => format!("{prefix}{core};\\({prefix}{core}\\)"),
        };
        Reading::Number(Value {
            number: if is_negative { 0.0 - size } else { size },
            format,
        })
    }
}

pub fn digits_format(grouped: bool, decimals: usize) -> String {
    let whole = if grouped { "#,##0" } else { "0" };
    if decimals == 0 {
        whole.to_owned()
    } else {
        format!("{whole}.{}", "0".repeat(decimals))
    }
}

fn literal(unit: &str) -> String {
    match unit.trim() {
        "" | "%" => unit.replace(' ', "\\ "),
        _ => format!("\"{unit}\""),
    }
}

fn digits(body: &str, mark: char, separator: char) -> Option<Digits> {
    let (whole, fraction) = match body.split_once(mark) {
        Some((whole, fraction)) => (whole, is_digits(fraction).then_some(fraction)?),
        None => (body, ""),
    };
    let separator = [' ', '\'', '’']
        .into_iter()
        .find(|c| whole.contains(*c))
        .unwrap_or(separator);
    let mut groups = whole.split(separator);
    let first = groups.next().filter(|first| is_digits(first))?;
    let grouped = first.len() < whole.len();
    let is_well_grouped =
        !grouped || (first.len() <= 3 && groups.all(|group| group.len() == 3 && is_digits(group)));
    let is_padded = first.starts_with('0') && whole.len() > 1;
    let whole = whole.replace(separator, "");
    let significant = format!("{whole}{fraction}").trim_start_matches('0').len();
    let fits = significant <= MAX_DIGITS && fraction.len() <= MAX_DECIMALS;
    (is_well_grouped && !is_padded && fits).then(|| Digits {
        plain: format!("{whole}.{fraction}0"),
        grouped,
        decimals: fraction.len(),
    })
}

/// The decimal marks that a column is seen to use.
pub struct Marks<'a> {
    /// Whether the language's mark is a comma.
    native: bool,
    /// The units of the figures that only the language's mark reads, and only the other.
    native_units: HashSet<&'a str>,
    foreign_units: HashSet<&'a str>,
    /// Where the mark is a point, `1,2` may be a list and `1.234.567` a code.
    trusts_foreign: bool,
}

impl<'a> Marks<'a> {
    pub fn of<'b>(figures: impl Iterator<Item = &'b Figure<'a>>, language: &Language) -> Self
    where
        'a: 'b,
    {
        let native = language.has_decimal_comma();
        let mut marks = Self {
            native,
            native_units: HashSet::new(),
            foreign_units: HashSet::new(),
            trusts_foreign: native,
        };
        for figure in figures {
            let Some(mark) = figure.only_mark() else {
                continue;
            };
            if mark == native {
                marks.native_units.insert(figure.unit());
            } else {
                marks.foreign_units.insert(figure.unit());
                marks.trusts_foreign |= !figure.unit().is_empty()
                    || (figure.body.contains('.') && figure.body.contains(','));
            }
        }
        marks
    }

    pub fn read(&self, figure: &Figure) -> Reading {
        let unit = figure.unit();
        match figure.only_mark() {
            Some(mark) if mark == self.native || self.trusts_foreign => figure.read(mark),
            Some(_) => Reading::Ambiguous,
            None if self.foreign_units.is_empty() || !figure.body.contains(['.', ',']) => {
                figure.read(self.native)
            }
            // `1.250`: only figures of its own unit are evidence, since `%12.5` is often written
            // beside `1.250 TL`.
            None => match (
                self.native_units.contains(unit),
                self.foreign_units.contains(unit),
            ) {
                (true, false) => figure.read(self.native),
                (false, true) if self.trusts_foreign && self.native_units.is_empty() => {
                    figure.read(!self.native)
                }
                _ => Reading::Ambiguous,
            },
        }
    }
}
