//! From downloaded bytes to text. This runs in a parser process, since the bytes are a stranger's.

use bytes::Bytes;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::{first_chars, one_line, whole_lines};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::document::MAX_CHARS;
use crate::format::{Claim, Format, MAX_TEXT_BYTES, unsupported};
use crate::html::{self, charset};
use crate::{Document, delimited, office, pdf};

const TITLE_CHARS: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Input {
    /// Where the last redirect led.
    pub url: Url,
    pub content_type: String,
    #[serde(skip)]
    pub body: Bytes,
}

impl Input {
    pub fn parse(&self) -> Result<Document, Problem> {
        let document = match Format::of(&self.content_type, &self.body)? {
            Format::Pdf => pdf::read(&self.body)?,
            Format::Office => office::read(&self.body)?,
            Format::XmlWorkbook => office::read_xml_workbook(&charset::of_plain_text(self).text)?,
            Format::Html => html::read(self)?,
            Format::Text(claim) => self.text(claim)?,
        };
        self.finish(document)
    }

    fn text(&self, claim: Claim) -> Result<Document, Problem> {
        // Of a longer table there is no room for more. It ends with a line, so no character is cut.
        let is_whole = self.body.len() <= MAX_TEXT_BYTES;
        let line_end = || {
            self.body[..MAX_TEXT_BYTES]
                .iter()
                .rposition(|it| *it == b'\n')
        };
        let end = if is_whole {
            self.body.len()
        } else {
            line_end().unwrap_or(MAX_TEXT_BYTES)
        };
        let start = Input {
            url: self.url.clone(),
            content_type: self.content_type.clone(),
            body: self.body.slice(..end),
        };
        let source = charset::of_plain_text(&start);
        let is_named = delimited::is_named(&self.content_type, self.url.path());
        if let Some(table) = delimited::read(&source.text, is_named, is_whole) {
            return Ok(Document {
                text: source.with_note(table.text),
                ..table
            });
        }
        match claim {
            Claim::Media(media) => Err(unsupported(media)),
            _ if !is_whole => Err(Problem::new(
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
                text: source.with_note(source.text.to_string()),
                ..Document::default()
            }),
        }
    }

    fn finish(&self, mut document: Document) -> Result<Document, Problem> {
        if document.text.trim().is_empty() && document.redirect.is_none() {
            return Err(no_text());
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

fn no_text() -> Problem {
    Problem::new(Code::NoText, "The page has no text to read.")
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
