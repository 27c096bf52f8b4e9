//! An app's result in our terms: its words, its files and its links.

use base64::prelude::{BASE64_STANDARD, Engine};
use mime::Mime;
use moratus_core::file_name::file_name;
use moratus_core::json::parse;
use moratus_core::output::{Block, Output, Warning};
use moratus_core::problem::{Code, Problem};
use moratus_core::text::{one_line, whole_words};
use moratus_tools::AppTool;
use moratus_worker::{NewFile, ToolOutput};
use percent_encoding::percent_decode_str;
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::{Map, Value};

use crate::links::Links;

/// Of the text, and again of the structured content.
const MAX_CONTENT_BYTES: usize = 1 << 20;
const MAX_BLOCKS: usize = 1000;
const MAX_FILES: usize = 20;
const MAX_ERROR_CHARS: usize = 1000;
const MAX_EXTENSION_CHARS: usize = 8;

type Notice = (&'static str, &'static str);

const CONTENT_CUT: Notice = (
    "content_cut",
    "The app said more than is kept: 1 MB, in 1,000 parts.",
);
const STRUCTURE_DROPPED: Notice = (
    "structure_dropped",
    "The app's structured content is too large or deep to keep.",
);
const FILES_DROPPED: Notice = ("files_dropped", "Only the app's first 20 files are kept.");
const UNREADABLE: Notice = (
    "content_unreadable",
    "A part of the app's result could not be read.",
);
pub const WARNINGS: [Notice; 4] = [CONTENT_CUT, STRUCTURE_DROPPED, FILES_DROPPED, UNREADABLE];

pub fn tool_output(
    tool: &AppTool,
    arguments: &Map<String, Value>,
    result: CallToolResult,
) -> ToolOutput {
    let mut parts = Parts {
        tool: &tool.tool,
        texts: Vec::new(),
        text_bytes: 0,
        files: Vec::new(),
        links: Links::after(arguments),
        warnings: Vec::new(),
    };
    if let Some(structured) = &result.structured_content {
        parts.links.scan_json(structured);
    }
    result
        .content
        .into_iter()
        .for_each(|block| parts.take(block));
    let structured_content = result
        .structured_content
        .and_then(|json| parts.structured(json));
    let output = Output {
        content: Some(
            parts
                .texts
                .into_iter()
                .map(|text| Block::Text { text })
                .collect(),
        ),
        structured_content,
        results: Some(parts.links.hits).filter(|hits| !hits.is_empty()),
        warnings: Some(parts.warnings).filter(|warnings| !warnings.is_empty()),
        ..Output::default()
    };
    if result.is_error == Some(true) {
        let said = one_line(&output.text(), MAX_ERROR_CHARS);
        let message = format!("The app answered with an error: {said}");
        return Output::from(Problem::new(Code::ToolError, message)).into();
    }
    ToolOutput {
        output,
        files: parts.files,
        ..ToolOutput::default()
    }
}

struct Parts<'a> {
    tool: &'a str,
    texts: Vec<String>,
    text_bytes: usize,
    files: Vec<NewFile>,
    links: Links,
    warnings: Vec<Warning>,
}

impl Parts<'_> {
    fn take(&mut self, block: ContentBlock) {
        match block {
            ContentBlock::Text(block) => self.say(block.text),
            ContentBlock::Image(image) => self.decode("", Some(&image.mime_type), &image.data),
            ContentBlock::Audio(audio) => self.decode("", Some(&audio.mime_type), &audio.data),
            ContentBlock::ResourceLink(link) => {
                let title = link.title.as_deref().unwrap_or(&link.name);
                self.links
                    .add(&link.uri, Some(title), link.description.as_deref());
                self.say(format!("{title}: {}", link.uri));
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents {
                    uri,
                    mime_type,
                    text,
                    ..
                } => {
                    let media_type = mime_type.as_deref().or(Some("text/plain"));
                    self.file(&uri, media_type, text.clone().into_bytes());
                    self.say(text);
                }
                ResourceContents::BlobResourceContents {
                    uri,
                    mime_type,
                    blob,
                    ..
                } => {
                    self.decode(&uri, mime_type.as_deref(), &blob);
                }
                _ => self.warn(UNREADABLE),
            },
            _ => self.warn(UNREADABLE),
        }
    }

    fn say(&mut self, mut text: String) {
        let room = match self.texts.len() {
            MAX_BLOCKS => 0,
            _ => MAX_CONTENT_BYTES - self.text_bytes,
        };
        if text.len() > room {
            text.truncate(whole_words(&text, room).len());
            self.warn(CONTENT_CUT);
        }
        if !text.is_empty() {
            self.text_bytes += text.len();
            self.links.scan(&text);
            self.texts.push(text);
        }
    }

    /// The model reads text alone, so this is said too, unless the app has done that.
    fn structured(&mut self, json: Value) -> Option<Value> {
        let written = json.to_string();
        let is_it = |text: &String| parse(text.as_bytes()).is_ok_and(|said| said == json);
        let fits = written.len() <= MAX_CONTENT_BYTES && parse(written.as_bytes()).is_ok();
        if !self.texts.iter().any(is_it) {
            self.say(written);
        }
        if !fits {
            self.warn(STRUCTURE_DROPPED);
        }
        fits.then_some(json)
    }

    fn decode(&mut self, uri: &str, media_type: Option<&str>, base64: &str) {
        match BASE64_STANDARD.decode(base64) {
            Ok(bytes) => self.file(uri, media_type, bytes),
            Err(_) => self.warn(UNREADABLE),
        }
    }

    fn file(&mut self, uri: &str, media_type: Option<&str>, bytes: Vec<u8>) {
        if self.files.len() == MAX_FILES {
            return self.warn(FILES_DROPPED);
        }
        let sniffed =
            infer::get(&bytes).filter(|kind| kind.matcher_type() != infer::MatcherType::Text);
        let media_type = media_type.and_then(|said| said.parse::<Mime>().ok());
        let media_type = media_type.filter(|said| *said != mime::APPLICATION_OCTET_STREAM);
        let media_type = match (&media_type, sniffed) {
            (Some(said), _) => said.essence_str(),
            (None, Some(kind)) => kind.mime_type(),
            (None, None) => "application/octet-stream",
        };
        let path = uri.split(['?', '#']).next().unwrap_or_default();
        let last = percent_decode_str(path.rsplit('/').next().unwrap_or_default());
        let last = last.decode_utf8_lossy();
        let (stem, extension) = match last.rsplit_once('.') {
            Some((stem, extension)) if is_extension(extension) => (stem.to_owned(), extension),
            _ => {
                let number = self.files.len() + 1;
                let stem = match number {
                    1 => self.tool.to_owned(),
                    _ => format!("{} {number}", self.tool),
                };
                (
                    stem,
                    sniffed.map_or_else(|| extension_of(media_type), |kind| kind.extension()),
                )
            }
        };
        self.files.push(NewFile {
            name: file_name(&stem, extension),
            media_type: media_type.to_owned(),
            bytes: bytes.into(),
            ..NewFile::default()
        });
    }

    fn warn(&mut self, (code, message): Notice) {
        if self.warnings.iter().all(|warning| warning.code != code) {
            self.warnings.push(Warning::new(code, message));
        }
    }
}

fn is_extension(text: &str) -> bool {
    (1..=MAX_EXTENSION_CHARS).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric())
}

/// For the kinds that their first bytes do not give away.
fn extension_of(media_type: &str) -> &'static str {
    match media_type {
        "application/json" => "json",
        "image/svg+xml" => "svg",
        "text/csv" => "csv",
        "text/html" => "html",
        "text/markdown" => "md",
        text if text.starts_with("text/") => "txt",
        _ => "bin",
    }
}
