//! Text as runs, with a place to break wherever a word would run out of its line.

use moratus_markdown::model::{Format, Inline};
use serde_json::{Value, json};

use crate::data::Builder;
use crate::line::{Line, mark_width};

impl Builder<'_> {
    /// A run is a string, `null` for a place to break, a note's mark, an equation, or runs with a format.
    pub fn runs(&mut self, content: &[Inline], mut line: Line) -> Vec<Value> {
        let mut runs = Vec::new();
        for inline in content {
            match inline {
                Inline::Text(text, format) => {
                    let pieces = self.pieces(&text.replace(['\t', '\r'], " "), format, &mut line);
                    if *format == Format::default() {
                        runs.extend(pieces);
                    } else {
                        runs.push(formatted(pieces, format));
                    }
                }
                Inline::Equation(equation) => {
                    runs.push(json!({"math": self.math(&equation.math), "alt": equation.text}))
                }
                Inline::Break => runs.extend(self.pieces("\n", &Format::default(), &mut line)),
                Inline::Notes(indexes) => self.marks(indexes, &mut line, &mut runs),
            }
        }
        runs
    }

    pub fn pieces(&mut self, text: &str, format: &Format, line: &mut Line) -> Vec<Value> {
        self.printed.include(text);
        let (mut pieces, mut start) = (Vec::new(), 0);
        for (at, c) in text.char_indices() {
            if line.is_full_at(c, format) {
                pieces.extend([text[start..at].into(), Value::Null]);
                start = at;
                self.word_breaks += 1;
            }
        }
        pieces.push(text[start..].into());
        pieces
    }

    fn marks(&mut self, indexes: &[usize], line: &mut Line, runs: &mut Vec<Value>) {
        for (position, &index) in indexes.iter().enumerate() {
            let Some(cited) = self.cited.get_mut(index) else {
                continue;
            };
            if line.overflows(mark_width(index)) {
                runs.push(Value::Null);
            }
            let is_first = !std::mem::replace(cited, true);
            // Without the comma, notes 1 and 2 read as 12.
            runs.push(
                json!({"note": index, "first": is_first, "comma": position + 1 < indexes.len()}),
            );
        }
    }
}

fn formatted(pieces: Vec<Value>, format: &Format) -> Value {
    json!({
        "runs": pieces,
        "bold": format.bold,
        "italic": format.italic,
        "struck": format.struck,
        "code": format.code,
        "link": format.link.as_deref(),
    })
}
