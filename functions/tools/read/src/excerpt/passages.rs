//! The passages of a long text that match a focus.

use bm25::{SearchEngineBuilder, Tokenizer};
use moratus_core::text::{whole_lines, whole_words};
use moratus_tools::ReadWebpage;

use super::STRETCH_CHARS;
use super::context::{Context, Scanner};

/// A page that is no longer than the passages would be is returned whole.
const PASSAGES: usize = 8;
const PASSAGE_BYTES: usize = 1000;
/// Turkish builds words by suffixes, and a word's first letters serve about as well as its stem.
const STEM_CHARS: usize = 5;

struct Passage<'a> {
    text: &'a str,
    offset: usize,
    context: Context<'a>,
}

/// Best first, so that a cut to fit the model's window drops the weakest. `None` if none matches.
pub fn best(whole: &str, focus: &str) -> Option<String> {
    if whole.len() <= PASSAGES * PASSAGE_BYTES {
        return None;
    }
    let passages = split(whole);
    let corpus = passages.iter().map(|Passage { text, context, .. }| {
        format!("{}\n{}\n{text}", context.page, context.heading)
    });
    let engine =
        SearchEngineBuilder::<u32, u32, Words>::with_tokenizer_and_corpus(Words, corpus).build();
    let mut found = engine.search(focus, None);
    found.sort_by(|a, b| {
        b.score
            .total_cmp(&a.score)
            .then(a.document.id.cmp(&b.document.id))
    });
    let (mut shown, mut chars) = (Vec::new(), 0);
    for found in found.iter().take(PASSAGES) {
        let passage = passages[found.document.id as usize].show(shown.is_empty());
        chars += passage.chars().count() + 2;
        if chars > STRETCH_CHARS && !shown.is_empty() {
            break;
        }
        shown.push(passage);
    }
    (!shown.is_empty()).then(|| shown.join("\n\n"))
}

impl Passage<'_> {
    /// The notes on the whole text are given once.
    fn show(&self, is_first: bool) -> String {
        let Context {
            notes,
            page,
            page_notes,
            heading,
            table_header,
        } = self.context;
        let place = format!("{} {}]", ReadWebpage::PASSAGE_MARK, self.offset);
        let notes = if is_first { notes } else { "" };
        let parts = [
            &place,
            notes,
            page,
            page_notes,
            heading,
            table_header,
            self.text.trim(),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
    }
}

fn split(whole: &str) -> Vec<Passage<'_>> {
    let (mut passages, mut scanner) = (Vec::new(), Scanner::new(whole));
    let (mut start, mut offset) = (0, 0);
    while start < whole.len() {
        let text = first_passage(&whole[start..]);
        passages.push(Passage {
            text,
            offset,
            context: scanner.context_at(start),
        });
        (start, offset) = (start + text.len(), offset + text.chars().count());
    }
    passages
}

/// Ends at the strongest break in the second half of the room: paragraph, line, sentence, word.
fn first_passage(rest: &str) -> &str {
    let room = whole_lines(rest, PASSAGE_BYTES);
    if room.len() == rest.len() {
        return room;
    }
    if room.is_empty() {
        // A wide row is a passage by itself.
        let most = &rest[..rest.floor_char_boundary(STRETCH_CHARS)];
        return most
            .find('\n')
            .map_or_else(|| whole_words(rest, STRETCH_CHARS), |end| &rest[..=end]);
    }
    // A dot after a digit may be an ordinal's, as in `19. yüzyıl`.
    let ends = ["\n\n", "\n", ". "].into_iter().filter_map(|mark| {
        let at = room.rfind(mark).filter(|at| {
            mark != ". " || !room.ends_with('\n') && !room[..*at].ends_with(char::is_numeric)
        })?;
        Some(at + mark.len())
    });
    let mut ends = ends.filter(|end| *end > PASSAGE_BYTES / 2);
    &room[..ends.next().unwrap_or(room.len())]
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
