//! The fonts whose codes stand for other signs than in Unicode.

use std::borrow::Cow;

/// In the order of the Latin letters whose codes they have.
const GREEK_CAPITALS: &str = "ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ";
const GREEK: &str = "αβχδεφγηιϕκλμνοπθρστυϖωξψζ";
/// From 0xA1.
const SIGNS: &str = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…";

/// Whether the font's codes are not characters.
pub fn is_symbolic(font: &str) -> bool {
    font == "Symbol" || font.starts_with("Wingdings")
}

/// Word may add 0xF000 to such a font's codes.
pub fn of_font(font: &str, code: u32) -> char {
    match (font, code) {
        ("Symbol", ..=0xff | 0xf000..=0xf0ff) => symbol(code as u8),
        ("Wingdings", ..=0xff | 0xf000..=0xf0ff) => wingding(code as u8),
        (_, ..=0xff | 0xf000..=0xf0ff) if is_symbolic(font) => '•',
        (_, 0xf000..=0xf0ff) => '\u{fffd}',
        _ => char::from_u32(code).unwrap_or('\u{fffd}'),
    }
}

/// What `text` shows in that font.
pub fn text<'a>(font: &str, text: &'a str) -> Cow<'a, str> {
    let sign = |c: char| {
        if c.is_whitespace() {
            c
        } else {
            of_font(font, c.into())
        }
    };
    match is_symbolic(font) {
        true => text.chars().map(sign).collect(),
        false => text.into(),
    }
}

fn symbol(code: u8) -> char {
    let of = |signs: &str, first: u8| signs.chars().nth(usize::from(code - first));
    let sign = match code {
        b'A'..=b'Z' => of(GREEK_CAPITALS, b'A'),
        b'a'..=b'z' => of(GREEK, b'a'),
        b'-' => Some('−'),
        b' '..=b'~' => Some(code.into()),
        0xd6 => Some('√'),
        0xd7 => Some('⋅'),
        0xe5 => Some('∑'),
        // Codes with no sign, which Word draws as an empty box.
        0x80..=0xa0 => Some('☐'),
        0xa1.. => of(SIGNS, 0xa1),
        _ => None,
    };
    sign.unwrap_or('\u{fffd}')
}

fn wingding(code: u8) -> char {
    match code {
        b' ' => ' ',
        0x6f..=0x72 | 0xa8 => '☐',
        0x78 | 0xfd => '☒',
        0xfe => '☑',
        0xfb => '✗',
        0xfc => '✓',
        0xe0 | 0xe8 => '→',
        _ => '•',
    }
}
