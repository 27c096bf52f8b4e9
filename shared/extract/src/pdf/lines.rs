//! Words into lines, and a line into the phrases that wide gaps or rules part.

use kurbo::Rect;
use unicode_bidi::{BidiInfo, Level};

use super::fonts::is_right_to_left;
use super::geometry::{bounds, median, sort_by};
use super::rules::Rules;
use super::words::Word;

/// Wider than any space in ordinary type, as a share of its size.
const WIDE_GAP: f64 = 0.75;

#[derive(Clone)]
pub struct Line<'a> {
    pub words: Vec<&'a Word>,
    pub rect: Rect,
    pub baseline: f64,
    pub size: f64,
}

/// From the top down.
pub fn of<'a>(words: impl IntoIterator<Item = &'a Word>) -> Vec<Line<'a>> {
    let mut words = Vec::from_iter(words);
    sort_by(&mut words, |word| word.baseline);
    let (mut lines, mut rest) = (Vec::new(), &mut words[..]);
    while let Some(&first) = rest.first() {
        let is_level =
            |word: &&&Word| word.baseline - first.baseline <= 0.35 * first.size.min(word.size);
        let (line, later) = rest.split_at_mut(rest.iter().take_while(is_level).count().max(1));
        sort_by(line, |word| word.rect.x0);
        lines.push(Line::new(line.to_vec()));
        rest = later;
    }
    lines
}

impl<'a> Line<'a> {
    pub fn new(words: Vec<&'a Word>) -> Line<'a> {
        Line {
            rect: bounds(words.iter().map(|word| word.rect)),
            baseline: median(words.iter().map(|word| word.baseline)).unwrap_or(0.0),
            size: median(words.iter().map(|word| word.size)).unwrap_or(1.0),
            words,
        }
    }

    pub fn font(&self) -> u32 {
        let longest = self.words.iter().max_by_key(|word| word.text.len());
        longest.map_or(0, |word| word.font)
    }

    pub fn text(&self) -> String {
        let words = Vec::from_iter(self.words.iter().map(|word| word.text.as_str()));
        in_reading_order(words.join(" "))
    }

    pub fn phrases(&self, rules: &Rules) -> Vec<Line<'a>> {
        let mut phrases: Vec<Vec<&Word>> = Vec::new();
        let mut after_leader = false;
        for (index, &word) in self.words.iter().enumerate() {
            if is_leader(&self.words, index) {
                after_leader = true;
                continue;
            }
            let next = self.words.get(index + 1).copied();
            match phrases.last_mut() {
                Some(phrase) if !after_leader && goes_on(phrase, word, next, rules) => {
                    phrase.push(word)
                }
                _ => phrases.push(vec![word]),
            }
            after_leader = false;
        }
        phrases.into_iter().map(Line::new).collect()
    }

    /// Long enough to be a line of a paragraph.
    pub fn is_prose(&self) -> bool {
        let letters = || self.chars().filter(|c| c.is_alphabetic()).count();
        self.rect.width() > 8.5 * self.size
            && letters() * 2 > self.chars().count()
            && (self.words.len() >= 3 || letters() >= 12)
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.chars().next().is_some_and(char::is_lowercase)
    }

    pub fn is_right_to_left(&self) -> bool {
        self.chars().any(is_right_to_left)
    }

    /// A bullet, or the number of a list's item or of a note.
    pub fn is_marker(&self) -> bool {
        let [word] = &self.words[..] else {
            return false;
        };
        let inner = word.text.trim_matches(['(', ')', '[', ']', '.', '^']);
        let is_count =
            inner.len() <= 2 || inner.len() <= 4 && inner.chars().all(|c| "ivxIVX".contains(c));
        is_bullet(&word.text)
            || matches!(&*word.text, "-" | "–" | "—" | "*" | "o")
            || is_count && inner.len() < word.text.len()
    }

    /// Also `2007–08` and `31, 2018`.
    pub fn is_year(&self) -> bool {
        let text = self.words[self.words.len() - 1]
            .text
            .trim_start_matches('(');
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        digits == 4
            && ("1900".."2100").contains(&&text[..4])
            && !text[4..].starts_with(['.', ','])
            && text.len() < 10
    }

    fn chars(&self) -> impl Iterator<Item = char> {
        self.words.iter().flat_map(|word| word.text.chars())
    }

    /// A figure as a table's cell holds it: digits, with signs and at most a short unit or mark.
    pub fn is_number(&self) -> bool {
        let figures = self
            .words
            .iter()
            .flat_map(|word| word.text.split('^').next().unwrap_or_default().chars());
        let (digits, letters) = figures.fold((0, 0), |(digits, letters), c| {
            (
                digits + usize::from(c.is_numeric()),
                letters + usize::from(c.is_alphabetic()),
            )
        });
        digits > 0 && letters <= 1
    }
}

fn goes_on(phrase: &[&Word], word: &Word, next: Option<&Word>, rules: &Rules) -> bool {
    let Some(last) = phrase.last() else {
        return true;
    };
    let gap = (word.rect.x0 - last.rect.x1) / last.size.max(word.size);
    if rules.parts(last.rect.x1 - 1.0, word.rect.x0 + 1.0, word.rect.center().y) {
        return false;
    }
    // Accountants set the currency's sign at the far side of its column.
    if is_currency(&last.text) && phrase.len() == 1 && word.text.contains(char::is_numeric) {
        return true;
    }
    if is_currency(&word.text)
        && is_figure(&last.text)
        && next.is_some_and(|next| {
            is_figure(&next.text) && next.rect.x0 - word.rect.x1 > gap * word.size
        })
        && gap > 0.4
    {
        return false;
    }
    if phrase.len() == 1 && is_bullet(&last.text) {
        return gap < 4.0;
    }
    if is_figure(&last.text) && is_figure(&word.text) {
        let group = word.text.bytes().take_while(u8::is_ascii_digit).count();
        let lead = last.text.trim_start_matches(|c: char| !c.is_ascii_digit());
        let are_thousands =
            group == 3 && lead.len() <= 3 && lead.bytes().all(|byte| byte.is_ascii_digit());
        let is_aside = word.text.starts_with(['(', '[']) && !last.text.ends_with(')');
        return gap < if are_thousands || is_aside { 0.65 } else { 0.3 };
    }
    gap < WIDE_GAP
}

pub fn is_bullet(text: &str) -> bool {
    text.parse()
        .is_ok_and(|c: char| "•◦▪▫■□●○◆◇❖➢➤►▶‣·∙\u{fffd}".contains(c))
}

fn is_currency(text: &str) -> bool {
    matches!(text, "$" | "€" | "£" | "¥" | "₺")
}

fn is_figure(text: &str) -> bool {
    let text = text.split('^').next().unwrap_or_default();
    text.contains(char::is_numeric)
        && !text.contains(char::is_alphabetic)
        && !text.ends_with([',', ';', ':', '-', '–', '/'])
}

/// Dots that lead the eye to a figure, or a rule that is typed. Three dots alone stand for a value.
fn is_leader(words: &[&Word], index: usize) -> bool {
    let text = &words[index].text;
    let is_dot = |other: Option<usize>| {
        let other = other.and_then(|other| words.get(other));
        other.is_some_and(|other| {
            other.text.ends_with('.')
                && (other.rect.center().x - words[index].rect.center().x).abs()
                    < other.rect.width() / 2.0 + other.size
        })
    };
    text.chars().all(|c| ".…_-=─".contains(c)) && text.chars().nth(4).is_some()
        || text == "." && (is_dot(index.checked_sub(1)) || is_dot(Some(index + 1)))
}

/// Hebrew and Arabic are drawn from the left too. The rules that turned them round turn them back.
fn in_reading_order(drawn: String) -> String {
    let turned = drawn.chars().filter(|c| is_right_to_left(*c)).count();
    if turned == 0 {
        return drawn;
    }
    let is_most = 2 * turned >= drawn.chars().filter(|c| c.is_alphabetic()).count();
    let bidi = BidiInfo::new(
        &drawn,
        Some(if is_most { Level::rtl() } else { Level::ltr() }),
    );
    let paragraphs = bidi.paragraphs.iter();
    paragraphs
        .map(|each| bidi.reorder_line(each, each.range.clone()))
        .collect()
}

/// Adds a line to the text before it, and mends a word that was broken between them.
pub fn append(text: &mut String, line: &str) {
    let stem = text
        .strip_suffix(['-', '‐', '–', '/'])
        .map(|stem| (stem.len(), stem.chars().last().unwrap_or(' ')));
    let first = line.chars().next().unwrap_or(' ');
    let is_unspaced =
        |c: char| ('\u{3000}'..='\u{9fff}').contains(&c) || ('\u{ff00}'..='\u{ff60}').contains(&c);
    match stem {
        Some((length, last))
            if last.is_alphabetic() && first.is_lowercase() && text.ends_with(['-', '‐']) =>
        {
            text.truncate(length)
        }
        Some((_, last)) if last != ' ' && first.is_alphanumeric() => {}
        _ if text.is_empty() || text.ends_with(is_unspaced) && is_unspaced(first) => {}
        _ => text.push(' '),
    }
    text.push_str(line);
}
