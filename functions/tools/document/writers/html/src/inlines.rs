use html_escape::encode_double_quoted_attribute as attribute;
use moratus_markdown::model::{Format, Inline};

use crate::Page;

impl Page<'_> {
    pub(crate) fn inlines(&mut self, content: &[Inline]) {
        for stretch in content.chunk_by(|a, b| a.link() == b.link()) {
            let write = |page: &mut Self| stretch.iter().for_each(|inline| page.inline(inline));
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

    fn inline(&mut self, inline: &Inline) {
        match inline {
            Inline::Text(text, format) => self.formatted(text, format),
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
    }

    fn formatted(&mut self, text: &str, format: &Format) {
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
        self.text(text);
        self.html
            .extend(names.rev().flat_map(|name| ["</", name, ">"]));
    }
}
