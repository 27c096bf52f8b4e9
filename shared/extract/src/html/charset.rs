//! Finds the charset that a download declares, and says when its bytes are not in it.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};
use mime::Mime;
use scraper::{Html, Selector};

use crate::Input;

/// The standard says 1,024 bytes, but browsers also honour a tag further into the head.
const META_WITHIN_BYTES: usize = 32 * 1024;
const XML_DECLARATION_BYTES: usize = 200;

pub struct Source<'a> {
    pub text: Cow<'a, str>,
    encoding: &'static Encoding,
    has_invalid_bytes: bool,
    /// UTF-8 under another name, which makes wrong letters and no errors.
    is_mislabelled: bool,
}

pub fn of_page(input: &Input) -> Source<'_> {
    let declared = charset_of(&input.content_type).or_else(|| meta_charset(&input.body));
    decode(input, declared.or_else(|| xml_charset(&input.body)))
}

pub fn of_plain_text(input: &Input) -> Source<'_> {
    let declared = charset_of(&input.content_type).or_else(|| xml_charset(&input.body));
    decode(input, declared)
}

fn decode<'a>(input: &'a Input, declared: Option<&'static Encoding>) -> Source<'a> {
    let body = &input.body[..];
    let top_level_domain = input.url.domain().and_then(|it| it.rsplit('.').next());
    let decoded = moratus_charset::decode_from(body, declared, top_level_domain);
    Source {
        is_mislabelled: decoded.encoding != UTF_8
            && !body.is_ascii()
            && str::from_utf8(body).is_ok(),
        text: decoded.text,
        encoding: decoded.encoding,
        has_invalid_bytes: decoded.damaged,
    }
}

impl Source<'_> {
    /// Puts a note before what was read of this source, if the damage reaches it.
    pub fn with_note(&self, read: String) -> String {
        let is_damaged = self.has_invalid_bytes && read.contains(char::REPLACEMENT_CHARACTER)
            || self.is_mislabelled && !read.is_ascii();
        if !is_damaged {
            return read;
        }
        format!(
            "[This text is damaged: its bytes do not fit its charset, {}, so some characters are wrong.]\n\n{read}",
            self.encoding.name()
        )
    }
}

fn charset_of(content_type: &str) -> Option<&'static Encoding> {
    let media_type: Mime = content_type.parse().ok()?;
    Encoding::for_label(media_type.get_param(mime::CHARSET)?.as_str().as_bytes())
}

fn meta_charset(body: &[u8]) -> Option<&'static Encoding> {
    let (head, ..) = WINDOWS_1252.decode(&body[..body.len().min(META_WITHIN_BYTES)]);
    let tags = Selector::parse("meta[charset], meta[http-equiv=content-type i]").ok()?;
    let declared =
        Html::parse_document(&head)
            .select(&tags)
            .find_map(|tag| match tag.attr("charset") {
                Some(label) => Encoding::for_label(label.as_bytes()),
                None => charset_of(tag.attr("content")?),
            });
    // A tag that could be read as ASCII cannot be right about UTF-16.
    declared.map(Encoding::output_encoding)
}

fn xml_charset(body: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&body[..body.len().min(XML_DECLARATION_BYTES)]);
    let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
    let label = declaration
        .split_once("encoding")?
        .1
        .split(['"', '\''])
        .nth(1)?;
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
