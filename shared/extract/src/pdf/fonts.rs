//! What a glyph says, and how wide it is.

use std::collections::HashMap;
use std::sync::LazyLock;

use hayro_font::{CharCode, FontCache, FontGlyph, GlyphId, OutlineGlyph, StandardFont};
use hayro_interpret::InterpreterSettings;
use hayro_interpret::font::Glyph;
use hayro_interpret::hayro_cmap::BfString;
use unicode_bidi::{BidiClass, bidi_class};
use unicode_normalization::UnicodeNormalization;

pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// The interpreter draws a font that is not embedded with one of these, and stretches each glyph to
/// the width that the file asks for. Their own widths undo that.
static STAND_INS: LazyLock<HashMap<u128, HashMap<GlyphId, f64>>> = LazyLock::new(|| {
    use StandardFont::*;
    let fonts = [
        [
            Helvetica,
            HelveticaBold,
            HelveticaOblique,
            HelveticaBoldOblique,
        ],
        [Courier, CourierBold, CourierOblique, CourierBoldOblique],
        [TimesRoman, TimesBold, TimesItalic, TimesBoldItalic],
    ];
    let mut widths: HashMap<u128, HashMap<GlyphId, f64>> = HashMap::new();
    for (_, glyph, width) in fonts.into_iter().flatten().flat_map(standard_glyphs) {
        let font = widths.entry(glyph.identifier().font_key()).or_default();
        font.insert(glyph.glyph_id(), width);
    }
    widths
});

static SYMBOLS: LazyLock<HashMap<u32, char>> = LazyLock::new(|| {
    let glyphs = standard_glyphs(StandardFont::Symbol).into_iter();
    let known = glyphs.filter_map(|(code, glyph, _)| match glyph.as_unicode()? {
        BfString::Char(c) => Some((code, c)),
        BfString::String(_) => None,
    });
    known.collect()
});

fn standard_glyphs(font: StandardFont) -> Vec<(u32, OutlineGlyph, f64)> {
    let resolver = InterpreterSettings::default().font_resolver;
    let Some(font) = FontCache::new().standard_font(font, &resolver) else {
        return Vec::new();
    };
    let glyph = |value| {
        let code = CharCode { value, len: 1 };
        let id = Some(font.map_code(code)).filter(|id| *id != GlyphId::NOTDEF)?;
        let FontGlyph::Outline(glyph) = font.glyph(id, code) else {
            return None;
        };
        let width = f64::from(glyph.advance_width()?) / font.glyph_stretch(id, code);
        Some((value, glyph, width))
    };
    (32..=255).filter_map(glyph).collect()
}

pub fn key(glyph: &Glyph) -> u128 {
    match glyph {
        Glyph::Outline(glyph) => glyph.identifier().font_key(),
        Glyph::Type3(_) => 0,
    }
}

/// `across` and `up` are the page's units for one of the glyph's.
pub fn width(glyph: &Glyph, font: u128, across: f64, up: f64) -> f64 {
    let stated = |width: Option<f32>| f64::from(width.unwrap_or(500.0)).abs();
    match (glyph, STAND_INS.get(&font)) {
        (Glyph::Outline(glyph), Some(widths)) => match widths.get(&glyph.glyph_id()) {
            Some(own) => own * across,
            None => stated(glyph.advance_width()) * up,
        },
        (Glyph::Outline(glyph), None) => stated(glyph.advance_width()) * across,
        (Glyph::Type3(glyph), _) => stated(glyph.advance_width()) * across,
    }
}

/// Returns whether the text is a guess.
pub fn write_text(glyph: &Glyph, out: &mut String) -> bool {
    let start = out.len();
    match glyph.as_unicode() {
        Some(BfString::Char(c)) => write_char(c, glyph, out),
        Some(BfString::String(text)) => text.chars().for_each(|c| write_char(c, glyph, out)),
        None => {
            let guess = guess(glyph);
            out.push_str(&guess.clone().unwrap_or_else(|| unknown(glyph).into()));
            return guess.is_some();
        }
    }
    // Lines are put together from the left, and turned round later.
    if out[start..].chars().any(is_right_to_left) {
        let turned = String::from_iter(out.drain(start..).rev());
        out.push_str(&turned);
    }
    false
}

/// Old fonts with nameless glyphs, such as TeX's bitmaps, mostly keep to ASCII's codes. The codes
/// of a TrueType subset mean nothing.
fn guess(glyph: &Glyph) -> Option<String> {
    const LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
    if matches!(glyph, Glyph::Outline(glyph) if glyph.font_data().is_some()) {
        return None;
    }
    match u8::try_from(glyph.char_code()).ok()? {
        code @ (11..=15 | 27..=31) => Some(LIGATURES[usize::from(code % 16 - 11)].into()),
        code @ 32..=126 => Some(char::from(code).into()),
        _ => None,
    }
}

pub fn is_right_to_left(c: char) -> bool {
    c >= '\u{590}' && matches!(bidi_class(c), BidiClass::R | BidiClass::AL)
}

fn write_char(c: char, glyph: &Glyph, out: &mut String) {
    match c {
        // Drawn, so it is a hyphen or a minus sign.
        '\u{ad}' => out.push('-'),
        '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => {}
        '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => out.extend([c].into_iter().nfkc()),
        '\u{e000}'..='\u{f8ff}' => out.push(symbol(c, glyph).unwrap_or_else(|| unknown(glyph))),
        _ if c.is_whitespace() => out.push(' '),
        _ if c.is_control() => out.push(unknown(glyph)),
        _ => out.push(c),
    }
}

/// Office programs put the signs of symbol fonts in the private use area.
fn symbol(c: char, glyph: &Glyph) -> Option<char> {
    let code = u32::from(c).checked_sub(0xf000)?;
    let name = match glyph {
        Glyph::Outline(glyph) => glyph.font_data().and_then(|font| font.postscript_name),
        Glyph::Type3(_) => None,
    };
    match code {
        0x20 => Some(' '),
        _ if name.is_none_or(|name| name.contains("Symbol")) => SYMBOLS.get(&code).copied(),
        0xfc | 0xfe => Some('✓'),
        0xfb | 0xfd => Some('✗'),
        0x6c | 0x6e | 0x75 | 0x76 | 0x9f | 0xa7 | 0xb7 | 0xd8 => Some('•'),
        _ => None,
    }
}

fn unknown(glyph: &Glyph) -> char {
    match glyph {
        Glyph::Outline(glyph)
            if glyph.glyph_id() != GlyphId::NOTDEF && glyph.outline().is_empty() =>
        {
            ' '
        }
        _ => UNKNOWN,
    }
}

/// The string of a title or an author: UTF-16 or UTF-8 after a byte-order mark, else PDFDocEncoding.
pub fn text_string(bytes: &[u8]) -> String {
    const FROM_128: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž €";
    if moratus_charset::Encoding::for_bom(bytes).is_some() {
        return moratus_charset::decode(bytes, None).text.into_owned();
    }
    let letter = |&byte: &u8| {
        let special = byte
            .checked_sub(128)
            .and_then(|at| FROM_128.chars().nth(at.into()));
        special.unwrap_or(char::from(byte))
    };
    bytes.iter().map(letter).collect()
}
