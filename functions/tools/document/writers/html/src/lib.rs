//! A document as one HTML page that runs no script and loads nothing.

mod blocks;
mod evidence;
mod inlines;
mod math;

use html_escape::{encode_double_quoted_attribute as attribute, encode_text as text};
use moratus_markdown::model::{Block, Cover, Document, Inline};
use moratus_writer_common::evidence::Evidence;
use moratus_writer_common::look::{self, Palette};
use moratus_writer_template::Template;

/// A second line of defence, since all text is escaped.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";
struct Page<'a> {
    document: &'a Document,
    palette: Palette,
    marks: evidence::Marks<'a>,
    html: String,
    /// The title is the one `h1`, and the highest heading that the text uses comes next.
    top_level: u8,
    /// A picture is written out each time that it is placed, so this bounds them together.
    picture_bytes: usize,
}

pub fn page(document: &Document, evidence: &[Evidence], template: Option<&Template>) -> String {
    let palette = Palette::of(template);
    let levels = document.blocks.iter().filter_map(|block| match block {
        Block::Heading { level, .. } => Some(*level),
        _ => None,
    });
    let mut page = Page {
        document,
        marks: evidence::Marks::new(evidence),
        html: head(document, &palette),
        palette,
        top_level: levels.min().unwrap_or(1),
        picture_bytes: 0,
    };
    page.element("main", "", |page| {
        page.line("edge", document.header.as_deref());
        page.worded("h1", "", &document.headline);
        for line in document.cover.iter().flat_map(Cover::lines) {
            page.line("cover", Some(line));
        }
        page.blocks(&document.blocks);
        page.line("edge", document.footer.as_deref());
    });
    if !document.notes.is_empty() {
        page.element("footer", "", |page| page.element("ol", "", Page::notes));
    }
    page.evidence();
    page.html + "</body></html>\n"
}

fn head(document: &Document, palette: &Palette) -> String {
    let colours = [
        ("ink", look::INK),
        ("soft-ink", look::SOFT_INK),
        ("accent", &palette.accent),
        ("muted", look::MUTED),
        ("link", &palette.link),
        ("rule", look::RULE),
        ("header-fill", &palette.header_fill),
        ("code-fill", look::CODE_FILL),
    ];
    let colours = colours
        .map(|(name, colour)| format!("--{name}: #{colour};"))
        .concat();
    format!(
        r#"<!doctype html>
<html lang="{language}"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>:root {{ {colours} }}
{style}</style></head><body dir="{direction}">"#,
        direction = if document.language.is_right_to_left() {
            "rtl"
        } else {
            "ltr"
        },
        language = attribute(document.language.tag()),
        title = text(&document.title),
        style = include_str!("style.css"),
    )
}

impl Page<'_> {
    /// `attributes` is markup, with a space before each.
    fn element(&mut self, name: &str, attributes: &str, content: impl FnOnce(&mut Self)) {
        self.html.extend(["<", name, attributes, ">"]);
        content(self);
        self.html.extend(["</", name, ">"]);
    }

    /// In the direction of its words.
    fn worded(&mut self, name: &str, class: &str, content: &[Inline]) {
        let direction = self.direction(self.document.is_right_to_left(content));
        self.element(name, &format!("{class}{direction}"), |page| {
            page.inlines(content)
        });
    }

    /// An attribute, where it is not the page's own.
    fn direction(&self, is_right_to_left: bool) -> &'static str {
        match (is_right_to_left, self.document.language.is_right_to_left()) {
            (true, false) => r#" dir="rtl""#,
            (false, true) => r#" dir="ltr""#,
            _ => "",
        }
    }

    fn line(&mut self, class: &str, words: Option<&str>) {
        if let Some(words) = words {
            self.element("p", &format!(r#" class="{class}" dir="auto""#), |page| {
                page.text(words)
            });
        }
    }

    fn text(&mut self, words: &str) {
        self.html += &text(words);
    }

    fn notes(&mut self) {
        for (index, note) in self.document.notes.iter().enumerate() {
            self.element("li", &format!(r#" id="note-{}""#, index + 1), |page| {
                page.blocks(&note.blocks)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use moratus_markdown::{Request, Source, parse};

    #[test]
    fn nothing_that_an_author_or_a_source_wrote_becomes_markup() {
        let bad = r#""><script>x</script><img src=x onerror=x>"#;
        let chart = format!(
            r#"{{"type":"pie","title":{bad:?},"labels":[{bad:?}],"series":[{{"values":[1]}}]}}"#
        );
        let markdown = format!(
            "# {bad}\n\n{bad}[^1] [a](javascript:x) [b](https://a.org/\"onclick=x) ![c](https://a.org/c.png)\n\n|{bad}|\n|-|\n\n```\n{bad}\n```\n\n```chart\n{chart}\n```"
        );
        let request = Request {
            title: &format!("</title>{bad}"),
            markdown: &markdown,
            language: "tr",
            sources: &[Source {
                number: 1,
                title: bad.into(),
                url: "javascript:x".into(),
                ..Source::default()
            }],
            pictures: &[],
            created: "2026-01-01T00:00:00Z",
        };
        let html = super::page(&parse(&request).unwrap().0, &[], None);
        for markup in ["<script", "<img", "\"onclick", "href=\"javascript", "c.png"] {
            assert!(!html.contains(markup), "{markup} in {html}");
        }
        assert!(html.contains("<svg") && html.contains(r##"<a href="#note-1">1</a>"##));
        assert!(html.matches("&lt;script&gt;").count() >= 8);
    }
}
