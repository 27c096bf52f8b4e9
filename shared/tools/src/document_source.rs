//! What a document was written from. It is kept with the file, so that an edit needs only a change.

use moratus_core::output::Source;
use moratus_core::problem::{Code, Detail, Problem};
use serde::{Deserialize, Serialize};

use crate::documents::{Edit, EditDocument, Format};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DocumentSource {
    pub title: String,
    pub markdown: String,
    pub format: Format,
    pub language: String,
    pub max_pages: Option<u32>,
    /// Those that it cites or links to, so that it can be edited and checked in another chat too.
    pub sources: Vec<Source>,
}

impl DocumentSource {
    /// Applies the edits in order, or names every one that does not match exactly once.
    pub fn edited(mut self, change: &EditDocument) -> Result<DocumentSource, Problem> {
        let edits = change.edits.iter().flatten().enumerate();
        let failures = edits.filter_map(|(index, edit)| {
            let (code, message) = apply(&mut self.markdown, edit).err()?;
            Some((code, Detail::new(format!("/edits/{index}/find"), message)))
        });
        let (codes, details): (Vec<Code>, Vec<Detail>) = failures.unzip();
        if let Some(code) = codes.first() {
            let message =
                "No edit was made. Each find must match the document's Markdown exactly once.";
            return Err(Problem::new(*code, message).with_details(details));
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
            ..self
        })
    }

    /// An opening heading that repeated the old title was printed as the title, so it goes too.
    fn retitle(&mut self, title: &str) {
        let text = self.markdown.trim_start();
        let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
        let letters = |text: &str| {
            text.to_uppercase()
                .replace('İ', "I")
                .replace(|c: char| !c.is_alphanumeric(), "")
        };
        if first.starts_with('#') && letters(first) == letters(&self.title) {
            self.markdown = rest.to_owned();
        }
        title.clone_into(&mut self.title);
    }
}

fn apply(markdown: &mut String, edit: &Edit) -> Result<(), (Code, String)> {
    match (markdown.find(&edit.find), markdown.rfind(&edit.find)) {
        (Some(first), Some(last)) if first == last => {
            markdown.replace_range(first..first + edit.find.len(), &edit.replace);
            Ok(())
        }
        (Some(_), _) => {
            let count = markdown.matches(&edit.find).count().max(2);
            Err((
                Code::EditAmbiguous,
                format!("occurs {count} times; add the words around the one that you mean"),
            ))
        }
        (None, _) => Err((
            Code::EditNotFound,
            "is not in the document; copy it exactly, with its Markdown marks".to_owned(),
        )),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn edit(markdown: &str, mut change: Value) -> Result<DocumentSource, Problem> {
        let source = DocumentSource {
            title: "Eski özet".into(),
            markdown: markdown.into(),
            format: Format::Docx,
            language: "tr".into(),
            max_pages: Some(1),
            sources: Vec::new(),
        };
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
