//! The part of a page that one call returns: a stretch of it, or the passages that match a focus.

use bm25::{SearchEngineBuilder, Tokenizer};
use moratus_core::catalogue::ReadWebpage;
use moratus_core::text::first_chars;
use moratus_extract::pdf::PAGE_MARK;

const STRETCH_CHARS: usize = 30_000;
/// A page that is no longer than the passages would be is returned whole.
const PASSAGES: usize = 8;
const PASSAGE_BYTES: usize = 1000;
/// Turkish builds words by suffixes, and a word's first letters serve about as well as its stem.
const STEM_CHARS: usize = 5;

pub struct Excerpt {
    pub text: String,
    pub next_offset: Option<usize>,
}

pub fn of(whole: &str, focus: Option<&str>, offset: usize) -> Excerpt {
    let focus = focus.filter(|_| whole.len() > PASSAGES * PASSAGE_BYTES);
    if let Some(text) = focus.and_then(|focus| best_passages(whole, focus)) {
        return Excerpt {
            text,
            next_offset: None,
        };
    }
    let rest = &whole[first_chars(whole, offset).len()..];
    let text = first_chars(rest, STRETCH_CHARS);
    Excerpt {
        text: text.to_owned(),
        next_offset: (text.len() < rest.len()).then_some(offset + STRETCH_CHARS),
    }
}

struct Passage<'a> {
    text: &'a str,
    offset: usize,
    /// The heading or PDF page that it is under, and the header of a table that it is inside.
    heading: &'a str,
    table_header: &'a str,
}

/// Best first, so that a cut to fit the model's window drops the weakest. `None` if none matches.
fn best_passages(whole: &str, focus: &str) -> Option<String> {
    let passages = split(whole);
    let corpus = passages
        .iter()
        .map(|passage| format!("{}\n{}", passage.heading, passage.text));
    let engine =
        SearchEngineBuilder::<u32, u32, Words>::with_tokenizer_and_corpus(Words, corpus).build();
    let mut found = engine.search(focus, None);
    found.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then(a.document.id.cmp(&b.document.id))
    });
    let shown = found.iter().take(PASSAGES).map(|found| {
        let Passage {
            text,
            offset,
            heading,
            table_header,
        } = &passages[found.document.id as usize];
        let place = format!("{} {offset}]", ReadWebpage::PASSAGE_MARK);
        let parts = [place.as_str(), heading, table_header, text.trim()];
        parts
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n")
    });
    (!found.is_empty()).then(|| shown.collect::<Vec<_>>().join("\n\n"))
}

fn split(whole: &str) -> Vec<Passage<'_>> {
    let (mut passages, mut rest, mut offset) = (Vec::new(), whole, 0);
    let (mut heading, mut table_header) = ("", "");
    while !rest.is_empty() {
        let (text, after) = rest.split_at(passage_end(rest));
        passages.push(Passage {
            text,
            offset,
            heading: if is_heading(text.trim_start()) {
                ""
            } else {
                heading
            },
            table_header: if text.starts_with('|') {
                table_header
            } else {
                ""
            },
        });
        for line in text.lines() {
            if is_heading(line) {
                heading = first_chars(line, 200);
            }
            if !line.starts_with('|') {
                table_header = "";
            } else if table_header.is_empty() {
                table_header = line;
            }
        }
        (rest, offset) = (after, offset + text.chars().count());
    }
    passages
}

fn is_heading(line: &str) -> bool {
    line.starts_with(PAGE_MARK)
        || (line.starts_with('#') && line.trim_start_matches('#').starts_with(' '))
}

/// Ends at the strongest break in the second half of the room: paragraph, line, sentence, word.
fn passage_end(rest: &str) -> usize {
    let room = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
    if room.len() == rest.len() {
        return room.len();
    }
    let mut breaks = ["\n\n", "\n", ". ", " "]
        .into_iter()
        .filter_map(|mark| Some(room.rfind(mark)? + mark.len()));
    breaks
        .find(|end| *end > room.len() / 2)
        .unwrap_or(room.len())
}

#[derive(Default)]
struct Words;

impl Tokenizer for Words {
    /// Dropping accents makes `I`, `İ`, `ı` and `i` one letter, whichever keyboard typed them.
    fn tokenize(&self, text: &str) -> Vec<String> {
        let folded = deunicode::deunicode(text).to_ascii_lowercase();
        let mut tokens = Vec::new();
        for word in folded
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
        {
            tokens.push(word.to_owned());
            if word.len() >= STEM_CHARS - 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                let stems = [STEM_CHARS - 1, STEM_CHARS]
                    .into_iter()
                    .filter_map(|length| word.get(..length));
                tokens.extend(stems.map(|stem| format!("{stem}*")));
            }
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page_with(needle: &str) -> String {
        let filler =
            "Bu bölüm genel değerlendirmeler içerir ve başka bir şey söylemez.\n\n".repeat(400);
        format!("{filler}## Ek\n\n{filler}{needle}\n\n{filler}")
    }

    #[test]
    fn stretches_join_up_to_the_whole_and_never_part_a_character() {
        let whole = "ğ😀a".repeat(25_000);
        let (mut joined, mut next) = (String::new(), Some(0));
        while let Some(offset) = next {
            let part = of(&whole, None, offset);
            joined.push_str(&part.text);
            next = part.next_offset;
        }
        assert!(joined == whole);
        assert_eq!(of(&whole, None, 1_000_000).text, "");
    }

    #[test]
    fn focus_folds_turkish_case_and_suffixes() {
        let needle = "IĞDIR ilindeki İSTASYONLARIN ve araçların sayısı 42 oldu.";
        let whole = page_with(needle);
        for focus in ["ığdır", "Igdir", "istasyon", "İstasyonu", "araç"] {
            let text = of(&whole, Some(focus), 0).text;
            assert!(
                text.contains(needle) && text.contains("## Ek") && text.len() < 2000,
                "{focus}: {text}"
            );
            let offset = text["[Passage at offset ".len()..text.find(']').unwrap()]
                .parse()
                .unwrap();
            assert!(first_chars(&of(&whole, None, offset).text, 1000).contains(needle));
        }
    }

    #[test]
    fn a_row_deep_in_a_table_comes_with_its_header() {
        let rows: String = (0..2000).map(|n| format!("| model{n} | {n} |\n")).collect();
        let text = of(
            &format!("| Model | Fiyat |\n|---|---|\n{rows}"),
            Some("model1500"),
            0,
        )
        .text;
        assert!(text.contains("| Model | Fiyat |\n") && text.contains("| model1500 | 1500 |"));
    }

    #[test]
    fn with_no_match_the_page_starts_from_its_top() {
        let part = of(&page_with(""), Some("zeplin"), 0);
        assert!(part.text.starts_with("Bu bölüm") && part.next_offset.is_some());
    }
}
