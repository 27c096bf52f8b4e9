//! The name that a file is downloaded under.

use sanitize_filename::{OptionsForCheck, is_sanitized_with_options};

use crate::text::one_line;

/// File systems allow 255 bytes; the rest is for the extension and a browser's " (1)".
const MAX_STEM_BYTES: usize = 200;

/// `TITLE.EXTENSION`, as a name that Windows, macOS and Linux all accept.
pub fn file_name(title: &str, extension: &str) -> String {
    let is_padding = |c| matches!(c, ' ' | '.' | '-');
    let line = one_line(
        &title.chars().map(replacement).collect::<String>(),
        usize::MAX,
    );
    let stem = match line.rsplit_once('.') {
        Some((stem, ending)) if ending.eq_ignore_ascii_case(extension) => stem,
        _ => &line,
    };
    let stem = stem.trim_start_matches(is_padding);
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches(is_padding);
    let stem = if stem.is_empty() { "untitled" } else { stem };

    let windows = OptionsForCheck {
        windows: true,
        truncate: false,
    };
    // Only a device name, such as `CON`, can still be refused.
    match is_sanitized_with_options(stem, windows) {
        true => format!("{stem}.{extension}"),
        false => format!("_{stem}.{extension}"),
    }
}

/// The name that a user gave, without its folders and without what could pose as something else.
pub fn upload_name(path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim();
    let is_extension =
        |it: &str| (1..=10).contains(&it.len()) && it.bytes().all(|it| it.is_ascii_alphanumeric());
    match name.rsplit_once('.').filter(|(_, it)| is_extension(it)) {
        Some((_, extension)) => file_name(name, extension),
        None => file_name(name, "").trim_end_matches('.').to_owned(),
    }
}

fn replacement(c: char) -> char {
    match c {
        '/' | '\\' | '|' => '-',
        '"' => '\'',
        ':' | '*' | '?' | '<' | '>' | '\u{FFFE}' | '\u{FFFF}' => ' ',
        // Direction overrides can make a name show a false extension.
        '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => ' ',
        _ => c,
    }
}
