//! Removes the digits that are markup and say nothing: addresses, entities and citation marks.
//!
//! A source is cleaned and not parsed, because it may be plain text, JSON or past the parser's limits.

/// One line of a source's Markdown, with its words alone.
pub fn source_line(line: &str) -> String {
    let line = line.replace(['*', '\\'], "").replace("&nbsp;", "\u{A0}");
    let mut clean = String::with_capacity(line.len());
    let mut rest = line.as_str();
    while let Some(at) = rest.find(['[', ']', '&']) {
        clean.push_str(&rest[..at]);
        rest = &rest[at..];
        let length = citation(rest).or_else(|| entity(rest));
        clean.extend(length.map(|_| ' '));
        rest = &rest[length.or_else(|| destination(rest)).unwrap_or(1)..];
    }
    clean.push_str(rest);
    without_addresses(&clean)
}

pub fn without_addresses(text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    // A quote or a bar ends an address in JSON or a table, where no space need follow.
    for word in text.split_inclusive(|c: char| c.is_whitespace() || "\"|>".contains(c)) {
        match ["://", "www.", "[^"]
            .iter()
            .filter_map(|mark| word.find(mark))
            .min()
        {
            Some(at) => clean.extend([word[..at].trim_end_matches(char::is_alphabetic), "… "]),
            None => clean.push_str(word),
        }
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
