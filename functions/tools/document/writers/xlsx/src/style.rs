//! The look of a cell.

use moratus_markdown::model::{self, Alignment};
use moratus_writer_common::look::{GRID, INK, Palette};
use rust_xlsxwriter::{Format, FormatAlign, FormatBorder, FormatUnderline};

const CODE_FONT: &str = "Consolas";

#[derive(Clone, Copy)]
pub enum Paint {
    Fixed(&'static str),
    Accent,
    Link,
    HeaderFill,
}

impl Paint {
    fn of(self, palette: &Palette) -> &str {
        match self {
            Paint::Fixed(colour) => colour,
            Paint::Accent => &palette.accent,
            Paint::Link => &palette.link,
            Paint::HeaderFill => &palette.header_fill,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Style {
    pub size: f64,
    pub bold: bool,
    pub colour: Paint,
    pub fill: Option<Paint>,
    pub rule_below: Option<Paint>,
    pub rule_left: Option<Paint>,
    pub across: FormatAlign,
    pub down: FormatAlign,
    pub indent: u8,
}

impl Style {
    pub const PROSE: Self = Self {
        size: 11.0,
        bold: false,
        colour: Paint::Fixed(INK),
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
            rule_below: Some(Paint::Fixed(GRID)),
            ..Self::PROSE
        }
    }

    pub fn header(alignment: Alignment) -> Self {
        Self {
            bold: true,
            colour: Paint::Accent,
            fill: Some(Paint::HeaderFill),
            rule_below: Some(Paint::Accent),
            ..Self::body(alignment)
        }
    }

    pub fn font(&self, run: &model::Format, palette: &Palette) -> Format {
        let mut font = Format::new()
            .set_font_size(self.size)
            .set_font_color(self.colour.of(palette));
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
                .set_font_color(Paint::Link.of(palette))
                .set_underline(FormatUnderline::Single);
        }
        font
    }

    pub fn cell(&self, run: &model::Format, palette: &Palette) -> Format {
        let mut cell = self
            .font(run, palette)
            .set_align(self.across)
            .set_align(self.down)
            .set_indent(self.indent);
        if let Some(fill) = self.fill {
            cell = cell.set_background_color(fill.of(palette));
        }
        if let Some(colour) = self.rule_below {
            cell = cell
                .set_border_bottom(FormatBorder::Thin)
                .set_border_bottom_color(colour.of(palette));
        }
        if let Some(colour) = self.rule_left {
            cell = cell
                .set_border_left(FormatBorder::Thick)
                .set_border_left_color(colour.of(palette));
        }
        cell
    }
}
