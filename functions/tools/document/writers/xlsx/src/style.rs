//! The look of a cell.

use moratus_markdown::model::{self, Alignment};
use moratus_writer_common::look::{ACCENT, GRID, HEADER_FILL, INK, LINK};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, FormatUnderline};

const CODE_FONT: &str = "Consolas";

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f64,
    pub bold: bool,
    pub colour: &'static str,
    pub fill: Option<&'static str>,
    pub rule_below: Option<&'static str>,
    pub rule_left: Option<&'static str>,
    pub across: FormatAlign,
    pub down: FormatAlign,
    pub indent: u8,
}

impl Style {
    pub const PROSE: Self = Self {
        size: 11.0,
        bold: false,
        colour: INK,
        fill: None,
        rule_below: None,
        rule_left: None,
        across: FormatAlign::Left,
        down: FormatAlign::VerticalCenter,
        indent: 0,
    };

    pub fn body(alignment: Alignment) -> Self {
        let (across, indent) = match alignment {
            Alignment::Left => (FormatAlign::Left, 1),
            Alignment::Center => (FormatAlign::Center, 0),
            // Clear of the filter's button, and the figures stay under their header.
            Alignment::Right => (FormatAlign::Right, 2),
        };
        Self {
            across,
            indent,
            rule_below: Some(GRID),
            ..Self::PROSE
        }
    }

    pub fn header(alignment: Alignment) -> Self {
        Self {
            bold: true,
            colour: ACCENT,
            fill: Some(HEADER_FILL),
            rule_below: Some(ACCENT),
            ..Self::body(alignment)
        }
    }

    pub fn font(&self, run: &model::Format) -> Format {
        let mut font = Format::new()
            .set_font_size(self.size)
            .set_font_color(self.colour);
        if self.bold || run.bold {
            font = font.set_bold();
        }
        if run.italic {
            font = font.set_italic();
        }
        if run.struck {
            font = font.set_font_strikethrough();
        }
        if run.code {
            font = font.set_font_name(CODE_FONT).set_font_size(self.size - 1.0);
        }
        if run.link.is_some() {
            font = font
                .set_font_color(LINK)
                .set_underline(FormatUnderline::Single);
        }
        font
    }

    pub fn cell(&self, run: &model::Format) -> Format {
        let mut cell = self
            .font(run)
            .set_align(self.across)
            .set_align(self.down)
            .set_indent(self.indent);
        if let Some(fill) = self.fill {
            cell = cell.set_background_color(fill);
        }
        if let Some(colour) = self.rule_below {
            cell = cell
                .set_border_bottom(FormatBorder::Thin)
                .set_border_bottom_color(colour);
        }
        if let Some(colour) = self.rule_left {
            cell = cell
                .set_border_left(FormatBorder::Thick)
                .set_border_left_color(colour);
        }
        cell
    }
}
