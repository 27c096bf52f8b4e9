//! Keeps a page's words from being read as Markdown.

use super::Writer;

impl Writer {
    /// Escapes only what would otherwise be read as Markdown.
    pub(super) fn escape(&mut self, word: &str, starts_line: bool) {
        let only = |marks: &[char]| word.trim_matches(marks).is_empty();
        if starts_line
            && (only(&['#'])
                || only(&['-', '+', '=', '*'])
                || word.starts_with(['>', '|'])
                || word.starts_with("~~~"))
        {
            self.out.push('\\');
            return self.out.push_str(word);
        }
        let in_link = self
            .marks
            .iter()
            .any(|mark| mark.open == "[" && mark.written);
        let unpaired = in_link
            && word.contains(['[', ']'])
            && !(word.starts_with('[')
                && word.find(']') == Some(word.len() - 1)
                && word.rfind('[') == Some(0));
        for (at, c) in word.char_indices() {
            let after = &word[at + c.len_utf8()..];
            let special = match c {
                '`' => true,
                '*' => word.len() > 1,
                '\\' => {
                    after.starts_with(|next: char| next.is_ascii_punctuation()) || after.is_empty()
                }
                '[' => unpaired,
                ']' => unpaired || after.starts_with('('),
                '\u{ad}' | '\u{200b}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}' => continue,
                _ => false,
            };
            self.out.extend((special && !self.plain).then_some('\\'));
            self.out.push(c);
        }
    }
}
