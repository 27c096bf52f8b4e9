//! What a document was written from. It is kept with the file, so that an edit needs only a change.

use moratus_core::output::Source;
use moratus_core::problem::{Code, Detail, Problem};
use serde::{Deserialize, Serialize};

use crate::documents::{Cover, CreateDocument, EditDocument, Format};
use crate::edits::{apply, letters};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentSource {
    pub title: String,
    pub markdown: String,
    pub format: Format,
    pub language: String,
    pub max_pages: Option<u32>,
    /// Those that it cites or links to, so that it can be edited and checked in another chat too.
    pub sources: Vec<Source>,
    /// The id of the last one that it was written in. Empty if it is to have none.
    pub template: Option<String>,
    pub cover: Option<Cover>,
    pub header: Option<String>,
    pub footer: Option<String>,
}

impl DocumentSource {
    /// `language` is for a call that names none.
    pub fn new(call: &CreateDocument, language: &str) -> DocumentSource {
        DocumentSource {
            title: call.title.clone(),
            markdown: call.markdown.clone(),
            format: call.format,
            language: call.language.as_deref().unwrap_or(language).to_owned(),
            max_pages: call.max_pages,
            sources: Vec::new(),
            template: None,
            cover: call.cover.clone(),
            header: call.header.clone(),
            footer: call.footer.clone(),
        }
    }

    /// Applies the edits in order, or names every one that does not match exactly once.
    pub fn edited(mut self, change: &EditDocument) -> Result<DocumentSource, Problem> {
        let edits = change.edits.iter().flatten().enumerate();
        let failures = edits.filter_map(|(index, edit)| {
            let (code, message) = apply(&mut self.markdown, edit).err()?;
            let field = if edit.section.is_some() {
                "section"
            } else {
                "find"
            };
            Some((
                code,
                Detail::new(format!("/edits/{index}/{field}"), message),
            ))
        });
        let (codes, details): (Vec<Code>, Vec<Detail>) = failures.unzip();
        if let Some(code) = codes.first() {
            let message = "No edit was made. Each find or section must match the document's Markdown exactly once, unless it has all.";
            return Err(Problem::new(*code, message).with_details(details));
        }
        if let Some(more) = &change.append {
            self.markdown = format!("{}\n\n{more}", self.markdown.trim_end());
        }
        if let Some(title) = &change.title {
            self.retitle(title);
        }
        let format = change.format.unwrap_or(self.format);
        // A limit on pages says nothing about slides or sheets.
        let has_pages = |format: Format| matches!(format, Format::Docx | Format::Pdf);
        let still_holds = format == self.format || (has_pages(format) && has_pages(self.format));
        Ok(DocumentSource {
            max_pages: change.max_pages.or(self.max_pages.filter(|_| still_holds)),
            format,
            cover: change.cover.clone().or(self.cover),
            header: change.header.clone().or(self.header),
            footer: change.footer.clone().or(self.footer),
            ..self
        })
    }

    /// An opening heading that repeated the old title was printed as the title, so it goes too.
    fn retitle(&mut self, title: &str) {
        let text = self.markdown.trim_start();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        if first.starts_with('#') && letters(first) == letters(&self.title) {
            self.markdown = rest.to_owned();
        }
        title.clone_into(&mut self.title);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn edit(markdown: &str, mut change: Value) -> Result<DocumentSource, Problem> {
        let call = json!({"title": "Eski özet", "markdown": markdown, "max_pages": 1});
        let source = DocumentSource::new(&serde_json::from_value(call).unwrap(), "tr");
        change["file_id"] = "f".into();
        source.edited(&serde_json::from_value(change).unwrap())
    }

    #[test]
    fn edits_apply_in_order() {
        let edits =
            json!([{"find": "ağ", "replace": "şarj ağı"}, {"find": "şarj ", "replace": ""}]);
        assert_eq!(
            edit("Bir ağ var.", json!({"edits": edits}))
                .unwrap()
                .markdown,
            "Bir ağı var."
        );
    }

    #[test]
    fn every_edit_that_is_missing_or_ambiguous_is_named() {
        let edits = ["aa", "b", "c"].map(|find| json!({"find": find, "replace": "x"}));
        let problem = edit("aaa b", json!({"edits": edits})).unwrap_err();
        assert_eq!(problem.code, Code::EditAmbiguous);
        assert_eq!(
            Vec::from_iter(problem.details.iter().map(|detail| &detail.path)),
            ["/edits/0/find", "/edits/2/find"]
        );
    }

    #[test]
    fn a_section_runs_to_the_next_heading_of_its_level_and_not_to_one_in_code() {
        let markdown =
            "# A\n\n## 2. **Riskler** ##\n\nx\n\n```\n## y\n```\n\n### Kur\n\nz\n\nSon\n---\n\nw";
        for (section, replace, expected) in [
            ("RİSKLER", "", "# A\n\nSon\n---\n\nw"),
            (
                "## 2. Riskler",
                "## Yeni\nv",
                "# A\n\n## Yeni\nv\n\nSon\n---\n\nw",
            ),
            ("A", "b", "b\n\n"),
        ] {
            let edits = json!([{"section": section, "replace": replace}]);
            assert_eq!(
                edit(markdown, json!({"edits": edits})).unwrap().markdown,
                expected
            );
        }
        let refused = |markdown| {
            edit(
                markdown,
                json!({"edits": [{"section": "y", "replace": ""}]}),
            )
            .unwrap_err()
        };
        assert_eq!(refused("## y\n\n## Y").code, Code::EditAmbiguous);
        assert!(refused(markdown).details[0].message.contains("Kur"));
    }

    #[test]
    fn all_replaces_every_match_once_and_cannot_make_the_text_grow_without_end() {
        let change = json!({"edits": [{"find": "Togg", "replace": "Togg A.Ş.", "all": true}], "append": "Son"});
        assert_eq!(
            edit("Togg, Togg\n", change).unwrap().markdown,
            "Togg A.Ş., Togg A.Ş.\n\nSon"
        );
        let edits = vec![json!({"find": "a", "replace": "a".repeat(1000), "all": true}); 9];
        assert_eq!(
            edit("a", json!({"edits": edits})).unwrap_err().code,
            Code::TooLarge
        );
    }

    #[test]
    fn a_new_title_replaces_the_heading_that_repeated_the_old_one() {
        for (markdown, expected) in [
            ("\n# ESKİ ÖZET\nMetin", "Metin"),
            ("# Giriş\nMetin", "# Giriş\nMetin"),
        ] {
            assert_eq!(
                edit(markdown, json!({"title": "Yeni"})).unwrap().markdown,
                expected
            );
        }
    }

    #[test]
    fn a_page_limit_survives_only_a_change_to_another_paged_format() {
        for (format, expected) in [("pdf", Some(1)), ("pptx", None)] {
            assert_eq!(
                edit("a", json!({"format": format})).unwrap().max_pages,
                expected
            );
        }
    }
}
