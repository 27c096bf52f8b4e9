//! Equations and a cell's formula, each set aside in a marked code span.

use super::masks::{DISPLAYED, EQUATION, FORMULA, code_spans, is_escaped};

const MAX_LINES: usize = 40;
/// Each opening, its closing and its mark. The longer of two that begin alike comes first.
const DELIMITERS: [(&str, &str, char); 5] = [
    ("$$", "$$", DISPLAYED),
    ("\\[", "\\]", DISPLAYED),
    ("\\(", "\\)", EQUATION),
    ("$", "$", EQUATION),
    ("{=", "}", FORMULA),
];
const ENVIRONMENTS: [&str; 3] = ["equation", "align", "gather"];

/// An equation that goes on over the following lines as one line, and how many of those it takes.
pub fn joined(text: &str, following: &[&str]) -> Option<(String, usize)> {
    let begun = text
        .strip_prefix("\\begin{")
        .and_then(|rest| rest.split_once('}'));
    let environment = begun
        .map(|it| it.0)
        .filter(|it| ENVIRONMENTS.contains(&it.trim_end_matches('*')));
    let closing = match environment {
        Some(name) => format!("\\end{{{name}}}"),
        None if text.starts_with("\\[") && !text.contains("\\]") => "\\]".to_owned(),
        None if text.matches("$$").count() == 1
            && (text.starts_with("$$") || text.trim_end().ends_with(" $$")) =>
        {
            "$$".to_owned()
        }
        None => return None,
    };
    let lines = following
        .iter()
        .take(MAX_LINES)
        .map(|line| line.trim_start_matches(['>', ' ']).trim());
    let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty() && !line.contains('`')));
    let count = match environment.is_some() && text.contains(&closing) {
        true => 0,
        false => lines.iter().position(|line| line.contains(&closing))? + 1,
    };
    let line = [&[text], &lines[..count]].concat().join(" ");
    let line = if environment.is_some() {
        format!("$${line}$$")
    } else {
        line
    };
    set_aside(&line)
        .contains(DISPLAYED)
        .then_some((line, count))
}

/// Whether a line that has been through [`set_aside`] is one displayed equation.
pub fn stands_alone(line: &str) -> bool {
    let inside = line
        .trim_end()
        .strip_prefix('`')
        .and_then(|it| it.strip_suffix('`'));
    inside.is_some_and(|it| it.starts_with(DISPLAYED) && !it.contains('`'))
}

pub fn set_aside(line: &str) -> String {
    let mut spans = code_spans(line).into_iter().peekable();
    let (mut result, mut end) = (String::new(), 0);
    // Where each closing next stands, so that the line is searched only once for it.
    let mut closings = [0; DELIMITERS.len()];
    for (at, _) in line.match_indices(['$', '\\', '{']) {
        while spans.next_if(|span| span.end <= at).is_some() {}
        let Some(index) = DELIMITERS
            .iter()
            .position(|it| line[at..].starts_with(it.0))
        else {
            continue;
        };
        let (opening, closing, mark) = DELIMITERS[index];
        let (start, code) = (
            at + opening.len(),
            spans.peek().map_or(line.len(), |span| span.start),
        );
        if at < end || at >= code || is_escaped(&line[..at]) {
            continue;
        }
        if closings[index] < start {
            closings[index] = line[start..]
                .find(closing)
                .map_or(usize::MAX, |it| start + it);
        }
        let Some(inside) = line
            .get(start..closings[index])
            .filter(|it| start + it.len() < code && it.len() <= 2 * crate::math::MAX_BYTES)
        else {
            continue;
        };
        let after = &line[start + inside.len() + closing.len()..];
        if !inside.contains('`') && is_meant(opening, inside, &line[..at], after) {
            result.extend([&line[end..at], &format!("`{mark}{}`", inside.trim())]);
            end = line.len() - after.len();
        }
    }
    result + &line[end..]
}

/// Not so in `$5 and $10`, in a rating of `$$`, or in brackets that were only escaped.
fn is_meant(opening: &str, inside: &str, before: &str, after: &str) -> bool {
    let has_command = inside
        .split('\\')
        .skip(1)
        .any(|it| it.starts_with(|c: char| c.is_ascii_alphabetic()));
    let is_latex = has_command
        || ["^", "_{", "{,}", "\\,"]
            .iter()
            .any(|it| inside.contains(it));
    let has_word = inside
        .split(|c: char| !c.is_lowercase())
        .any(|it| it.chars().count() > 2);
    let is_algebra = inside.contains(|c: char| c.is_alphabetic() || c == '=')
        && !has_word
        && !inside.contains(['|', '$']);
    let is_padded = inside.starts_with(' ') && inside.ends_with(' ');
    let is_whole_line = before.is_empty() && after.trim().is_empty();
    match opening {
        "{=" => !inside.trim().is_empty(),
        "$$" => {
            let is_wording = is_padded && inside.trim().chars().all(char::is_alphabetic);
            is_latex
                || (!inside.contains(['|', '$'])
                    && !after.starts_with('$')
                    && ((is_algebra && !is_wording)
                        || inside.contains('=')
                        || (is_whole_line && inside.contains(char::is_alphanumeric))))
        }
        "\\[" => has_command || (is_whole_line && (is_latex || inside.contains('='))),
        "\\(" => {
            is_latex
                || inside.contains(['=', '_'])
                || (is_padded && !inside.trim().is_empty())
                || (is_algebra && !inside.starts_with(|c: char| c.is_ascii_digit()))
        }
        _ => {
            let is_tight = !inside.starts_with(' ') && !inside.ends_with([' ', '\\']);
            let is_money =
                before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            let is_symbol = is_algebra
                && inside.starts_with(char::is_alphabetic)
                && !inside.contains([',', '/']);
            is_tight && !is_money && !inside.contains("[^") && (is_latex || is_symbol)
        }
    }
}
