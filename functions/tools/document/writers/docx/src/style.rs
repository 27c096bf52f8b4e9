//! The paragraph styles. Both the file and the estimate of its layout read them here.

use moratus_writer_common::look::{ACCENT, CODE_FILL, MUTED, RULE, SOFT_INK};

use crate::density::{Density, LOOSEST, SINGLE};
use crate::numbering::STEP;

/// These leave room for the styles' borders.
pub const QUOTE_INDENT: usize = 240;
pub const CODE_INDENT: usize = 120;
pub const CODE_FONT: &str = "Consolas";
/// Code within a line is narrowed, in percent, to sit well beside the text.
pub const INLINE_CODE_WIDTH: usize = 90;
/// The exact height of a paragraph that holds no text.
pub const THIN_LINE: usize = 120;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Body,
    Title,
    /// From 1 to 6.
    Heading(u8),
    ListBullet,
    ListNumber,
    ListContinue,
    Quote,
    Code,
    Rule,
    /// A thin empty paragraph. Word joins tables, and boxes, that have nothing between them.
    Gap,
    Figure,
    TableText,
    TableTextSmall,
    Footnote,
    Footer,
    ContentsHeading,
    /// An entry for a heading of this level, which is the document's highest or the one below.
    Contents {
        level: u8,
        is_top: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Look {
    pub size: usize,
    pub bold: bool,
    pub italic: bool,
    pub colour: Option<&'static str>,
    pub before: usize,
    pub after: usize,
    pub line: usize,
    pub left: usize,
    pub right: usize,
    /// Whole, and on the page of what follows.
    pub keeps: bool,
    pub border: Option<Border>,
}

#[derive(Clone, Copy)]
pub struct Border {
    pub sides: &'static [&'static str],
    pub eighths: usize,
    /// Its distance from the text.
    pub points: usize,
    pub colour: &'static str,
}

impl Style {
    /// Word knows its own styles by these names, whatever its language.
    pub fn id_and_name(self) -> (&'static str, &'static str) {
        const HEADINGS: [(&str, &str); 6] = [
            ("Heading1", "heading 1"),
            ("Heading2", "heading 2"),
            ("Heading3", "heading 3"),
            ("Heading4", "heading 4"),
            ("Heading5", "heading 5"),
            ("Heading6", "heading 6"),
        ];
        const CONTENTS: [(&str, &str); 6] = [
            ("TOC1", "toc 1"),
            ("TOC2", "toc 2"),
            ("TOC3", "toc 3"),
            ("TOC4", "toc 4"),
            ("TOC5", "toc 5"),
            ("TOC6", "toc 6"),
        ];
        let index = |level: u8| usize::from(level.clamp(1, 6)) - 1;
        match self {
            Self::Body => ("BodyText", "Body Text"),
            Self::Title => ("Title", "Title"),
            Self::Heading(level) => HEADINGS[index(level)],
            Self::ListBullet => ("ListBullet", "List Bullet"),
            Self::ListNumber => ("ListNumber", "List Number"),
            Self::ListContinue => ("ListContinue", "List Continue"),
            Self::Quote => ("Quote", "Quote"),
            Self::Code => ("Code", "Code"),
            Self::Rule => ("Rule", "Rule"),
            Self::Gap => ("Gap", "Gap"),
            Self::Figure => ("Figure", "Figure"),
            Self::TableText => ("TableText", "Table Text"),
            Self::TableTextSmall => ("TableTextSmall", "Table Text Small"),
            Self::Footnote => ("FootnoteText", "footnote text"),
            Self::Footer => ("Footer", "footer"),
            Self::ContentsHeading => ("TOCHeading", "TOC Heading"),
            Self::Contents { level, .. } => CONTENTS[index(level)],
        }
    }

    pub fn id(self) -> &'static str {
        self.id_and_name().0
    }

    pub fn is_thin(self) -> bool {
        matches!(self, Self::Rule | Self::Gap)
    }

    pub fn look(self, density: Density) -> Look {
        let plain = |size, before, after| Look {
            size: density.type_size(size),
            before: density.space(before),
            after: density.space(after),
            line: SINGLE,
            ..Look::default()
        };
        let text = |before, after| Look {
            line: density.line,
            ..plain(LOOSEST.size, before, after)
        };
        let heading = |size, before, after| Look {
            bold: true,
            colour: Some(ACCENT),
            keeps: true,
            ..plain(size, before, after)
        };
        let border = |sides, eighths, points, colour| {
            Some(Border {
                sides,
                eighths,
                points,
                colour,
            })
        };
        match self {
            Self::Body => text(120, 120),
            Self::Title => Look {
                border: border(&["w:bottom"], 8, 6, ACCENT),
                ..heading(480, 0, 260)
            },
            Self::Heading(..=1) => heading(320, 360, 100),
            Self::Heading(2) | Self::ContentsHeading => heading(280, 320, 80),
            Self::Heading(3) => heading(240, 240, 60),
            Self::Heading(4) => heading(220, 200, 60),
            Self::Heading(5) => Look {
                colour: Some(MUTED),
                ..heading(220, 180, 60)
            },
            Self::Heading(_) => Look {
                bold: false,
                italic: true,
                ..Self::Heading(5).look(density)
            },
            Self::ListBullet | Self::ListNumber => text(0, 60),
            Self::ListContinue => Look {
                left: STEP,
                ..text(60, 60)
            },
            Self::Quote => Look {
                colour: Some(SOFT_INK),
                left: QUOTE_INDENT,
                right: QUOTE_INDENT,
                border: border(&["w:left"], 18, 10, RULE),
                ..text(160, 160)
            },
            Self::Code => Look {
                left: CODE_INDENT,
                right: CODE_INDENT,
                border: border(&["w:top", "w:left", "w:bottom", "w:right"], 4, 5, CODE_FILL),
                ..plain(180, 140, 140)
            },
            Self::Rule => Look {
                border: border(&["w:bottom"], 4, 1, RULE),
                ..plain(220, 60, 200)
            },
            Self::Gap => plain(220, 0, 0),
            Self::Figure => plain(220, 180, 200),
            Self::TableText => plain(200, 0, 0),
            Self::TableTextSmall => plain(160, 0, 0),
            Self::Footnote => Look {
                colour: Some(SOFT_INK),
                ..plain(170, 0, 30)
            },
            Self::Footer => Look {
                colour: Some(MUTED),
                ..plain(180, 0, 0)
            },
            Self::Contents { is_top: true, .. } => Look {
                colour: Some(ACCENT),
                ..plain(220, 100, 20)
            },
            Self::Contents { .. } => Look {
                colour: Some(SOFT_INK),
                left: STEP,
                ..plain(200, 0, 20)
            },
        }
    }
}

impl Look {
    /// The height that its border adds on one side.
    pub fn edge(&self, side: &str) -> usize {
        let border = self.border.filter(|border| border.sides.contains(&side));
        border.map_or(0, |border| border.points * 20 + border.eighths * 20 / 8)
    }
}
