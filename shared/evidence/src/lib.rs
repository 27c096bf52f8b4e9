//! Finds the numbers in cited text that its sources do not hold.
//!
//! What a citation covers:
//! - Its sentence, whether it stands inside it, before the full stop or after. One of the
//!   sentence's sources is enough for each figure. A line break ends a sentence.
//! - In a table, its row. In a header cell, that column, and in the first header cell, every column.
//! - In a caption, the whole table. A caption is the line just before, if it has no full stop or
//!   opens with "Table" or "Tablo", or the line just after, if it opens so or with "Source" or
//!   "Kaynak".
//!
//! Uncited text, code and numbers that the author spells out are not checked. Nor is meaning: a
//! number that stands anywhere in a source passes, whatever its sign, unit or subject.

mod claims;
mod context;
mod digits;
mod held;
mod prose;
mod rounding;
mod scan;
mod sentences;
mod spelled;
mod words;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use moratus_markdown::text::one_line;
use moratus_markdown::{Request, Warning};

use claims::Claim;
use held::Held;
use scan::{Figure, Kind};

const CODE: &str = "unsupported_figure";
/// A model reads the warnings, so a table of wrong numbers must not fill its context.
const MAX_NAMED: usize = 20;
const MAX_SOURCES_NAMED: usize = 10;
/// How many bytes a warning quotes on each side of the figure.
const AROUND: usize = 70;

/// One warning for each figure that none of its cited sources holds.
///
/// `texts` has all that the chat saw of each source. Text that cites a source missing from it
/// cannot be judged, and passes. So does a request that the writer refuses.
pub fn check_figures(request: &Request, texts: &BTreeMap<u32, String>) -> Vec<Warning> {
    let Ok((document, _)) = moratus_markdown::parse(request) else {
        return Vec::new();
    };
    let mut read: BTreeMap<u32, Held> = BTreeMap::new();
    let (mut warnings, mut more) = (Vec::new(), 0_usize);
    claims::each(&document, &mut |claim| {
        let mut named = HashSet::new();
        for part in &claim.parts {
            for number in &part.sources {
                if let Some(text) = texts.get(number) {
                    read.entry(*number).or_insert_with(|| Held::read(text));
                }
            }
            let sources: Option<Vec<&Held>> = part.sources.iter().map(|n| read.get(n)).collect();
            let Some(sources) = sources.filter(|sources| !sources.is_empty()) else {
                continue;
            };
            let text = &claim.text[part.span.clone()];
            for figure in scan::figures(text, part.scale) {
                let is_figure = !matches!(figure.kind, Kind::Name | Kind::Marker);
                if !is_figure
                    || sources.iter().any(|source| source.supports(&figure))
                    || !named.insert(&text[figure.span.clone()])
                {
                    continue;
                }
                match warnings.len() < MAX_NAMED {
                    true => {
                        warnings.push(unsupported(claim, part.span.start, &figure, &part.sources))
                    }
                    false => more += 1,
                }
            }
        }
    });
    if more > 0 {
        let verb = if more == 1 {
            "figure was"
        } else {
            "figures were"
        };
        let message = format!("{more} more cited {verb} not found in the sources cited.");
        warnings.push(Warning {
            code: CODE,
            message,
        });
    }
    warnings
}

fn unsupported(claim: &Claim, offset: usize, figure: &Figure, sources: &BTreeSet<u32>) -> Warning {
    let text = &claim.text;
    let (start, end) = (offset + figure.span.start, offset + figure.span.end);
    let from = text.floor_char_boundary(start.saturating_sub(AROUND));
    let to = text.ceil_char_boundary(end + AROUND);
    let cut = |is_cut: bool| if is_cut { "…" } else { "" };
    let quote = one_line(&text[from..to]).replace(sentences::CODE, "…");
    let quote = format!("{}{quote}{}", cut(from > 0), cut(to < text.len()));

    let numbers: Vec<String> = sources
        .iter()
        .take(MAX_SOURCES_NAMED)
        .map(u32::to_string)
        .collect();
    let numbers = numbers.join(", ") + cut(sources.len() > MAX_SOURCES_NAMED);
    let noun = if sources.len() == 1 {
        "source"
    } else {
        "sources"
    };
    let message = format!(
        "The figure \"{}\" was not found in {noun} {numbers}, cited for \"{quote}\". Correct it, \
         cite a source that gives it, or give it as a calculation in a sentence with no citation.",
        &text[start..end]
    );
    Warning {
        code: CODE,
        message,
    }
}

/// For each number, whether the text has it.
pub fn holds(text: &str, numbers: &[f64]) -> Vec<bool> {
    let held = Held::read(text);
    let has = |number: f64| held.has((number.abs() * 1e9).round() as u128);
    numbers
        .iter()
        .map(|it| has(*it) || has(it * 100.0))
        .collect()
}
