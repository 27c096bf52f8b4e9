//! Lines into paragraphs and headings.

use super::geometry::{bounds, median};
use super::lines::{Line, append};
use super::rules::Rules;

/// `body_size` is that of most of the page's type.
pub fn of(lines: &[Line], body_size: f64) -> Vec<String> {
    let right = bounds(lines.iter().map(|line| line.rect)).x1;
    let pitches = lines
        .windows(2)
        .map(|pair| (pair[1].baseline - pair[0].baseline) / pair[1].size);
    let pitch = median(pitches).unwrap_or(1.2).clamp(1.2, 2.1);
    let goes_on = |above: &Line, line: &Line| {
        let is_indented = line.rect.x0 > above.rect.x0 + 0.8 * line.size
            && ends_sentence(&above.words[above.words.len() - 1].text);
        line.baseline - above.baseline < 1.25 * pitch * line.size
            && (line.size / above.size - 1.0).abs() < 0.13
            && !is_indented
    };
    let paragraph = |lines: &[Line]| {
        let is_heading =
            lines.len() <= 3 && lines[0].size > 1.2 * body_size && !lines[0].is_number();
        let right = bounds(lines.iter().map(|line| line.rect))
            .x1
            .max(if lines.len() > 2 { 0.0 } else { right });
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let written = line_text(line);
            let is_wrapped = index > 0 && (is_heading || wraps(&lines[index - 1], line, right));
            if is_wrapped {
                append(&mut text, &written);
            } else {
                text.extend((index > 0).then_some('\n'));
                // What looks like our own marks is the page's text.
                text.extend(
                    (written.starts_with(['|', '#']) || written.starts_with(super::PAGE_MARK))
                        .then_some('\\'),
                );
                text.push_str(&written);
            }
        }
        if is_heading {
            format!("## {text}")
        } else {
            text
        }
    };
    lines.chunk_by(goes_on).map(paragraph).collect()
}

pub fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')'])
        .ends_with(['.', '!', '?', ':', '。'])
}

fn wraps(above: &Line, line: &Line, right: f64) -> bool {
    let first = line.words[0];
    let is_full = above.rect.x1 + first.rect.width() + 1.5 * line.size > right;
    let are_figures = above.words[above.words.len() - 1]
        .text
        .ends_with(char::is_numeric)
        && first.text.starts_with(char::is_numeric);
    above.is_prose()
        && (is_full || line.starts_in_lower_case())
        && !Line::new(vec![first]).is_marker()
        && !are_figures
}

/// A semicolon parts figures that stand apart, since `12 345` would be one.
pub fn line_text(line: &Line) -> String {
    if line.is_right_to_left() {
        return line.text();
    }
    let mut text = String::new();
    for phrase in line.phrases(&Rules::default()) {
        append_phrase(&mut text, &phrase.text());
    }
    text
}

pub fn append_phrase(text: &mut String, phrase: &str) {
    if text.ends_with(char::is_numeric) && phrase.starts_with(char::is_numeric) {
        text.push_str(" ;");
    }
    text.extend((!text.is_empty()).then_some(' '));
    text.push_str(phrase);
}
