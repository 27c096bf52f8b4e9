//! The one place where bytes become text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::Encoding;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    pub encoding: &'static Encoding,
    /// Some bytes are not valid in that encoding, and stand as U+FFFD.
    pub damaged: bool,
}

/// A byte-order mark wins over `declared`, as in a browser.
pub fn decode<'a>(bytes: &'a [u8], declared: Option<&'static Encoding>) -> Decoded<'a> {
    decode_from(bytes, declared, None)
}

/// A few words can fit several encodings. The top-level domain of where they come from, such as
/// `tr`, then decides.
pub fn decode_from<'a>(
    bytes: &'a [u8],
    declared: Option<&'static Encoding>,
    top_level_domain: Option<&str>,
) -> Decoded<'a> {
    // The detector panics on anything else.
    let hint = top_level_domain.filter(|it| it.bytes().all(|byte| byte.is_ascii_lowercase()));
    let encoding = declared.unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(hint.map(str::as_bytes), Utf8Detection::Allow)
    });
    let (text, encoding, damaged) = encoding.decode(bytes);
    Decoded {
        text,
        encoding,
        damaged,
    }
}
