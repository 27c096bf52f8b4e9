//! Bytes to text, in the order of the HTML standard: byte-order mark, header, `meta` tag, guess.

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252};
use mime::Mime;
use scraper::{Html, Selector};

use crate::Input;

/// The standard says 1,024 bytes, but browsers also honour a tag further into the head.
const META_WITHIN_BYTES: usize = 32 * 1024;

pub fn decode(download: &Input) -> Cow<'_, str> {
    let body = &download.body[..];
    let declared = charset_of(&download.content_type);
    // Text in any other encoding is all but never valid UTF-8, unless it is ASCII with escapes.
    if let (None, Ok(text), false) = (declared, str::from_utf8(body), body.contains(&0x1b)) {
        return text.trim_start_matches('\u{feff}').into();
    }
    moratus_charset::decode(body, declared.or_else(|| meta_charset(body))).text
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
