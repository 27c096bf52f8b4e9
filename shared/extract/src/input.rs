//! From downloaded bytes to text. This runs in a parser process, since the bytes are a stranger's.

use bytes::Bytes;
use encoding_rs::Encoding;
use moratus_core::problem::{Code, Problem};
use moratus_core::text::{first_chars, one_line};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::document::MAX_CHARS;
use crate::html::{self, NoContent, charset};
use crate::{Document, pdf};

const MAX_TEXT_BYTES: usize = 5 << 20;
const MAX_PDF_BYTES: usize = 25 << 20;
const TITLE_CHARS: usize = 200;
const SNIFFED_BYTES: usize = 1024;

#[derive(Serialize, Deserialize)]
pub struct Input {
    /// Where the last redirect led.
    pub url: Url,
    pub content_type: String,
    #[serde(skip)]
    pub body: Bytes,
}

#[derive(PartialEq)]
enum Kind {
    Html,
    Text,
    /// A PDF, or a file of which the server says nothing useful.
    Other,
}

fn kind_of(content_type: &str) -> Result<Kind, Problem> {
    let essence = content_type
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase();
    let (family, format) = essence.split_once('/').unwrap_or_default();
    match (family, format.rsplit(['+', '-']).next().unwrap_or_default()) {
        ("image" | "audio" | "video" | "font", _) => Err(unsupported(family)),
        _ if format == "html" || format == "xhtml+xml" => Ok(Kind::Html),
        ("text", _) | (_, "json" | "ndjson" | "xml" | "yaml" | "javascript") => Ok(Kind::Text),
        _ => Ok(Kind::Other),
    }
}

/// How much of a body is worth reading. Media are refused before any of it is.
pub fn byte_limit(content_type: &str) -> Result<usize, Problem> {
    Ok(if kind_of(content_type)? == Kind::Other {
        MAX_PDF_BYTES
    } else {
        MAX_TEXT_BYTES
    })
}

fn unsupported(what: &str) -> Problem {
    let message =
        format!("This is {what} content. Only web pages, PDFs, plain text and JSON can be read.");
    Problem::new(Code::UnsupportedContent, message)
}

impl Input {
    pub fn parse(&self) -> Result<Document, Problem> {
        let start = self.body[..self.body.len().min(SNIFFED_BYTES)].trim_ascii_start();
        let is_binary = start.contains(&0)
            && Encoding::for_bom(start).is_none()
            && !self.content_type.to_lowercase().contains("utf-16");
        let document = match kind_of(&self.content_type)? {
            _ if start.starts_with(b"%PDF-") => pdf::read(&self.body)?,
            Kind::Other if self.content_type.contains("pdf") => pdf::read(&self.body)?,
            _ if is_binary => return Err(unsupported("binary")),
            Kind::Html => self.web_page()?,
            Kind::Other if start.starts_with(b"<") => self.web_page()?,
            Kind::Other if str::from_utf8(&self.body).is_err() => {
                return Err(unsupported("binary"));
            }
            Kind::Text | Kind::Other => Document {
                text: charset::decode(self).into_owned(),
                ..Document::default()
            },
        };
        self.finish(document)
    }

    fn web_page(&self) -> Result<Document, Problem> {
        let content =
            html::extract(&charset::decode(self), &self.url).map_err(|cause| match cause {
                NoContent::Empty => no_text(),
                NoContent::NeedsJavaScript => Problem::new(
                    Code::NoText,
                    "The page is empty without JavaScript, which is not run.",
                ),
                NoContent::TooDeep => Problem::new(
                    Code::TooLarge,
                    "The page's HTML is nested too deeply, or has too many elements, to read.",
                ),
            })?;
        Ok(Document {
            title: content.title,
            author: content.author,
            published: content.published,
            text: content.markdown,
            tables: Vec::new(),
        })
    }

    fn finish(&self, mut document: Document) -> Result<Document, Problem> {
        if document.text.trim().is_empty() {
            return Err(no_text());
        }
        let kept = first_chars(&document.text, MAX_CHARS).len();
        if kept < document.text.len() {
            document.text.truncate(kept);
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
    use encoding_rs::{SHIFT_JIS, WINDOWS_1254};

    use super::*;

    const TURKISH: &str =
        "Iğdır ve İzmir'de şarj ağı büyüdü; çoğu sürücü artık yolda kalmadığını söylüyor.";

    fn parse(content_type: &str, body: &[u8]) -> Result<Document, Problem> {
        let input = Input {
            url: "https://example.org/rapor%20bir.txt".parse().unwrap(),
            content_type: content_type.into(),
            body: body.to_vec().into(),
        };
        input.parse()
    }

    #[test]
    fn text_is_decoded_as_a_browser_would() {
        let page = |head: &str, text: &str| {
            format!("<html><head>{head}</head><body><p>{text}</p></body></html>")
        };
        let legacy = |head: &str| WINDOWS_1254.encode(&page(head, TURKISH)).0.into_owned();
        let late = format!(
            "<style>{}</style><meta charset=iso-8859-9>",
            " ".repeat(5000)
        );
        let utf16 = format!("\u{feff}{}", page("", TURKISH))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (content_type, body) in [
            ("text/html; charset=windows-1254", legacy("")),
            (
                "TEXT/HTML;Charset=\"ISO-8859-9\"",
                legacy("<meta charset=utf-8>"),
            ),
            ("text/html", legacy("<meta charset='windows-1254'>")),
            (
                "text/html",
                legacy(
                    "<META HTTP-EQUIV='Content-Type' CONTENT='text/html; charset=windows-1254'>",
                ),
            ),
            ("text/html; charset=nonsense", legacy(&late)),
            ("text/html", legacy("")),
            (
                "text/html; charset=windows-1254",
                format!("\u{feff}{}", page("", TURKISH)).into(),
            ),
            ("text/html", utf16),
            ("", page("", TURKISH).into()),
        ] {
            assert_eq!(
                parse(content_type, &body).unwrap().text.trim(),
                TURKISH,
                "{content_type}"
            );
        }
        let japanese = page("<meta charset=shift_jis>", "電気自動車");
        assert_eq!(
            parse("text/html", &SHIFT_JIS.encode(&japanese).0)
                .unwrap()
                .text
                .trim(),
            "電気自動車"
        );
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
