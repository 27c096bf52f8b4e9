//! What the fonts have: how wide a character is, and which are missing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use moratus_markdown::Warnings;
use moratus_markdown::model::Format;
use moratus_writer_common::fonts;
use ttf_parser::Face;
use typst::text::is_default_ignorable;

use crate::world::FONTS;

/// Code is set smaller than the text around it, as in the template.
pub const CODE_SCALE: f64 = 0.82;
const MONO_ADVANCE: f64 = 0.603;
/// Kerning may widen a word a little.
const SLACK: f64 = 1.02;
/// Up to here, the first font has every character.
const LAST_LATIN: char = 'ž';
const MAX_NAMED: usize = 20;

/// The bold face, which is the wider.
static FALLBACK: LazyLock<Option<Face<'static>>> =
    LazyLock::new(|| Face::parse(fonts::dejavu()[3], 0).ok());

/// In ems, and no less than it is set, whichever font that is in.
pub fn advance(c: char, format: &Format, is_bold: bool) -> f64 {
    let usual = match format.code {
        true => MONO_ADVANCE * CODE_SCALE,
        false => fonts::width(
            c.encode_utf8(&mut [0; 4]),
            1.0,
            is_bold || format.bold,
            format.italic,
        ),
    };
    if c <= LAST_LATIN {
        return usual * SLACK;
    }
    if is_default_ignorable(c) {
        return 0.0;
    }
    let in_fallback = || {
        let face = FALLBACK.as_ref()?;
        let units = face.glyph_hor_advance(face.glyph_index(c)?)?;
        Some(f64::from(units) / f64::from(face.units_per_em()))
    };
    let is_usual = !format.code
        && FONTS
            .first()
            .is_some_and(|font| font.info().coverage.contains(c.into()));
    SLACK
        * if is_usual {
            usual
        } else {
            in_fallback().unwrap_or(0.0).max(usual)
        }
}

/// The characters that a document prints, past those that are sure to be there.
#[derive(Default)]
pub struct Printed(BTreeSet<char>);

impl Printed {
    pub fn include(&mut self, text: &str) {
        self.0.extend(text.chars().filter(|c| *c > LAST_LATIN));
    }

    pub fn warn_of_missing(&self, warnings: &mut Warnings) {
        let is_missing = |c: &char| {
            let is_covered = FONTS
                .iter()
                .any(|font| font.info().coverage.contains(u32::from(*c)));
            !is_covered && !c.is_whitespace() && !is_default_ignorable(*c)
        };
        let missing: Vec<char> = self.0.iter().copied().filter(is_missing).collect();
        if missing.is_empty() {
            return;
        }
        let named = missing.iter().take(MAX_NAMED);
        let mut names = named
            .map(|c| format!("{c} (U+{:04X})", u32::from(*c)))
            .collect::<Vec<_>>()
            .join(", ");
        if missing.len() > MAX_NAMED {
            names += &format!(" and {} more", missing.len() - MAX_NAMED);
        }
        warnings.add(
            "missing_glyph",
            format!("No font of the PDF has {names}, so each prints as a box. Replace them, or write the document as docx."),
        );
    }
}
