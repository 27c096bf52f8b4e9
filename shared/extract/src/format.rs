//! What a download is. Servers often name the wrong media type, so its first bytes come first.

use encoding_rs::Encoding;
use moratus_core::problem::{Code, Problem};

use crate::office;

/// How much of a body `byte_limit` needs to see.
pub const SNIFFED_BYTES: usize = 1024;
pub const MAX_TEXT_BYTES: usize = 5 << 20;
const MAX_FILE_BYTES: usize = 25 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pdf,
    Office,
    XmlWorkbook,
    Html,
    /// A table if it looks like one, and else what the server says.
    Text(Claim),
}

/// What the media type says.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Html,
    Text,
    Media(&'static str),
    Other,
}

impl Claim {
    fn of(content_type: &str) -> Claim {
        let essence = content_type.split(';').next().unwrap_or_default().trim();
        let (family, format) = essence.split_once('/').unwrap_or_default();
        if let Some(media) = ["image", "audio", "video", "font"]
            .into_iter()
            .find(|it| *it == family)
        {
            return Claim::Media(media);
        }
        match (family, format.rsplit(['+', '-']).next().unwrap_or_default()) {
            _ if format == "html" || format == "xhtml+xml" => Claim::Html,
            ("text", _) | (_, "json" | "ndjson" | "xml" | "yaml" | "javascript") => Claim::Text,
            _ => Claim::Other,
        }
    }
}

impl Format {
    pub fn of(content_type: &str, body: &[u8]) -> Result<Format, Problem> {
        let content_type = content_type.to_ascii_lowercase();
        let claim = Claim::of(&content_type);
        let start = body[..body.len().min(SNIFFED_BYTES)].trim_ascii_start();
        let is_binary = start.contains(&0)
            && Encoding::for_bom(start).is_none()
            && !content_type.contains("utf-16");
        let is_markup = start
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(start)
            .trim_ascii_start()
            .starts_with(b"<");
        let has_pdf_header = start.windows(5).any(|it| it == b"%PDF-");
        let has_pdf_objects = start.windows(6).any(|it| it == b" 0 obj");
        let is_page = is_markup && str::from_utf8(start).is_ok();
        Ok(match claim {
            _ if start.starts_with(b"%PDF-") => Format::Pdf,
            _ if office::has_signature(start) => Format::Office,
            _ if is_markup && office::is_xml_workbook(start) => Format::XmlWorkbook,
            _ if content_type.contains("pdf") && (is_binary || has_pdf_header) => Format::Pdf,
            // A script that serves a file may print something before it, such as a warning in HTML.
            _ if has_pdf_header && (is_binary || has_pdf_objects && !is_page) => Format::Pdf,
            Claim::Media(media) if is_binary || is_markup => return Err(unsupported(media)),
            _ if is_binary => return Err(unsupported("binary")),
            Claim::Html | Claim::Other if is_markup => Format::Html,
            _ => Format::Text(claim),
        })
    }
}

/// How much of a body is worth reading, by its first `SNIFFED_BYTES`. Media are refused by those.
pub fn byte_limit(content_type: &str, start: &[u8]) -> Result<usize, Problem> {
    let could_be_table = || {
        let start = start.trim_ascii_start();
        start.iter().any(|it| b",;\t|".contains(it))
            && !matches!(start.first(), Some(b'{' | b'[' | b'<'))
    };
    Ok(match Format::of(content_type, start)? {
        Format::Pdf | Format::Office | Format::XmlWorkbook => MAX_FILE_BYTES,
        Format::Text(_) if could_be_table() => MAX_FILE_BYTES,
        Format::Text(Claim::Media(media)) => return Err(unsupported(media)),
        Format::Html | Format::Text(_) => MAX_TEXT_BYTES,
    })
}

pub fn unsupported(what: &str) -> Problem {
    let message = format!(
        "This is {what} content. Only web pages, PDFs, Office files, CSV, plain text and JSON can be read as text."
    );
    Problem::new(Code::UnsupportedContent, message)
}
