//! What the author should know about a file that was still written.

/// A model reads the warnings, so one mistake made many times must not fill its context.
const MAX_PER_CODE: usize = 10;

/// Every code with its cause, from which `docs/errors.md` is made.
#[rustfmt::skip]
pub const WARNING_CODES: &[(&str, &str)] = &[
    ("unsupported_figure", "No cited source has a [figure](figures.md), or a total is wrong. Also on a run"),
    ("misplaced_figure", "The source has a figure for another period, subject, unit or direction. Also on a run"),
    ("unread_markup", "Markup is printed as it was typed, or a stored chart has a key that is not known"),
    ("template_prompt", "The template's header or footer still has a prompt, such as `[title]`, or named an earlier report's period or scale, which was left out"),
    ("prose_on_slides", "PowerPoint: many sections run on over several slides"),
    ("extra_cells", "A table's row has more cells than its header, so the table was widened"),
    ("unknown_source", "A citation mark names no known source, so it stays text. On a run: its `output` has an address that no tool returned"),
    ("unused_footnote", "A footnote is defined and never cited"),
    ("image_omitted", "The image is a URL, or not a usable file of the owner's, so its alt text stands in"),
    ("link_removed", "Only `http`, `https` and `mailto` addresses become links"),
    ("control_characters", "Characters that XML forbids were taken out"),
    ("invalid_language", "`language` is not a usable tag"),
    ("missing_glyph", "PDF: no embedded font has the characters named"),
    ("max_pages_ignored", "Excel has no pages"),
    ("ambiguous_value", "Excel: a value has two readings, so it stays text"),
    ("cell_split", "Excel: more text than one cell holds"),
    ("row_too_tall", "Excel: more text than one row shows"),
    ("link_as_text", "Excel: past its own limits on links"),
    ("too_many_formats", "Excel: past its own limit on number formats"),
    ("table_split", "PowerPoint: a wide table is shown in parts"),
    ("title_shortened", "PowerPoint: a long heading is given in full in the body"),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warning {
    pub code: &'static str,
    pub message: String,
}

/// Warnings in the order found, without repeats.
#[derive(Default)]
pub struct Warnings(Vec<Warning>);

impl Warnings {
    pub fn add(&mut self, code: &'static str, message: impl Into<String>) {
        debug_assert!(WARNING_CODES.iter().any(|(listed, _)| *listed == code));
        let message = message.into();
        let warning = Warning { code, message };
        let alike = self.0.iter().filter(|known| known.code == code).count();
        if alike < MAX_PER_CODE && !self.0.contains(&warning) {
            self.0.push(warning);
        }
    }

    pub fn into_vec(self) -> Vec<Warning> {
        self.0
    }
}
