//! The paragraph styles, and how each looks unless a template has its own.

use moratus_writer_common::look::{CODE_FILL, MUTED, Palette, RULE, SOFT_INK};
use moratus_writer_common::typeface::Typeface;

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

/// The room for a number in the list of sources.
pub const SOURCE_INDENT: usize = 440;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Style {
    Body,
    Title,
    Subtitle,
    Author,
    Date,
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
    Caption,
    /// The line under a table or a figure that names its source.
    Credit,
    /// In the closing list.
    Source,
    TableText,
    TableTextSmall,
    Footnote,
    Header,
    Footer,
    ContentsHeading,
    /// An entry for a heading of this level, which is the document's highest or the one below.
    Contents {
        level: u8,
        is_top: bool,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Look<'a> {
    pub typeface: Typeface,
    pub is_in_capitals: bool,
    pub size: usize,
    pub bold: bool,
    pub italic: bool,
    pub colour: Option<&'a str>,
    pub before: usize,
    pub after: usize,
    pub line: Leading,
    pub left: usize,
    pub right: usize,
    /// Whole, and on the page of what follows.
    pub keeps: bool,
    pub opens_page: bool,
    /// It stands at a place of its own, outside the flow of the text.
    pub is_framed: bool,
    pub is_numbered: bool,
    /// It has no space toward a neighbour of the same style.
    pub is_contextual: bool,
    pub border: Option<Border<'a>>,
    /// What its borders add to its height.
    pub edges: usize,
}

impl Look<'_> {
    /// The attributes of its `w:spacing`.
    pub fn spacing(&self) -> [(&'static str, String); 4] {
        let (line, rule) = match self.line {
            Leading::Multiple(line) => (line, "auto"),
            Leading::AtLeast(line) => (line, "atLeast"),
            Leading::Exact(line) => (line, "exact"),
        };
        [
            ("w:before", self.before.to_string()),
            ("w:after", self.after.to_string()),
            ("w:line", line.to_string()),
            ("w:lineRule", rule.to_owned()),
        ]
    }
}

#[derive(Clone, Copy)]
pub enum Leading {
    /// In 240ths of the font's own line.
    Multiple(usize),
    AtLeast(usize),
    Exact(usize),
}

impl Default for Leading {
    fn default() -> Self {
        Leading::Multiple(SINGLE)
    }
}

impl Leading {
    /// Of a line that is so high at single spacing.
    pub fn height(self, single: f64) -> f64 {
        match self {
            Leading::Multiple(parts) => single * parts as f64 / SINGLE as f64,
            Leading::AtLeast(least) => single.max(least as f64),
            Leading::Exact(height) => height as f64,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Border<'a> {
    pub sides: &'static [&'static str],
    pub eighths: usize,
    /// Its distance from the text.
    pub points: usize,
    pub colour: &'a str,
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
            Self::Subtitle => ("Subtitle", "Subtitle"),
            Self::Author => ("Author", "Author"),
            Self::Date => ("Date", "Date"),
            Self::Caption => ("Caption", "caption"),
            Self::Credit => ("Credit", "Credit"),
            Self::Source => ("Source", "Source"),
            Self::Header => ("Header", "header"),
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

    /// `top_level` is that of the document's highest headings.
    pub fn all(top_level: u8) -> impl Iterator<Item = Style> {
        use Style::*;
        let plain = [
            Body,
            Title,
            Subtitle,
            Author,
            Date,
            ListBullet,
            ListNumber,
            ListContinue,
            Quote,
            Code,
            Rule,
            Gap,
            Figure,
            Caption,
            Credit,
            Source,
            TableText,
            TableTextSmall,
            Footnote,
            Header,
            Footer,
            ContentsHeading,
        ];
        let contents = (1..=6).map(move |level| Contents {
            level,
            is_top: level <= top_level,
        });
        plain
            .into_iter()
            .chain((1..=6).map(Heading))
            .chain(contents)
    }

    /// Word has no such style, so a template's of the same name may be for something else.
    pub fn is_custom(self) -> bool {
        use Style::*;
        matches!(
            self,
            Code | Rule | Gap | Figure | Credit | Source | TableText | TableTextSmall
        )
    }

    /// Whether it is a kind of body text.
    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::ListBullet | Self::ListNumber | Self::ListContinue | Self::Quote
        )
    }

    /// Where its text begins, unless a template says otherwise.
    pub fn usual_indent(self) -> usize {
        match self {
            Self::ListContinue | Self::Contents { is_top: false, .. } => STEP,
            Self::Quote => QUOTE_INDENT,
            Self::Code => CODE_INDENT,
            _ => 0,
        }
    }

    pub fn look(self, density: Density, palette: &Palette) -> Look<'_> {
        let accent = palette.accent.as_str();
        let plain = |size, before, after| Look {
            size: density.type_size(size),
            before: density.space(before),
            after: density.space(after),
            left: self.usual_indent(),
            ..Look::default()
        };
        let text = |before, after| Look {
            line: Leading::Multiple(density.line),
            ..plain(LOOSEST.size, before, after)
        };
        let heading = |size, before, after| Look {
            bold: true,
            colour: Some(accent),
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
        let thin = Leading::Exact(THIN_LINE);
        let look = match self {
            Self::Subtitle => Look {
                colour: Some(SOFT_INK),
                ..plain(300, 0, 360)
            },
            Self::Author | Self::Date => Look {
                colour: Some(SOFT_INK),
                ..plain(230, 0, 60)
            },
            Self::Caption => heading(200, 220, 80),
            Self::Credit => Look {
                colour: Some(MUTED),
                ..plain(180, 60, 200)
            },
            Self::Source => plain(190, 0, 70),
            Self::Body => text(120, 120),
            Self::Title => Look {
                border: border(&["w:bottom"], 8, 6, accent),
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
                ..Self::Heading(5).look(density, palette)
            },
            Self::ListBullet | Self::ListNumber => text(0, 60),
            Self::ListContinue => text(60, 60),
            Self::Quote => Look {
                colour: Some(SOFT_INK),
                right: QUOTE_INDENT,
                border: border(&["w:left"], 18, 10, RULE),
                ..text(160, 160)
            },
            Self::Code => Look {
                is_contextual: true,
                right: CODE_INDENT,
                border: border(&["w:top", "w:left", "w:bottom", "w:right"], 4, 5, CODE_FILL),
                ..plain(180, 140, 140)
            },
            Self::Rule => Look {
                border: border(&["w:bottom"], 4, 1, RULE),
                line: thin,
                ..plain(220, 60, 200)
            },
            Self::Gap => Look {
                line: thin,
                ..plain(220, 0, 0)
            },
            Self::Figure => plain(220, 180, 200),
            Self::TableText => plain(200, 0, 0),
            Self::TableTextSmall => plain(160, 0, 0),
            Self::Footnote => Look {
                colour: Some(SOFT_INK),
                ..plain(170, 0, 30)
            },
            Self::Header | Self::Footer => Look {
                colour: Some(MUTED),
                ..plain(180, 0, 0)
            },
            Self::Contents { is_top: true, .. } => Look {
                colour: Some(accent),
                ..plain(220, 100, 20)
            },
            Self::Contents { .. } => Look {
                colour: Some(SOFT_INK),
                ..plain(200, 0, 20)
            },
        };
        let edges = look.border.map_or(0, |border| {
            let level = border
                .sides
                .iter()
                .filter(|it| ["w:top", "w:bottom"].contains(it));
            level.count() * (border.points * 20 + border.eighths * 20 / 8)
        });
        Look { edges, ..look }
    }
}
