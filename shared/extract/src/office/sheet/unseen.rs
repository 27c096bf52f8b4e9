//! Where a sheet shows other numbers than it stores. A reader who is not told would misjudge them.

use std::ops::Range;

use super::{Position, address};
use crate::office::flow::Block;

const MAX_NAMED: usize = 10;

#[derive(Default)]
pub struct Unseen {
    /// In order, and those that touch as one.
    pub hidden_rows: Vec<Range<u32>>,
    pub hidden_columns: Vec<Range<u32>>,
    /// The first cell whose format shows thousands or millions.
    pub scaled: Option<Position>,
}

impl Unseen {
    /// `first_text` gives what a range of rows starts with, if it has anything.
    pub fn notes<'a>(
        &self,
        first_text: impl Fn(&Range<u32>) -> Option<&'a str>,
        width: u32,
    ) -> Vec<Block> {
        let rows = self.hidden_rows.iter().filter_map(|rows| {
            let first = first_text(rows)?;
            Some(match rows.len() {
                1 => format!("the row of \"{first:.40}\""),
                _ => format!("rows from that of \"{first:.40}\""),
            })
        });
        let columns = self
            .hidden_columns
            .iter()
            .flat_map(|it| it.start..it.end.min(width));
        let columns =
            columns.map(|it| format!("column {}", address((0, it)).trim_end_matches('1')));
        let mut hidden = Vec::from_iter(columns.chain(rows).take(MAX_NAMED + 1));
        if let Some(last) = hidden.get_mut(MAX_NAMED) {
            "and more".clone_into(last);
        }
        let hidden = (!hidden.is_empty()).then(|| {
            format!(
                "[The sheet hides or filters out {}. They are read with the rest.]",
                hidden.join(", ")
            )
        });
        let scaled = self.scaled.map(|at| {
            format!("[The sheet shortens numbers such as that of {} by three digits or more. Here they are whole, whatever scale a header names.]", address(at))
        });
        let notes = hidden.into_iter().chain(scaled);
        notes
            .map(|it| Block::Paragraph(it.as_str().into()))
            .collect()
    }
}
