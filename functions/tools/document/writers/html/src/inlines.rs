use html_escape::encode_double_quoted_attribute as attribute;
use moratus_markdown::model::{Format, Inline, plain_text};

use crate::Page;
use crate::evidence::Mark;

impl Page<'_> {
    pub(crate) fn inlines(&mut self, content: &[Inline]) {
        let (marks, mut start) = (self.marks.take(content), 0);
        for stretch in content.chunk_by(|a, b| a.link() == b.link()) {
            let mut write = |page: &mut Self| {
                stretch
                    .iter()
                    .for_each(|inline| start += page.inline(inline, start, &marks))
            };
            match stretch.first().and_then(Inline::link) {
                // The preview is shown in a frame, which a link must not replace.
                Some(url) => self.element(
                    "a",
                    &format!(
                        r#" href="{}" target="_blank" rel="noopener noreferrer""#,
                        attribute(url)
                    ),
                    write,
                ),
                None => write(self),
            }
        }
    }

    /// Gives its length as plain text.
    fn inline(&mut self, inline: &Inline, start: usize, marks: &[Mark]) -> usize {
        match inline {
            Inline::Text(text, format) => self.formatted(format, |page| {
                page.marked(text, start, marks, format.link.is_some())
            }),
            Inline::Equation(equation) => self.equation(equation, "inline"),
            Inline::Break => self.html += "<br>",
            Inline::Notes(indexes) => {
                let links = indexes
                    .iter()
                    .map(|index| format!(r##"<a href="#note-{0}">{0}</a>"##, index + 1));
                self.element("sup", "", |page| {
                    page.html += &links.collect::<Vec<_>>().join(", ")
                });
            }
        }
        plain_text(std::slice::from_ref(inline)).len()
    }

    fn formatted(&mut self, format: &Format, content: impl FnOnce(&mut Self)) {
        let marks = [
            (format.bold, "strong"),
            (format.italic, "em"),
            (format.struck, "s"),
            (format.code, "code"),
        ];
        let names = marks
            .iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, name)| *name);
        self.html
            .extend(names.clone().flat_map(|name| ["<", name, ">"]));
        content(self);
        self.html
            .extend(names.rev().flat_map(|name| ["</", name, ">"]));
    }
}
