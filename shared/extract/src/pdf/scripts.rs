//! Marks raised and lowered text, without which 10⁶ would read as 106.

use super::geometry::sort_by;
use super::rules::Rules;
use super::words::Word;

/// How many words on nearby baselines are tried as a script's host.
const MAX_NEIGHBOURS: usize = 400;

/// Moves each script to the baseline of the word that it belongs to.
pub fn mark(words: &mut [Word], rules: &Rules) {
    let mut by_height = Vec::from_iter(0..words.len());
    sort_by(&mut by_height, |&index| words[index].baseline);
    let hosts = Vec::from_iter((0..words.len()).map(|index| host(words, index, &by_height, rules)));
    let mut before: Option<(Word, f64, f64)> = None;
    for (index, host) in hosts.into_iter().enumerate() {
        let word = words[index].clone();
        // The second mark in `1, 2` touches only the first.
        let follows = before.take().filter(|(script, _, size)| {
            (script.baseline - word.baseline).abs() < 0.1
                && (script.size - word.size).abs() < 0.1
                && word.size < 0.9 * size
                && (-0.1..0.5).contains(&((word.rect.x0 - script.rect.x1) / word.size))
        });
        let Some((baseline, size)) = host.or(follows
            .as_ref()
            .map(|(_, baseline, size)| (*baseline, *size)))
        else {
            continue;
        };
        let is_ordinal = matches!(&*word.text, "st" | "nd" | "rd" | "th");
        if word.text.contains(char::is_alphanumeric) && !is_ordinal {
            words[index]
                .text
                .insert(0, if word.baseline < baseline { '^' } else { '_' });
        }
        words[index].is_script = true;
        words[index].place(baseline, size);
        before = Some((word, baseline, size));
    }
}

/// The baseline and size of the word beside this one, if this one is its script.
fn host(words: &[Word], index: usize, by_height: &[usize], rules: &Rules) -> Option<(f64, f64)> {
    let word = &words[index];
    if word.text.chars().nth(11).is_some() {
        return None;
    }
    let within = |from: f64, to: f64| {
        let after = |y: f64| {
            by_height
                .partition_point(|&other| words[other].baseline < word.baseline + y * word.size)
        };
        by_height[after(from)..after(to)]
            .iter()
            .take(MAX_NEIGHBOURS)
    };
    let distance = |other: &Word| {
        let (rise, scale) = (
            (other.baseline - word.baseline) / other.size,
            word.size / other.size,
        );
        let is_after = other.rect.x0 < word.rect.x0;
        let (left, right) = if is_after {
            (other, word)
        } else {
            (word, other)
        };
        let gap = (right.rect.x0 - left.rect.x1) / other.size;
        let fits = match scale {
            0.4..0.88 => {
                (0.15..0.7).contains(&rise) && gap < 0.6
                    || is_after && (-0.4..-0.07).contains(&rise) && gap < 0.15
            }
            0.88..1.05 => {
                is_after && (0.25..0.6).contains(&rise) && gap.abs() < 0.1 && word.text.len() < 5
            }
            _ => false,
        };
        let is_free = || !rules.parts(left.rect.x1, right.rect.x0, other.rect.center().y);
        (fits && gap > -0.25 && is_free()).then_some(gap)
    };
    let neighbours = within(-1.0, -0.07)
        .chain(within(0.15, 1.75))
        .map(|&other| &words[other]);
    let (_, host) = neighbours
        .filter_map(|other| Some((distance(other)?, other)))
        .min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some((host.baseline, host.size))
}
