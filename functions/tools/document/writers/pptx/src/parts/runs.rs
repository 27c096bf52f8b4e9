//! The runs of one paragraph.

use std::ops::Range;

use super::hundredths;
use super::shapes::Shapes;
use crate::text::{Run, Text};

/// Keeps a link in the colour of the text around it.
const UNCOLOURED_LINK: &str = concat!(
    r#"<a:extLst><a:ext uri="{A12FA001-AC4F-418D-AE19-62706E023703}"><ahyp:hlinkClr "#,
    r#"xmlns:ahyp="http://schemas.microsoft.com/office/drawing/2018/hyperlinkcolor" val="tx"/>"#,
    "</a:ext></a:extLst>",
);

/// How a paragraph's text differs from what it inherits.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub size: Option<f64>,
    pub bold: bool,
    pub italic: bool,
    pub colour: Option<&'static str>,
    /// A link's blue could not be read on the cover.
    pub is_on_dark: bool,
}

impl Shapes<'_> {
    pub fn runs(&mut self, text: &Text, span: Range<usize>, look: Look) {
        for (words, run) in text.runs(span) {
            for (index, line) in words.split('\n').enumerate() {
                if index > 0 {
                    self.xml.open("a:br", &[]);
                    self.run_properties("a:rPr", Some(run), look);
                    self.xml.close("a:br");
                }
                if !line.is_empty() {
                    self.xml.open("a:r", &[]);
                    self.run_properties("a:rPr", Some(run), look);
                    self.xml.text("a:t", &[], line);
                    self.xml.close("a:r");
                }
            }
        }
    }

    /// Looks like a list's own number. The tab leads to the item's indent.
    pub fn typed_marker(&mut self, label: &str, look: Look) {
        let colour = Some(self.design.mark);
        self.xml.open("a:r", &[]);
        self.run_properties("a:rPr", None, Look { colour, ..look });
        self.xml.text("a:t", &[], &format!("{label}.\t"));
        self.xml.close("a:r");
    }

    /// An empty paragraph takes its height from here.
    pub fn close_paragraph(&mut self, look: Look) {
        self.run_properties("a:endParaRPr", None, look);
        self.xml.close("a:p");
    }

    /// A paragraph that has no list's marker. `alignment` is for one that is not read from the right.
    pub fn line(&mut self, text: &Text, alignment: Option<&str>, look: Look) {
        self.xml.open("a:p", &[]);
        match (text.is_right_to_left(), alignment) {
            (true, _) => self.xml.empty("a:pPr", &[("algn", "r"), ("rtl", "1")]),
            (false, Some(alignment)) => self.xml.empty("a:pPr", &[("algn", alignment)]),
            (false, None) => {}
        }
        self.runs(text, text.whole(), look);
        self.close_paragraph(look);
    }

    pub fn plain_paragraph(&mut self, words: &str) {
        self.line(&Text::plain(words), None, Look::default());
    }

    fn run_properties(&mut self, name: &'static str, run: Option<&Run>, look: Look) {
        let format = run.map(|run| run.format.clone()).unwrap_or_default();
        let size = look.size.map(hundredths);
        let attributes = [
            Some(("lang", self.language.tag())),
            size.as_deref().map(|size| ("sz", size)),
            (look.bold || format.bold).then_some(("b", "1")),
            (look.italic || format.italic).then_some(("i", "1")),
            format.struck.then_some(("strike", "sngStrike")),
            run.is_some_and(|run| run.raised)
                .then_some(("baseline", "30000")),
            format.code.then_some(("noProof", "1")),
        ];
        self.xml
            .open(name, &Vec::from_iter(attributes.into_iter().flatten()));
        if let Some(colour) = look.colour {
            self.xml.theme_fill(colour, 0.0);
        }
        if format.code {
            self.xml
                .markup(r#"<a:latin typeface="Consolas" pitchFamily="49"/>"#);
        }
        if let Some(url) = &format.link {
            self.xml
                .open("a:hlinkClick", &[("r:id", &self.related.link(url))]);
            if look.is_on_dark {
                self.xml.markup(UNCOLOURED_LINK);
            }
            self.xml.close("a:hlinkClick");
        }
        self.xml.close(name);
    }
}
