//! Finds the headings of Markdown as it was typed, with their places.

use moratus_markdown::{fence_mark, find_citation};

pub struct Heading<'a> {
    pub start: usize,
    pub end: usize,
    pub level: usize,
    pub text: &'a str,
}

/// Those outside code and comments.
pub fn headings(markdown: &str) -> Vec<Heading<'_>> {
    let (mut headings, mut start, mut closing) = (Vec::new(), 0, None::<&str>);
    // A line of text that follows a blank one, which a rule under it makes a heading.
    let (mut lone_line, mut is_after_blank) = (None::<(usize, &str)>, true);
    for whole in markdown.split_inclusive('\n') {
        let (line, above, end) = (whole.trim(), lone_line.take(), start + whole.len());
        let marks = line.len() - line.trim_start_matches('#').len();
        let rule = ['=', '-']
            .iter()
            .position(|it| line.len() > 1 && line.chars().all(|c| c == *it));
        if let Some(mark) = closing {
            closing.take_if(|_| match mark {
                "-->" => line.contains(mark),
                _ => line.starts_with(mark),
            });
        } else if let Some(mark) = fence_mark(line) {
            closing = Some(mark);
        } else if line.starts_with("<!--") && !line.contains("-->") {
            closing = Some("-->");
        } else if (1..=6).contains(&marks)
            && line[marks..].starts_with([' ', '\t'])
            && !whole.starts_with("    ")
        {
            // Closing marks follow a space, unlike that of `C#`.
            let unclosed = line[marks..].trim_end_matches('#').strip_suffix(' ');
            let text = unclosed.unwrap_or(&line[marks..]).trim();
            headings.push(Heading {
                start,
                end,
                level: marks,
                text,
            });
        } else if let Some(((start, text), rule)) = above.zip(rule) {
            headings.push(Heading {
                start,
                end,
                level: rule + 1,
                text,
            });
        } else if is_after_blank && line.starts_with(char::is_alphabetic) {
            lone_line = Some((start, line));
        }
        (start, is_after_blank) = (end, line.is_empty());
    }
    headings
}

/// Without citations, case, marks and spaces.
pub fn letters(mut text: &str) -> String {
    let mut words = String::new();
    while let Some((before, _, after)) = find_citation(text) {
        words += before;
        text = after;
    }
    (words + text)
        .to_uppercase()
        .replace('İ', "I")
        .replace(|c: char| !c.is_alphanumeric(), "")
}
