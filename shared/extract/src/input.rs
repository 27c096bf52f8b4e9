//! From downloaded bytes to text. This runs in a parser process, since the bytes are a stranger's.

use std::time::Duration;

use bytes::Bytes;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::{first_chars, one_line, whole_lines};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::document::MAX_CHARS;
use crate::format::{Claim, Format, MAX_TEXT_BYTES, unsupported};
use crate::html::{self, charset};
use crate::office::sheet::Budget;
use crate::{Document, delimited, office, pdf};

const TITLE_CHARS: usize = 200;
/// Well inside the parser process's own limits, which would lose what was read.
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(18);
const TIME_FOR_AN_UPLOAD: Duration = Duration::from_secs(70);
/// A smaller file cannot hold more cells than a page's memory does.
const LONG_TABLE_BYTES: usize = 256 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// Where the last redirect led, or `file:` and a name.
    pub url: Url,
    pub content_type: String,
    #[serde(skip)]
    pub body: Bytes,
}

impl Input {
    /// A file of the user's. Its name is only a hint, since it may be wrong.
    pub fn of_file(name: &str, body: Bytes) -> Result<Input, url::ParseError> {
        let extension = name.rsplit_once('.').unwrap_or_default().1.to_lowercase();
        let content_type = match &*extension {
            "csv" | "tsv" => "text/csv",
            "html" | "htm" | "xhtml" => "text/html",
            "txt" | "md" | "json" | "xml" | "svg" => "text/plain",
            // Many systems export a web page as a workbook or a letter.
            _ if body.trim_ascii_start().starts_with(b"<") => "",
            _ => "text/plain",
        };
        let (url, content_type) = (Url::parse("file:///")?, content_type.to_owned());
        Ok(Input {
            url,
            content_type,
            body,
        })
    }

    pub(crate) fn is_upload(&self) -> bool {
        self.url.scheme() == "file"
    }

    pub(crate) fn noun(&self) -> &'static str {
        if self.is_upload() { "file" } else { "page" }
    }

    pub(crate) fn may_be_long_table(&self) -> bool {
        let is_tabular = |format| {
            matches!(
                format,
                Format::Office | Format::XmlWorkbook | Format::Text(_)
            )
        };
        self.body.len() > LONG_TABLE_BYTES
            && Format::of(&self.content_type, &self.body).is_ok_and(is_tabular)
    }

    pub fn parse(&self) -> Result<Document, Problem> {
        let time = if self.is_upload() {
            TIME_FOR_AN_UPLOAD
        } else {
            TIME_FOR_A_PAGE
        };
        let budget = Budget::for_file(self.body.len(), time);
        let document = match Format::of(&self.content_type, &self.body)? {
            Format::Pdf => pdf::read(&self.body, time, self.is_upload())?,
            Format::Office => office::read(&self.body, budget)?,
            Format::XmlWorkbook => {
                office::read_xml_workbook(&charset::of_plain_text(self).text, budget)?
            }
            Format::Html => html::read(self)?,
            Format::Text(claim) => self.text(claim, budget)?,
        };
        self.finish(document)
    }

    fn text(&self, claim: Claim, budget: Budget) -> Result<Document, Problem> {
        let source = charset::of_plain_text(self);
        let is_named = delimited::is_named(&self.content_type, self.url.path());
        if let Some(table) = delimited::read(&source.text, is_named, budget) {
            return Ok(Document {
                text: source.with_note(table.text),
                ..table
            });
        }
        match claim {
            Claim::Media(media) => Err(unsupported(media)),
            _ if self.body.len() > MAX_TEXT_BYTES && !self.is_upload() => Err(Problem::new(
                Code::TooLarge,
                format!(
                    "Text that is no table may be at most {} MB.",
                    MAX_TEXT_BYTES >> 20
                ),
            )),
            Claim::Html => html::read(self),
            Claim::Other if !is_named && str::from_utf8(&self.body).is_err() => {
                Err(unsupported("binary"))
            }
            Claim::Text | Claim::Other => Ok(Document {
                text: source.with_note(first_chars(&source.text, MAX_CHARS + 1).to_owned()),
                tables: match is_named && self.is_upload() {
                    true => delimited::lone_column(&source.text, budget),
                    false => Vec::new(),
                },
                ..Document::default()
            }),
        }
    }

    fn finish(&self, mut document: Document) -> Result<Document, Problem> {
        if document.text.trim().is_empty() && (document.redirect.is_none() || self.is_upload()) {
            return Err(Problem::new(
                Code::NoText,
                format!("The {} has no text to read.", self.noun()),
            ));
        }
        let kept = first_chars(&document.text, MAX_CHARS).len();
        if kept < document.text.len() {
            document
                .text
                .truncate(whole_lines(&document.text, kept).len());
            document.text.push_str(
                "\n\n[The rest is left out: the text is over two million characters long.]",
            );
        }
        document.title = one_line(&document.title, TITLE_CHARS);
        if document.title.is_empty() {
            let name = self
                .url
                .path()
                .rsplit('/')
                .find(|name| !name.is_empty())
                .or(self.url.host_str());
            document.title = one_line(
                &percent_decode_str(name.unwrap_or_default()).decode_utf8_lossy(),
                TITLE_CHARS,
            );
        }
        document.author = document
            .author
            .map(|author| one_line(&author, TITLE_CHARS))
            .filter(|author| !author.is_empty());
        Ok(document)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(content_type: &str, body: &[u8]) -> Result<Document, Problem> {
        let input = Input {
            url: "https://example.org/rapor%20bir.txt".parse().unwrap(),
            content_type: content_type.into(),
            body: body.to_vec().into(),
        };
        input.parse()
    }

    #[test]
    fn plain_text_and_json_are_returned_as_they_are() {
        for content_type in [
            "text/plain",
            "application/json",
            "application/ld+json",
            "application/octet-stream",
        ] {
            let document = parse(content_type, "{\"a\": \"<b>ğ</b> *c*\"}".as_bytes()).unwrap();
            assert_eq!(
                (&*document.title, &*document.text),
                ("rapor bir.txt", "{\"a\": \"<b>ğ</b> *c*\"}")
            );
        }
    }

    #[test]
    fn what_cannot_be_read_says_why() {
        for (content_type, body, code) in [
            ("image/png", &b"\x89PNG"[..], Code::UnsupportedContent),
            (
                "application/zip",
                b"PK\x03\x04\0\0",
                Code::UnsupportedContent,
            ),
            ("text/html", b"\x7fELF\0\0\0", Code::UnsupportedContent),
            (
                "application/pdf",
                b"%PDF-1.7 and nothing else",
                Code::UnsupportedContent,
            ),
            ("text/plain", b" \n", Code::NoText),
            ("text/html", b"<html><body></body></html>", Code::NoText),
        ] {
            assert_eq!(
                parse(content_type, body).unwrap_err().code,
                code,
                "{content_type}"
            );
        }
    }
}
