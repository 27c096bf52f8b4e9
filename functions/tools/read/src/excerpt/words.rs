//! The terms by which a focus is matched.

use bm25::Tokenizer;

/// Turkish builds words by suffixes, and a word's first letters serve about as well as its stem.
const STEM_CHARS: usize = 5;
/// Those that only make a question. They are rare in a report, and so would outweigh its subject.
const QUESTION_WORDS: [&str; 44] = [
    "a", "an", "and", "are", "as", "at", "be", "between", "by", "did", "do", "does", "for", "from",
    "has", "have", "how", "in", "is", "many", "much", "of", "on", "the", "to", "was", "were",
    "what", "when", "which", "why", "with", "hangi", "icin", "ile", "kac", "kadar", "mi", "mu",
    "nasil", "ne", "neden", "nedir", "ve",
];

#[derive(Default)]
pub struct Words;

impl Tokenizer for Words {
    /// Dropping accents makes `I`, `İ`, `ı` and `i` one letter, whichever keyboard typed them.
    fn tokenize(&self, text: &str) -> Vec<String> {
        let folded = with_whole_numbers(&deunicode::deunicode(text).to_ascii_lowercase());
        let words = folded.split(|c: char| !c.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty() && !QUESTION_WORDS.contains(word));
        let (mut tokens, mut before) = (Vec::new(), "");
        for word in words {
            tokens.push(word.to_owned());
            if !word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                before = "";
                continue;
            }
            let stems = [STEM_CHARS - 1, STEM_CHARS].map(|length| word.get(..length));
            tokens.extend(stems.into_iter().flatten().map(|stem| format!("{stem}*")));
            // Two words in a row say more than each alone.
            let stem = word.get(..STEM_CHARS).unwrap_or(word);
            tokens.extend((!before.is_empty()).then(|| format!("{before} {stem}")));
            before = stem;
        }
        tokens
    }
}

/// `39.020`, `39,020` and `39020` are one term.
fn with_whole_numbers(text: &str) -> String {
    let is_digit = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    let is_group_mark = |at: usize, c: char| {
        ".,".contains(c)
            && is_digit(at.wrapping_sub(1))
            && (1..=3).all(|it| is_digit(at + it))
            && !is_digit(at + 4)
    };
    let kept = text
        .char_indices()
        .filter(|(at, c)| !is_group_mark(*at, *c));
    kept.map(|(_, c)| c).collect()
}
