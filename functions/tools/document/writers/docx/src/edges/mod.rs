//! Headers and footers: a template's, or our own with the page's number.

mod height;
mod wording;

use moratus_markdown::Warnings;
use moratus_markdown::model::{Block, Document};
use moratus_writer_template::{Element, Part, Section};

use crate::design::{Design, Other};
use crate::page::Page;
use crate::style::Style;
use wording::{at_right, is_number, text_run};

/// With so many headings it is a report, and no letter.
const REPORT_HEADINGS: usize = 4;

pub struct Edges<'a> {
    pub all: Vec<Edge<'a>>,
    /// The template's `w:sectPr`.
    pub section: Option<&'a Element>,
    pub has_own_first_page: bool,
    pub has_own_even_pages: bool,
}

pub struct Edge<'a> {
    /// `header` or `footer`.
    pub kind: &'static str,
    /// `default`, `first` or `even`.
    pub pages: &'static str,
    pub root: Element,
    /// The template's, which has its pictures.
    pub part: Option<&'a Part>,
}

impl<'a> Edges<'a> {
    /// A single sheet needs no number, and nor does a cover.
    pub fn new(design: &Design<'a>, is_one_page: bool, warnings: &mut Warnings) -> Self {
        let (document, section) = (design.document, design.template().map(|it| it.section()));
        let mut edges = Edges {
            all: Vec::new(),
            section: section.as_ref().and_then(|it| it.properties),
            has_own_first_page: section
                .as_ref()
                .map_or(document.cover.is_some(), |it| it.has_own_first_page),
            has_own_even_pages: section.as_ref().is_some_and(|it| it.has_own_even_pages),
        };
        let used = [
            ("default", true),
            ("first", edges.has_own_first_page),
            ("even", edges.has_own_even_pages),
        ];
        let wants_number =
            !is_one_page && section.as_ref().is_none_or(|it| lacks_number(it, document));
        for (kind, line) in [("header", &document.header), ("footer", &document.footer)] {
            for (pages, _) in used.into_iter().filter(|it| it.1) {
                let part = section
                    .as_ref()
                    .and_then(|it| it.edges.get(&(kind, pages)).copied());
                let is_numbered = wants_number && kind == "footer" && pages != "first";
                let root = match part.and_then(Part::root) {
                    Some(root) => {
                        let spare = paragraph(design, kind);
                        let number =
                            is_numbered.then(|| at_right(spare.clone()).with(number(design)));
                        wording::reworded(root, line.as_deref(), spare, design, warnings)
                            .with(number)
                    }
                    None if line.is_some() || is_numbered => {
                        own(design, kind, line.as_deref(), is_numbered)
                    }
                    None => continue,
                };
                edges.all.push(Edge {
                    kind,
                    pages,
                    root,
                    part,
                });
            }
        }
        edges
    }

    /// Of the header and the footer.
    pub fn heights(&self, page: Page, is_first: bool) -> [usize; 2] {
        let is_shown = |it: &&Edge| (it.pages == "first") == (is_first && self.has_own_first_page);
        ["header", "footer"].map(|kind| {
            let shown = self
                .all
                .iter()
                .filter(|it| it.kind == kind)
                .filter(is_shown);
            shown
                .map(|it| height::of(it, page) as usize)
                .max()
                .unwrap_or(0)
        })
    }

    /// The highest id of a drawing in them.
    pub fn last_id(&self) -> usize {
        let ids = self
            .all
            .iter()
            .flat_map(|it| it.root.all("wp:docPr"))
            .filter_map(|it| it.number("id"));
        ids.filter(|it| *it < 2e9).fold(0.0, f64::max) as usize
    }
}

fn paragraph(design: &Design, kind: &str) -> Element {
    let style = design.named(if kind == "header" {
        Style::Header
    } else {
        Style::Footer
    });
    Element::new("w:p", &[]).with([
        Element::new("w:pPr", &[]).with([Element::new("w:pStyle", &[("w:val", &style.id)])])
    ])
}

/// A report's contents would be of no use in a letterhead that has no page numbers.
fn lacks_number(section: &Section, document: &Document) -> bool {
    let headings = document
        .blocks
        .iter()
        .filter(|it| matches!(it, Block::Heading { .. }));
    let roots = section.edges.values().filter_map(|it| it.root());
    headings.count() >= REPORT_HEADINGS
        && !roots.flat_map(|it| it.all("w:fldSimple")).any(is_number)
}

/// As "2 / 5", which reads the same in every language.
fn number(design: &Design) -> [Element; 3] {
    let format = Element::new("w:rPr", &[]).with([Element::new(
        "w:rStyle",
        &[("w:val", &design.other(Other::PageNumber).id)],
    )]);
    let field = |name| {
        Element::new("w:fldSimple", &[("w:instr", name)]).with([text_run("1", Some(&format))])
    };
    [
        field("PAGE"),
        text_run(" / ", Some(&format)),
        field("NUMPAGES"),
    ]
}

fn own(design: &Design, kind: &str, line: Option<&str>, is_numbered: bool) -> Element {
    let words = line.map(|it| {
        text_run(
            &format!("{it}{}", if is_numbered { "  ·  " } else { "" }),
            None,
        )
    });
    let paragraph = paragraph(design, kind)
        .with(words)
        .with(number(design).into_iter().filter(|_| is_numbered));
    Element::new(if kind == "header" { "w:hdr" } else { "w:ftr" }, &[]).with([paragraph])
}
