//! Digits that name something rather than count it.

use std::collections::HashSet;

use super::is_digits;
use super::number::Figure;
use crate::names::key;

/// Headers, by their last word as [`key`] folds it.
const CODE_WORDS: &str =
    "code kod kodu zip postcode sku isbn iban ean barcode barkod kimlik tckn vkn";
const PHONE_WORDS: &str = "phone telephone mobile tel fax telefon telefonu gsm faks cep";
const DOTTED_WORDS: &str = "version versions release sürüm sürümü versiyon versiyonu ip section bölüm madde date tarih tarihi saat saati";
const NUMBER_WORDS: &str = "no number numarasi";
const MIN_PHONE_DIGITS: usize = 7;

/// The kinds of code that a column holds.
pub struct Codes {
    plain: bool,
    phones: bool,
    /// Versions, section numbers, and times or days such as `14.30`.
    dotted: bool,
}

impl Codes {
    pub fn of<'a>(header: &str, cells: impl Iterator<Item = &'a str>) -> Self {
        let header = key(header);
        let words = header.split(|c: char| !c.is_alphanumeric());
        let last = words
            .rev()
            .find(|word| !word.is_empty() && !lists(NUMBER_WORDS, word));
        // "Lines of code" are counted.
        let names = |list| last.is_some_and(|word| lists(list, word)) && !header.contains(" of ");
        let cells: HashSet<&str> = cells.collect();
        let is_version = |cell: &&str| {
            let has_three_parts =
                is_dotted(cell) && cell.matches('.').count() > 1 && Figure::parse(cell).is_none();
            let counts_on = cell.strip_suffix(".10").is_some_and(|major| {
                is_digits(major) && cells.contains(format!("{major}.9").as_str())
            });
            has_three_parts || counts_on || (is_dotted(cell) && is_padded(cell))
        };
        Self {
            plain: names(CODE_WORDS) || cells.iter().any(|cell| is_digits(cell) && is_padded(cell)),
            phones: names(PHONE_WORDS),
            dotted: names(DOTTED_WORDS) || cells.iter().any(is_version),
        }
    }

    pub fn include(&self, cell: &str) -> bool {
        let digits = cell.bytes().filter(u8::is_ascii_digit).count();
        let is_dialled = cell
            .bytes()
            .all(|b| b.is_ascii_digit() || b == b' ' || b == b'+');
        let is_international = cell.starts_with('+') && digits > MIN_PHONE_DIGITS + 1;
        (self.plain && is_digits(cell))
            || (self.dotted && is_dotted(cell))
            || (is_dialled && (is_international || (self.phones && digits >= MIN_PHONE_DIGITS)))
    }
}

fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

fn is_dotted(cell: &str) -> bool {
    cell.contains('.') && cell.split('.').all(is_digits)
}

fn is_padded(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'0', b'0'..=b'9', ..])
}
