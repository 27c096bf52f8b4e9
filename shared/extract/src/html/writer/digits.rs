//! Keeps two numbers from running into one.

use super::Writer;

impl Writer {
    pub fn ends_with_digit(&self) -> bool {
        let mut last = self.out.chars().rev().take(8);
        last.find(|c| !matches!(c, '*' | '~'))
            .is_some_and(char::is_numeric)
    }

    pub fn ends_with_decimal_mark(&self) -> bool {
        let before = self.out.strip_suffix(['.', ',']);
        before.is_some_and(|before| before.ends_with(char::is_numeric))
    }

    pub fn keep_digits_apart(&mut self) {
        self.between_digits.get_or_insert(" ");
    }

    /// Raised or lowered text. Its mark goes before a link that starts here, since `[^1]` is a citation.
    pub fn script(&mut self, mark: &str, text: &str) {
        let link = self
            .marks
            .iter()
            .position(|open| open.open == "[" && !open.written);
        let waiting = self.marks.split_off(link.unwrap_or(self.marks.len()));
        self.verbatim(mark);
        self.marks.extend(waiting);
        self.verbatim(text);
        self.after_script = true;
    }
}
