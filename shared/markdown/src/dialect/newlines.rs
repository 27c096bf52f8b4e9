//! Text that was escaped once too often, so that its only line breaks are a backslash and an `n`.

use super::masks::code_spans;

pub fn real(text: String) -> String {
    if text.trim().contains('\n') || !text.contains("\\n") {
        return text;
    }
    // Three backticks are a fence, whose lines are escaped like the rest.
    let mut spans = code_spans(&text);
    spans.retain(|span| !text[span.start..].starts_with("```"));
    let mut spans = spans.into_iter().peekable();
    let (mut result, mut at) = (String::new(), 0);
    let (mut is_certain, mut in_path) = (false, false);
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at..];
        let escape = ["\\n", "\\r\\n"].map(|escape| rest.strip_prefix(escape));
        let escape = escape.into_iter().flatten().next();
        in_path = !c.is_whitespace() && (in_path || starts_path(&result, rest));
        let (length, meant) = if let Some(span) = spans.next_if(|span| span.start <= at) {
            (span.end - at, &text[at..span.end])
        } else if let Some(after) = escape
            && !(in_path && after.starts_with(char::is_lowercase))
        {
            is_certain |= starts_line(after);
            in_path = false;
            (rest.len() - after.len(), "\n")
        } else if rest.starts_with("\\t") && result.ends_with(['\n', '\t']) {
            (2, "\t")
        } else if rest.starts_with("\\\"") {
            (2, "\"")
        } else {
            let length = c.len_utf8() + usize::from(rest.starts_with("\\\\"));
            (length, &rest[..length])
        };
        result.push_str(meant);
        at += length;
    }
    if is_certain { result } else { text }
}

/// `C:\new`, at its backslash.
fn starts_path(before: &str, rest: &str) -> bool {
    let drive = before.strip_suffix(':').filter(|_| rest.starts_with('\\'));
    let word = drive.and_then(|drive| drive.strip_suffix(|c: char| c.is_ascii_uppercase()));
    word.is_some_and(|word| !word.ends_with(char::is_alphanumeric))
}

/// Not so in `\neq`, or in a sentence about `\n`.
fn starts_line(after: &str) -> bool {
    after.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase())
        || after.starts_with("\\n")
        || (after.trim_start()).starts_with(['-', '*', '#', '|', '>', '•', '['])
}
