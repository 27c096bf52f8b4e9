//! Each checked figure opens what its source says. A popover does that with no script.

use std::collections::HashMap;
use std::ops::Range;

use html_escape::encode_double_quoted_attribute as attribute;
use moratus_markdown::model::Inline;
use moratus_writer_common::evidence::{Evidence, Standing};

use crate::Page;

/// Past this only doubtful figures are marked, so that a phone can still open the page.
const MAX_MARKS: usize = 5000;

/// A figure's place in its content, and its number in the page.
pub type Mark = (Range<usize>, usize);

pub struct Marks<'a> {
    shown: Vec<&'a Evidence>,
    by_content: HashMap<*const Inline, Vec<Mark>>,
}

impl<'a> Marks<'a> {
    pub fn new(evidence: &'a [Evidence]) -> Marks<'a> {
        let mut marks = Marks {
            shown: Vec::new(),
            by_content: HashMap::new(),
        };
        for it in evidence {
            let room = if it.standing == Standing::Doubtful {
                2 * MAX_MARKS
            } else {
                MAX_MARKS
            };
            if let Some((content, span)) = it.place.as_ref().filter(|_| marks.shown.len() < room) {
                marks
                    .by_content
                    .entry(*content)
                    .or_default()
                    .push((span.clone(), marks.shown.len()));
                marks.shown.push(it);
            }
        }
        marks
    }

    /// In order.
    pub fn take(&mut self, content: &[Inline]) -> Vec<Mark> {
        self.by_content
            .remove(&content.as_ptr())
            .unwrap_or_default()
    }
}

fn class(evidence: &Evidence) -> &'static str {
    match evidence.standing {
        Standing::Verified => "verified",
        Standing::Neutral => "neutral",
        Standing::Doubtful => "doubtful",
    }
}

impl Page<'_> {
    /// `text` starts at `start` in its content. A link cannot hold a button.
    pub(crate) fn marked(&mut self, text: &str, start: usize, marks: &[Mark], is_link: bool) {
        let mut done = 0;
        let own = marks[marks.partition_point(|it| it.0.end <= start)..].iter();
        for (span, number) in own.take_while(|it| it.0.start < start + text.len()) {
            let (from, to) = (
                span.start.saturating_sub(start).max(done),
                (span.end - start).min(text.len()),
            );
            let evidence = self.marks.shown[*number];
            let (name, opens) = if is_link {
                ("span", String::new())
            } else {
                ("button", format!(r#" popovertarget="figure-{number}""#))
            };
            let attributes = format!(
                r#" class="figure {}" title="{}"{opens}"#,
                class(evidence),
                attribute(evidence.verdict)
            );
            self.text(&text[done..from]);
            self.element(name, &attributes, |page| page.text(&text[from..to]));
            done = to;
        }
        self.text(&text[done..]);
    }

    pub(crate) fn evidence(&mut self) {
        let compare = self.document.language.word("Compare", "Karşılaştırın");
        for (number, it) in std::mem::take(&mut self.marks.shown)
            .into_iter()
            .enumerate()
        {
            let attributes = format!(
                r#" id="figure-{number}" class="evidence {}" popover"#,
                class(it)
            );
            self.element("aside", &attributes, |page| {
                page.element("p", "", |page| {
                    page.element("strong", "", |page| {
                        page.text(&format!("{}: {}", it.text, it.verdict))
                    })
                });
                it.quote.iter().for_each(|quote| {
                    page.element("blockquote", r#" dir="auto""#, |page| page.text(quote))
                });
                if let Some(instead) = &it.instead {
                    page.element("p", "", |page| page.text(compare));
                    page.element("blockquote", r#" dir="auto""#, |page| page.text(instead));
                }
                let link = it.url.as_ref().map(|url| {
                    format!(
                        r#" href="{}" target="_blank" rel="noopener noreferrer""#,
                        attribute(url)
                    )
                });
                let (name, attributes) = link.map_or(("span", String::new()), |it| ("a", it));
                it.source.iter().for_each(|source| {
                    page.element("p", "", |page| {
                        page.element(name, &attributes, |page| page.text(source))
                    })
                });
            });
        }
    }
}
