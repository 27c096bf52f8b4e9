//! Removes the digits that are markup and say nothing: addresses, entities and citation marks.
//!
//! A source is cleaned and not parsed, because it may be plain text, JSON or past the parser's limits.

/// One line of a source's Markdown, without its marks.
pub fn source_line(line: &str) -> String {
    let line = line
        .replace("\\|", "¦")
        .replace(['*', '\\'], "")
        .replace("&nbsp;", "\u{A0}");
    let mut clean = String::with_capacity(line.len());
    let mut rest = line.as_str();
    while let Some(at) = rest.find(['[', ']', '&']) {
        clean.push_str(&rest[..at]);
        rest = &rest[at..];
        let length = citation(rest).or_else(|| entity(rest));
        clean.extend(length.map(|_| ' ').or(rest.starts_with('&').then_some('&')));
        rest = &rest[length.or_else(|| destination(rest)).unwrap_or(1)..];
    }
    clean + rest
}

/// Of the same length, so that a place in one is a place in the other.
pub fn without_addresses(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    // A quote or a bar ends an address in JSON or a table, where no space need follow.
    for word in text.split_inclusive(|c: char| c.is_whitespace() || "\"|>".contains(c)) {
        let start = ["://", "www.", "[^"]
            .iter()
            .filter_map(|mark| word.find(mark))
            .min();
        let kept = start.map_or(word, |at| word[..at].trim_end_matches(char::is_alphabetic));
        clean.push_str(kept);
        clean.extend(std::iter::repeat_n(' ', word.len() - kept.len()));
    }
    clean
}

/// The length of `[^12]` or `[12]`. `[12](…)` is a link's text.
fn citation(text: &str) -> Option<usize> {
    let label = text.strip_prefix("[^").or_else(|| text.strip_prefix('['))?;
    let rest = label.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = label.len() - rest.len();
    let rest = rest.strip_prefix(']')?;
    ((1..=3).contains(&digits) && !rest.starts_with('(')).then_some(text.len() - rest.len())
}

/// The length of `&#8217;`.
fn entity(text: &str) -> Option<usize> {
    let rest = text
        .strip_prefix("&#")?
        .trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    Some(text.len() - rest.strip_prefix(';')?.len())
}

/// The length of `](address)`. A title after the address is left.
fn destination(text: &str) -> Option<usize> {
    let address = text.strip_prefix("](")?;
    let mut depth = 1_usize;
    let end = address.find(|c: char| {
        depth = depth + usize::from(c == '(') - usize::from(c == ')');
        depth == 0 || c == ' '
    });
    Some(end.map_or(text.len(), |end| "](".len() + end + 1))
}
