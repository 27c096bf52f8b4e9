//! A sentence's words.

use std::ops::Range;

use crate::words;

pub struct Token<'a> {
    pub span: Range<usize>,
    pub written: &'a str,
    /// In lower case.
    pub word: String,
    /// What follows an apostrophe, as in `Togg'un`.
    pub suffix: &'a str,
}

impl Token<'_> {
    pub fn is(&self, list: &str) -> bool {
        words::among(&self.word, list)
    }

    pub fn is_capitalised(&self) -> bool {
        self.written.starts_with(char::is_uppercase)
    }
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while let Some(skipped) = text[at..].find(char::is_alphanumeric) {
        let (gap, start) = (&text[at..at + skipped], at + skipped);
        at = text[start..]
            .find(|c: char| !c.is_alphanumeric())
            .map_or(text.len(), |length| start + length);
        let written = &text[start..at];
        match tokens.last_mut() {
            Some(last) if matches!(gap, "'" | "’") && written.starts_with(char::is_lowercase) => {
                last.suffix = written
            }
            // "Non-current" is not a kind of "current".
            Some(last) if last.word == "non" && gap.len() == 1 => {
                last.word += &words::folded(written)
            }
            _ => tokens.push(Token {
                span: start..at,
                written,
                word: words::folded(written),
                suffix: "",
            }),
        }
    }
    tokens
}

/// Those that start within the span.
pub fn within<'a, 't>(tokens: &'a [Token<'t>], span: Range<usize>) -> &'a [Token<'t>] {
    let index = |at: usize| tokens.partition_point(|it| it.span.start < at);
    &tokens[index(span.start)..index(span.end.max(span.start))]
}
