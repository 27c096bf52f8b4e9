//! Glyphs into words. Gaps decide, since many files hold no spaces.

use kurbo::{Affine, Rect};
use unicode_normalization::char::compose;

use super::canvas::Glyph;
use super::geometry::sort_by;
use super::rules::{Rule, Rules};
use super::{scripts, strikes};

/// The narrowest gap between words, as a share of the type's size.
const SPACE: f64 = 0.135;

#[derive(Clone, Debug)]
pub struct Word {
    pub text: String,
    pub rect: Rect,
    pub baseline: f64,
    pub size: f64,
    pub font: u32,
    /// The file has a space after it.
    pub spaced: bool,
    /// It ends in raised or lowered text.
    pub is_script: bool,
    pub is_struck: bool,
}

impl Word {
    pub fn place(&mut self, baseline: f64, size: f64) {
        (self.baseline, self.size) = (baseline, size);
        (self.rect.y0, self.rect.y1) = (baseline - 0.75 * size, baseline + 0.2 * size);
    }

    fn extend(&mut self, next: &Word) {
        // A digit after a raised or lowered part is not of it.
        if self.is_script && next.text.starts_with(char::is_numeric) {
            self.text.push(' ');
        }
        self.text.push_str(&next.text);
        self.rect.x1 = self.rect.x1.max(next.rect.x1);
        (self.spaced, self.is_script) = (next.spaced, next.is_script);
    }

    fn touches(&self, next: &Word, rules: &Rules) -> bool {
        let gap = (next.rect.x0 - self.rect.x1) / self.size.max(next.size);
        let is_parted =
            || rules.parts(self.rect.x1 - 0.3, next.rect.x0 + 0.3, self.rect.center().y);
        (-0.3..if self.spaced { 0.04 } else { SPACE }).contains(&gap)
            && self.is_struck == next.is_struck
            && (gap.abs() < 0.03 || !is_parted())
    }
}

/// `turn` makes these glyphs run from left to right.
pub fn of<'a>(
    glyphs: impl Iterator<Item = &'a Glyph>,
    text: &str,
    turn: Affine,
    rules: &Rules,
    strikes: &[Rule],
) -> Vec<Word> {
    let mut words = drawn_together(glyphs, text, turn, rules, strikes);
    words = join_spaced_letters(words);
    words.retain(|word| word.text.len() < 4 || word.text.contains(|c| c != '.'));
    scripts::mark(&mut words, rules);
    words = join_pieces(words, rules);
    for word in words.iter_mut().filter(|word| word.is_struck) {
        word.text = format!("~~{}~~", word.text);
    }
    words
}

/// The file's own order keeps apart two texts that are printed over each other.
fn drawn_together<'a>(
    glyphs: impl Iterator<Item = &'a Glyph>,
    text: &str,
    turn: Affine,
    rules: &Rules,
    strikes: &[Rule],
) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut letter = Word {
        text: String::new(),
        rect: Rect::ZERO,
        baseline: 0.0,
        size: 0.0,
        font: 0,
        spaced: false,
        is_script: false,
        is_struck: false,
    };
    let mut in_leader = false;
    for glyph in glyphs {
        let (origin, shown) = (turn * glyph.origin, &text[glyph.text.clone()]);
        shown.trim().clone_into(&mut letter.text);
        (letter.rect.x0, letter.rect.x1) = (origin.x, origin.x + glyph.width);
        (letter.font, letter.spaced) = (glyph.font, shown.ends_with(' '));
        letter.is_struck = strikes::through(strikes, glyph, turn).next().is_some();
        letter.place(origin.y, glyph.size);
        let last = words
            .last_mut()
            .filter(|last| (last.baseline - origin.y).abs() < 0.5 * last.size);
        let is_blank = letter.text.is_empty() && letter.spaced;
        in_leader &= shown == ".";
        match last {
            _ if in_leader => {}
            Some(last) if is_blank => last.spaced = true,
            None if is_blank => {}
            // Dots that lead to a figure are neither the label's nor the figure's.
            Some(last)
                if shown == "." && last.text.ends_with("...") && last.touches(&letter, rules) =>
            {
                last.text.truncate(last.text.len() - 3);
                last.rect.x1 -= 3.0 * glyph.width;
                in_leader = true;
            }
            Some(last) => {
                let is_alike = (last.baseline - origin.y).abs() < 0.1 * last.size
                    && (last.size / glyph.size - 1.0).abs() < 0.1;
                if add_accent(last, &letter) {
                } else if is_alike && last.touches(&letter, rules) {
                    last.extend(&letter);
                } else {
                    words.push(letter.clone());
                }
            }
            None => words.push(letter.clone()),
        }
    }
    words.retain(|word| !word.text.is_empty());
    words
}

/// TeX prints an accent and its letter over each other.
fn add_accent(word: &mut Word, letter: &Word) -> bool {
    if letter.rect.x0 > word.rect.x1 - 0.15 * word.size || letter.rect.x1 < word.rect.x1 - word.size
    {
        return false;
    }
    let accented = |base: char, accent: char| {
        let at = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛".chars().position(|known| known == accent)?;
        let marks = "\u{300}\u{301}\u{302}\u{303}\u{304}\u{306}\u{307}\u{308}\u{30a}\u{30b}\u{30c}\u{327}\u{328}";
        compose(if base == 'ı' { 'i' } else { base }, marks.chars().nth(at)?)
    };
    let (Some(first), Ok(second)) = (word.text.chars().last(), letter.text.parse()) else {
        return false;
    };
    let Some(whole) = accented(first, second).or_else(|| accented(second, first)) else {
        return false;
    };
    word.text.pop();
    word.text.push(whole);
    word.rect.x1 = word.rect.x1.max(letter.rect.x1);
    true
}

/// Three or more single letters at even, small distances are one word that is set wide.
fn join_spaced_letters(pieces: Vec<Word>) -> Vec<Word> {
    let gap = |a: &Word, b: &Word| (b.rect.x0 - a.rect.x1) / a.size;
    let follows = |a: &Word, b: &Word| {
        [a, b].iter().all(|piece| piece.text.chars().count() == 1)
            && !a.spaced
            && a.is_struck == b.is_struck
            && a.baseline == b.baseline
            && (0.0..0.45).contains(&gap(a, b))
    };
    let mut words = Vec::with_capacity(pieces.len());
    for run in pieces.chunk_by(follows) {
        let gaps = run.windows(2).map(|pair| gap(&pair[0], &pair[1]));
        let narrowest = gaps.fold(f64::INFINITY, f64::min);
        // Digits a space apart are several numbers.
        let are_digits = run
            .iter()
            .all(|piece| !piece.text.contains(char::is_alphabetic));
        let is_word = run.len() > 2 && (narrowest < 0.22 || !are_digits);
        for letters in run.chunk_by(|a, b| is_word && gap(a, b) < narrowest + 0.1) {
            let mut word = letters[0].clone();
            letters[1..].iter().for_each(|letter| word.extend(letter));
            words.push(word);
        }
    }
    words
}

/// Joins what was drawn apart.
fn join_pieces(mut pieces: Vec<Word>, rules: &Rules) -> Vec<Word> {
    sort_by(&mut pieces, |piece| piece.baseline);
    let mut words: Vec<Word> = Vec::with_capacity(pieces.len());
    for line in pieces.chunk_by_mut(|a, b| b.baseline - a.baseline < 0.12 * a.size.min(b.size)) {
        sort_by(line, |piece| piece.rect.x0);
        let start = words.len();
        for piece in line {
            let is_level = |word: &Word| {
                (word.baseline - piece.baseline).abs() < 0.2 * word.size.min(piece.size)
            };
            match words[start..].last_mut() {
                Some(last)
                    if is_level(last)
                        && last.touches(piece, rules)
                        && !are_two_numbers(last, piece) =>
                {
                    last.extend(piece);
                    if piece.size > last.size {
                        last.place(piece.baseline, piece.size);
                    }
                }
                _ => words.push(piece.clone()),
            }
        }
    }
    words
}

/// Digits of different sizes, such as a price and its cents, or digits that run into each other.
fn are_two_numbers(left: &Word, right: &Word) -> bool {
    left.text.ends_with(char::is_numeric)
        && right.text.starts_with(char::is_numeric)
        && ((left.size / right.size - 1.0).abs() > 0.1
            || left.rect.x1 - right.rect.x0 > 0.15 * left.size)
}
