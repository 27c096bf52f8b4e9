//! What a file looks like: our own styles, or a template's with ours for what it lacks.

use std::collections::HashMap;

use moratus_markdown::model::{Block, Document};
use moratus_writer_common::look::Palette;
use moratus_writer_template::{Part, Template};

use crate::density::{Density, LOOSEST, SINGLE};
use crate::style::{Leading, Look, Style};
use crate::template::Catalogue;

/// The styles that are not a paragraph's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Other {
    Link,
    NoteMark,
    Code,
    CodeLink,
    Checkbox,
    PageNumber,
    Table,
}

/// A style in the file.
pub struct Named {
    pub id: String,
    /// `None` if it is the template's.
    pub own_name: Option<String>,
}

pub struct Design<'a> {
    pub document: &'a Document,
    pub palette: Palette,
    pub catalogue: Option<Catalogue<'a>>,
    /// By how much headings are raised. Numbered ones must start at the first level, or they would read 0.1.
    raised_by: u8,
    pub top_level: u8,
    paragraphs: HashMap<Style, (Named, Option<Look<'static>>)>,
    others: HashMap<Other, Named>,
    /// How the template's plain text looks.
    normal: Option<Look<'static>>,
}

impl Other {
    pub const ALL: [Other; 7] = [
        Other::Link,
        Other::NoteMark,
        Other::Code,
        Other::CodeLink,
        Other::Checkbox,
        Other::PageNumber,
        Other::Table,
    ];

    fn id_and_name(self) -> (&'static str, &'static str) {
        match self {
            Other::Link => ("Hyperlink", "Hyperlink"),
            Other::NoteMark => ("FootnoteReference", "footnote reference"),
            Other::Code => ("InlineCode", "Inline Code"),
            Other::CodeLink => ("CodeLink", "Code Link"),
            Other::Checkbox => ("Checkbox", "Checkbox"),
            Other::PageNumber => ("PageNumber", "page number"),
            Other::Table => ("Table", "Table"),
        }
    }

    pub fn is_custom(self) -> bool {
        !matches!(self, Other::Link | Other::NoteMark | Other::PageNumber)
    }
}

impl<'a> Design<'a> {
    pub fn new(document: &'a Document, template: Option<&'a Template>) -> Self {
        let catalogue = template.and_then(Catalogue::new);
        let theirs = catalogue.as_ref();
        let named = |found: Option<&str>, own: (&str, &str)| match (found, theirs) {
            (Some(id), _) => Named {
                id: id.to_owned(),
                own_name: None,
            },
            (None, _) => {
                let (id, name) =
                    theirs.map_or((own.0.to_owned(), own.1.to_owned()), |it| it.unused(own));
                Named {
                    id,
                    own_name: Some(name),
                }
            }
        };
        let levels = document.blocks.iter().filter_map(|it| match it {
            Block::Heading { level, .. } => Some(*level),
            _ => None,
        });
        let highest = levels.min().unwrap_or(1);
        let is_numbered =
            theirs.is_some_and(|it| it.look(it.find("heading 1", "paragraph")).is_numbered);
        let top_level = if is_numbered { 1 } else { highest };
        let paragraphs = Style::all(top_level).map(|style| {
            let found = theirs.and_then(|it| match style {
                Style::Body => it.body(),
                _ => it
                    .find(style.id_and_name().1, "paragraph")
                    .filter(|_| !style.is_custom()),
            });
            (
                style,
                (
                    named(found, style.id_and_name()),
                    found.zip(theirs).map(|(id, it)| it.look(Some(id))),
                ),
            )
        });
        let others = Other::ALL.map(|style| {
            let found = theirs.and_then(|it| match style {
                Other::Table => it.table(),
                _ => it
                    .find(style.id_and_name().1, "character")
                    .filter(|_| !style.is_custom()),
            });
            (style, named(found, style.id_and_name()))
        });
        Design {
            document,
            palette: Palette::of(template),
            raised_by: highest - top_level,
            top_level,
            paragraphs: paragraphs.collect(),
            others: others.into(),
            normal: theirs.map(|it| it.look(it.normal)),
            catalogue,
        }
    }

    pub fn template(&self) -> Option<&'a Template> {
        self.catalogue.as_ref().map(|it| it.template)
    }

    /// The template's part of that kind.
    pub fn part(&self, kind: &'a str) -> Option<&'a Part> {
        self.template()
            .and_then(|it| it.related(&it.main, kind).next())
    }

    pub fn heading(&self, level: u8) -> Style {
        Style::Heading(level.saturating_sub(self.raised_by).clamp(1, 6))
    }

    pub fn named(&self, style: Style) -> &Named {
        &self.paragraphs[&style].0
    }

    pub fn other(&self, style: Other) -> &Named {
        &self.others[&style]
    }

    /// The template's styles that the text may use, with their ids.
    pub fn borrowed(&self) -> impl Iterator<Item = (Style, &str)> {
        let all = self.paragraphs.iter().filter(|(style, it)| {
            it.1.is_some() && !matches!(style, Style::Header | Style::Footer)
        });
        all.map(|(style, it)| (*style, it.0.id.as_str()))
    }

    pub fn look(&self, style: Style, density: Density) -> Look<'_> {
        match (self.paragraphs[&style].1, self.normal) {
            (Some(theirs), _) => tightened(theirs, density),
            (None, None) => style.look(density, &self.palette),
            (None, Some(normal)) => {
                let (own, body) = (
                    style.look(density, &self.palette),
                    self.paragraphs[&Style::Body]
                        .1
                        .map_or(normal, |it| tightened(it, density)),
                );
                let size = (own.size * body.size / density.size + 5) / 10 * 10;
                let line = if style.is_text() { body.line } else { own.line };
                Look {
                    size: size.max(140.min(body.size)),
                    line,
                    typeface: if style.is_text() { body } else { normal }.typeface,
                    ..own
                }
            }
        }
    }
}

/// As our own styles give way, so do a template's. Its margins stay, since its letterhead is in them.
fn tightened(look: Look<'static>, density: Density) -> Look<'static> {
    if density.is_loosest() {
        return look;
    }
    let size = density.type_size(look.size).min(look.size);
    let single = (size as f64 * look.typeface.line_height()) as usize;
    let closer = |line: usize, least: usize| {
        line.min(
            least + line.saturating_sub(least) * (density.line - SINGLE) / (LOOSEST.line - SINGLE),
        )
    };
    // A heading that no longer opens a page needs room above it.
    let least_before = if look.opens_page && !density.is_roomy() {
        2 * look.size
    } else {
        0
    };
    Look {
        size,
        before: density.space(look.before.max(least_before)),
        after: density.space(look.after),
        line: match look.line {
            Leading::Multiple(line) => Leading::Multiple(closer(line, SINGLE)),
            Leading::AtLeast(line) => Leading::AtLeast(closer(line, single)),
            Leading::Exact(line) => Leading::Exact(closer(line, single)),
        },
        opens_page: look.opens_page && density.is_roomy(),
        is_framed: look.is_framed && density.is_roomy(),
        ..look
    }
}
