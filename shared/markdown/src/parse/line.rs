//! Collects the inline content of one paragraph, heading or cell.

use crate::math::Equation;
use crate::model::{Format, Inline};

#[derive(Default)]
pub struct Line(Vec<Inline>);

impl Line {
    pub fn text(&mut self, text: &str, format: &Format) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(Inline::Text(last, same)) if same == format => last.push_str(text),
            _ => self.0.push(Inline::Text(text.to_owned(), format.clone())),
        }
    }

    /// Breaks the line, unless nothing is on it yet.
    pub fn line_break(&mut self) {
        if !self.0.is_empty() {
            self.0.push(Inline::Break);
        }
    }

    /// The same, unless the line has just been broken.
    pub fn end_line(&mut self) {
        self.0
            .pop_if(|it| matches!(it, Inline::Text(text, _) if text.trim().is_empty()));
        if !matches!(self.0.last(), Some(Inline::Break)) {
            self.line_break();
        }
    }

    pub fn equation(&mut self, equation: Equation) {
        self.0.push(Inline::Equation(equation));
    }

    /// Sets the note against the word before it. `[^1][^2]` and `[^1], [^2]` make one group.
    pub fn note(&mut self, index: usize) {
        if let [.., Inline::Notes(_), Inline::Text(gap, format)] = self.0.as_slice()
            && !format.code
            && matches!(gap.trim(), "" | ",")
        {
            self.0.pop();
        }
        match self.0.last_mut() {
            Some(Inline::Notes(group)) => return group.push(index),
            Some(Inline::Text(text, _)) => text.truncate(text.trim_end().len()),
            _ => {}
        }
        self.0.push(Inline::Notes(vec![index]));
    }

    pub fn finish(mut self) -> Vec<Inline> {
        while matches!(self.0.last(), Some(Inline::Break)) {
            self.0.pop();
        }
        for inline in &mut self.0 {
            if let Inline::Notes(group) = inline {
                group.sort_unstable();
                group.dedup();
            }
        }
        self.0
    }
}
